"""Laying a student's cells against the released ones, whatever was moved, copied or added."""

import difflib
import re
from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

from labkit.notebook.cells import Cell
from labkit.notebook.outline import Outline, Role, squeezed
from labkit.notebook.statements import Statement, definitions, statements, syntax_error


@dataclass(eq=False)
class Placed:
    """A cell that the student wrote or changed."""

    cell: Cell
    origin: int | None  # the released cell that it began as
    slot: int  # the released cell that it stands at, or follows


class Alignment:
    """One notebook file, read as an attempt at one released notebook."""

    def __init__(self, outline: Outline, cells: list[Cell]) -> None:
        self.outline = outline
        self.said_right = frozenset().union(*(cell.said_right for cell in cells))
        origins = [self._origin(cell) for cell in cells]
        self.present = Counter(origin for origin in origins if origin is not None)
        # Whether it began as this notebook, rather than merely holding some of its answers.
        self.native = self._is_native(cells, origins)
        # Whether the file began as another of the notebooks, so that its prose is not ours.
        self.guest = False
        self._stripped = not any(cell.grade_id for cell in cells)
        self._anchors: list[int] = []
        self._retyped: list[int] = []
        self.work: list[Placed] = []
        # The lab's own code cells that were moved or copied, perhaps from another notebook.
        self.displaced: list[Placed] = []
        in_order = _in_order(origins, len(outline.cells)) if self.present else set()
        for position, (cell, origin) in enumerate(zip(cells, origins, strict=True)):
            if origin is not None and position in in_order:
                self._anchors.append(origin)
            slot = self._anchors[-1] if self._anchors else -1
            if self._is_work(cell, origin):
                self.work.append(Placed(self._as_code_if_meant(cell, origin), origin, slot))
            elif cell.cell_type == "code" and position not in in_order and not _is_template(cell):
                self.displaced.append(Placed(cell, origin, slot))

    @cached_property
    def code(self) -> list[Placed]:
        return [placed for placed in self.work if placed.cell.cell_type == "code"]

    @cached_property
    def definitions(self) -> dict[str, list[Statement]]:
        return definitions(s for placed in self.code for s in placed.cell.statements)

    @cached_property
    def answers(self) -> dict[int, list[Placed]]:
        """Map each released answer cell to the student's cells that answer it."""
        return {
            index: self._code_for(index) if cell.cell_type == "code" else self._text_for(index)
            for index, cell in enumerate(self.outline.cells)
            if cell.is_solution
        }

    def is_attempted(self, index: int) -> bool:
        functions = self.outline.cells[index].functions
        return bool(functions & self.definitions.keys()) or any(
            syntax_error(placed.cell.source) or not any(s.is_stub for s in placed.cell.statements)
            if placed.cell.cell_type == "code"
            else True
            for placed in self.answers[index]
        )

    @cached_property
    def attempted(self) -> int:
        return sum(map(self.is_attempted, self.answers))

    def answer_text(self, index: int) -> str:
        return "\n\n".join(placed.cell.source for placed in self.answers.get(index, []))

    def stray_text(self, index: int) -> str:
        """Return what the student wrote elsewhere that might answer a task, or a blank question."""
        # Of several new cells under one question, any might have been meant for another.
        claimed = {p for cells in self.answers.values() for p in cells if len(cells) == 1}
        pieces = [
            self._added_lines(placed)
            for placed in self.work
            if placed not in claimed
            and not self.guest
            and (placed.cell.cell_type != "code" or self._in_gap(placed, index))
        ]
        return "\n\n".join(filter(None, pieces))

    def repairs(self) -> list[str]:
        """Say, for the instructor, what had to be put right."""
        cells, tests = self.outline.cells, self.outline.indices(Role.TEST)
        if self._stripped:
            return ["cell metadata was missing, so answers were found by content"]
        graded = [i for i, cell in enumerate(cells) if cell.is_solution or i in tests]
        edited = {placed.origin for placed in self.work}
        found = {
            "duplicated (the best version counts)": [i for i in graded if self.present[i] > 1],
            "deleted or moved": [i for i in graded if i not in self._anchors],
            "edited (the original test was used)": [i for i in tests if i in edited],
            "no longer a code cell (run as code)": self._retyped,
            "answered in another cell": [
                index
                for index, answer in self.answers.items()
                if any(placed.origin != index for placed in answer)
            ],
        }
        return [
            f"{what}: {', '.join(cells[index].grade_id for index in indices)}"
            for what, indices in found.items()
            if indices
        ]

    def _origin(self, cell: Cell) -> int | None:
        outline = self.outline
        if cell.grade_id in outline.by_grade_id:
            return outline.by_grade_id[cell.grade_id]
        if len(same := outline.by_text.get(cell.squeezed, [])) == 1:
            return same[0]
        if cell.id in outline.by_id:
            return outline.by_id[cell.id]
        defined = re.findall(r"(?m)^(?:def|class) +(\w+)", cell.source)
        return next((outline.by_function[n] for n in defined if n in outline.by_function), None)

    def _is_native(self, cells: list[Cell], origins: list[int | None]) -> bool:
        telling = self.outline.telling_signs
        seen = {
            origin
            for cell, origin in zip(cells, origins, strict=True)
            if origin is not None and telling[origin] & {cell.grade_id, cell.id, cell.squeezed}
        }
        return len(seen) > sum(map(bool, telling)) / 4

    def _is_work(self, cell: Cell, origin: int | None) -> bool:
        if not cell.source.strip():
            return False
        original = None if origin is None else self.outline.cells[origin]
        is_released = cell.fingerprint in self.outline.untouched
        if original and original.is_solution:
            # An answer may happen to read the same as a cell that is given somewhere else.
            is_same = cell.squeezed == squeezed(original.released)
            return not (is_same or (is_released and _is_template(cell)))
        if is_released or not original:
            return not is_released
        # A formatter changes a cell's text but not its code.
        code = _trees(cell.statements)
        return not code or code != _trees(statements(original.released))

    def _as_code_if_meant(self, cell: Cell, origin: int | None) -> Cell:
        """One stray key turns an answer into Markdown. Run it, if there is no other copy."""
        if cell.cell_type == "code" or origin is None or self.present[origin] > 1:
            return cell
        original = self.outline.cells[origin]
        if original.cell_type != "code" or not original.is_solution:
            return cell
        self._retyped.append(origin)
        return replace(cell, cell_type="code")

    def _code_for(self, index: int) -> list[Placed]:
        """Return the student's cells that answer a code question, wherever they are."""
        cells, original = self.outline.cells, self.outline.cells[index]
        # A later question may ask for a new version of the same function or variable.
        code = [
            placed
            for placed in self.code
            if placed.origin in (None, index) or not cells[placed.origin].binds & original.binds
        ]
        own = [placed for placed in code if placed.origin == index]
        near = [placed for placed in code if self.native and self._in_gap(placed, index)]
        versions = {s for name in original.functions for s in self.definitions.get(name, [])}
        defining = [placed for placed in code if versions.intersection(placed.cell.statements)]
        binding = [p for p in code if any(s.binds & original.binds for s in p.cell.statements)]
        if original.role is Role.MANUAL:
            found = {*own, *defining, *near}  # the marker is better off with too much
        elif own or defining:
            found = {*own[-1:], *defining}
        else:
            is_replaced = index not in self.present
            found = set([p for p in binding if p in near] or binding[-1:] or near[:is_replaced])
        # A duplicated cell is shown once.
        return list({placed.cell.source: placed for placed in code if placed in found}.values())

    def _text_for(self, index: int) -> list[Placed]:
        return [
            placed
            for placed in self.work
            if placed.origin == index
            or (self.native and placed.cell.cell_type != "code" and self._in_gap(placed, index))
        ]

    def _in_gap(self, placed: Placed, index: int) -> bool:
        """Whether it is a new cell between the lab's own cells on either side of `index`."""
        earlier = bisect_left(self._anchors, index)
        before = self._anchors[earlier - 1] if earlier else -1
        return placed.origin is None and before <= placed.slot <= index

    def _added_lines(self, placed: Placed) -> str:
        cells = self.outline.cells
        given = "" if placed.origin is None else squeezed(cells[placed.origin].released)
        return "\n".join(x for x in placed.cell.source.splitlines() if squeezed(x) not in given)


def _is_template(cell: Cell) -> bool:
    return "YOUR CODE HERE" in cell.source or "YOUR ANSWER HERE" in cell.source


def _trees(code: tuple[Statement, ...]) -> list[str]:
    return [statement.tree for statement in code]


def _in_order(origins: list[int | None], count: int) -> set[int]:
    """Return the positions of the cells that still follow the released order."""
    if origins == list(range(count)):
        return set(range(count))
    matcher = difflib.SequenceMatcher(None, origins, list(range(count)), autojunk=False)
    return {start + k for start, _, size in matcher.get_matching_blocks() for k in range(size)}
