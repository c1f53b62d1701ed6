"""A graded class on a course of a few cells, with one student for each thing that can happen."""

import shutil
from pathlib import Path

import pytest

import toy
from classroom import hand_in
from labutils.cli.grade import grade
from labutils.course.folder import open_course
from labutils.files import write_all

MODEL = """Doubling twice multiplies by four, because scaling one way and then another way comes to
the same thing as scaling once by the product of both of the factors, whatever their order.

**Mark scheme.**
- (1.5) Finds the factor $2^2$.
- (0.5) Names the law that allows it.

Be lenient about spelling."""
PICTURE = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="  # noqa: E501
CLASS = {
    "right": {"why": "It is **four**, as $2 \\times 2$. ![sketch](attachment:a.png)"},
    "wrong": {"double": "def double(x):\n    return 3 * x  # <script>alert(1)</script>"},
    "plain #1": {"halve": "def halve(x):\n    return 0.5"},
    "lacking": {"quadruple": "import absent\ndef quadruple(x):\n    return absent.times(4, x)"},
    "copier": {"why": MODEL},
    "partial": {},
    "damaged": {},
}


def masters():
    cells = toy.arithmetic(toy.by_mark)
    cells["one"][-3:-1] = [
        toy.text("### Why does that work? (2 points)\n\nSay why $2(2x) = 4x$."),
        toy.written("why", MODEL),
        toy.answer("halve", "def halve(x):", "return x / 2"),
        toy.checked("halve_one", "assert halve(1) == 0.5"),
        toy.checked("halve_more", "halve(2)", hidden="assert halve(7654) == 3827"),
    ]
    return cells


@pytest.fixture(scope="session")
def first_marked(tmp_path_factory):
    files = {"course_exercises.py": toy.EXERCISES, "docs/student-guide.md": "A sample guide."}
    course = toy.make_course(tmp_path_factory.mktemp("class"), {"times-tables": masters()}, files)
    right = toy.RIGHT | {"halve": "def halve(x):\n    return x / 2"}
    for student, answers in CLASS.items():
        work = toy.work_on(course, **right | answers)
        work.cell("why")["attachments"] = {"a.png": {"image/png": PICTURE}}
        hand_in(course, student, work)
    hand_in(course, "untouched", toy.work_on(course))
    (course.submitted("partial") / "two.ipynb").unlink()
    write_all(course.submitted("damaged"), {"two.ipynb": b'{"cells": [{"a'})
    grade(course, jobs=1)
    return course


@pytest.fixture
def marked(first_marked, tmp_path):
    return open_course(shutil.copytree(first_marked.root, tmp_path / "course"))


@pytest.fixture
def stored(tmp_path):
    """The course that version 1 graded."""
    archive = Path(__file__).parents[1] / "fixtures" / "version-1-course.tar.xz"
    shutil.unpack_archive(archive, tmp_path, filter="data")
    return open_course(tmp_path / "course")
