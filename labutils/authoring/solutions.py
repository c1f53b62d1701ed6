"""The model answers as a reader sees them: executed, with figures and no hidden tests."""

import os
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError

from labkit import mode
from labutils.authoring.kept_outputs import KeptOutputs, code_digest, surroundings_digest
from labutils.errors import LabError
from labutils.files import Files, write_all
from labutils.grading.master import Master, Role

PATIENCE = 600  # Seconds, for a kernel to start or a cell to finish.
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def unexecuted(master: Master) -> nbformat.NotebookNode:
    cells, solution, scheme = [], master.delimiters["solution"], master.delimiters["scheme"]
    for number, cell in enumerate(master.cells):
        solved = scheme.taken_from(solution.taken_from(cell.source))
        source = cell.released if cell.role is Role.TEST else solved
        make = getattr(nbformat.v4, f"new_{cell.cell_type}_cell")
        tags = {"tags": cell.metadata["tags"]} if "tags" in cell.metadata else {}
        cells.append(make(source.rstrip(), id=cell.id or f"cell-{number}", metadata=tags))
    return nbformat.v4.new_notebook(cells=cells, metadata=master.metadata)


def executed(masters: list[Master], release: Files, cache: Path) -> Files:
    """Run each notebook from top to bottom, among all the files that students get.

    The lab's notebooks read only one another's code, so they run side by side, and no cell may
    fail. Others run as nbgrader runs them: in order, and past a cell that raises.
    The outputs are kept in `cache`, and used again until something that they depend on changes.
    """
    notebooks = {f"{master.name}.ipynb": unexecuted(master) for master in masters}
    for name in notebooks.keys() & release.keys():
        _attach_pictures(notebooks[name], release[name])
    files = release | _serialised(notebooks)
    lab = "labkit/__init__.py" in files
    surroundings = surroundings_digest(files)
    kept = {}
    for master in masters:
        reused = [master.filename, *(f"{name}.ipynb" for name in master.reuses)]
        read = [n for n in sorted(files) if (n in reused if lab else n.endswith(".ipynb"))]
        inputs = surroundings + code_digest(files[name] for name in read)
        kept[master.filename] = KeptOutputs(cache / f"{master.name}.json", inputs)
    stale = [name for name in notebooks if not kept[name].restore(notebooks[name])]
    if stale:
        running = {name: notebooks[name] for name in (stale if lab else notebooks)}
        _execute_all(running, files, lab)
        for name, notebook in running.items():
            kept[name].keep(notebook)
    return _serialised(notebooks)


def _execute_all(notebooks: dict[str, nbformat.NotebookNode], files: Files, lab: bool) -> None:
    jobs = os.cpu_count() if lab else 1
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(jobs) as pool:
        write_all(Path(scratch), files)
        list(pool.map(lambda name: _execute(name, notebooks[name], scratch, lab), notebooks))


def _attach_pictures(notebook: nbformat.NotebookNode, released: bytes) -> None:
    for cell, given in zip(notebook.cells, nbformat.reads(released, 4).cells, strict=False):
        if "attachments" in given and cell.cell_type == given.cell_type:
            cell.attachments = given.attachments


def _execute(name: str, notebook: nbformat.NotebookNode, folder: str, strict: bool) -> None:
    client = NotebookClient(
        notebook,
        kernel_name="python3",  # The one that the notebook names may be on its author's computer.
        timeout=PATIENCE,
        startup_timeout=PATIENCE,
        allow_errors=not strict,
        record_timing=False,
        coalesce_streams=True,
        extra_arguments=["--log-level=ERROR"],
    )
    env = os.environ | {mode.VARIABLE: mode.STILL, "OPENBLAS_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as sockets:
        manager = client.create_kernel_manager()
        if os.name == "posix":
            # A TCP port is chosen seconds before the kernel binds it, and can be taken meanwhile.
            manager.transport, manager.ip = "ipc", str(Path(sockets, "kernel"))
        try:
            # If `execute` starts the kernel itself and fails, it cleans up twice, and the second
            # time hides the cause behind an AssertionError.
            with client.setup_kernel(cwd=folder, env=env):
                client.execute(cleanup_kc=False)
        except (CellExecutionError, CellTimeoutError, RuntimeError) as error:
            cause = _COLOUR.sub("", str(error))
            raise LabError(f"The solved {name} does not run:\n{cause}") from None


def _serialised(notebooks: dict[str, nbformat.NotebookNode]) -> Files:
    return {name: f"{nbformat.writes(notebook)}\n".encode() for name, notebook in notebooks.items()}
