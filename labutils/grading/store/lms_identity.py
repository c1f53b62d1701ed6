"""What the LMS said about a submission, kept beside it where no handed-in file can reach."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from labutils.assignment import Assignment
from labutils.files import write_whole


@dataclass(frozen=True)
class LmsIdentity:
    """Who handed a submission in, in the LMS's own terms."""

    system: Literal["canvas", "moodle", "folder"] = "folder"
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


_FORMAT = TypeAdapter(LmsIdentity)


def read_identity(assignment: Assignment, student: str) -> LmsIdentity:
    """Return what `reglab collect` stored, or the defaults for work that came another way."""
    path = _path(assignment, student)
    return _FORMAT.validate_json(path.read_bytes()) if path.is_file() else LmsIdentity()


def write_identity(assignment: Assignment, student: str, identity: LmsIdentity) -> None:
    write_whole(_path(assignment, student), _FORMAT.dump_json(identity))


def _path(assignment: Assignment, student: str) -> Path:
    folder = assignment.submitted(student)
    return folder.with_name(f"{folder.name}.json")
