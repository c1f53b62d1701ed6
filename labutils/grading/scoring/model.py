"""The model answers: as a submission, and as functions to lend for follow-through."""

import ast
import contextlib
import io
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from labkit.notebook.alignment import Alignment
from labkit.notebook.cells import Cell
from labkit.notebook.statements import Dependencies, Statement
from labkit.notebook.workspace import Workspace
from labkit.remembering import remembering
from labutils.grading.master import Master, Role, is_mark

if TYPE_CHECKING:  # a course with plain tests never loads it
    from labutils.exercises.definition import Exercise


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
        # The notebook and name of each function that its exercise calls slow.
        self.slow: set[tuple[str, str]] = set()

    def preload(self) -> None:
        """Import what the tests and the model functions will need, and see which are slow."""
        for master in self._masters.values():
            cells = [master.cells[i] for i in (*master.subjects, *master.by_function.values())]
            needed = {name for cell in cells for name in cell.reads}
            imports = [
                statement
                for cell in master.cells
                for statement in cell.statements
                if statement.imports and (cell.role is Role.TEST or statement.binds & needed)
            ]
            run_quietly(imports, workspace := Workspace({"__name__": "__model__"}))
            self.slow |= {(master.name, e.name) for e in _exercises(master, workspace) if e.slow}

    def get(self, notebook: str, index: int, name: str) -> Callable[..., Any]:
        """Return `name` as it stands once the answer at `index` has run."""
        if (key := (notebook, index, name)) not in self._made:
            master = self._masters[notebook]
            reused = [self._masters[other] for other in master.reuses if other in self._masters]
            cells = [*(cell for m in reused for cell in m.cells), *master.cells[: index + 1]]
            code = [s for c in cells if c.role not in (Role.TEST, Role.DEMO) for s in c.statements]
            workspace = Workspace({"__name__": "__model__"})
            run_quietly(Dependencies(code).of([name]), workspace)
            # Every student's answer passes on the same hidden inputs.
            for home, slow in self.slow:
                if home in (notebook, *master.reuses) and slow in workspace.namespace:
                    workspace.namespace[slow] = remembering(workspace.namespace[slow])
            self._made[key] = workspace.namespace[name]
        return self._made[key]


def _exercises(master: Master, imported: Workspace) -> Iterator["Exercise"]:
    """Yield the exercises that the tests give to `mark` by name, or import."""
    for statement in (s for test in master.subjects for s in master.cells[test].statements):
        match statement.node:
            case ast.Expr(ast.Call(args=[first, *_]) as call) if is_mark(call):
                from labutils.exercises.marking import exercise_for

                with contextlib.suppress(Exception):
                    yield exercise_for(imported.evaluate(ast.Expr(first), "<master>"))


def run_quietly(code: Iterable[Statement], workspace: Workspace) -> None:
    """Run statements of a master, passing over those that need Jupyter."""
    for statement in code:
        with contextlib.suppress(Exception, SystemExit), contextlib.redirect_stdout(io.StringIO()):
            workspace.evaluate(statement.node, "<master>")
