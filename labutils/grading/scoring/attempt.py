"""What came of one try at one test."""

import numbers
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from labkit.checking.judging import Verdict
from labutils.grading.execution.remote import Failure

if TYPE_CHECKING:  # a course with plain tests never loads it
    from labutils.exercises.definition import Exercise


@dataclass(frozen=True)
class Attempt:
    """`detail` may quote hidden cases, so it is for the marker alone."""

    score: float
    passed: bool
    verdict: Verdict | None = None
    detail: str = ""
    stopped: str = ""
    failure: Failure | None = None
    borrowed: frozenset[str] = frozenset()
    # The pipe, rather than the student's code, may be why it failed.
    is_doubtful: bool = False
    # What `mark` judged, and the functions that right ones replaced meanwhile.
    exercise: "Exercise | None" = None
    replaced: frozenset[str] = frozenset()
    # For a wrong answer, what `check` says in a process that has met no hidden input.
    public: Verdict | None = None

    @property
    def telling(self) -> Verdict | None:
        """The verdict that gives the cause: the public one, if the answer fails there too."""
        public = self.public
        return (
            public if public and public.state == "wrong" and public.fraction < 1 else self.verdict
        )

    @property
    def explanation(self) -> str:
        """The detail, with the hint that goes with it."""
        hint = self.telling.hint if self.telling else ""
        return "\n".join(filter(None, [self.detail, hint]))

    @property
    def merit(self) -> tuple[float, bool, bool]:
        """Between equal scores, prefer a try at which the answer was there to be run."""
        ran = not self.failure or self.failure.kind not in ("NameError", "NotImplementedError")
        return self.score, self.passed, ran


def credit(value: Any, points: float) -> float:
    """As in nbgrader, a test that ends in a number gives that credit, and any other gives all."""
    if isinstance(value, numbers.Real) and not isinstance(value, bool) and float(value) >= 0:
        return min(float(value), points)
    return points
