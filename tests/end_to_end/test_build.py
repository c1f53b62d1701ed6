"""What is built, and that nothing given to students holds an answer or a hidden case."""

import ast
import json
import re
import textwrap
import zipfile
from pathlib import Path

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

from classroom import (
    FIRST,
    SECOND,
    THIRD,
    Work,
    edit_source,
    exported,
    feedback,
    hand_in,
    run,
    toolbar_cell,
)
from labkit.checking import cases
from labkit.notebook.outline import Role, squeezed
from labutils.authoring.build import build, drifted
from labutils.authoring.release import student_files
from labutils.cli.grade import grade
from labutils.exercises.regression import answers
from labutils.exercises.regression.catalogue import EXERCISES
from labutils.files import write_all
from labutils.grading.master_reader import read_masters

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def given(built):
    """Every file in the students' zip, as text."""
    with zipfile.ZipFile(built.release.with_suffix(".zip")) as archive:
        return {n.removeprefix("regression/"): archive.read(n).decode() for n in archive.namelist()}


def test_the_zip_holds_no_answer(given, masters):
    texts = [
        "".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
        if name.endswith(".ipynb")
        else text
        for name, text in given.items()
    ]
    everything = squeezed("".join(texts))
    for marker in ("BEGINSOLUTION", "HIDDENTESTS", "Markscheme", "fromlabutils"):
        assert marker not in everything
    for cell in (cell for master in masters for cell in master.cells if cell.is_solution):
        regions = re.findall(r"(?s)BEGIN SOLUTION(.*?)### END SOLUTION", cell.source)
        for secret in regions or cell.source.split("\n\n"):
            assert len(secret) < 40 or squeezed(secret) not in everything
        lines = [
            x for region in regions for x in region.splitlines() if x.strip().startswith("return")
        ]
        assert not [x for x in lines if len(x.strip()) > 35 and squeezed(x) in everything]
    for style in answers.STYLES:
        for source in answers.sources(style).values():
            assert squeezed(source.partition("\n")[2]) not in everything
    for name, text in given.items():
        if name.endswith(".py"):
            defined = {n.name for n in ast.walk(ast.parse(text)) if isinstance(n, ast.FunctionDef)}
            assert not defined & set(EXERCISES)


def test_the_zip_holds_no_hidden_case(given):
    public = cases.loads(given["labkit/released/regression.cases.json"])
    assert set(public) == set(EXERCISES)
    for name, exercise in EXERCISES.items():
        for hidden in exercise.hidden_key.cases:
            for case in public[name].cases:
                pairs = zip(hidden.arguments.values(), case.arguments.values(), strict=False)
                assert not all(np.array_equal(a, b) for a, b in pairs)


def run_all(folder, name):
    """Run a notebook where labutils cannot be imported, and return its outputs."""
    notebook = nbformat.read(folder / f"{name}.ipynb", 4)
    block = "import sys\nsys.modules['labutils'] = sys.modules['nbgrader'] = None"
    here = "import labkit, os\nassert labkit.__file__.startswith(os.getcwd())"
    notebook.cells[:0] = [nbformat.v4.new_code_cell(block), nbformat.v4.new_code_cell(here)]
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": folder}}).execute()
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def notes(outputs):
    return "\n".join(o.data["text/plain"] for o in outputs if "labkit-note" in str(o.get("data")))


def test_run_all_on_an_untouched_release_reaches_the_end(given, masters, tmp_path):
    write_all(tmp_path, {name: text.encode() for name, text in given.items()})
    for master in masters:
        outputs = run_all(tmp_path, master.name)
        assert not [o for o in outputs if o.get("name") == "stderr"]
        exercises = [master.cells[index].grade_id for index in master.indices(Role.ANSWER)]
        assert all(f"`{name}` is not attempted" in notes(outputs) for name in exercises)
        assert f"0 of {len(exercises)} exercises are right" in notes(outputs)


def test_a_stuck_student_is_told_which_function_is_needed(given, work, masters, tmp_path):
    work["polyFeatureGen"] = Work(masters, blank=True)["polyFeatureGen"]
    work.slip("weightPosterior", "β missing from A")
    work["ridgeWeights"] = "ridgeWeights = lambda t, y, penalty: polyFeatureGen(y, 2)"
    files = {name: text.encode() for name, text in given.items()} | work.files()
    files["my first lab.ipynb"] = files.pop(f"{FIRST}.ipynb")
    write_all(tmp_path, files)
    said = notes(run_all(tmp_path, SECOND))
    assert "9 of 10 pass their checks" in said
    assert f"This needs `polyFeatureGen` (in {FIRST})" in said
    assert "Your A ignores β" in said
    assert "`logEvidence` is waiting for `weightPosterior`" in said
    assert "`ridgeWeights` is waiting for `polyFeatureGen`" in said


def test_solutions_are_executed_and_drift_is_noticed(course):
    assert len(drifted(course, student_files(course))) == 3
    build(course)
    assert drifted(course, student_files(course)) == []
    text = "".join(path.read_text(encoding="utf-8") for path in course.solutions.glob("*.ipynb"))
    assert len(re.findall(r"✓ `\w+` is right", text)) == 2 * 23
    assert "HIDDEN" not in text and "not right yet" not in text and "widget-view" not in text
    assert text.count('"image/png": "') > 30

    edit_source(course, FIRST, lambda cells: cells[0].update(source="# Another title"))
    assert [path.parent.parent.name for path in drifted(course, student_files(course))] == [
        "release",
        "solutions",
    ]
    assert run(course.root, "reglab", "build", "--check", check=False).returncode == 1


def test_the_manuals_own_exercise_works(course):
    """Follow docs/exercises.md: its three Python blocks are a file, an answer and a test."""
    manual = (ROOT / "docs/exercises.md").read_text(encoding="utf-8").split("## With hints")[1]
    definition, answer, test = re.findall(r"(?s)```python\n(.*?)```", manual)
    (course.root / "course_exercises.py").write_text(definition, encoding="utf-8")
    added = [
        toolbar_cell("residuals", answer, solution=True),
        toolbar_cell("test_residuals", test, grade=True, locked=True, points=2),
    ]
    edit_source(course, FIRST, lambda cells: cells.extend(added))
    build(course, solutions=False)
    with zipfile.ZipFile(course.archive) as archive:
        assert "residuals" in cases.loads(
            archive.read("regression/labkit/released/regression.cases.json")
        )
    for student, order in {"right": "np.ravel(y) - fit", "wrong": "fit - np.ravel(y)"}.items():
        work = Work(read_masters(course.source))
        work["residuals"] = f"def residuals(theta, y, w):\n    fit = theta @ w\n    return {order}"
        hand_in(course, student, work)
    grade(course)
    assert [row["residuals"] for row in exported(course).values()] == ["2", "0"]
    assert "wrong way round" in feedback(course, "wrong")


def test_the_manuals_recipe_for_ones_own_data_works(course):
    manual = (ROOT / "docs/exercises.md").read_text(encoding="utf-8").split("## Your own data")[1]
    line = textwrap.dedent(re.search(r"(?s)```python\n(.*?) *```", manual)[1])
    speed = np.linspace(5, 30, 40)
    distance = (1 + 0.3 * speed + np.random.default_rng(0).normal(0, 0.6, 40)) ** 2
    table = np.column_stack([speed, distance])
    np.savetxt(course.root / "data/my_stops.csv", table, delimiter=",", header="speed,distance")

    def swap(cells):
        (cell,) = (cell for cell in cells if cell["id"] == "stop-stopping-data")
        cell["source"] = (
            f"{cell['source'].partition('real =')[0]}{line}print(len(real.speed), 'own')"
        )

    edit_source(course, THIRD, swap)
    build(course)
    assert "40 own" in (course.solutions / f"{THIRD}.ipynb").read_text(encoding="utf-8")
    assert (course.release / "data/my_stops.csv").is_file()
