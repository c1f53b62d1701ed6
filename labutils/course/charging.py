"""Copying late penalties into the gradebook, for formgrader to show."""

from collections.abc import Iterable, Iterator

from labutils.course.marks import Marks
from labutils.reports.student_grade import StudentGrade


def charged(marks: Marks, students: Iterable[str]) -> Iterator[StudentGrade]:
    """Yield these students' grades, each once its penalties are recorded."""
    for grade in marks.grades(students):
        if marks.rows and grade.score is not None and (entry := marks.rows.read(grade.student_id)):
            marks.rows.set_penalties(entry, grade.penalties)
        yield grade
