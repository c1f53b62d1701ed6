"""The order in which a repaired notebook runs: the lab's cells, the student's, and the tests."""

import builtins
from dataclasses import dataclass

from labkit.notebook.statements import Statement, free_names, is_stub, needed, statements
from labutils.grading.alignment import Alignment, Placed
from labutils.grading.master import Role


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
    def binds(self) -> set[str]:
        return {name for s in self.statements if not is_stub(s) for name in s.binds | s.alters}


@dataclass(frozen=True)
class Test:
    """Run the master's cell `index` in the trusted process."""

    index: int


def plan(alignment: Alignment) -> list[Run | Test]:
    """Follow the master's order, holding a test back until all that its answer uses is defined."""
    master = alignment.master
    runs, natural = _runs(alignment)
    first_bound = dict.fromkeys(vars(builtins), -1)
    for position, run in enumerate(runs):
        for name in run.binds:
            first_bound.setdefault(name, position)
    position_of = {run.placed: position for position, run in enumerate(runs)}
    own = [s for run in runs if run.placed for s in run.statements]
    tested_after: dict[str, int] = {}
    tests: dict[int, list[Test]] = {}
    for test, subjects in master.subjects.items():
        answers = [placed for index in subjects for placed in alignment.answers[index]]
        used = {n for s in needed(own, master.cells[test].reads) if s.functions for n in s.reads}
        after = max(
            [
                natural[test] - 1,
                *(position_of.get(placed, -1) for placed in answers),
                # A helper or import further down works in Jupyter, once its cell has been run.
                *(max(first_bound.get(name, -1), tested_after.get(name, -1)) for name in used),
            ]
        )
        tests.setdefault(after, []).append(Test(test))
        tested_after |= {name: after for i in subjects for name in master.cells[i].functions}
    steps: list[Run | Test] = [*tests.get(-1, [])]
    for position, run in enumerate(runs):
        steps += [run, *tests.get(position, [])]
    return _without_unneeded(steps, alignment)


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
        if cell.cell_type == "code":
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
            wanted |= free_names(alignment.master.cells[step.index].statements)
        elif not step.optional or step.binds & (wanted | lasting):
            wanted = free_names(step.statements, wanted)
        else:
            continue
        kept.append(step)
    return kept[::-1]
