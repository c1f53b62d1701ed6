"""Reading a Canvas gradebook export. Its fixed headings are English in every language."""

import re

from labutils.errors import LabError
from labutils.lms.sheets.numbers import decimal_mark, maximum_in, number, plain_id
from labutils.lms.sheets.sheet import (
    Person,
    Sheet,
    columns,
    first_column,
    heading,
    only_column,
)
from labutils.lms.sheets.table import Row, Table

NAMES = ("Student", "LastName", "FirstName")
LOGINS = ("SIS User ID", "SIS Login ID", "Integration ID")
BARRED = {"EX": "excused", "N/A": "locked"}


def find_header(table: Table) -> Row | None:
    return next((row for row in table.rows if columns(row, *NAMES) and columns(row, "ID")), None)


def read(table: Table, header: Row, assignment_name: str, wanted: str | None) -> Sheet:
    names, logins = columns(header, *NAMES), columns(header, *LOGINS)
    ids = first_column(header, "ID")
    body = [row for row in table.rows if row.line > header.line and row.cells != header.cells]
    points = next((row for row in body if not row[ids] and _is_points(row)), None)
    if points is None:
        raise LabError(
            f'{table.name} has no "Points Possible" row, so marks cannot be scaled. '
            "Export the gradebook from Canvas again."
        )
    column = _marks_column(table, header, points, assignment_name, wanted)
    maximum = maximum_in(table, points, column)
    people = []
    for row in body:
        name = ", ".join(filter(None, (row[index] for index in names)))
        known_as = [row[index] for index in logins if row[index]]
        if row is points or not (row[ids] or known_as):
            continue
        if row[ids] and not plain_id(row[ids]).isdecimal():
            raise LabError(
                f'{table.name}, line {row.line}: "{row[ids]}" is not a Canvas ID; a spreadsheet '
                "may have rounded or moved it. Export the gradebook from Canvas again."
            )
        barred = BARRED.get(row[column].upper(), "")
        people.append(Person(row, plain_id(row[ids]), name, known_as, maximum, barred))
    identity = max(columns(header, *NAMES, *LOGINS, "ID", "Section"))
    cells = [cell.strip() for row in body for cell in row.cells[identity + 1 :]]
    return Sheet("canvas", table, header, column, decimal_mark([points[column], *cells]), people)


def _is_points(row: Row) -> bool:
    return "pointspossible" in heading("".join(row.cells))


def _marks_column(table: Table, header: Row, points: Row, name: str, wanted: str | None) -> int:
    choices = [
        index
        for index in range(len(header.cells))
        if number(points[index]) is not None or re.search(r"\(\d+\)$", header[index])
    ]
    if not choices:
        raise LabError(f"{table.name} has no assignment. Publish it in Canvas, and export again.")
    if wanted is None:
        found = [index for index in choices if heading(name) in heading(header[index])]
    else:
        found = [index for index in choices if heading(wanted) in _titles(header[index])]
    return only_column(table, header, found, choices)


def _titles(cell: str) -> set[str]:
    """Return the ways to name "Lab (12)": in full, by its title and by its id."""
    return {heading(part) for part in (cell, *cell.rsplit("(", 1))}
