"""Reading the grader's copy of a student's notebook, for the marker and the student alike."""

import json
from collections import ChainMap
from typing import Any

from labutils.assignment import Assignment
from labutils.reports.markup import Attachments

CellJson = dict[str, Any]


def graded_cells(assignment: Assignment, student: str, notebook: str) -> list[CellJson]:
    path = assignment.autograded(student) / f"{notebook}.ipynb"
    try:
        return json.loads(path.read_bytes())["cells"]
    except FileNotFoundError:  # a regrade is replacing it
        return []


def grade_id(cell: CellJson) -> str:
    return cell["metadata"].get("nbgrader", {}).get("grade_id", "")


def pictures_for(answer: str, cells: list[CellJson]) -> Attachments:
    """An answer's own pictures come before their namesakes in cells that the student added."""
    homes = [cell for wanted in (answer, "") for cell in cells if grade_id(cell) == wanted]
    return dict(ChainMap(*(cell.get("attachments", {}) for cell in homes)))
