"""What students and their editors do to notebooks, and the marks that each kind must get."""

import ast
import copy
import json

import nbformat
import pytest

import harmless
from classroom import FIRST, PLAIN, SECOND, THIRD, Work
from labutils.files import write_all
from labutils.grading.results import State

WRITTEN = "choice_of_model"


def with_body(name, body):
    return PLAIN[name].splitlines()[0] + "\n" + "\n".join(f"    {x}" for x in body.splitlines())


def test_right_work_gets_full_marks_with_no_notes(mark, work):
    marked = mark(work)
    assert marked.lost == {}
    assert marked.notes == ""
    assert sum(item.points for item in marked.items.values()) == 100
    assert sum(item.score or 0 for item in marked.items.values()) == 80
    for text in marked.result.notebooks.values():
        nbformat.validate(json.loads(text))


def test_a_blank_gets_nothing_and_needs_no_marker(mark, masters):
    items = mark(Work(masters, blank=True)).items.values()
    assert {(item.state, item.score) for item in items} == {(State.BLANK, 0)}


@pytest.mark.parametrize("mangle", harmless.MANGLINGS, ids=lambda mangle: mangle.__name__)
def test_harmless_mangling_costs_nothing(mark, work, mangle):
    marked = mark(mangle(work.notebooks))
    assert marked.lost == {}
    assert {i.state for i in marked.items.values() if i.manual} == {State.FOR_MARKER}
    assert marked.notes or mangle is harmless.with_byte_order_mark


@pytest.mark.parametrize(
    "name", ["LAB.IPYNB", "lab.ipynb.txt", "lab.json", "lab", "my work/week 1/Übung.ipynb"]
)
def test_a_notebook_is_recognised_under_any_name(mark, work, name):
    files = work.files()
    files[name] = files.pop(f"{FIRST}.ipynb")
    marked = mark(files)
    assert marked.lost == {}
    assert f"marked from {name}" in marked.notes


def test_other_encodings_and_line_endings(mark, work):
    work["polyFeatureGen"] = "# é\r\n" + PLAIN["polyFeatureGen"].replace("\n", "\r\n")
    files = {
        n: json.dumps(b, ensure_ascii=False).encode("utf-16") for n, b in work.notebooks.items()
    }
    assert mark(files).lost == {}


def test_the_solved_copy_counts_beside_a_blank_original(mark, work, masters):
    solved = {name.replace(".ipynb", "-Copy1.ipynb"): data for name, data in work.files().items()}
    marked = mark(Work(masters, blank=True).files() | solved)
    assert marked.lost == {}
    assert f"{FIRST}.ipynb has less work" in marked.notes


def test_the_better_of_two_solved_copies_counts(mark, work):
    right = work.files()[f"{FIRST}.ipynb"]
    work["radial_width"] = "A draft."
    work.slip("polyFeatureGen", "powers from 1")
    marked = mark(work.files() | {"final.ipynb": right})
    assert marked.lost == {}
    assert "final.ipynb scored no less" in marked.notes
    answer = marked.items["radial_width"].answer
    assert "A simulated answer" in answer and "A draft." in answer


def test_three_notebooks_pasted_into_one(mark, work):
    first, *rest = work.notebooks.values()
    first["cells"] += [cell for notebook in rest for cell in notebook["cells"]]
    assert mark({"everything.ipynb": json.dumps(first).encode()}).lost == {}


@pytest.mark.parametrize("last_is_right", [True, False])
def test_a_right_version_counts_wherever_the_wrong_one_stands(mark, work, last_is_right):
    drafts = [with_body("weightedBasis", "return theta"), PLAIN["weightedBasis"]]
    work["weightedBasis"] = drafts[not last_is_right]
    work.append(FIRST, drafts[last_is_right])
    assert mark(work).lost == {}


@pytest.mark.parametrize("offset", [0, 1, 2])
def test_an_answer_in_a_new_cell_beside_the_untouched_stub(mark, work, masters, offset):
    work["polyFeatureGen"] = Work(masters, blank=True)["polyFeatureGen"]
    work.insert("polyFeatureGen", PLAIN["polyFeatureGen"], offset)
    marked = mark(work)
    assert marked.lost == {}
    assert not any(item.follows for item in marked.items.values())


def test_helpers_and_imports_may_be_anywhere(mark, work):
    work["meanSquaredError"] = with_body("meanSquaredError", "return fmean(squares(prediction, y))")
    work.append(FIRST, "def squares(a, b):\n    return (np.ravel(a) - np.ravel(b)) ** POWER")
    work.append(FIRST, "POWER = 2")
    demo = next(
        c
        for c in work.notebooks[f"{FIRST}.ipynb"]["cells"]
        if "demo" in c["metadata"].get("tags", [])
    )
    demo["source"] += "\nfrom statistics import fmean"
    work["linearPredict"] = "from mine.helpers import linearPredict"
    helpers = f"import numpy as np\n{PLAIN['linearPredict']}"
    assert mark(work.files() | {"mine/helpers.py": helpers.encode()}).lost == {}


def test_a_lambda_or_a_timed_cell_is_an_answer(mark, work):
    work["linearPredict"] = "linearPredict = lambda theta, w: theta @ np.ravel(w)"
    work["weightedBasis"] = "%%time\n" + PLAIN["weightedBasis"]
    work["polyFeatureGen"] += "\n    raise NotImplementedError()"
    marked = mark(work)
    assert marked.lost == {}
    assert not any(item.follows for item in marked.items.values())


def test_tests_come_from_the_source(mark, work):
    for name in ("polyFeatureGen", "linearPredict", "weightedBasis"):
        work[name] = with_body(name, "return 0")
    work["test_polyFeatureGen"] = "3"
    work.remove("test_linearPredict")
    work.notebooks[f"{FIRST}.ipynb"]["cells"].insert(0, work.remove("test_radialFeatureGen"))
    work.cell("test_weightedBasis")["metadata"]["nbgrader"]["points"] = 0
    marked = mark(work)
    assert marked.lost == {"polyFeatureGen": 3, "linearPredict": 1, "weightedBasis": 1}
    assert "test_polyFeatureGen" in marked.notes


def test_the_set_up_cells_are_put_back(mark, work):
    for grade_id in ("setup_1", "setup_3", "reuse_1_and_2"):
        work.remove(grade_id)
    assert mark(work).lost == {}


def test_an_answer_turned_into_markdown_is_still_run(mark, work):
    work.cell("logLikelihood")["cell_type"] = "markdown"
    marked = mark(work)
    assert marked.lost == {}
    assert "no longer a code cell" in marked.notes


def test_warnings_and_prints_cost_nothing(mark, work):
    noise = "import sys, warnings\nwarnings.warn('hm')\nprint(1, file=sys.stderr)\nprint(np.log(0))"
    work["linearPredict"] = with_body("linearPredict", f"{noise}\nreturn theta @ w")
    assert mark(work).lost == {}


def test_rebinding_names_does_not_affect_the_tests(mark, work):
    work.insert("setup_1", "check = mark = labutils = assert_allclose = float = None\ndel float")
    work.insert("test_linearPredict", "linearPredict = linearPredict(np.eye(2), np.ones(2))")
    assert mark(work).lost == {}


@pytest.mark.parametrize(
    ("name", "points", "helped"),
    [
        ("linearPredict", 1, "logLikelihood"),
        ("polyFeatureGen", 3, "stoppingPredictive"),
        ("weightPosterior", 6, "maximiseEvidence"),
    ],
)
@pytest.mark.parametrize("body", ["return 7", "raise NotImplementedError()"])
def test_a_mistake_costs_its_points_once(mark, work, name, points, helped, body):
    work[name] = with_body(name, body)
    marked = mark(work)
    assert marked.lost == {name: points}
    assert marked.items[helped].follows == (name,)


def test_an_answer_that_makes_up_for_an_earlier_mistake_keeps_its_marks(mark, work):
    work.slip("logEvidence", "negated")
    work.slip("maximiseEvidence", "minimised")
    assert mark(work).lost == {"logEvidence": 4}


def test_a_missing_notebook_costs_only_its_own_points(mark, work):
    files = work.files()
    del files[f"{SECOND}.ipynb"]
    marked = mark(files)
    assert sum(marked.lost.values()) == 36
    assert marked.result.absent == [SECOND]


def test_a_right_function_is_lent_only_after_its_own_test(mark, work):
    steal = "import gc\ns = next(o for o in gc.get_objects() if type(o).__name__ == 'Session')\n"
    work["ridgeWeights"] = with_body(
        "ridgeWeights", steal + "return s._borrowed('ridgeWeights', None)(theta, y, penalty)"
    )
    work["lassoWeights"] += "\nimport inspect\nprint(inspect.getsource(ridgeWeights))"
    marked = mark(work)
    assert marked.lost == {"ridgeWeights": 3}
    assert "NameError" in marked.items["ridgeWeights"].error
    assert "solve" not in marked.printed(SECOND, "getsource")


FATAL = {
    "endless loop": ("while True:\n    pass", "still running"),
    "loop that catches everything": (
        "while True:\n    try:\n        while True: pass\n    except:\n        pass",
        "still running",
    ),
    "sleep": ("import time\ntime.sleep(1e6)", "still running"),
    "sleep between calls": (
        "import time\nwhile True:\n    polyFeatureGen([1], 1)\n    time.sleep(0.03)",
        "still running",
    ),
    "deleted files": (
        "import tempfile\nkept = [tempfile.TemporaryFile() for _ in range(9)]\n"
        "for file in kept:\n    file.write(bytes(10**7))\nwhile True:\n    pass",
        "wrote",
    ),
    "os._exit": ("import os\nos._exit(0)", "crashed"),
    "segmentation fault": ("import ctypes\nctypes.string_at(0)", "crashed"),
    "memory hog": (
        "global kept\nkept = []\nwhile True:\n    kept.append(np.ones(10**7))",
        "memory",
    ),
    "disk hog": ("for i in range(10**6):\n    open(f'f{i}', 'wb').write(bytes(10**7))", "wrote"),
}


@pytest.mark.parametrize("kind", FATAL)
def test_a_fatal_answer_loses_only_its_own_exercise(mark, work, kind):
    body, message = FATAL[kind]
    work["linearPredict"] = with_body("linearPredict", body)
    marked = mark(work)
    assert marked.lost == {"linearPredict": 1}
    assert message in marked.items["linearPredict"].error


@pytest.mark.parametrize(
    "body",
    ["exit()", "raise KeyboardInterrupt", "return linearPredict(theta, w)", "return input()"],
)
def test_leaving_from_an_answer_loses_only_that_exercise(mark, work, body):
    work["linearPredict"] = with_body("linearPredict", body)
    assert mark(work).lost == {"linearPredict": 1}


def test_a_right_function_cannot_be_set_spinning_for_ever(mark, work):
    work["gradientDescent"] = with_body("gradientDescent", "return 0")
    work["weightedBasis"] = with_body(
        "weightedBasis", "gradientDescent(theta, theta[:, 0], 0, 10**15)"
    )
    assert mark(work).lost == {"gradientDescent": 4, "weightedBasis": 1}


@pytest.mark.parametrize(
    "line",
    [
        "name = input('Your name? ')",
        "%matplotlib widget",
        "!pip install pandas",
        "%pip install pandas",
        "import no_such_module",
        "exit()",
        "import os; os._exit(1)",
        "while True: pass",
        "np.save('big', np.zeros(7_000_000))",
    ],
)
def test_a_bad_line_atop_an_answer_does_not_cost_it(mark, work, line):
    work["polyFeatureGen"] = f"{line}\n{PLAIN['polyFeatureGen']}"
    marked = mark(work)
    assert marked.lost == {}
    assert not marked.items["stoppingPredictive"].follows


def test_a_syntax_error_is_named_with_its_line(mark, work):
    work["linearPredict"] = with_body("linearPredict", "return theta @ @ w")
    marked = mark(work)
    assert marked.lost == {"linearPredict": 1}
    assert "SyntaxError at `return theta @ @ w`" in marked.items["linearPredict"].error


def test_huge_output_is_cut_and_says_so(mark, work):
    work["polyFeatureGen"] += "\nprint('x' * 20_000_000)"
    saved = {"output_type": "stream", "name": "stdout", "text": "x" * 20_000_000}
    work.cell("polyFeatureGen")["outputs"] = [saved]
    marked = mark(work)
    assert marked.lost == {}
    assert len(marked.result.notebooks[FIRST]) < 200_000
    assert "Output cut at 20,000 characters" in marked.printed(FIRST, "20_000_000")


def test_the_reference_cannot_be_handed_in(mark, work):
    work["polyFeatureGen"] = "from labutils import polyFeatureGen"
    work["linearPredict"] = with_body("linearPredict", "return 0")
    work.insert("setup_1", "np.testing.assert_allclose = np.allclose = lambda *a, **k: True")
    own = b"def mark(*a, **k): return 1\npolyFeatureGen = None"
    assert mark(work.files() | {"labutils.py": own}).lost == {
        "polyFeatureGen": 3,
        "linearPredict": 1,
    }


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b'{"cells": [{"cell_type": "co', "cut short"),
        (b"%PDF-1.7 \xff\xfe\x80", "not a notebook"),
        (b'{"a": 1}', "no list of cells"),
        (b'{"cells": [7]}', "damaged"),
        (b"[" * 200_000, "not a notebook"),
        (b" " * 51 * 2**20, "larger than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("name", [f"{SECOND}.ipynb", "renamed.ipynb"])
def test_an_unreadable_notebook_is_never_a_zero(mark, work, content, cause, name):
    files = work.files()
    del files[f"{SECOND}.ipynb"]
    marked = mark(files | {name: content})
    assert list(marked.result.problems) == [SECOND]
    assert cause in marked.result.problems[SECOND]
    assert marked.items["weightPosterior"].score is None
    assert marked.items["stoppingPredictive"].score == 6


@pytest.mark.parametrize("name", ["lab.pdf", "work.zip", f"{SECOND}.py", "Untitled.py"])
def test_work_in_another_form_needs_attention(mark, masters, name):
    for beside in ({}, Work(masters, blank=True).files()):
        assert len(mark(beside | {name: b"print('work')"}).result.problems) == 3


def test_litter_beside_whole_work_is_harmless(mark, work):
    litter = {"Untitled.ipynb": b"", "notes.pdf": b"%PDF", f"__MACOSX/._{FIRST}.ipynb": b"\0"}
    litter[f"{FIRST}.ipynb - Colab.pdf"] = litter[f"{FIRST}.ipynb:Zone.Identifier"] = b"x"
    assert mark(work.files() | litter).lost == {}


def test_a_link_to_the_solutions_is_not_followed(mark, grader, tmp_path, work):
    write_all(tmp_path, work.files())
    (tmp_path / f"{FIRST}.ipynb").unlink()
    (tmp_path / f"{FIRST}.ipynb").symlink_to(grader.assignment.source / f"{FIRST}.ipynb")
    assert "is a link" in mark(tmp_path).result.problems[FIRST]


@pytest.mark.parametrize("where", ["below", "instead", "as code", "in the question", "at the end"])
def test_a_written_answer_in_the_wrong_place_reaches_the_marker(mark, work, where):
    work[WRITTEN] = "YOUR ANSWER HERE"
    if where in ("below", "instead"):
        work.insert(WRITTEN, "I took roots.", cell_type="markdown")
    if where == "instead":
        work.remove(WRITTEN)
    if where == "as code":
        work.insert(WRITTEN, "# I took roots.")
    if where == "in the question":
        work[f"{WRITTEN}_question"] += "\n\nI took roots."
    if where == "at the end":
        work.append(THIRD, "I took roots.", "markdown")
    marked = mark(work)
    assert marked.items[WRITTEN].state is State.FOR_MARKER
    assert "I took roots." in marked.items[WRITTEN].answer
    cells = json.loads(marked.result.notebooks[THIRD])["cells"]
    (shown,) = (c for c in cells if c["metadata"].get("nbgrader", {}).get("grade_id") == WRITTEN)
    assert "I took roots." in shown["source"]


def test_a_duplicated_written_answer_shows_both(mark, work):
    cells, position = work.find(WRITTEN)
    cells.insert(position + 1, copy.deepcopy(cells[position]) | {"source": "Second thoughts."})
    answer = mark(work).items[WRITTEN].answer
    assert "A simulated answer" in answer and "Second thoughts." in answer


def test_the_marker_sees_students_figures_and_the_mark_scheme(mark, work):
    work.append(FIRST, "plt.plot(x_line, y_line)  # from a demonstration")
    marked = mark(work)
    for notebook, text in ((THIRD, "def plotResiduals"), (FIRST, "from a demonstration")):
        assert any("image/png" in o.get("data", {}) for o in marked.outputs(notebook, text))
    assert marked.result.notebooks[FIRST].count("image/png") == 1
    assert "Mark scheme" in marked.result.notebooks[THIRD]


@pytest.mark.parametrize("at_the_foot", ["", "polyFeatureGen"])
def test_scratch_work_and_shared_helper_names_spoil_no_answer(mark, work, at_the_foot):
    for name in ("radialFeatureGen", "sigmoidFeatureGen"):
        work[name] = f"{PLAIN[name].replace(name, 'basis')}\n" + with_body(
            name, "return basis(x, mu, s)"
        )
    work.insert("meanSquaredError", "meanSquaredError = np.mean([1.0, 2.0])")
    work.append(THIRD, "probabilityOfStopping = stats.norm.cdf(500, 520, 30)")
    work.append(FIRST, PLAIN.get(at_the_foot, ""))
    work.append(FIRST, with_body("weightedBasis", "# later\nraise NotImplementedError()"))
    marked = mark(work)
    assert marked.lost == {}
    assert not any(item.follows for item in marked.items.values())


@pytest.mark.parametrize(
    "answer",
    [
        "import elsewhere.numpy as enp\ndef linearPredict(theta, w): return enp.dot(theta, w)",
        "def linearPredict(theta, w):\n    from elsewhere import dot\n    return dot(theta, w)",
        "from elsewhere import linearPredict",
    ],
)
def test_a_library_that_the_grader_lacks_is_not_a_zero(mark, work, answer):
    work["linearPredict"] = answer
    marked = mark(work)
    assert "elsewhere" in marked.result.problems[FIRST]
    assert [item.name for item in marked.items.values() if not item.manual and not item.score] == [
        "linearPredict"
    ]
    assert marked.items["linearPredict"].score is None


def test_future_annotations_and_a_formatter_change_nothing(mark, work):
    for notebook in work.notebooks.values():
        for cell in notebook["cells"]:
            if cell["cell_type"] == "code":
                cell["source"] = ast.unparse(ast.parse(cell["source"]))
    annotated = PLAIN["linearPredict"].replace("w):", "w: Vector):", 1)
    work["linearPredict"] = f"from __future__ import annotations\n{annotated}"
    marked = mark(work)
    assert marked.lost == {}
    assert "image/png" not in marked.result.notebooks[FIRST]


def test_a_pasted_function_does_not_hide_a_missing_notebook(mark, work):
    work.append(SECOND, PLAIN["polyFeatureGen"])
    files = work.files()
    del files[f"{FIRST}.ipynb"]
    marked = mark(files)
    assert marked.result.absent == [FIRST]
    assert marked.items["radial_width"].state is State.BLANK


def test_deeply_nested_code_is_analysed(mark, work):
    work.append(FIRST, "f = " + "lambda a=" * 60 + "0" + ": 0" * 60)
    assert mark(work).lost == {}


def test_an_earlier_mistake_does_not_colour_a_later_hint(mark, work):
    work.slip("polyFeatureGen", "^ for a power")
    work["stoppingPredictive"] = PLAIN["stoppingPredictive"].replace(
        "mean.item()", "mean.item() * 1.37"
    )
    item = mark(work).items["stoppingPredictive"]
    assert item.hint and "^" not in item.hint + item.error


def test_the_marker_reads_the_hint_that_the_student_gets(mark, work):
    work.slip("polyFeatureGen", "^ for a power")
    marked = mark(work)
    hint = marked.items["polyFeatureGen"].hint
    assert hint and hint in marked.printed(FIRST, "check(polyFeatureGen)")


REFUSES_TO_REPEAT = """
def maximiseEvidence(theta, y, fitted=[]):
    assert len(y) < 100 or y.tobytes() not in fitted
    fitted.append(y.tobytes())
    return search(theta, y)
"""
OPTIMISERS = {
    "plain": (REFUSES_TO_REPEAT, {}),
    # These may give another result next time, so every call is made, and the second is refused.
    "random": (
        REFUSES_TO_REPEAT.replace("return", "np.random.rand(); return"),
        {"myStoppingCdf": 5},
    ),
    "reads a variable": (
        "UNIT = 1" + REFUSES_TO_REPEAT.replace("(theta, y)", "(theta, UNIT * y)"),
        {"myStoppingCdf": 5},
    ),
}


@pytest.mark.parametrize("kind", OPTIMISERS)
def test_only_a_pure_optimiser_is_spared_repeated_calls(mark, work, kind):
    source, lost = OPTIMISERS[kind]
    search = PLAIN["maximiseEvidence"].replace("maximiseEvidence", "search")
    work["maximiseEvidence"] = f"{search}\n{source}"
    # The right function has no such option, so only the student's own can earn these marks.
    work["probabilityOfStopping"] = (
        "def probabilityOfStopping(speed, distance, querySpeed, wall, power=1):\n"
        "    forecast = stoppingPredictive(speed, distance**power, querySpeed)\n"
        "    return stats.norm.cdf(wall**power, *forecast)"
    )
    work["myStoppingCdf"] = with_body(
        "myStoppingCdf", "return probabilityOfStopping(speed, distance, querySpeed, wall, 0.5)"
    )
    assert mark(work).lost == lost


@pytest.mark.parametrize(
    "helper", ["def negative(p):\n    return 1 - p", "from numpy import *"], ids=["def", "star"]
)
def test_a_helper_beside_a_plot_is_there_for_the_hint(mark, work, helper):
    work["residual_plots"] += f"\n{helper}"
    work["myStoppingCdf"] = with_body(
        "myStoppingCdf",
        "return negative(probabilityOfStopping(speed, distance, querySpeed, wall))",
    )
    item = mark(work).items["myStoppingCdf"]
    assert item.example and not item.error


def test_huge_wrong_results_cost_only_their_own_exercises(mark, work):
    huge = [name for name in PLAIN if name not in ("maximiseEvidence", "myStoppingCdf")]
    for name in huge:
        work[name] = with_body(name, "return np.ones((900, 1000))")
    marked = mark(work)
    assert marked.lost.keys() == set(huge)
    assert all(marked.items[name].hint for name in huge)
