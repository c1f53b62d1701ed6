"""One question's answers: their order, and changing their marks without losing anyone else's."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from labutils.errors import LabError
from labutils.files import digest
from labutils.grading.store.hand_marks import HandMark, HandMarks, MarkRow, Ticks
from labutils.marking.answers import ClassAnswers, Written
from labutils.marking.similarity import similar_together
from labutils.marking.work import AnswerView
from labutils.reports.rubric import Rubric
from labutils.reports.student_grade import points

Share = tuple[int, int]  # (2, 3) is the second of three


class Conflict(LabError):
    """What a marker was looking at has changed since."""


@dataclass(frozen=True)
class AnswerGroup:
    """Students whose answers are identical and stand at the same mark, and so are marked once."""

    text: str
    rows: list[MarkRow]

    @property
    def mark(self) -> HandMark:
        return self.rows[0].mark

    @property
    def version(self) -> str:
        """Changes whenever the answer or its mark does."""
        return f"{digest([_plain(self.text)])[:8]}-{digest([repr(_standing(self.mark))])[:8]}"


@dataclass(frozen=True)
class Edit:
    """What a marker changed. An empty `score` takes the mark away."""

    ticks: Ticks | None = None
    score: str | None = None
    comment: str | None = None


class Question:
    def __init__(
        self, key: str, rubric: Rubric, view: AnswerView, marks: HandMarks, answers: ClassAnswers
    ) -> None:
        self.key, self.rubric, self.view, self.marks = key, rubric, view, marks
        self._answers = answers
        self.scheme = digest([repr((rubric.points, rubric.lines))])[:16]
        self._ranks: dict[str, int] = {}
        self._looks: dict[Written, str] = {}

    def groups(self, share: Share = (1, 1)) -> list[AnswerGroup]:
        """Return a share of the answers that could be read: similar together, and blanks last."""
        rows = self.marks.read(self.key)
        written = self._answers.recent(row.student for row in rows)
        by_text: dict[str, list[MarkRow]] = {}
        for row in rows:
            if (text := written[row.student].answers.get(self.key)) is not None:
                by_text.setdefault(_plain(text), []).append(row)
        self._rank(set(by_text))
        groups: dict[object, AnswerGroup] = {}
        for text in sorted(by_text, key=self._ranks.__getitem__):
            for row in by_text[text]:
                whose = written[row.student]
                typed = whose.answers[self.key]
                # A task has no text to go by. Otherwise identical answers fall in the same share.
                if share[1] > 1 and _share_of(text or row.id, share[1]) != share[0]:
                    continue
                twins = len(by_text[text]) > 1 and row.auto_score is None
                look = twins and self._look(row.student, whose)
                alike = text, look, _standing(row.mark), row.replaced
                groups.setdefault(alike, AnswerGroup(typed, [])).rows.append(row)
        return list(groups.values())

    def unreadable(self) -> int:
        """Count the students whose notebook could not be read."""
        return self._answers.without(self.key)

    def save(self, ids: Sequence[str], version: str, edit: Edit, marker: str) -> AnswerGroup:
        """Change all of these marks, or none."""
        with self.marks.transaction(self.key):
            rows = self.marks.read(self.key, ids)
            if not rows or len(rows) != len(set(ids)):
                raise Conflict("This answer is no longer in the gradebook.")
            edited = {row: self.checked(row, version, edit, marker) for row in rows}
            self.marks.write(self.key, edited, marker)
            return AnswerGroup(self._as_it_is(rows[0]).text, self.marks.read(self.key, ids))

    def checked(self, row: MarkRow, version: str, edit: Edit, marker: str) -> HandMark:
        """Return the edited mark, unless the answer or its mark has moved on from `version`."""
        now, mark = self._as_it_is(row).version, self._edited(row, edit, marker)
        if now.split("-")[0] != version.split("-")[0]:
            raise Conflict("The student's answer has changed.")
        # Sending a change twice, as after a lost reply, is no conflict.
        if _standing(mark) == _standing(row.mark):
            return row.mark
        if now != version:
            raise Conflict(_what_happened(row.mark))
        return mark

    def undo(self, marker: str) -> tuple[str, str]:
        """Take back a marker's last change. Return the id of its answer, and what happened."""
        with self.marks.transaction(self.key):
            if not (change := self.marks.take_last_change(self.key, marker)):
                raise LabError("You have nothing to undo on this question.")
            rows = self.marks.read(self.key, list(change))
            before = {row: change[row.id][0] for row in rows if row.mark == change[row.id][1]}
            self.marks.write(self.key, before, marker, undoable=False)
        if kept := [row for row in rows if row not in before]:
            others = f" Undone for {len(before)} with the same answer." if before else ""
            return kept[0].id, f"Not undone. {_what_happened(kept[0].mark)}{others}"
        return next(iter(change)), "Undone."

    def _as_it_is(self, row: MarkRow) -> AnswerGroup:
        written = self._answers.now(row.student)
        if written.regrading:
            raise Conflict("This student is being graded. If that was stopped, run `reglab grade`.")
        return AnswerGroup(written.answers.get(self.key, ""), [row])

    def _edited(self, row: MarkRow, edit: Edit, marker: str) -> HandMark:
        mark = row.mark if edit.comment is None else replace(row.mark, comment=edit.comment.strip())
        if edit.comment and not row.comment_id:
            raise LabError("nbgrader keeps comments only for answer cells and task cells.")
        if edit.ticks is not None:
            ticks = tuple(sorted(set(edit.ticks)))
            if not set(ticks) <= set(range(len(self.rubric.lines))):
                raise LabError("The mark scheme has no such line.")
            return HandMark(self.rubric.score(ticks), ticks, mark.comment, marker, waiting=False)
        if edit.score:
            return HandMark(self.typed_score(edit.score), None, mark.comment, marker, waiting=False)
        if edit.score == "":
            return HandMark(comment=mark.comment, waiting=row.auto_score is None)
        return mark

    def typed_score(self, typed: str) -> float:
        try:
            if 0 <= (score := float(typed.replace(",", "."))) <= self.rubric.points:
                return score
        except ValueError:
            pass
        raise LabError(f'"{typed[:20]}" is not a score from 0 to {points(self.rubric.points)}.')

    def _rank(self, texts: set[str]) -> None:
        """Answers that arrive later go at the end, so that nobody's place moves under them."""
        for text in similar_together(sorted(texts - self._ranks.keys())):
            self._ranks[text] = len(self._ranks) if text else 2**31

    def _look(self, student: str, written: Written) -> str:
        """Tell apart the same words with different pictures, code or plots."""
        if written not in self._looks:
            text = written.answers[self.key]
            plain = self.view.is_all_text(text)
            self._looks[written] = "" if plain else digest([self.view.answer(student, text)])
        return self._looks[written]


@lru_cache(maxsize=20_000)
def _plain(text: str) -> str:
    return " ".join(text.split())


def _share_of(text: str, shares: int) -> int:
    return zlib.crc32(text.encode(errors="replace")) % shares + 1


def _standing(mark: HandMark) -> tuple[object, ...]:
    return mark.score, mark.ticks, mark.comment, mark.waiting


def _what_happened(mark: HandMark) -> str:
    comment = f', with the comment "{mark.comment[:200]}"' if mark.comment else ""
    if mark.score is None:
        return f"It has been changed meanwhile, and has no mark{comment}."
    who = mark.marker or "Someone in formgrader"
    again = " It waits for another look." if mark.waiting else ""
    return f"{who} has given it {points(mark.score)}{comment}.{again}"
