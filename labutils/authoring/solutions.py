"""The model answers as a reader sees them: executed, with figures and no hidden tests."""

import os
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

from labkit import mode
from labutils.errors import LabError
from labutils.files import Files, write_all
from labutils.grading.master import Master, Role

_DELIMITER = re.compile(r"(?m)^.*(BEGIN|END) SOLUTION.*\n?")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def unexecuted(master: Master) -> nbformat.NotebookNode:
    cells = []
    for number, cell in enumerate(master.cells):
        source = cell.released if cell.role is Role.TEST else _DELIMITER.sub("", cell.source)
        make = getattr(nbformat.v4, f"new_{cell.cell_type}_cell")
        cells.append(make(source.rstrip(), id=cell.id or f"cell-{number}"))
    return nbformat.v4.new_notebook(cells=cells, metadata=master.metadata)


def executed(masters: list[Master], kit: Files) -> Files:
    """Run every notebook from top to bottom, beside the kit that students get."""
    notebooks = {f"{master.name}.ipynb": unexecuted(master) for master in masters}
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        write_all(Path(scratch), kit | _serialised(notebooks))
        list(pool.map(lambda name: _execute(name, notebooks[name], scratch), notebooks))
    return _serialised(notebooks)


def _execute(name: str, notebook: nbformat.NotebookNode, folder: str) -> None:
    resources = {"metadata": {"path": folder}}
    client = NotebookClient(notebook, timeout=600, record_timing=False, resources=resources)
    client.extra_arguments = ["--log-level=ERROR"]
    try:
        client.execute(env=os.environ | {mode.VARIABLE: mode.STILL, "OPENBLAS_NUM_THREADS": "1"})
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        raise LabError(f"The solved {name} does not run:\n{_COLOUR.sub('', str(error))}") from None


def _serialised(notebooks: dict[str, nbformat.NotebookNode]) -> Files:
    return {name: f"{nbformat.writes(notebook)}\n".encode() for name, notebook in notebooks.items()}
