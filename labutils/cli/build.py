"""`reglab build`."""

from typing import Annotated

import typer

from labutils.assignment import Assignment
from labutils.cli.console import progress, say, short
from labutils.cli.options import AssignmentName, chosen
from labutils.errors import LabError


def command(
    check: Annotated[
        bool, typer.Option("--check", help="Only fail if they are out of date.")
    ] = False,
    assignment: AssignmentName = None,
) -> None:
    """Make release/, solutions/ and the students' zip from source/."""
    (_check if check else build)(chosen(assignment))


def build(assignment: Assignment, solutions: bool = True) -> None:
    from labutils.authoring import build as building

    with assignment.lock(), progress("Building"):
        archive = building.build(assignment, solutions)
    say(f"The model answers earn every automatic point. Give students {short(archive)}.")


def _check(assignment: Assignment) -> None:
    from labutils.authoring.build import drifted

    if paths := drifted(assignment):
        names = ", ".join(map(short, paths))
        raise LabError(f"These do not match source/: {names}. Run `reglab build`.")
    say("release/ and solutions/ match source/.")
