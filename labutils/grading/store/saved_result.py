"""What the grader remembers of a submission beyond its marks: hints, repairs and what it saw.

The gradebook alone holds the marks that count. A record lies beside the student's folder in
autograded/, since nbgrader empties that folder when it regrades.
"""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from labutils.assignment import Assignment
from labutils.files import write_whole
from labutils.grading.reading import Unreadable, list_files, read_file
from labutils.grading.results import QuestionResult


@dataclass(frozen=True)
class SavedResult:
    submission: str  # a digest of the files handed in
    paper: str  # a digest of the tests, the reference, the data and the limits
    items: list[QuestionResult]
    problems: dict[str, str]
    absent: list[str]
    notes: list[str]
    # By item: a digest of the last answer that could be read, to tell when a mark is out of date.
    answers: dict[str, str]
    # The items whose manual marks were flagged as out of date.
    flagged: list[str]
    version: Literal[1] = 1


_FORMAT = TypeAdapter(SavedResult)


def read_saved(assignment: Assignment, student: str) -> SavedResult | None:
    """Return None if there is no usable record: the submission is then graded afresh."""
    try:
        return _FORMAT.validate_json(_path(assignment, student).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def write_saved(assignment: Assignment, student: str, record: SavedResult) -> None:
    write_whole(_path(assignment, student), _FORMAT.dump_json(record))


def digest(pieces: Iterable[str | bytes]) -> str:
    hasher = hashlib.sha256()
    for piece in pieces:
        data = piece.encode(errors="replace") if isinstance(piece, str) else piece
        hasher.update(len(data).to_bytes(8))
        hasher.update(data)
    return hasher.hexdigest()


def folder_digest(folder: Path, size_limit: int) -> str:
    def content(path: Path) -> str | bytes:
        try:
            return read_file(path, size_limit)
        except Unreadable as why:
            return str(why)

    return digest(
        piece
        for path in list_files(folder)
        for piece in (path.relative_to(folder).as_posix(), content(path))
    )


def _path(assignment: Assignment, student: str) -> Path:
    folder = assignment.autograded(student)
    return folder.with_name(f"{folder.name}.json")
