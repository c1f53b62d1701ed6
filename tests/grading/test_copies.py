"""Backups, drafts and stray files: which copy counts, and when a person must look."""

import base64
import json

import pytest

import toy
from labutils.authoring import solutions
from labutils.grading.master_reader import read_masters
from labutils.grading.results import State

WRONG = "def quadruple(x):\n    return 3 * x"
PNG = b"\x89PNG\r\n\x1a\n a sample picture"


def one(course, **answers):
    return toy.work_on(course, **answers).files()["one.ipynb"]


def test_the_last_of_many_copies_is_not_passed_over(mark_sums, built_sums, solved):
    drafts = {
        name: one(built_sums, **toy.RIGHT | {"quadruple": f"{WRONG}  # {name}"})
        for name in ["one.ipynb", *(f"one-Copy{n}.ipynb" for n in range(1, 6))]
    }
    marked = mark_sums(solved.files() | drafts | {"zz final.ipynb": solved.files()["one.ipynb"]})
    assert marked.lost == {}
    assert "marked from zz final.ipynb" in marked.notes


def test_placeholder_text_does_not_make_a_wrong_draft_win(mark_sums, built_sums, solved):
    solved["why"] = "YOUR ANSWER HERE"
    draft = one(built_sums, double=toy.RIGHT["double"], quadruple=WRONG, why="todo")
    marked = mark_sums(solved.files() | {"draft.ipynb": draft})
    assert marked.lost == {}
    assert marked.items["why"].answer == "todo"


def test_written_answers_count_when_the_code_is_in_another_file(mark_sums, built_sums, solved):
    code = toy.notebook([toy.new_cell(toy.RIGHT[name]) for name in ("double", "quadruple")])
    files = {"one.ipynb": one(built_sums, why="My reason."), "Untitled.ipynb": code}
    marked = mark_sums(solved.files() | files)
    assert marked.lost == {}
    assert (marked.items["why"].answer, marked.result.absent) == ("My reason.", [])


def test_a_copy_that_cannot_be_graded_is_not_displaced_by_a_worse_one(
    mark_sums, built_sums, solved
):
    solved["quadruple"] = "from elsewhere import quadruple"
    draft = one(built_sums, **toy.RIGHT | {"quadruple": WRONG})
    assert "elsewhere" in mark_sums(solved.files() | {"old.ipynb": draft}).result.problems["one"]


@pytest.mark.parametrize("name", ["two.pdf", "my answers.docx", "scan.jpg", "two.html"])
def test_a_blank_notebook_beside_a_document_needs_attention(mark_sums, built_sums, solved, name):
    blank = toy.work_on(built_sums).files()["two.ipynb"]
    marked = mark_sums(solved.files() | {"two.ipynb": blank, name: b"%PDF"})
    assert list(marked.result.problems) == ["two"]
    assert name in marked.result.problems["two"]


def test_files_that_are_accounted_for_do_not_hold_up_a_blank_notebook(
    mark_sums, built_sums, solved
):
    solved["why"] = "See ![](plot.png)"
    files = {"one.pdf": b"%PDF", "plot.png": PNG, "scratch.py": b"print(1)"}
    blank = toy.work_on(built_sums).files()["two.ipynb"]
    assert mark_sums(solved.files() | files | {"two.ipynb": blank}).lost == {"octuple": 4}


@pytest.mark.parametrize(
    ("notebook", "helper"),
    [
        ("one.ipynb", "helpers.py"),
        ("earlier/one.ipynb", "earlier/helpers.py"),
        ("one.ipynb", "helpers-1.py"),
        ("one.ipynb", "code/helpers.py"),
    ],
)
def test_a_helper_module_is_found_wherever_the_upload_put_it(mark_sums, solved, notebook, helper):
    solved["double"] = "from helpers import twice\ndef double(x):\n    return twice(x)"
    files = solved.files()
    files[notebook] = files.pop("one.ipynb")
    marked = mark_sums(files | {helper: b"def twice(x): return 2 * x"})
    assert marked.lost == {}
    assert not marked.items["octuple"].follows


@pytest.mark.parametrize("link", ["![fit](figs/my%20plot.png)", '<img src="figs/my plot.png">'])
def test_a_linked_picture_reaches_the_marker(mark_sums, solved, link):
    solved["why"] = link
    marked = mark_sums(solved.files() | {"figs/my plot.png": PNG})
    (cell,) = (
        c for c in json.loads(marked.result.notebooks["one"])["cells"] if c.get("attachments")
    )
    assert cell["metadata"]["nbgrader"]["grade_id"] == "why"
    assert base64.b64decode(cell["attachments"]["figs/my plot.png"]["image/png"]) == PNG
    assert marked.items["why"].state is State.FOR_MARKER


@pytest.mark.parametrize("folder", ["solutions", "lab/Solutions"])
def test_published_solutions_are_not_taken_for_work(mark_sums, built_sums, solved, folder):
    published = {f"{folder}/one.ipynb": solved.files()["one.ipynb"]}
    solved["quadruple"] = WRONG
    assert mark_sums(solved.files() | published).lost == {"quadruple": 2}
    blank = toy.work_on(built_sums).files()
    assert "published solutions" in mark_sums(blank | published).result.problems["one"]


def test_a_draft_is_not_marked_in_place_of_fuller_work_in_a_solutions_folder(
    mark_sums, built_sums, solved
):
    draft = toy.work_on(built_sums, double=toy.RIGHT["double"]).files()
    own = {"Solutions/one.ipynb": solved.files()["one.ipynb"]}
    assert "Solutions/one.ipynb" in mark_sums(draft | own).result.problems["one"]
    model = solutions.unexecuted(read_masters(built_sums.source)[0])
    marked = mark_sums(draft | {"Solutions/one.ipynb": json.dumps(model).encode()})
    assert not marked.result.problems and marked.lost["quadruple"] == 2


def test_a_notebook_with_one_pasted_function_is_not_called_a_rival(mark_sums, solved):
    solved.append("two", toy.RIGHT["double"])
    marked = mark_sums(solved)
    assert marked.lost == {} and "two.ipynb" not in marked.notes
