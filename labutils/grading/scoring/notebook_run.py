"""Marking one notebook: its cells run in the student's process, and its tests in this one."""

import contextlib
import json
from dataclasses import dataclass, field
from typing import Any

from labkit.notebook.statements import is_stub, needed, spoilers
from labutils.grading.alignment import Alignment, Placed
from labutils.grading.execution.remote import Loan, Output, Remote
from labutils.grading.execution.watchdog import Stopped
from labutils.grading.plan import Run, Test, plan
from labutils.grading.scoring.test_runner import Attempt, TestRunner


@dataclass(frozen=True)
class Tested:
    """The functions that have had their tests, in this notebook and the ones before it."""

    every: frozenset[str] = frozenset()
    wrong: frozenset[str] = frozenset()
    # Wrong, and not worth calling again: blank, endless or fatal.
    useless: frozenset[str] = frozenset()

    def after(self, functions: frozenset[str], passed: bool, usable: bool) -> "Tested":
        none: frozenset[str] = frozenset()
        return Tested(
            self.every | functions,
            self.wrong | (none if passed else functions),
            self.useless | (none if passed or usable else functions),
        )


@dataclass
class NotebookRun:
    """One copy of one notebook, and what came of running it."""

    alignment: Alignment
    tested: Tested
    outputs: dict[Placed, Output] = field(default_factory=dict)
    attempts: dict[int, Attempt] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)  # by the name that tracebacks use

    def run(self, remote: Remote, examiner: TestRunner) -> None:
        master = self.alignment.master
        steps = plan(self.alignment)
        self._code = [s for step in steps if isinstance(step, Run) for s in step.statements]
        own = [s for placed in self.alignment.work for s in placed.cell.statements]
        self._spoilers = spoilers(own, {*master.by_function, *self.tested.every})
        answers = {name for cell in master.cells if cell.is_solution for name in cell.binds}
        rebound = {n for s in steps if isinstance(s, Run) and s.placed for n in s.binds} - answers
        to_pin = {n for t in master.subjects for n in examiner.student_names(master, t)} & rebound
        namespace: dict[str, Any] = {"__name__": "__main__"}
        pinned: dict[str, Any] = {}
        for step in steps:
            if isinstance(step, Test):
                self._test(step.index, remote, examiner, namespace, pinned)
                continue
            self._run(step, remote)
            for name in () if step.placed else step.binds & to_pin:
                with contextlib.suppress(Stopped, Exception), remote.test(Loan()):
                    remote.fetch(name, pinned)

    def saved(self) -> bytes:
        """Return the code that ran, as a notebook from which later ones can reuse functions."""
        cells = [{"cell_type": "code", "source": source} for source in self.sources.values()]
        return json.dumps({"cells": cells}).encode()

    def _run(self, step: Run, remote: Remote) -> None:
        name = f"<cell {len(self.sources)}>"
        self.sources[name] = step.source
        loan = Loan(self.tested.wrong, self.tested.every) if step.placed else Loan()
        skip = [
            index
            for index, statement in enumerate(step.statements)
            if (
                statement in self._spoilers if step.placed else step.optional and is_stub(statement)
            )
        ]
        output = remote.run(name, step.source, skip, loan, draw=bool(step.placed))
        if step.placed:
            self.outputs[step.placed] = output

    def _test(
        self,
        index: int,
        remote: Remote,
        examiner: TestRunner,
        namespace: dict[str, Any],
        pinned: dict[str, Any],
    ) -> None:
        """Charge a mistake once: try right earlier functions and the student's own."""
        master = self.alignment.master
        subjects = master.subjects[index]
        functions = frozenset(name for i in subjects for name in master.cells[i].functions)
        reads = master.cells[index].reads
        if not any(master.cells[i].binds & reads for i in subjects):
            # It tests something from an earlier notebook, which must then be the student's own.
            functions = reads & self.tested.every or functions
        earlier = self.tested.every - functions
        uses = earlier & reads.union(*(s.reads for s in needed(self._code, reads)))

        def attempt(replaced: frozenset[str]) -> Attempt:
            loan = Loan(replaced & earlier, earlier)
            return examiner.attempt(remote, master, index, namespace, loan, pinned)

        best = attempt(self.tested.wrong)
        # An earlier function may pass its own test and still fail, or be slow, on these inputs.
        if not best.passed and uses - self.tested.wrong:
            best = max(best, attempt(earlier), key=_merit)
        # This answer may make up for the mistake in an earlier one.
        if not best.passed and best.borrowed & self.tested.wrong - self.tested.useless:
            best = max(best, attempt(self.tested.useless), key=_merit)
        self.attempts[index] = best
        usable = not best.stopped and any(self.alignment.answers[i] for i in subjects)
        self.tested = self.tested.after(functions, best.passed, usable)


def _merit(attempt: Attempt) -> tuple[float, bool]:
    """Between equal scores, prefer the attempt that showed up a known mistake."""
    return attempt.score, bool(attempt.verdict and attempt.verdict.mistake)
