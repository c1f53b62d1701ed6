"""Run All in a real kernel, the hand-in and the grader say the same of an edited lab.

Each seed makes four edits. Set AGREEMENT_SEEDS to try more than the few that run by default.
"""

import json
import os
import random
import re
import shutil
import sys
import zipfile

import nbformat
import pytest
from nbclient import NotebookClient

import edits
from classroom import new_cell, run
from labutils.files import write_all
from labutils.grading.master import Role

FIRST_SEED, SEEDS = (
    int(os.environ.get(f"AGREEMENT_{n}", d)) for n, d in (("FROM", 0), ("SEEDS", 3))
)


def run_all(folder, content):
    """Run a notebook as Jupyter does, keep its outputs, and return the notes that it showed."""
    # A student who has added code below `progress()` would run that once more.
    cells = [*content["cells"], new_cell("progress()")]
    notebook = nbformat.from_dict(json.loads(json.dumps(content | {"cells": cells})))
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
    # This leaves the hand-in cell idle: it is run below, once the notebook has been saved.
    environment = os.environ | {"NBGRADER_EXECUTION": "test", "OPENBLAS_NUM_THREADS": "1"}
    client = NotebookClient(notebook, timeout=600, allow_errors=True, store_widget_state=False)
    client.execute(cwd=str(folder), env=environment)
    for saved, cell in zip(content["cells"], notebook.cells, strict=False):
        if cell.cell_type == "code":
            saved["outputs"] = cell.outputs
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return "\n".join(output.get("data", {}).get("text/plain", "") for output in outputs)


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + SEEDS))
def test_the_kernel_the_hand_in_and_the_grader_agree(built, masters, mark, work, tmp_path, seed):
    rng, master = random.Random(seed), masters[seed % 3]
    exercises = [master.cells[index].grade_id for index in master.indices(Role.ANSWER)]
    *names, last = rng.sample(exercises, 4)
    chosen = [*rng.sample(edits.BEFORE_RUNNING, 3), rng.choice(edits.AFTER_RUNNING)]
    print(*((edit.__name__, name) for edit, name in zip(chosen, [*names, last], strict=True)))
    work.more = {}
    for edit, name in zip(chosen, names, strict=False):
        edit(work, name, rng)
    home = shutil.copytree(built.release, tmp_path / "lab")
    write_all(home, work.files() | work.more)

    notes = run_all(home, work.notebooks[master.filename])
    right = set(re.findall(r"✓ `(\w+)` is right", notes))
    waiting = set(re.findall(r"`(\w+)` is waiting", notes)) - right
    wrong = set(exercises) - right - waiting

    chosen[-1](work, last, rng)
    write_all(home, work.files())
    said = run(home, sys.executable, "-m", "labkit", "--seconds", "300").stdout
    print(said)
    blank = ", ".join(re.findall(r"Not attempted: (.*)", said)).split(", ")
    told = {*re.findall(r"`(\w+)` is (?:not right|too slow)", said), *blank} - {""}
    told_waiting = set(re.findall(r"`(\w+)` is waiting", said))
    with zipfile.ZipFile(home / "regression-hand-in.zip") as archive:
        marked = mark({name: archive.read(name) for name in archive.namelist()})
    lost = set(marked.lost)

    # Only the grader has the right functions with which to judge an answer that is waiting.
    assert told - waiting == wrong
    assert lost - waiting == wrong
    assert lost - told_waiting == told
    assert "not answered" not in said
    assert all(item.answer for item in marked.items.values() if item.manual)
