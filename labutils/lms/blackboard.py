"""Blackboard: "Assignment File Download", and the Grade Center's "Work Offline" file."""

import re
from os.path import commonprefix

from labutils.errors import LabError
from labutils.grading.store.lms_identity import LmsIdentity
from labutils.lms.people import Person
from labutils.lms.sheets.numbers import decimal_mark, maximum_in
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
from labutils.lms.sheets.table import Row, Table, as_csv
from labutils.lms.system import NEEDS_ZONE, Claim, Listing, System

# The stem is the assignment's title and a user name, either of which may hold underscores.
# The word before the time is "attempt", in the user's language.
ENTRY = re.compile(
    r"(?P<stem>.+?_.+?)_[^\W\d_]+_(?P<day>\d{4}-\d\d-\d\d)-(?P<time>\d\d-\d\d-\d\d)"
    r"(?:\.txt|_(?P<file>.+))"
)
RECEIPT = re.compile(r"[^:\n]*:[ \t]*(?P<name>[^\n]*?)\s*\((?P<login>[^()\n]+)\)\s*$", re.MULTILINE)
COLUMN = re.compile(
    r"(?s)(?P<title>.*?)\s*\[[^\[\]:]*:\s*(?P<maximum>\d[\d.,]*)\s*(?P<display>[^\[\]]*)\]"
    r"\s*\|\s*(?P<id>\d+)"
)
NOT_POINTS = ("percentage", "letter", "text", "complete/incomplete")
# In any language, the file starts with these.
IDENTITY = ("Last Name", "First Name", "Username", "Student ID")


class Blackboard(System):
    title = "Blackboard"
    times_need = NEEDS_ZONE

    def claims(self, listing: Listing) -> dict[str, Claim]:
        found = {name: match for name in listing.names if (match := ENTRY.fullmatch(name))}
        names, titles = {}, set()
        for name, match in found.items():
            text = "" if match["file"] else listing.read(name).decode(errors="replace")
            if (receipt := RECEIPT.match(text)) and match["stem"].endswith(f"_{receipt['login']}"):
                names[match["stem"]] = receipt["name"]
                titles.add(match["stem"].removesuffix(receipt["login"]))
        if len(titles) > 1:
            listed = " and ".join(sorted(title[:-1] for title in titles))
            raise LabError(f"The download holds more than one assignment: {listed}.")
        shared = commonprefix([match["stem"] for match in found.values()])  # noqa: RUF071
        title = titles.pop() if titles else shared[: shared.rfind("_") + 1]
        claims = {}
        for name, match in found.items():
            stem = match["stem"]
            login = stem.removeprefix(title) if title else stem.rpartition("_")[2]
            if login and stem.startswith(title):
                who = LmsIdentity("blackboard", login, names.get(stem, ""), logins=(login,))
                when = f"{match['day']} {match['time'].replace('-', ':')}"
                claims[name] = Claim(who, match["file"] or "", when, is_receipt=not match["file"])
        return claims

    def find_header(self, table: Table) -> Row | None:
        for row in table.rows:
            has_marks = any(COLUMN.fullmatch(cell.strip()) for cell in row.cells)
            if has_marks and (columns(row, "Username") or len(row.cells) >= len(IDENTITY)):
                return row
        return None

    def read_sheet(self, table: Table, header: Row, wanted: Wanted) -> Sheet:
        matches = {i: m for i in range(len(header.cells)) if (m := COLUMN.fullmatch(header[i]))}
        titles = {index: (match["title"], match["id"]) for index, match in matches.items()}
        column = marks_column(table, header, titles, wanted)
        if matches[column]["display"].strip().lower() in NOT_POINTS:
            raise LabError(
                f'"{header[column]}" does not show points. Set its primary display to Score, and '
                "download the file again."
            )
        maximum = maximum_in(table, header, matches[column]["maximum"])
        last, first, login, number = _identity_columns(table, header)
        students = []
        for row in table.below(header):
            if row[login] and sum(map(bool, row.cells)) > 1:
                name = ", ".join(filter(None, (row[last], row[first])))
                person = Person(name, row[login], tuple(filter(None, (row[login], row[number]))))
                students.append(StudentRow(row, person, maximum, excused(row[column])))
        return Sheet(table, header, column, students)

    def write_sheet(self, sheet: Sheet, marks: Marks) -> bytes:
        table, header = sheet.table, sheet.header
        kept = [index for index in _identity_columns(table, header) if index is not None]
        point = decimal_mark([student.row[sheet.column] for student in sheet.students])
        rows = [[header[index] for index in (*kept, sheet.column)]]
        for student, mark in marks:
            rows.append([*(student.row[i] for i in kept), f"{mark:f}".replace(".", point)])
        separator = "\t" if table.separator == "\t" else ","
        return as_csv(rows, separator, quote_all=True).encode(table.encoding)


def _identity_columns(table: Table, header: Row) -> list[int | None]:
    if columns(header, "Username"):
        return [first_column(header, name) for name in IDENTITY]
    if columns(header, *IDENTITY) or any(COLUMN.fullmatch(header[index]) for index in range(3)):
        raise LabError(f'{table.name} has no "Username" column. Download it from Blackboard again.')
    return [0, 1, 2, None]
