"""Seeded properties: no notebook crashes the grader, or silently costs a right answer its marks."""

import copy
import io
import json
import os
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from classroom import new_cell
from labkit.notebook.alignment import Alignment
from labkit.notebook.cells import parse_notebook
from labkit.notebook.files import Unreadable
from labkit.notebook.plan import plan
from labsandbox.wire import Broken, Channel
from labutils.grading.results import State

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=9),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3)
    ),
    max_leaves=8,
)
SCRAPS = ["1/0", "x = (", "%who", "print(undefined)", "y = 3", "!ls", "", "\0", "return"]


def is_answer(cell):
    return "def " in str(cell["source"]) or "A simulated answer" in str(cell["source"])


def mangle(cells, kind, rng):
    at = rng.randrange(len(cells))
    if kind == "duplicate":
        cells.insert(rng.randrange(len(cells)), copy.deepcopy(cells[at]))
    elif kind == "move":
        cells.insert(rng.randrange(len(cells)), cells.pop(at))
    elif kind == "delete":
        cells[:] = [cell for cell in cells if is_answer(cell) or rng.random() < 0.7]
    elif kind == "strip":
        for cell in rng.sample(cells, rng.choice([len(cells) // 2, len(cells)])):
            cell.update(metadata={}, id=f"{rng.getrandbits(32):x}")
    elif kind == "scrap":
        cells.insert(at, new_cell(rng.choice(SCRAPS), rng.choice(["code", "markdown", "raw"])))
    elif kind == "metadata":
        cells[at]["metadata"] = rng.choice(
            [None, [], {"nbgrader": 3}, {"nbgrader": {"grade_id": 1}}]
        )
    elif kind == "shuffle":
        rng.shuffle(cells)


KINDS = ["duplicate", "move", "delete", "strip", "scrap", "metadata", "shuffle"]


@pytest.mark.parametrize("seed", range(int(os.environ.get("MANGLED_NOTEBOOKS", 30))))
def test_rearranged_notebooks_keep_all_their_marks(mark, work, seed):
    rng = random.Random(seed)
    kinds = rng.choices(KINDS, k=rng.randint(1, 6))
    for notebook in work.notebooks.values():
        for kind in kinds:
            mangle(notebook["cells"], kind, rng)
    marked = mark(work)
    assert marked.lost == {}
    assert {item.state for item in marked.items.values() if item.manual} == {State.FOR_MARKER}


@pytest.mark.parametrize("seed", range(12))
def test_a_file_damaged_to_its_end_needs_attention(mark, work, seed):
    rng, files = random.Random(seed), work.files()
    junk = rng.choice([b"", b"\0" * 9, b"\xff", b'"}'])
    name = rng.choice(sorted(files))
    files[name] = files[name][: rng.randrange(len(files[name]) - 20)] + junk
    marked = mark(files)
    assert list(marked.result.problems) == [name.removesuffix(".ipynb")]
    for item in marked.items.values():
        assert item.score in (None, item.points)


CELLS = st.fixed_dictionaries(
    {"cell_type": st.sampled_from(["code", "markdown"]) | JSON, "source": st.text() | JSON},
    optional={"metadata": JSON, "id": JSON, "attachments": JSON},
)


@pytest.mark.filterwarnings("ignore:Generating overly large repr")
@given(notebook=JSON | st.fixed_dictionaries({"cells": st.lists(CELLS, max_size=4)}))
def test_any_json_is_planned_or_refused(masters, notebook):
    try:
        cells = parse_notebook(json.dumps(notebook).encode())
    except Unreadable as why:
        assert str(why).startswith("is ")
    else:
        assert len(plan(Alignment(masters[0], cells))) >= len(masters[0].subjects)


def round_trip(*message):
    stream = io.BytesIO()
    Channel(stream, stream).send(*message)
    stream.seek(0)
    return Channel(stream, stream).receive()


@given(value=JSON, array=arrays(st.sampled_from([float, int, bool]), array_shapes(min_dims=0)))
def test_plain_data_crosses_the_pipe_unchanged(value, array):
    same, copied, nested = round_trip(value, array, (1, {2}, 3j, np.float32(4)))
    assert same == value
    np.testing.assert_array_equal(copied, array, strict=True)
    assert nested == (1, {2}, 3j, 4) and type(nested[3]) is np.float32


def test_objects_do_not_cross_the_pipe():
    (arrived,) = round_trip(np.array([print], dtype=object))
    assert [item.type_name for item in arrived] == ["builtin_function_or_method"]
    with pytest.raises(ValueError, match="too large"):
        round_trip(np.zeros(2**21))


@given(data=st.binary(max_size=30) | st.just(b"\x91" * 5000))
def test_nonsense_on_the_pipe_is_plain_data_or_a_break(data):
    stream = io.BytesIO(len(data).to_bytes(4) + data)
    try:
        value = Channel(stream, stream).receive()
    except Broken:
        return
    assert type(value).__module__ in ("builtins", "msgpack.ext")
