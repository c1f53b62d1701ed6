"""Reading each student's grade from the gradebook, with late penalties brought up to date."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

from nbgrader.api import Student
from sqlalchemy import select

from labutils.course.deadline import DAY
from labutils.course.lateness import Late, Lateness
from labutils.grading.grader import Grader
from labutils.grading.results import QuestionResult, State
from labutils.grading.scoring.wording import ungraded_items
from labutils.grading.store.gradebook_rows import SubmissionRows
from labutils.grading.store.lms_identity import read_identity
from labutils.grading.store.saved_result import read_saved
from labutils.reports.student_grade import QuestionMark, Status, StudentGrade


class Marks:
    def __init__(self, grader: Grader) -> None:
        self._grader, self.assignment = grader, grader.assignment
        self.items = [item for m in grader.masters for item in ungraded_items(m).values()]
        self.max_score = sum(item.points for item in self.items)
        gradebook = grader.rows.gradebook
        roster = gradebook.db.execute(select(Student.id, Student.first_name, Student.last_name))
        self._names = {student: " ".join(filter(None, names)) for student, *names in roster}
        due = gradebook.find_assignment(self.assignment.name).duedate
        self.lateness = Lateness(self.assignment, due, self._names)

    def grades(self, students: Iterable[str] | None = None) -> Iterator[StudentGrade]:
        """Yield these students; by default, everyone who handed in or is on nbgrader's roster."""
        if students is None:
            students = sorted({*self.assignment.submitters(), *self._names})
        return map(self._grade, students)

    def _grade(self, student: str) -> StudentGrade:
        identity = read_identity(self.assignment, student)
        identity = replace(identity, name=identity.name or self._names.get(student, ""))
        nothing = StudentGrade(student, Status.MISSING, self.max_score, identity=identity)
        if not self.assignment.submitted(student).is_dir():
            return nothing
        record, entry = read_saved(self.assignment, student), self._grader.rows.read(student)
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
            nothing, lines=lines, problems=problems, repairs=(*identity.notes, *record.notes)
        )
        if problems:
            note = "; ".join(dict.fromkeys(problems.values()))
            return replace(found, status=Status.NEEDS_ATTENTION, note=note)
        late = self.lateness.of(student, identity, entry, record.version)
        if late.problem:
            return replace(found, status=Status.NEEDS_ATTENTION, note=late.problem)
        penalty = self._charge(student, entry, lines, late)
        notes = [f"{name} was not handed in" for name in record.absent]
        notes += filter(None, [late.note])
        if changed := [line.item.name for line in lines if line.waiting and line.by_hand]:
            notes.append(f"changed since it was marked: {', '.join(changed)}")
        return replace(
            found,
            status=Status.NEEDS_MARKING if any(line.waiting for line in lines) else Status.GRADED,
            score=round(sum(line.score or 0 for line in lines) - penalty, 2),
            note="; ".join(notes),
            days_late=math.ceil(late.seconds / DAY),
            penalty=penalty,
        )

    def _charge(
        self, student: str, entry: SubmissionRows, lines: tuple[QuestionMark, ...], late: Late
    ) -> float:
        """The penalty depends on manual marks too, so it is worked out afresh each time."""
        penalties = {}
        for notebook in entry.notebooks:
            score = sum(line.score or 0 for line in lines if line.item.notebook == notebook)
            penalties[notebook] = self.lateness.penalty(student, score, late)
        self._grader.rows.set_penalties(entry, penalties)
        return sum(penalties.values())


def _line(item: QuestionResult, entry: SubmissionRows) -> QuestionMark:
    grade = entry.grades[item.key]
    by_hand = grade.manual_score is not None
    # The points may have been lowered since the mark was given.
    score = min(grade.manual_score, item.points) if by_hand else grade.auto_score
    comments = (entry.comments.get(f"{item.notebook}/{cell}") for cell in item.answer_cells)
    return QuestionMark(
        item,
        None if score is None else score + (grade.extra_credit or 0),
        waiting=score is None or grade.needs_manual_grade,
        by_hand=by_hand,
        comment="\n\n".join(row.manual_comment for row in comments if row and row.manual_comment),
    )
