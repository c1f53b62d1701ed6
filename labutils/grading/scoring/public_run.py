"""Trying wrong answers on the cases that `check` uses, for the student to see.

Code that has met a hidden input can put it into any later result or message. So this runs the
notebook again, in a process that meets none, and calls nothing but the public cases.
"""

import contextlib
from dataclasses import replace

from labkit.notebook.plan import Run, Step, Test
from labutils.grading.execution.remote import OutOfTime, Remote
from labutils.grading.master import Role
from labutils.grading.scoring.attempt import Attempt
from labutils.grading.scoring.follow_through import FollowThrough
from labutils.grading.scoring.marked_copy import MarkedCopy
from labutils.grading.scoring.notebook_run import NotebookRun
from labutils.grading.scoring.outside import OutsideTests


def add_public_verdicts(marked: MarkedCopy, remote: Remote, follow_through: FollowThrough) -> None:
    """No score changes. If nothing is wrong, nothing runs."""
    wrong = {
        index
        for index, attempt in marked.attempts.items()
        if attempt.exercise and attempt.verdict and attempt.verdict.state == "wrong"
    }
    ends = [n + 1 for n, s in enumerate(marked.steps) if isinstance(s, Test) and s.index in wrong]
    steps = _without_plots(marked.steps[: max(ends, default=0)], marked, wrong)
    run = _PublicRun(
        marked.master, marked.alignment, steps, remote, follow_through, marked.attempts, lend=True
    )
    with contextlib.suppress(OutOfTime):
        run.run(wrong, inside=False, draw=False)
    for index, attempt in run.attempts.items():
        marked.outside[index] = replace(marked.outside[index], public=attempt.verdict)


def _without_plots(steps: list[Step], marked: MarkedCopy, tests: set[int]) -> list[Step]:
    """Leave out the answers that are marked by eye, unless these tests depend on them."""
    master, answers = marked.master, marked.alignment.answers
    by_eye = {placed for index in master.indices(Role.MANUAL) for placed in answers.get(index, [])}
    needed = set(marked.dependencies.of(name for t in tests for name in master.cells[t].reads))
    return [
        step
        for step in steps
        if not (
            isinstance(step, Run) and step.placed in by_eye and needed.isdisjoint(step.statements)
        )
    ]


class _PublicRun(NotebookRun):
    def try_outside(self, outside: OutsideTests, index: int) -> Attempt:
        hidden = self._known[index]
        assert hidden.exercise
        loan = self._loan_for_test(self._lendable(index), hidden.replaced)
        return outside.attempt_publicly(hidden.exercise, loan)
