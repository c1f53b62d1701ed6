"""Keeping the gradebook's list of cells in step with the masters, without losing a mark."""

import json

import nbformat
from nbgrader.api import BaseCell, Gradebook, GradeCell, SolutionCell, SourceCell, TaskCell
from nbgrader.api import Notebook as StoredNotebook
from nbgrader.utils import compute_checksum, is_grade, is_locked, is_solution, is_task

from labutils.errors import LabError
from labutils.grading.master import Master, MasterCell

_KINDS = {GradeCell: is_grade, SolutionCell: is_solution, TaskCell: is_task}


def register(gradebook: Gradebook, assignment: str, masters: list[Master]) -> None:
    """Add new cells and update points, in one transaction.

    nbgrader's own step refuses a new cell once there are submissions; this leaves it none to add.
    """
    stored = gradebook.update_or_create_assignment(assignment)
    notebooks = {notebook.name: notebook for notebook in stored.notebooks}
    gone = [name for name in notebooks if name not in {master.name for master in masters}]
    for master in masters:
        if master.name not in notebooks:
            kernel = json.dumps(master.metadata.get("kernelspec", {}))
            notebook = StoredNotebook(name=master.name, assignment=stored, kernelspec=kernel)
            gradebook.db.add(notebook)
            notebooks[master.name] = notebook
    leftovers = [row for m in masters for row in _update(gradebook, notebooks[m.name], m)]
    lost = gone + [row.name for row in leftovers if isinstance(row, BaseCell)]
    if lost and stored.num_submissions:
        gradebook.db.rollback()
        raise LabError(
            f"Marks are already recorded for {', '.join(sorted(set(lost)))}, which source/ no "
            "longer has. Put it back under its old id; to drop an exercise, make it worth 0 points."
        )
    for row in leftovers:
        gradebook.db.delete(row)
    gradebook.db.commit()
    for name in gone:
        gradebook.remove_notebook(name, assignment)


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
