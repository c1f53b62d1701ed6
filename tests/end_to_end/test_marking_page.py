"""`reglab mark` on a sample class, in a real browser."""

import csv
import io
import json
import shutil
import sqlite3
import zipfile
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from browser import LAPTOP, PATIENCE, chromium_page
from classroom import (
    FIRST,
    THIRD,
    Work,
    edit_source,
    exported,
    feedback,
    hand_in,
    mark_by_hand,
    run,
)
from labutils.cli.grade import grade
from labutils.course.folder import open_course
from labutils.reports.rubric import rubrics_of
from labutils.reports.ticks import TickedLines
from labutils.sample.written import lines_earned, written_answer
from marker_at_page import MarkerAtPage, fewest_keys, marking_server

pytestmark = pytest.mark.browser
STUDENTS = [f"sample{number}" for number in range(5)]
QUESTION = "lowest_training_error"
ATTACK = (
    "x[1:]: <img src=x onerror='window.ran=1'><script>window.ran=1</script> ![](/lab.png) $a<b$"
)


def written_cells(masters):
    return [c for m in masters for c in m.cells if c.is_solution and c.points]


@pytest.fixture(scope="module")
def graded(built, masters, tmp_path_factory):
    course = open_course(shutil.copytree(built.root, tmp_path_factory.mktemp("marking") / "course"))
    for student in STUDENTS:
        work = Work(masters)
        for cell in written_cells(masters):
            work[cell.grade_id] = written_answer(cell, student)
        work["radial_width"] += f"\n\n{ATTACK}"
        hand_in(course, student, work)
    grade(course, jobs=1)
    return course


@pytest.fixture
def course(graded, tmp_path):
    return open_course(shutil.copytree(graded.root, tmp_path / "course"))


@pytest.fixture
def pages():
    """Two people's browsers. A script error fails the test."""
    errors = []
    with chromium_page() as first:
        second = first.context.browser.new_context(viewport=LAPTOP).new_page()
        second.set_default_timeout(PATIENCE * 1000)
        for page in (first, second):
            page.on("pageerror", errors.append)
        yield first, second
    assert not errors


def recorded(course, marker, notebook=FIRST):
    """Return the score and comment that stock nbgrader holds for the answer on the screen."""
    with course.gradebook() as gradebook:
        found = gradebook.find_grade_by_id(marker.answer["ids"][0])
        where = found.name, notebook, course.name, found.student.id
        return found.manual_score, gradebook.find_comment(*where).manual_comment


def test_two_markers_mark_a_class_and_nothing_is_lost(course, masters, pages):
    rubrics = rubrics_of(masters)
    with marking_server(course) as (process, address):
        markers = [
            MarkerAtPage(page, address, name) for page, name in zip(pages, "AB", strict=True)
        ]
        for question, rubric in rubrics.items():
            for marker in markers:
                marker.choose(question)
            # Taking turns, so that each has an answer open while the other saves.
            while busy := [marker for marker in markers if marker.answer]:
                for marker in busy:
                    if marker.answer["viewers"]:  # the last answer: leave it to the other
                        marker.press("Enter")
                        continue
                    ticks = lines_earned(question.split("/")[1], marker.answer["typed"])
                    if question.endswith(QUESTION):
                        marker.page.keyboard.type(f"Earned {len(ticks)} of the lines")
                        marker.press("Escape")
                    marker.press(*fewest_keys(ticks, len(rubric.lines), None))
        pages[0].get_by_role("button", name="Progress").click()
        expect(pages[0].locator("#means th")).to_have_text(["Question", "Waiting", "A", "B"])
        grade(course, STUDENTS[:2], force=True, jobs=1)
        process.kill()

    rows = exported(course)
    with course.gradebook() as gradebook:
        ticked = TickedLines(gradebook, course.name, masters)
        lines = {student: ticked.of(student) for student in STUDENTS}
    for student in STUDENTS:
        assert rows[student]["status"] == "graded"
        for cell, (question, rubric) in zip(written_cells(masters), rubrics.items(), strict=True):
            ticks = lines_earned(cell.grade_id, written_answer(cell, student))
            assert float(rows[student][cell.grade_id]) == rubric.score(ticks)
            assert [n for n, (_, has) in enumerate(lines[student][question]) if has] == ticks
            if cell.grade_id == QUESTION:
                assert rubric.lines[-1].words in feedback(course, student)
                assert f"Earned {len(ticks)} of the lines" in feedback(course, student)
    assert len({row["score"] for row in rows.values()}) > 2
    listed = run(course.root, "nbgrader", "db", "student", "list").stdout
    assert all(student in listed for student in STUDENTS)


def test_a_failed_save_is_plain_and_can_be_tried_again(course, pages):
    page = pages[0]
    with marking_server(course) as (process, address):
        marker = MarkerAtPage(page, address, "A")
        with closing(sqlite3.connect(course.root / "gradebook.db")) as other:
            other.execute("BEGIN IMMEDIATE")
            marker.press("1")
        expect(page.get_by_role("alert")).to_contain_text("Not saved. The gradebook refused")
        marker.press("Enter")
        process.kill()
        marker.press("2", "3", "+")
        expect(page.get_by_role("alert")).to_contain_text("Not saved. The server does not answer")
        expect(page.locator("#score")).to_have_value("0.5")
    assert recorded(course, marker) == (0.5, None)
    with marking_server(course, urlsplit(address).port) as (_, address):
        marker.click("Try again")
        expect(page.get_by_role("alert")).to_contain_text("new link")
        page.context.new_page().goto(address)
        marker.click("Try again")
        expect(page.locator("#status")).to_have_text("Saved")
    assert recorded(course, marker) == (1, None)


def test_conflicts_comments_undo_and_formgrader(course, pages):
    with marking_server(course) as (_, address):
        first, second = (MarkerAtPage(p, address, n) for p, n in zip(pages, "AB", strict=True))
        second.press("ArrowLeft")
        expect(second.page.locator("#viewers")).to_contain_text("A also opened")
        first.press("1", "2", "3")
        second.press("1", "2", "Enter")
        expect(second.page.get_by_role("alert")).to_contain_text("Not saved. A has given it 1.5")
        assert recorded(course, first) == (1.5, None)
        second.press("Escape", "4")
        assert recorded(course, first) == (2, None)
        second.press("Control+z")
        assert recorded(course, first) == (1.5, None)

        first.page.keyboard.type("$p$ = 12 is right, but why?")
        first.press("Enter", "1", "w", "h", "Tab", "Enter", "ArrowLeft")
        assert recorded(course, first) == (0.5, "$p$ = 12 is right, but why?")

        first.page.get_by_label("Names").check()
        first.settle()
        mark_by_hand(course, first.answer["names"][0], FIRST, QUESTION, None)
        first.press("ArrowRight", "ArrowLeft")
        first.click("Put it back")
        assert recorded(course, first)[0] == 0.5


def test_a_changed_scheme_and_a_spreadsheet(course, pages, tmp_path):
    def rewrite(scheme):
        def change(cells):
            (cell,) = (c for c in cells if f'"{QUESTION}"' in json.dumps(c["metadata"]))
            cell["source"] = f"The largest.\n\n**Mark scheme.**\n{scheme}"

        edit_source(course, FIRST, change)

    page = pages[0]
    rewrite("Two points for sense.")
    with marking_server(course) as (_, address):
        marker = MarkerAtPage(page, address, "A")
        marker.press("1", ".", "5", "Enter", "ArrowLeft")
        assert recorded(course, marker) == (1.5, None)
        rewrite("- (2) Is right.")
        marker.press("ArrowRight", "1")
        rewrite("- (1) Names it.\n- (0.25) Says why.")
        page.keyboard.press("ArrowLeft")
        for line in range(2):
            page.locator("#new-lines select").nth(line).select_option("0")
        marker.click("Recount the marks")
        marker.press("ArrowRight")
        assert recorded(course, marker) == (1.25, None)

        page.get_by_role("button", name="Spreadsheet").click()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download").click()
        with zipfile.ZipFile(download.value.path()) as archive:
            rows = list(csv.DictReader(io.StringIO(archive.read("marks.csv").decode("utf-8-sig"))))
        filled = tmp_path / "marks.csv"
        scores = ["2", "9", ""]
        filled.write_text(
            "Score,Comment,Key\n"
            + "".join(f"{s},,{r['Key']}\n" for s, r in zip(scores, rows, strict=True))
        )
        page.locator("#bring").set_input_files(filled)
        expect(page.locator("#outcome")).to_contain_text("Students saved: 1. Not saved: 1.")
        marker.click("Show")
        assert marker.answer["ids"][0][:12] in rows[1]["Key"]


def test_the_page_is_inert_offline_and_offers_nothing_else(course, pages):
    page, stranger = pages
    careless = {
        "IdentityProvider": {"token": ""},
        "ServerApp": {"jpserver_extensions": {"jupyterlab": True}},
    }
    with marking_server(course, settings=json.dumps(careless)) as (_, address):
        base, requested = address.split("mark/")[0], []
        page.on("request", lambda request: requested.append(request.url))
        marker = MarkerAtPage(page, address, "A")
        marker.choose(f"{FIRST}/radial_width")
        expect(page.locator("#answer")).to_contain_text("x[1:]: ")
        expect(page.locator("#answer math").last).to_be_visible()
        assert page.evaluate("window.ran") is None
        assert "sample" not in page.locator("main").inner_text().replace("this sample", "")
        marker.choose(f"{THIRD}/residual_plots")
        expect(page.locator("#answer img")).to_be_in_viewport()
        assert base.startswith("http://127.0.0.1:")
        assert all(url.startswith(f"{base}mark/") for url in requested)
        for path in ("api/contents", "api/kernels", "files/gradebook.db", "lab"):
            assert page.request.get(base + path).status == 404
        assert stranger.request.post(f"{base}mark/api/questions").status == 403
        login = stranger.request.get(f"{base}mark/")
        assert "/login" in login.url
        assert "new_password" not in login.text()
