"""The notebook that a marker sees in formgrader.

Formgrader shows it inside the instructor's Jupyter session, so every cell is built afresh: no
HTML, link or metadata of the student's gets through.
"""

import base64
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import unquote

from labkit.notebook.alignment import Placed
from labkit.notebook.copies import Copy
from labutils.files import Files
from labutils.grading.execution.remote import Output
from labutils.grading.master import Master, MasterCell, Role
from labutils.grading.results import QuestionResult
from labutils.grading.scoring.attempt import Attempt
from labutils.grading.scoring.marked_copy import MarkedCopy

Json = dict[str, Any]
# A space after the first character spoils a tag or a link, and leaves mathematics as it was.
_ACTIVE = re.compile(r"<(?=[^\s=])|\](?=\((?!attachment:[\w .%/-]+\))|:)|\\(?=href|require|style)")
_BASE64 = re.compile(r"[A-Za-z0-9+/=\s]*")
_PICTURE_LINK = re.compile(r"""!\[[^\]]{0,200}\]\(<?([^)>"]+)|<img [^>]{0,200}?src=["']([^"']+)""")
_PICTURE_KINDS = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg", b"GIF8": "image/gif"}


def inert(markdown: str) -> str:
    return _ACTIVE.sub(r"\g<0> ", markdown)


def formgrader_notebook(
    master: Master,
    notes: list[str],
    items: dict[int, QuestionResult],
    marked: MarkedCopy | None = None,
    copies: Sequence[Copy] = (),
    files_beside: Callable[[Copy], Files] = lambda _: {},
) -> str:
    """Return the master's cells, with the student's answers and own cells in their places."""
    answers = marked.alignment.answers if marked else {}
    outputs, attempts = (marked.outputs, marked.attempts) if marked else ({}, {})
    shown = {placed for cells in answers.values() for placed in cells}
    extras: dict[int, list[Json]] = {}
    for placed in marked.alignment.work if marked else []:
        if placed not in shown:
            pictures = dict(_pictures(placed, copies[0], files_beside))
            cell = _students(placed.cell.cell_type, placed.cell.source, [placed], outputs, pictures)
            extras.setdefault(placed.slot, []).append(cell)

    cells = [_markdown(inert("\n\n".join(["**Grader's notes**", *notes])))] if notes else []
    cells += extras.get(-1, [])
    for index, lab in enumerate(master.cells):
        own = answers.get(index, [])
        text = items[index].answer if index in items else "\n\n".join(p.cell.source for p in own)
        if lab.is_solution and text:
            # Where the cell was blank, the text is whatever was written elsewhere.
            found = [(p, copy) for copy in copies for p in copy.alignment.answers[index]]
            if not found:
                text = f"*This cell was blank. Written elsewhere:*\n\n{text}"
                found = [(placed, copy) for copy in copies for placed in copy.alignment.work]
            pictures = dict(x for p, copy in found[::-1] for x in _pictures(p, copy, files_beside))
            cell = _students(lab.cell_type, text, own, outputs, pictures)
            cells.append(cell | {"metadata": lab.metadata})
        elif lab.role is not Role.DEMO:
            cells.append(_labs(lab, attempts.get(index)))
        if lab.role is Role.MANUAL and lab.is_solution:
            cells.append(_mark_scheme(lab))
        cells += extras.get(index, [])
    cells = [cell | {"id": f"cell-{number}"} for number, cell in enumerate(cells)]
    notebook = {"cells": cells, "metadata": master.metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook)


def _students(
    cell_type: str,
    source: str,
    cells: list[Placed],
    outputs: Mapping[Placed, Output],
    pictures: Json,
) -> Json:
    if cell_type == "code":
        return _code(source, {}, [o for placed in cells for o in _outputs(outputs.get(placed))])
    # The renderer refuses a whole notebook that names an attachment it has not got.
    source = re.sub(r"attachment:([^)]*)", lambda m: m[0] if m[1] in pictures else m[1], source)
    linked = [name for name in pictures if f"attachment:{name}" not in source]
    source += "".join(f"\n\n![](attachment:{name})" for name in linked)
    return _markdown(inert(source)) | {"attachments": pictures}


def _pictures(
    placed: Placed, copy: Copy, files_beside: Callable[[Copy], Files]
) -> Iterator[tuple[str, Json]]:
    """Yield the pictures that are pasted into a cell, or that it links from the student's files."""
    for name, bundle in placed.cell.attachments.items():
        for kind in _PICTURE_KINDS.values() if isinstance(bundle, dict) else ():
            if isinstance(data := bundle.get(kind), str) and _BASE64.fullmatch(data):
                yield name, {kind: data}
    is_text = placed.cell.cell_type != "code"
    links = [
        unquote(a or b).strip() for a, b in _PICTURE_LINK.findall(placed.cell.source * is_text)
    ]
    files = files_beside(copy) if links else {}
    for link in links[:20]:
        data = files.get(link.removeprefix("./")) or files.get(re.split(r"[/\\]", link)[-1], b"")
        for start, kind in _PICTURE_KINDS.items():
            if data.startswith(start):
                yield link, {kind: base64.b64encode(data).decode()}


def _labs(cell: MasterCell, attempt: Attempt | None) -> Json:
    source = cell.released if cell.is_solution else cell.source
    if cell.cell_type != "code":
        return _markdown(source, cell.metadata)
    outputs = []
    if attempt:
        said = f"Stopped: it {attempt.stopped}." if attempt.stopped else attempt.explanation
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
    lines = [output.text, *(f"{f.kind} at `{f.line}`: {f.message}\n" for f in output.failures)]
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
