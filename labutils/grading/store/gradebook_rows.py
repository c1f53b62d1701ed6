"""One student's rows in nbgrader's gradebook.

nbgrader's helpers commit once for each cell, and find a notebook's grades by scanning the whole
class's. These queries use its tables' indexes, and record a submission in one transaction.
"""

from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any

from nbgrader.api import (
    Comment,
    Grade,
    Gradebook,
    Student,
    SubmittedAssignment,
    SubmittedNotebook,
    new_uuid,
)
from sqlalchemy import Row, bindparam, insert, select, update

from labutils.grading.results import QuestionResult, State


@dataclass(frozen=True)
class SubmissionRows:
    """`notebooks` is keyed by name; `grades` and `comments` by "notebook/grade_id"."""

    submission: Row[Any]
    notebooks: dict[str, Row[Any]]
    grades: dict[str, Row[Any]]
    comments: dict[str, Row[Any]]

    def agrees_with(self, items: list[QuestionResult]) -> bool:
        """Whether these are the automatic scores that the gradebook holds."""
        return all(i.key in self.grades and self.grades[i.key].auto_score == i.score for i in items)


class GradebookRows:
    def __init__(self, gradebook: Gradebook, assignment: str) -> None:
        self.gradebook, self._db = gradebook, gradebook.db
        stored = gradebook.find_assignment(assignment)
        self._assignment = stored.id
        self._notebooks = {notebook.id: notebook.name for notebook in stored.notebooks}
        self._cells: dict[type, dict[str, str]] = {Grade: {}, Comment: {}}
        for notebook in stored.notebooks:
            for table, cells in ((Grade, notebook.grade_cells), (Comment, notebook.solution_cells)):
                for cell in cells + notebook.task_cells:
                    self._cells[table][cell.id] = f"{notebook.name}/{cell.name}"

    def read(self, student: str) -> SubmissionRows | None:
        found = self._select(
            SubmittedAssignment, assignment_id=[self._assignment], student_id=[student]
        )
        if not found:
            return None
        notebooks = self._select(
            SubmittedNotebook, notebook_id=list(self._notebooks), assignment_id=[found[0].id]
        )
        grades, comments = (
            {
                keys[row.cell_id]: row
                for row in self._select(
                    table, cell_id=list(keys), notebook_id=[n.id for n in notebooks]
                )
            }
            for table, keys in self._cells.items()
        )
        return SubmissionRows(
            found[0], {self._notebooks[n.notebook_id]: n for n in notebooks}, grades, comments
        )

    def write(
        self,
        student: str,
        timestamp: datetime | None,
        items: list[QuestionResult],
        doubtful: set[str],
    ) -> list[str]:
        """Record automatic scores, keeping manual ones. Return the items left flagged."""
        # Writing first takes the lock, so that no marker's change can come in between.
        self._update(Student, [{"row": student, "id": student}])
        entry = self._complete(student)
        self._update(SubmittedAssignment, [{"row": entry.submission.id, "timestamp": timestamp}])
        grades, flagged = [], []
        for item in items:
            row = entry.grades[item.key]
            if row.manual_score is None:
                waiting = item.score is None
            elif waiting := row.needs_manual_grade or item.key in doubtful:
                flagged.append(item.key)
            grades.append({"row": row.id, "auto_score": item.score, "needs_manual_grade": waiting})
        self._update(Grade, grades)
        blank = {
            f"{i.notebook}/{c}" for i in items if i.state is State.BLANK for c in i.answer_cells
        }
        self._update(
            Comment,
            [
                {"row": row.id, "auto_comment": "No response." if key in blank else None}
                for key, row in entry.comments.items()
                if bool(row.auto_comment) != (key in blank)
            ],
        )
        self._db.commit()
        return flagged

    def set_penalties(self, entry: SubmissionRows, penalties: dict[str, float]) -> None:
        changed = [
            {"row": row.id, "late_submission_penalty": penalties.get(name) or None}
            for name, row in entry.notebooks.items()
            if (row.late_submission_penalty or 0) != penalties.get(name, 0)
        ]
        if changed:
            self._update(SubmittedNotebook, changed)
            self._db.commit()

    def _complete(self, student: str) -> SubmissionRows:
        """Return the student's entry, adding any rows that it lacks."""
        if not self._select(Student, id=[student]):
            self._insert(Student, [{"id": student}])
        entry = self.read(student)
        submission = entry.submission.id if entry else new_uuid()
        if not entry:
            ids = {"id": submission, "assignment_id": self._assignment, "student_id": student}
            self._insert(SubmittedAssignment, [ids])
        present = {name: row.id for name, row in entry.notebooks.items()} if entry else {}
        notebooks = {name: present.get(name) or new_uuid() for name in self._notebooks.values()}
        self._insert(
            SubmittedNotebook,
            [
                {"id": notebooks[name], "notebook_id": notebook, "assignment_id": submission}
                for notebook, name in self._notebooks.items()
                if name not in present
            ],
        )
        existing = (entry.grades, entry.comments) if entry else ({}, {})
        for (table, keys), rows in zip(self._cells.items(), existing, strict=True):
            self._insert(
                table,
                [
                    {"cell_id": cell, "notebook_id": notebooks[key.rpartition("/")[0]]}
                    for cell, key in keys.items()
                    if key not in rows
                ],
            )
        completed = self.read(student)
        assert completed
        return completed

    def _select(self, model: Any, **allowed: list[str]) -> list[Row[Any]]:
        return list(self._db.execute(_query(model, *allowed), allowed).all())

    def _insert(self, model: Any, rows: list[dict[str, Any]]) -> None:
        if rows:
            self._db.execute(insert(model.__table__), rows)

    def _update(self, model: Any, rows: list[dict[str, Any]]) -> None:
        if rows:
            table = model.__table__
            self._db.execute(update(table).where(table.c.id == bindparam("row")), rows)


@cache
def _query(model: Any, *columns: str) -> Any:
    """Building a query takes longer than running it."""
    table = model.__table__
    return select(table).where(*(table.c[c].in_(bindparam(c, expanding=True)) for c in columns))
