"""Regrading, manual marks, a changed source, and a grader that is killed."""

import shutil
import subprocess
import time
from contextlib import suppress

import psutil
import pytest

from classroom import (
    ACTIVATED,
    FIRST,
    THIRD,
    Work,
    edit_source,
    exported,
    feedback,
    hand_in,
    mark_by_hand,
    run,
    toolbar_cell,
)
from labutils.authoring.build import build
from labutils.authoring.release import files_in
from labutils.cli.grade import grade
from labutils.course.folder import open_course
from labutils.errors import LabError
from labutils.grading import grader as grader_module
from labutils.grading.grader import Grader
from labutils.grading.master_reader import read_masters
from labutils.grading.store.gradebook_rows import GradebookRows
from labutils.sample.students import as_files, sample_class

MODEL, TRUST = "choice_of_model", "answer_and_trust"


def outdated(course):
    with Grader(course) as grader:
        return grader.outdated(course.submitters())


def flagged(course, student):
    with course.gradebook() as gradebook:
        notebook = gradebook.find_submission_notebook(THIRD, course.name, student)
        return {g.name for g in notebook.grades if g.needs_manual_grade and g.manual_score}


def test_only_what_changed_is_regraded_and_an_old_score_is_never_shown(course, work):
    for student in ("one", "two"):
        hand_in(course, student, work)
    handed_in = files_in(course.root / "submitted")
    grade(course)
    assert files_in(course.root / "submitted") == handed_in
    assert outdated(course) == []

    work.slip("polyFeatureGen", "powers from 1")
    hand_in(course, "two", work)
    assert outdated(course) == ["two"]
    row = exported(course)["two"]
    assert (row["status"], row["score"], row["polyFeatureGen"]) == ("needs-attention", "", "")
    grade(course)
    assert exported(course)["two"]["auto_score"] == "77"

    hand_in(course, "two", {f"{THIRD}.ipynb": b"{"})
    grade(course)
    row = exported(course)["two"]
    assert (row["status"], row["score"], row["safeDistance"]) == ("needs-attention", "", "")
    assert "no total yet" in feedback(course, "two")

    (course.root / "gradebook.db").unlink()
    assert outdated(course) == ["one", "two"]


def test_a_change_to_a_module_that_tests_import_makes_marks_outdated(course, work):
    (course.root / "mytests.py").write_text("from mytruth import RIGHT\n")
    (course.root / "mytruth.py").write_text("RIGHT = True\n")
    test = toolbar_cell("test_mine", "import mytests\nassert mytests.RIGHT", grade=True, points=1)
    edit_source(course, FIRST, lambda cells: cells.append(test))
    hand_in(course, "one", work)
    grade(course)
    (course.root / "unrelated.py").write_text("")
    assert outdated(course) == []
    (course.root / "mytruth.py").write_text("RIGHT = 1\n")
    assert outdated(course) == ["one"]


def test_an_earlier_releases_cells_do_not_pass_for_work(course, masters):
    def given(rate):
        return toolbar_cell("rate", f"rate = {rate}", locked=True)

    doubling = "def scaled(x):\n    ### BEGIN SOLUTION\n    return rate * x\n    ### END SOLUTION"
    added = [
        given(0.5),
        toolbar_cell("scaled", doubling, solution=True),
        toolbar_cell("test_scaled", "assert scaled(2) == 2 * rate", grade=True, points=1),
    ]
    edit_source(course, FIRST, lambda cells: cells.extend(added))
    build(course, solutions=False)
    work = Work(read_masters(course.source), blank=True)
    work["scaled"] = "def scaled(x): return rate * x"
    hand_in(course, "one", work)

    def mend(cells):
        cells[0]["source"] = "# A better title"
        cells[-3], cells[-1]["source"] = given(5), "assert scaled(2) == 10"

    edit_source(course, FIRST, mend)
    grade(course)
    row = exported(course)["one"]
    assert (row["status"], row["score"]) == ("graded", "1")


def test_manual_marks_are_kept_and_flagged_only_where_the_answer_changed(course, work):
    hand_in(course, "one", work)
    grade(course)
    for cell in (MODEL, TRUST, "test_safeDistance"):
        mark_by_hand(course, "one", THIRD, cell, 1.5, None if "test" in cell else f"On {cell}.")
    grade(course, force=True)
    assert flagged(course, "one") == set()

    work[MODEL] = "A new answer."
    hand_in(course, "one", work)
    for _ in range(2):
        grade(course, force=True)
        assert flagged(course, "one") == {MODEL}
    row = exported(course)["one"]
    assert [row[name] for name in (MODEL, TRUST, "safeDistance")] == ["1.5"] * 3
    assert row["note"] == f"changed since it was marked: {MODEL}"
    assert f"On {MODEL}." in feedback(course, "one")


def test_an_unreadable_notebook_can_be_settled_by_hand(course, work, masters):
    hand_in(course, "one", work.files() | {f"{THIRD}.ipynb": b""})
    grade(course)
    for cell in masters[2].cells:
        if cell.points:
            mark_by_hand(course, "one", THIRD, cell.grade_id, 1)
    row = exported(course)["one"]
    assert (row["status"], row["score"]) == ("needs-marking", "72")


def test_mending_a_test_and_adding_an_exercise_after_grading_loses_nothing(course, work):
    hand_in(course, "one", work)
    grade(course)
    mark_by_hand(course, "one", THIRD, MODEL, 2, "Good.")

    def change(cells):
        (test,) = (cell for cell in cells if cell["id"] == "ml-test-weightedBasis")
        test["source"] += "\nassert weightedBasis(np.eye(2), np.ones(2)).shape == (2, 2)"
        test["metadata"]["nbgrader"]["points"] = 2
        cells.append(toolbar_cell("late", "late = 1", solution=True))
        cells.append(toolbar_cell("test_late", "assert late == 1", grade=True, points=3))

    edit_source(course, FIRST, change)
    build(course, solutions=False)
    run(course.root, "nbgrader", "generate_assignment", "regression", "--force")
    assert outdated(course) == ["one"]
    grade(course)
    row = exported(course)["one"]
    assert [row[k] for k in ("weightedBasis", "late", MODEL, "max_score")] == ["2", "0", "2", "104"]
    assert "Good." in feedback(course, "one")

    def withdraw(cells):
        (question,) = (cell for cell in cells if cell["id"] == "stop-choice-of-model")
        question["metadata"]["nbgrader"]["points"] = 0

    edit_source(course, THIRD, withdraw)
    grade(course)
    assert exported(course)["one"][MODEL] == "0"

    edit_source(course, FIRST, lambda cells: cells.pop())
    with pytest.raises(LabError, match="already recorded for test_late"):
        build(course, solutions=False)


def test_a_test_that_the_model_answer_fails_grades_nobody(course, work):
    hand_in(course, "one", work)
    broken = toolbar_cell("test_typo", "assert polyFeatureGenn", grade=True, points=1)
    edit_source(course, FIRST, lambda cells: cells.append(broken))
    with pytest.raises(LabError, match=r"do not pass .*test_typo"):
        grade(course)
    assert exported(course)["one"]["score"] == ""


def test_a_second_run_is_refused(course, work):
    hand_in(course, "one", work)
    with course.lock():
        for command in (["reglab", "grade"], ["nbgrader", "autograde", "regression"]):
            refused = run(course.root, *command, check=False)
            assert refused.returncode == 1
            assert "already running" in refused.stderr and "Traceback" not in refused.stderr


def results(course):
    return exported(course), files_in(course.root / "feedback")


@pytest.fixture
def small_class(course, masters, tmp_path):
    """A class, and what an unbroken run makes of it."""
    for number, student in enumerate(sample_class(6)):
        hand_in(course, f"s{number}", as_files(student.notebooks(masters)))
    twin = open_course(shutil.copytree(course.root, tmp_path / "twin"))
    grade(twin)
    return results(twin)


def test_a_killed_grader_leaves_nothing_running_and_resumes(course, small_class):
    for graded_so_far in (1, 3):
        process = psutil.Popen(
            ["reglab", "grade"], cwd=course.root, env=ACTIVATED, stdout=subprocess.DEVNULL
        )
        while len(list(course.root.glob("autograded/*/*.json"))) < graded_so_far:
            assert process.poll() is None
            time.sleep(0.01)
        family = process.children(recursive=True)
        process.kill()
        process.wait()
        for survivor in psutil.wait_procs(family, timeout=30)[1]:
            with suppress(psutil.NoSuchProcess):
                assert survivor.status() == psutil.STATUS_ZOMBIE
    assert outdated(course)
    grade(course)
    assert results(course) == small_class


def test_stopping_at_each_write_and_a_dying_worker_change_nothing(course, small_class, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    with Grader(course) as grader:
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
        graded = grader.grade(course.submitters())
        next(graded)
        next(iter(grader.workers._pool._processes.values())).kill()
        assert len(list(graded)) == 5
    assert results(course) == small_class
