"""The notebook that a marker sees in formgrader.

Formgrader shows it inside the instructor's Jupyter session, so every cell is built afresh: no
HTML, link or metadata of the student's gets through.
"""

import base64
import json
import re
from typing import Any

from labutils.grading.alignment import Placed
from labutils.grading.execution.remote import Output
from labutils.grading.master import Master, MasterCell, Role
from labutils.grading.results import QuestionResult
from labutils.grading.scoring.notebook_run import NotebookRun
from labutils.grading.scoring.test_runner import Attempt

Json = dict[str, Any]
# A space after the first character spoils a tag or a link, and leaves mathematics as it was.
_ACTIVE = re.compile(r"<(?=[^\s=])|\](?=\((?!attachment:[\w .%-]+\))|:)|\\(?=href|require|style)")
_BASE64 = re.compile(r"[A-Za-z0-9+/=\s]*")


def inert(markdown: str) -> str:
    return _ACTIVE.sub(r"\g<0> ", markdown)


def marker_copy(
    master: Master, notes: list[str], items: dict[int, QuestionResult], sitting: NotebookRun | None
) -> str:
    """Return the master's cells, with the student's answers and own cells in their places."""
    answers = sitting.alignment.answers if sitting else {}
    outputs = sitting.outputs if sitting else {}
    shown = {placed for cells in answers.values() for placed in cells}
    extras: dict[int, list[Json]] = {}
    for placed in sitting.alignment.work if sitting else []:
        if placed not in shown:
            extras.setdefault(placed.slot, []).append(_students([placed], {}, outputs))
    cells = [_markdown(inert("\n\n".join(["**Grader's notes**", *notes])))] if notes else []
    cells += extras.get(-1, [])
    for index, cell in enumerate(master.cells):
        if answers.get(index):
            cells.append(_students(answers[index], cell.metadata, outputs, cell.cell_type))
        elif cell.is_solution and index in items and items[index].answer:
            found = f"*This cell was blank. Written elsewhere:*\n\n{inert(items[index].answer)}"
            cells.append(_markdown(found, cell.metadata))
        elif cell.role is not Role.DEMO:
            cells.append(_labs(cell, sitting.attempts.get(index) if sitting else None))
        if cell.role is Role.MANUAL and cell.is_solution:
            cells.append(_mark_scheme(cell))
        cells += extras.get(index, [])
    cells = [cell | {"id": f"cell-{number}"} for number, cell in enumerate(cells)]
    notebook = {"cells": cells, "metadata": master.metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook)


def _students(
    cells: list[Placed], metadata: Json, outputs: dict[Placed, Output], cell_type: str = ""
) -> Json:
    source = "\n\n".join(placed.cell.source for placed in cells)
    if (cell_type or cells[0].cell.cell_type) == "code":
        return _code(source, metadata, [o for p in cells for o in _outputs(outputs.get(p))])
    pictures = {
        name: {kind: data}
        for placed in cells
        for name, bundle in placed.cell.attachments.items()
        for kind in ("image/png", "image/jpeg")
        if isinstance(bundle, dict)
        and isinstance(data := bundle.get(kind), str)
        and _BASE64.fullmatch(data)
    }
    # The renderer refuses a whole notebook that names an attachment it has not got.
    source = re.sub(r"attachment:([^)]*)", lambda m: m[0] if m[1] in pictures else m[1], source)
    return _markdown(inert(source), metadata) | {"attachments": pictures}


def _labs(cell: MasterCell, attempt: Attempt | None) -> Json:
    source = cell.released if cell.is_solution else cell.source
    if cell.cell_type != "code":
        return _markdown(source, cell.metadata)
    outputs = []
    if attempt:
        said = f"Stopped: it {attempt.stopped}." if attempt.stopped else attempt.detail
        lent = f"Marked with right versions of: {', '.join(sorted(attempt.borrowed))}."
        result = {"data": {"text/plain": str(attempt.score)}, "metadata": {}, "execution_count": 1}
        outputs = [_stream(f"{line}\n") for line in (said, attempt.borrowed and lent) if line]
        outputs.append({"output_type": "execute_result", **result})
    return _code(source, cell.metadata, outputs)


def _mark_scheme(cell: MasterCell) -> Json:
    model = f"```python\n{cell.source}\n```" if cell.cell_type == "code" else cell.source
    lines = f"**Model answer (for the marker only)**\n\n{model}".splitlines()
    return _markdown("\n".join(f"> {line}" for line in lines))


def _outputs(output: Output | None) -> list[Json]:
    if not output:
        return []
    lines = [output.text, *(f"{f.kind} at line {f.line}: {f.message}\n" for f in output.failures)]
    if output.stopped:
        lines.append(f"A statement here {output.stopped}, and was left out.\n")
    pictures = [{"image/png": base64.b64encode(figure).decode()} for figure in output.figures]
    return [
        *(_stream(line) for line in lines if line),
        *({"output_type": "display_data", "data": data, "metadata": {}} for data in pictures),
    ]


def _stream(text: str) -> Json:
    return {"output_type": "stream", "name": "stdout", "text": text}


def _markdown(source: str, metadata: Json | None = None) -> Json:
    return {"cell_type": "markdown", "source": source, "metadata": metadata or {}}


def _code(source: str, metadata: Json, outputs: list[Json]) -> Json:
    cell = {"cell_type": "code", "source": source, "metadata": metadata}
    return cell | {"outputs": outputs, "execution_count": None}
