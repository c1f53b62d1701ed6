"""What a marker sees of a notebook: the answer, and the code and plots that go with it."""

import re
from collections.abc import Iterable

from markupsafe import Markup

from labutils.assignment import Assignment
from labutils.grading.master import Master, MasterCell
from labutils.grading.results import has_picture
from labutils.reports.graded_copy import CellJson, grade_id, graded_cells, pictures_for
from labutils.reports.markup import picture, to_html
from labutils.reports.rubric import Rubric


class AnswerView:
    """Shows answers to one question, from the grader's copies of the notebooks."""

    def __init__(
        self, assignment: Assignment, master: Master, cell: MasterCell, rubric: Rubric
    ) -> None:
        self._assignment, self._master, self._cell = assignment, master, cell
        scheme = [rubric.question, rubric.guidance, *(line.words for line in rubric.lines)]
        named = set(re.findall(r"`(\w+)", "\n".join(scheme)))
        self._beside = {
            other.grade_id
            for other in master.cells
            if other.is_solution
            and other is not cell
            and cell.cell_type != "code"
            and named & {other.grade_id, *other.functions}
        }

    def is_all_text(self, answer: str) -> bool:
        """Whether the same words always look the same, whoever wrote them."""
        written = self._cell.is_solution and self._cell.cell_type != "code"
        return written and not self._beside and not has_picture(answer)

    def answer(self, student: str, text: str) -> Markup:
        if self.is_all_text(text):
            return to_html(text)
        cells = self._cells(student)
        own = next((cell for cell in cells if grade_id(cell) == self._cell.grade_id), {})
        if self._cell.is_solution and self._cell.cell_type == "code":
            return _code(own | {"source": text})
        # A task can be done anywhere in the notebook.
        beside = [c for c in cells if grade_id(c) in self._beside or not self._cell.is_solution]
        return to_html(text, pictures_for(self._cell.grade_id, cells)) + self._their_code(beside)

    def all_code(self, student: str) -> Markup:
        return self._their_code(self._cells(student))

    def _their_code(self, cells: Iterable[CellJson]) -> Markup:
        given = {c.released if c.is_solution else c.source for c in self._master.cells}
        return Markup().join(
            Markup("<h3>{}</h3>").format(grade_id(cell) or "A cell of their own") + _code(cell)
            for cell in cells
            if cell["cell_type"] == "code" and "".join(cell["source"]) not in given
        )

    def _cells(self, student: str) -> list[CellJson]:
        return graded_cells(self._assignment, student, self._master.name)


def _code(cell: CellJson) -> Markup:
    """Outputs come first: a plot is what is marked, and the code may be long."""
    outputs = [
        picture(output.get("data", {}), "The student's figure")
        or Markup('<pre class="printed">{}</pre>').format("".join(output.get("text", "")))
        for output in cell.get("outputs", [])
    ]
    source = Markup("<pre>{}</pre>").format("".join(cell["source"]))
    return Markup('<div class="markup">{}{}</div>').format(Markup().join(outputs), source)
