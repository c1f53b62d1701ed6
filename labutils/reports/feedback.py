"""One self-contained page for each student."""

from collections.abc import Iterable, Iterator

from labutils.assignment import Assignment
from labutils.files import write_whole
from labutils.reports.pages import render
from labutils.reports.student_grade import Status, StudentGrade

PAGE = "feedback.html"


def write_feedback(assignment: Assignment, grade: StudentGrade) -> str:
    """Write the student's page, and return it."""
    folder = assignment.feedback(grade.student_id)
    page = render("feedback.html", grade=grade)
    # nbgrader's exchange wants the page under each notebook's name, and those must not go stale.
    for path in {folder / PAGE, *folder.glob("*.html")}:
        write_whole(path, page)
    return page


def refreshed(assignment: Assignment, grades: Iterable[StudentGrade]) -> Iterator[StudentGrade]:
    """Pass grades through, bringing each one's page up to date with the gradebook."""
    for grade in grades:
        # Where the marks are out of date, their page stays until the next grading.
        is_new = not (assignment.feedback(grade.student_id) / PAGE).exists()
        if grade.lines or (is_new and grade.status is not Status.MISSING):
            write_feedback(assignment, grade)
        yield grade
