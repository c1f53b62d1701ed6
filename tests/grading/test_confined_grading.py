"""Confinement and limits, as whole gradings meet them."""

import psutil
import pytest

from classroom import configure, exported, hand_in
from labutils.cli.grade import grade
from labutils.errors import LabError
from labutils.grading.execution import confinement
from labutils.grading.execution.launcher import Isolation
from labutils.grading.grader import Grader

pytestmark = pytest.mark.slow


def test_no_process_or_folder_is_left_behind(sums, solved, tmp_path, monkeypatch):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    hand_in(sums, "sample", solved)
    before = set(psutil.Process().children(recursive=True))
    with Grader(sums) as grader:
        list(grader.grade(["sample"]))
        started = set(psutil.Process().children(recursive=True)) - before
    started = [p for p in started if p.is_running() and "resource_tracker" not in str(p.cmdline())]
    assert started == []
    assert list((tmp_path / "temporary").iterdir()) == []


def test_without_confinement_grading_refuses_unless_trusted(sums, solved, monkeypatch):
    monkeypatch.setattr(confinement, "_obstacle", lambda _: "confinement needs Linux")
    hand_in(sums, "sample", solved)
    with pytest.raises(LabError, match=r"needs Linux.*--trust-submissions"):
        grade(sums)
    assert exported(sums)["sample"]["auto_score"] == ""
    grade(sums, trust=True)
    assert exported(sums)["sample"]["auto_score"] == "7"


def test_the_way_of_systems_that_cannot_fork(sums, solved, monkeypatch):
    sums = configure(sums, "c.Limits.cell_seconds = 6")
    monkeypatch.setattr(Grader, "require_confinement", lambda _: Isolation((), False, fork=False))
    solved["double"] = "def double(x):\n    while True: pass"
    solved["quadruple"] = f"import os\nos.write(1, b'noise')\n{solved['quadruple']}"
    hand_in(sums, "sample", solved)
    grade(sums)
    assert exported(sums)["sample"]["auto_score"] == "6"


def test_a_submission_has_a_total_time_limit(sums, solved):
    sums = configure(sums, "c.Limits.submission_seconds = 15")
    for _ in range(16):
        solved.append("one", "import os\nos._exit(0)")
    hand_in(sums, "sample", solved)
    grade(sums)
    row = exported(sums)["sample"]
    assert (row["status"], row["score"]) == ("needs-attention", "")
    assert "more than 15 seconds" in row["note"]


@pytest.mark.parametrize("line", ["c.Limits.cell_secs = 3", "c.Limits.memory_mb = '1G'"])
def test_a_bad_limit_is_named(sums, line):
    with pytest.raises(LabError, match=line.split(" = ")[0]):
        Grader(configure(sums, line))
