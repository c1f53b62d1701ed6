"""A master notebook, as plain data that a worker can hold without importing nbgrader."""

import ast
import operator
import re
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

from labkit.notebook.outline import Outline, OutlineCell, Role
from labkit.notebook.statements import Statement, statements

__all__ = ["Delimiters", "Master", "MasterCell", "Role", "is_mark"]


class Delimiters(NamedTuple):
    """What the lines hold that open and close a solution, hidden tests or a mark scheme."""

    begin: str
    end: str

    @property
    def region(self) -> re.Pattern[str]:
        begin, end = map(re.escape, self)
        return re.compile(rf"(?m)^.*{begin}.*$((?s:.*?))^.*{end}.*$")

    def taken_from(self, source: str) -> str:
        """Leave out those lines, and keep what is between them."""
        return re.sub(rf"(?m)^.*(?:{'|'.join(map(re.escape, self))}).*\n?", "", source)


@dataclass(frozen=True)
class MasterCell(OutlineCell):
    """`source` has the solution and the hidden tests."""

    source: str
    metadata: dict[str, Any]
    section: str

    @cached_property
    def statements(self) -> tuple[Statement, ...]:
        return statements(self.source) if self.cell_type == "code" else ()


@dataclass(frozen=True)
class Master(Outline):
    cells: tuple[MasterCell, ...] = field(repr=False)
    metadata: dict[str, Any] = field(default_factory=dict, repr=False)
    delimiters: dict[str, Delimiters] = field(default_factory=dict, repr=False)

    @property
    def questions(self) -> dict[str, int]:
        """Map the key of each graded cell, "notebook/grade_id", to its index."""
        graded = self.indices(Role.TEST, Role.MANUAL)
        return {f"{self.name}/{self.cells[index].grade_id}": index for index in graded}

    @cached_property
    def latest_binders(self) -> list[dict[str, int]]:
        """For each cell, map each name to the last answer or given cell so far that binds it."""
        own = [() if cell.role in (Role.DEMO, Role.TEST) else cell.binds for cell in self.cells]
        return list(accumulate((dict.fromkeys(n, i) for i, n in enumerate(own)), operator.or_))


def is_mark(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func) in ("mark", "labutils.mark")
