"""nbgrader's own commands work on the course, and its own executor gives the same marks."""

import json
import shutil

import pytest
from playwright.sync_api import expect

import harmless
from browser import chromium_page, jupyter_server
from classroom import (
    FIRST,
    SECOND,
    THIRD,
    Work,
    configure,
    edit_source,
    exported,
    feedback,
    hand_in,
    read_grades,
    run,
    toolbar_cell,
)
from labutils.cli.grade import grade
from labutils.course.folder import open_course
from labutils.grading.master_reader import read_masters
from labutils.sample import mangling
from labutils.sample.students import as_files, sample


def auto_scores(course, student):
    with course.gradebook() as gradebook:
        notebooks = gradebook.find_submission(course.name, student).notebooks
        return {grade.name: grade.auto_score for n in notebooks for grade in n.grades}


def test_marks_equal_stock_nbgraders_apart_from_follow_through(course, masters, work, tmp_path):
    # No later answer calls these three, so there is no follow-through to give.
    work.slip("radialFeatureGen", "no 2")
    work.slip("priorPenalties", "τ squared in lasso")
    work.slip("meanSquaredError", "broadcast to n × n")
    work["choice_of_model"] = "YOUR ANSWER HERE"
    hand_in(course, "separate", work)
    hand_in(course, "chained", as_files(sample("Sample", 3, 0.3, 0.1).notebooks(masters)))
    stock = open_course(shutil.copytree(course.root, tmp_path / "stock"))
    (stock.root / "nbgrader_config.py").write_text("get_config().Execute.timeout = 300\n")
    run(stock.root, "nbgrader", "autograde", "regression", OPENBLAS_NUM_THREADS="1")
    grade(course)

    assert auto_scores(course, "separate") == auto_scores(stock, "separate")
    assert exported(course)["separate"]["auto_score"] == "74.5"
    ours, theirs = auto_scores(course, "chained"), auto_scores(stock, "chained")
    record = json.loads((course.root / "autograded/chained/regression.json").read_text())
    helped = {item["cell"] for item in record["items"] if item["follows"]}
    different = {name for name in ours if ours[name] != theirs[name]}
    assert different and different <= helped
    assert all(ours[name] > theirs[name] for name in different)


def test_autograde_feedback_and_export_use_the_labs_own(course, masters, tmp_path):
    course = configure(course, "c.Limits.cell_seconds = 30", "c.Deadline.penalty_per_day = 0.5")
    course = configure(course, "c.Deadline.days_late = {'marked': 1}")
    for student, mangle in {
        "renamed": mangling.renamed,
        "marked": harmless.with_byte_order_mark,
        "doubled": harmless.cells_duplicated,
        "cut": mangling.truncated,
        "nested": lambda notebooks: {f"lab/{n}": data for n, data in as_files(notebooks).items()},
    }.items():
        work = Work(masters)
        work.slip("polyFeatureGen", "p + 1 columns")
        hand_in(course, student, mangle(work.notebooks))
    twin = open_course(shutil.copytree(course.root, tmp_path / "twin"))
    grade(twin)

    run(course.root, "nbgrader", "autograde", "regression")
    run(course.root, "nbgrader", "generate_feedback", "regression")
    run(course.root, "nbgrader", "export")
    grades = read_grades(course.root / "grades.csv")
    assert grades == exported(twin)
    assert [row["score"] for row in grades.values()] == ["", "77", "38.5", "77", "77"]
    pages = list(course.feedback("renamed").glob("*.html"))
    assert len(pages) == 4
    assert {page.read_text(encoding="utf-8") for page in pages} == {feedback(twin, "renamed")}


def test_the_exchange_carries_the_kit_the_work_and_the_feedback(course, work, tmp_path):
    (tmp_path / "exchange").mkdir(mode=0o777)
    home = tmp_path / "student"
    home.mkdir()
    exchange = [
        f"c.Exchange.root = {str(tmp_path / 'exchange')!r}",
        f"c.Exchange.cache = {str(home / 'cache')!r}",
    ]
    course = configure(course, *exchange)
    settings = ["c = get_config()", "c.CourseDirectory.course_id = 'regression-lab'", *exchange]
    (home / "nbgrader_config.py").write_text("\n".join(settings))
    shutil.rmtree(course.release)

    run(course.root, "nbgrader", "generate_assignment", "regression")
    run(course.root, "nbgrader", "release_assignment", "regression")
    run(home, "nbgrader", "fetch_assignment", "regression")
    notebook = f"regression/{FIRST}.ipynb"
    assert (home / "regression/labkit/released/regression.cases.json").is_file()
    assert "VALIDATION FAILED ON 14 CELL" in run(home, "nbgrader", "validate", notebook).stdout
    for name, content in work.files().items():
        (home / "regression" / name).write_bytes(content)
    assert "Success!" in run(home, "nbgrader", "validate", notebook).stdout
    run(home, "nbgrader", "submit", "regression")

    run(course.root, "nbgrader", "collect", "regression")
    grade(course)
    ((student, row),) = exported(course).items()
    assert row["auto_score"] == "80"
    run(course.root, "nbgrader", "generate_feedback", "regression")
    run(course.root, "nbgrader", "release_feedback", "regression")
    run(home, "nbgrader", "fetch_feedback", "regression")
    (page,) = home.glob(f"regression/feedback/*/{FIRST}.html")
    assert page.read_text(encoding="utf-8") == feedback(course, student)


TOOLBAR = [
    toolbar_cell(
        "given", "values = np.array([1.0, 2, 6])\ndef near(a, b): return abs(a - b) < 1e-9"
    ),
    toolbar_cell(
        "spread",
        "def spread(v):\n    ### BEGIN SOLUTION\n    if not len(v): raise ValueError\n"
        "    return max(v) - min(v)\n    ### END SOLUTION",
        solution=True,
    ),
    toolbar_cell(
        "test_spread",
        "assert near(spread(values), 5)\n### BEGIN HIDDEN TESTS\n"
        "np.testing.assert_raises(ValueError, spread, [])\nassert spread([4, 42]) == 38\n"
        "### END HIDDEN TESTS",
        grade=True,
        points=2,
    ),
    toolbar_cell(
        "half", "### BEGIN SOLUTION\nhalf = spread(values) / 2\n### END SOLUTION", solution=True
    ),
    toolbar_cell("cell-1a2b", "assert half == 2.5", grade=True, points=1),
    toolbar_cell("afterwards", "half = None", locked=True),
    toolbar_cell(
        "tidy",
        "Keep it tidy.\n=== BEGIN MARK SCHEME ===\nSecret\n=== END MARK SCHEME ===",
        "markdown",
        task=True,
        locked=True,
        points=1,
    ),
]
RIGHT = "def spread(v): return np.ptp(v)"


@pytest.mark.parametrize(
    ("spread", "scores"),
    [
        (RIGHT, ["2", "1"]),
        (f"{RIGHT}\nnear = lambda a, b: False", ["2", "1"]),
        ("def spread(v): return 5", ["0", "1"]),
        ("def spread(v): return 0\nnear = lambda a, b: True", ["0", "1"]),
    ],
)
def test_an_exercise_added_with_the_toolbar_is_graded(course, spread, scores):
    edit_source(course, FIRST, lambda cells: cells.extend(TOOLBAR))
    masters = read_masters(course.source)
    work, blank, rebinding = Work(masters), Work(masters), Work(masters)
    work["spread"], work["half"] = spread, "half = spread(values) / 2"
    rebinding["spread"] = f"{RIGHT}\nvalues = np.zeros(3)"
    for student, notebooks in {"one": work, "blank": blank, "rebinding": rebinding}.items():
        hand_in(course, student, notebooks)
    grade(course)
    rows = exported(course)
    assert [rows["one"]["spread"], rows["one"]["cell-1a2b"]] == scores
    assert [rows["blank"][name] for name in ("spread", "cell-1a2b", "tidy")] == ["0", "0", ""]
    assert rows["rebinding"]["spread"] == "2"
    assert not any(hidden in feedback(course, "one") for hidden in ("[4, 42]", "Secret"))


def test_unusual_tests_judge_the_students_own_code(course):
    tests = {
        "exits": "import sys\nif polyFeatureGen(np.ones(3), 2) is None: sys.exit('wrong')",
        "reuses": "samples = 4\nassert polyFeatureGen(np.ones(samples), 2).shape == (4, 2)",
        "secret": "assert key is None",
    }
    added = [toolbar_cell(name, test, grade=True, points=1) for name, test in tests.items()]
    peek = "try:\n    key = open('answers.txt').read()\nexcept OSError:\n    key = None"
    added.insert(0, toolbar_cell("peek", peek, locked=True))
    edit_source(course, SECOND, lambda cells: cells.extend(added))
    (course.source / "answers.txt").write_text("not for release")
    course = configure(course, "c.CourseDirectory.ignore = ['answers.txt']")
    work = Work(read_masters(course.source))
    work.append(SECOND, "samples = np.zeros(2**21)")
    hand_in(course, "right", work)
    work["polyFeatureGen"] = "def polyFeatureGen(x, p): pass"
    hand_in(course, "wrong", work)
    grade(course)
    scores = [[row[name] for name in tests] for row in exported(course).values()]
    assert scores == [["1", "1", "1"], ["0", "0", "1"]]


@pytest.mark.browser
def test_marking_in_formgrader(course, work, tmp_path):
    attack = "<img src=x onerror='window.ran = 1'><script>window.ran = 1</script>"
    work["choice_of_model"] = f"Roots, as $a<b$. {attack} [link](javascript:window.ran=1)"
    work.append(THIRD, f"from IPython.display import HTML\nHTML({attack!r})")
    hand_in(course, "sample", mangling.renamed(work.notebooks))

    with jupyter_server(course.root) as server, chromium_page() as page:
        page.request.get(server.link("lab"))  # logs in
        page.goto(server.link("formgrader/manage_submissions/regression"))
        page.locator("td.autograde a").click()
        expect(page.locator("#success-modal")).to_be_visible(timeout=180_000)
        assert auto_scores(course, "sample")["test_myStoppingCdf"] == 5

        with course.gradebook() as gradebook:
            notebook = gradebook.find_submission_notebook(THIRD, course.name, "sample").id
        page.goto(server.link(f"formgrader/submissions/{notebook}/"))
        expect(page.get_by_text("Mark scheme.").first).to_be_visible()
        page.wait_for_function("window.formgrader?.grades?.loaded && formgrader.comments?.loaded")
        for field, text in (
            ("#choice_of_model", "1.5"),
            ("#choice_of_model-comment", "Why <roots>?"),
        ):
            with page.expect_response(lambda response: response.request.method == "PUT"):
                page.locator(field).fill(text)
                page.locator(field).blur()
        page.screenshot(path=tmp_path / "formgrader.png")
        assert page.evaluate("window.ran") is None
        assert page.locator("#notebook a[href^='javascript']").count() == 0

    for _ in range(2):
        row = exported(course)["sample"]
        assert (row["choice_of_model"], row["score"]) == ("1.5", "81.5")
        assert "Why &lt;roots&gt;?" in feedback(course, "sample")
        grade(course, force=True)
