"""A grade file, understood."""

import re
from dataclasses import dataclass
from decimal import Decimal

from labutils.errors import LabError
from labutils.lms.people import Person
from labutils.lms.sheets.table import Row, Table


@dataclass(frozen=True)
class StudentRow:
    """`barred` says why the LMS takes no mark here."""

    row: Row
    person: Person
    maximum: Decimal
    barred: str = ""
    is_draft: bool = False


@dataclass(frozen=True)
class Sheet:
    """`column` is where the marks go."""

    table: Table
    header: Row
    column: int
    students: list[StudentRow]


@dataclass(frozen=True)
class Wanted:
    """Which column takes the marks: the one that the user named, or else the assignment's."""

    assignment: str
    column: str | None = None


Marks = list[tuple[StudentRow, Decimal]]


def excused(mark: str) -> str:
    """Return why a row with this mark in it takes no other, if that is so."""
    return "excused" if mark.lower() in ("ex", "exempt") else ""


def heading(cell: str) -> str:
    """Ignore case, spacing and punctuation in a column's name."""
    return "".join(filter(str.isalnum, cell.casefold()))


def columns(header: Row, *names: str) -> list[int]:
    """Return the columns with these headings, in the order of `names`."""
    cells = list(map(heading, header.cells))
    wanted = dict.fromkeys(map(heading, names))
    return [index for name in wanted for index, cell in enumerate(cells) if cell == name]


def first_column(header: Row, *names: str) -> int | None:
    return next(iter(columns(header, *names)), None)


def marks_column(
    table: Table, header: Row, titles: dict[int, tuple[str, str]], wanted: Wanted
) -> int:
    """Choose among the columns that take marks, each given with its title and id, or ask."""
    if not titles:
        raise LabError(
            f"{table.name} has no column that takes marks in points. "
            "Publish the assignment in the LMS, and export again."
        )
    if wanted.column is None:
        found = [i for i, (title, _) in titles.items() if _is_about(title, wanted.assignment)]
    else:
        name = heading(wanted.column)
        found = [i for i in titles if name and name in map(heading, (header[i], *titles[i]))]
    if len(found) != 1:
        listing = "".join(f'\n  --column "{header[index]}"' for index in titles)
        raise LabError(f"Which column of {table.name} takes the marks? Give one of:{listing}")
    return found[0]


def _is_about(title: str, assignment: str) -> bool:
    """regression-1 is "Week 3: Regression 1" or "Lab 1, regression", and not "Regression 10"."""
    name, said = (re.findall(r"\d+|[^\W\d_]+", text.casefold()) for text in (assignment, title))
    in_a_row = " ?".join(rf"\b0*{int(word)}\b" if word.isdecimal() else word for word in name)
    if re.search(in_a_row, " ".join(said)):
        return True
    numbers = [[int(word) for word in words if word.isdecimal()] for words in (name, said)]
    return numbers[0] == numbers[1] and all(word in said or word.isdecimal() for word in name)
