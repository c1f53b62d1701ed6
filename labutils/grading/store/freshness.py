"""Whether recorded marks still describe a student's work."""

from collections.abc import Mapping
from pathlib import Path

from labkit.notebook.files import MB, Unreadable, list_files, read_file
from labutils.assignment import Assignment
from labutils.files import digest
from labutils.grading.execution.limits import Limits
from labutils.grading.store.gradebook_rows import SubmissionRows
from labutils.grading.store.saved_result import SavedResult

# In place of the spec's digest, so that the next run tries again.
FAILED = "failed"


def why_unusable(
    assignment: Assignment,
    student: str,
    saved: SavedResult | None,
    rows: SubmissionRows | None,
    tests: Mapping[str, str],
) -> str:
    """Marks stand until the work, or the test of a question that they cover, changes.

    So neither an upgrade nor a draft in source/ withdraws one. `tests` holds today's digests.
    """
    if not saved or not rows or not saved.spec:
        return "not graded yet"
    if saved.spec == FAILED:
        return next(iter(saved.problems.values()))
    if saved.submission != submission_digest(assignment, student):
        return "the submission has changed since it was graded"
    if changed := [key for key, then in saved.tests.items() if tests.get(key, then) != then]:
        return f"the test or the points of {changed[0]} have changed since it was graded"
    folder = assignment.autograded(student)
    copies = all((folder / f"{name}.ipynb").is_file() for name in {i.notebook for i in saved.items})
    return "" if copies and rows.agrees_with(saved.items) else "grading did not finish"


def submission_digest(assignment: Assignment, student: str) -> str:
    folder = assignment.submitted(student)
    limit = int(assignment.config.Limits.get("notebook_mb", Limits.notebook_mb)) * MB

    def content(path: Path) -> str | bytes:
        try:
            return read_file(path, limit)
        except Unreadable as why:
            return str(why)

    return digest(
        piece
        for path in list_files(folder)
        for piece in (path.relative_to(folder).as_posix(), content(path))
    )
