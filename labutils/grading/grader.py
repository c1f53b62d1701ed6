"""Grading a class: find what changed, mark it in workers, and record it from this one process."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import psutil
from nbgrader.utils import parse_utc, rmtree

from labsandbox import confine
from labutils.assignment import Assignment
from labutils.errors import LabError
from labutils.files import write_whole
from labutils.grading.execution.limits import MB
from labutils.grading.grading_spec import grading_spec, spec_digest
from labutils.grading.reading import Unreadable, read_file
from labutils.grading.results import Result, State
from labutils.grading.scoring.submission_grader import unmarkable
from labutils.grading.store.gradebook_rows import GradebookRows, SubmissionRows
from labutils.grading.store.registering import register
from labutils.grading.store.saved_result import (
    SavedResult,
    digest,
    folder_digest,
    read_saved,
    write_saved,
)
from labutils.grading.workers import Workers

# nbgrader's exchange needs these beside a student's marks and feedback.
RECEIPTS = ("timestamp.txt", "submission_secret.txt")
# In place of a digest, so that the next run tries again.
_FAILED = "failed"


class Grader:
    """The assignment as it stands in source/, with the gradebook open. Use it in a `with`."""

    def __init__(self, assignment: Assignment, *, trust: bool = False, jobs: int = 0) -> None:
        self.assignment = assignment
        self.spec = grading_spec(assignment)
        self.masters = self.spec.masters
        self._trust = trust or assignment.config.Grader.get("trust_submissions") is True
        self._spec_digest = spec_digest(self.spec)
        self.workers = Workers(self.spec, jobs or _processors())
        self._verified = False
        gradebook = assignment.gradebook()
        register(gradebook, assignment.name, self.masters)
        self.rows = GradebookRows(gradebook, assignment.name)

    def __enter__(self) -> "Grader":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.workers.close()
        self.rows.gradebook.close()

    def why_stale(
        self, student: str, record: SavedResult | None, entry: SubmissionRows | None
    ) -> str:
        """Say why the recorded marks do not describe the work in submitted/, if they do not."""
        if not record or not entry or not record.paper:
            return "not graded yet"
        if record.paper == _FAILED:
            return next(iter(record.problems.values()))
        if record.submission != self._submission_digest(student):
            return "the submission has changed since it was graded"
        if record.paper != self._spec_digest:
            return "the tests, the reference or the limits have changed since it was graded"
        folder = self.assignment.autograded(student)
        copies = all((folder / f"{master.name}.ipynb").is_file() for master in self.masters)
        return "" if copies and entry.agrees_with(record.items) else "grading did not finish"

    def outdated(self, students: list[str]) -> list[str]:
        return [
            student
            for student in students
            if self.why_stale(
                student, read_saved(self.assignment, student), self.rows.read(student)
            )
        ]

    def grade(self, students: list[str]) -> Iterator[str]:
        """Grade these students, yielding each once their marks are safely recorded."""
        if not students:
            return
        self.require_confinement()
        by_folder = {self.assignment.submitted(student): student for student in students}
        # Taken first, so that a change during grading is noticed next time.
        digests = {student: self._submission_digest(student) for student in students}
        model = [] if self._verified else [self.assignment.source]
        held: list[tuple[Path, Result | Exception]] = []
        for folder, result in self.workers.mark([*model, *by_folder]):
            if folder in by_folder:
                held.append((folder, result))
            else:
                self._check_model(result)
            while self._verified and held:
                folder, result = held.pop()
                self._record(by_folder[folder], digests[by_folder[folder]], result)
                yield by_folder[folder]

    def verify(self) -> None:
        """Raise LabError unless the model answers earn every automatic point."""
        for _, result in self.workers.mark([self.assignment.source]):
            self._check_model(result)

    def require_confinement(self) -> None:
        if (obstacle := confine.obstacle()) and not self._trust:
            raise LabError(
                f"Students' code cannot be confined here: {obstacle}. Grade on a Linux machine, "
                "or, if you trust every submission with all your files, run "
                "`reglab grade --trust-submissions`."
            )

    def _check_model(self, result: Result | Exception) -> None:
        """A test that the model answer fails would give the whole class a wrong 0."""
        if isinstance(result, Exception):
            raise LabError(f"The grader could not run: {result!r}") from result
        failing = [i.key for i in result.items if not i.manual and i.state is not State.RIGHT]
        if failing:
            raise LabError(
                f"The model answers in source/ do not pass {', '.join(failing)}. "
                "Run the notebook to see why. Tests get students' functions and plain data only."
            )
        self._verified = True

    def _record(self, student: str, submission: str, outcome: Result | Exception) -> None:
        """Write the record last: until it is there, a rerun grades this student again."""
        assignment = self.assignment
        crashed = isinstance(outcome, Exception)
        result = (
            outcome
            if isinstance(outcome, Result)
            else self._failed(f"the grader failed: {outcome!r}")
        )
        try:
            timestamp = self._timestamp(student)
        except (ValueError, OverflowError, Unreadable):
            timestamp, result = None, self._failed("timestamp.txt does not hold a date and time")
        previous, entry = read_saved(assignment, student), self.rows.read(student)
        seen = previous.answers if previous else {}
        readable = [i for i in result.items if i.answer or i.state is not State.NOT_GRADED]
        answers = {item.key: digest([item.answer]) for item in readable}
        doubtful = {key for key in answers if answers[key] != seen.get(key)}
        if previous and entry and not entry.agrees_with(previous.items):
            # nbgrader clears the flags of a notebook that it cannot find under its own name.
            doubtful |= set(previous.flagged)
        if previous and previous.submission != submission:
            # Marks given by hand for an unreadable file do not carry over to another one.
            doubtful |= {item.key for item in result.items} - answers.keys()
        if previous:
            write_saved(assignment, student, replace(previous, paper=""))
        self._write_copies(student, result)
        flagged = self.rows.write(student, timestamp, result.items, doubtful)
        spec = _FAILED if crashed else self._spec_digest
        record = SavedResult(
            submission,
            spec,
            result.items,
            result.problems,
            result.absent,
            result.notes,
            seen | answers,
            flagged,
        )
        write_saved(assignment, student, record)

    def _failed(self, cause: str) -> Result:
        return unmarkable(self.masters, cause)

    def _timestamp(self, student: str) -> datetime | None:
        path = self.assignment.submitted(student) / "timestamp.txt"
        text = read_file(path, MB).decode("utf-8-sig").strip() if path.exists() else ""
        return parse_utc(text or None)

    def _write_copies(self, student: str, result: Result) -> None:
        folder, submitted = self.assignment.autograded(student), self.assignment.submitted(student)
        if folder.exists():
            rmtree(str(folder))
        for name, text in result.notebooks.items():
            write_whole(folder / f"{name}.ipynb", text)
        for name in RECEIPTS:
            if (submitted / name).is_file() and not (submitted / name).is_symlink():
                shutil.copyfile(submitted / name, folder / name)

    def _submission_digest(self, student: str) -> str:
        return folder_digest(self.assignment.submitted(student), self.spec.limits.notebook_mb * MB)


def _processors() -> int:
    process = psutil.Process()
    return (
        len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count() or 1
    )
