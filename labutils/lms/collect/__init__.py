"""Collecting an LMS download, or a folder of students' work, into submitted/."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from labutils.assignment import Assignment
from labutils.errors import LabError
from labutils.lms.collect import limits
from labutils.lms.collect.attempts import store
from labutils.lms.collect.competing import Notebooks
from labutils.lms.collect.entries import open_download
from labutils.lms.collect.intake import Intake
from labutils.lms.collect.layouts import Submission, sort_out
from labutils.lms.collect.names import Register
from labutils.lms.collect.result import Collected, grouped
from labutils.lms.collect.times import worksheet_times

__all__ = ["Collected", "collect"]


def collect(
    assignment: Assignment,
    path: Path,
    progress: Callable[[int, int], None] = lambda done, total: None,
    *,
    times: Path | None = None,
    zone: str | None = None,
) -> Collected:
    """Place each student's files. `times` is Moodle's grading worksheet, in the time `zone`."""
    _check_apart(assignment, path)
    result, register, notebooks = Collected(), Register(assignment), Notebooks(assignment)
    intake = Intake(assignment, notebooks, result)
    with open_download(path) as entries:
        submissions = sort_out(entries, register.folder_names(), result)
        if not submissions:
            raise LabError(
                f"Found no student's work in {path}. Give a download from Canvas or Moodle, "
                "or a folder that holds one folder or zip for each student."
            )
        handed_in = _times(times, zone, submissions, result) if times else {}
        _check_size(path, sum(map(_stated_size, submissions)))
        size = 0
        for done, submission in enumerate(submissions, 1):
            student = register.id_for(submission.identity)
            attempt = intake.take(student, submission, handed_in.get(submission.identity.lms_id))
            size += sum(map(len, attempt.files.values()))
            _check_size(path, size)
            try:
                store(assignment, attempt, notebooks, result)
            except OSError as error:
                raise LabError(f"Cannot store {student}'s work: {error}.") from error
            result.students.append(student)
            progress(done, len(submissions))
    result.left_out = grouped(result.left_out)
    return result


def _times(
    worksheet: Path, zone: str | None, submissions: list[Submission], result: Collected
) -> dict[str, datetime]:
    if any(submission.identity.system != "moodle" for submission in submissions):
        raise LabError("--times is for a Moodle download, and this is not one.")
    times = worksheet_times(worksheet, zone, result.notes)
    absent = [
        f"{s.identity.name} ({s.identity.lms_id})"
        for s in submissions
        if s.identity.lms_id not in times
    ]
    if len(absent) == len(submissions):
        raise LabError(f"{worksheet.name} has no time for anyone here. Is it this assignment's?")
    if absent:
        result.notes.append(f"{worksheet.name} has no time for {', '.join(absent)}.")
    return times


def _check_apart(assignment: Assignment, path: Path) -> None:
    submitted = (assignment.root / assignment.coursedir.submitted_directory).resolve()
    if path.is_dir() and submitted.is_relative_to(path.resolve()):
        raise LabError(f"{path} holds the folder that work is collected into. Give the download.")


def _stated_size(submission: Submission) -> int:
    # One student's oversized file is refused on its own, and must not count against the class.
    size = sum(entry.size for upload in submission.uploads.values() for entry in upload)
    return min(size, limits.STUDENT_BYTES)


def _check_size(path: Path, size: int) -> None:
    if size > limits.DOWNLOAD_BYTES:
        raise LabError(
            f"{path.name} unpacks to over {limits.DOWNLOAD_BYTES / limits.MB:,g} MB. "
            "Collect it in parts."
        )
