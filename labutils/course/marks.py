"""Reading each student's standing from the gradebook, with late penalties brought up to date."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import timedelta

from nbgrader.api import Student
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import select
from traitlets import TraitError

from labutils.course.deadline import DAY, Deadline
from labutils.course.origin import Origin, read_origin
from labutils.course.standing import Line, Standing, Status
from labutils.errors import LabError
from labutils.grading.grader import Grader
from labutils.grading.items import ungraded_items
from labutils.grading.ledger import Entry
from labutils.grading.record import read_record
from labutils.grading.results import Item, State


class Marks:
    def __init__(self, grader: Grader) -> None:
        self._grader, self.assignment = grader, grader.assignment
        self.items = [item for m in grader.masters for item in ungraded_items(m).values()]
        self.max_score = sum(item.points for item in self.items)
        config, gradebook = self.assignment.config, grader.ledger.gradebook
        try:
            self._deadline = Deadline(config=config)
            self._penalties = AssignLatePenalties(config=config).plugin_class(config=config)
        except TraitError as error:
            raise LabError(f"nbgrader_config.py has an error: {error}") from None
        stored = gradebook.find_assignment(self.assignment.name)
        self._due = self._deadline.due_time() or stored.duedate
        roster = gradebook.db.execute(select(Student.id, Student.first_name, Student.last_name))
        self._names = {student: " ".join(filter(None, names)) for student, *names in roster}

    def standings(self, students: Iterable[str] | None = None) -> Iterator[Standing]:
        """Yield these students; by default, everyone who handed in or is on nbgrader's roster."""
        if students is None:
            students = sorted({*self.assignment.submitters(), *self._names})
        return map(self._standing, students)

    def unknown_extensions(self) -> list[str]:
        """Return the ids in c.Deadline.extensions that match nobody: a slip would cost marks."""
        unknown = set(map(str, self._deadline.extensions)) - set(self._names)
        for student in self.assignment.submitters() if unknown else ():
            unknown -= {student, read_origin(self.assignment, student).lms_id}
        return sorted(unknown)

    def _standing(self, student: str) -> Standing:
        origin = read_origin(self.assignment, student)
        origin = replace(origin, name=origin.name or self._names.get(student, ""))
        nothing = Standing(student, Status.MISSING, self.max_score, origin=origin)
        if not self.assignment.submitted(student).is_dir():
            return nothing
        record, entry = read_record(self.assignment, student), self._grader.ledger.read(student)
        stale = self._grader.why_stale(student, record, entry)
        if stale or not record or not entry:
            note = f"{stale}; run `reglab grade`"
            return replace(nothing, status=Status.NEEDS_ATTENTION, note=note)
        lines = tuple(_line(item, entry) for item in record.items)
        # A marker can settle an unreadable notebook by marking all of it by hand.
        unsettled = {
            x.item.notebook for x in lines if x.waiting and x.item.state is State.NOT_GRADED
        }
        problems = {name: why for name, why in record.problems.items() if name in unsettled}
        found = replace(
            nothing, lines=lines, problems=problems, repairs=(*origin.notes, *record.notes)
        )
        if problems:
            note = "; ".join(dict.fromkeys(problems.values()))
            return replace(found, status=Status.NEEDS_ATTENTION, note=note)
        seconds_late = self._seconds_late(student, origin, entry)
        penalty = self._charge(student, entry, lines, seconds_late)
        notes = [f"{name} was not handed in" for name in record.absent]
        if seconds_late and not (entry.submission.timestamp and self._due):
            notes.append("the LMS says that it was late, but not by how much: counted as one day")
        if changed := [line.item.name for line in lines if line.waiting and line.by_hand]:
            notes.append(f"changed since it was marked: {', '.join(changed)}")
        return replace(
            found,
            status=Status.NEEDS_MARKING if any(line.waiting for line in lines) else Status.GRADED,
            score=round(sum(line.score or 0 for line in lines) - penalty, 2),
            note="; ".join(notes),
            days_late=math.ceil(seconds_late / DAY),
            penalty=penalty,
        )

    def _seconds_late(self, student: str, origin: Origin, entry: Entry) -> float:
        extension = self._deadline.extension(student, origin.lms_id) or entry.submission.extension
        if entry.submission.timestamp and self._due:
            late = entry.submission.timestamp - self._due - (extension or timedelta())
            return max(0, late.total_seconds())
        # Only the fact of lateness is known, so assume the least that it could be.
        return 1 if origin.late and not extension else 0

    def _charge(self, student: str, entry: Entry, lines: tuple[Line, ...], seconds: float) -> float:
        """The penalty depends on manual marks too, so it is worked out afresh each time."""
        penalties = {}
        for notebook in entry.notebooks if seconds else ():
            score = sum(line.score or 0 for line in lines if line.item.notebook == notebook)
            penalty = self._penalties.late_submission_penalty(student, score, seconds) or 0
            penalties[notebook] = min(max(penalty, 0), score)
        self._grader.ledger.set_penalties(entry, penalties)
        return sum(penalties.values())


def _line(item: Item, entry: Entry) -> Line:
    grade = entry.grades[item.key]
    by_hand = grade.manual_score is not None
    # The points may have been lowered since the mark was given.
    score = min(grade.manual_score, item.points) if by_hand else grade.auto_score
    comments = (entry.comments.get(f"{item.notebook}/{cell}") for cell in item.answer_cells)
    return Line(
        item,
        None if score is None else score + (grade.extra_credit or 0),
        waiting=score is None or grade.needs_manual_grade,
        by_hand=by_hand,
        comment="\n\n".join(row.manual_comment for row in comments if row and row.manual_comment),
    )
