"""Reading each student's marks from the gradebook. Reading changes nothing."""

import contextlib
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from nbgrader.api import MissingEntry, Student
from sqlalchemy import select

from labutils.assignment import Assignment
from labutils.course.deadline import DAY
from labutils.course.lateness import Lateness
from labutils.errors import LabError
from labutils.grading.digests import question_digests
from labutils.grading.master import Master
from labutils.grading.master_reader import read_masters
from labutils.grading.results import QuestionResult, State, ungraded_items
from labutils.grading.store.freshness import why_unusable
from labutils.grading.store.gradebook_rows import GradebookRows, SubmissionRows
from labutils.grading.store.lms_identity import read_identity
from labutils.grading.store.saved_result import read_saved, saved_path
from labutils.reports.rubric import rubrics_of
from labutils.reports.student_grade import QuestionMark, Status, StudentGrade, Wording
from labutils.reports.ticks import TickedLines


class Marks:
    """The marks as last graded. They stand until the work or its tests change. Use `with`."""

    def __init__(self, assignment: Assignment, masters: list[Master] | None = None) -> None:
        self.assignment, self.masters = assignment, masters or []
        with contextlib.suppress(LabError):  # a master may be half way through an edit
            self.masters = masters or read_masters(assignment.source, assignment.config)
        self._tests = question_digests(assignment.root, self.masters)
        self.gradebook = assignment.gradebook()
        roster = self.gradebook.db.execute(
            select(Student.id, Student.first_name, Student.last_name)
        )
        self._names = {student: " ".join(filter(None, names)) for student, *names in roster}
        self.rows, due = None, None
        with contextlib.suppress(MissingEntry):
            due = self.gradebook.find_assignment(assignment.name).duedate
            self.rows = GradebookRows(self.gradebook, assignment.name)
        self.lateness = Lateness(assignment, due, self._names)

    def __enter__(self) -> "Marks":
        return self

    def __exit__(self, *_: object) -> None:
        self.gradebook.close()

    @cached_property
    def items(self) -> list[QuestionResult]:
        """The questions that were graded last; before any grading, those in the masters."""
        assignment = self.assignment
        paths = {student: saved_path(assignment, student) for student in assignment.submitters()}
        graded = [student for student, path in paths.items() if path.is_file()]
        latest = max(graded, key=lambda student: paths[student].stat().st_mtime_ns, default=None)
        if latest and (saved := read_saved(assignment, latest)):
            return saved.items
        masters = self.masters or read_masters(assignment.source, assignment.config)
        return [item for master in masters for item in ungraded_items(master).values()]

    @property
    def max_score(self) -> float:
        return sum(item.points for item in self.items)

    @property
    def students(self) -> dict[str, str]:
        """The name of everyone who handed in or is on nbgrader's roster, by id."""
        everyone = sorted({*self.assignment.submitters(), *self._names})
        return {student: self._names.get(student, "") for student in everyone}

    def grades(self, students: Iterable[str] | None = None) -> Iterator[StudentGrade]:
        """Yield these students; by default, everyone."""
        return map(self._grade, self.students if students is None else students)

    def _grade(self, student: str) -> StudentGrade:
        identity = read_identity(self.assignment, student)
        identity = replace(identity, name=identity.name or self._names.get(student, ""))
        nothing = StudentGrade(student, Status.MISSING, self.max_score, identity=identity)
        if not self.assignment.submitted(student).is_dir():
            return nothing
        record = read_saved(self.assignment, student)
        entry = self.rows.read(student) if self.rows else None
        stale = why_unusable(self.assignment, student, record, entry, self._tests)
        if record and _points(record.items) != _points(self.items):
            stale = stale or "others have since been graded on different questions"
        if not stale and self._ticked.recount_due(student):
            stale = "the mark scheme has changed since it was marked"
        if stale or not record or not entry:
            note = f"{stale}; run `reglab grade`"
            return replace(nothing, status=Status.NEEDS_ATTENTION, note=note)
        lines = self._lines(student, record.items, entry)
        # A marker can settle an unreadable notebook by marking all of it by hand.
        unsettled = {
            x.item.notebook for x in lines if x.waiting and x.item.state is State.NOT_GRADED
        }
        problems = {name: why for name, why in record.problems.items() if name in unsettled}
        repairs, absent = (*identity.notes, *record.notes), tuple(record.absent)
        found = replace(nothing, lines=lines, problems=problems, repairs=repairs, absent=absent)
        if problems:
            note = "; ".join(dict.fromkeys(problems.values()))
            # A zip that `collect` could not unpack has a note already.
            zips = [] if identity.notes else self.assignment.submitted(student).glob("*.zip")
            if any(path.name in note for path in zips):
                note += f": give `reglab collect` a folder that holds it as {student}.zip"
            return replace(found, status=Status.NEEDS_ATTENTION, note=note)
        late = self.lateness.of(student, identity, entry, record.version)
        if late.problem:
            return replace(found, status=Status.NEEDS_ATTENTION, note=late.problem)
        # The penalty depends on manual marks too, so it is worked out afresh each time.
        scores = dict.fromkeys((line.item.notebook for line in lines), 0.0)
        for line in lines:
            scores[line.item.notebook] += line.score or 0
        penalties = {n: self.lateness.penalty(student, score, late) for n, score in scores.items()}
        notes = [f"{name} was not handed in" for name in record.absent]
        notes += filter(None, [late.note])
        if changed := [line.item.name for line in lines if line.waiting and line.by_hand]:
            notes.append(f"changed since it was marked: {', '.join(changed)}")
        return replace(
            found,
            status=Status.NEEDS_MARKING if any(line.waiting for line in lines) else Status.GRADED,
            score=round(sum(scores.values()) - sum(penalties.values()), 2),
            note="; ".join(notes),
            days_late=math.ceil(late.seconds / DAY),
            penalties=penalties,
        )

    def _lines(
        self, student: str, items: list[QuestionResult], entry: SubmissionRows
    ) -> tuple[QuestionMark, ...]:
        # Several tests may share an answer. Its comment goes to its hand mark, or else the first.
        comments, said = dict(entry.comments), {}
        for item in sorted(items, key=lambda item: not item.manual):
            rows = (comments.pop(f"{item.notebook}/{cell}", None) for cell in item.answer_cells)
            texts = dict.fromkeys(row.manual_comment for row in rows if row and row.manual_comment)
            said[item.key] = "\n\n".join(texts)
        wordings = self._wordings | {
            key: replace(self._wordings[key], rubric=tuple(lines))
            for key, lines in self._ticked.of(student).items()
        }
        return tuple(_line(item, entry, said[item.key], wordings.get(item.key)) for item in items)

    @cached_property
    def _ticked(self) -> TickedLines:
        return TickedLines(self.gradebook, self.assignment.name, self.masters)

    @cached_property
    def _wordings(self) -> dict[str, Wording]:
        asked = {key: rubric.question for key, rubric in rubrics_of(self.masters).items()}
        return {
            key: Wording(asked.get(key, ""), master.cells[index].cell_type == "code")
            for master in self.masters
            for key, index in master.questions.items()
        }


def _points(items: list[QuestionResult]) -> dict[str, float]:
    return {item.key: item.points for item in items if item.points}


def _line(
    item: QuestionResult, entry: SubmissionRows, comment: str, wording: Wording | None
) -> QuestionMark:
    grade = entry.grades[item.key]
    by_hand = grade.manual_score is not None
    # The points may have been lowered since the mark was given.
    score = min(grade.manual_score, item.points) if by_hand else grade.auto_score
    return QuestionMark(
        item,
        None if score is None else score + (grade.extra_credit or 0),
        waiting=score is None or grade.needs_manual_grade,
        by_hand=by_hand,
        comment=comment,
        extra_credit=0 if score is None else grade.extra_credit or 0,
        wording=wording,
    )
