"""`reglab collect`."""

from pathlib import Path
from typing import Annotated

import typer

from labutils.assignment import Assignment
from labutils.cli.console import listing, progress, say
from labutils.cli.options import AssignmentName, chosen
from labutils.errors import LabError


def command(
    path: Annotated[Path, typer.Argument(help="The LMS's zip, or a folder of work.")],
    times: Annotated[
        Path | None, typer.Option(help="Moodle's grading worksheet, for the times of submission.")
    ] = None,
    zone: Annotated[
        str | None, typer.Option(help="The zone of the LMS's times, such as Europe/London.")
    ] = None,
    groups: Annotated[
        Path | None, typer.Option(help="Who is in which group: a roster, or Moodle's worksheet.")
    ] = None,
    assignment: AssignmentName = None,
) -> None:
    """Put a download into submitted/. Collecting again keeps earlier attempts."""
    collect(chosen(assignment), path, times, zone, groups)


def collect(
    assignment: Assignment,
    path: Path,
    times: Path | None = None,
    zone: str | None = None,
    groups: Path | None = None,
) -> None:
    from labutils.grading.store.lms_identity import name_students
    from labutils.lms import collecting

    with assignment.lock(), progress("Collecting") as advance:
        result = collecting.collect(
            assignment, path, advance, times=times, zone=zone, groups=groups
        )
        name_students(assignment, result.students)
    say(
        f"Collected {len(result.students)} students: {len(result.new)} new, "
        f"{len(result.updated)} updated, {len(result.unchanged)} unchanged."
    )
    listing("Left out:", result.left_out)
    for note in result.notes:
        say(note)
    listing("Not placed:", result.unplaced)
    if result.unplaced:
        raise LabError("Some files could not be placed, and may be someone's work. See above.")
