"""A sample class whose right marks are known in advance, to try the whole path against."""

import csv
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import cycle
from pathlib import Path

import harmless
from labutils.exercises.definition import define
from labutils.exercises.marking import mark
from labutils.grading.master import Master, Role
from labutils.sample import downloads, mangling
from labutils.sample.mangling import Notebooks
from labutils.sample.students import Sample, as_files
from running import sample_class
from sample_moodle import write_moodle_worksheet, write_moodle_zip

SYSTEMS = {
    "canvas": (downloads.write_canvas_zip, downloads.write_canvas_gradebook),
    "moodle": (write_moodle_zip, write_moodle_worksheet),
}


@dataclass(frozen=True)
class Person:
    """`mark` takes full credit for written answers, and is None for work that cannot be graded."""

    upload: downloads.Upload
    mark: float | None


def people(
    masters: list[Master],
    size: int,
    mangled_every: int,
    run: Callable[[Notebooks], Notebooks] = dict,
) -> list[Person]:
    manglings = cycle([*harmless.MANGLINGS, mangling.truncated])
    found = []
    for number, student in enumerate(sample_class(size), 1):
        save = as_files if number % mangled_every else next(manglings)
        upload = downloads.Upload(
            student.name, str(1000 + number), save(run(student.notebooks(masters)))
        )
        found.append(
            Person(upload, None if save is mangling.truncated else _mark(student, masters))
        )
    return found


def marks_in(sheet: Path) -> dict[str, float]:
    """Read the marks in a filled sample sheet, by name."""
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        cells = {
            row.get("Student") or row["Full name"]: row.get("Grade")
            or row.get("Regression lab (102)")
            for row in csv.DictReader(file)
        }
    return {name: float(cell) for name, cell in cells.items() if "Sample" in name and cell}


def _mark(student: Sample, masters: list[Master]) -> float:
    """Add up the marks without the grader: only the mistakes need judging."""
    total, slips = 0.0, ""
    for cell in (cell for master in masters for cell in master.cells):
        name = cell.grade_id.removeprefix("test_")
        if cell.role is Role.TEST and name in student.wrong:
            # Two mistakes can cancel, as in minimising a negated evidence.
            slips += f"{student.code[name]}\n"
            total += max(_earned(name, code, cell.points) for code in (student.code[name], slips))
        elif cell.role is Role.MANUAL or name in student.code:
            total += cell.points
    return round(total, 2)


@cache
def _earned(name: str, source: str, points: float) -> float:
    return float(mark(name, define(source, name), points))
