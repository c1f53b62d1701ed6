"""`reglab grade`."""

from itertools import chain
from typing import Annotated

import typer

from labutils.assignment import Assignment
from labutils.cli.console import progress, say, short
from labutils.cli.options import AssignmentName, chosen
from labutils.errors import LabError
from labutils.grading.execution.head_start import give_head_start


def command(
    student: Annotated[list[str] | None, typer.Option(help="Only this student id.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Regrade unchanged work too.")] = False,
    jobs: Annotated[int, typer.Option(min=0, help="Workers; 0 for one per processor.")] = 0,
    trust: Annotated[
        bool,
        typer.Option(
            "--trust-submissions",
            help="Where this system cannot confine students' code, run it with all your rights.",
        ),
    ] = False,
    assignment: AssignmentName = None,
) -> None:
    """Grade what has changed in submitted/, and bring every feedback page up to date."""
    give_head_start(
        "labutils.cli",
        "labutils.grading.execution.workers",
        "labutils.grading.scoring.submission_grader",
        "labutils.exercises.marking",
        "scipy.stats",
    )
    grade(chosen(assignment), student, force=force, jobs=jobs, trust=trust)


def grade(
    assignment: Assignment,
    students: list[str] | None = None,
    *,
    force: bool = False,
    jobs: int = 0,
    trust: bool = False,
) -> None:
    from labutils.cli.summary import summarise
    from labutils.course.charging import charged
    from labutils.course.lateness import Lateness
    from labutils.course.marks import Marks
    from labutils.grading.grader import Grader
    from labutils.marking.schemes import follow_schemes
    from labutils.reports.feedback import PAGE, refreshed
    from labutils.reports.student_grade import in_brief

    everyone = assignment.submitters()
    if unknown := set(students or ()) - set(everyone):
        raise LabError(f"There is no submission from {', '.join(sorted(unknown))}.")
    if not everyone:
        where = short(assignment.submitted("STUDENT"))
        raise LabError(f"There is nothing to grade in {where}. Run `reglab collect` first.")
    students = list(dict.fromkeys(students or everyone))
    with assignment.lock(), Grader(assignment, trust=trust, jobs=jobs) as grader:
        due = students if force else grader.outdated(students)
        if due:
            Lateness(assignment, None, ()).require_valid()
        ready, grades = chain(grader.grade(due), set(students).difference(due)), []
        with progress("Grading") as advance:
            # Marks can be read once one student has some. Pages are written as the rest come.
            ready = chain([next(ready)], ready)
            with Marks(assignment, grader.masters) as marks:
                changed = follow_schemes(marks.gradebook, assignment.name, grader.masters)
                for each in in_brief(refreshed(assignment, charged(marks, ready))):
                    grades.append(each)
                    advance(len(grades), len(students))
        say(f"Graded {len(due)}; {len(students) - len(due)} unchanged.")
        for question in changed:
            say(f"The mark scheme of {question} has gained or lost a line: see `reglab mark`.")
        summarise(marks, sorted(grades, key=lambda each: each.student_id))
    say(f"Feedback is in {short(assignment.feedback('STUDENT') / PAGE)}.")
