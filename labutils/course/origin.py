"""What the LMS said about a submission, kept beside it where no handed-in file can reach."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from labutils.files import write_whole
from labutils.grading.assignment import Assignment


@dataclass(frozen=True)
class Origin:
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


_FORMAT = TypeAdapter(Origin)


def read_origin(assignment: Assignment, student: str) -> Origin:
    """Return what `reglab collect` stored, or the defaults for work that came another way."""
    path = _path(assignment, student)
    return _FORMAT.validate_json(path.read_bytes()) if path.is_file() else Origin()


def write_origin(assignment: Assignment, student: str, origin: Origin) -> None:
    write_whole(_path(assignment, student), _FORMAT.dump_json(origin))


def _path(assignment: Assignment, student: str) -> Path:
    folder = assignment.submitted(student)
    return folder.with_name(f"{folder.name}.json")
