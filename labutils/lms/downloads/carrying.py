"""What a new attempt takes over from earlier ones. Only here does collecting look in a notebook.

It never chooses between copies: an earlier one with more answers is put beside the new one.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath

from labkit.notebook.cells import parse_notebook
from labkit.notebook.copies import work_in
from labkit.notebook.files import MB, Unreadable
from labkit.notebook.support import first_name, reached
from labutils.assignment import Assignment
from labutils.files import TIMESTAMP, Files
from labutils.grading.master import Master
from labutils.grading.master_reader import read_masters
from labutils.lms.downloads.unpack import OTHER_ARCHIVES

CARRIED = re.compile(r"earlier/attempt-\d+/")
PRINTOUTS = (".pdf", ".html", ".docx")
# A browser or a student may add anything after the real ending.
_WORK_NAME = re.compile(r"\.(?:ipynb|zip)(?![a-z])", re.IGNORECASE)
_NOTEBOOK_START = re.compile(rb'\W*\{\s*"(?:cells|metadata|nbformat)"')


@dataclass
class Carried:
    """The files to add, by their new paths, and what to tell the instructor."""

    files: Files = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


class Carrier:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment

    @cached_property
    def _masters(self) -> list[Master]:
        return read_masters(self._assignment.source, self._assignment.config)

    def _work_in(self, data: bytes) -> dict[str, int]:
        return work_in(data, self._masters)

    def carry(self, new: Files, attempts: list[Path]) -> Carried:
        """Return what `new` lacks of `attempts`, oldest first, each in a folder of its own."""
        works = {name: self._work_in(data) for name, data in new.items()}
        most, carried, notebooks = _most(works.values()), Carried(), Files()
        has_notebook, present = any(works.values()), {_base(name) for name in new}
        for number, folder in reversed(list(enumerate(attempts, 1))):
            old = _files_in(folder)
            found = {name: self._work_in(data) for name, data in old.items()}
            fuller = [name for name in old if Counter(found[name]) - most]
            most |= _most(found.values())
            support = [name for name in old if not found[name] and _is_support(name, old[name])]
            present |= _renamed(new, old)
            if not fuller or not has_notebook:
                support = [name for name in support if _base(name) not in present]
            if not fuller:
                support = _used({n: old[n] for n in support}, new | carried.files)
            present.update(map(_base, support))
            notebooks |= {f"{name}, from attempt {number},": old[name] for name in fuller}
            carried.files |= {f"earlier/attempt-{number}/{n}": old[n] for n in fuller + support}
        # A forgotten helpers.py, sent on its own, completes the earlier attempt.
        completes = bool(new) and new.keys() <= {*_used(carried.files | new, notebooks)}
        if any(_is_damaged(name, new[name]) for name in new if not works[name]) or not (
            has_notebook or completes
        ):
            # The old work would be standing in for new work, and its mark pass for the new one's.
            why = "is not used, as the new attempt cannot all be read."
            return Carried(notes=[f"{name} {why}" for name in notebooks])
        why = "has answers that the new attempt lacks, and is carried forward."
        carried.notes = [f"{name} {why}" for name in notebooks]
        return carried


def _files_in(folder: Path) -> Files:
    """Return what was handed in at one attempt, and not what it had carried from others."""
    paths = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*"))}
    return {
        name: path.read_bytes()
        for name, path in paths.items()
        if path.is_file() and not path.is_symlink() and name != TIMESTAMP
        if not CARRIED.match(name)
    }


def _most(works: Iterable[dict[str, int]]) -> Counter[str]:
    most: Counter[str] = Counter()
    for work in works:
        most |= Counter(work)
    return most


def _base(name: str) -> str:
    return PurePosixPath(name).name


def _renamed(new: Files, old: Files) -> set[str]:
    """Return the first names of numbered files, unless some code asks for them by number."""
    code = "\n".join(_code_in(name, data) for name, data in (*old.items(), *new.items()))
    return {first_name(PurePosixPath(name)).name for name in new if _base(name) not in code}


def _is_support(name: str, data: bytes) -> bool:
    return not name.lower().endswith(PRINTOUTS) and not _is_damaged(name, data)


def _used(files: Files, users: Files) -> list[str]:
    """Return the files that `users` need, directly or through each other."""
    texts = [_code_in(name, data) for name, data in users.items()]
    return reached(files, texts, lambda name: _code_in(name, files[name]))


def _code_in(name: str, data: bytes) -> str:
    try:
        return "\n".join(cell.source for cell in parse_notebook(data))
    except Unreadable:
        return data[:MB].decode(errors="replace") if name.endswith(".py") else ""


def _is_damaged(name: str, data: bytes) -> bool:
    """Tell whether a file was meant to hold notebooks, and cannot be read."""
    if name.lower().endswith(PRINTOUTS):
        return False
    if name.lower().endswith(OTHER_ARCHIVES):
        return True
    if not (_WORK_NAME.search(_base(name)) or _NOTEBOOK_START.match(data)):
        return False
    try:
        parse_notebook(data)
    except Unreadable:
        return True
    return False
