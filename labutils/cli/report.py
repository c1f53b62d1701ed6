"""`reglab report`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from labutils.assignment import Assignment
from labutils.cli.console import progress, say, short
from labutils.cli.options import AssignmentName, chosen
from labutils.cli.summary import Grades, current_marks


def command(
    earlier: Annotated[
        list[Path] | None,
        typer.Option(metavar="FOLDER", help="An earlier class's notebooks, to look for copies of."),
    ] = None,
    assignment: AssignmentName = None,
) -> None:
    """Write report.html: who needs attention, common mistakes, possible copying, the class list."""
    report(chosen(assignment), earlier or ())


def report(assignment: Assignment, earlier: Sequence[Path] = ()) -> None:
    from labutils.lms.groups import for_each_member
    from labutils.reports.class_report import write_report
    from labutils.reports.copying.finding import find_copying
    from labutils.reports.copying.texts import earlier_texts, student_texts
    from labutils.reports.student_grade import Status

    path, texts = assignment.own_file("report.html"), []

    def keeping_texts(grades: Grades) -> Grades:
        for grade in grades:
            texts.extend(student_texts(grade))
            yield grade

    with current_marks(assignment, keeping_texts) as (marks, grades):
        # A group's work counts once, so its members are listed only if they get no mark from it.
        members = [g for g in for_each_member(assignment, grades) if not g.identity.shared_from]
        handed_in = [grade for grade in grades if grade.status is not Status.MISSING]
        grades = list({grade.student_id: grade for grade in handed_in + members}.values())
        with progress("Looking for copying"):
            for folder in earlier:
                texts += earlier_texts(folder, marks.masters, assignment)
            copying = find_copying(texts, marks.masters) if marks.masters else None
        write_report(path, assignment, marks.items, grades, copying)
    if copying:
        say(f"Possible copying, for you to read: {len(copying)} listed.")
    say(f"Wrote {short(path)}.")
