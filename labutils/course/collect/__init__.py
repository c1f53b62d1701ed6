"""Collecting an LMS download, or a folder of students' work, into submitted/."""

from collections.abc import Callable
from pathlib import Path

from labutils.course.collect.result import Collected
from labutils.grading.assignment import Assignment


def collect(
    assignment: Assignment,
    path: Path,
    progress: Callable[[int, int], None] = lambda done, total: None,
    *,
    times: Path | None = None,
    zone: str | None = None,
) -> Collected:
    raise NotImplementedError
