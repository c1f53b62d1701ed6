"""Marking one copy of one notebook: its tests run inside, outside, or in both places."""

from collections.abc import Callable
from dataclasses import dataclass, field

from labkit.notebook.alignment import Alignment, Placed
from labkit.notebook.plan import Step, plan
from labkit.notebook.statements import Dependencies, Statement
from labutils.grading.execution.remote import Failure, Output, Remote
from labutils.grading.master import Master
from labutils.grading.scoring.attempt import Attempt
from labutils.grading.scoring.follow_through import FollowThrough, Settled, wrong_among
from labutils.grading.scoring.model import ModelFunctions
from labutils.grading.scoring.notebook_run import NotebookRun


@dataclass(frozen=True)
class Places:
    """Which tests run beside the student's code, and which in the trusted process."""

    inside: frozenset[int]
    outside: frozenset[int]


@dataclass
class MarkedCopy:
    master: Master
    alignment: Alignment
    steps: list[Step]
    settled: dict[str, Settled]
    inside: dict[int, Attempt] = field(default_factory=dict)
    outside: dict[int, Attempt] = field(default_factory=dict)
    outputs: dict[Placed, Output] = field(default_factory=dict)
    lacking: dict[Statement, Failure] = field(default_factory=dict)
    dependencies: Dependencies = field(default_factory=lambda: Dependencies([]))

    @property
    def attempts(self) -> dict[int, Attempt]:
        """Code can tamper with a test beside it, so the trusted process has the last word."""
        overruled = {
            test: attempt
            for test, attempt in self.outside.items()
            if test not in self.inside
            or (attempt.score < self.inside[test].score and not attempt.is_doubtful)
        }
        return self.inside | overruled


def mark_copy(
    master: Master,
    alignment: Alignment,
    places: Places,
    new_remote: Callable[[], Remote],
    model: ModelFunctions,
    inherited: dict[str, Settled],
) -> MarkedCopy:
    """Each run has a fresh process, so that no try at a test can disturb another."""
    marked = MarkedCopy(master, alignment, plan(alignment, inherited), inherited)

    def run(tests: frozenset[int], inside: bool, lend: bool) -> dict[int, Attempt]:
        follow_through, known = FollowThrough(master, model, inherited), marked.attempts
        done = NotebookRun(
            master, alignment, marked.steps, new_remote(), follow_through, known, lend
        )
        done.run(tests, inside, draw=not known)
        if not known:
            marked.outputs, marked.lacking = done.outputs, done.lacking
            marked.dependencies = done.dependencies
        marked.settled = follow_through.settled
        return done.attempts

    if places.inside:
        marked.inside = run(places.inside, inside=True, lend=False)
    stopped = {test for test, attempt in marked.inside.items() if attempt.stopped}
    if places.outside or not places.inside:
        marked.outside = run(places.outside - stopped, inside=False, lend=True)
    if _could_follow_through(marked):
        for test, attempt in run(places.inside, inside=True, lend=True).items():
            if attempt.score > marked.inside[test].score:
                marked.inside[test] = attempt
    return marked


def _could_follow_through(marked: MarkedCopy) -> bool:
    """Whether a test that failed inside uses some other function that is wrong."""
    master, wrong = marked.master, wrong_among(marked.settled)
    return any(
        (wrong - master.functions_tested(test))
        & marked.dependencies.names_used_by(master.cells[test].reads)
        for test, attempt in marked.inside.items()
        if not attempt.passed
    )
