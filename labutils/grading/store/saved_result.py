"""What the grader remembers of a submission beyond its marks: hints, repairs and what it saw.

The gradebook alone holds the marks that count. A record lies beside the student's folder in
autograded/, since nbgrader empties that folder when it regrades.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AliasChoices, Field, TypeAdapter, ValidationError

from labutils.assignment import Assignment
from labutils.files import write_whole
from labutils.grading.results import QuestionResult


@dataclass(frozen=True)
class SavedResult:
    submission: str  # a digest of the files handed in
    # A digest of all that could change a mark, or "" while grading is under way.
    spec: Annotated[str, Field(validation_alias=AliasChoices("spec", "paper"))]
    items: list[QuestionResult]
    problems: dict[str, str]
    absent: list[str]
    notes: list[str]
    # By item: a digest of the last answer that could be read, to tell when a mark is out of date.
    answers: dict[str, str]
    # The items whose manual marks were flagged as out of date.
    flagged: list[str]
    # By item: a digest of its test and its points. Version 1 has none.
    tests: dict[str, str] = field(default_factory=dict)
    version: Literal[1, 2] = 2


_FORMAT = TypeAdapter(SavedResult)


def read_saved(assignment: Assignment, student: str) -> SavedResult | None:
    """Return None if there is no usable record: the submission is then graded afresh."""
    try:
        return _FORMAT.validate_json(saved_path(assignment, student).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def write_saved(assignment: Assignment, student: str, record: SavedResult) -> None:
    write_whole(saved_path(assignment, student), _FORMAT.dump_json(record))


def saved_path(assignment: Assignment, student: str) -> Path:
    folder = assignment.autograded(student)
    return folder.with_name(f"{folder.name}.json")
