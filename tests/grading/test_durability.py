"""Regrading, manual marks, a changed source, and a grader that is killed."""

import shutil
import subprocess
import time
from contextlib import suppress

import psutil
import pytest

import toy
from classroom import (
    ACTIVATED,
    configure,
    edit_source,
    exported,
    feedback,
    hand_in,
    mark_by_hand,
    run,
)
from labutils.authoring.build import build
from labutils.cli.grade import grade
from labutils.cli.report import report
from labutils.course.folder import open_course
from labutils.errors import LabError
from labutils.files import files_in, write_whole
from labutils.grading import grader as grader_module
from labutils.grading.grader import Grader
from labutils.grading.store.gradebook_rows import GradebookRows

pytestmark = pytest.mark.slow

WRONG = "def quadruple(x):\n    return x"
LATE = [toy.answer("late", "late = 1"), toy.checked("test_late", "assert late == 1", 3)]


@pytest.fixture(scope="module")
def first_graded(built_sums, tmp_path_factory):
    course = open_course(shutil.copytree(built_sums.root, tmp_path_factory.mktemp("graded") / "c"))
    for student in ("one", "two"):
        hand_in(course, student, toy.work_on(course, **toy.RIGHT))
    handed_in = files_in(course.root / "submitted")
    grade(course, jobs=1)
    assert files_in(course.root / "submitted") == handed_in
    mark_by_hand(course, "one", "one", "why", 1.5, "Good.")
    exported(course)
    return course


@pytest.fixture
def graded(first_graded, tmp_path):
    """Two right submissions, of which one has a mark and a comment from a person."""
    return open_course(shutil.copytree(first_graded.root, tmp_path / "graded"))


def regrade(course, **options):
    grade(course, jobs=1, **options)
    return exported(course)["one"]


def outdated(course):
    with Grader(course) as grader:
        return grader.outdated(course.submitters())


def flagged(course):
    with course.gradebook() as gradebook:
        grades = [
            g for n in gradebook.find_submission(course.name, "one").notebooks for g in n.grades
        ]
        return {g.name for g in grades if g.needs_manual_grade and g.manual_score}


def results(course):
    return exported(course), files_in(course.root / "feedback")


def edit_cell(course, notebook, cell_id, **changes):
    def change(cells):
        (cell,) = (cell for cell in cells if cell["id"] == cell_id)
        cell["source"] = changes.get("more", "") + changes.get("source", cell["source"])
        if "points" in changes:
            cell["metadata"]["nbgrader"]["points"] = changes["points"]

    edit_source(course, notebook, change)


def test_only_what_changed_is_regraded_and_an_old_score_is_never_exported(graded, solved):
    assert outdated(graded) == []
    solved["quadruple"] = WRONG
    hand_in(graded, "two", solved)
    assert outdated(graded) == ["two"]
    row = exported(graded)["two"]
    assert (row["status"], row["score"], row["double"]) == ("needs-attention", "", "")
    regrade(graded)
    assert exported(graded)["two"]["auto_score"] == "5"

    hand_in(graded, "two", {"two.ipynb": b"{"})
    regrade(graded)
    row = exported(graded)["two"]
    assert (row["status"], row["score"], row["octuple"]) == ("needs-attention", "", "")
    assert "no total yet" in feedback(graded, "two")
    (graded.root / "gradebook.db").unlink()
    assert outdated(graded) == ["one", "two"]


def test_a_change_to_a_module_that_tests_import_makes_marks_outdated(graded):
    (graded.root / "unrelated.py").write_text("")
    assert outdated(graded) == []
    with (graded.root / "course_exercises.py").open("a") as module:
        module.write("import mytruth\n")
    (graded.root / "mytruth.py").write_text("RIGHT = True\n")
    assert "have changed" in exported(graded)["one"]["note"]
    regrade(graded)
    (graded.root / "mytruth.py").write_text("RIGHT = 1\n")
    assert outdated(graded) == ["one", "two"]


UNTIDY_SOURCE = {
    "a word of prose": lambda course: edit_cell(course, "one", "cell-0", source="# Twice"),
    "a model answer's words": lambda course: edit_cell(course, "one", "why", more="Really. "),
    "a comment in a test": lambda course: edit_cell(course, "one", "test_double", more="# hm\n"),
    "an empty notebook": lambda c: (c.source / "Untitled.ipynb").write_bytes(toy.notebook([])),
    "a draft exercise": lambda c: edit_source(c, "one", lambda cells: cells.extend(LATE)),
    "a backup": lambda c: shutil.copy(c.source / "one.ipynb", c.source / "one-Copy1.ipynb"),
    "a master cut short": lambda c: (c.source / "two.ipynb").write_text('{"cells": ['),
}


@pytest.mark.parametrize("kind", UNTIDY_SOURCE)
def test_looking_at_a_course_changes_nothing(graded, kind):
    before, gradebook = results(graded), (graded.root / "gradebook.db").read_bytes()
    UNTIDY_SOURCE[kind](graded)
    report(graded)
    assert results(graded) == before
    assert (graded.root / "gradebook.db").read_bytes() == gradebook


def test_prose_needs_no_regrade_and_a_changed_test_blanks_no_page(graded):
    page = feedback(graded, "one")
    UNTIDY_SOURCE["a word of prose"](graded)
    assert outdated(graded) == []
    edit_cell(graded, "one", "test_double", more="assert double(1)\n")
    report(graded)
    row = exported(graded)["one"]
    assert (row["status"], row["score"]) == ("needs-attention", "")
    assert feedback(graded, "one") == page


def test_drafts_that_were_built_and_graded_can_be_removed_again(graded):
    before, master = exported(graded), (graded.source / "one.ipynb").read_bytes()
    UNTIDY_SOURCE["a draft exercise"](graded)
    (graded.source / "Untitled.ipynb").write_bytes(toy.notebook([toy.new_cell("1 + 1")]))
    (graded.source / "draft.ipynb").write_bytes(toy.notebook([toy.written("new", "A draft.")]))
    build(graded, solutions=False)
    row = regrade(graded)
    assert (row["status"], row["score"], row["late"], row["new"]) == ("needs-attention", "", "", "")
    assert "`late` was added after the first release" in row["note"]

    (graded.source / "one.ipynb").write_bytes(master)
    for name in ("Untitled", "draft"):
        (graded.source / f"{name}.ipynb").unlink()
    regrade(graded)
    assert exported(graded) == before


def test_an_added_exercise_counts_for_those_who_were_given_it(graded):
    UNTIDY_SOURCE["a draft exercise"](graded)
    build(graded, solutions=False)
    hand_in(graded, "two", toy.work_on(graded, **toy.RIGHT))
    hand_in(graded, "three", toy.work_on(graded, **toy.RIGHT, late="late = 1"))
    regrade(graded)
    assert [row["late"] for row in exported(graded).values()] == ["", "3", "0"]


def test_an_earlier_releases_cells_do_not_pass_for_work(sums):
    added = [
        toy.given("rate", "rate = 0.5"),
        toy.answer("scaled", "def scaled(x):", "return rate * x"),
        toy.checked("test_scaled", "assert scaled(2) == 2 * rate"),
    ]
    edit_source(sums, "one", lambda cells: cells.extend(added))
    build(sums, solutions=False)
    hand_in(sums, "one", toy.work_on(sums, scaled="def scaled(x): return rate * x"))
    edit_cell(sums, "one", "cell-0", source="# A better title")
    edit_cell(sums, "one", "rate", source="rate = 5")
    edit_cell(sums, "one", "test_scaled", source="assert scaled(2) == 10")
    row = regrade(sums)
    assert (row["status"], row["score"]) == ("graded", "1")


def test_manual_marks_are_kept_and_flagged_only_where_the_answer_changed(graded, solved):
    mark_by_hand(graded, "one", "two", "how", 1.5)
    mark_by_hand(graded, "one", "one", "test_quadruple", 1.5)
    regrade(graded, force=True)
    assert flagged(graded) == set()
    solved["why"] = "A new answer."
    hand_in(graded, "one", solved)
    for _ in range(2):
        row = regrade(graded, force=True)
        assert flagged(graded) == {"why"}
    assert [row[name] for name in ("why", "how", "quadruple")] == ["1.5"] * 3
    assert row["note"] == "changed since it was marked: why"
    assert "Good." in feedback(graded, "one")


def test_a_hand_mark_on_a_test_is_flagged_when_its_automatic_mark_changes(graded):
    mark_by_hand(graded, "one", "one", "test_double", 0.5)
    edit_cell(
        graded, "one", "test_double", source="assert double('a') == 'aa'\nassert double(())== ()"
    )
    regrade(graded)
    assert flagged(graded) == set()
    edit_cell(
        graded, "one", "test_double", source="assert 'once' in str(double.__code__.co_varnames)"
    )
    assert regrade(graded)["status"] == "needs-marking"
    assert flagged(graded) == {"test_double"}


def test_an_unreadable_notebook_can_be_settled_by_hand(graded):
    hand_in(graded, "two", {"two.ipynb": b""})
    regrade(graded)
    for cell in ("test_octuple", "how"):
        mark_by_hand(graded, "two", "two", cell, 1)
    row = exported(graded)["two"]
    assert (row["status"], row["score"]) == ("needs-marking", "5")


def test_mending_a_test_and_adding_an_exercise_after_grading_loses_nothing(graded):
    edit_cell(graded, "one", "test_double", more="assert double(2) == 4\n", points=2)
    UNTIDY_SOURCE["a draft exercise"](graded)
    build(graded, solutions=False)
    run(graded.root, "nbgrader", "generate_assignment", "sums", "--force")
    assert outdated(graded) == ["one", "two"]
    row = regrade(graded)
    assert [row[k] for k in ("double", "late", "why", "max_score")] == ["2", "", "1.5", "15"]
    assert "Good." in feedback(graded, "one")

    edit_cell(graded, "one", "why", points=0)
    edit_cell(graded, "one", "test_late", points=0)
    row = regrade(graded)
    assert (row["why"], row["score"]) == ("0", "8")
    edit_source(graded, "two", lambda cells: cells.pop(4))
    with pytest.raises(LabError, match="already recorded for test_octuple"):
        build(graded, solutions=False)


def test_a_test_that_the_model_answer_fails_is_shown_and_grades_nobody(sums, solved):
    hand_in(sums, "one", solved)
    edit_source(sums, "one", lambda cells: cells.append(toy.checked("typo", "1\nassert dubble")))
    with pytest.raises(LabError, match=r"(?s)do not pass one/typo.*NameError.*at assert dubble"):
        grade(sums)
    assert exported(sums)["one"]["score"] == ""


def test_a_second_run_is_refused(graded):
    with graded.lock():
        for command in (["reglab", "grade"], ["nbgrader", "autograde", "sums"]):
            refused = run(graded.root, *command, check=False)
            assert refused.returncode == 1
            assert "already running" in refused.stderr and "Traceback" not in refused.stderr


@pytest.fixture
def small_class(sums, solved, tmp_path):
    """A class whose work takes a moment to run, and what an unbroken run makes of it."""
    solved.append("one", "import time\ntime.sleep(0.2)")
    for number in range(6):
        solved["quadruple"] = f"def quadruple(x):\n    return {number} * x"
        hand_in(sums, f"s{number}", solved)
    twin = open_course(shutil.copytree(sums.root, tmp_path / "twin"))
    grade(twin, jobs=1)
    return results(twin)


def test_a_killed_grader_leaves_nothing_behind_and_resumes(sums, small_class, tmp_path_factory):
    temporary = tmp_path_factory.mktemp("t")
    env = ACTIVATED | {"TMPDIR": str(temporary)}
    for graded_so_far in (1, 3):
        command = ["reglab", "grade", "--jobs", "1"]
        process = psutil.Popen(command, cwd=sums.root, env=env, stdout=subprocess.DEVNULL)
        while len(list(sums.root.glob("autograded/*/*.json"))) < graded_so_far:
            assert process.poll() is None
            time.sleep(0.01)
        assert list(temporary.glob("reglab-*"))
        family = process.children(recursive=True)
        process.kill()
        process.wait()
        for survivor in psutil.wait_procs(family, timeout=30)[1]:
            with suppress(psutil.NoSuchProcess):
                assert survivor.status() == psutil.STATUS_ZOMBIE
        assert not list(temporary.glob("reglab-*"))
    assert outdated(sums)
    grade(sums)
    assert results(sums) == small_class


def test_stopping_at_each_write_and_a_dying_worker_change_nothing(sums, small_class, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    with Grader(sums, jobs=1) as grader:
        grader.verify()
        for owner, name in (
            (grader_module, "write_whole"),
            (GradebookRows, "_update"),
            (grader_module, "write_saved"),
        ):
            with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
                patch.setattr(owner, name, stop)
                list(grader.grade(["s0"]))
            grader.rows.gradebook.db.rollback()
            assert "s0" in grader.outdated(["s0"])
        graded = grader.grade(sums.submitters())
        next(graded)
        next(iter(grader.workers._pool._processes.values())).kill()
        assert len(list(graded)) == 5
    assert results(sums) == small_class


def test_a_test_that_the_model_now_fails_gives_nobody_a_zero(tmp_path):
    cells = [toy.answer("x", "x = 1"), toy.checked("test_x", "assert x == 2")]
    course = toy.make_course(tmp_path, {"ps": {"only": cells}})
    hand_in(course, "s", toy.work_on(course, x="x = 2"))
    with Grader(course, jobs=1) as grader:
        # As if it had passed, by luck, when the course was built.
        write_whole(grader._proof, "")
        list(grader.grade(["s"]))
    row = exported(course)["s"]
    assert row["status"] == "needs-attention" and "model answer failed only/test_x" in row["note"]


def test_naming_the_time_zone_is_enough_to_regrade(graded):
    (graded.submitted("one") / "timestamp.txt").write_text("2027-03-01 17:00:00 CST")
    assert regrade(graded)["status"] == "needs-attention"
    settled = configure(graded, 'c.Exchange.timezone = "America/Chicago"')
    assert regrade(settled)["status"] == "needs-marking"


def test_stray_modules_in_the_course_folder_are_not_imported(graded):
    for name in ("random", "numpy", "labkit"):
        (graded.root / f"{name}.py").write_text("raise SystemExit('a stray was imported')")
    done = run(graded.root, "reglab", "grade", "--force")
    assert "2 needs-marking" in done.stdout and not done.stderr


def test_tests_see_the_variables_that_the_configuration_sets(sums, solved):
    hand_in(sums, "one", solved)
    with (sums.root / "nbgrader_config.py").open("a") as config:
        config.write("\nimport os\nos.environ['COURSE_FACTOR'] = '2'\n")
    module = sums.root / "course_exercises.py"
    needs_it = "import os\nos.environ['COURSE_FACTOR']\n"
    module.write_text(needs_it + module.read_text())
    assert "1 needs-marking" in run(sums.root, "reglab", "grade").stdout
