"""What the LMS said about a submission, kept beside it where no handed-in file can reach."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from labutils.assignment import Assignment
from labutils.files import write_whole


@dataclass(frozen=True)
class LmsIdentity:
    """Who handed a submission in, in the LMS's own terms."""

    system: Literal["canvas", "moodle", "blackboard", "brightspace", "folder"] = "folder"
    lms_id: str = ""
    name: str = ""
    late: bool = False
    # What `reglab collect` could not place or carried forward, for the class report.
    notes: tuple[str, ...] = ()
    # For telling downloads apart: Canvas's highest attachment id, the zip's latest entry time,
    # and a digest of each attempt collected, the current one last.
    attachment: int = 0
    packed: str = ""
    digests: tuple[str, ...] = ()
    logins: tuple[str, ...] = ()
    # When the LMS's clock says that the work came, in no stated zone.
    clock: datetime | None = None
    # From Moodle's worksheet: the student's own due time, in UTC, and whether they never submitted.
    due: datetime | None = None
    draft: bool = False
    # The Canvas upload that feedback answers, as user_attachment_file.
    upload: str = ""
    # For a member of a group: the id that the group's work is graded under.
    shared_from: str = ""


_FORMAT = TypeAdapter(LmsIdentity)


def read_identity(assignment: Assignment, student: str) -> LmsIdentity:
    """Return what `reglab collect` stored, or the defaults for work that came another way."""
    path = _path(assignment, student)
    return _FORMAT.validate_json(path.read_bytes()) if path.is_file() else LmsIdentity()


def write_identity(assignment: Assignment, student: str, identity: LmsIdentity) -> None:
    write_whole(_path(assignment, student), _FORMAT.dump_json(identity))


def name_students(assignment: Assignment, students: list[str]) -> None:
    """Give the LMS's names to those who have none in nbgrader's list, for formgrader to show."""
    from nbgrader.api import Student

    names = {student: read_identity(assignment, student).name for student in students}
    if len(names) > 1 and len(set(names.values())) == 1:
        return  # Under blind marking, everyone is "Participant".
    with assignment.gradebook() as gradebook:
        listed = {row.id: row for row in gradebook.db.query(Student)}
        for student, name in names.items():
            row = listed.get(student) or Student(id=student)
            if name and not (row.first_name or row.last_name):
                last, comma, first = name.partition(", ")
                if not comma:
                    first, _, last = name.rpartition(" ")
                row.first_name, row.last_name = first, last
                gradebook.db.add(row)
        gradebook.db.commit()


def _path(assignment: Assignment, student: str) -> Path:
    folder = assignment.submitted(student)
    return folder.with_name(f"{folder.name}.json")
