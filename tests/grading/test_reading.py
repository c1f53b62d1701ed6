"""What is right in Jupyter is right in the grader."""

import pytest

import toy
from labkit.checking import cases
from labutils.grading.results import State

DOUBLE = toy.RIGHT["double"]
TRIPLE = "def double(x):\n    return 3 * x"
WRAP = "def mended(f):\n    return lambda x: f(x) - x\n"
RIGHT_IN_JUPYTER = {
    "wrapped": f"{TRIPLE}\n{WRAP}double = mended(double)",
    "vectorised": (
        "import numpy as np\ndef double(x):\n    return 2 * float(x)\ndouble = np.vectorize(double)"
    ),
    "warnings as errors": (
        "import warnings\nwarnings.filterwarnings('error')\n"
        "def double(x):\n    warnings.warn('old')\n    return 2 * x"
    ),
    "guard and leftover stub": (
        "def double(x):\n    if x is None:\n        raise ValueError\n"
        "    return 2 * x\n    raise NotImplementedError()"
    ),
    "guard that is a stub": (
        "def double(x):\n    if x is None:\n        raise NotImplementedError\n    return 2 * x"
    ),
    "commented stub": "def double(x):\n    # raise NotImplementedError()\n    return 2 * x",
    "half a call below": f"{DOUBLE}\n\nprint(double(",
    "half a line within": f"{DOUBLE}\n    np.",
    "half a definition below": f"{DOUBLE}\n\ndef other(x",
    "prose above": f"I'm not sure about this\n{DOUBLE}",
    "magic and half a line": f"\n%matplotlib inline\n{DOUBLE}\nfor i in",
    "a table built in steps": "BY = []\nBY.append(2)\ndef double(x):\n    return BY[0] * x",
    "defined by exec": f"exec({DOUBLE!r})",
}


@pytest.mark.parametrize("kind", RIGHT_IN_JUPYTER)
def test_an_untidy_right_answer_is_right_here_and_in_the_next_notebook(mark_sums, solved, kind):
    solved["double"] = RIGHT_IN_JUPYTER[kind]
    marked = mark_sums(solved)
    assert marked.lost == {}
    assert not any(item.follows for item in marked.items.values())


def test_a_later_cell_may_mend_an_answer(mark_sums, solved):
    solved["double"] = TRIPLE
    solved.append("one", f"{WRAP}double = mended(double)")
    assert mark_sums(solved).lost == {}


def test_a_changed_copy_in_a_cell_that_is_not_marked_is_not_marked(mark_sums, solved):
    (scratch,) = (c for c in solved.notebooks["one.ipynb"]["cells"] if "not marked" in c["source"])
    scratch["source"] += f"\n{TRIPLE}"
    marked = mark_sums(solved)
    assert marked.lost == {}
    assert not marked.items["octuple"].follows


def test_a_cell_above_the_set_up_runs_before_it(mark_sums, solved):
    solved.insert("set_up", "from math import floor as check\nimport math as labkit", offset=-1)
    solved["double"] = "def double(x):\n    return 2 * x if hasattr(labkit, 'reuse') else None"
    assert mark_sums(solved).lost == {}


def test_a_lent_function_cannot_be_memorised_for_a_second_try(mark_sums, solved):
    solved["double"] = "seen = []\ndef double(x):\n    seen.append(x)\n    return x"
    solved.append("one", "known = {tuple(x): double(x) for x in list(seen)}")
    solved.append("one", "def double(x):\n    return known[tuple(x)]")
    assert mark_sums(solved).lost == {"double": 1}


def saved_check(work, name):
    note = {"text/plain": [f"✓ `{name}` is right."]}
    work.cell(f"test_{name}")["outputs"] = [{"output_type": "display_data", "data": note}]


@pytest.mark.parametrize(
    "body",
    [
        "import numpy as np\n    return np.a_name_since_removed(2 * x)",
        "return 2 * x if f'{'syntax' ! of a later Python}' else None",
        "while True: pass",
    ],
)
def test_a_saved_check_that_does_not_hold_here_needs_attention(mark_sums, solved, body):
    solved["double"] = f"def double(x):\n    {body}"
    assert mark_sums(solved).lost == {"double": 1}
    saved_check(solved, "double")
    marked = mark_sums(solved)
    assert "saved check calls `double` right" in marked.result.problems["one"]
    assert (marked.items["double"].score, marked.items["quadruple"].score) == (None, 2)


def test_passing_only_the_public_cases_is_still_wrong(mark_sums, built_sums, solved):
    key = cases.loads((built_sums.release / "labkit/released/sums.cases.json").read_text())[
        "double"
    ]
    public = [case.arguments["x"].tolist() for case in key.cases]
    solved["double"] = f"def double(x):\n    return 2 * x * (x.tolist() in {public})"
    saved_check(solved, "double")
    assert mark_sums(solved).lost == {"double": 1}


@pytest.mark.parametrize(
    ("elsewhere", "answer"),
    [
        ("from absent import njit\n@njit\ndef twice(x):\n    return 2 * x", "twice(x)"),
        ("import absent.linear as linear\nmodel = linear.Model(2)", "model.predict(x)"),
        ("from absent import *", "twice(x)"),
        ("from numpy import a_name_since_removed as twice", "twice(x)"),
    ],
)
def test_a_missing_library_at_any_remove_needs_attention(mark_sums, solved, elsewhere, answer):
    solved.insert("set_up", elsewhere)
    solved["double"] = f"def double(x):\n    return {answer}"
    marked = mark_sums(solved)
    assert "needs a module" in marked.result.problems["one"]
    assert marked.items["double"].state is State.NOT_GRADED


def test_a_missing_library_that_the_answer_does_not_use_excuses_nothing(mark_sums, solved):
    solved.insert("set_up", "import absent")
    solved["double"] = "def double(x):\n    return twice(x)"
    assert mark_sums(solved).lost == {"double": 1}


def test_a_syntax_error_in_the_answer_itself_is_not_taken_for_a_blank(mark_sums, solved):
    solved["double"] = "def double(x):\n    y = x +\n    return y"
    item = mark_sums(solved).items["double"]
    assert (item.state, item.error) == (State.WRONG, "Your code raised SyntaxError at `y = x +`.")
