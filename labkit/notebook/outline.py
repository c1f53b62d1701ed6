"""A notebook as it was released: its cells, and the part that each plays."""

import ast
import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from functools import cached_property
from pathlib import PurePath
from typing import TypeVar

from labkit.notebook.statements import ANY_NAME, Statement, statements


class Role(StrEnum):
    TEXT = auto()
    GIVEN = auto()  # code that always runs
    DEMO = auto()  # code that runs only if the student's code needs a name from it
    ANSWER = auto()
    TEST = auto()
    MANUAL = auto()  # marked by a person: a written answer, a figure or a task


def fingerprint(text: str) -> str:
    return hashlib.blake2b(squeezed(text).encode(), digest_size=8).hexdigest()


def squeezed(text: str) -> str:
    """Return `text` in a form that an editor's re-indenting or re-wrapping does not change."""
    return "".join(text.split())


@dataclass(frozen=True)
class OutlineCell:
    role: Role
    cell_type: str
    id: str
    grade_id: str
    points: float
    released: str
    is_solution: bool
    is_locked: bool

    @cached_property
    def statements(self) -> tuple[Statement, ...]:
        return statements(self.released) if self.cell_type == "code" else ()

    @cached_property
    def reads(self) -> frozenset[str]:
        return frozenset(name for statement in self.statements for name in statement.reads)

    @cached_property
    def functions(self) -> frozenset[str]:
        return frozenset(name for statement in self.statements for name in statement.functions)

    @cached_property
    def binds(self) -> frozenset[str]:
        """The names that it defines or changes, imports apart."""
        names = (name for s in self.statements for name in (s.binds | s.alters) - s.imports)
        return frozenset(names) - {ANY_NAME}

    @cached_property
    def signs(self) -> frozenset[str]:
        """What it can be recognised by."""
        return frozenset(filter(None, [self.grade_id, self.id, squeezed(self.released)]))


@dataclass(frozen=True)
class Outline:
    name: str
    cells: tuple[OutlineCell, ...] = field(repr=False)
    # Fingerprints of the cells in every notebook of every release. None is a student's work.
    untouched: frozenset[str] = field(default=frozenset(), repr=False)
    # Its cells' signs that another notebook has too, and that so cannot tell the two apart.
    shared: frozenset[str] = field(default=frozenset(), repr=False)

    @property
    def filename(self) -> str:
        return f"{self.name}.ipynb"

    def indices(self, *roles: Role) -> list[int]:
        return [index for index, cell in enumerate(self.cells) if cell.role in roles]

    def functions_tested(self, test: int) -> frozenset[str]:
        return frozenset(name for i in self.subjects[test] for name in self.cells[i].functions)

    def question_name(self, index: int) -> str:
        """A test called test_f, about the answer f, goes by f."""
        grade_id = self.cells[index].grade_id
        answers = [self.cells[i].grade_id for i in self.subjects.get(index, [])]
        return short if (short := grade_id.removeprefix("test_")) in answers else grade_id

    @cached_property
    def subjects(self) -> dict[int, list[int]]:
        """Map each test to the answers that it is about.

        Those are the untested answers whose names it reads; failing that, all whose names it
        reads; failing that, the answer just above it.
        """
        found: dict[int, list[int]] = {}
        for test in self.indices(Role.TEST):
            above = [i for i, c in enumerate(self.cells[:test]) if c.is_solution and c.statements]
            latest = {name: index for index in above for name in self.cells[index].binds}
            read = sorted({latest[name] for name in self.cells[test].reads & latest.keys()})
            tested = {index for answers in found.values() for index in answers}
            found[test] = [index for index in read if index not in tested] or read or above[-1:]
        return found

    @cached_property
    def reuses(self) -> list[str]:
        """The names of the notebooks whose functions it loads."""
        return [
            PurePath(str(argument.value)).stem
            for index in self.indices(Role.GIVEN)
            for statement in self.cells[index].statements
            for node in ast.walk(statement.node)
            if isinstance(node, ast.Call) and ast.unparse(node.func) in ("reuse", "labkit.reuse")
            for argument in node.args
            if isinstance(argument, ast.Constant)
        ]

    @cached_property
    def telling_signs(self) -> list[frozenset[str]]:
        return [cell.signs - self.shared for cell in self.cells]

    @cached_property
    def by_grade_id(self) -> dict[str, int]:
        return {cell.grade_id: index for index, cell in enumerate(self.cells) if cell.grade_id}

    @cached_property
    def by_id(self) -> dict[str, int]:
        return {cell.id: index for index, cell in enumerate(self.cells) if cell.id}

    @cached_property
    def by_text(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for index, cell in enumerate(self.cells):
            found.setdefault(squeezed(cell.released), []).append(index)
        return found

    @cached_property
    def by_function(self) -> dict[str, int]:
        answers = self.indices(Role.ANSWER, Role.MANUAL)
        return {name: index for index in answers for name in self.cells[index].functions}


AnyOutline = TypeVar("AnyOutline", bound=Outline)


def side_by_side(outlines: Sequence[AnyOutline], history: Iterable[str] = ()) -> list[AnyOutline]:
    """Return outlines that know of each other, for a folder that may hold copies of them all."""
    untouched = frozenset(history).union(
        *(outline.untouched for outline in outlines),
        (fingerprint(cell.released) for outline in outlines for cell in outline.cells),
    )
    signs = {o.name: {sign for cell in o.cells for sign in cell.signs} for o in outlines}

    def shared(name: str) -> frozenset[str]:
        return frozenset().union(*(signs[name] & signs[other] for other in signs.keys() - {name}))

    return [replace(o, untouched=untouched, shared=shared(o.name)) for o in outlines]
