"""A master notebook, as plain data that a worker can hold without importing nbgrader."""

import hashlib
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Any

from labkit.notebook.statements import Statement, statements


class Role(Enum):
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
class MasterCell:
    """`source` has the solution and hidden tests; `released` is what students were given."""

    role: Role
    cell_type: str
    id: str
    grade_id: str
    points: float
    source: str
    released: str
    metadata: dict[str, Any]
    section: str

    @cached_property
    def statements(self) -> tuple[Statement, ...]:
        return statements(self.source) if self.cell_type == "code" else ()

    @cached_property
    def reads(self) -> frozenset[str]:
        return frozenset(name for statement in self.statements for name in statement.reads)

    @cached_property
    def functions(self) -> frozenset[str]:
        return frozenset(name for statement in self.statements for name in statement.functions)

    @cached_property
    def binds(self) -> frozenset[str]:
        """The names that it defines or changes, imports apart."""
        return frozenset(name for s in self.statements for name in (s.binds | s.alters) - s.imports)

    @property
    def is_solution(self) -> bool:
        return bool(self.metadata.get("nbgrader", {}).get("solution"))


@dataclass(frozen=True)
class Master:
    name: str
    cells: tuple[MasterCell, ...] = field(repr=False)
    metadata: dict[str, Any] = field(repr=False)
    # Fingerprints of the cells in every notebook of every release. None is a student's work.
    untouched: frozenset[str] = field(default=frozenset(), repr=False)

    def indices(self, *roles: Role) -> list[int]:
        return [index for index, cell in enumerate(self.cells) if cell.role in roles]

    @cached_property
    def subjects(self) -> dict[int, list[int]]:
        """Map each test to the answers that it is about.

        Those are the untested answers whose names it reads; failing that, all whose names it
        reads; failing that, the answer just above it.
        """
        found: dict[int, list[int]] = {}
        for test in self.indices(Role.TEST):
            above = [index for index in self.indices(Role.ANSWER) if index < test]
            read = [index for index in above if self.cells[index].binds & self.cells[test].reads]
            tested = {index for answers in found.values() for index in answers}
            found[test] = [index for index in read if index not in tested] or read or above[-1:]
        return found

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
