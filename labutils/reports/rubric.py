"""The question, model answer and mark scheme of a cell that a person marks.

The master is the only place where a scheme is written:

    **Mark scheme.**
    - (0.5) Words that can be shown to the student.

    Any other paragraph is for the marker alone.
"""

import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import product
from typing import NamedTuple

from labutils.grading.master import Master, MasterCell, Role

_COMMENTS = re.compile(r"(?mi)^[ \t]*# *Mark scheme\b[.:]?(.*\n?(?:[ \t]*#(?!##).*\n?)*)")
_HEADED = re.compile(r"(?msi)^(?:\*\*|#+ *)?Mark scheme(?:[.:]?\*\*[.:]?|[.:]| *$)(.*)")
_LINE = re.compile(
    r"(?m)^ {0,3}[-*+] +\(([-+−]?\d*[.,]?\d+)(?: *(?:points?|marks?))?\) +"
    r"(\S.*(?:\n[ \t]+(?![-*+] +\()\S.*)*)\n?"
)
_ALIKE = 0.6
# In a heading: (2 points), (1,5 marks), or (1 point, marked by eye).
WORTH = re.compile(r" *\((\d+(?:[.,]\d+)?) (?:point|mark)s?\b[^)\n]*\)")


class RubricLine(NamedTuple):
    words: str  # Markdown, fit to show to a student
    points: float


@dataclass(frozen=True)
class Rubric:
    """All text is Markdown. With no `lines`, the scheme is prose and the marker types a score."""

    question: str
    points: float
    lines: tuple[RubricLine, ...]
    model: str  # never for students
    guidance: str  # never for students

    def score(self, ticks: Iterable[int]) -> float:
        total = sum(self.lines[position].points for position in ticks)
        return round(min(max(total, 0.0), self.points), 6)


def rubrics_of(masters: Iterable[Master]) -> dict[str, Rubric]:
    """Return the rubric of every manually graded cell, by "notebook/grade_id"."""
    return {
        f"{master.name}/{cell.grade_id}": _rubric(master, index)
        for master in masters
        for index, cell in enumerate(master.cells)
        if cell.role is Role.MANUAL
    }


def origins(old: Sequence[str], new: Sequence[str]) -> list[int | None]:
    """For each new line's words, find the old line that it is, perhaps moved or reworded."""
    found: list[int | None] = [None] * len(new)
    pairs = [
        (-SequenceMatcher(None, old[i].lower().split(), new[j].lower().split()).ratio(), i, j)
        for i, j in product(range(len(old)), range(len(new)))
    ]
    for unlikeness, i, j in sorted(pairs):
        if -unlikeness >= _ALIKE and found[j] is None and i not in found:
            found[j] = i
    return found


def _question(cells: Sequence[MasterCell]) -> str:
    """Return what students were asked in the last of `cells`: a task's text, or the text above."""
    if not cells[-1].is_solution:
        return _fenced(cells[-1].released, cells[-1])
    asked: list[str] = []
    for cell in reversed(cells[:-1]):
        if cell.role is Role.TEXT:
            asked.insert(0, cell.released)
            if cell.released.startswith("#") or len(asked) == 3:
                break
        elif asked or cell.role is Role.MANUAL:
            break
    return "\n\n".join(asked)


def _rubric(master: Master, index: int) -> Rubric:
    cell, region = master.cells[index], master.delimiters["scheme"].region
    code = cell.cell_type == "code"
    source = master.delimiters["solution"].taken_from(cell.source)
    found = region.search(source) or (_COMMENTS if code else _HEADED).search(source)
    scheme = found[1] if found else ""
    if code:
        scheme = re.sub(r"(?m)^[ \t]*#+ ?", "", scheme)
    model = source.replace(found[0], "") if found else source
    lines = tuple(
        RubricLine(" ".join(words.split()), float(points.replace(",", ".").replace("−", "-")))
        for points, words in _LINE.findall(scheme)
    )
    is_task_text = not cell.is_solution and model.split() == cell.released.split()
    return Rubric(
        question=_question(master.cells[: index + 1]),
        points=cell.points,
        lines=lines,
        model="" if is_task_text else _fenced(model.strip("\n"), cell),
        guidance=textwrap.dedent(_LINE.sub("", scheme)).strip(),
    )


def _fenced(source: str, cell: MasterCell) -> str:
    return f"````\n{source}\n````" if cell.cell_type == "code" else source
