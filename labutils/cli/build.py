"""`reglab build`."""

from typing import Annotated

import typer

from labutils.assignment import Assignment
from labutils.cli.console import listing, progress, say, short
from labutils.cli.options import AssignmentName, chosen
from labutils.errors import LabError

_DISAGREE = "These lines disagree with the masters:"


def command(
    check: Annotated[
        bool, typer.Option("--check", help="Only fail if they are out of date.")
    ] = False,
    assignment: AssignmentName = None,
) -> None:
    """Make release/, solutions/, notes/ and the students' zip from source/."""
    (_check if check else build)(chosen(assignment))


def build(assignment: Assignment, solutions: bool = True) -> None:
    from labutils.authoring import stamp

    with assignment.lock(), progress("Building"):
        if (remarks := stamp.remarks_if_unchanged(assignment)) is None:
            from labutils.authoring import build as building
            from labutils.authoring.consistency import disagreements

            built_from = stamp.inputs(assignment)
            release = building.build(assignment, solutions)
            remarks = {
                "Left out of the release:": list(release.left_out.items()),
                _DISAGREE: disagreements(assignment, release.masters),
            }
            stamp.write_stamp(assignment, built_from if solutions else "", remarks)
    for heading, rows in remarks.items():
        listing(heading, rows)
    say(f"The model answers earn every automatic point. Give students {short(assignment.archive)}.")


def _check(assignment: Assignment) -> None:
    from labutils.authoring.build import drifted
    from labutils.authoring.consistency import disagreements
    from labutils.authoring.release import student_files

    release = student_files(assignment)
    if paths := drifted(assignment, release):
        names = ", ".join(map(short, paths))
        raise LabError(f"These do not match source/: {names}. Run `reglab build`.")
    if lines := disagreements(assignment, release.masters):
        listing(_DISAGREE, lines)
        raise LabError("Mend the lines above, then run `reglab build`.")
    say("release/ and solutions/ match source/.")
