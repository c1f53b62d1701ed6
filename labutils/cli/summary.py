"""Reading the class's marks, and saying how they stand."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from labutils.assignment import Assignment
from labutils.cli.console import listing, progress, say

if TYPE_CHECKING:
    from labutils.course.marks import Marks
    from labutils.reports.student_grade import StudentGrade

Grades = Iterable["StudentGrade"]


@contextmanager
def current_marks(
    assignment: Assignment, through: Callable[[Grades], Grades] = iter
) -> Iterator[tuple["Marks", list["StudentGrade"]]]:
    """Read the marks in brief, refreshing the feedback pages. `through` sees them in full."""
    from labutils.course.marks import Marks
    from labutils.grading.digests import is_behind
    from labutils.reports.feedback import refreshed
    from labutils.reports.student_grade import in_brief

    with assignment.lock(), Marks(assignment) as marks:
        with progress("Reading marks"):
            grades = list(in_brief(through(refreshed(assignment, marks.grades()))))
        yield marks, grades
        if is_behind(assignment, (grade.student_id for grade in grades if grade.lines)):
            say(
                "Code in source/, or reglab itself, has changed since grading. These marks stand "
                "until you run `reglab grade`."
            )


def summarise(marks: "Marks", grades: Grades) -> None:
    from labutils.reports.student_grade import Status

    counts: Counter[Status] = Counter()
    attention: list[tuple[str, str]] = []
    remarks: list[tuple[str, str]] = []
    for grade in grades:
        counts[grade.status] += 1
        if grade.note:
            rows = attention if grade.status is Status.NEEDS_ATTENTION else remarks
            rows.append((grade.student_id, grade.note))
    say(", ".join(f"{counts[s]} {s}" for s in Status if counts[s]) or "There are no students yet.")
    listing("Needs attention:", attention)
    listing("Worth knowing:", remarks)
    for warning in marks.lateness.warnings():
        say(warning)
