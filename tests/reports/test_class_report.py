import html
import re
import shutil
from pathlib import Path
from urllib.parse import unquote

import pytest

from browser import chromium_page
from classroom import exported, feedback, hand_in, mark_by_hand
from labutils.cli.collect import collect
from labutils.cli.grade import grade
from labutils.cli.report import report
from labutils.cli.summary import current_marks
from labutils.course.folder import open_course
from labutils.lms import roster
from labutils.lms.people import Person


def written(course):
    report(course)
    return course.own_file("report.html").read_text(encoding="utf-8")


def part(page, heading):
    return page.split(f">{heading}</h2>")[1].split("<h2")[0]


def test_every_link_leads_somewhere(marked):
    page = written(marked)
    links = {html.unescape(link) for link in re.findall(r'href="([^"]*)"', page)}
    for path, _, place in (link.partition("#") for link in links):
        target = marked.root / unquote(path or "report.html")
        assert target.exists()
        assert not place or f'id="{unquote(place)}"' in target.read_text(encoding="utf-8")
    assert {
        "feedback/plain%20%231/times-tables/feedback.html",
        "submitted/right/times-tables/",
    } < links
    assert part(page, "Class list").count(">work<") == len(marked.submitters())


def test_it_names_who_is_untouched_on_0_or_waiting(marked):
    for test in ("test_double", "test_quadruple", "halve_one", "halve_more", "why"):
        mark_by_hand(marked, "partial", "one", test, 0)
    page = written(marked)
    attention, waiting = part(page, "Who needs attention"), part(page, "Waiting for marking")
    assert re.search(r"<code>untouched</code></a></td><td>untouched: nothing was", attention)
    assert re.search(r"<code>partial</code></a></td><td>on 0; two was not handed in", attention)
    assert "<code>right</code>" in waiting and "<code>partial</code>" not in waiting
    assert "<code>wrong</code>" in part(page, "Commonest mistakes")


def test_it_counts_the_missing_only_if_it_knows_of_any(marked):
    assert "0 missing" not in written(marked) and "nbgrader db student import" in written(marked)
    with marked.gradebook() as gradebook:
        gradebook.add_student("absent")
    assert ", 1 missing" in written(marked)


def test_a_member_who_gets_no_groups_mark_needs_attention(marked):
    groups = {"right": "A", "wrong": "A", "third": "A", "copier": "B", "partner": "B"}
    roster.store(marked, [Person(logins=(name,), group=group) for name, group in groups.items()])
    page = written(marked)
    said = "<td><code>third</code></td><td>in A, which handed in right and wrong"
    assert said in part(page, "Who needs attention") and "partner" not in page


def test_a_zip_dropped_into_submitted_is_sent_to_collect(marked, tmp_path, capsys):
    archive = shutil.make_archive(tmp_path / "in/zipper", "zip", marked.submitted("right"))
    hand_in(marked, "zipper", {"hand-in.zip": Path(archive).read_bytes()})
    grade(marked, ["zipper"], jobs=1)
    assert "`reglab collect` a folder that holds it as zipper.zip" in capsys.readouterr().out
    collect(marked, tmp_path / "in")
    grade(marked, ["zipper"], jobs=1)
    assert exported(marked)["zipper"]["auto_score"] == "9"


def test_each_assignment_has_its_own_report(marked):
    shutil.copytree(marked.source, marked.source.with_name("week_2"))
    assert "<h1>Week 2: class report" in written(open_course(marked.root, "week_2"))
    assert "<h1>Times tables: class report" in written(marked)
    assert len(list(marked.root.glob("report-*.html"))) == 2


def test_copying_is_listed_for_the_instructor_alone(marked):
    before = exported(marked), feedback(marked, "copier")
    listed = part(written(marked), "Possible copying")
    assert listed.count("<details") == 1 and "copier</code></a> and the model answers" in listed
    assert listed.count("<mark>Be lenient about spelling</mark>") == 2
    assert (exported(marked), feedback(marked, "copier")) == before


@pytest.mark.browser
def test_the_class_list_sorts_and_leads_to_feedback(marked):
    with marked.gradebook() as gradebook:
        gradebook.update_or_create_student("right", first_name="<script>alert(1)</script>")
    report(marked)
    with chromium_page() as page:
        page.goto((marked.root / "report.html").as_uri())
        assert page.locator("script").count() == 1

        def totals_after_a_click():
            page.get_by_role("button", name="Total").click()
            return page.locator("#students td:nth-child(3)").all_inner_texts()

        assert totals_after_a_click() == ["0", "5", "8", "8", "9", "9", "", ""]
        assert totals_after_a_click() == ["9", "9", "8", "8", "5", "0", "", ""]
        page.locator("#students").get_by_role("link", name="plain #1").click()
        assert page.title() == "Times tables: feedback for plain #1"


def test_a_class_in_brief_shares_its_lines_and_holds_no_answer(marked):
    with current_marks(marked) as (_, grades):
        lines = {grade.student_id: grade.lines for grade in grades}
    assert all(one is other for one, other in zip(lines["right"], lines["copier"], strict=True))
    assert "return" not in repr(lines)
