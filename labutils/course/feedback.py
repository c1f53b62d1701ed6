"""One self-contained page for each student."""

from collections.abc import Iterable, Iterator

from labutils.course.pages import render
from labutils.course.standing import Standing, Status
from labutils.files import write_whole
from labutils.grading.assignment import Assignment

PAGE = "feedback.html"


def write_feedback(assignment: Assignment, standing: Standing) -> str:
    """Write the student's page, and return it."""
    folder = assignment.feedback(standing.student_id)
    page = render("feedback.html", standing=standing)
    # nbgrader's exchange wants the page under each notebook's name, and those must not go stale.
    for path in {folder / PAGE, *folder.glob("*.html")}:
        write_whole(path, page)
    return page


def refreshed(assignment: Assignment, standings: Iterable[Standing]) -> Iterator[Standing]:
    """Pass standings through, bringing each one's page up to date with the gradebook."""
    for standing in standings:
        if standing.status is not Status.MISSING:
            write_feedback(assignment, standing)
        yield standing
