"""The failing call that a student is shown comes from a process that met no hidden input."""

import re

import pytest

import toy
from classroom import feedback, hand_in
from labkit.checking.judging import judge
from labutils.cli.explain import explain
from labutils.cli.grade import grade
from labutils.exercises.definition import define
from labutils.exercises.regression.catalogue import EXERCISES

pytestmark = pytest.mark.slow

# It remembers its inputs in memory and on disk, and gives them back in every way that it can.
TELLING = """
def tell(x):
    with open("seen.txt", "a") as file:
        print(*(seen.setdefault(id(x), x).ravel().round(4)), file=file)
    words = " ".join(open("seen.txt").read().split()[:8])
    print(words, *list(seen.values())[:1])
    {way}
seen = {{}}
def double(x):
    return tell(x)
"""
WAYS = ["raise ValueError(words)", "return words", "return float(words.split()[0]) + 0 * x"]


def first_input(key):
    return f"{key.cases[0].arguments['x'].ravel()[0]:.4f}"[:-2]


@pytest.mark.parametrize("way", WAYS)
def test_a_hidden_input_cannot_come_back_in_a_public_result(mark_sums, solved, way):
    exercises = {}
    exec(toy.EXERCISES, exercises)
    solved["double"] = TELLING.format(way=way)
    solved["quadruple"] = "def quadruple(x):\n    return tell(x)"
    hidden = first_input(exercises["DOUBLE"].hidden_key)
    public = first_input(exercises["DOUBLE"].bare_public_key)
    items = mark_sums(solved).items
    for name in ("double", "quadruple"):
        assert hidden in items[name].detail
        assert public in items[name].example.split("\n", 1)[1]
        assert hidden not in repr(items[name])


def test_other_lines_of_a_test_are_not_run_beside_the_public_cases(tmp_path):
    def test_of(name, factor, points):
        cell = toy.by_mark(name, factor, points)
        return cell | {"source": cell["source"].replace("\nmark(", f"\n{name}(7654)\nmark(")}

    files = {"course_exercises.py": toy.EXERCISES, "docs/student-guide.md": "A sample guide."}
    course = toy.make_course(tmp_path, {"sums": {"one": toy.arithmetic(test_of)["one"]}}, files)
    telling = "seen = []\ndef double(x):\n    seen.append(x)\n    return repr(seen[0])"
    hand_in(course, "sample", toy.work_on(course, double=telling))
    grade(course, jobs=1)
    assert "7654" in explain(course, "sample", "double")
    assert "Tried" in feedback(course, "sample") and "7654" not in feedback(course, "sample")


def test_a_file_that_only_hidden_tests_use_is_not_beside_the_public_cases(tmp_path):
    test = toy.checked("more", "", hidden="assert open('key.txt').read()")
    files = {"course_exercises.py": toy.EXERCISES, "source/sums/key.txt": "7654"}
    cells = [*toy.arithmetic(toy.by_mark)["one"], test]
    course = toy.make_course(tmp_path, {"sums": {"one": cells}}, files)
    telling = "def double(x):\n    return open('key.txt').read()"
    hand_in(course, "sample", toy.work_on(course, double=telling))
    grade(course, jobs=1)
    assert "7654" in explain(course, "sample", "double")
    assert "Tried" in feedback(course, "sample") and "7654" not in feedback(course, "sample")


def test_a_rounded_result_is_shown_beside_the_expected_one(mark_sums, solved):
    solved["double"] = "def double(x):\n    return (2 * x).round(1)"
    example = mark_sums(solved).items["double"].example
    assert re.search(
        r"(?s)Tried `double\(x=\[.*has -?\d\.\d, where -?\d\.\d\d was expected", example
    )


def test_an_answer_that_only_hangs_when_run_again_keeps_its_marks(mark_sums, solved):
    exercises = {}
    exec(toy.EXERCISES, exercises)
    public = exercises["DOUBLE"].bare_public_key.cases[0].arguments["x"].ravel()[0]
    solved["double"] = (
        f"calls = []\ndef double(x):\n    calls.append(x)\n"
        f"    while calls[0].flat[0] == {public}: pass\n    return x"
    )
    marked = mark_sums(solved)
    assert marked.lost == {"double": 1}
    assert marked.items["double"].hint and not marked.items["double"].example


@pytest.mark.parametrize(
    "answers",
    [
        {name: e.source_of(e.mistakes[0]) for name, e in list(EXERCISES.items())[:10]},
        {
            # Wrong values, and an exception on a later case that has columns.
            "meanSquaredError": "def meanSquaredError(prediction, y):\n"
            "    return float((prediction - y) @ (prediction - y) / len(y) + y.max())",
            "linearPredict": "def linearPredict(theta, w):\n    return np.round(theta @ w, 2)",
            "polyFeatureGen": "def polyFeatureGen(x, p):\n    return x ** np.arange(p)",
        },
    ],
    ids=["listed", "unlisted"],
)
def test_feedback_gives_the_cause_that_check_gives(mark, work, answers):
    for name, source in answers.items():
        work[name] = source
    items = mark(work).items
    for name, source in answers.items():
        key = EXERCISES[name].public_key()
        checked = judge(define(source, name), key)
        assert (items[name].mistake, items[name].hint) == (checked.mistake, checked.hint), name
        assert items[name].example.split("\n")[0] == checked.seen.split("\n")[0]
        assert bool(items[name].error) == bool(checked.raised)
