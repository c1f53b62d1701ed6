"""`reglab collect`."""

from pathlib import Path
from typing import Annotated

import typer

from labutils.assignment import Assignment
from labutils.cli.console import listing, progress, say
from labutils.cli.options import AssignmentName, chosen
from labutils.errors import LabError


def command(
    path: Annotated[Path, typer.Argument(help="A Canvas or Moodle zip, or a folder of work.")],
    times: Annotated[
        Path | None, typer.Option(help="Moodle's grading worksheet, for the times of submission.")
    ] = None,
    zone: Annotated[
        str | None, typer.Option(help="The worksheet's time zone, such as Europe/London.")
    ] = None,
    assignment: AssignmentName = None,
) -> None:
    """Put a download into submitted/. Collecting again keeps earlier attempts."""
    collect(chosen(assignment), path, times, zone)


def collect(
    assignment: Assignment, path: Path, times: Path | None = None, zone: str | None = None
) -> None:
    from labutils.lms import collect as collecting

    with assignment.lock(), progress("Collecting") as advance:
        result = collecting.collect(assignment, path, advance, times=times, zone=zone)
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
