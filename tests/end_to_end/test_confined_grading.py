"""Confinement and limits, as whole gradings of the lab meet them."""

from dataclasses import replace

import psutil
import pytest

from classroom import FIRST, PLAIN, Marked, configure, exported, hand_in
from labsandbox import confine
from labutils.cli.grade import grade
from labutils.errors import LabError
from labutils.files import write_all
from labutils.grading.grader import Grader
from labutils.grading.workers import Workers


def marked_with(grader, folder, **isolation):
    spec = grader.spec
    workers = Workers(replace(spec, isolation=replace(spec.isolation, **isolation)), 1)
    try:
        ((_, result),) = workers.mark([folder])
    finally:
        workers.close()
    return Marked(result)


def test_no_process_or_folder_is_left_behind(course, work, tmp_path, monkeypatch):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    hand_in(course, "sample", work)
    before = set(psutil.Process().children(recursive=True))
    with Grader(course) as grader:
        list(grader.grade(["sample"]))
        started = set(psutil.Process().children(recursive=True)) - before
    started = [p for p in started if p.is_running() and "resource_tracker" not in str(p.cmdline())]
    assert started == []
    assert list((tmp_path / "temporary").iterdir()) == []


def test_without_confinement_grading_refuses_unless_trusted(course, work, monkeypatch):
    monkeypatch.setattr(confine, "obstacle", lambda: "confinement needs Linux")
    hand_in(course, "sample", work)
    with pytest.raises(LabError, match=r"needs Linux.*--trust-submissions"):
        grade(course)
    assert exported(course)["sample"]["auto_score"] == ""
    grade(course, trust=True)
    assert exported(course)["sample"]["auto_score"] == "80"


def test_the_way_of_systems_that_cannot_fork(grader, work, tmp_path):
    work["linearPredict"] = "def linearPredict(theta, w):\n    while True: pass"
    work["weightedBasis"] = f"import os\nos.write(1, b'noise')\n{PLAIN['weightedBasis']}"
    write_all(tmp_path, work.files())
    assert marked_with(grader, tmp_path, confine=False, fork=False).lost == {"linearPredict": 1}


def test_a_submission_has_a_total_time_limit(course, work):
    course = configure(course, "c.Limits.submission_seconds = 15")
    for _ in range(16):
        work.append(FIRST, "import os\nos._exit(0)")
    hand_in(course, "sample", work)
    grade(course)
    row = exported(course)["sample"]
    assert (row["status"], row["score"]) == ("needs-attention", "")
    assert "more than 15 seconds" in row["note"]


@pytest.mark.parametrize("line", ["c.Limits.cell_secs = 3", "c.Limits.memory_mb = '1G'"])
def test_a_bad_limit_is_named(course, line):
    with pytest.raises(LabError, match=line.split(" = ")[0]):
        Grader(configure(course, line))
