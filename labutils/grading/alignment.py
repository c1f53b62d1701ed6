"""Laying a student's cells against the master's, whatever was moved, copied, stripped or added."""

import ast
import difflib
import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

from labkit.notebook.statements import Statement, definitions, statements
from labutils.grading.master import Master, Role, fingerprint, squeezed
from labutils.grading.reading import Cell


@dataclass(eq=False)
class Placed:
    """A cell that the student wrote or changed."""

    cell: Cell
    origin: int | None  # the master cell that it began as
    slot: int  # the master cell that it stands at, or follows


class Alignment:
    """One notebook file, read as an attempt at one master."""

    def __init__(self, master: Master, cells: list[Cell]) -> None:
        self.master = master
        origins = [self._origin(cell) for cell in cells]
        self._copies = Counter(origin for origin in origins if origin is not None)
        # Whether it began as this master, rather than merely holding some of its answers.
        self.native = len(self._copies) > len(master.cells) / 4
        # Whether the file began as another of the notebooks, so that its prose is not ours.
        self.guest = False
        self._stripped = not any(cell.grade_id for cell in cells)
        self._anchors: list[int] = []
        self._retyped: list[int] = []
        self.work: list[Placed] = []
        in_order = _in_order(origins, len(master.cells))
        for position, (cell, origin) in enumerate(zip(cells, origins, strict=True)):
            if origin is not None and position in in_order:
                self._anchors.append(origin)
            if self._is_work(cell, origin):
                slot = self._anchors[-1] if self._anchors else -1
                self.work.append(Placed(self._as_code_if_meant(cell, origin), origin, slot))

    @cached_property
    def answers(self) -> dict[int, list[Placed]]:
        """Map each of the master's answer cells to the student's cells that answer it."""
        return {
            index: self._code_for(index) if cell.cell_type == "code" else self._text_for(index)
            for index, cell in enumerate(self.master.cells)
            if cell.is_solution
        }

    @property
    def attempted(self) -> int:
        return sum(map(bool, self.answers.values()))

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

    def add_written_answers(self, rival: "Alignment", file: str) -> None:
        """Show the marker another copy's text too, wherever it differs: either may be the draft."""
        for index, answer in self.answers.items():
            text = rival.answer_text(index)
            if (
                text
                and text != self.answer_text(index)
                and self.master.cells[index].cell_type != "code"
            ):
                answer.append(Placed(Cell("markdown", f"**In {file}:** {text}"), index, index))

    def repairs(self) -> list[str]:
        """Say, for the instructor, what had to be put right."""
        cells, tests = self.master.cells, self.master.indices(Role.TEST)
        if self._stripped:
            return ["cell metadata was missing, so answers were found by content"]
        graded = [i for i, cell in enumerate(cells) if cell.is_solution or i in tests]
        edited = {placed.origin for placed in self.work}
        found = {
            "duplicated (the last definition counts)": [i for i in graded if self._copies[i] > 1],
            "deleted or moved": [i for i in graded if i not in self._anchors],
            "edited (the original test was used)": [i for i in tests if i in edited],
            "no longer a code cell (run as code)": self._retyped,
            "answered in another cell": [
                index
                for index, answer in self.answers.items()
                if answer and answer[-1].origin != index
            ],
        }
        return [
            f"{what}: {', '.join(cells[index].grade_id for index in indices)}"
            for what, indices in found.items()
            if indices
        ]

    @cached_property
    def _definitions(self) -> dict[str, Statement]:
        return definitions(s for placed in self.work for s in placed.cell.statements)

    def _origin(self, cell: Cell) -> int | None:
        master = self.master
        if cell.grade_id in master.by_grade_id:
            return master.by_grade_id[cell.grade_id]
        if len(same := master.by_text.get(squeezed(cell.source), [])) == 1:
            return same[0]
        if cell.id in master.by_id:
            return master.by_id[cell.id]
        defined = re.findall(r"(?m)^def +(\w+)", cell.source)
        return next((master.by_function[n] for n in defined if n in master.by_function), None)

    def _is_work(self, cell: Cell, origin: int | None) -> bool:
        if not cell.source.strip() or fingerprint(cell.source) in self.master.untouched:
            return False
        original = None if origin is None else self.master.cells[origin]
        if not original or original.is_solution:
            return True
        # A formatter changes a cell's text but not its code.
        code = _tree(cell.statements)
        return cell.source != original.source and not (
            code and code == _tree(statements(original.released))
        )

    def _as_code_if_meant(self, cell: Cell, origin: int | None) -> Cell:
        """One stray key turns an answer into Markdown. Run it, if there is no other copy."""
        if cell.cell_type == "code" or origin is None or self._copies[origin] > 1:
            return cell
        original = self.master.cells[origin]
        if original.cell_type != "code" or not original.is_solution:
            return cell
        self._retyped.append(origin)
        return replace(cell, cell_type="code")

    def _code_for(self, index: int) -> list[Placed]:
        """Return the cell with the last definition, or else the answer cell as it was edited."""
        original = self.master.cells[index]
        code = [placed for placed in self.work if placed.cell.cell_type == "code"]
        own = [placed for placed in code if placed.origin == index]
        if original.functions:
            latest = [self._definitions.get(name) for name in original.functions]
            defining = [p for p in code if any(s in latest for s in p.cell.statements)]
            # A duplicated cell holds the very same statements, and is shown once.
            defining = list({p.cell.source: p for p in defining}.values())
            if defining or own:
                return defining or own[-1:]
        binding = [p for p in code if any(s.binds & original.binds for s in p.cell.statements)]
        return own[-1:] or [p for p in binding if self._in_gap(p, index)] or binding[-1:]

    def _text_for(self, index: int) -> list[Placed]:
        return [
            placed
            for placed in self.work
            if placed.origin == index
            or (self.native and placed.cell.cell_type != "code" and self._in_gap(placed, index))
        ]

    def _in_gap(self, placed: Placed, index: int) -> bool:
        """Whether it is a new cell between the lab's own cells on either side of `index`."""
        before = max((anchor for anchor in self._anchors if anchor < index), default=-1)
        return placed.origin is None and before <= placed.slot <= index

    def _added_lines(self, placed: Placed) -> str:
        given = "" if placed.origin is None else squeezed(self.master.cells[placed.origin].released)
        return "\n".join(x for x in placed.cell.source.splitlines() if squeezed(x) not in given)


def _tree(code: tuple[Statement, ...]) -> list[str]:
    return [ast.dump(statement.node) for statement in code]


def _in_order(origins: list[int | None], count: int) -> set[int]:
    """Return the positions of the cells that still follow the master's order."""
    matcher = difflib.SequenceMatcher(None, origins, list(range(count)), autojunk=False)
    return {start + k for start, _, size in matcher.get_matching_blocks() for k in range(size)}
