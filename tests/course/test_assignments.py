"""A course with several assignments, and configuration from outside its folder."""

import sys

import pytest
from sqlalchemy import text

import toy
from classroom import edit_source, exported, hand_in, run
from labutils.authoring.build import build
from labutils.authoring.consistency import disagreements
from labutils.cli.grade import grade
from labutils.course.folder import init_course, open_assignments, open_course
from labutils.errors import LabError
from labutils.files import files_in, write_all
from labutils.grading.grader import Grader
from labutils.grading.master_reader import read_masters
from toy import answer, checked, given


def test_the_name_is_needed_only_where_there_are_several(tmp_path):
    cells = toy.arithmetic(toy.by_assert)
    toy.make_course(tmp_path, {"a": cells})
    (tmp_path / "source/empty").mkdir()
    assert open_course(tmp_path).own_file("grades.csv").name == "grades.csv"
    toy.make_course(tmp_path, {"b": cells})
    for name in (None, "c"):
        with pytest.raises(LabError, match="--assignment a\n  --assignment b"):
            open_course(tmp_path, name)
    assert open_course(tmp_path, "b").own_file("grades.csv").name == "grades-b.csv"


def test_nbgraders_user_configuration_is_read_and_the_courses_overrides_it(tmp_path, monkeypatch):
    (tmp_path / "user").mkdir()
    (tmp_path / "user/nbgrader_config.py").write_text(
        f"c.CourseDirectory.db_url = 'sqlite:///{tmp_path}/other.db'\nc.Limits.cell_seconds = 1"
    )
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path / "user"))
    course = toy.plain_course(tmp_path / "course")
    assert course.coursedir.db_url.endswith("other.db")
    assert course.config.Limits.cell_seconds == 15


def test_follow_through_crosses_assignments_and_lends_the_right_namesake(tmp_path):
    first = [
        answer("step", "def step(x):", "return x + 1"),
        checked("test_step", "assert step(1) == 2"),
    ]
    second = [
        given("reuse", "import labkit\nlabkit.reuse('first.ipynb')"),
        answer("hop", "def hop(x):", "return step(step(x))"),
        checked("test_hop", "assert hop(0) == 2"),
    ]
    unrelated = [
        answer("step", "def step(x):", "return x * 10"),
        checked("test_step", "assert step(1) == 10"),
        answer("leap", "def leap(x):", "return step(step(x))"),
        checked("test_leap", "assert leap(1) == 100"),
    ]
    toy.make_course(
        tmp_path, {"w1": {"first": first}, "w2": {"second": second, "third": unrelated}}
    )
    one, two = open_assignments(tmp_path)
    answers = {
        "hop": "def hop(x): return step(step(x))",
        "leap": "def leap(x): return step(step(x))",
    }
    work = toy.work_on(two, step="def step(x): return 0", **answers).files()
    hand_in(two, "missed", work)
    hand_in(two, "wrong", work | toy.work_on(one, step="def step(x): return x").files())
    own_helper = toy.work_on(
        one, step="def add(x): return x + 1\ndef step(x): return add(x)"
    ).files()
    answers["hop"] = "def hop(x): return add(step(x))"
    hand_in(two, "helper", toy.work_on(two, **answers).files() | own_helper)
    grade(two, jobs=1)
    for row in exported(two).values():
        assert [row[name] for name in ("hop", "step", "leap", "max_score")] == ["1", "0", "1", "3"]
        assert row["note"] == ""


def test_an_earlier_assignment_keeps_its_files_and_its_private_modules(tmp_path):
    first = [
        given("load", "import labkit\nsize = int(open('size.txt').read())"),
        answer("step", "def step(x):", "return x + size"),
        checked("test_step", "", hidden="import key\nassert step(1) == key.STEP"),
    ]
    second = [
        given("reuse", "import labkit\nlabkit.reuse('first.ipynb')"),
        answer("hop", "def hop(x):", "return step(step(x))"),
        checked("test_hop", "assert hop(0) == 6"),
    ]
    files = {"source/w1/size.txt": "3", "key.py": "STEP = 4"}
    toy.make_course(tmp_path, {"w1": {"first": first}, "w2": {"second": second}}, files)
    one, two = open_assignments(tmp_path)
    work = toy.work_on(two, hop="def hop(x): return step(step(x))").files()
    both = work | toy.work_on(one, step="def step(x): return x + size").files()
    hand_in(two, "missed", work)
    hand_in(two, "keen", both)
    for week in (one, two):
        build(week, solutions=False)
    grade(two, jobs=1)
    assert [row["hop"] for row in exported(two).values()] == ["1", "1"]
    write_all(tmp_path / "home", files_in(one.release) | files_in(two.release) | both)
    run(tmp_path / "home", sys.executable, "-m", "labkit", "--assignment", "w2", "--strict")
    assert not Grader(two).outdated(["keen"])
    (tmp_path / "key.py").write_text("STEP = 5")
    assert Grader(two).outdated(["keen"])


@pytest.mark.parametrize(
    "lines", ["{0}\nprint('done')", "{0}\n{0}", "print({0})", "score = {0}", "if True:\n    {0}"]
)
def test_a_mark_that_would_not_count_is_refused(tmp_path, lines):
    test = checked("test_f", "", hidden=lines.format("mark('linearPredict', f, 1)"))
    cells = [answer("f", "def f():", "return 1"), test]
    Grader(toy.make_course(tmp_path, {"a": {"own mark": [given("m", "mark = max"), *cells]}}))
    cells.insert(0, checked("imports", "", hidden="from labutils import mark"))
    with pytest.raises(LabError, match=r"`test_f`.* last statement"):
        build(toy.make_course(tmp_path, {"a": {"own mark": cells}}))


@pytest.mark.parametrize("lines", ["assert {0} == 1", "score = {0}\nscore", "{0} / 2 + {0} / 2"])
def test_a_mark_whose_result_is_used_is_accepted(tmp_path, lines):
    hidden = "from labutils import mark\n" + lines.format("mark('linearPredict', f, 1)")
    cells = [answer("f", "def f(theta, w):", "return 0"), checked("test_f", "", hidden=hidden)]
    with pytest.raises(LabError, match="do not pass one/test_f"):
        build(toy.make_course(tmp_path, {"a": {"one": cells}}))


@pytest.mark.parametrize("weekly", [False, True])
def test_the_build_names_each_line_whose_points_are_out_of_date(tmp_path, weekly):
    course = init_course(tmp_path, weekly)

    def found():
        return "\n".join(map(": ".join, disagreements(course, read_masters(course.source))))

    def reweigh(cells):
        (test,) = (cell for cell in cells if cell["id"] == "ml-test-polyFeatureGen")
        test["metadata"]["nbgrader"]["points"] = 5
        cells[:] = [cell for cell in cells if "weightedBasis" not in cell["id"]]

    assert found() == ""
    edit_source(course, "1-maximum-likelihood", reweigh)
    for expected in (
        "`polyFeatureGen` (3 points)”: the cells under it have 5",
        "cell 1: “35 points” should say 36",
        "“28 for code” should say 29",
        "1-maximum-likelihood.ipynb has 36 points",
        "“Of the 100 points” should say 101",
        "should say 22",
    ):
        assert expected in found()


def test_a_gradebook_of_another_schema_is_not_written_to(sums):
    with sums.gradebook() as gradebook:
        gradebook.db.execute(text("UPDATE alembic_version SET version_num = 'older'"))
        gradebook.db.commit()
    with pytest.raises(LabError, match="nbgrader db upgrade"):
        exported(sums)
