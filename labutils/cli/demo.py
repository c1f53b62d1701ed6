"""`reglab demo`: the instructor's week, on a sample class."""

from pathlib import Path
from typing import Annotated

import typer

from labutils.cli.build import build
from labutils.cli.collect import collect
from labutils.cli.console import console, say, short
from labutils.cli.export import export_into
from labutils.cli.grade import grade
from labutils.cli.report import report
from labutils.cli.summary import current_marks


def command(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("reglab-demo"),
) -> None:
    """Take a sample class from a Canvas download to a filled gradebook, in a folder of its own."""
    from rich.table import Table

    from labutils.reports.grades_csv import write_grades
    from labutils.reports.student_grade import points
    from labutils.sample import demo, downloads
    from labutils.sample.marker import mark_written_answers
    from labutils.sample.written import lines_earned

    _step(f"reglab init {folder}")
    assignment = demo.demo_course(folder)
    root = assignment.root
    say("Every student here is simulated.")

    _step("reglab build  (leaving out solutions/, to save time)")
    build(assignment, solutions=False)
    people = demo.uploads(assignment)
    downloads.write_canvas_zip(root / "submissions.zip", people)
    downloads.write_canvas_gradebook(root / "canvas.csv", people, maximum=100)

    _step("reglab collect submissions.zip")
    collect(assignment, root / "submissions.zip")

    _step("reglab grade")
    grade(assignment, trust=True)

    _step("reglab mark  (there you would mark the written answers; most get sample marks here)")
    students = assignment.submitters()
    unmarked = [s for s in students if "truncated" in s or "stripped" in s]
    mark_written_answers(assignment, unmarked, judge=lines_earned)

    _step("reglab report")
    report(assignment)

    _step("reglab export --into canvas.csv --output canvas-filled.csv")
    export_into(assignment, root / "canvas.csv", root / "canvas-filled.csv", None)

    _step("reglab export  (grades.csv, in brief)")
    with current_marks(assignment) as (marks, grades):
        write_grades(root / "grades.csv", marks.items, grades)
    table = Table("Student", "Status", "Automatic", "Late penalty", "Score", box=None)
    for s in grades:
        table.add_row(
            s.student_id, s.status, *map(points, (s.auto_score, s.penalty or None, s.score))
        )
    console.print("", table, "", sep="\n")
    weak = next(student for student in students if "weak" in student)
    say(f"Open {short(root / 'report.html')}")
    say(f"and  {short(assignment.feedback(weak) / 'feedback.html')}")


def _step(text: str) -> None:
    say(f"\n{text}", "bold")
