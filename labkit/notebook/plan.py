"""The order in which a notebook runs: the lab's cells, the student's, and the tests.

It is the order of Run All, with three kindnesses. The lab's own cells are put back, a stub never
replaces a finished function, and a failed test is tried again after any change that might mend it.
"""

from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property

from labkit.notebook.alignment import Alignment, Placed
from labkit.notebook.outline import Outline, OutlineCell, Role
from labkit.notebook.statements import ANY_NAME, Dependencies, Statement, free_names, statements


@dataclass(frozen=True, eq=False)
class Run:
    """Run a cell, less the statements in `skip`. `placed` is None for one of the lab's own."""

    source: str
    index: int  # the released cell that it stands at, or follows
    skip: frozenset[int] = frozenset()
    placed: Placed | None = None
    optional: bool = False

    @cached_property
    def numbered(self) -> list[tuple[int, Statement]]:
        return [pair for pair in enumerate(statements(self.source)) if pair[0] not in self.skip]

    @cached_property
    def statements(self) -> list[Statement]:
        return [statement for _, statement in self.numbered]

    @cached_property
    def binds(self) -> set[str]:
        return {
            name for statement in self.statements for name in statement.binds | statement.alters
        }


@dataclass(frozen=True)
class Test:
    """Try the test in the released cell `index`, unless it has passed already."""

    __test__ = False  # pytest would collect it

    index: int
    is_last_try: bool


Step = Run | Test


def plan(alignment: Alignment, inherited: Container[str] = ()) -> list[Step]:
    """`inherited` names the functions that come from earlier notebooks."""
    runs, natural = _runs(alignment, inherited)
    tests: dict[int, list[Test]] = {}
    for index, positions in _tries(alignment, runs, natural).items():
        for position in positions:
            tests.setdefault(position, []).append(Test(index, position == positions[-1]))
    steps: list[Step] = [*tests.get(-1, [])]
    for position, run in enumerate(runs):
        steps += [run, *tests.get(position, [])]
    return _without_unneeded(steps, alignment.outline)


def lasting_code(steps: list[Step], outline: Outline) -> list[Run]:
    """Return the cells from which a later notebook loads this one's functions."""
    runs = [step for step in steps if isinstance(step, Run)]
    bound = {name for run in runs for name in run.binds}
    demonstrations = [
        _only(outline.cells[index].released, index, defined)
        for index in outline.indices(Role.DEMO)
        if (defined := _plain_functions(outline, index, bound))
    ]
    return demonstrations + runs


def _plain_functions(outline: Outline, index: int, bound: set[str]) -> list[Statement]:
    code = statements(outline.cells[index].released)
    return [s for s in code if s.functions and s.functions == s.binds and not s.binds & bound]


def _only(source: str, index: int, kept: list[Statement]) -> Run:
    trees = {statement.tree for statement in kept}
    skip = frozenset(n for n, s in enumerate(statements(source)) if s.tree not in trees)
    return Run(source, index, skip)


def _runs(alignment: Alignment, inherited: Container[str]) -> tuple[list[Run], dict[int, int]]:
    """Return every code cell in order, and for each test the position of the one before it."""
    outline = alignment.outline
    by_slot: dict[int, list[Run]] = {}
    for placed in alignment.displaced:
        source = (
            placed.cell.source if placed.origin is None else outline.cells[placed.origin].released
        )
        by_slot.setdefault(placed.slot, []).append(Run(source, placed.slot, optional=True))
    for placed in alignment.code:
        by_slot.setdefault(placed.slot, []).append(_students(placed, alignment, inherited))
    edited = {placed.origin for placed in alignment.code if placed.origin == placed.slot}
    runs: list[Run] = []
    first_given = min(outline.indices(Role.GIVEN), default=-1)
    if first_given >= 0 and min(by_slot, default=first_given) < first_given:
        # A cell above the set-up works in Jupyter, once the set-up has been run.
        source = outline.cells[first_given].released
        runs.append(_only(source, -1, [s for s in statements(source) if s.imports]))
    runs += by_slot.get(-1, [])
    natural = {}
    for index, cell in enumerate(outline.cells):
        if cell.role is Role.TEST:
            natural[index] = len(runs) - 1
        if cell.cell_type == "code" and (cell.is_locked or index not in edited):
            runs.append(_labs(cell, index, runs))
        runs += by_slot.get(index, [])
    return runs, natural


def _labs(cell: OutlineCell, index: int, above: list[Run]) -> Run:
    """An answer's blank template must not undo what the student has done above it."""
    taken = {name for run in above if cell.is_solution and run.placed for name in run.binds}
    code = enumerate(statements(cell.released))
    skip = frozenset(number for number, s in code if s.is_stub or s.binds & taken)
    return Run(cell.released, index, skip, optional=cell.role is not Role.GIVEN)


def _students(placed: Placed, alignment: Alignment, inherited: Container[str]) -> Run:
    original = None if placed.origin is None else alignment.outline.cells[placed.origin]
    # The lab's own version of a locked cell runs, so only what was added to it is left to run.
    is_restored = original and original.is_locked and placed.origin == placed.slot
    done = {s.tree for s in statements(original.released)} if original and is_restored else set()
    skip = frozenset(
        number
        for number, s in enumerate(placed.cell.statements)
        if (done and s.tree in done)
        or (s.is_stub and any(n in alignment.definitions or n in inherited for n in s.functions))
    )
    return Run(placed.cell.source, placed.slot, skip, placed)


def _tries(alignment: Alignment, runs: list[Run], natural: dict[int, int]) -> dict[int, list[int]]:
    """Map each test to the positions of the cells after which it is tried."""
    outline = alignment.outline
    position_of = {run.placed: position for position, run in enumerate(runs)}
    dependencies = Dependencies([s for run in runs if run.placed for s in run.statements])
    news = _news(runs)
    settled: dict[str, int] = {}
    tries = {}
    for test, subjects in outline.subjects.items():
        answers = [position_of[placed] for i in subjects for placed in alignment.answers[i]]
        first = max(natural[test], min(answers, default=-1))
        used = dependencies.names_used_by(outline.cells[test].reads) | {ANY_NAME}
        # A name that the notebook goes on to use afresh belongs to the later question.
        reused = {n for c in outline.cells[test:] if c.role is not Role.DEMO for n in c.binds}
        positions = {
            position
            for name in used
            for position, is_first in news.get(name, [])
            if is_first or name not in reused
        }
        # A right function can stand in for a wrong one only once that has had its last try.
        positions |= {settled[name] for name in used & settled.keys()}
        tries[test] = [first, *sorted(p for p in positions if p > first)]
        settled |= dict.fromkeys(outline.functions_tested(test), tries[test][-1])
    return tries


def _news(runs: list[Run]) -> dict[str, list[tuple[int, bool]]]:
    """Map each name to where it is first bound, and to where the student binds it differently."""
    latest: dict[str, Statement] = {}
    news: dict[str, list[tuple[int, bool]]] = {}
    for position, run in enumerate(runs):
        for statement in run.statements:
            for name in statement.binds | statement.alters:
                before, latest[name] = latest.get(name), statement
                if not before or (run.placed and before.tree != statement.tree):
                    news.setdefault(name, []).append((position, not before))
    return news


def _without_unneeded(steps: list[Step], outline: Outline) -> list[Step]:
    """Drop the demonstrations, apart from those that bind a name which something later reads."""
    certain = [step for step in steps if isinstance(step, Run) and not step.optional]
    # A function looks its names up when it is called, which may be at any later step.
    lasting = {n for run in certain for s in run.statements if s.functions for n in s.reads}
    own = {name for run in certain for name in run.binds}
    wanted: set[str] = set()
    kept: list[Step] = []
    for step in reversed(steps):
        if isinstance(step, Test):
            wanted |= free_names(outline.cells[step.index].statements)
        elif not step.optional or step.binds & (wanted | lasting - own):
            wanted = free_names(step.statements, wanted)
        else:
            continue
        kept.append(step)
    return kept[::-1]
