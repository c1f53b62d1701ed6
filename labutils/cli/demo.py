"""`reglab demo`: the instructor's week, on a sample class."""

from pathlib import Path

from rich.table import Table

from labutils.cli import authoring, steps
from labutils.cli.console import console, say, short
from labutils.course.sample import demo, downloads
from labutils.course.sample.marker import mark_written_answers
from labutils.course.standing import points


def run_demo(folder: Path) -> None:
    _step(f"reglab init {folder}")
    assignment = demo.demo_course(folder)
    root = assignment.root
    say("Every student here is simulated.")

    _step("reglab build  (leaving out solutions/, to save time)")
    authoring.build(assignment, solutions=False)
    people = demo.uploads(assignment)
    downloads.write_canvas_zip(root / "submissions.zip", people)
    downloads.write_canvas_gradebook(root / "canvas.csv", people, maximum=100)

    _step("reglab collect submissions.zip")
    steps.collect(assignment, root / "submissions.zip")

    _step("reglab grade")
    steps.grade(assignment, trust=True)

    _step("(In formgrader you would mark the written answers. Most get sample marks here.)")
    students = assignment.submitters()
    mark_written_answers(assignment, [s for s in students if "truncated" in s or "stripped" in s])

    _step("reglab report")
    steps.report(assignment)

    _step("reglab export --into canvas.csv --output canvas-filled.csv")
    steps.export_into(assignment, root / "canvas.csv", root / "canvas-filled.csv", None)

    _step("reglab export")
    table = Table("Student", "Status", "Automatic", "Late penalty", "Score", box=None)
    for s in steps.export(assignment, root / "grades.csv"):
        table.add_row(
            s.student_id, s.status, *map(points, (s.auto_score, s.penalty or None, s.score))
        )
    console.print("", table, "", sep="\n")
    weak = next(student for student in students if "weak" in student)
    say(f"Open {short(root / 'report.html')}")
    say(f"and  {short(assignment.feedback(weak) / 'feedback.html')}")


def _step(text: str) -> None:
    say(f"\n{text}", "bold")
