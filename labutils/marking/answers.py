"""Every student's written answers, kept in memory and read again when a regrade replaces them."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from labutils.assignment import Assignment
from labutils.grading.store.saved_result import read_saved, saved_path

_SECONDS_TRUSTED = 3


@dataclass(frozen=True, eq=False)
class Written:
    """One grading of one student. `answers` leaves out those that could not be read."""

    answers: dict[str, str]
    regrading: bool


class ClassAnswers:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._paths: dict[str, Path] = {}
        self._known: dict[str, tuple[object, Written]] = {}
        self._checked = 0.0

    def recent(self, students: Iterable[str]) -> dict[str, Written]:
        """Return answers that may be a few seconds old, which is enough to put them in order."""
        trusted = time.monotonic() - self._checked < _SECONDS_TRUSTED
        found = {
            student: self._known[student][1]
            if trusted and student in self._known
            else self.now(student)
            for student in students
        }
        if not trusted:
            self._checked = time.monotonic()
        return found

    def now(self, student: str) -> Written:
        if student not in self._paths:
            self._paths[student] = saved_path(self._assignment, student)
        try:
            status = self._paths[student].stat()
            stamp: object = (status.st_ino, status.st_mtime_ns, status.st_size)
        except FileNotFoundError:
            stamp = None
        if student not in self._known or self._known[student][0] != stamp:
            self._known[student] = stamp, self._read(student)
        return self._known[student][1]

    def without(self, question: str) -> int:
        return sum(question not in written.answers for _, written in self._known.values())

    def _read(self, student: str) -> Written:
        saved = read_saved(self._assignment, student)
        answers = {
            item.key: item.answer
            for item in (saved.items if saved else [])
            if item.manual and item.is_readable
        }
        return Written(answers, regrading=not saved or not saved.spec)
