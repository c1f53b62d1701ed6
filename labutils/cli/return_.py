"""`reglab return`."""

from pathlib import Path
from typing import Annotated

import typer

from labutils.assignment import Assignment
from labutils.cli.console import listing, say, short
from labutils.cli.options import AssignmentName, chosen
from labutils.cli.summary import current_marks
from labutils.errors import LabError


def command(
    output: Annotated[
        Path, typer.Option(help="The zip to write; or a folder, unless for Canvas or Moodle.")
    ],
    unfinished: Annotated[
        bool, typer.Option("--unfinished", help="Include students whose marking is not finished.")
    ] = False,
    groups: Annotated[
        Path | None, typer.Option(help="Moodle's worksheet or a roster, if collect had neither.")
    ] = None,
    no_groups: Annotated[
        bool, typer.Option("--no-groups", help="For Moodle: everyone handed in alone.")
    ] = False,
    assignment: AssignmentName = None,
) -> None:
    """Pack the feedback pages for the LMS that the work came from."""
    return_feedback(
        chosen(assignment), output, unfinished=unfinished, groups=groups, no_groups=no_groups
    )


def return_feedback(
    assignment: Assignment,
    output: Path,
    *,
    unfinished: bool = False,
    groups: Path | None = None,
    no_groups: bool = False,
) -> None:
    from labutils.lms import roster
    from labutils.lms.returning import pack_feedback

    people = roster.combined(roster.stored(assignment), roster.read(groups) if groups else [])
    with current_marks(assignment) as (_, grades):
        result = pack_feedback(
            assignment, grades, output, people, unfinished=unfinished, no_groups=no_groups
        )
    listing("Held back:", result.held_back)
    if not result.students:
        raise LabError("No page is ready to go back, so nothing was written. See above.")
    say(f"Wrote feedback for {len(result.students)} students to {short(output)}.")
    if result.system.feedback_upload:
        say(f"In {result.system.title}, give it to {result.system.feedback_upload}.")
