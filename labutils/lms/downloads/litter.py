"""Files that are nobody's work."""

import re

from labkit.notebook.files import LITTER, named_like_a_notebook
from labutils.assignment import Assignment
from labutils.files import RECEIPTS
from labutils.lms.downloads.entries import Parts

KIT_FOLDERS = ("labkit", "data")
# nbgrader would believe these. Windows ignores dots and spaces at the end of a name.
_RESERVED = re.compile(rf"\W*(?:{'|'.join(map(re.escape, RECEIPTS))})\W*", re.IGNORECASE)


def given_data(assignment: Assignment) -> frozenset[str]:
    return frozenset(file.name for file in (assignment.root / "data").glob("*"))


def why_left_out(parts: Parts, data_files: frozenset[str] = frozenset()) -> str:
    """Say why a file is of no use, or return ""."""
    if any(map(LITTER.fullmatch, parts)):
        return "litter from an operating system or a tool"
    if any(map(_RESERVED.fullmatch, parts)):
        return "only nbgrader may write a file of this name"
    in_kit = "labkit" in parts[:-1] or (parts[-2:-1] == ("data",) and parts[-1] in data_files)
    if in_kit and not is_notebook(parts) and not is_zip(parts):
        return "a copy of the lab's own labkit/ or data/"
    return ""


def is_notebook(parts: Parts) -> bool:
    return named_like_a_notebook(parts[-1])


def is_zip(parts: Parts) -> bool:
    return parts[-1].lower().endswith(".zip")
