"""The commands that deal with a class's work, and what they tell the instructor."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from labutils.cli.console import listing, progress, say, short
from labutils.course import collect as collecting
from labutils.course import sheets
from labutils.course.export import write_grades
from labutils.course.feedback import PAGE, refreshed
from labutils.course.marks import Marks
from labutils.course.report import write_report
from labutils.course.standing import Standing, Status
from labutils.errors import LabError
from labutils.grading.assignment import Assignment
from labutils.grading.grader import Grader


def collect(
    assignment: Assignment, path: Path, times: Path | None = None, zone: str | None = None
) -> None:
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


def grade(
    assignment: Assignment,
    students: list[str] | None = None,
    *,
    force: bool = False,
    jobs: int = 0,
    trust: bool = False,
) -> None:
    everyone = assignment.submitters()
    if unknown := set(students or ()) - set(everyone):
        raise LabError(f"There is no submission from {', '.join(sorted(unknown))}.")
    if not everyone:
        where = short(assignment.submitted("STUDENT"))
        raise LabError(f"There is nothing to grade in {where}. Run `reglab collect` first.")
    students = list(dict.fromkeys(students or everyone))
    with assignment.lock(), Grader(assignment, trust=trust, jobs=jobs) as grader:
        marks = Marks(grader)
        due = students if force else grader.outdated(students)
        with progress("Grading") as advance:
            for done, _ in enumerate(grader.grade(due), 1):
                advance(done, len(due))
        say(f"Graded {len(due)}; {len(students) - len(due)} unchanged.")
        _summarise(marks, refreshed(assignment, marks.standings(students)))
    say(f"Feedback is in {short(assignment.feedback('STUDENT') / PAGE)}.")


def report(assignment: Assignment) -> None:
    path = assignment.root / "report.html"
    with _current(assignment) as (marks, standings):
        write_report(path, marks.items, standings)
    say(f"Wrote {short(path)}.")


def export(assignment: Assignment, output: Path) -> list[Standing]:
    with _current(assignment) as (marks, standings):
        write_grades(output, marks.items, standings)
        _summarise(marks, standings)
    say(f"Wrote {short(output)}.")
    return standings


def export_into(assignment: Assignment, sheet: Path, output: Path, column: str | None) -> None:
    with _current(assignment) as (marks, standings):
        result = sheets.fill(sheet, output, standings, assignment.name, column)
        _summarise(marks, standings)
    say(f"Filled in {result.filled} marks under “{result.column}” in {short(output)}.")
    listing("Not filled in:", result.blank)
    listing("Graded, but not in the sheet:", ((name, "no row") for name in result.unmatched))
    for note in result.notes:
        say(note)


@contextmanager
def _current(assignment: Assignment) -> Iterator[tuple[Marks, list[Standing]]]:
    """Read the marks as they are now, refreshing the feedback pages on the way."""
    with assignment.lock(), Grader(assignment) as grader:
        marks = Marks(grader)
        with progress("Reading marks"):
            standings = list(refreshed(assignment, marks.standings()))
        yield marks, standings


def _summarise(marks: Marks, standings: Iterable[Standing]) -> None:
    counts: Counter[Status] = Counter()
    attention: list[tuple[str, str]] = []
    remarks: list[tuple[str, str]] = []
    for standing in standings:
        counts[standing.status] += 1
        if standing.note:
            rows = attention if standing.status is Status.NEEDS_ATTENTION else remarks
            rows.append((standing.student_id, standing.note))
    say(", ".join(f"{counts[s]} {s}" for s in Status if counts[s]) or "There are no students yet.")
    listing("Needs attention:", attention)
    listing("Worth knowing:", remarks)
    unknown = ((name, "no such student") for name in marks.unknown_extensions())
    listing("Check c.Deadline.extensions:", unknown)
