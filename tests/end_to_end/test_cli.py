"""The command as a user runs it."""

import pytest

from classroom import FIRST, read_grades, run


def test_the_demonstration_runs_the_whole_path(tmp_path):
    said = run(tmp_path, "reglab", "demo").stdout
    root = tmp_path / "reglab-demo"
    rows = {s.split("-")[0]: row for s, row in read_grades(root / "grades.csv").items()}
    assert [rows[f"sample{who}"]["score"] for who in ("blank", "truncated")] == ["0", ""]
    strong = rows["samplestrong"]
    assert strong["auto_score"] == "80" and 95 < float(strong["score"]) <= 100
    assert 0 < float(rows["sampleweak"]["score"]) < 70
    assert (
        f"Sample Strong,101,00000101,sample101,Sample,{strong['score']}"
        in (root / "canvas-filled.csv").read_text()
    )
    for line in said.splitlines()[-2:]:
        assert (tmp_path / line.split()[-1]).is_file()


def test_start_never_overwrites_work(tmp_path):
    run(tmp_path, "reglab", "start", "mine", "--no-launch")
    notebook, data = tmp_path / "mine" / f"{FIRST}.ipynb", tmp_path / "mine/data/README.md"
    notebook.write_text("my work")
    data.unlink()
    run(tmp_path, "reglab", "start", "mine", "--no-launch")
    assert notebook.read_text() == "my work"
    assert data.is_file()


@pytest.mark.parametrize(
    ("in_course", "arguments", "message"),
    [
        (False, "grade", "not a course folder"),
        (True, "init .", "not empty"),
        (True, "demo .", "not empty"),
        (True, "grade", "nothing to grade"),
        (True, "collect nowhere.zip", "nowhere.zip"),
        (True, "export --into canvas.csv", "--output"),
    ],
)
def test_failures_are_named_without_a_traceback(built, tmp_path, in_course, arguments, message):
    done = run(built.root if in_course else tmp_path, "reglab", *arguments.split(), check=False)
    assert done.returncode != 0
    assert message in done.stderr and "Traceback" not in done.stderr
