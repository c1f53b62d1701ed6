"""The order in which a repaired notebook runs: the lab's cells, the student's, and the tests."""

import builtins
from dataclasses import dataclass

from labkit.statements import Statement, is_stub, statements
from labutils.grading.alignment import Alignment, Placed
from labutils.grading.outline import Role


@dataclass(frozen=True, eq=False)
class Run:
    """Run a cell in the student's process. `placed` is None for one of the lab's own."""

    source: str
    placed: Placed | None = None
    optional: bool = False

    @property
    def statements(self) -> tuple[Statement, ...]:
        return self.placed.cell.statements if self.placed else statements(self.source)

    @property
    def stubs(self) -> list[int]:
        """An untouched stub is left out, so that it cannot hide an answer given further up."""
        return [i for i, s in enumerate(self.statements) if self.optional and is_stub(s)]

    @property
    def binds(self) -> set[str]:
        return {name for s in self.statements if not is_stub(s) for name in s.binds | s.alters}


@dataclass(frozen=True)
class Test:
    """Run the master's cell `index` in the trusted process."""

    index: int


def plan(alignment: Alignment) -> list[Run | Test]:
    """Follow the master's order, holding each test back until its answer is fully defined."""
    runs, natural = _runs(alignment)
    bound_at: dict[str, int] = dict.fromkeys(vars(builtins), 0)
    for position, run in enumerate(runs):
        bound_at = dict.fromkeys(run.binds, position) | bound_at
    position_of = {run.placed: position for position, run in enumerate(runs)}
    steps: list[Run | Test] = []
    done = 0
    for test, subjects in alignment.master.subjects.items():
        answers = [placed for index in subjects for placed in alignment.answers[index]]
        end = max([natural[test], *(position_of.get(placed, -1) + 1 for placed in answers)])
        while done < end:
            run = runs[done]
            steps.append(run)
            done += 1
            # A helper or import further down works in Jupyter, once its cell has been run.
            for statement in run.statements if run.placed else ():
                if statement.functions:
                    end = max([end, *(bound_at.get(name, 0) + 1 for name in statement.reads)])
        steps.append(Test(test))
    return _without_unneeded([*steps, *runs[done:]], alignment)


def _runs(alignment: Alignment) -> tuple[list[Run], dict[int, int]]:
    """Return every code cell in order, and how many of them come before each test."""
    by_slot: dict[int, list[Run]] = {}
    for placed in alignment.work:
        if placed.cell.cell_type == "code":
            by_slot.setdefault(placed.slot, []).append(Run(placed.cell.source, placed))
    runs: list[Run] = []
    natural = {}
    # Cells above all of the lab's own still get its imports.
    waiting = by_slot.get(-1, [])
    for index, cell in enumerate(alignment.master.cells):
        if cell.role is Role.TEST:
            runs, waiting = runs + waiting, []
            natural[index] = len(runs)
        elif cell.cell_type == "code":
            runs.append(Run(cell.released, optional=cell.role is not Role.GIVEN))
        if index in by_slot:
            runs, waiting = runs + waiting + by_slot[index], []
    return runs + waiting, natural


def _without_unneeded(steps: list[Run | Test], alignment: Alignment) -> list[Run | Test]:
    """Drop the demonstrations, apart from those that bind a name which something later reads."""
    # A function looks its names up when it is called, which may be at any later step.
    lasting = {
        name
        for step in steps
        if isinstance(step, Run) and not step.optional
        for statement in step.statements
        if statement.functions
        for name in statement.reads
    }
    lasting -= {name for s in steps if isinstance(s, Run) and not s.optional for name in s.binds}
    wanted: set[str] = set()
    kept: list[Run | Test] = []
    for step in reversed(steps):
        if isinstance(step, Test):
            wanted |= alignment.master.cells[step.index].reads
        elif not step.optional or step.binds & (wanted | lasting):
            for statement in reversed(step.statements):
                wanted = (wanted - statement.binds) | (statement.reads - _own(statement))
        else:
            continue
        kept.append(step)
    return kept[::-1]


def _own(statement: Statement) -> frozenset[str]:
    """A block that sets a name and then uses it does not need it from above; `x = x + 1` does."""
    return statement.binds if hasattr(statement.node, "body") else frozenset()
