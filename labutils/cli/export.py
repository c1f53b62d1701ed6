"""`reglab export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from labutils.assignment import Assignment
from labutils.cli.console import listing, say, short
from labutils.cli.options import AssignmentName, chosen
from labutils.cli.summary import current_marks, summarise

if TYPE_CHECKING:
    from labutils.reports.student_grade import StudentGrade


def command(
    into: Annotated[
        Path | None, typer.Option(help="Your Canvas gradebook or Moodle worksheet, to fill in.")
    ] = None,
    output: Annotated[Path | None, typer.Option(help="The file to write.")] = None,
    column: Annotated[str | None, typer.Option(help="The column of --into to fill in.")] = None,
    assignment: AssignmentName = None,
) -> None:
    """Write grades.csv, or with --into a filled copy of your LMS's own gradebook file."""
    if into and not output:
        raise typer.BadParameter("--into needs --output, the name for the filled copy.")
    if column and not into:
        raise typer.BadParameter("--column needs --into.")
    opened = chosen(assignment)
    if into and output:
        export_into(opened, into, output, column)
    else:
        export(opened, output or opened.own_file("grades.csv"))


def export(assignment: Assignment, output: Path) -> list["StudentGrade"]:
    from labutils.reports.grades_csv import write_grades

    with current_marks(assignment) as (marks, grades):
        write_grades(output, marks.items, grades)
        summarise(marks, grades)
    say(f"Wrote {short(output)}.")
    return grades


def export_into(assignment: Assignment, sheet: Path, output: Path, column: str | None) -> None:
    from labutils.lms import sheets

    with current_marks(assignment) as (marks, grades):
        result = sheets.fill(sheet, output, grades, assignment.name, column)
        summarise(marks, grades)
    say(f"Filled in {result.filled} marks under “{result.column}” in {short(output)}.")
    listing("Not filled in:", result.blank)
    listing("Graded, but not in the sheet:", ((name, "no row") for name in result.unmatched))
    for note in result.notes:
        say(note)
