"""`reglab export`."""

from pathlib import Path
from typing import Annotated

import typer

from labutils.assignment import Assignment
from labutils.cli.console import listing, say, short
from labutils.cli.options import AssignmentName, chosen
from labutils.cli.summary import current_marks, summarise


def command(
    into: Annotated[
        Path | None, typer.Option(help="The grade file from your LMS, to fill in.")
    ] = None,
    output: Annotated[Path | None, typer.Option(help="The file to write.")] = None,
    column: Annotated[str | None, typer.Option(help="The column of --into to fill in.")] = None,
    out_of: Annotated[
        float | None, typer.Option(help="The points that were set, if not the whole assignment.")
    ] = None,
    assignment: AssignmentName = None,
) -> None:
    """Write grades.csv, or with --into the marks in your LMS's own grade file."""
    if into and not output:
        raise typer.BadParameter("--into needs --output, the name for the filled copy.")
    if (column or out_of is not None) and not into:
        raise typer.BadParameter("--column and --out-of need --into.")
    opened = chosen(assignment)
    if into and output:
        export_into(opened, into, output, column, out_of)
    else:
        export(opened, output or opened.own_file("grades.csv"))


def export(assignment: Assignment, output: Path) -> None:
    from labutils.lms.groups import for_each_member
    from labutils.reports.grades_csv import write_grades

    with current_marks(assignment) as (marks, grades):
        members = for_each_member(assignment, grades)
        write_grades(output, marks.items, members)
        summarise(marks, grades)
    graded = {grade.student_id for grade in grades if grade.status != "missing"}
    unplaced = [m for m in members if m.student_id not in graded and not m.identity.shared_from]
    listing("Given no group's mark:", ((m.student_id, m.note) for m in unplaced if m.note))
    say(f"Wrote {short(output)}.")


def export_into(
    assignment: Assignment,
    sheet: Path,
    output: Path,
    column: str | None,
    out_of: float | None = None,
) -> None:
    from labutils.lms import roster
    from labutils.lms.filling import fill
    from labutils.lms.sheets.sheet import Wanted

    with current_marks(assignment) as (marks, grades):
        wanted, people = Wanted(assignment.name, column), roster.stored(assignment)
        result = fill(sheet, output, grades, wanted, people=people, out_of=out_of)
        summarise(marks, grades)
    say(f"Filled in {result.filled} marks under “{result.column}” in {short(output)}.")
    listing("Not filled in:", result.blank)
    listing("Graded, but not in the sheet:", ((name, "no row") for name in result.unmatched))
    for note in result.notes:
        say(note)
