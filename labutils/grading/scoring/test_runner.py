"""Running the master's test cells, and its model answers, outside the student's process."""

import ast
import builtins
import contextlib
import io
import numbers
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from labkit.checking.judging import Verdict
from labkit.notebook.statements import Statement, execute, free_names, needed, parse
from labutils.grading.execution.remote import Failure, Loan, OutOfTime, Remote
from labutils.grading.execution.watchdog import Stopped
from labutils.grading.master import Master, MasterCell, Role

_NOT_MODEL = (Role.TEST, Role.DEMO)


@dataclass(frozen=True)
class Attempt:
    """One run of one test. `detail` may quote hidden cases, so it is for the marker alone."""

    score: float
    passed: bool
    verdict: Verdict | None = None
    detail: str = ""
    stopped: str = ""
    failure: Failure | None = None
    borrowed: frozenset[str] = frozenset()


class TestRunner:
    """Holds what students must not see."""

    def __init__(self, masters: list[Master]) -> None:
        self._masters = masters
        self._right: dict[str, Callable[..., Any]] = {}
        self._prepared: dict[tuple[str, int], tuple[list[Statement], set[str]]] = {}

    def right_function(self, name: str) -> Callable[..., Any]:
        """Return the model answer, which stands in for a student's wrong one."""
        if name not in self._right:
            cells = [c for m in self._masters for c in m.cells if c.role not in _NOT_MODEL]
            # Nothing after the answer may rebind its name.
            while not (cells[-1].is_solution and name in cells[-1].functions):
                cells.pop()
            namespace: dict[str, Any] = {}
            execute(needed([s for cell in cells for s in cell.statements], [name]), namespace)
            self._right[name] = namespace[name]
        return self._right[name]

    def student_names(self, master: Master, index: int) -> set[str]:
        """Return the names that a test takes from the student's process."""
        return self._prepare(master, index)[1]

    def attempt(
        self,
        remote: Remote,
        master: Master,
        index: int,
        namespace: dict[str, Any],
        loan: Loan,
        pinned: dict[str, Any],
    ) -> Attempt:
        """Run a test. `pinned` has the lab's own values of variables that the student rebinds."""
        cell = master.cells[index]
        support, names = self._prepare(master, index)
        value, detail = None, ""
        try:
            with (
                remote.test(loan),
                contextlib.redirect_stdout(io.StringIO()),
                warnings.catch_warnings(action="ignore"),
            ):
                execute(support, namespace)
                for name in names - pinned.keys():
                    remote.fetch(name, namespace)
                namespace.update({name: pinned[name] for name in names & pinned.keys()})
                value = _evaluate(cell, namespace)
        except Stopped as stop:
            return Attempt(0, False, stopped=str(stop))
        except OutOfTime:
            raise
        except BaseException as error:  # a test may fail by `sys.exit` or `pytest.fail` too
            detail = f"{type(error).__name__}: {str(error)[:2000]}"
        verdict = value.verdict if isinstance(value, float) and hasattr(value, "verdict") else None
        score = 0 if detail else _score(value, verdict, cell.points)
        passed = not detail and (verdict.state == "right" if verdict else score == cell.points)
        detail = detail or (verdict.message if verdict and verdict.state == "wrong" else "")
        return Attempt(
            score, passed, verdict, detail, "", remote.failure, frozenset(remote.borrowed)
        )

    def _prepare(self, master: Master, index: int) -> tuple[list[Statement], set[str]]:
        """Imports and the lab's helper functions come from the master; the rest is fetched."""
        if (master.name, index) not in self._prepared:
            above, cell = master.cells[:index], master.cells[index]
            answers = {name for c in above if c.is_solution for name in c.binds}
            tools = [
                s
                for c in above
                for s in c.statements
                if c.role is not Role.TEST and (s.imports or s.functions) and not s.binds & answers
            ]
            support = needed(tools, cell.reads)
            reads = free_names(cell.statements).union(*(statement.reads for statement in support))
            own = set(vars(builtins)).union(
                *(statement.binds for statement in support),
                *(s.binds for c in above if c.role is Role.TEST for s in c.statements),
                *(s.imports for s in cell.statements),
            )
            self._prepared[master.name, index] = support, set(reads - (own - answers))
        return self._prepared[master.name, index]


def _evaluate(cell: MasterCell, namespace: dict[str, Any]) -> Any:
    """Run a test cell, and return the value of its last line."""
    body = [statement.node for statement in cell.statements] or parse(cell.source).body
    last = body.pop() if body and isinstance(body[-1], ast.Expr) else None
    exec(compile(ast.Module(body, []), cell.grade_id, "exec"), namespace)
    if isinstance(last, ast.Expr):
        return eval(compile(ast.Expression(last.value), cell.grade_id, "eval"), namespace)
    return None


def _score(value: Any, verdict: Verdict | None, points: float) -> float:
    """As in nbgrader, a test that ends in a number gives that credit, and any other gives all."""
    if verdict:
        return round(points * verdict.fraction, 2)
    if isinstance(value, numbers.Real) and not isinstance(value, bool) and float(value) >= 0:
        return min(float(value), points)
    return points
