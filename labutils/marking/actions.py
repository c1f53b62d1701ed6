"""What the page can ask for. Each public method takes and returns plain data."""

import re
import tempfile
import time
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, Literal

from nbgrader.api import Gradebook, MissingEntry
from pydantic import Base64Bytes, StringConstraints

from labutils.assignment import Assignment
from labutils.errors import LabError
from labutils.grading.master_reader import read_masters
from labutils.grading.store.hand_marks import HandMarks
from labutils.grading.store.lms_identity import read_identity
from labutils.marking.answers import ClassAnswers
from labutils.marking.question import AnswerGroup, Conflict, Edit, Question, Share
from labutils.marking.schemes import follow, recount
from labutils.marking.sheet import FilledSheet, take_sheet
from labutils.marking.work import AnswerView
from labutils.reports.markup import to_html
from labutils.reports.rubric import WORTH, rubrics_of

Json = dict[str, Any]
Marker = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=60)]
Move = Literal["stay", "back", "forward", "unmarked"]
_SECONDS_HELD = 300
_HEADING = r"(?m)^#+ +(?:Written question: |Exercise: )?(.+)"


class Actions:
    def __init__(self, assignment: Assignment, gradebook: Gradebook) -> None:
        self._assignment, self._gradebook = assignment, gradebook
        self._answers = ClassAnswers(assignment)
        self._read: tuple[object, dict[str, Question]] = None, {}
        self._viewing: dict[str, tuple[str, float]] = {}
        if not self._questions():
            raise LabError(f"{assignment.name} has no graded work to mark by hand.")

    def questions(self) -> Json:
        titles = [(key, _title(question)) for key, question in self._questions().items()]
        return {"assignment": self._assignment.name, "questions": titles}

    def progress(self) -> Json:
        """For each question, how many students wait, and each marker's count and mean."""
        found = []
        for question in self._questions().values():
            marks = [row.mark for row in question.marks.read(question.key)]
            scores: dict[str, list[float]] = {}
            for mark in marks:
                if mark.score is not None:
                    scores.setdefault(mark.marker or "(formgrader)", []).append(mark.score)
            means = {marker: (len(given), fmean(given)) for marker, given in scores.items()}
            waiting = sum(mark.waiting for mark in marks)
            found.append({"title": _title(question), "waiting": waiting, "means": means})
        return {"questions": found}

    def rubric(self, question: str) -> Json:
        found = self._question(question)
        rubric, change = found.rubric, follow(found.marks, question, found.rubric)
        return {
            "scheme": found.scheme,
            "points": rubric.points,
            "lines": [(to_html(line.words), line.points) for line in rubric.lines],
            "change": change and asdict(change),
        } | {part: to_html(getattr(rubric, part)) for part in ("question", "model", "guidance")}

    def answer(
        self,
        question: str,
        marker: Marker,
        share: Share = (1, 1),
        at: str = "",
        move: Move = "unmarked",
        student: str = "",
        alone: bool = False,
        names: bool = False,
    ) -> Json:
        """Return the answer that is a `move` away from the one with the id `at`, or a student's."""
        found = self._question(question)
        groups = found.groups(share)
        rows = [row for group in groups for row in group.rows]
        if student:
            at = next((row.id for row in rows if row.student == student), "")
            if not at:
                raise LabError(f"There is no answer here from a student with the id {student}.")
        comments = Counter(part for row in rows for part in row.mark.comment.split("\n\n") if part)
        reply: Json = {
            "scheme": found.scheme,
            "students": len(rows),
            "waiting": sum(row.mark.waiting for row in rows),
            "unreadable": found.unreadable(),
            "comments": [text for text, _ in comments.most_common(200)],
            "answer": None,
        }
        others = self._others(marker)
        if (position := _moved(groups, at, move, set(others))) is None:
            return reply
        group = groups[position]
        viewers = [others[row.id] for row in group.rows if row.id in others]
        if alone:
            group = AnswerGroup(group.text, [r for r in group.rows if r.id == at] or group.rows[:1])
        self._viewing[marker] = group.rows[0].id, time.monotonic()
        shown = {
            "place": (position + 1, len(groups)),
            "html": found.view.answer(group.rows[0].student, group.text),
            "typed": group.text,
            "blank": group.rows[0].auto_score is not None,
            "viewers": viewers,
            "names": [self._name(row.student) for row in group.rows[:20]] if names else [],
        }
        return reply | {"answer": _state(group) | shown}

    def code(self, question: str, at: str) -> Json:
        found = self._question(question)
        rows = found.marks.read(question, [at])
        return {"html": "".join(found.view.all_code(row.student) for row in rows)}

    def save(
        self, question: str, marker: Marker, scheme: str, ids: list[str], version: str, edit: Edit
    ) -> Json:
        found = self._settled(self._question(question, scheme))
        return _state(found.save(ids, version, edit, marker))

    def undo(self, question: str, marker: Marker) -> Json:
        at, message = self._settled(self._question(question)).undo(marker)
        return {"at": at, "message": message}

    def settle(
        self, question: str, marker: Marker, scheme: str, sources: list[int | None], again: bool
    ) -> Json:
        """Apply a change of scheme that needed a person."""
        found = self._question(question, scheme)
        if not follow(found.marks, question, found.rubric):
            raise Conflict("Another marker has already settled this change.")
        with found.marks.transaction(question):
            recount(found.marks, question, found.rubric, sources, marker, again)
        return {}

    def take(self, question: str, share: Share) -> bytes:
        return take_sheet(self._settled(self._question(question)), share)

    def bring(self, marker: Marker, data: Base64Bytes) -> Json:
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "marks.csv")).write_bytes(data)
            sheet = FilledSheet(path)
        question = self._settled(sheet.question_among(self._questions().values()))
        return asdict(sheet.bring_in(question, marker))

    def _questions(self) -> dict[str, Question]:
        """Read the masters again whenever one has been saved."""
        assignment = self._assignment
        stamp = {path: path.stat().st_mtime_ns for path in assignment.source.glob("*.ipynb")}
        if stamp == self._read[0]:
            return self._read[1]
        try:
            marks = HandMarks(self._gradebook, assignment.name)
        except MissingEntry:
            raise LabError("Nothing has been graded yet. Run `reglab grade` first.") from None
        marks.prepare()
        masters = read_masters(assignment.source, assignment.config)
        rubrics, questions = rubrics_of(masters), {}
        for master in masters:
            for cell in master.cells:
                if (key := f"{master.name}/{cell.grade_id}") in rubrics and key in marks.cells:
                    view = AnswerView(assignment, master, cell, rubrics[key])
                    questions[key] = Question(key, rubrics[key], view, marks, self._answers)
                    follow(marks, key, rubrics[key])
        self._read = stamp, questions
        return questions

    def _question(self, key: str, scheme: str | None = None) -> Question:
        if not (question := self._questions().get(key)):
            raise LabError(f"There is no question {key}. Reload the page.")
        if scheme not in (None, question.scheme):
            raise Conflict("The mark scheme has changed.")
        return question

    def _settled(self, question: Question) -> Question:
        if follow(question.marks, question.key, question.rubric):
            raise Conflict(
                "The mark scheme has gained or lost a line. Open the question to settle it."
            )
        return question

    def _others(self, marker: str) -> dict[str, str]:
        """Map the id of each answer that another marker has just opened to that marker."""
        since = time.monotonic() - _SECONDS_HELD
        held = self._viewing.items()
        return {at: other for other, (at, when) in held if other != marker and when > since}

    def _name(self, student: str) -> str:
        name = read_identity(self._assignment, student).name
        return f"{name} ({student})" if name else student


def _moved(groups: list[AnswerGroup], at: str, move: Move, taken: set[str]) -> int | None:
    here = next((n for n, g in enumerate(groups) if any(row.id == at for row in g.rows)), -1)
    if not groups:
        return None
    if move != "unmarked":
        step = {"stay": 0, "back": -1, "forward": 1}[move]
        return (here + step) % len(groups) if here >= 0 else 0
    onwards = [*range(here + 1, len(groups)), *range(here + 1)]
    waiting = [position for position in onwards if groups[position].mark.waiting]
    free = (n for n in waiting if taken.isdisjoint(row.id for row in groups[n].rows))
    return next(free, waiting[0] if waiting else None)


def _state(group: AnswerGroup) -> Json:
    replaced = group.rows[0].replaced
    return asdict(group.mark) | {
        "ids": [row.id for row in group.rows],
        "version": group.version,
        "replaced": replaced and asdict(replaced),
    }


def _title(question: Question) -> str:
    heading = re.search(_HEADING, WORTH.sub("", question.rubric.question))
    return heading[1][0].upper() + heading[1][1:] if heading else question.key
