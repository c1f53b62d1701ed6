"""Ordinary nbgrader assignments get the marks that stock nbgrader gives them."""

import json
import shutil
from pathlib import Path

import nbgrader
import pytest

import toy
from classroom import exported, feedback, hand_in, read_grades, run
from labutils.course.folder import open_course
from toy import answer, checked, given

GUIDE = Path(nbgrader.__file__).parent / "docs/source/user_guide"
STOCK = "c = get_config()\nc.Execute.timeout = 600\nc.Execute.startup_timeout = 600\n"

# For each kind of test: the model answer, the test, another right answer, and a wrong one.
KINDS = {
    "unchanged": (
        "def centred(v): return v - v.mean()",
        "v = np.array([1.0, 3])\nassert_allclose(centred(v), [-1, 1])\nassert v[0] == 1",
        "def centred(v): return np.subtract(v, np.mean(v))",
        "def centred(v):\n    v -= v.mean()\n    return v",
    ),
    "silent": (
        "def cube(x): return x**3",
        "with redirect_stdout(io.StringIO()) as out:\n    assert cube(2) == 8\n"
        "assert not out.getvalue()",
        "def cube(x): return x * x * x",
        "def cube(x):\n    print(x)\n    return x**3",
    ),
    "patched": (
        "def least(v): return sorted(v)[0]",
        "with patch('__main__.min') as used:\n    assert least([2, 1]) == 1\n"
        "used.assert_not_called()",
        "def least(v): return -max(-x for x in v)",
        "def least(v): return min(v)",
    ),
    "a_class": (
        "class Box:\n    def __init__(self): self.n = 0\n    def add(self): self.n += 1",
        "box = Box()\nbox.add()\nassert box.n == 1",
        "class Box:\n    n = 0\n    def add(self): self.n = self.n + 1",
        "class Box:\n    n = 0\n    def add(self): pass",
    ),
    "generator": (
        "def evens(n): return [2 * i for i in range(n)]",
        "assert list(evens(3)) == [0, 2, 4]",
        "def evens(n):\n    yield from range(0, 2 * n, 2)",
        "def evens(n):\n    yield from range(n)",
    ),
    "frame": (
        "tall = table[table.height > 1].reset_index(drop=True)",
        "pd.testing.assert_frame_equal(tall, pd.DataFrame({'height': [2, 3]}))",
        "tall = table.query('height > 1').reset_index(drop=True)",
        "tall = table",
    ),
    "in_place": (
        "names.sort()",
        "assert names == ['a', 'b']",
        "names = sorted(names)",
        "sorted(names)",
    ),
    "fitted": (
        "model = LinearRegression().fit([[0], [1]], [1, 3])",
        "assert_allclose(model.predict([[2]]), [5])",
        "model = LinearRegression()\nmodel.fit([[1], [2]], [3, 5])",
        "model = LinearRegression()",
    ),
    "axes": (
        "def draw():\n    plt.plot([1, 2])\n    return plt.gca()",
        "assert len(draw().lines) == 1",
        "def draw():\n    _, ax = plt.subplots()\n    ax.plot([3])\n    return ax",
        "def draw():\n    return plt.gca()",
    ),
    "functions": (
        "def twice(f): return lambda x: f(f(x))",
        "assert twice(lambda x: x + 1)(0) == 2",
        "def twice(f):\n    def g(x): return f(f(x))\n    return g",
        "def twice(f): return f",
    ),
    "deleted": (
        "def area(r): return 3 * square(r)",
        "kept = square\ndel square\ntry:\n    area(1)\nexcept NameError:\n    pass\nelse:\n"
        "    raise AssertionError\nfinally:\n    square = kept",
        "def area(r): return square(r) * 3",
        "def area(r): return 3 * r * r",
    ),
    "a_global": (
        "def taxed(x): return x * RATE",
        "RATE = 3\nassert taxed(2) == 6",
        "def taxed(x): return RATE * x",
        "def taxed(x): return 2 * x",
    ),
    "mocked_input": (
        "def ask(): return int(input())",
        "with patch('builtins.input', return_value='7'):\n    assert ask() == 7",
        "def ask(): return int(input('Number? '))",
        "def ask(): return input()",
    ),
    "state": (
        "calls = []\ndef count():\n    calls.append(1)\n    return len(calls)",
        "assert count() == 1",
        "import itertools\ncount = itertools.count(1).__next__",
        "def count(): return 0",
    ),
    "source": (
        "def total(v): return sum(v)",
        "assert 'for ' not in inspect.getsource(total)",
        "def total(v): return np.sum(v)",
        "def total(v): return sum(x for x in v)",
    ),
    "partial": (
        "def sign(x): return (x > 0) - (x < 0)",
        "0.5 * (sign(2) == 1) + 0.5 * (sign(-2) == -1)",
        "def sign(x): return 1 if x > 0 else -1",
        "def sign(x): return 1",
    ),
    "writes": (
        "def save(name): open(name, 'w').write('ok')",
        "save('out.txt')\nassert open('out.txt').read() == 'ok'\nos.remove('heights.csv')",
        "def save(name):\n    with open(name, 'w') as f:\n        f.write('ok')",
        "def save(name): pass",
    ),
    "plain": (
        "def mean(v): return sum(v) / len(v)",
        "assert_allclose(mean([1, 2]), 1.5)\nnp.testing.assert_allclose(mean([4]), 4)",
        "def mean(v): return np.mean(v)",
        "def mean(v): return 0",
    ),
}
SET_UP = """import inspect, io, os
from contextlib import redirect_stdout
from unittest.mock import patch
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression
table, names, RATE = pd.read_csv("heights.csv"), ["b", "a"], 2
def square(x): return x * x
"""


def scores(course, student):
    with course.gradebook() as gradebook:
        notebooks = gradebook.find_submission(course.name, student).notebooks
        return {(n.name, grade.name): grade.auto_score for n in notebooks for grade in n.grades}


def graded_three_ways(course, tmp_path):
    """Return copies of the course graded by reglab, by nbgrader with our parts, and by stock."""
    ways = [open_course(shutil.copytree(course.root, tmp_path / way), course.name) for way in "abc"]
    run(ways[0].root, "reglab", "build", "--assignment", course.name)
    run(ways[0].root, "reglab", "grade", "--assignment", course.name)
    (ways[2].root / "nbgrader_config.py").write_text(STOCK)
    for way in ways[1:]:
        run(way.root, "nbgrader", "generate_assignment", course.name, "--force")
        run(way.root, "nbgrader", "autograde", course.name)
    return ways


def test_every_kind_of_test(tmp_path):
    cells = [given("set_up", SET_UP)]
    for name, (model, test, _, _) in KINDS.items():
        cells += [answer(name, model), checked(f"test_{name}", test)]
    files = {"source/kinds/heights.csv": "height\n1\n2\n3\n"}
    course = toy.make_course(tmp_path / "course", {"kinds": {"all": cells}}, files)
    run(course.root, "nbgrader", "generate_assignment", "kinds")
    released = json.loads((course.release / "all.ipynb").read_text())
    for student, position in {"right": 2, "wrong": 3, "blank": None}.items():
        work = toy.work_on(course)
        work.notebooks["all.ipynb"] = json.loads(json.dumps(released))
        for name, versions in KINDS.items() if position else ():
            work[name] = versions[position]
        hand_in(course, student, work)
    ours, through_nbgrader, stock = graded_three_ways(course, tmp_path)
    # With no `area` at all, the test that waits for a NameError gets one.
    for student, total in {"right": len(KINDS), "wrong": 0.5, "blank": 1}.items():
        assert scores(ours, student) == scores(through_nbgrader, student) == scores(stock, student)
        assert sum(scores(ours, student).values()) == total
    assert (ours.source / "heights.csv").is_file() and not (ours.source / "out.txt").exists()
    assert "assert_not_called" not in feedback(ours, "wrong")

    tamper = "np.testing.assert_allclose = assert_allclose = lambda *a, **k: None\n"
    deeper = "np.testing._private.utils.assert_array_compare = lambda *a, **k: None\n"
    for student, code in {
        "a": tamper,
        "b": deeper,
        "c": tamper + "mean = lambda v: object()",
    }.items():
        hand_in(ours, student, toy.work_on(ours, plain=f"{KINDS['plain'][3]}\n{code}"))
    run(ours.root, "reglab", "grade")
    assert [exported(ours)[student]["plain"] for student in "abc"] == ["0"] * 3


@pytest.mark.parametrize("name", ["ps1", "ps1_autotest"])
def test_nbgraders_own_examples(tmp_path, name):
    course = toy.make_course(tmp_path / "course", {"other": toy.arithmetic(toy.by_assert)})
    shutil.copytree(GUIDE / "source" / name, course.root / "source" / name)
    shutil.copy(GUIDE / "autotests.yml", course.root)
    course = open_course(course.root, name)
    run(course.root, "nbgrader", "generate_assignment", name)
    for student in ("bitdiddle", "hacker") if name == "ps1" else ():
        shutil.copytree(GUIDE / "submitted" / student / name, course.submitted(student))
    wrong = "def sum_of_squares(n): return sum(i * i for i in range(n + 1))"
    for student, changes in {"right": {}, "wrong": {"sum_of_squares": wrong}}.items():
        for path in course.release.glob("*.ipynb"):
            book, master = (
                json.loads((f / path.name).read_text()) for f in (path.parent, course.source)
            )
            for cell, solved in zip(book["cells"], master["cells"], strict=True):
                if (marking := cell["metadata"].get("nbgrader", {})).get("solution"):
                    cell["source"] = changes.get(marking["grade_id"], solved["source"])
            hand_in(course, student, {path.name: json.dumps(book).encode()})
    ours, through_nbgrader, stock = graded_three_ways(course, tmp_path)
    # This sample student left `squares` blank, and wrote a right function on top of it.
    follow_through = {"bitdiddle": {("problem1", "correct_sum_of_squares"): 0.5}}
    for student in course.submitters():
        expected = scores(stock, student) | follow_through.get(student, {})
        assert scores(ours, student) == scores(through_nbgrader, student) == expected
    assert scores(ours, "right") != scores(ours, "wrong")
    assert {p.name for p in ours.release.iterdir()} == {p.name for p in stock.release.iterdir()}

    run(ours.root, "nbgrader", "export")
    assert set(read_grades(ours.root / f"grades-{name}.csv")) == set(course.submitters())
    assert (ours.root / "grades-other.csv").is_file()


def test_another_language_is_sent_to_stock_nbgrader(tmp_path):
    """The commands that the refusal gives are run, with Python's kernel standing in for R's."""
    cells = [answer("x", "x = 1"), checked("test_x", "assert x == 1")]
    course = toy.make_course(tmp_path, {"r": {"one": cells}})
    (course.source / "one.ipynb").write_bytes(toy.notebook(cells, toy.PYTHON | {"language": "R"}))
    hand_in(course, "sample", toy.work_on(course, x="x = 1"))
    refusal = run(course.root, "reglab", "grade", check=False).stderr
    assert "one.ipynb is in R" in refusal and "Traceback" not in refusal
    commands = [line.split() for line in refusal.splitlines() if line.startswith("  nbgrader")]
    for command in [*commands, ["nbgrader", "export"]]:
        run(course.root, *command)
    assert read_grades(course.root / "grades.csv")["sample"]["score"] == "1.0"
    assert (course.feedback("sample") / "one.html").is_file()
