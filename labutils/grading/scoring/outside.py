"""Running a test in the trusted process, where the student's code cannot reach it."""

import ast
import builtins
import contextlib
import io
import traceback
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from labkit.notebook.statements import Dependencies, Statement, free_names, line_of, syntax_error
from labkit.notebook.workspace import Workspace
from labutils.grading.execution.remote import Loan, OutOfTime, Remote, StandIn
from labutils.grading.execution.watchdog import Stopped
from labutils.grading.master import Master, MasterCell, Role
from labutils.grading.scoring.attempt import Attempt, credit
from labutils.grading.scoring.model import run_quietly

if TYPE_CHECKING:
    from labutils.exercises.definition import Exercise

_PREPARED: dict[tuple[int, int], tuple[list[Statement], set[str]]] = {}


class OutsideTests:
    """One notebook's tests, which share their variables as they do in Jupyter."""

    def __init__(self, remote: Remote, master: Master, sources: Mapping[str, str]) -> None:
        """`sources` holds the student's text for each function."""
        self._remote, self._master, self._sources = remote, master, sources
        self._workspace = Workspace({"__name__": "__main__"})

    def attempt(self, index: int, loan: Loan, pinned: Mapping[str, str]) -> Attempt:
        """`pinned` gives other names for the lab's values of variables that the student rebinds."""
        remote, cell = self._remote, self._master.cells[index]
        support, names = _prepare(self._master, index)
        value, detail, is_doubtful = None, "", False
        try:
            with (
                remote.testing(loan, self._master.by_function.keys() | loan.if_absent),
                contextlib.redirect_stdout(io.StringIO()),
                warnings.catch_warnings(action="ignore"),
            ):
                run_quietly(support, self._workspace)
                is_doubtful = self._fetch(names, pinned, cell)
                value = self._evaluate(cell)
        except Stopped as stop:
            return Attempt(0, False, stopped=str(stop), is_doubtful=True)
        except OutOfTime:
            raise
        except BaseException as error:  # a test may fail by `sys.exit` or `pytest.fail` too
            detail = _described(error, cell)
            is_doubtful |= hasattr(error, "student_line")
        verdict = value.verdict if isinstance(value, float) and hasattr(value, "verdict") else None
        if verdict:
            score, passed = round(cell.points * verdict.fraction, 2), verdict.state == "right"
            detail = verdict.seen if verdict.state == "wrong" else ""
        else:
            score = 0 if detail else credit(value, cell.points)
            passed = not detail and score == cell.points
        return Attempt(
            score,
            passed,
            verdict,
            detail,
            failure=remote.failure,
            borrowed=frozenset(remote.borrowed),
            is_doubtful=is_doubtful or not remote.is_faithful,
            exercise=getattr(value, "exercise", None) if verdict else None,
            replaced=loan.always,
        )

    def attempt_publicly(self, exercise: "Exercise", loan: Loan) -> Attempt:
        """Do as `check` does. No test's cell runs, since any line of it may hold a hidden input."""
        from labutils.exercises.marking import on_public

        remote = self._remote
        with (
            contextlib.suppress(Stopped, NameError),
            remote.testing(loan, self._master.by_function.keys() | loan.if_absent),
        ):
            if isinstance(function := remote.fetch(exercise.name), StandIn):
                function.source = self._sources.get(exercise.name, "")
                verdict = on_public(exercise, function)
                return Attempt(verdict.fraction, verdict.fraction == 1, verdict)
        return Attempt(0, False)

    def _fetch(self, names: set[str], pinned: Mapping[str, str], cell: MasterCell) -> bool:
        """Bind the student's names here. Return whether a function reads what the test sets."""
        namespace, reads_test = self._workspace.namespace, False
        for name in names:
            namespace.pop(name, None)
            with contextlib.suppress(NameError):
                namespace[name] = self._remote.fetch(pinned.get(name, name))
            if isinstance(function := namespace.get(name), StandIn):
                function.source = self._sources.get(name, "")
                reads_test |= not cell.binds.isdisjoint(function.borrowed_variables)
        return reads_test

    def _evaluate(self, cell: MasterCell) -> Any:
        """Run a test cell, and return the value of its last line."""
        if error := syntax_error(cell.source):
            raise error
        value = None
        for statement in cell.statements:
            value = self._workspace.evaluate(statement.node, "<test>")
        return value


def _prepare(master: Master, index: int) -> tuple[list[Statement], set[str]]:
    """Imports and the lab's helper functions come from the master; the rest is fetched."""
    if (id(master), index) not in _PREPARED:
        above, cell = master.cells[:index], master.cells[index]
        answers = {name for c in above if c.is_solution for name in c.binds}
        tools = [
            s
            for c in above
            for s in c.statements
            if c.role is not Role.TEST and (s.imports or s.functions) and not s.binds & answers
            if not isinstance(s.node, ast.With)
        ]
        support = Dependencies(tools).of(cell.reads)
        reads = free_names(cell.statements).union(*(statement.reads for statement in support))
        own = set(vars(builtins)).union(
            *(statement.binds for statement in support),
            *(s.binds for c in above if c.role is Role.TEST for s in c.statements),
            *(s.imports for s in cell.statements),
        )
        _PREPARED[id(master), index] = support, set(reads - (own - answers))
    return _PREPARED[id(master), index]


def _described(error: BaseException, cell: MasterCell) -> str:
    frames = traceback.walk_tb(error.__traceback__)
    numbers = [number for frame, number in frames if frame.f_code.co_filename == "<test>"]
    lines = [f"\nat {line_of(cell.source, n)}" for n in numbers[:1]]
    return f"{type(error).__name__}: {str(error)[:2000]}{''.join(lines)}"
