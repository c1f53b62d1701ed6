"""The texts that are compared, and whose they are."""

import contextlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from labkit.notebook.cells import parse_notebook
from labkit.notebook.files import LITTER, MB, Unreadable, named_like_a_notebook, read_file
from labutils.assignment import Assignment
from labutils.errors import LabError
from labutils.grading.master import Master, Role
from labutils.grading.spec_reader import read_limits
from labutils.reports.student_grade import StudentGrade

# Of any one answer or cell, only this many characters are compared.
LONGEST = 10_000


class Author(NamedTuple):
    kind: Literal["classmate", "earlier", "model", "release"]
    name: str = ""


@dataclass(frozen=True, slots=True)
class Text:
    author: Author
    question: str
    source: str
    is_code: bool


def student_texts(grade: StudentGrade) -> list[Text]:
    """Return the answers as they were graded. One that has several tests is taken once."""
    author = Author("classmate", grade.student_id)
    found: dict[str, Text] = {}
    for line in grade.lines:
        if (answer := line.item.answer[:LONGEST]) and line.wording:
            found.setdefault(answer, Text(author, line.item.name, answer, line.wording.is_code))
    return list(found.values())


def course_texts(masters: Iterable[Master]) -> list[Text]:
    """Return all that students were given, and the model answers with their mark schemes."""
    found = []
    for cell in (cell for master in masters for cell in master.cells):
        is_code = cell.cell_type == "code"
        found.append(Text(Author("release"), "", cell.released, is_code))
        if cell.is_solution or cell.role is Role.MANUAL:
            found.append(Text(Author("model"), cell.grade_id, cell.source, is_code))
    return found


def earlier_texts(folder: Path, masters: Sequence[Master], assignment: Assignment) -> list[Text]:
    """Return every cell of every notebook in a folder, since the questions may have changed."""
    if not folder.is_dir():
        raise LabError(f"{folder} is not a folder. If the earlier work is in a zip, unpack it.")
    own = [assignment.source, *map(assignment.submitted, assignment.submitters())]
    if any(path.resolve().is_relative_to(folder.resolve()) for path in own):
        raise LabError(f"{folder} holds this class's own work. Give the earlier class's alone.")
    given = {cell.released for master in masters for cell in master.cells}
    limit = read_limits(assignment).notebook_mb * MB
    found: dict[tuple[Author, str], Text] = {}
    for path in sorted(folder.rglob("*")):
        place = path.relative_to(folder)
        if not named_like_a_notebook(path.name) or any(map(LITTER.fullmatch, place.parts)):
            continue
        author = Author("earlier", f"{folder.resolve().name}/{_whose(place).as_posix()}")
        with contextlib.suppress(Unreadable):
            for cell in parse_notebook(read_file(path, limit)):
                if cell.source not in given:
                    text = Text(author, "", cell.source[:LONGEST], cell.cell_type == "code")
                    found[author, text.source] = text
    if not found:
        raise LabError(f"{folder} has no notebook with work in it. Unpack any zips in it first.")
    return list(found.values())


def _whose(notebook: Path) -> Path:
    """Notebooks in one folder are one student's, unless they lie loose at the top."""
    return notebook.parent if notebook.parent.name else notebook
