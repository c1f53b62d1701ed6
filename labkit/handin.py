"""Hand in: run the saved notebooks afresh, list what is unfinished, and zip them."""

import json
import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from labkit import mode
from labkit.notebook.statements import execute, statements
from labkit.reusing import find_notebook

NOTEBOOKS = (
    "1-maximum-likelihood.ipynb",
    "2-bayesian-regression.ipynb",
    "3-stopping-distance.ipynb",
)
ARCHIVE = "regression-hand-in.zip"
TIME_LIMIT = 60.0

Cell = dict[str, Any]


def prepare(seconds: float = TIME_LIMIT) -> None:
    """Check and pack the saved notebooks from a cell, unless a program is running that cell."""
    # The fresh run is in grading mode, so this also stops it from starting another.
    if not (mode.grading() or mode.still() or os.environ.get("NBGRADER_EXECUTION")):
        pack(seconds)


def pack(seconds: float = TIME_LIMIT) -> Path | None:
    """Report on each saved notebook, and zip those that can be read, finished or not."""
    readable = {}
    complete = True
    for name in NOTEBOOKS:
        path = find_notebook(name)
        if path is None:
            print(f"{name}: NOT FOUND, so not packed. Save it in {Path.cwd()}.\n")
            continue
        try:
            cells = _read_cells(path)
        except (OSError, ValueError, KeyError, TypeError):
            print(f"{path.name}: CANNOT BE READ, so not packed. Open it and save it again.\n")
            continue
        readable[name] = path
        saved = datetime.fromtimestamp(path.stat().st_mtime)
        print(f"{path.name}, as saved on {saved:%d %b at %H:%M}", flush=True)
        problems = [*_run_afresh(path, Path(name).stem, seconds), *_unanswered(cells)]
        complete = complete and not problems
        for line in problems or ["Every check passes, and every written question has an answer."]:
            print(f"  - {line}")
        print()

    if not readable:
        print("Nothing to pack. Run this in the folder that holds your notebooks.")
        return None
    archive = Path(ARCHIVE).resolve()
    try:
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as packed:
            for name, path in readable.items():
                packed.write(path, name)
    except OSError as error:
        print(f"Cannot write {archive}: {error.strerror}. Close it if it is open, and try again.")
        return None
    print(f"Packed {len(readable)} of {len(NOTEBOOKS)} notebooks. Upload this file: {archive}")
    print("It holds them as last SAVED. If you have typed since, save and run this again.")
    if not complete:
        print("You can hand it in as it is, or mend what is listed, save, and run this again.")
    return archive


def _read_cells(path: Path) -> list[Cell]:
    cells = json.loads(path.read_text(encoding="utf-8-sig"))["cells"]
    return [
        {
            "kind": cell["cell_type"],
            "source": "".join(cell["source"]),
            "tags": cell["metadata"].get("tags", []),
            "nbgrader": cell["metadata"].get("nbgrader", {}),
        }
        for cell in cells
    ]


def _unanswered(cells: list[Cell]) -> Iterator[str]:
    """Name the cells marked by a person that still hold only their placeholder."""
    for cell in cells:
        marking, source = cell["nbgrader"], cell["source"].strip()
        if not (marking.get("solution") and marking.get("grade")):
            continue
        name = marking.get("grade_id", "").replace("_", " ")
        if cell["kind"] == "code" and "raise NotImplementedError" in source:
            yield f"Not attempted: {name}"
        elif source in ("", "YOUR ANSWER HERE"):
            yield f"Written question not answered: {name}"


def _run_afresh(path: Path, stem: str, seconds: float) -> list[str]:
    """Run a notebook in a new process, which can be stopped, and return its problems."""
    kit_parent = str(Path(__file__).resolve().parent.parent)
    search_path = os.pathsep.join(filter(None, [kit_parent, os.environ.get("PYTHONPATH")]))
    settings = {mode.VARIABLE: mode.GRADING, "MPLBACKEND": "agg", "PYTHONPATH": search_path}
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "log.jsonl"
        log.touch()
        try:
            subprocess.run(
                [sys.executable, "-m", "labkit.handin", str(path.resolve()), stem, str(log)],
                cwd=path.parent,
                env=os.environ | settings,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=seconds,
                check=False,
            )
            ending = "Python stopped unexpectedly while {}."
        except subprocess.TimeoutExpired:
            ending = f"Stopped after {seconds:g} seconds, while {{}}. Is there an endless loop?"
        events = [json.loads(line) for line in log.read_text(encoding="utf-8").splitlines()]

    problems = [text for kind, text in events if kind == "problem"]
    if ["finished", ""] not in events:
        doing = ["starting", *(text for kind, text in events if kind == "doing")]
        problems.append(ending.format(doing[-1]))
    return problems


def _rehearse(path: Path, stem: str) -> Iterator[tuple[str, str]]:
    """In the new process: run the cells that marking will run, then check each exercise."""
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    from labkit.checking.selfcheck import headline, verdicts

    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    # A bare shell has no event loop, which `%matplotlib inline` would ask for.
    shell.enable_gui = lambda gui=None: None  # type: ignore[method-assign]
    for cell in _read_cells(path):
        if cell["kind"] != "code" or not cell["source"].strip():
            continue
        if "demo" in cell["tags"]:
            # An answer may use a helper or an import from here, but the pictures are not needed.
            tools = [s for s in statements(cell["source"]) if s.functions or s.imports]
            execute(tools, shell.user_ns)
            continue
        label = f"the cell that starts `{cell['source'].strip().splitlines()[0][:60]}`"
        yield "doing", f"running {label}"
        result = shell.run_cell(cell["source"])
        if error := result.error_before_exec or result.error_in_exec:
            yield "problem", f"Error in {label}: {type(error).__name__}: {error}"

    yield "doing", "checking your functions"
    judged = verdicts(shell.user_ns, stem)
    if not judged:
        yield "problem", "Nothing was checked. Use the labkit folder that came with the notebooks."
    unfinished = {name: v for name, v in judged.items() if v.state == "not attempted"}
    if blank := [name for name, verdict in unfinished.items() if not verdict.waiting_for]:
        yield "problem", f"Not attempted: {', '.join(blank)}"
    for name, verdict in judged.items():
        if verdict.waiting_for:
            yield "problem", headline(name, verdict)
        elif verdict.state == "wrong":
            yield "problem", f"{name} fails its check: {verdict.message}"
    yield "finished", ""


if __name__ == "__main__":
    # A line at a time, so that a run that is stopped still says how far it got.
    with Path(sys.argv[3]).open("w", encoding="utf-8", buffering=1) as stream:
        for event in _rehearse(Path(sys.argv[1]), sys.argv[2]):
            print(json.dumps(event), file=stream)
