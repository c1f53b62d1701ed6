"""Canvas: "Download Submissions", the gradebook's export and import, "Re-Upload Submissions"."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

import nbformat.v4 as notebooks

from labutils.errors import LabError
from labutils.files import zipped
from labutils.grading.store.lms_identity import LmsIdentity
from labutils.lms.people import Person, name_key
from labutils.lms.sheets.numbers import maximum_in, number, plain_id
from labutils.lms.sheets.sheet import (
    Marks,
    Sheet,
    StudentRow,
    Wanted,
    columns,
    excused,
    first_column,
    heading,
    marks_column,
)
from labutils.lms.sheets.table import Row, Table, as_csv
from labutils.lms.system import Claim, Listing, System, Undeliverable

_AFTER_NAME = (
    r"(?P<late>LATE_)?(?P<id>[1-9]\d*|anon_[A-Za-z\d]{5})_"
    r"(?:(?P<attachment>[1-9]\d{0,30})_|(?=(?:text|link)\.html$))(?P<file>.+)"
)
# Canvas writes names in lower case, so "LATE" is never part of one.
ENTRY = re.compile(r"(?:(?=(?:LATE_)?anon_)|(?P<name>[^A-Z\s.]*?)_)" + _AFTER_NAME)
NUMBERED_GROUP = re.compile(r"(?P<name>[^A-Z\s.]*?_\d+)_" + _AFTER_NAME)
MOST_GROUPS = 99

# The gradebook's fixed headings are English in every language, and its import wants this order.
NAMES = ("Student", "LastName", "FirstName")
LOGINS = ("SIS User ID", "SIS Login ID", "Integration ID")
IDENTITY = (*NAMES, "ID", *LOGINS, "Root Account", "Section")
TITLE = re.compile(r"(?s)(.*?)\s*(?:\((\d+)\))?")


class Canvas(System):
    title = "Canvas"
    has_late_policy = True
    feedback_upload = 'the assignment\'s "Re-Upload Submissions"'

    def claims(self, listing: Listing) -> dict[str, Claim]:
        found = {name: match for name in listing.names if (match := ENTRY.fullmatch(name))}
        found |= _numbered_groups(found, listing.groups)
        return {name: _claim(match) for name, match in found.items()}

    def find_header(self, table: Table) -> Row | None:
        return next((r for r in table.rows if columns(r, *NAMES) and columns(r, "ID")), None)

    def read_sheet(self, table: Table, header: Row, wanted: Wanted) -> Sheet:
        names, logins = columns(header, *NAMES), columns(header, *LOGINS)
        ids, body = first_column(header, "ID"), table.below(header)
        points = next((row for row in body if not row[ids] and _is_points(row)), None)
        if points is None:
            raise LabError(
                f'{table.name} has no "Points Possible" row, so marks cannot be scaled. '
                "Export the gradebook from Canvas again."
            )
        titles = {
            index: (match[1], match[2] or "")
            for index in range(len(header.cells))
            if (match := TITLE.fullmatch(header[index]))
            and (match[2] or number(points[index]) is not None)
        }
        column = marks_column(table, header, titles, wanted)
        maximum, students = maximum_in(table, points, points[column]), []
        for row in body:
            known_as = tuple(row[index] for index in logins if row[index])
            if row is points or not (row[ids] or known_as):
                continue
            if row[ids] and not plain_id(row[ids]).isdecimal():
                raise LabError(
                    f'{table.name}, line {row.line}: "{row[ids]}" is not a Canvas ID; a '
                    "spreadsheet may have rounded or moved it. Export the gradebook again."
                )
            name = ", ".join(filter(None, (row[index] for index in names)))
            person = Person(name, plain_id(row[ids]), known_as)
            barred = "locked" if row[column].upper() == "N/A" else excused(row[column])
            students.append(StudentRow(row, person, maximum, barred))
        return Sheet(table, header, column, students)

    def write_sheet(self, sheet: Sheet, marks: Marks) -> bytes:
        """The import takes any cell that differs from today's gradebook as a change: leave none."""
        places = {name: first_column(sheet.header, name) for name in IDENTITY}
        kept = [name for name in IDENTITY if places[name] is not None or name == "Section"]
        rows = [[*kept, sheet.header[sheet.column]]]
        for student in sheet.students[:1]:
            rows.append(["    Points Possible", *[""] * (len(kept) - 1), f"{student.maximum:f}"])
        for student, mark in marks:
            cells = {name: student.row[places[name]] for name in kept}
            rows.append([*(cells | {"ID": student.person.lms_id}).values(), f"{mark:f}"])
        return as_csv(rows).encode()

    def feedback_name(self, student: str, identity: LmsIdentity) -> str:
        """The first two numbers in a name are taken for the user and the attachment."""
        if not identity.upload:
            raise Undeliverable(
                "no upload of theirs is known for Canvas to reply to; if they made one, collect "
                "the download again, with names shown"
            )
        user, attachment, file = identity.upload.split("_", 2)
        # It is shown under the name of the student's own file, so it has to open as one of those.
        ending = file.rpartition(".")[2].lower()
        ending = ending if ending in ("zip", "ipynb") else "html"
        return f"feedback_{user}_{attachment}_page.{ending}"

    def feedback_file(self, name: str, page: bytes) -> bytes:
        if name.endswith(".zip"):
            return zipped({"feedback.html": page})
        return _as_notebook(page) if name.endswith(".ipynb") else page


def is_anonymous(identity: LmsIdentity) -> bool:
    return identity.system == "canvas" and identity.lms_id.startswith("anon_")


def best_upload(uploads: Iterable[str]) -> str:
    """Return the upload to reply to: the newest zip, or failing that the newest notebook."""

    def merit(upload: str) -> tuple[bool, bool, int]:
        name = upload.lower()
        return name.endswith(".zip"), name.endswith(".ipynb"), int(upload.split("_")[1])

    return max(filter(None, uploads), key=merit, default="")


def _as_notebook(page: bytes) -> bytes:
    shown = notebooks.new_output("display_data", {"text/html": page.decode()})
    source = "# Your feedback is below. Running this cell would clear it."
    cell = notebooks.new_code_cell(source, id="feedback", outputs=[shown])
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    book = notebooks.new_notebook(cells=[cell], metadata={"kernelspec": kernel})
    return notebooks.writes(book).encode()


def _claim(match: re.Match[str]) -> Claim:
    user, attachment = match["id"], int(match["attachment"] or 0)
    upload = f"{user}_{attachment}_{match['file']}" if attachment and user.isdecimal() else ""
    name, late = match["name"] or "", bool(match["late"])
    identity = LmsIdentity("canvas", user, name, late, attachment=attachment, upload=upload)
    return Claim(identity, match["file"])


def _numbered_groups(
    plain: dict[str, re.Match[str]], groups: Collection[str]
) -> dict[str, re.Match[str]]:
    """Find the names to read otherwise: mon_1_1001_501_h.zip is not user 1's 501_h.zip."""
    other = {
        name: match
        for name, first in plain.items()
        if (match := NUMBERED_GROUP.fullmatch(name))
        and match["name"] == f"{first['name']}_{first['id']}"
    }
    certain = {(match["name"], match["id"]) for name, match in plain.items() if name not in other}
    plain_clashes, other_clashes = _clashing(plain), _clashing(plain | other)

    def is_group(name: str) -> bool:
        readings = (other[name], plain[name])
        for evidence in (
            [name_key(match["name"]) in groups for match in readings],
            [(match["name"], match["id"]) in certain for match in readings],
            [name in plain_clashes, name in other_clashes],
        ):
            if evidence[0] != evidence[1]:
                return evidence[0]
        # Groups are numbered from 1, and a site's users and files long ago passed such numbers.
        attachment = int(other[name]["attachment"] or MOST_GROUPS + 1)
        return int(plain[name]["id"]) < min(MOST_GROUPS + 1, attachment)

    return {name: match for name, match in other.items() if is_group(name)}


def _clashing(readings: dict[str, re.Match[str]]) -> set[str]:
    """Return the entries that, read this way, share a user or an attachment with someone else."""
    owners = defaultdict(set)
    for match in readings.values():
        for field in ("id", "attachment"):
            owners[field, match[field]].add(match["name"])
    return {
        name
        for name, match in readings.items()
        for field in ("id", "attachment")
        if match[field] and len(owners[field, match[field]]) > 1
    }


def _is_points(row: Row) -> bool:
    return "pointspossible" in heading("".join(row.cells))
