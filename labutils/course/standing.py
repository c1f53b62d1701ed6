"""Where one student stands: what export, feedback and the report all read."""

from dataclasses import dataclass, field
from enum import StrEnum

from labutils.course.origin import Origin


class Status(StrEnum):
    GRADED = "graded"
    NEEDS_MARKING = "needs-marking"
    NEEDS_ATTENTION = "needs-attention"
    MISSING = "missing"


@dataclass(frozen=True)
class Standing:
    """One student's marks. `score` is after any late penalty, and None where it is not known."""

    student_id: str
    status: Status
    max_score: float
    score: float | None = None
    origin: Origin = field(default_factory=Origin)
    note: str = ""
