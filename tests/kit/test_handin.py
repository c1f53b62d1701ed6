"""Handing in, as a student does it: from an untidy folder of saved notebooks."""

import json
import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

import toy
from classroom import configure, run
from labkit import mode
from labutils.authoring.build import build
from labutils.files import write_all

pytestmark = pytest.mark.slow

ARCHIVE = "sums-hand-in.zip"
ALL_RIGHT = "Every check passes"
WRONG = "def double(x):\n    return 3 * x"
PREPARE = "from labkit import handin; handin.prepare({})"
REUSE = "import labkit; labkit.reuse('one.ipynb'); print(double(5))"


@pytest.fixture
def home(built_sums, tmp_path):
    return Path(shutil.copytree(built_sums.release, tmp_path / "my läb"))


def python(home, *arguments, **environment):
    return run(home, sys.executable, *arguments, check=False, **environment)


def hand_in(home, files, *options):
    write_all(home, files if isinstance(files, dict) else files.files())
    return python(home, "-m", "labkit", *options)


def packed(home):
    with zipfile.ZipFile(home / ARCHIVE) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_finished_work_passes_and_is_packed_unchanged(home, solved):
    done = hand_in(home, solved, "--strict")
    assert (done.stdout.count(ALL_RIGHT), done.returncode) == (2, 0)
    assert packed(home) == solved.files()


def test_blank_work_is_listed_and_still_packed(home):
    done = hand_in(home, {})
    assert done.returncode == 0
    assert done.stdout.count("Written question not answered") == 2
    assert "Not attempted: double, quadruple" in done.stdout
    assert "Error" not in done.stdout
    assert list(packed(home)) == ["one.ipynb", "two.ipynb"]
    assert hand_in(home, {}, "--strict").returncode == 1


def test_backups_and_drafts_are_all_packed_and_none_displaces_the_work(
    home, solved, built_sums, mark_sums
):
    extra = "".join(f"\ndef draft{number}(): pass" for number in range(9))
    old = toy.work_on(built_sums, double=WRONG + extra, quadruple=toy.RIGHT["quadruple"])
    drafts = toy.notebook([toy.new_cell(f"{WRONG}\ndef quadruple(x): pass{extra}")])
    solved["octuple"] += f"\n{toy.RIGHT['double']}\n{toy.RIGHT['quadruple']}{extra}"
    files = solved.files() | {"one-Copy1.ipynb": old.files()["one.ipynb"], "Untitled.ipynb": drafts}
    private = {"diary.ipynb": toy.notebook([toy.text("Private.")]), "tax.pdf": b"%PDF"}
    done = hand_in(home, files | private | {"solutions/one.ipynb": files["one.ipynb"]}, "--strict")
    assert done.returncode == 0
    assert packed(home) == files
    marked = mark_sums(packed(home))
    assert (marked.lost, marked.items["why"].answer) == ({}, toy.RIGHT["why"])
    said = python(home, "-c", REUSE).stdout
    assert "2 of 2 pass" in said and said.endswith("10\n")


def test_the_student_is_told_when_another_copy_counts(home, solved):
    final = solved.files()["one.ipynb"]
    solved["double"] = WRONG
    said = hand_in(home, solved.files() | {"final.ipynb": final}).stdout
    assert "one.ipynb, from final.ipynb" in said and said.count(ALL_RIGHT) == 2
    assert "They come from `final.ipynb`" in python(home, "-c", REUSE).stdout


def test_each_copy_has_only_its_own_names_and_helpers(home, solved):
    solved["double"] = "from tools.mine import K\ndef double(x):\n    return K * x"
    files = {f"{folder}one.ipynb": solved.files()["one.ipynb"] for folder in ("", "z/")}
    files |= {"tools/mine.py": b"K = 3", "z/tools/mine.py": b"K = 2"}
    solved["double"] = "import os\nos._exit(1)\ndef double(x):\n    return x * (K - 1)"
    said = hand_in(home, files | {"one-Copy1.ipynb": solved.files()["one.ipynb"]}).stdout
    assert "one.ipynb, from z/one.ipynb" in said and said.count(ALL_RIGHT) == 1


@pytest.mark.parametrize(
    "litter",
    [
        "import numpy; numpy.seterr(all='raise')",
        "import os; os.chdir = lambda _: os._exit(1)",
    ],
)
def test_what_one_copy_leaves_behind_does_not_hide_a_better_one(home, solved, litter):
    solved["double"] = "import numpy\nK = min(numpy.ones(1) / 0, 2)\ndef double(x): return K * x"
    final = solved.files()["one.ipynb"]
    solved["double"] = f"{litter}\n{WRONG}"
    said = hand_in(home, solved.files() | {"final.ipynb": final}).stdout
    assert "one.ipynb, from final.ipynb" in said


def test_helpers_and_pictures_are_packed(home, solved, mark_sums):
    solved["double"] = "from helpers import twice\ndef double(x):\n    return twice(x)"
    solved["why"] = "See ![](figs/my%20plot.png)."
    files = solved.files() | {
        "helpers.py": b"from tools.constants import TWO\ndef twice(x): return TWO * x",
        "tools/__init__.py": b"",
        "tools/constants.py": b"TWO = int(open('two.txt').read())",
        "two.txt": b"2",
        "figs/my plot.png": b"\x89PNG",
    }
    assert hand_in(home, files | {"figs/holiday.png": b""}, "--strict").returncode == 0
    assert packed(home) == files
    assert mark_sums(packed(home)).lost == {}


def test_a_file_that_was_not_packed_is_missed_before_marking_misses_it(home, solved):
    solved["double"] = "def double(x):\n    return int(open('tw' + 'o.txt').read()) * x"
    assert "FileNotFoundError" in hand_in(home, solved.files() | {"two.txt": b"2"}).stdout


def test_an_earlier_mistake_is_not_blamed_on_later_answers(home, solved):
    solved["double"] = WRONG
    solved["quadruple"] = "def twice(x): return double(x)\ndef quadruple(x): return twice(twice(x))"
    said = hand_in(home, solved).stdout
    assert re.findall(r"`(\w+)` is not right", said) == ["double"]
    assert re.findall(r"`(\w+)` is waiting for `double`", said) == ["quadruple", "octuple"]
    said = python(home, "-c", REUSE).stdout
    assert "Not right yet: `double`." in said and "Waiting for one of those: `quadruple`." in said


def test_an_earlier_mistake_does_not_hide_a_missing_helper(home, solved):
    solved["double"] = WRONG
    solved["quadruple"] = "def quadruple(x): return tidy(double(double(x)))"
    assert re.findall(r"`(\w+)` is not right", hand_in(home, solved).stdout) == [
        "double",
        "quadruple",
    ]


def test_an_earlier_answers_missing_helper_is_not_blamed_on_later_ones(home, solved):
    solved["double"] = "def double(x): return tidy(2 * x)"
    solved["quadruple"] = "def quadruple(x): return double(double(x))"
    assert re.findall(r"`(\w+)` is not right", hand_in(home, solved).stdout) == ["double"]


def test_a_wrong_paste_is_placed_where_it_was_pasted(home, solved):
    solved.insert("octuple", WRONG, offset=0)
    solved["octuple"] = "def octuple(x): return double(double(double(x)))"
    said = hand_in(home, solved).stdout
    assert "`octuple` is waiting for `double` (in two)" in said
    assert "does no worse" not in said


def test_broken_cells_and_blank_answers_are_named(home, solved):
    solved["quadruple"] = "def quadruple(x)\n    return 4 * x"
    solved["why"] = "  "
    solved.append("one", "1 / 0")
    said = hand_in(home, solved).stdout
    assert "SyntaxError at `def quadruple(x)`" in said and "Not attempted" not in said
    assert "In the cell that starts `1 / 0`: ZeroDivisionError" in said
    assert "Written question not answered: why" in said
    assert "`double`" not in said
    assert "Not right yet: `quadruple`" in python(home, "-c", REUSE).stdout


def test_what_works_in_jupyter_raises_no_alarm(home, solved):
    cells = solved.notebooks["one.ipynb"]["cells"]
    (scratch,) = (cell for cell in cells if "not marked" in cell["source"])
    scratch["source"] += "\ndef scale(x):\n    return 2 * x"
    solved["double"] = "def double(x):\n    # raise NotImplementedError()\n    return scale(x)"
    solved.append("one", "print(sample)\nname = input()\n%matplotlib inline\n!pip install nothing")
    solved.append("one", PREPARE.format(""))
    assert hand_in(home, solved, "--strict").returncode == 0


@pytest.mark.parametrize(
    ("code", "message"),
    [("while True: pass", "still running after 4 seconds"), ("os._exit(1)", "crashed")],
)
def test_a_run_that_cannot_finish_says_where_and_goes_on(home, solved, code, message):
    solved["double"] = f"import os\n{code}\n{toy.RIGHT['double']}"
    solved["octuple"] = f"import os\ndef octuple(x):\n    {code}"
    said = hand_in(home, solved, "--seconds", "4").stdout
    assert re.search(f"starts `import os`: Line 2 (was )?{message}", said)
    assert re.findall(r"`(\w+)` is not right", said) == ["octuple"]
    assert list(packed(home)) == ["one.ipynb", "two.ipynb"]


def test_renamed_missing_and_damaged_notebooks(home, solved):
    (home / "one.ipynb").unlink()
    said = hand_in(home, {"two.ipynb": b'{"cells": ['}).stdout
    assert "two.ipynb CANNOT BE READ" in said and "NOT FOUND" in said
    said = hand_in(home, {"one (1).ipynb": solved.files()["one.ipynb"]}).stdout
    assert "Packed 1 of 2" in said
    assert list(packed(home)) == ["one (1).ipynb", "two.ipynb"]


def test_a_damaged_file_is_reported_whenever_marking_would_hold_the_work(home, solved, mark_sums):
    files = {"one.ipynb": solved.files()["one.ipynb"], "my work.ipynb": b'{"cells": ['}
    assert hand_in(home, files).stdout.count("my work.ipynb CANNOT BE READ") == 1
    assert list(mark_sums(packed(home)).result.problems) == ["two"]
    assert hand_in(home, solved, "--strict").returncode == 0
    assert "ONE (1).ipynb CANNOT BE READ" in hand_in(home, {"ONE (1).ipynb": b"{"}).stdout
    assert list(mark_sums(packed(home)).result.problems) == ["one"]


def test_files_that_students_may_edit_are_packed_and_checked_as_edited(sums, solved):
    write_all(sums.source, {"factor.txt": b"0", "notes.md": b"Write here."})
    setting = "c.Autograde.exclude_overwriting = {'sums': ['factor.txt', 'notes.md']}"
    build(configure(sums, setting), solutions=False)
    solved["double"] = "def double(x):\n    return int(open('factor.txt').read()) * x"
    files = solved.files() | {"factor.txt": b"2", "notes.md": b"Mine."}
    done = hand_in(sums.release, files, "--strict")
    assert (packed(sums.release), done.returncode) == (files, 0)


def edit_release(home, **changes):
    path = home / "labkit/released/sums.notebooks.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_a_slow_answer_hears_of_the_limit_and_another_numpy_is_pointed_out(home, solved):
    edit_release(home, cell_seconds=0.5, libraries={"numpy": "1.0.0"})
    solved["double"] = "import time\ndef double(x):\n    time.sleep(0.3)\n    return 2 * x"
    done = hand_in(home, solved, "--strict", "--seconds", "30")
    assert done.returncode == 1
    assert "`double` is too slow" in done.stdout and "marking has 1.0.0" in done.stdout
    said = python(home, "-c", f"{solved['double']}\nimport labkit\nlabkit.check(double)").stdout
    assert "Marking stops an exercise after 0.5 seconds" in said


@pytest.mark.parametrize("folder", ["solutions", "Solutions"])
def test_a_missed_week_can_be_borrowed_from_the_published_solutions(home, solved, folder):
    write_all(home, {f"{folder}/one.ipynb": solved.files()["one.ipynb"]})
    said = python(home, "-c", REUSE).stdout
    assert f"Taken from `{folder}/one.ipynb`: `double`, `quadruple`" in said
    assert said.endswith("10\n")


def test_progress_after_a_restart_says_what_to_do(home, solved):
    write_all(home, solved.files())
    code = "from labkit import progress; progress()"
    said = python(home, "-c", code, JPY_SESSION_NAME=str(home / "one.ipynb")).stdout
    assert "`double` is saved, but has not run" in said and "not attempted" not in said
    assert "Run All Cells" in said and "Run All Cells" in python(home, "-c", code).stdout


def test_a_kit_without_cases_does_not_claim_success(home, solved):
    shutil.rmtree(home / "labkit/released")
    done = hand_in(home, solved)
    assert "Nothing was checked" in done.stdout and done.returncode == 1


def test_an_unwritable_zip_is_explained(home):
    (home / ARCHIVE).mkdir()
    done = hand_in(home, {})
    assert "Cannot write" in done.stdout and done.returncode == 1


@pytest.mark.parametrize(
    "environment",
    [
        {mode.VARIABLE: mode.GRADING},
        {mode.VARIABLE: mode.STILL},
        {"NBGRADER_EXECUTION": "validate"},
        {"NBGRADER_EXECUTION": "autograde"},
    ],
)
def test_the_cell_does_nothing_when_a_program_runs_it(home, environment):
    assert python(home, "-c", PREPARE.format(""), **environment).stdout == ""
    assert not (home / ARCHIVE).exists()


def test_only_the_last_notebooks_cell_packs(home):
    assert "at the end of two.ipynb" in python(home, "-c", PREPARE.format("'one.ipynb'")).stdout
    assert not (home / ARCHIVE).exists()
    assert "Packed 2 of 2" in python(home, "-c", PREPARE.format("'two.ipynb', seconds=60")).stdout


def test_the_command_fails_when_it_writes_no_file(home):
    for name in ("one.ipynb", "two.ipynb"):
        (home / name).unlink()
    done = hand_in(home, {})
    assert "Nothing to pack" in done.stdout and done.returncode == 1


def test_a_notebook_in_a_subfolder_runs_beside_its_own_files(home, solved):
    solved["double"] = "def double(x):\n    return int(open('k.txt').read()) * x"
    files = {f"mine/{name}": data for name, data in solved.files().items()} | {"mine/k.txt": b"2"}
    assert hand_in(home, files, "--strict").returncode == 0


def test_a_changed_given_file_and_an_oversized_notebook_are_pointed_out(home, solved):
    edit_release(home, given={"tools.py": 0}, notebook_mb=0)
    done = hand_in(home, solved.files() | {"tools.py": b"# mine"}, "--strict")
    assert "changed tools.py" in done.stdout and "one.ipynb is over 0 MB" in done.stdout
    assert done.returncode == 1
