"""Untidy work on an ordinary assignment, which passes from top to bottom in Jupyter."""

import pytest

import toy
from classroom import marking_with, warm_grader
from labutils.grading.results import State
from toy import answer, checked, given, toolbar_cell

TEMPLATE = "total = None\n### BEGIN SOLUTION\ntotal = 6\n### END SOLUTION"
FIRST = [
    given("set_up", "import random\nlog = []"),
    answer("words", "words = 'a b c'.split()"),
    checked("test_words", "assert len(words) == 3"),
    toy.text("Add them up."),
    toolbar_cell("total", TEMPLATE, solution=True),
    checked("test_total", "assert total == 6"),
    given("helper", "def thrice(x):\n    return 3 * x"),
    answer("note", "def note(x):", "log.append(x)"),
    checked("test_note", "note(5)\nassert log[-1] == 5"),
    answer("half", "def half():", "return 0.5"),
    checked("test_half", "random.seed(1)\nassert abs(half() - 0.5) < 0.4"),
    toy.text("Draw it."),
    toolbar_cell("picture", "print('a model')", grade=True, solution=True, points=1),
]
SECOND = [
    given("imports", "import math"),
    given("words_again", "words = 'a b c'.split()"),
    answer("last", "last = words[-1]"),
    checked("test_last", "assert last == 'c'"),
]
RIGHT = {
    "words": "words = 'a b c'.split()",
    "total": "total = 6",
    "note": "def note(x):\n    log.append(x)",
    "half": "def half():\n    return 0.5",
    "last": "last = words[2]",
}


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    notebooks = {"first": FIRST, "second": SECOND}
    return toy.make_course(tmp_path_factory.mktemp("plain"), {"ps": notebooks})


@pytest.fixture(scope="module")
def mark_plain(plain, tmp_path_factory):
    with warm_grader(plain, tmp_path_factory, 1) as warm:
        yield marking_with(warm, tmp_path_factory)


@pytest.fixture
def right(plain):
    return toy.work_on(plain, **RIGHT)


def test_code_may_read_the_same_as_a_cell_that_is_given_elsewhere(mark_plain, right):
    right.insert("total", "import math", offset=0)
    right["total"] = "total = math.factorial(3)"
    assert mark_plain(right).lost == {}


def test_a_given_cell_may_be_moved_up(mark_plain, right):
    right.notebooks["first.ipynb"]["cells"].insert(1, right.remove("helper"))
    right["total"] = "total = thrice(2)"
    assert mark_plain(right).lost == {}


def test_a_template_does_not_undo_the_answer_that_replaced_it(mark_plain, right):
    right.insert("total", "total = 6", offset=0)
    right.remove("total")
    assert mark_plain(right).lost == {}


def test_a_variable_that_an_answer_changes_may_be_reset(mark_plain, right):
    right.insert("note", "note(1)\nlog = []")
    assert mark_plain(right).lost == {}


def test_a_seed_that_the_test_sets_holds(mark_plain, right):
    # The first number is 0.13 after the test's seed, and 0.84 after the sandbox's own.
    right["half"] = "def half():\n    return random.random() + 0.3"
    assert mark_plain(right).lost == {}


def test_code_for_the_marker_may_be_in_new_cells(mark_plain, right):
    for part in ("print('second')", "print('first')"):
        right.insert("picture", part)
    item = mark_plain(right).items["picture"]
    assert (item.state, item.answer) == (State.FOR_MARKER, "print('first')\n\nprint('second')")


def test_an_endless_loop_is_not_waited_for_at_every_later_cell(mark_plain, right):
    right["half"] = "def half():\n    while data: pass\ndata = 1"
    for number in range(700):
        right.append("first", f"data = {number + 2}")
    assert mark_plain(right).lost == {"half": 1}
