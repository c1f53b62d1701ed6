"""The bundle is unpacked as Gradescope does it, under a temporary root, and its scripts are run.

Stand-ins for apt-get, pip and uv install nothing, and give the bundle this environment's Python.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import matplotlib
import pytest

import toy
from classroom import exported, hand_in, run
from labutils.cli.grade import grade
from labutils.files import write_all

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux")
UV = f"""
if [ "$1" = venv ]; then
  mkdir -p "$4/bin"
  printf '#!/bin/sh\\nexec {sys.executable} "$@"' > "$4/bin/python"
  chmod +x "$4/bin/python"
fi
"""


class Autograder:
    def __init__(self, assignment, root):
        self.root = root
        run(assignment.root, "reglab", "gradescope", "--output", str(root / "bundle.zip"))
        ZipFile(root / "bundle.zip").extractall(root / "source")
        shutil.copy(root / "source/run_autograder", root)
        for name, body in {"apt-get": "", "python3": "", "uv": UV}.items():
            write_all(root / "stand-ins", {name: f"#!/bin/sh\n{body}".encode()})
            (root / "stand-ins" / name).chmod(0o700)
        self._script("source/setup.sh")

    def grade(self, files):
        for folder in (self.root / "submission", self.root / "results"):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
        write_all(self.root / "submission", files)
        self._script("run_autograder")
        return json.loads((self.root / "results/results.json").read_bytes())

    def _script(self, name):
        environment = {
            "AUTOGRADER": str(self.root),
            "PATH": f"{self.root}/stand-ins:{os.defpath}",
            "MPLCONFIGDIR": matplotlib.get_cachedir(),
        }
        done = subprocess.run(
            ["bash", name], cwd=self.root, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr


def shown(results, visibility):
    tests = [test for test in results["tests"] if test["visibility"] == visibility]
    return {test["name"].split()[1]: test for test in tests}


def at_once(results):
    return json.dumps([results["output"], shown(results, "visible")])


@pytest.fixture(scope="module")
def hinted(built_sums, tmp_path_factory):
    return Autograder(built_sums, tmp_path_factory.mktemp("autograder"))


@pytest.fixture(scope="module")
def plain_course(tmp_path_factory):
    return toy.plain_course(tmp_path_factory.mktemp("plain"))


@pytest.fixture(scope="module")
def plain(plain_course, tmp_path_factory):
    return Autograder(plain_course, tmp_path_factory.mktemp("autograder"))


def test_the_marks_are_those_of_reglab_grade_and_hints_come_at_once(hinted, sums, solved, tmp_path):
    solved["double"] = "def double(x):\n    return 3 * x"
    solved["how"] = ""
    hand_in(sums, "sample", solved)
    grade(sums)
    write_all(tmp_path / "work", solved.files())
    zipped = Path(shutil.make_archive(tmp_path / "upload", "zip", tmp_path, "work"))
    results = hinted.grade({"my work.zip": zipped.read_bytes(), ".DS_Store": b"\0"})
    assert results["score"] == float(exported(sums)["sample"]["auto_score"]) == 6
    marks, checks = shown(results, "after_published"), shown(results, "visible")
    assert {name: (test["score"], test["max_score"]) for name, test in marks.items()} == {
        "double": (0, 1),
        "quadruple": (2, 2),
        "octuple": (4, 4),
    }
    assert {name for name in checks if checks[name]["status"] == "failed"} == {"double", "how"}
    assert "wrong by the same factor" in checks["double"]["output"]
    assert not any("score" in test for test in checks.values())
    assert results["stdout_visibility"] == "hidden"


def test_what_is_shown_at_once_does_not_depend_on_the_hidden_tests(plain, plain_course):
    work = toy.work_on(plain_course, **toy.RIGHT)
    right = plain.grade(work.files())
    work["octuple"] = "def octuple(x):\n    if x == 7:\n        raise KeyError(x)\n    return 8 * x"
    wrong = plain.grade(work.files())
    assert (right["score"], wrong["score"]) == (7, 3)
    assert at_once(wrong) == at_once(right)
    assert "KeyError" in shown(wrong, "after_published")["octuple"]["output"]


def test_self_checks_at_once_use_only_the_public_cases(hinted, solved):
    exercises = {}
    exec(toy.EXERCISES, exercises)
    hidden = exercises["OCTUPLE"].hidden_key.cases[0].arguments["x"][0]
    solved["octuple"] = f"def octuple(x):\n    assert {float(hidden)!r} not in x\n    return 8 * x"
    results = hinted.grade(solved.files())
    assert shown(results, "after_published")["octuple"]["status"] == "failed"
    assert shown(results, "visible")["octuple"]["output"] == "Right."


def test_code_can_neither_touch_the_results_nor_read_the_answers(hinted, solved):
    targets = [
        (hinted.root / "results/results.json", "a"),
        (hinted.root / "results/forged.json", "w"),
        (hinted.root / "bundle.zip", "rb"),
        (hinted.root / "source/course/source/sums/one.ipynb", "rb"),
        (hinted.root / "source/packages/labutils/__init__.py", "rb"),
    ]
    solved["double"] = f"""
def double(x):
    for path, mode in {[(str(path), mode) for path, mode in targets]}:
        try:
            open(path, mode).close()
            return "it opened"
        except OSError:
            pass
    return 2 * x"""
    assert hinted.grade(solved.files())["score"] == 7
    assert [path.name for path in (hinted.root / "results").iterdir()] == ["results.json"]


def test_work_that_cannot_be_graded_says_so_and_asks_for_a_new_upload(hinted, solved):
    files = solved.files()
    results = hinted.grade(files | {"two.ipynb": files["two.ipynb"][:200]})
    assert "two could not be graded: two.ipynb is cut short" in results["output"]
    assert "upload your work again" in results["output"]
    assert results["score"] == 3
    output = hinted.grade({"work.pdf": b"%PDF-1.7"})["output"]
    assert "could not be graded" in output and "again" in output
    assert "holds no notebook" in hinted.grade({})["output"]


@pytest.mark.parametrize("loose", [False, True])
def test_an_upload_is_one_students_however_it_is_laid_out(hinted, solved, loose):
    files = solved.files()
    apart = {f"part {n}/{name}": data for n, (name, data) in enumerate(files.items())}
    assert hinted.grade(apart | (files if loose else {}))["score"] == 7


def test_a_crash_on_a_hidden_case_is_not_shown_at_once(plain, plain_course):
    work = toy.work_on(plain_course, **toy.RIGHT)
    right = plain.grade(work.files())
    for signal in ("import os; os._exit(9)", "import absent"):
        work["octuple"] = f"def octuple(x):\n    if x == 7:\n        {signal}\n    return 8 * x"
        results = plain.grade(work.files())
        assert at_once(results) == at_once(right)
    assert "tell your instructor" in shown(results, "after_published")["octuple"]["output"]


def test_an_answer_that_the_container_may_have_ended_is_not_a_silent_zero(hinted, solved):
    solved["octuple"] = "import os\ndef octuple(x):\n    os._exit(9)"
    assert "two could not be graded" in hinted.grade(solved.files())["output"]


def test_it_stops_before_gradescope_would_and_says_so(plain, plain_course):
    work = toy.work_on(plain_course, **toy.RIGHT)
    work["double"] = "import time\ndef double(x):\n    time.sleep(100)"
    seconds = plain.root / "source/seconds"
    assert seconds.read_text() == "570\n"
    seconds.write_text("3")
    try:
        assert "did not finish" in plain.grade(work.files())["output"]
    finally:
        seconds.write_text("570\n")
