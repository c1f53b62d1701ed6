"""A course of a few cells, which has nothing to do with regression."""

import json
import textwrap

from classroom import Work, new_cell, toolbar_cell
from labutils.course.folder import open_assignments
from labutils.files import STARTER, write_all
from labutils.grading.master_reader import read_masters

PYTHON = {"display_name": "Python 3", "language": "python", "name": "python3"}


def text(source):
    return new_cell(source, "markdown")


def demo(source):
    return new_cell(source) | {"metadata": {"tags": ["demo"]}}


def given(grade_id, source):
    return toolbar_cell(grade_id, source, locked=True)


def answer(grade_id, head, body=None):
    """With no `body`, the whole of `head` is the solution."""
    solution = f"### BEGIN SOLUTION\n{body or head}\n### END SOLUTION"
    source = f"{head}\n{textwrap.indent(solution, '    ')}" if body else solution
    return toolbar_cell(grade_id, source, solution=True)


def checked(grade_id, source, points=1, hidden=""):
    source += f"\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS" * bool(hidden)
    return toolbar_cell(grade_id, source, grade=True, locked=True, points=points)


def written(grade_id, model, points=2):
    return toolbar_cell(grade_id, model, "markdown", grade=True, solution=True, points=points)


def notebook(cells, kernel=PYTHON):
    cells = [{"id": f"cell-{number}"} | cell for number, cell in enumerate(cells)]
    content = {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4}
    return json.dumps(content | {"nbformat_minor": 5}).encode()


def make_course(root, assignments, files=None):
    """`assignments` maps each name to its notebooks' cells. Return the first assignment."""
    masters = {
        f"source/{assignment}/{name}.ipynb": notebook(cells)
        for assignment, notebooks in assignments.items()
        for name, cells in notebooks.items()
    }
    config = {"nbgrader_config.py": (STARTER / "nbgrader_config.py").read_bytes()}
    write_all(root, masters | config | {n: t.encode() for n, t in (files or {}).items()})
    return open_assignments(root)[0]


def work_on(course, **answers):
    """Return the released notebooks, with these cells typed in."""
    work = Work(read_masters(course.source, course.config), blank=True)
    for grade_id, source in answers.items():
        work[grade_id] = source
    return work


WHY = "Doubling twice multiplies by four, because multiplication is associative."
RIGHT = {
    "double": "def double(x):\n    return 2 * x",
    "quadruple": "def quadruple(x):\n    return double(double(x))",
    "why": "Two twos are four.",
    "octuple": "def octuple(x):\n    return double(quadruple(x))",
    "how": "Once more.",
}


def arithmetic(test_of):
    """Two notebooks, of which the second loads the first's functions. Out of 3 + 2 and 4 + 2."""
    return {
        "one": [
            text("# Doubling"),
            given("set_up", "import labkit\nfrom labkit import check, progress"),
            demo("sample = [1, 2, 3]"),
            text("### Exercise: double (1 point)"),
            answer(
                "double",
                "def double(x):",
                "doubled_exactly_once = x + x\nreturn doubled_exactly_once",
            ),
            test_of("double", 2, 1),
            text("### Exercise: quadruple (2 points)"),
            answer("quadruple", "def quadruple(x):", "return double(x) + double(x)"),
            test_of("quadruple", 4, 2),
            demo("# Room for your working. This cell is not marked."),
            text("### Why does that work? (2 points)"),
            written("why", WHY),
            demo("progress()"),
        ],
        "two": [
            text("# More doubling"),
            given("set_up_2", "import labkit\nfrom labkit import check, progress\n# again"),
            given("reuse", 'labkit.reuse("one.ipynb")'),
            answer("octuple", "def octuple(x):", "return quadruple(x) + quadruple(x)"),
            test_of("octuple", 8, 4),
            text("How would you go on?"),
            written("how", "Double it again, as often as is needed to reach the factor wanted."),
        ],
    }


def by_assert(name, factor, points):
    return checked(
        f"test_{name}", f"assert {name}(1) == {factor}", points, f"assert {name}(7) == {7 * factor}"
    )


def by_mark(name, _, points):
    hidden = f"from course_exercises import {name.upper()}\nfrom labutils import mark\n"
    return checked(
        f"test_{name}", f"check({name})", points, f"{hidden}mark({name.upper()}, {name}, {points})"
    )


EXERCISES = """
from labutils.exercises.definition import Exercise
from labutils.exercises.inputs import plain, points

def double(x): return 2 * x
def quadruple(x): return 4 * x
def octuple(x): return 8 * x

def cases(rng):
    return [plain(x=points(rng, 3)), plain(x=points(rng, 5))]

DOUBLE = Exercise(double, "one", cases, "Twice.")
QUADRUPLE = Exercise(quadruple, "one", cases, "Four times.")
OCTUPLE = Exercise(octuple, "two", cases, "Eight times.")
"""


def plain_course(root):
    return make_course(root, {"sums": arithmetic(by_assert)})


def hinted_course(root):
    files = {"course_exercises.py": EXERCISES, "docs/student-guide.md": "A sample guide."}
    return make_course(root, {"sums": arithmetic(by_mark)}, files)
