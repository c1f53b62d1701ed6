"""The model answers: as a submission, and as functions to lend for follow-through."""

import contextlib
import copy
import hashlib
import io
import pickle
import time
from collections.abc import Callable, Iterable
from types import FunctionType
from typing import Any

from labkit.notebook.alignment import Alignment
from labkit.notebook.cells import Cell
from labkit.notebook.statements import Dependencies, Statement
from labkit.notebook.workspace import Workspace
from labsandbox.wire import is_plain
from labutils.grading.master import Master, Role

# In seconds: several times as long as a call takes to cross the pipe.
SLOW_CALL = 0.0005
_MOST_REMEMBERED = 1000


def model_alignment(master: Master) -> Alignment:
    """Return the released notebook with the model answers typed in."""
    cells = [
        Cell(c.cell_type, c.source if c.is_solution else c.released, c.id, c.grade_id)
        for c in master.cells
    ]
    return Alignment(master, cells)


class ModelFunctions:
    """They run in the trusted process, so their source never reaches a student's."""

    def __init__(self, masters: list[Master]) -> None:
        self._masters = {master.name: master for master in masters}
        self._made: dict[tuple[str, int, str], Callable[..., Any]] = {}

    def preload(self) -> None:
        """Import what the tests and the model functions will need."""
        for master in self._masters.values():
            cells = [master.cells[i] for i in (*master.subjects, *master.by_function.values())]
            needed = {name for cell in cells for name in cell.reads}
            imports = [
                statement
                for cell in master.cells
                for statement in cell.statements
                if statement.imports and (cell.role is Role.TEST or statement.binds & needed)
            ]
            run_quietly(imports, Workspace({"__name__": "__model__"}))

    def get(self, notebook: str, index: int, name: str) -> Callable[..., Any]:
        """Return `name` as it stands once the answer at `index` has run."""
        if (notebook, index, name) not in self._made:
            master = self._masters[notebook]
            reused = [self._masters[other] for other in master.reuses if other in self._masters]
            cells = [*(cell for m in reused for cell in m.cells), *master.cells[: index + 1]]
            code = [s for c in cells if c.role not in (Role.TEST, Role.DEMO) for s in c.statements]
            workspace = Workspace({"__name__": "__model__"})
            dependencies = Dependencies(code)
            run_quietly(dependencies.of([name]), workspace)
            for answer in {n for cell in cells if cell.is_solution for n in cell.functions}:
                function = workspace.namespace.get(answer)
                is_random = any(s.may_be_random for s in dependencies.of([answer]))
                if isinstance(function, FunctionType) and not is_random:
                    workspace.namespace[answer] = _remembering(function)
            self._made[notebook, index, name] = workspace.namespace[name]
        return self._made[notebook, index, name]


def _remembering(function: Callable[..., Any]) -> Callable[..., Any]:
    """Every student's answer passes on the same hidden inputs, so a slow call is made only once."""
    results: dict[bytes | None, Any] = {}
    is_slow = False

    def call(*args: Any, **kwargs: Any) -> Any:
        nonlocal is_slow
        key = _plain_digest((args, kwargs)) if is_slow else None
        if key in results:
            return copy.deepcopy(results[key])
        start, result = time.process_time(), function(*args, **kwargs)
        is_slow = time.process_time() - start > SLOW_CALL
        has_room = key and len(results) < _MOST_REMEMBERED and _is_small(result)
        # A call that changes its arguments has to be made every time.
        if has_room and key == _plain_digest((args, kwargs)):
            results[key] = copy.deepcopy(result)
        return result

    return call


def _plain_digest(arguments: Any) -> bytes | None:
    return hashlib.blake2b(pickle.dumps(arguments)).digest() if is_plain(arguments) else None


def _is_small(result: Any) -> bool:
    return is_plain(result) and len(pickle.dumps(result)) < 10_000


def run_quietly(code: Iterable[Statement], workspace: Workspace) -> None:
    """Run statements of a master, passing over those that need Jupyter."""
    for statement in code:
        with contextlib.suppress(Exception, SystemExit), contextlib.redirect_stdout(io.StringIO()):
            workspace.evaluate(statement.node, "<master>")
