"""What goes in the bundle. tests/end_to_end/test_gradescope.py runs it."""

import json
from zipfile import ZipFile

import pytest

import toy
from classroom import configure, hand_in
from labutils.cli.gradescope import write_bundle
from labutils.course.folder import open_course
from labutils.errors import LabError
from labutils.files import write_all
from labutils.grading.spec_reader import read_spec
from labutils.lms.gradescope import running
from labutils.lms.gradescope.bundle import bundle


def packed(assignment, tmp_path):
    (tmp_path / "bundle.zip").write_bytes(bundle(assignment, read_spec(assignment), 10))
    archive = ZipFile(tmp_path / "bundle.zip")
    assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
    return {name: archive.read(name) for name in archive.namelist()}


def test_the_bundle_has_what_grading_needs_and_nothing_of_the_students(tmp_path):
    notebooks = toy.arithmetic(toy.by_assert)
    notebooks["two"].insert(1, toy.given("more", "import sklearn\nopen('data/a.csv')"))
    weeks = {"week1": {"one": notebooks["one"]}, "week2": {"two": notebooks["two"]}}
    spare = {"exam": {"paper": [toy.written("essay", "An answer.")]}}
    course = toy.make_course(tmp_path / "course", weeks | spare, {"data/a.csv": "1"})
    hand_in(course, "sample-student", {"one.ipynb": b"{}"})
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write("c.Limits.cell_seconds = 7; c.Grader.trust_submissions = True\n")
        config.write("c.Deadline.extensions = {'sample-student': 1}")
    files = packed(open_course(course.root, "week2"), tmp_path)
    assert {name for name in files if name.startswith("course/")} == {
        "course/data/a.csv",
        "course/nbgrader_config.json",
        "course/nbgrader_config.py",
        "course/source/week1/one.ipynb",
        "course/source/week2/two.ipynb",
    }
    config = files["course/nbgrader_config.json"].decode()
    assert json.loads(config)["Limits"]["cell_seconds"] == 7
    assert "sample-student" not in config and "trust" not in config
    assert b"scikit-learn\n" in files["requirements.txt"]
    assert b"scikit-learn==" in files["constraints.txt"] and b"numpy==" in files["constraints.txt"]


def test_a_course_that_its_copy_would_not_match_is_refused(tmp_path):
    header = tmp_path / "elsewhere.ipynb"
    header.write_bytes(toy.notebook([toy.given("header", "FACTOR = 2")]))
    course = toy.plain_course(tmp_path / "course")
    course = configure(course, f"c.IncludeHeaderFooter.header = {str(header)!r}")
    with pytest.raises(LabError, match=r"elsewhere\.ipynb is outside the course"):
        packed(course, tmp_path)


def test_the_bundle_cannot_be_written_where_students_would_get_it(sums):
    with pytest.raises(LabError, match="holds the answers"):
        write_bundle(sums, sums.release / "bundle.zip")


def test_a_visible_test_that_needs_a_hidden_one_leaves_the_other_checks_standing(tmp_path):
    cells = [
        toy.answer("x", "x = 1"),
        toy.checked("test_x", "assert x", hidden="wanted = 1"),
        toy.checked("leans_on_it", "assert x == wanted"),
    ]
    course = toy.make_course(tmp_path / "course", {"ps": {"only": cells}})
    write_all(tmp_path / "submission", toy.work_on(course, x="x = 1").files())
    running.run(course, tmp_path)
    results = json.loads((tmp_path / "results/results.json").read_bytes())
    shown = [test for test in results["tests"] if test["visibility"] == "visible"]
    assert results["score"] == 2 and [test["status"] for test in shown] == ["passed"]
