"""Marks and comments that people give, in nbgrader's gradebook.

nbgrader's tables hold the mark and the comment. Three tables of our own, in the same database and
written in the same transaction, hold the ticks, who marked, and each change. nbgrader ignores them.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from typing import Any

import sqlalchemy as sql
from nbgrader.api import Comment, Grade, Gradebook, SubmittedAssignment, SubmittedNotebook

Ticks = tuple[int, ...]  # positions in the scheme
Scheme = tuple[float, tuple[tuple[str, float], ...]]  # the most to give; lines' words and points

_OURS = sql.MetaData()
_MARKS = sql.Table(
    "reglab_mark",
    _OURS,
    sql.Column("grade_id", sql.String(32), primary_key=True),
    sql.Column("cell_id", sql.String(32), nullable=False),
    sql.Column("student_id", sql.String(128), nullable=False, index=True),
    # The row describes the gradebook's mark only while that mark equals this.
    sql.Column("score", sql.Double),
    sql.Column("ticks", sql.JSON),
    sql.Column("comment", sql.Text),
    sql.Column("marker", sql.Text, nullable=False),
)
# The lines as they stood when the ticks were last counted, to tell what has changed in the master.
_SCHEMES = sql.Table(
    "reglab_scheme",
    _OURS,
    sql.Column("cell_id", sql.String(32), primary_key=True),
    sql.Column("scheme", sql.JSON, nullable=False),
)
_CHANGES = sql.Table(
    "reglab_change",
    _OURS,
    sql.Column("id", sql.Integer, primary_key=True),
    sql.Column("cell_id", sql.String(32), nullable=False, index=True),
    sql.Column("marker", sql.Text, nullable=False),
    sql.Column("time", sql.DateTime, server_default=sql.func.now()),
    sql.Column("undoable", sql.Boolean, nullable=False),
    sql.Column("marks", sql.JSON, nullable=False),  # by grade id: the mark before, and after
)
_GIVEN = ("score", "ticks", "comment", "marker")
_GRADES, _COMMENTS = Grade.__table__, Comment.__table__


@dataclass(frozen=True)
class HandMark:
    """`ticks` is None for a typed score. `marker` is empty for a mark made in formgrader."""

    score: float | None = None
    ticks: Ticks | None = None
    comment: str = ""
    marker: str = ""
    waiting: bool = True


@dataclass(frozen=True)
class MarkRow:
    """One student's mark for one question. Its id says nothing about the student."""

    id: str
    student: str
    mark: HandMark
    auto_score: float | None
    comment_id: str | None
    # What was given here, if formgrader has since replaced the mark or blanked the comment. It does
    # so unasked when a page that was opened earlier saves its boxes.
    replaced: HandMark | None


class HandMarks:
    """One assignment's marks. A question is named "notebook/grade_id"."""

    def __init__(self, gradebook: Gradebook, assignment: str) -> None:
        self._db, self._engine = gradebook.db, gradebook.engine
        self._ready = sql.inspect(self._engine).has_table(_MARKS.name)
        notebooks = gradebook.find_assignment(assignment).notebooks
        self.cells: dict[str, str] = {
            f"{n.name}/{c.name}": c.id for n in notebooks for c in n.grade_cells + n.task_cells
        }
        self._comment_cells = {
            f"{n.name}/{c.name}": c.id for n in notebooks for c in n.solution_cells + n.task_cells
        }

    def prepare(self) -> None:
        """Add our tables, if this is the first marking. `schemes` and `ticks` do without them."""
        _OURS.create_all(self._engine)
        self._ready = True

    def schemes(self) -> dict[str, Scheme]:
        stored = dict(self._db.execute(sql.select(_SCHEMES)).all()) if self._ready else {}
        return {
            question: (stored[cell][0], tuple(map(tuple, stored[cell][1])))
            for question, cell in self.cells.items()
            if cell in stored
        }

    def ticks(self, student: str) -> dict[str, Ticks]:
        """Return the ticks of each settled mark that is still their sum."""
        query = (
            sql.select(_MARKS.c.cell_id, _MARKS.c.ticks)
            .join(_GRADES, _GRADES.c.id == _MARKS.c.grade_id)
            .where(_MARKS.c.student_id == student, _MARKS.c.score == _GRADES.c.manual_score)
            .where(~_GRADES.c.needs_manual_grade)
        )
        rows = self._db.execute(query) if self._ready else ()
        found = {cell: tuple(ticks) for cell, ticks in rows if ticks is not None}
        return {question: found[cell] for question, cell in self.cells.items() if cell in found}

    def read(self, question: str, ids: Sequence[str] | None = None) -> list[MarkRow]:
        """Return a question's rows: all of them, or those with these ids."""
        notebooks, submissions = SubmittedNotebook.__table__, SubmittedAssignment.__table__
        grade, comment, ours = _GRADES.c, _COMMENTS.c, _MARKS.c
        its_comment = (comment.cell_id == self._comment_cells.get(question)) & (
            comment.notebook_id == grade.notebook_id
        )
        query = (
            sql.select(grade.id, submissions.c.student_id, grade.auto_score, comment.id)
            .add_columns(grade.manual_score, comment.manual_comment, grade.needs_manual_grade)
            .add_columns(*ours[_GIVEN])
            .select_from(_GRADES)
            .join(notebooks, notebooks.c.id == grade.notebook_id)
            .join(submissions, submissions.c.id == notebooks.c.assignment_id)
            .outerjoin(_COMMENTS, its_comment)
            .outerjoin(_MARKS, ours.grade_id == grade.id)
            .where(grade.cell_id == self.cells[question])
        )
        rows = self._db.execute(query if ids is None else query.where(grade.id.in_(ids)))
        return [_row(*row) for row in rows]

    @contextmanager
    def transaction(self, question: str) -> Iterator[None]:
        """Keep other writers out, so that what is read inside is still true when it is written."""
        cell = _SCHEMES.c.cell_id
        try:
            # A write that changes nothing is the portable way to take the lock.
            same = sql.update(_SCHEMES).where(cell == self.cells[question]).values(cell_id=cell)
            self._db.execute(same)
            yield
            self._db.commit()
        finally:
            self._db.rollback()

    def write(
        self, question: str, marks: Mapping[MarkRow, HandMark], by: str, *, undoable: bool = True
    ) -> None:
        """Make one change, inside a transaction."""
        cell = self.cells[question]
        marks = {row: mark for row, mark in marks.items() if mark != row.mark}
        if not marks:
            return
        grades, comments, ours = [], [], []
        for row, mark in marks.items():
            grades.append(
                {"row": row.id, "manual_score": mark.score, "needs_manual_grade": mark.waiting}
            )
            comments.append({"row": row.comment_id, "manual_comment": mark.comment or None})
            whose = {"grade_id": row.id, "cell_id": cell, "student_id": row.student}
            ours.append(whose | {name: getattr(mark, name) for name in _GIVEN})
        for table, values in ((_GRADES, grades), (_COMMENTS, comments)):
            self._db.execute(sql.update(table).where(table.c.id == sql.bindparam("row")), values)
        self._db.execute(sql.delete(_MARKS).where(_MARKS.c.grade_id.in_([r.id for r in marks])))
        self._db.execute(sql.insert(_MARKS), ours)
        history = {row.id: [astuple(row.mark), astuple(mark)] for row, mark in marks.items()}
        change = {"cell_id": cell, "marker": by, "undoable": undoable, "marks": history}
        self._db.execute(sql.insert(_CHANGES), change)

    def take_last_change(self, question: str, by: str) -> dict[str, tuple[HandMark, HandMark]]:
        """Return a marker's latest change that can be undone, and strike it off that list."""
        change = _CHANGES.c
        theirs = (change.cell_id == self.cells[question]) & (change.marker == by) & change.undoable
        query = sql.select(change.id, change.marks).where(theirs).order_by(change.id.desc())
        if not (last := self._db.execute(query.limit(1)).first()):
            return {}
        self._db.execute(sql.update(_CHANGES).where(change.id == last.id).values(undoable=False))
        return {row: (_mark(*old), _mark(*new)) for row, (old, new) in last.marks.items()}

    def replace_scheme(self, question: str, scheme: Scheme) -> None:
        """Record new lines, and let go of the ticks that would not be recounted against them."""
        cell = self.cells[question]
        self._db.execute(sql.delete(_SCHEMES).where(_SCHEMES.c.cell_id == cell))
        self._db.execute(sql.insert(_SCHEMES), {"cell_id": cell, "scheme": scheme})
        standing = sql.exists().where(
            _GRADES.c.id == _MARKS.c.grade_id, _GRADES.c.manual_score == _MARKS.c.score
        )
        overridden = sql.update(_MARKS).where(_MARKS.c.cell_id == cell, ~standing)
        self._db.execute(overridden.values(ticks=None))
        earlier = sql.update(_CHANGES).where(_CHANGES.c.cell_id == cell)
        self._db.execute(earlier.values(undoable=False))


def _mark(
    score: float | None, ticks: Any, comment: Any, marker: Any, waiting: bool = False
) -> HandMark:
    ticks = None if ticks is None else tuple(ticks)
    return HandMark(score, ticks, comment or "", marker or "", waiting)


def _row(grade_id: str, student: str, auto_score: Any, comment_id: Any, *columns: Any) -> MarkRow:
    score, comment, waiting, *given_here = columns
    ours = _mark(*given_here)
    stands = ours.score == score
    ticks, marker = (ours.ticks, ours.marker) if stands else (None, "")
    lost = (ours.score is not None and not stands) or (ours.comment and not comment)
    mark = HandMark(score, ticks, comment or "", marker, waiting)
    return MarkRow(grade_id, student, mark, auto_score, comment_id, ours if lost else None)
