"""Handing in, as a student does it: from a folder of saved notebooks."""

import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest

from labkit import handin, mode
from labkit.checking import cases
from labutils.exercises.regression.catalogue import EXERCISES

ROOT = Path(__file__).parents[2]
SOURCE = ROOT / "source" / "regression"
FIRST, SECOND, THIRD = handin.NOTEBOOKS
SOLUTION = re.compile(r"### BEGIN SOLUTION.*?### END SOLUTION", re.DOTALL)

Capture = pytest.CaptureFixture[str]


@pytest.fixture(scope="module")
def public_cases() -> str:
    return cases.dumps([exercise.public_key() for exercise in EXERCISES.values()])


@pytest.fixture(autouse=True)
def in_a_students_folder(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, public_cases: str
) -> None:
    folder = tmp_path / "my régression lab"
    for part in ("labkit", "data"):
        shutil.copytree(ROOT / part, folder / part)
    (folder / "labkit" / cases.FILENAME).write_text(public_cases, encoding="utf-8")
    monkeypatch.chdir(folder)
    monkeypatch.delenv(mode.VARIABLE, raising=False)
    monkeypatch.delenv("NBGRADER_EXECUTION", raising=False)


def save(name: str, blank: bool = False, edits: dict[str, str] | None = None) -> Path:
    """Save a student's copy of a master, solved or blank, with some cells replaced by id."""
    notebook = nbformat.read(SOURCE / name, as_version=4)
    for cell in notebook.cells:
        cell.source = cell.source.partition("### BEGIN HIDDEN TESTS")[0]
        if blank and cell.metadata.get("nbgrader", {}).get("solution"):
            stub = SOLUTION.sub("raise NotImplementedError()", cell.source)
            cell.source = stub if cell.cell_type == "code" else "YOUR ANSWER HERE"
        cell.source = (edits or {}).get(cell.id, cell.source)
    nbformat.write(notebook, name)
    return Path(name)


def packed() -> dict[str, bytes]:
    with zipfile.ZipFile(handin.ARCHIVE) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_finished_work_passes_and_is_packed_unchanged(capsys: Capture) -> None:
    saved = {name: save(name).read_bytes() for name in handin.NOTEBOOKS}
    handin.prepare()
    assert capsys.readouterr().out.count("Every check passes") == 3
    assert packed() == saved


def test_blank_work_is_listed_and_still_packed(capsys: Capture) -> None:
    for name in handin.NOTEBOOKS:
        save(name, blank=True)
    handin.prepare()
    report = capsys.readouterr().out
    assert report.count("Written question not answered") == 10
    for unfinished in ("polyFeatureGen", "lassoWeights", "myStoppingCdf", "residual plots"):
        assert re.search(f"Not attempted: .*{unfinished}", report)
    assert "Error in" not in report
    assert tuple(packed()) == handin.NOTEBOOKS


def test_wrong_answers_and_broken_cells_are_named(capsys: Capture) -> None:
    edits = {
        "ml-weightedBasis": "def weightedBasis(theta, w):\n    return theta",
        "ml-sigmoidFeatureGen": "def sigmoidFeatureGen(x, mu, s)\n    return x",
        "ml-radial-width": "  ",
    }
    save(FIRST, edits=edits)
    handin.prepare()
    report = capsys.readouterr().out
    assert "weightedBasis fails its check" in report
    assert "`def sigmoidFeatureGen(x, mu, s)`: SyntaxError" in report
    assert "Written question not answered: radial width" in report
    assert "polyFeatureGen" not in report


def test_a_helper_left_in_a_demonstration_works_as_it_does_in_marking(capsys: Capture) -> None:
    edits = {
        "ml-guess": "def scale(theta, w):\n    return theta * np.ravel(w)",
        "ml-weightedBasis": "def weightedBasis(theta, w):\n    return scale(theta, w)",
    }
    save(FIRST, edits=edits)
    handin.prepare()
    assert "Every check passes" in capsys.readouterr().out


def test_magics_and_a_second_hand_in_cell_do_no_harm(capsys: Capture) -> None:
    extra = "%matplotlib inline\nfrom labkit import handin\nhandin.prepare()"
    save(FIRST, edits={"ml-test-polyFeatureGen": extra})
    handin.prepare()
    assert "Every check passes" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("code", "seconds", "message"),
    [
        ("while True: pass", 10, "while running the cell that starts `while True: pass`"),
        ("import os; os._exit(1)", 60, "Python stopped unexpectedly while running the cell"),
    ],
)
def test_a_run_that_cannot_finish_says_where(
    capsys: Capture, code: str, seconds: float, message: str
) -> None:
    save(FIRST, edits={"ml-polyFeatureGen": code})
    handin.prepare(seconds)
    assert message in capsys.readouterr().out
    assert list(packed()) == [FIRST]


def test_renamed_missing_and_damaged_notebooks(capsys: Capture) -> None:
    save(FIRST).rename("1-maximum-likelihood (1).ipynb")
    Path(SECOND).write_text('{"cells": [')
    handin.prepare()
    report = capsys.readouterr().out
    assert re.search(f"{SECOND}: .* not packed", report)
    assert f"{THIRD}: NOT FOUND" in report
    assert "Packed 1 of 3" in report
    assert list(packed()) == [FIRST]


def test_a_kit_without_cases_does_not_claim_success(capsys: Capture) -> None:
    save(FIRST)
    Path("labkit", cases.FILENAME).unlink()
    handin.prepare()
    assert "Nothing was checked" in capsys.readouterr().out


def test_an_unwritable_zip_is_explained(capsys: Capture) -> None:
    save(FIRST)
    Path(handin.ARCHIVE).mkdir()
    assert handin.pack() is None
    assert "Cannot write" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        (mode.VARIABLE, mode.GRADING),
        (mode.VARIABLE, mode.STILL),
        ("NBGRADER_EXECUTION", "validate"),
        ("NBGRADER_EXECUTION", "autograde"),
    ],
)
def test_the_cell_does_nothing_when_a_program_runs_it(
    capsys: Capture, monkeypatch: pytest.MonkeyPatch, variable: str, value: str
) -> None:
    save(FIRST)
    monkeypatch.setenv(variable, value)
    handin.prepare()
    assert capsys.readouterr().out == ""
    assert not Path(handin.ARCHIVE).exists()


def test_the_command_succeeds_only_when_it_writes_a_file() -> None:
    command = [sys.executable, "-m", "labkit"]
    empty = subprocess.run(command, capture_output=True, check=False)
    assert empty.returncode == 1
    assert b"Nothing to pack" in empty.stdout
    save(FIRST, blank=True)
    assert subprocess.run(command, capture_output=True, check=False).returncode == 0
    assert list(packed()) == [FIRST]
