"""Finding the lines of prose whose points or counts no longer agree with the masters."""

import re
from collections.abc import Iterator, Mapping

from labutils.assignment import Assignment
from labutils.authoring.kit import guide_of
from labutils.grading.master import Master, Role
from labutils.grading.master_reader import read_masters, uses_kit
from labutils.reports.rubric import WORTH

_NUMBER = r"(\d+(?:\.\d+)?)"
_HEADING = re.compile(rf"^#+ .*{WORTH.pattern}")
_TOTALS = {
    rf"{_NUMBER} points:\*\*": "points",
    rf"{_NUMBER} (?:are )?for code": "code",
    rf"for code,? and {_NUMBER} for": "written",
    rf"Of the {_NUMBER} points": "points",
    rf"marks the other {_NUMBER}": "written",
    rf"write {_NUMBER} short functions": "exercises",
}
_ROW = re.compile(rf"^\| `(.+)\.ipynb` \|.*\| {_NUMBER} \|$")


def disagreements(assignment: Assignment, masters: list[Master]) -> list[tuple[str, str]]:
    """Return where each such line is, and what it should say."""
    found = [pair for master in masters for pair in _in_notebook(master)]
    if uses_kit(masters):
        found += _in_guide(assignment, masters)
    return found


def _in_notebook(master: Master) -> Iterator[tuple[str, str]]:
    prose = [
        (i, line) for i in master.indices(Role.TEXT, Role.MANUAL) for line in _lines(master, i)
    ]
    headings = [(index, match) for index, line in prose if (match := _HEADING.match(line))]
    ends = [*(index for index, _ in headings[1:]), len(master.cells)]
    for (start, match), end in zip(headings, ends, strict=False):
        points = sum(cell.points for cell in master.cells[start : max(end, start + 1)])
        if float(match[1].replace(",", ".")) != points:
            yield f"{master.filename}, “{match.string}”", f"the cells under it have {points:g}"
    for index, line in prose:
        yield from _totals(f"{master.filename}, cell {index + 1}", line, _counts([master]))


def _in_guide(assignment: Assignment, masters: list[Master]) -> Iterator[tuple[str, str]]:
    """The guide is for all the assignments that unpack into one folder."""
    folders = assignment.config.Release.get("folders", {})
    for other in assignment.siblings():
        if folders.get(other.name, other.name) == folders.get(assignment.name, assignment.name):
            masters = [*masters, *read_masters(other.source, other.config)]
    guide = next(assignment.source.glob("README.md"), guide_of(assignment))
    points = {m.name: _counts([m])["points"] for m in masters}
    for number, line in enumerate(guide.read_text(encoding="utf-8").splitlines(), 1):
        where = f"{guide.name}, line {number}"
        yield from _totals(where, line, _counts(masters))
        if (row := _ROW.match(line.strip())) and points.get(row[1]) != float(row[2]):
            actual = f"has {points[row[1]]:g} points" if row[1] in points else "is not set"
            yield where, f"{row[1]}.ipynb {actual}"


def _totals(where: str, line: str, counts: Mapping[str, float]) -> Iterator[tuple[str, str]]:
    for pattern, what in _TOTALS.items():
        if (match := re.search(pattern, line)) and float(match[1]) != counts[what]:
            yield where, f"“{match[0].rstrip(':*')}” should say {counts[what]:g}"


def _counts(masters: list[Master]) -> dict[str, float]:
    cells = [cell for master in masters for cell in master.cells]
    code, written = (sum(c.points for c in cells if c.role is r) for r in (Role.TEST, Role.MANUAL))
    exercises = sum(cell.role is Role.ANSWER for cell in cells)
    return {"points": code + written, "code": code, "written": written, "exercises": exercises}


def _lines(master: Master, index: int) -> list[str]:
    cell = master.cells[index]
    return [] if cell.is_solution else cell.released.splitlines()
