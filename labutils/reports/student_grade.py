"""Where one student stands: what export, feedback and the report all read."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum

from labutils.grading.results import QuestionResult, State
from labutils.grading.store.lms_identity import LmsIdentity
from labutils.reports.rubric import RubricLine


class Status(StrEnum):
    GRADED = "graded"
    NEEDS_MARKING = "needs-marking"
    NEEDS_ATTENTION = "needs-attention"
    MISSING = "missing"


@dataclass(frozen=True)
class Wording:
    """What a student may see of a question in the master. `rubric` says which lines they earned."""

    question: str
    is_code: bool
    rubric: tuple[tuple[RubricLine, bool], ...] = ()


@dataclass(frozen=True)
class QuestionMark:
    """One exercise or question, with the gradebook's mark for it and the marker's comment."""

    item: QuestionResult
    score: float | None
    waiting: bool
    by_hand: bool
    comment: str
    extra_credit: float = 0  # which `score` includes
    wording: Wording | None = field(default=None, repr=False)

    @property
    def earned(self) -> float:
        return round((self.score or 0) - self.extra_credit, 6)

    @property
    def is_full(self) -> bool:
        return not self.waiting and self.earned >= self.item.points

    @property
    def is_overridden(self) -> bool:
        """Whether a person has replaced the grader's mark by another."""
        return self.by_hand and self.item.score not in (None, self.earned)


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
    absent: tuple[str, ...] = ()  # notebooks that were not handed in

    @property
    def is_untouched(self) -> bool:
        """A task waits for a marker, and a weak test may pass, even where nothing was written."""
        items = [line.item for line in self.lines]
        written = any(item.answer and item.state is not State.BLANK for item in items)
        return bool(items) and not written and not self.problems

    @property
    def waiting(self) -> int:
        return sum(line.waiting for line in self.lines)

    @property
    def penalty(self) -> float:
        return sum(self.penalties.values())

    @property
    def auto_score(self) -> float | None:
        if self.score is None:
            return None
        return sum(line.item.score or 0 for line in self.lines if not line.item.manual)


def in_brief(grades: Iterable[StudentGrade]) -> Iterator[StudentGrade]:
    """Drop the texts that only a student's own page needs, so that a class can share its lines."""
    shared: dict[QuestionMark, QuestionMark] = {}

    def brief(line: QuestionMark) -> QuestionMark:
        answer, hint = line.item.answer and "…", line.item.mistake and line.item.hint
        item = replace(line.item, answer=answer, hint=hint, error="", example="", detail="")
        line = replace(line, item=item, comment="", wording=None)
        return shared.setdefault(line, line)

    return (replace(grade, lines=tuple(map(brief, grade.lines))) for grade in grades)


def points(value: float | None) -> str:
    """Write a mark with no needless decimals."""
    return "" if value is None else f"{round(value, 2):g}"
