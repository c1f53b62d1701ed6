"""Whatever `check` passes works in every later cell and exercise, and earns its marks."""

import contextlib
import io
import random
import re
from itertools import zip_longest
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest

from classroom import PLAIN
from labkit import messages, mode
from labkit.checking import cases
from labkit.checking.judging import judge
from labutils.exercises.definition import define
from labutils.exercises.regression.catalogue import EXERCISES

SOURCE = Path(__file__).parents[2] / "source" / "regression"
KEYS = {name: exercise.bare_public_key for name, exercise in EXERCISES.items()}
pytestmark = pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")

# Ways of returning one value `v`, and of returning several, `vs`.
FORMS = (
    "v",
    "np.reshape(v, (-1, 1)) if np.ndim(v) == 1 else v",
    "np.asarray(v).tolist()",
    "np.asarray(v)",
    "np.asarray(v, order='F')",
    "np.broadcast_to(v, np.shape(v))",
    "np.atleast_1d(v)",
    "np.atleast_2d(v)",
    "np.squeeze(v)",
    "np.asarray(v)[..., None]",
    "np.asmatrix(v)",
    "np.asmatrix(v).T if np.ndim(v) == 1 else v",
    "np.ma.asarray(v)",
    "np.asarray(v, dtype=object)",
    "np.asarray(v, dtype=complex)",
    "np.asarray(v, dtype=np.longdouble)[()]",
    "np.asarray(v, dtype=np.float32)[()]",
    "pd.DataFrame(v) if np.ndim(v) == 2 else pd.Series(v)",
)
CONTAINERS = ("tuple(vs)", "list(vs)", "np.array(vs)", "iter(vs)", "dict(enumerate(vs))")


def answer(name, form, container):
    """Return a right answer that trusts its earlier functions, and returns its result so."""
    first = PLAIN[name].partition("\n")[0]
    inner = "".join(f"    {line}\n" for line in PLAIN[name].splitlines())
    return (
        f"{first}\n{inner}"
        f"    result = {first.removeprefix('def ').rstrip(':')}\n"
        f"    vs = [{form} for v in (result if isinstance(result, tuple) else [result])]\n"
        f"    return {container} if isinstance(result, tuple) else vs[0]\n"
    )


def passing(name):
    """Return one answer for each different kind of result that `check` passes."""
    found = {}
    arguments = [*KEYS[name].cases[0].arguments.values(), *(KEYS[name].cases[0].sweep or [[]])[0]]
    several = len(KEYS[name].parts) > 1 or name == "maximiseEvidence"
    for form in FORMS:
        for container in CONTAINERS if several and form in FORMS[:4] else CONTAINERS[:1]:
            source = answer(name, form, container)
            function = define(source, name, {"pd": pd})
            if judge(function, KEYS[name]).state == "right":
                found.setdefault(kind_of(function(*arguments)), source)
    return list(found.values())


def kind_of(value):
    if isinstance(value, tuple | list):
        return type(value), *map(kind_of, value)
    array = np.asarray(value)
    return type(value), array.shape, array.dtype, array.flags.writeable


def run_all(answers):
    """Run every cell with these answers. Return the kit's notes, and the numbers printed."""
    notes, names, printed = [], {"__name__": "__main__", "pd": pd}, {}
    plt.switch_backend("agg")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cases, "stored", lambda: KEYS)
        patch.setattr(messages, "show", lambda *note: notes.append(note))
        patch.setenv(mode.VARIABLE, mode.STILL)
        for path in sorted(SOURCE.glob("*.ipynb")):
            for cell in nbformat.read(path, as_version=4).cells:
                # One namespace stands for `reuse`; the kit's own cells have their own tests.
                if cell.cell_type != "code" or re.search("-reuse-|-progress|-hand-in", cell.id):
                    continue
                source = answers.get(cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source)
                with contextlib.redirect_stdout(io.StringIO()) as text:
                    exec(source.partition("### BEGIN HIDDEN TESTS")[0], names)
                plt.close("all")
                printed[cell.id] = [float(n) for n in re.findall(r"-?\d+\.\d+", text.getvalue())]
    return notes, printed


@pytest.fixture(scope="module")
def students():
    """Enough students for every kind of result that passes to be returned by one of them."""
    rng = random.Random(0)
    kinds = {name: passing(name) for name in EXERCISES}
    assert all(len(sources) > 1 for sources in kinds.values())
    assert sum(map(len, kinds.values())) < len(FORMS) * len(EXERCISES) / 2
    rows = zip_longest(*(rng.sample(sources, len(sources)) for sources in kinds.values()))
    return [
        {name: source or rng.choice(kinds[name]) for name, source in zip(kinds, row, strict=True)}
        for row in rows
    ]


def test_results_that_pass_the_check_never_break_a_cell(students):
    _, expected = run_all(PLAIN)
    for answers in students:
        notes, printed = run_all(answers)
        assert [note for note in notes if note[0] != "right"] == []
        assert len(notes) == len(EXERCISES)
        for cell, numbers in expected.items():
            assert printed[cell] == pytest.approx(numbers, rel=0.02, abs=0.02), cell


def test_they_earn_every_mark(students, work, mark):
    for answers in students:
        for name, source in answers.items():
            work[name] = source
        assert mark(work).lost == {}
