"""`reglab report`."""

from labutils.assignment import Assignment
from labutils.cli.console import say, short
from labutils.cli.options import AssignmentName, chosen
from labutils.cli.summary import current_marks


def command(assignment: AssignmentName = None) -> None:
    """Write report.html for the class."""
    report(chosen(assignment))


def report(assignment: Assignment) -> None:
    from labutils.reports.class_report import write_report

    path = assignment.own_file("report.html")
    with current_marks(assignment) as (marks, grades):
        write_report(path, marks.items, grades)
    say(f"Wrote {short(path)}.")
