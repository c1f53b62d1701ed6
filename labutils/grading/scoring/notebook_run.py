"""Running one copy of one notebook from top to bottom, trying some of its tests on the way."""

import json
from collections.abc import Container, Iterable, Mapping
from dataclasses import replace
from functools import cached_property

from labkit.checking.causes.exceptions import NO_MODULE
from labkit.notebook.alignment import Alignment, Placed
from labkit.notebook.plan import Run, Step, Test, lasting_code
from labkit.notebook.statements import Dependencies, Statement, line_of, syntax_error
from labutils.grading.execution.remote import Failure, Loan, Output, Remote
from labutils.grading.master import Master, Role
from labutils.grading.scoring.attempt import Attempt
from labutils.grading.scoring.follow_through import FollowThrough, Settled, wrong_among
from labutils.grading.scoring.inside import attempt_inside
from labutils.grading.scoring.outside import OutsideTests

_NOT_HERE = (*NO_MODULE, "PermissionError")


class NotebookRun:
    """`known` has what other runs of this copy found; `lend` allows follow-through."""

    def __init__(
        self,
        master: Master,
        alignment: Alignment,
        steps: list[Step],
        remote: Remote,
        follow_through: FollowThrough,
        known: Mapping[int, Attempt],
        lend: bool,
    ) -> None:
        self._master, self._alignment, self._steps, self._remote = master, alignment, steps, remote
        self._follow_through, self._known, self._lend = follow_through, known, lend
        self._pinned: dict[str, str] = {}
        self._cells_borrowed = False
        self.outputs: dict[Placed, Output] = {}
        self.attempts: dict[int, Attempt] = {}
        # The statements that failed for want of a module, or of something that confinement denies.
        self.lacking: dict[Statement, Failure] = {}

    def run(self, tests: Container[int], inside: bool, draw: bool) -> None:
        master, answers = self._master, self._alignment.answer_text
        sources = {name: answers(index) for name, index in master.by_function.items()}
        outside = None if inside else OutsideTests(self._remote, master, sources)
        for step in self._steps:
            if isinstance(step, Test):
                self._test(step, step.index in tests, outside)
            # A test that runs beside the student's code has done all that its visible part would.
            elif step.placed or not (inside and step.index in tests):
                self._run(step, draw)

    @cached_property
    def dependencies(self) -> Dependencies:
        return Dependencies([s for x in self._steps if isinstance(x, Run) for s in x.statements])

    def _run(self, step: Run, draw: bool) -> None:
        loan = self._follow_through.loan(self._lendable(step.index) if step.placed else {})
        output = self._remote.run(step.source, step.skip, loan, draw and bool(step.placed))
        self._cells_borrowed |= bool(self._remote.borrowed)
        numbered = dict(step.numbered)
        for failure in output.failures:
            if failure.kind in _NOT_HERE and (statement := numbered.get(failure.statement)):
                self.lacking[statement] = failure
        if error := syntax_error(step.source):
            line = line_of(step.source, error.lineno or 0)
            output.failures.insert(0, Failure("SyntaxError", error.msg, line))
        if step.placed:
            self.outputs[step.placed] = output
        elif names := sorted(step.binds & self._to_pin):
            self._pinned |= {name: f"_lab_{name}_" for name in names}
            keep = "_lab_{0}_ = {0}\n_lab_{0}_ = __import__('copy').deepcopy({0})\n"
            self._remote.run("".join(map(keep.format, names)), (), Loan(), draw=False)

    @cached_property
    def _to_pin(self) -> set[str]:
        """The lab's names that tests read, the student rebinds, and no answer is about."""
        cells = self._master.cells
        rebound = {n for x in self._steps if isinstance(x, Run) and x.placed for n in x.binds}
        read = {name for test in self._master.subjects for name in cells[test].reads}
        return (rebound & read).difference(
            *(cell.binds for cell in cells if cell.is_solution or cell.role is Role.TEST)
        )

    def _pinned_for(self, test: int) -> dict[str, str]:
        """An answer may be meant to change a variable that it reads, and the test to see that."""
        used = {n for cell in self._master.cells[:test] if cell.is_solution for n in cell.reads}
        return {name: alias for name, alias in self._pinned.items() if name not in used}

    def _test(self, step: Test, is_ours: bool, outside: OutsideTests | None) -> None:
        index, before = step.index, self.attempts.get(step.index)
        if before and before.passed:
            return
        # An endless loop costs its whole time limit at every try.
        has_stopped = before and before.stopped and not step.is_last_try
        if is_ours and not has_stopped:
            attempt = self.try_outside(outside, index) if outside else self._inside(index)
            self.attempts[index] = max(attempt, before or attempt, key=lambda each: each.merit)
        found = [a for a in (self.attempts.get(index), self._known.get(index)) if a]
        passed = all(attempt.passed for attempt in found)
        if found and (step.is_last_try or passed):
            subjects = self._master.subjects[index]
            is_answered = any(self._alignment.answers[subject] for subject in subjects)
            is_usable = is_answered and not any(attempt.stopped for attempt in found)
            is_pure = self.dependencies.are_pure(self._master.functions_tested(index))
            self._follow_through.settle(index, passed, is_usable, is_pure, self._used_by(index))

    def _inside(self, index: int) -> Attempt:
        """A test may change what it finds, so it is not tried with several loans in one run."""
        loan = self._follow_through.loan(self._lendable(index))
        return attempt_inside(self._remote, self._master, index, loan, self._pinned_for(index))

    def try_outside(self, outside: OutsideTests, index: int) -> Attempt:
        """Charge a mistake once: try right earlier functions, and the student's own."""
        lendable = self._lendable(index)
        wrong = wrong_among(lendable)
        useless = {name for name, settled in lendable.items() if not settled.is_usable}

        used = self._used_by(index)
        tried: dict[frozenset[str], Attempt] = {}

        def attempt(replaced: set[str]) -> Attempt:
            if (key := frozenset(replaced)) not in tried:
                loan = self._loan_for_test(lendable, replaced)
                tried[key] = outside.attempt(index, loan, self._pinned_for(index))
            return tried[key]

        # The best try counts, so their order changes nothing but the time taken.
        uses_slow = used & self._follow_through.slow_among(lendable)
        if not (uses_slow and (best := attempt(set(lendable))).passed):
            best = attempt(wrong)
        # An earlier function may pass its own test and still fail, or be slow, on these inputs.
        if not best.passed and (used & lendable.keys()) - wrong:
            # Between equals, its hint is the one that no earlier function has muddied.
            best = max(attempt(set(lendable)), best, key=lambda each: each.score)
        # This answer may make up for the mistake in an earlier one.
        if not best.passed and best.borrowed and (used & wrong) - useless:
            best = max(best, attempt(useless), key=lambda each: each.score)
        # A seed that the test sets does not cross the pipe.
        code = self.dependencies.of(self._master.cells[index].reads) if index in self._known else []
        is_random = any(statement.may_be_random for statement in code)
        is_doubtful = best.is_doubtful or self._cells_borrowed or is_random
        borrowed = (best.borrowed | (used if best.borrowed else set())) & best.replaced & wrong
        return replace(best, borrowed=frozenset(borrowed), is_doubtful=is_doubtful)

    def _loan_for_test(self, lendable: dict[str, Settled], replaced: Iterable[str]) -> Loan:
        loan = self._follow_through.loan(lendable, replaced)
        slow = self._follow_through.slow_among(lendable) - loan.always
        # This notebook may have defined one of them again.
        pure = (n for n in slow if lendable[n].is_pure and self.dependencies.are_pure([n]))
        return replace(loan, remembered=frozenset(pure))

    def _lendable(self, index: int) -> dict[str, Settled]:
        return self._follow_through.lendable(index) if self._lend else {}

    def _used_by(self, test: int) -> set[str]:
        """Return the names that a test comes to use, in earlier notebooks too."""
        used = self.dependencies.names_used_by(self._master.cells[test].reads)
        settled = self._follow_through.settled
        return used.union(*(settled[name].uses for name in used & settled.keys()))


def as_saved(master: Master, steps: list[Step]) -> bytes:
    """Return the cells that ran, as a notebook from which later ones can reuse functions."""
    cells = [{"cell_type": "code", "source": run.source} for run in lasting_code(steps, master)]
    return json.dumps({"cells": cells}).encode()
