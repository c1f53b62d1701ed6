"""The model answers: as a submission, and as functions to lend for follow-through."""

import contextlib
import io
from collections.abc import Callable, Iterable
from typing import Any

from labkit.notebook.alignment import Alignment
from labkit.notebook.cells import Cell
from labkit.notebook.statements import Dependencies, Statement
from labkit.notebook.workspace import Workspace
from labkit.remembering import remembering
from labutils.grading.master import Master, Role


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
        # By notebook and name. It outlasts a student, since a blank answer's test cannot tell it.
        self.slow: set[tuple[str, str]] = set()
        self._made: dict[tuple[object, ...], Callable[..., Any]] = {}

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

    def get(self, notebook: str, index: int, name: str, slow: frozenset[str]) -> Callable[..., Any]:
        """Return `name` as it stands once the answer at `index` has run.

        Every student's answer passes on the same hidden inputs, so `slow` functions remember them.
        """
        if (key := (notebook, index, name, slow)) not in self._made:
            master = self._masters[notebook]
            reused = [self._masters[other] for other in master.reuses if other in self._masters]
            cells = [*(cell for m in reused for cell in m.cells), *master.cells[: index + 1]]
            code = [s for c in cells if c.role not in (Role.TEST, Role.DEMO) for s in c.statements]
            workspace = Workspace({"__name__": "__model__"})
            run_quietly(Dependencies(code).of([name]), workspace)
            for each in slow & workspace.namespace.keys():
                workspace.namespace[each] = remembering(workspace.namespace[each])
            self._made[key] = workspace.namespace[name]
        return self._made[key]


def run_quietly(code: Iterable[Statement], workspace: Workspace) -> None:
    """Run statements of a master, passing over those that need Jupyter."""
    for statement in code:
        with contextlib.suppress(Exception, SystemExit), contextlib.redirect_stdout(io.StringIO()):
            workspace.evaluate(statement.node, "<master>")
