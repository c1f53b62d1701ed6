"""Moodle: "Download all submissions", the grading worksheet, and the upload of feedback files.

The worksheet's headings are in the user's language. Where they are not English, columns are known
by what they hold and by Moodle's fixed order: identifier, name, identity fields, status, (group),
..., grade, maximum, (workflow state), whether the grade can be changed, time of submission.
"""

import re
from dataclasses import dataclass
from itertools import pairwise

from labutils.errors import LabError
from labutils.grading.store.lms_identity import LmsIdentity
from labutils.lms.people import Person
from labutils.lms.sheets.numbers import decimal_mark, maximum_in, number
from labutils.lms.sheets.sheet import (
    Marks,
    Sheet,
    StudentRow,
    Wanted,
    columns,
    excused,
    first_column,
    marks_column,
)
from labutils.lms.sheets.table import Row, Table
from labutils.lms.system import Claim, Listing, System, Undeliverable

# The id is a participant's or a group's. The default group has none.
ENTRY = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z\d]+_?(?P<file>.*)")
IDENTIFIER = re.compile(r"(?P<alias>[^\W\d][^\d,;|\t]*)(?P<id>\d+)")
FEWEST_COLUMNS = 6
LOGINS = ("Username", "Email address", "ID number")
GROUP = ("Group", "Groupe", "Grupo", "Gruppe", "Gruppo", "Grupp", "Grupa", "Grup", "Groep", "Ryhmä")
NO = re.compile(
    "no|non|não|nein|nee|nej|nei|nie|ne|nem|nu|ei|hayır|нет|ні|όχι|לא|لا|否|いいえ|아니오"
)
DRAFT = re.compile(r"(?i)(?:draft|entwurf|brouillon|borrador|kladwerk|草稿|下書き)\s*[(（]")
EXTENSION = re.compile(r"(?i)extension granted until:\s*(.+?)(?: - |$)")


@dataclass(frozen=True)
class Dates:
    """When a student's work came, and any due dates of their own, as the worksheet writes them."""

    submitted: str
    due: list[str]


class Moodle(System):
    title = "Moodle"
    ids_may_be_groups = True
    ids_last = False
    refuses_extra_credit = True
    times_need = "download has no times: collect again with --times and --zone"
    sheet_has_times = sheet_is_translated = header_must_be_first = True
    feedback_upload = 'the assignment\'s "Upload multiple feedback files in a zip"'

    def claims(self, listing: Listing) -> dict[str, Claim]:
        return {
            name: Claim(LmsIdentity("moodle", match["id"] or "", match["name"]), match["file"])
            for name in listing.names
            if (match := ENTRY.fullmatch(name))
        }

    def find_header(self, table: Table) -> Row | None:
        for row, below in pairwise(table.rows):
            if columns(row, "Identifier") and columns(row, "Grade"):
                return row
            is_full = sum(map(bool, row.cells)) >= FEWEST_COLUMNS
            if is_full and IDENTIFIER.fullmatch(below[0]) and any(map(number, below.cells)):
                return row
        return None

    def read_sheet(self, table: Table, header: Row, wanted: Wanted) -> Sheet:
        rows = _participants(table, header)
        grade, maximum = _grade_columns(table, header, [row for row, _ in rows], wanted.column)
        group = first_column(header, *GROUP)
        if columns(header, "Identifier"):
            name = first_column(header, "Full name")
            logins = columns(header, *LOGINS)
            changeable = columns(header, "Grade can be changed")
        else:
            status = (group or grade) - 1
            name = 1 if status > 1 else None  # Blind marking leaves out the name.
            logins = list(range(2, status))
            changeable = [maximum + 1, maximum + 2]
        students = []
        for row, identifier in rows:
            known_as = tuple(row[index] for index in logins if row[index])
            students.append(
                StudentRow(
                    row,
                    Person(row[name], identifier["id"], known_as, row[group], identifier["alias"]),
                    maximum_in(table, row, row[maximum]),
                    _barred(row[grade], [row[index] for index in changeable]),
                    is_draft=any(DRAFT.match(cell) for cell in _status_cells(header, row, grade)),
                )
            )
        return Sheet(table, header, grade, students)

    def write_sheet(self, sheet: Sheet, marks: Marks) -> bytes:
        """The import goes by the other columns to skip a row that has changed since: keep them."""
        maximum = first_column(sheet.header, "Maximum grade") or sheet.column + 1
        point = decimal_mark([s.row[i] for i in (maximum, sheet.column) for s in sheet.students])
        cells = [(student.row, f"{mark:f}".replace(".", point)) for student, mark in marks]
        return sheet.table.replaced(sheet.column, cells)

    def feedback_name(self, student: str, identity: LmsIdentity) -> str:
        """What follows the first underscore is taken for the participant."""
        if not identity.lms_id:
            raise Undeliverable("their participant id is not known; give --groups the worksheet")
        name = re.sub(r"[\W_]+", " ", identity.name).strip() or "Participant"
        # Before Moodle 4.1 the last underscore is needed, and since then it is allowed.
        return f"{name}_{identity.lms_id}_assignsubmission_file_/feedback.html"


def dates(sheet: Sheet, student: StudentRow) -> Dates:
    header, row = sheet.header, student.row
    submitted = columns(header, "Last modified (submission)")
    if not columns(header, "Identifier"):
        later = range(sheet.column + 3, len(header.cells))
        submitted = [
            index
            for index in later
            if all(re.search(r"\d|^-?$", other.row[index]) for other in sheet.students)
        ]
    if not submitted:
        raise LabError(f'{sheet.table.name} has no column "Last modified (submission)".')
    extensions = map(EXTENSION.search, _status_cells(header, row, sheet.column))
    due = [row[first_column(header, "Due date")], *(match[1] for match in extensions if match)]
    return Dates(row[submitted[0]].strip("-"), [text for text in due if text.strip("-")])


def _status_cells(header: Row, row: Row, grade: int) -> list[str]:
    return [row[index] for index in columns(header, "Status") or range(1, grade)]


def _participants(table: Table, header: Row) -> list[tuple[Row, re.Match[str]]]:
    column = first_column(header, "Identifier") or 0
    rows: dict[str, tuple[Row, re.Match[str]]] = {}
    for row in table.below(header):
        match = IDENTIFIER.fullmatch(row[column])
        # A footnote can end in a number too, but it fills only one cell.
        if match and sum(map(bool, row.cells)) > 1:
            earlier, _ = rows.setdefault(match["id"], (row, match))
            if earlier is not row:
                raise LabError(
                    f'{table.name} has "{row[column]}" on lines {earlier.line} and {row.line}. '
                    "Delete one of them."
                )
    return list(rows.values())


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
            f"{table.name} has no grade column with a maximum in points beside it. Give the "
            "grading worksheet of a Moodle assignment that does not use a scale."
        )
    titles = {index: (header[index], "") for index in choices}
    grade = marks_column(table, header, titles, Wanted("", wanted))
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
    return excused(grade) or "locked" * any(NO.fullmatch(cell.lower()) for cell in changeable)
