"""`reglab explain`."""

from typing import Annotated

import typer

from labutils.assignment import Assignment
from labutils.cli.console import say
from labutils.cli.options import AssignmentName, chosen
from labutils.errors import LabError


def command(
    student: Annotated[str, typer.Argument(help="Their id, or enough of their id or name.")],
    exercise: Annotated[str, typer.Argument(help="Its name, as in grades.csv.")],
    assignment: AssignmentName = None,
) -> None:
    """Show why an exercise got its mark: the failing call, its result and what was expected."""
    say(explain(chosen(assignment), student, exercise))


def explain(assignment: Assignment, student: str, exercise: str) -> str:
    from labutils.course.marks import Marks
    from labutils.reports.explanation import explanation

    with Marks(assignment) as marks:
        (grade,) = marks.grades([_meant(student, marks.students)])
    return explanation(grade, exercise)


def _meant(typed: str, names: dict[str, str]) -> str:
    if typed in names:
        return typed
    words = typed.casefold().replace(",", " ").split()
    found = [s for s, name in names.items() if all(w in f"{s} {name}".casefold() for w in words)]
    if not found:
        raise LabError(f"There is no student {typed}. The ids are the folders in submitted/.")
    if len(found) > 1:
        more = ", and others" * (len(found) > 10)
        raise LabError(f"Several students fit {typed}: {', '.join(found[:10])}{more}.")
    return found[0]
