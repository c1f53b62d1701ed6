"""A course that version 1 stored opens whole, and keeps its marks until it is graded again."""

import csv
import sys
import tarfile
from pathlib import Path

import pytest

from classroom import configure, exported, feedback, read_grades, run
from labutils.authoring.build import build
from labutils.course.folder import open_course
from labutils.files import STARTER, files_in, write_all

FIXTURE = Path(__file__).parents[1] / "fixtures/version-1-course.tar.xz"


@pytest.fixture
def old(tmp_path):
    with tarfile.open(FIXTURE) as archive:
        archive.extractall(tmp_path, filter="data")
    return open_course(tmp_path / "course")


def marks(rows):
    return {student: row | {"note": ""} for student, row in rows.items()}


def column(path):
    with path.open(encoding="utf-8", newline="") as file:
        rows = {row["ID"]: row["Regression lab (102)"] for row in csv.DictReader(file)}
    return {student: mark for student, mark in rows.items() if mark}


def test_an_upgrade_changes_no_mark(old):
    before, gradebook = (
        read_grades(old.root / "grades.csv"),
        (old.root / "gradebook.db").read_bytes(),
    )
    for command in ("report", "export", "export --into canvas.csv --output again.csv"):
        run(old.root, "reglab", *command.split())
    assert read_grades(old.root / "grades.csv") == before
    assert column(old.root / "again.csv") == column(old.root / "filled.csv")
    assert (old.root / "gradebook.db").read_bytes() == gradebook
    page = feedback(old, "sampleweak-102")
    assert all(text in page for text in ("93.5", "name a weakness too", "one column too many"))


@pytest.mark.parametrize("masters", ["its own", "today's"])
def test_grading_again_keeps_every_mark_and_comment_given_by_hand(old, masters):
    before = marks(read_grades(old.root / "grades.csv"))
    if masters == "today's":
        write_all(old.source, files_in(STARTER / "source/regression"))
        write_all(old.root / "data", files_in(STARTER / "data"))
    old = configure(
        old, "c.Deadline.canvas_late_work = 'reglab'", "c.Deadline.days_late = {103: 1, 104: 1}"
    )
    run(old.root, "reglab", "grade")
    assert marks(exported(old)) == before
    assert "name a weakness too" in feedback(old, "sampleweak-102")


def test_a_deadline_that_only_version_1_allowed_stops_grading_before_it_starts(old):
    configure(old, "c.Deadline.due = 'next Friday'")
    before = files_in(old.root / "autograded"), files_in(old.root / "feedback")
    done = run(old.root, "reglab", "grade", check=False)
    assert done.returncode and "next Friday" in done.stderr
    assert (files_in(old.root / "autograded"), files_in(old.root / "feedback")) == before


def test_its_students_notebooks_work_with_todays_kit(old, tmp_path):
    build(old, solutions=False)
    write_all(
        tmp_path / "home", files_in(old.release) | files_in(old.submitted("samplestrong-101"))
    )
    said = run(
        tmp_path / "home", sys.executable, "-c", "from labkit import handin; handin.prepare()"
    )
    assert said.stdout.count("Every check passes") == 3
