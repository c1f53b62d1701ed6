"""What nbgrader_config.py names, so that nbgrader's own commands and buttons use the lab's parts.

The grader and the feedback go in as exporters rather than preprocessors: nbgrader has already
skipped a renamed notebook, or failed on a damaged one, before any preprocessor runs.
"""

import contextlib
import shutil
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter
from nbgrader.api import Gradebook
from nbgrader.converters import NbGraderException
from nbgrader.plugins import CsvExportPlugin, ExportPlugin

from labutils.assignment import Assignment, assignments_in
from labutils.authoring.release import notebooks_in, publish, student_files
from labutils.course.charging import charged
from labutils.course.folder import open_assignments
from labutils.course.marks import Marks
from labutils.errors import LabError
from labutils.grading.grader import Grader
from labutils.grading.master import Master
from labutils.grading.master_reader import read_masters
from labutils.grading.spec_reader import OtherLanguage, require_python
from labutils.lms.groups import for_each_member
from labutils.reports.feedback import refreshed, write_feedback
from labutils.reports.grades_csv import write_grades
from labutils.reports.student_grade import in_brief

Resources = dict[str, Any]


def add_kit(notebooks: list[str], **_: object) -> None:
    """Finish what `generate_assignment` has just made, as `reglab build` would have."""
    source = Path(notebooks[0]).parent.resolve()
    made = None
    try:
        (made,) = (a for a in open_assignments(Path.cwd()) if a.source.resolve() == source)
        publish(made, student_files(made, notebooks_in(made.release)))
    except Exception as error:
        # What nbgrader has copied may hold an answer, and it takes no notice of an Exception.
        if made:
            shutil.rmtree(made.release, ignore_errors=True)
            made.archive.unlink(missing_ok=True)
        raise SystemExit(f"The release could not be finished: {error}") from error


class _PerStudent(Exporter):
    """nbgrader asks for one notebook at a time, but the lab's parts work on a whole submission."""

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._converter = arguments["parent"]
        coursedir = self._converter.coursedir
        self._assignment = Assignment(coursedir, coursedir.assignment_id, self._converter.config)
        self._student = None
        self._masters: list[Master] = []
        with self._locked():
            self._prepare()

    def from_filename(
        self, filename: str, resources: Resources | None = None, **_: Any
    ) -> tuple[Any, Resources]:
        resources = {**(resources or {}), "output_extension": self.file_extension}
        student = resources["nbgrader"]["student"]
        if student != self._student:
            with self._locked():
                self._process(student)
            self._student = student
        return self._output(student, Path(filename).name), resources

    def _prepare(self) -> None:
        raise NotImplementedError

    def _process(self, student: str) -> None:
        raise NotImplementedError

    def _output(self, student: str, notebook: str) -> str:
        raise NotImplementedError

    def _write_feedback(self, student: str) -> str:
        with Marks(self._assignment, self._masters) as marks:
            (grade,) = charged(marks, [student])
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

    def _prepare(self) -> None:
        """Refuse now, if at all, before nbgrader clears away the last run's results."""
        assignment, folders = self._assignment, self._converter.assignments
        self._grader = Grader(assignment, jobs=1)
        self._masters = self._grader.masters
        self._grader.require_confinement()
        self._grader.verify()
        self._grader.register()
        # Ask for the masters' names, whatever the student called their files, or wherever put them.
        for student in assignment.submitters():
            if fnmatchcase(student, self._converter.coursedir.student_id):
                folders.setdefault(str(assignment.submitted(student)), [])
        for folder, notebooks in folders.items():
            notebooks[:] = [str(Path(folder, master.filename)) for master in self._masters]

    def _process(self, student: str) -> None:
        list(self._grader.grade([student]))
        self._write_feedback(student)
        # Formgrader lives on, so leave no workers or connections behind in it.
        if str(self._assignment.submitted(student)) == max(self._converter.assignments):
            self._grader.close()

    def _output(self, student: str, notebook: str) -> str:
        return (self._assignment.autograded(student) / notebook).read_text(encoding="utf-8")


class SafeFeedback(_PerStudent):
    def __init__(self, **arguments: Any) -> None:
        super().__init__(file_extension=".html", **arguments)

    def _prepare(self) -> None:
        self._masters = read_masters(self._assignment.source, self._assignment.config)
        require_python(self._assignment, self._masters)

    def _process(self, student: str) -> None:
        self._page = self._write_feedback(student)

    def _output(self, student: str, notebook: str) -> str:
        return self._page


class GradesExport(ExportPlugin):
    """`nbgrader export` writes the same file for each assignment as `reglab export` does."""

    def export(self, gradebook: Gradebook) -> None:
        app: Any = self.parent
        every = assignments_in(app.coursedir, app.config)
        chosen = [a for a in every if not self.assignment or a.name in map(str, self.assignment)]
        try:
            if unknown := set(map(str, self.assignment)) - {a.name for a in every}:
                raise LabError(f"There is no assignment {min(unknown)} in source/.")
            for assignment in chosen:
                path = Path(self.to) if self.to else Path(assignment.own_file("grades.csv").name)
                if self.to and len(chosen) > 1:
                    path = path.with_stem(f"{path.stem}-{assignment.name}")
                self._export(assignment, path, gradebook)
                self.log.info("Exported %s to %s", assignment.name, path)
        except LabError as error:
            app.fail("%s", error)

    def _export(self, assignment: Assignment, path: Path, gradebook: Gradebook) -> None:
        with assignment.lock(), Marks(assignment) as marks:
            try:
                require_python(assignment, marks.masters)
            except OtherLanguage:  # so stock nbgrader graded it
                stock = CsvExportPlugin(
                    to=str(path), assignment=[assignment.name], student=self.student
                )
                stock.export(gradebook)
            else:
                grades = marks.grades(map(str, self.student) if self.student else None)
                grades = in_brief(refreshed(assignment, grades))
                write_grades(path, marks.items, for_each_member(assignment, grades))
