"""Keeping the gradebook's list of cells in step with the masters, without losing a mark."""

import json

import nbformat
from nbgrader.api import (
    BaseCell,
    Comment,
    Grade,
    Gradebook,
    GradeCell,
    SolutionCell,
    SourceCell,
    TaskCell,
)
from nbgrader.api import Notebook as StoredNotebook
from nbgrader.utils import compute_checksum, is_grade, is_locked, is_solution, is_task
from sqlalchemy import delete, select

from labutils.errors import LabError
from labutils.grading.master import Master, MasterCell

_KINDS = {GradeCell: is_grade, SolutionCell: is_solution, TaskCell: is_task}


def register(
    gradebook: Gradebook, assignment: str, masters: list[Master], unmarked: list[str]
) -> None:
    """Add and remove cells and update points, in one transaction.

    nbgrader's own step refuses a new cell or notebook once there are submissions; this leaves it
    none to add. `unmarked` names the released notebooks that ask nothing.
    """
    stored = gradebook.update_or_create_assignment(assignment)
    notebooks = {notebook.name: notebook for notebook in stored.notebooks}
    wanted = {name: Master(name, ()) for name in [*notebooks, *unmarked]}
    wanted |= {master.name: master for master in masters}
    for master in wanted.values():
        if master.name not in notebooks:
            kernel = json.dumps(master.metadata.get("kernelspec", {}))
            notebook = StoredNotebook(name=master.name, assignment=stored, kernelspec=kernel)
            gradebook.db.add(notebook)
            notebooks[master.name] = notebook
    leftovers = [row for m in wanted.values() for row in _update(gradebook, notebooks[m.name], m)]
    cells = {row.id: row.name for row in leftovers if isinstance(row, BaseCell)}
    if marked := sorted({cells[cell] for cell in _holding_marks(gradebook, list(cells))}):
        gradebook.db.rollback()
        raise LabError(
            f"Marks are already recorded for {', '.join(marked)}, which source/ no longer has. "
            "Put it back under its old id; to drop an exercise, make it worth 0 points."
        )
    for table in (Grade, Comment):
        gradebook.db.execute(delete(table).where(table.cell_id.in_(cells)))
    for row in leftovers:
        gradebook.db.delete(row)
    gradebook.db.commit()
    for name in notebooks.keys() - {*unmarked, *(master.name for master in masters)}:
        gradebook.remove_notebook(name, assignment)


def _holding_marks(gradebook: Gradebook, cells: list[str]) -> list[str]:
    """Return those of the cells on which somebody has earned a point, or a marker has worked."""
    earned = (Grade.auto_score > 0) | Grade.manual_score.is_not(None) | (Grade.extra_credit != 0)
    grades = select(Grade.cell_id).where(Grade.cell_id.in_(cells), earned)
    comments = select(Comment.cell_id).where(
        Comment.cell_id.in_(cells), Comment.manual_comment != ""
    )
    return list(gradebook.db.scalars(grades.union(comments))) if cells else []


def _update(
    gradebook: Gradebook, notebook: StoredNotebook, master: Master
) -> list[BaseCell | SourceCell]:
    """Bring one notebook's rows up to date, and return those that match no cell."""
    rows = {
        (kind, row.name): row
        for kind in (*_KINDS, SourceCell)
        for row in gradebook.db.query(kind).filter(kind.notebook == notebook)
    }
    for cell in master.cells:
        for kind, values in _wanted(cell).items():
            row = rows.pop((kind, cell.grade_id), None) or kind(
                name=cell.grade_id, notebook=notebook
            )
            for name, value in values.items():
                setattr(row, name, value)
            gradebook.db.add(row)
    return list(rows.values())


def _wanted(cell: MasterCell) -> dict[type, dict[str, object]]:
    """Return the rows that nbgrader keeps for a cell."""
    source = cell.released if cell.is_solution else cell.source
    node = nbformat.from_dict(
        {"cell_type": cell.cell_type, "source": source, "metadata": cell.metadata}
    )
    graded: dict[str, object] = {"max_score": cell.points, "cell_type": cell.cell_type}
    rows = {
        kind: {} if kind is SolutionCell else graded for kind, has in _KINDS.items() if has(node)
    }
    if rows or is_locked(node):
        rows[SourceCell] = {
            "cell_type": cell.cell_type,
            "locked": is_locked(node),
            "source": source,
            "checksum": compute_checksum(node),
        }
    return rows
