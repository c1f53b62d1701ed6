"""Choosing among copies of a notebook. Only here does collecting look inside one."""

from functools import cached_property
from pathlib import Path

from labutils.assignment import Assignment
from labutils.grading.choosing import work_in
from labutils.grading.master import Master
from labutils.grading.master_reader import read_masters
from labutils.grading.reading import Unreadable, parse_notebook
from labutils.lms.collect.litter import is_notebook, is_zip
from labutils.lms.collect.unpack import File


class Notebooks:
    """The lab's notebooks, read when first needed."""

    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._names = {path.name for path in assignment.source.glob("*.ipynb")}

    @cached_property
    def _masters(self) -> list[Master]:
        return read_masters(self._assignment.source, self._assignment.config)

    def superseded(self, files: list[File]) -> list[File]:
        """Return the notebooks of which a newer attachment has a copy with work in it."""
        copies = [file for file in files if is_notebook(file.parts)]
        names = {file.parts[-1] for file in copies}
        are_distinct = names <= self._names and len(names) == len(copies)
        if are_distinct or len({file.attachment for file in copies}) < 2:
            return []
        newest: dict[str, int] = {}
        older = []
        for file in sorted(copies, key=lambda file: -file.attachment):
            work = work_in(file.data, self._masters)
            if work and all(newest.get(name, 0) > file.attachment for name in work):
                older.append(file)
            for name in _attempted(work):
                newest.setdefault(name, file.attachment)
        return older

    def lacking(self, new: dict[str, bytes], attempts: list[Path]) -> tuple[list[Path], bool]:
        """Return, from `attempts` (newest first), the work on notebooks that `new` has none on.

        Also tell whether to carry it forward: not if it may be standing in for new work that cannot
        be read, since the old mark would then pass for the new attempt's.
        """
        works = {name: work_in(data, self._masters) for name, data in new.items()}
        is_damaged = any(_is_damaged(name, new[name]) for name in new if not works[name])
        have = {name for work in works.values() for name in _attempted(work)}
        lacking = []
        for attempt in attempts:
            if len(have) == len(self._masters):
                break
            found = {
                path: _attempted(work_in(path.read_bytes(), self._masters)) - have
                for path in sorted(attempt.rglob("*"))
                if path.is_file()
            }
            lacking += [path for path, names in found.items() if names]
            have.update(*found.values())
        return lacking, any(works.values()) and not is_damaged


def _is_damaged(name: str, data: bytes) -> bool:
    try:
        if is_notebook((name,)):
            parse_notebook(data)
    except Unreadable:
        return True
    return is_zip((name,))  # Any zip that could be opened has been.


def _attempted(work: dict[str, int]) -> set[str]:
    return {name for name, answers in work.items() if answers}
