"""Where one student stands: what export, feedback and the report all read."""

from dataclasses import dataclass, field
from enum import StrEnum

from labutils.grading.results import QuestionResult
from labutils.grading.store.lms_identity import LmsIdentity


class Status(StrEnum):
    GRADED = "graded"
    NEEDS_MARKING = "needs-marking"
    NEEDS_ATTENTION = "needs-attention"
    MISSING = "missing"


@dataclass(frozen=True)
class QuestionMark:
    """One exercise or question, with the gradebook's mark for it and the marker's comment."""

    item: QuestionResult
    score: float | None
    waiting: bool
    by_hand: bool
    comment: str


@dataclass(frozen=True)
class StudentGrade:
    """One student's marks. `score` is after any late penalty, and None where it is not known."""

    student_id: str
    status: Status
    max_score: float
    score: float | None = None
    identity: LmsIdentity = field(default_factory=LmsIdentity)
    note: str = ""
    lines: tuple[QuestionMark, ...] = ()
    days_late: int = 0
    penalties: dict[str, float] = field(default_factory=dict)  # by notebook
    # Notebooks that could not be graded, and why.
    problems: dict[str, str] = field(default_factory=dict)
    repairs: tuple[str, ...] = ()

    @property
    def penalty(self) -> float:
        return sum(self.penalties.values())

    @property
    def auto_score(self) -> float | None:
        if self.score is None:
            return None
        return sum(line.item.score or 0 for line in self.lines if not line.item.manual)


def points(value: float | None) -> str:
    """Write a mark with no needless decimals."""
    return "" if value is None else f"{round(value, 2):g}"
