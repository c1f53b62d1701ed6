"""The notebooks as pages to read and print: the prose and the demonstrations, with no answer."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import nbformat
from markupsafe import Markup

from labutils.files import Files
from labutils.grading.master import Master, MasterCell, Role
from labutils.reports.markup import picture, to_html
from labutils.reports.pages import render

# For housekeeping, and for a demonstration whose result is itself an answer.
OMITTED_TAG = "not-in-notes"


class Page(NamedTuple):
    filename: str
    title: str


def pages(masters: list[Master], solved: Files) -> Files:
    """Return one self-contained page for each notebook, given what `solutions.executed` made."""
    contents = [Page(f"{master.name}.html", _title(master)) for master in masters]
    return {
        page.filename: render(
            "notes.html", page=page, contents=contents, blocks=_blocks(master, solved)
        ).encode()
        for page, master in zip(contents, masters, strict=True)
    }


def _title(master: Master) -> str:
    text = "\n".join(cell.released for cell in master.cells if cell.role is Role.TEXT)
    return [*re.findall(r"(?m)^# +(.+)$", text), master.name][0]


def _blocks(master: Master, solved: Files) -> Iterator[Markup]:
    """Text comes only from the release, and results only from demonstrations."""
    notebook = nbformat.reads(solved[f"{master.name}.ipynb"], 4)
    for cell, run in zip(master.cells, notebook.cells, strict=True):
        if cell.is_solution or OMITTED_TAG in cell.metadata.get("tags", []):
            continue
        if cell.cell_type == "markdown":
            yield to_html(cell.released, run.get("attachments"), links=True)
        elif cell.role is Role.DEMO:
            yield from _demonstration(cell, run.outputs)
        elif cell.role is Role.GIVEN:
            yield _code(cell)


def _demonstration(cell: MasterCell, outputs: list[nbformat.NotebookNode]) -> Iterator[Markup]:
    """A figure speaks for itself; printed numbers alone need the code that made them."""
    bundles = [output.get("data", {}) for output in outputs]
    figures = [figure for bundle in bundles if (figure := _figure(bundle, cell.section))]
    printed = "".join(output.text for output in outputs if output.get("name") == "stdout")
    if printed and not figures:
        yield _code(cell)
    yield from figures
    if printed:
        yield Markup('<pre class="printed">{}</pre>').format(printed.rstrip())


def _figure(bundle: dict[str, str], section: str) -> Markup:
    # An explorer's still describes itself. Matplotlib says only "<Figure size ...>".
    caption = "" if (text := bundle.get("text/plain", "")).startswith("<") else text
    image = picture(bundle, caption or f"A figure in {section or 'these notes'}")
    return image and Markup("<figure>{}<figcaption>{}</figcaption></figure>").format(image, caption)


def _code(cell: MasterCell) -> Markup:
    return Markup("<pre>{}</pre>").format(cell.released)
