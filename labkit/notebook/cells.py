"""Reading a notebook file, taking from it only what marking needs."""

import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from labkit.notebook.files import Unreadable
from labkit.notebook.outline import fingerprint, squeezed
from labkit.notebook.statements import Statement, statements

MAX_CELLS = 2000
MAX_SOURCE_CHARACTERS = 2_000_000
# What `check` and `progress` show, in this and every earlier version of the kit.
_SAID_RIGHT = re.compile(r"✓ `(\w+)` is right")


@dataclass(eq=False)
class Cell:
    """`said_right` names the exercises that a check in its saved output called right."""

    cell_type: str
    source: str
    id: str = ""
    grade_id: str = ""
    attachments: dict[str, Any] = field(default_factory=dict)
    said_right: frozenset[str] = frozenset()
    is_solution: bool = False

    @cached_property
    def statements(self) -> tuple[Statement, ...]:
        return statements(self.source) if self.cell_type == "code" else ()

    @cached_property
    def squeezed(self) -> str:
        return squeezed(self.source)

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.squeezed)


def parse_notebook(data: bytes) -> list[Cell]:
    """Return the cells. Faults in outputs and metadata do not matter."""
    if not data.strip():
        raise Unreadable("is empty")
    try:
        notebook = json.loads(data, strict=False)
    except UnicodeDecodeError:
        raise Unreadable("is not a notebook: it is not UTF-8 text") from None
    except (ValueError, RecursionError):
        raise Unreadable("is cut short, or is not a notebook") from None
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if not isinstance(cells, list):
        raise Unreadable("is not a notebook: it has no list of cells")
    if len(cells) > MAX_CELLS:
        raise Unreadable(f"has more than {MAX_CELLS} cells")
    parsed = [_cell(cell) for cell in cells]
    if sum(len(cell.source) for cell in parsed if cell.cell_type == "code") > MAX_SOURCE_CHARACTERS:
        raise Unreadable(f"has more than {MAX_SOURCE_CHARACTERS:,} characters of code")
    return parsed


def _cell(cell: Any) -> Cell:
    kind, text = _at(cell, "cell_type"), _text(_at(cell, "source"))
    if not isinstance(kind, str) or text is None:
        raise Unreadable("is damaged: one of its cells has no type or no text")
    grade_id = _at(cell, "metadata", "nbgrader", "grade_id")
    attachments, outputs = cell.get("attachments"), cell.get("outputs")
    shown = [_at(o, "data", "text/plain") for o in outputs] if isinstance(outputs, list) else []
    return Cell(
        "code" if kind.lower() == "code" else "markdown",
        text.encode(errors="replace").decode().replace("\r\n", "\n"),
        str(cell.get("id", "")),
        grade_id if isinstance(grade_id, str) else "",
        attachments if isinstance(attachments, dict) else {},
        frozenset(name for note in shown for name in _SAID_RIGHT.findall(_text(note) or "")),
        _at(cell, "metadata", "nbgrader", "solution") is True,
    )


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _text(value: Any) -> str | None:
    """A notebook keeps text as a string, or as a list of lines."""
    if isinstance(value, list) and all(isinstance(line, str) for line in value):
        return "".join(value)
    return value if isinstance(value, str) else None
