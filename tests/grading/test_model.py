"""Lent functions: remembering their results must change none."""

import pytest

import toy
from labutils.grading.master_reader import read_masters
from labutils.grading.scoring.model import ModelFunctions

SLOWLY = "sum(range(300_000))\n"
CELLS = [
    toy.given("set_up", "import random\ncalls = []"),
    toy.answer("fixed", "def fixed(n):", SLOWLY + "calls.append(n)\nreturn [n]"),
    toy.answer("count", "def count(n):", "[fixed(n).clear() for _ in range(5)]\nreturn len(calls)"),
    toy.answer("draw", "def draw(n):", SLOWLY + "return random.random()"),
    toy.answer("grow", "def grow(items):", SLOWLY + "items.append(1)"),
    toy.answer("grown", "def grown():", "items = []\ngrow(items)\nreturn items"),
]


@pytest.fixture
def lent(tmp_path):
    masters = read_masters(toy.make_course(tmp_path, {"ps": {"only": CELLS}}).source)
    return lambda name: ModelFunctions(masters).get("only", len(CELLS) - 1, name)


def test_a_slow_function_is_soon_remembered(lent):
    assert lent("count")(3) == 2
    fixed = lent("fixed")
    assert [fixed(3).pop() for _ in range(4)] == [3] * 4


def test_a_random_one_is_not(lent):
    draw = lent("draw")
    assert len({draw(1) for _ in range(5)}) == 5


def test_nor_is_one_that_changes_its_argument(lent):
    grown = lent("grown")
    assert [grown() for _ in range(4)] == [[1]] * 4
