"""Reading a Moodle grading worksheet.

Its headings are in the user's language. Where they are not English, columns are known by what they
hold and by Moodle's fixed order: identifier, name, identity fields, status, ..., grade, maximum,
(workflow state), whether the grade can be changed, time of submission.
"""

import re
from itertools import pairwise

from labutils.errors import LabError
from labutils.lms.sheets.numbers import decimal_mark, maximum_in, number
from labutils.lms.sheets.sheet import Person, Sheet, columns, first_column, only_column
from labutils.lms.sheets.table import Row, Table

IDENTIFIER = re.compile(r"[^\W\d][^\d,;|\t]*(\d+)")
FEWEST_COLUMNS = 6
LOGINS = ("Email address", "Username", "ID number")
NO = re.compile(
    "no|non|não|nein|nee|nej|nei|nie|ne|nem|nu|ei|hayır|нет|ні|όχι|לא|لا|否|いいえ|아니오"
)


def find_header(table: Table) -> Row | None:
    for row, below in pairwise(table.rows):
        if columns(row, "Identifier") and columns(row, "Grade"):
            return row
        is_full = sum(map(bool, row.cells)) >= FEWEST_COLUMNS
        if is_full and IDENTIFIER.fullmatch(below[0]) and any(map(number, below.cells)):
            return row
    return None


def read(table: Table, header: Row, assignment_name: str, wanted: str | None) -> Sheet:
    rows = participants(table, header)
    grade, maximum = _grade_columns(table, header, list(rows.values()), wanted)
    is_english = bool(columns(header, "Identifier"))
    if is_english:
        name = first_column(header, "Full name")
        logins = columns(header, *LOGINS)
        changeable = columns(header, "Grade can be changed")
    else:
        name = 1 if grade > 2 else None  # Under blind marking the status follows the identifier.
        logins = list(range(2, grade - 1))
        changeable = [maximum + 1, maximum + 2]
    people = [
        Person(
            row,
            lms_id,
            row[name],
            [row[index] for index in logins if row[index]],
            maximum_in(table, row, maximum),
            _barred(row[grade], [row[index] for index in changeable]),
        )
        for lms_id, row in rows.items()
    ]
    mark = decimal_mark([row[index] for index in (maximum, grade) for row in rows.values()])
    return Sheet("moodle", table, header, grade, mark, people)


def participants(table: Table, header: Row) -> dict[str, Row]:
    """Return the students' rows by participant id."""
    column = first_column(header, "Identifier") or 0
    rows: dict[str, Row] = {}
    for row in table.rows:
        match = IDENTIFIER.fullmatch(row[column])
        # A footnote can end in a number too, but it fills only one cell.
        if match and row.line > header.line and sum(map(bool, row.cells)) > 1:
            earlier = rows.setdefault(match[1], row)
            if earlier is not row:
                raise LabError(
                    f'{table.name} has "{row[column]}" on lines {earlier.line} and {row.line}. '
                    "Delete one of them."
                )
    return rows


def time_column(table: Table, header: Row, rows: list[Row]) -> int:
    """Return the column "Last modified (submission)"."""
    found = columns(header, "Last modified (submission)")
    if not columns(header, "Identifier"):
        _, maximum = _grade_columns(table, header, rows, None)
        found = [
            index
            for index in range(maximum + 2, len(header.cells))
            if all(re.search(r"\d|^-?$", row[index]) for row in rows)
        ]
    if not found:
        raise LabError(f'{table.name} has no column "Last modified (submission)".')
    return found[0]


def _grade_columns(
    table: Table, header: Row, rows: list[Row], wanted: str | None
) -> tuple[int, int]:
    maximum = first_column(header, "Maximum grade")
    if maximum is not None and columns(header, "Grade"):
        choices = columns(header, "Grade")
    else:
        choices = [index for index in range(len(header.cells)) if _is_grade(rows, index)]
    if not choices:
        raise LabError(
            f"{table.name} has no grade column with a maximum in points beside it. Give a Canvas "
            "gradebook, or the grading worksheet of a Moodle assignment that does not use a scale."
        )
    found = choices if wanted is None else [c for c in columns(header, wanted) if c in choices]
    grade = only_column(table, header, found, choices)
    return grade, grade + 1 if maximum is None else maximum


def _is_grade(rows: list[Row], column: int) -> bool:
    """Tell whether a column holds marks, then one maximum for everyone, then words."""
    maxima = {number(row[column + 1]) for row in rows}
    return (
        len(maxima) == 1
        and None not in maxima
        and all(row[column] in ("", "-", "EX") or number(row[column]) is not None for row in rows)
        and all(row[column + 2] and number(row[column + 2]) is None for row in rows)
    )


def _barred(grade: str, changeable: list[str]) -> str:
    if grade.upper() == "EX":
        return "excused"
    return "locked" if any(NO.fullmatch(cell.lower()) for cell in changeable) else ""
