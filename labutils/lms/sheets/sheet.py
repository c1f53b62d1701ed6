"""What a Canvas gradebook and a Moodle worksheet have in common."""

from dataclasses import dataclass
from decimal import Decimal

from labutils.errors import LabError
from labutils.lms.sheets.table import Row, Table


@dataclass(frozen=True)
class Person:
    """A student's row. `barred` says why the LMS takes no mark for them."""

    row: Row
    lms_id: str
    name: str
    logins: list[str]
    maximum: Decimal
    barred: str = ""

    @property
    def label(self) -> str:
        return f"{self.name} ({self.lms_id})" if self.name else self.lms_id


@dataclass(frozen=True)
class Sheet:
    """A table, understood: `column` is where marks go, and `mark` the decimal mark."""

    system: str
    table: Table
    header: Row
    column: int
    mark: str
    people: list[Person]


def heading(cell: str) -> str:
    """Ignore case, spacing and punctuation in a column's name."""
    return "".join(filter(str.isalnum, cell.casefold()))


def columns(header: Row, *names: str) -> list[int]:
    wanted = {heading(name) for name in names}
    return [index for index, cell in enumerate(header.cells) if heading(cell) in wanted]


def first_column(header: Row, *names: str) -> int | None:
    return next(iter(columns(header, *names)), None)


def only_column(table: Table, header: Row, found: list[int], choices: list[int]) -> int:
    """Return the one column found, or ask the user to choose."""
    if len(found) != 1:
        listing = "".join(f'\n  --column "{header[index]}"' for index in choices)
        raise LabError(f"Which column of {table.name} takes the marks? Give one of:{listing}")
    return found[0]
