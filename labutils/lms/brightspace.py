"""Brightspace: an assignment's "Download", and the export and import of Grades."""

import re

from labutils.errors import LabError
from labutils.grading.store.lms_identity import LmsIdentity
from labutils.lms.people import Person
from labutils.lms.sheets.numbers import maximum_in
from labutils.lms.sheets.sheet import (
    Marks,
    Sheet,
    StudentRow,
    Wanted,
    columns,
    excused,
    marks_column,
)
from labutils.lms.sheets.table import Row, Table, as_csv
from labutils.lms.system import NEEDS_ZONE, Claim, Listing, System

# A folder for each attempt, or in older versions a file: 12-34 - Name - Sep 24, 2024 926 PM - file
ENTRY = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) - (?P<day>[^-]{3,30}?\d{4}|\d{4}-\d\d-\d\d),?\s+"
    r"(?P<hour>\d\d?)[:_]?(?P<minute>\d\d)(?P<half>\s?[AP]\.?M\.?)?(?:\s*-\s*(?P<file>.+))?",
    re.IGNORECASE,
)
COLUMN = re.compile(
    r"(?is)(?P<title>.*?)\s+Points Grade(?:\s*<Numeric MaxPoints:\s*(?P<maximum>[\d.,]+).*>)?"
)
KEYS = ("Username", "OrgDefinedId")
NAMES = ("Last Name", "First Name")
END = "End-of-Line Indicator"


class Brightspace(System):
    title = "Brightspace"
    times_need = NEEDS_ZONE

    def claims(self, listing: Listing) -> dict[str, Claim]:
        claims = {}
        for name in listing.names:
            if match := ENTRY.fullmatch(name):
                half = (match["half"] or "").replace(".", "").strip()
                when = f"{match['day']} {match['hour']}:{match['minute']} {half}".strip()
                identity = LmsIdentity("brightspace", match["id"], match["name"])
                claims[name] = Claim(identity, match["file"] or "", when)
        return claims

    def find_header(self, table: Table) -> Row | None:
        for row in table.rows:
            has_marks = columns(row, END) or any(map(COLUMN.fullmatch, row.cells))
            if has_marks and columns(row, *KEYS):
                return row
        return None

    def read_sheet(self, table: Table, header: Row, wanted: Wanted) -> Sheet:
        """The download's ids are not in this file, so its students have only names and logins."""
        matches = {i: m for i in range(len(header.cells)) if (m := COLUMN.fullmatch(header[i]))}
        titles = {index: (match["title"], "") for index, match in matches.items()}
        column = marks_column(table, header, titles, wanted)
        if not matches[column]["maximum"]:
            raise LabError(f'"{header[column]}" gives no MaxPoints. Export the grades again.')
        maximum = maximum_in(table, header, matches[column]["maximum"])
        names, logins = columns(header, *NAMES), columns(header, *KEYS, "Email")
        students = []
        for row in table.below(header):
            known_as = tuple(filter(None, (row[index].removeprefix("#") for index in logins)))
            if known_as and sum(map(bool, row.cells)) > 1:
                name = ", ".join(filter(None, (row[index] for index in names)))
                students.append(
                    StudentRow(row, Person(name, "", known_as), maximum, excused(row[column]))
                )
        return Sheet(table, header, column, students)

    def write_sheet(self, sheet: Sheet, marks: Marks) -> bytes:
        kept = sorted(columns(sheet.header, *KEYS, *NAMES))
        rows = [[*(sheet.header[index] for index in (*kept, sheet.column)), END]]
        rows += [[*(student.row[i] for i in kept), f"{mark:f}", "#"] for student, mark in marks]
        return as_csv(rows).encode("utf-8-sig" if sheet.table.encoding != "utf-8" else "utf-8")
