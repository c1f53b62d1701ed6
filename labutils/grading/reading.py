"""Reading a submission's files, taking from a notebook only what marking needs."""

import json
import os
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from labkit.notebook.statements import Statement, statements
from labutils.grading.execution.limits import MAX_CELLS, MAX_FILES, MAX_SOURCE_CHARACTERS

# What tools and operating systems leave behind. A hidden notebook may still be someone's work.
LITTER = re.compile(
    r"__macosx|thumbs\.db|desktop\.ini|__pycache__|site-packages|node_modules"
    r"|.*zone\.identifier|(?:\._|\.~|~\$).*|\.(?!(?:.*\.)?ipynb$|\.$).*",
    re.IGNORECASE,
)


class Unreadable(Exception):
    """The message completes "The file …"."""


@dataclass(eq=False)
class Cell:
    cell_type: str
    source: str
    id: str = ""
    grade_id: str = ""
    attachments: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def statements(self) -> tuple[Statement, ...]:
        return statements(self.source) if self.cell_type == "code" else ()


def list_files(folder: Path) -> list[Path]:
    """Return a folder's files, stopping soon after the limit. Links to folders are not followed."""
    found: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(filter(_wanted, folders))
        found += [Path(parent, name) for name in sorted(filter(_wanted, names))]
        if len(found) > MAX_FILES:
            break
    return found


def named_like_a_notebook(name: str) -> bool:
    """Browsers add .txt or .json to a download. Colab's `lab.ipynb - Colab.pdf` is no notebook."""
    return name.lower().endswith((".ipynb", ".ipynb.txt", ".ipynb.json"))


def read_file(path: Path, limit: int) -> bytes:
    # A link could point at the solutions, or at a classmate's work.
    if path.is_symlink() or not path.is_file():
        raise Unreadable("is a link or a special file")
    if path.stat().st_size > limit:
        raise Unreadable(f"is larger than the limit of {limit >> 20} MB")
    try:
        return path.read_bytes()
    except OSError as error:
        raise Unreadable(f"cannot be read ({error.strerror})") from None


def parse_notebook(data: bytes) -> list[Cell]:
    """Return the cells. Outputs and metadata are not needed, so faults in them do not matter."""
    if not data.strip():
        raise Unreadable("is empty")
    try:
        notebook = json.loads(data, strict=False)
    except UnicodeDecodeError:
        raise Unreadable("is not a notebook: it is not UTF-8 text") from None
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"is cut short, or is not a notebook ({error})") from None
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if not isinstance(cells, list):
        raise Unreadable("is not a notebook: it has no list of cells")
    if len(cells) > MAX_CELLS:
        raise Unreadable(f"has more than {MAX_CELLS} cells")
    parsed = [_cell(cell) for cell in cells]
    if sum(len(cell.source) for cell in parsed if cell.cell_type == "code") > MAX_SOURCE_CHARACTERS:
        raise Unreadable(f"has more than {MAX_SOURCE_CHARACTERS:,} characters of code")
    return parsed


def _wanted(name: str) -> bool:
    return name != "labkit" and not LITTER.fullmatch(name)


def _cell(cell: Any) -> Cell:
    match cell:
        case {"cell_type": str(kind), "source": str(text)}:
            pass
        case {"cell_type": str(kind), "source": [*lines]} if all(type(x) is str for x in lines):
            text = "".join(lines)
        case _:
            raise Unreadable("is damaged: one of its cells has no type or no text")
    match cell:
        case {"metadata": {"nbgrader": {"grade_id": str(grade_id)}}}:
            pass
        case _:
            grade_id = ""
    attachments = cell.get("attachments")
    return Cell(
        "code" if kind.lower() == "code" else "markdown",
        text.encode(errors="replace").decode().replace("\r\n", "\n"),
        str(cell.get("id", "")),
        grade_id,
        attachments if isinstance(attachments, dict) else {},
    )
