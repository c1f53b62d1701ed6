"""What nbgrader_config.py names, so that nbgrader's own commands and buttons use the lab's parts.

The grader and the feedback go in as exporters rather than preprocessors: nbgrader has already
skipped a renamed notebook, or failed on a damaged one, before any preprocessor runs.
"""

import contextlib
from collections.abc import Iterator
from fnmatch import filter as filter_names
from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter
from nbgrader.api import Gradebook
from nbgrader.converters import NbGraderException
from nbgrader.plugins import ExportPlugin

from labutils.assignment import Assignment
from labutils.authoring.release import kit, remember_release
from labutils.course.folder import LAB, open_course
from labutils.course.marks import Marks
from labutils.errors import LabError
from labutils.files import write_all
from labutils.grading.grader import Grader
from labutils.grading.master_reader import read_masters
from labutils.reports.feedback import refreshed, write_feedback
from labutils.reports.grades_csv import write_grades

Resources = dict[str, Any]


def add_kit(assignment: str, **_: object) -> None:
    """Put the kit and data beside the notebooks that `generate_assignment` has just made."""
    if assignment == LAB:
        course = open_course(Path.cwd(), assignment)
        masters = read_masters(course.source, course.config)
        remember_release(course, masters)
        write_all(course.release, kit(course, masters))


class _PerStudent(Exporter):
    """nbgrader asks for one notebook at a time, but the lab's parts work on a whole submission."""

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._converter = arguments["parent"]
        coursedir = self._converter.coursedir
        self._assignment = Assignment(coursedir, coursedir.assignment_id, self._converter.config)
        self._student = None
        with self._locked():
            self._grader = Grader(self._assignment, jobs=1)
            self._marks = Marks(self._grader)

    def from_filename(
        self, filename: str, resources: Resources | None = None, **_: Any
    ) -> tuple[Any, Resources]:
        resources = {**(resources or {}), "output_extension": self.file_extension}
        student = resources["nbgrader"]["student"]
        if student != self._student:
            with self._locked():
                self._process(student)
            self._student = student
            # Formgrader lives on, so leave no workers or connections behind in it.
            if self._converter.notebooks[0].startswith(max(self._converter.assignments)):
                self._grader.close()
        return self._output(student, Path(filename).name), resources

    def _process(self, student: str) -> None:
        raise NotImplementedError

    def _output(self, student: str, notebook: str) -> str:
        raise NotImplementedError

    def _write_feedback(self, student: str) -> str:
        (grade,) = self._marks.grades([student])
        if grade.note:
            self.log.warning("%s: %s", student, grade.note)
        return write_feedback(self._assignment, grade)

    @contextlib.contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            with self._assignment.lock():
                yield
        except LabError as error:
            self.log.error("%s", error)
            raise NbGraderException(str(error)) from None


class ConfinedAutograder(_PerStudent):
    def __init__(self, **arguments: Any) -> None:
        super().__init__(file_extension=".ipynb", **arguments)
        # Refuse now, before nbgrader clears away the last run's results.
        with self._locked():
            self._grader.require_confinement()
            self._grader.verify()
        # Ask for the masters' names, whatever the student called their files, or wherever put them.
        for student in filter_names(
            self._assignment.submitters(), self._converter.coursedir.student_id
        ):
            self._converter.assignments.setdefault(str(self._assignment.submitted(student)), [])
        for folder, notebooks in self._converter.assignments.items():
            notebooks[:] = [str(Path(folder, f"{m.name}.ipynb")) for m in self._grader.masters]

    def _process(self, student: str) -> None:
        list(self._grader.grade([student]))
        self._write_feedback(student)

    def _output(self, student: str, notebook: str) -> str:
        return (self._assignment.autograded(student) / notebook).read_text(encoding="utf-8")


class SafeFeedback(_PerStudent):
    def __init__(self, **arguments: Any) -> None:
        super().__init__(file_extension=".html", **arguments)

    def _process(self, student: str) -> None:
        self._page = self._write_feedback(student)

    def _output(self, student: str, notebook: str) -> str:
        return self._page


class GradesExport(ExportPlugin):
    """`nbgrader export` writes the same grades.csv as `reglab export`."""

    def export(self, gradebook: Gradebook) -> None:
        app: Any = self.parent
        name = next(iter(self.assignment), LAB)
        assignment = Assignment(app.coursedir, name, app.config)
        try:
            with assignment.lock(), Grader(assignment) as grader:
                marks = Marks(grader)
                grades = marks.grades(map(str, self.student) if self.student else None)
                path = Path(self.to or "grades.csv")
                write_grades(path, marks.items, refreshed(assignment, grades))
        except LabError as error:
            app.fail("%s", error)
