"""Grading a class: find what changed, mark it in workers, and record it from this one process."""

import shutil
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

import psutil
from nbgrader.utils import rmtree

from labutils.assignment import Assignment
from labutils.errors import LabError
from labutils.files import CACHE, RECEIPTS, digest, installed_digest, write_whole
from labutils.grading.digests import question_digests, spec_digest
from labutils.grading.execution.confinement import isolation_for
from labutils.grading.execution.launcher import Isolation
from labutils.grading.execution.workers import Workers
from labutils.grading.results import QuestionResult, Result, has_picture
from labutils.grading.scoring.submission_grader import SubmissionGrader, unmarkable
from labutils.grading.spec_reader import read_spec
from labutils.grading.store.freshness import FAILED, submission_digest, why_unusable
from labutils.grading.store.gradebook_rows import GradebookRows, SubmissionRows
from labutils.grading.store.registering import register
from labutils.grading.store.releases import remember_release
from labutils.grading.store.saved_result import SavedResult, read_saved, write_saved
from labutils.times import read_timestamp


class Grader:
    """The assignment as it stands in source/. Use it in a `with`."""

    def __init__(self, assignment: Assignment, *, trust: bool = False, jobs: int = 0) -> None:
        self.assignment, self._jobs = assignment, jobs or _processors()
        self._trust = trust or assignment.config.Grader.get("trust_submissions") is True
        self._isolation: Isolation | None = None
        self.spec = read_spec(assignment)
        self.masters = self.spec.masters
        self._spec_digest = spec_digest(self.spec)
        self._tests = question_digests(assignment.root, self.masters)
        # While this file is there, the model answers need not be tried again.
        self._proof = (
            assignment.root / CACHE / f"verified-{digest([self._spec_digest, installed_digest()])}"
        )

    def __enter__(self) -> "Grader":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if "workers" in vars(self):
            self.workers.close()
        if "rows" in vars(self):
            self.rows.gradebook.close()

    @cached_property
    def workers(self) -> Workers:
        return Workers(partial(SubmissionGrader, self.spec, self.require_confinement()), self._jobs)

    def require_confinement(self) -> Isolation:
        """Raise LabError unless students' code can be confined, or is trusted."""
        self._isolation = self._isolation or isolation_for((self.assignment.root,), self._trust)
        return self._isolation

    @cached_property
    def rows(self) -> GradebookRows:
        """The gradebook, once its list of cells is in step with the masters."""
        self.register()
        return GradebookRows(self.assignment.gradebook(), self.assignment.name)

    def register(self) -> None:
        unmarked = [Path(name).stem for name in self.spec.files if name.endswith(".ipynb")]
        with self.assignment.gradebook() as gradebook:
            register(gradebook, self.assignment.name, self.masters, unmarked)

    def outdated(self, students: list[str]) -> list[str]:
        return [
            student
            for student in students
            if not (saved := read_saved(self.assignment, student))
            or saved.spec != self._spec_digest
            or why_unusable(self.assignment, student, saved, self.rows.read(student), self._tests)
        ]

    def grade(self, students: list[str]) -> Iterator[str]:
        """Grade these students, yielding each once their marks are safely recorded."""
        if not students:
            return
        by_folder = {self.assignment.submitted(student): student for student in students}
        # Taken first, so that a change during grading is noticed next time.
        digests = {student: submission_digest(self.assignment, student) for student in students}
        held: list[tuple[str, Result | Exception]] = []
        remember_release(self.assignment, self.masters)
        is_verified = self._proof.exists()
        results = self.workers.mark([*[None] * (not is_verified), *by_folder])
        if is_verified:
            _ = self.rows  # opened while the workers start
        for folder, result in results:
            if folder:
                held.append((by_folder[folder], result))
            else:
                self._check_model(result)
            while held and self._proof.exists():
                student, result = held.pop()
                self._record(student, digests[student], result)
                yield student

    def verify(self) -> None:
        """Raise LabError unless the model answers earn every automatic point."""
        for _, result in [] if self._proof.exists() else self.workers.mark([None]):
            self._check_model(result)

    def _check_model(self, result: Result | Exception) -> None:
        """A test that the model answer fails would give the whole class a wrong 0."""
        if isinstance(result, Exception):
            raise LabError(f"The grader could not run: {result!r}") from result
        if failing := result.problems:
            causes = (f"\n{key}\n{textwrap.indent(why, '  ')}" for key, why in failing.items())
            raise LabError(
                f"The model answers in source/ do not pass {', '.join(failing)}.{''.join(causes)}"
            )
        write_whole(self._proof, "")

    def _record(self, student: str, submission: str, outcome: Result | Exception) -> None:
        """Save the result last: until it is there, a rerun grades this student again."""
        assignment = self.assignment
        if isinstance(outcome, Result):
            result, spec = outcome, self._spec_digest
        else:
            result, spec = unmarkable(self.masters, f"the grader failed: {outcome!r}"), FAILED
        try:
            timestamp = read_timestamp(assignment.submitted(student), self.spec.zone)
        except LabError as error:
            timestamp, result = None, unmarkable(self.masters, str(error).rstrip("."))
        previous = read_saved(assignment, student)
        answers = {item.key: digest([item.answer]) for item in result.items if item.is_readable}
        doubtful = _doubtful(previous, self.rows.read(student), submission, result.items, answers)
        if previous:
            write_saved(assignment, student, replace(previous, spec=""))
        self._write_copies(student, result)
        saved = SavedResult(
            submission=submission,
            spec=spec,
            items=result.items,
            problems=result.problems,
            absent=result.absent,
            notes=result.notes,
            answers=(previous.answers if previous else {}) | answers,
            flagged=self.rows.write(student, timestamp, result.items, doubtful),
            tests=self._tests,
        )
        write_saved(assignment, student, saved)

    def _write_copies(self, student: str, result: Result) -> None:
        folder, submitted = self.assignment.autograded(student), self.assignment.submitted(student)
        if folder.exists():
            rmtree(str(folder))
        for name, text in result.notebooks.items():
            write_whole(folder / f"{name}.ipynb", text)
        for name in RECEIPTS:
            if (submitted / name).is_file() and not (submitted / name).is_symlink():
                shutil.copyfile(submitted / name, folder / name)


def _doubtful(
    previous: SavedResult | None,
    rows: SubmissionRows | None,
    submission: str,
    items: list[QuestionResult],
    answers: dict[str, str],
) -> set[str]:
    """Return the questions on which a mark given by hand may no longer hold."""
    if not previous:
        return set(answers)
    scores = {item.key: item.score for item in previous.items}
    doubtful = {key for key in answers if answers[key] != previous.answers.get(key)}
    doubtful |= {i.key for i in items if not i.manual and i.score not in (scores.get(i.key), None)}
    if rows and not rows.agrees_with(previous.items):
        # nbgrader clears the flags of a notebook that it cannot find under its own name.
        doubtful |= set(previous.flagged)
    if previous.submission != submission:
        # Marks given by hand for an unreadable file do not carry over to another one.
        doubtful |= {item.key for item in items} - answers.keys()
        # A picture can change under the same name.
        doubtful |= {item.key for item in items if has_picture(item.answer)}
    return doubtful


def _processors() -> int:
    process = psutil.Process()
    return (
        len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count() or 1
    )
