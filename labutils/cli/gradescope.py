"""`reglab gradescope`."""

from pathlib import Path
from typing import Annotated

import typer

from labutils.assignment import Assignment
from labutils.cli.console import progress, say, short
from labutils.cli.options import AssignmentName, chosen


def command(
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="The zip to write.")] = None,
    minutes: Annotated[
        int, typer.Option(min=1, help="The autograder's timeout, as set in Gradescope.")
    ] = 10,
    assignment: AssignmentName = None,
    # The bundle's two scripts call these.
    prepare: Annotated[bool, typer.Option(hidden=True)] = False,
    run: Annotated[Path | None, typer.Option(hidden=True)] = None,
) -> None:
    """Write an autograder for Gradescope. It holds the answers, so never give it to students."""
    from labutils.lms.gradescope import running

    course = chosen(assignment)
    if prepare:
        running.prepare(course)
    elif run:
        running.run(course, run)
    else:
        write_bundle(course, output or course.own_file("gradescope.zip"), minutes)


def write_bundle(assignment: Assignment, output: Path, minutes: int = 10) -> None:
    from labutils.errors import LabError
    from labutils.files import write_whole
    from labutils.grading.grader import Grader
    from labutils.lms.gradescope.bundle import bundle
    from labutils.reports.student_grade import points

    given = (assignment.source.parent, assignment.release.parent, assignment.root / "data")
    if any(output.resolve().is_relative_to(folder.resolve()) for folder in given):
        raise LabError(f"The bundle holds the answers, so it cannot go in {short(output.parent)}.")
    with assignment.lock(), progress("Packing"), Grader(assignment, trust=True, jobs=1) as grader:
        grader.verify()
        write_whole(output, bundle(assignment, grader.spec, minutes))
    tests = [master.cells[index] for master in grader.masters for index in master.subjects]
    say(f"Wrote {short(output)}. It holds the answers: give it only to Gradescope.")
    say(f"Set Autograder Points to {points(sum(test.points for test in tests))}.")
