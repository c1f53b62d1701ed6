"""What a student's page says, and what it never says."""

import html
import re

import pytest

import toy
from classroom import edit_source, exported, feedback, hand_in, mark_by_hand
from labutils.cli.grade import grade
from labutils.cli.report import report
from labutils.cli.return_ import return_feedback
from labutils.files import files_in, write_all
from labutils.reports import feedback as feedback_module
from labutils.sample.marker import mark_written_answers


def page(course, student):
    exported(course)
    return feedback(course, student)


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def section(course, student, key):
    return words(re.search(rf'(?s)<section id="{key}">(.*?)</section>', page(course, student))[1])


def change_row(course, student, find, cell, **values):
    with course.gradebook() as gradebook:
        row = getattr(gradebook, find)(cell, "one", course.name, student)
        for name, value in values.items():
            setattr(row, name, value)
        gradebook.db.commit()


def reword_scheme(course, old, new):
    def change(cells):
        for cell in cells:
            cell["source"] = cell["source"].replace(old, new)

    edit_source(course, "one", change)


def test_a_written_answer_has_its_question_rubric_and_comment(marked):
    mark_written_answers(marked, judge=lambda *_: [0])
    change_row(marked, "right", "find_comment", "why", manual_comment="*See* $x^2$ <script>")
    shown, said = page(marked, "right"), section(marked, "right", "one/why")
    assert "<h1>Times tables: feedback</h1>" in shown and "Regression" not in shown
    assert said.startswith("◐ Why does that work? 1.5 / 2 Say why")
    assert re.search(r"Finds the factor .* Earned 1.5 ✗ Names the law .* Missed 0.5", said)
    assert re.search(r"<em>See</em> <math.*&lt;script&gt;", shown) and "<script" not in shown
    assert "<strong>four</strong>" in shown and 'src="data:image/png;base64,iVBOR' in shown
    assert "scaling one way" not in shown and "lenient" not in shown


def test_no_rubric_line_is_shown_before_the_answer_is_marked(marked):
    assert "Finds the factor" not in page(marked, "right")


def test_a_missing_notebook_is_said_to_be_missing(marked):
    shown = page(marked, "partial")
    assert "two.ipynb was not handed in" in shown and "Not attempted" not in shown
    mark_by_hand(marked, "partial", "two", "how", 1, "Sent by email.")
    assert "Sent by email." in section(marked, "partial", "two/how")


def test_an_ungradable_exercise_hides_nothing_else(marked):
    mark_by_hand(marked, "lacking", "one", "why", 1.5, "Good.")
    assert "not a mark of 0" in section(marked, "lacking", "one/test_quadruple")
    assert "1.5 / 2" in section(marked, "lacking", "one/why")
    assert "1 / 1" in section(marked, "lacking", "one/test_double")
    assert "1 / 1" in section(marked, "damaged", "one/test_double")
    assert "two.ipynb is cut short" in page(marked, "damaged")


@pytest.mark.parametrize("score", [1, 0.5])
@pytest.mark.parametrize("student", ["wrong", "untouched"])
def test_an_overridden_mark_drops_what_the_grader_said(marked, student, score):
    assert re.search("Tried|Not attempted", section(marked, student, "one/test_double"))
    mark_by_hand(marked, student, "one", "test_double", score)
    said = section(marked, student, "one/test_double")
    assert "by hand, in place of the automatic 0" in said
    assert not re.search("Tried|factor|Not attempted", said)


def test_extra_credit_is_explained_and_does_not_make_an_answer_right(marked):
    change_row(marked, "wrong", "find_grade", "test_double", extra_credit=1)
    said = section(marked, "wrong", "one/test_double")
    assert said.startswith("✗") and "0 for the answer, plus 1 of extra credit" in said


def test_only_a_function_that_lost_marks_is_said_to_be_replaced(marked):
    assert "right version of double" in section(marked, "wrong", "one/test_quadruple")
    mark_by_hand(marked, "wrong", "one", "test_double", 1)
    assert "Follow-through" not in page(marked, "wrong")


def test_a_comment_on_an_answer_with_two_tests_appears_once(marked):
    change_row(marked, "plain #1", "find_comment", "halve", manual_comment="Use the argument.")
    shown = page(marked, "plain #1")
    assert shown.count("Use the argument.") == 1 and "7654" not in shown


def test_version_1_results_give_pages_with_no_parser_message(stored):
    shown = page(stored, "sampletruncated-105")
    assert "is cut short, or is not a notebook." in shown and "column 17" not in shown
    assert "3-stopping-distance.ipynb was not handed in" in page(stored, "samplepartial-106")


def test_a_page_is_rendered_again_only_when_it_would_differ(marked, monkeypatch):
    mark_written_answers(marked)
    exported(marked)
    rendered, render = [], feedback_module.render

    def counted(template, **values):
        rendered.append(values["grade"].student_id)
        return render(template, **values)

    monkeypatch.setattr(feedback_module, "render", counted)
    mark_by_hand(marked, "wrong", "one", "why", 1)
    exported(marked)
    assert rendered == ["wrong"]
    reword_scheme(marked, "Names the law", "Names the rule")
    assert "Names the rule" in page(marked, "right")


def test_new_marks_reach_the_page_while_a_master_is_unreadable(marked):
    before = page(marked, "right")
    (marked.source / "two.ipynb").write_text("{")
    mark_by_hand(marked, "wrong", "one", "why", 1, "Half way.")
    report(marked)
    assert feedback(marked, "right") == before and "Half way." in feedback(marked, "wrong")
    assert "was not looked for" in (marked.root / "report.html").read_text(encoding="utf-8")


def test_a_repriced_scheme_withholds_the_total_until_it_is_recounted(marked):
    mark_written_answers(marked, judge=lambda *_: [0])
    before = page(marked, "right")
    reword_scheme(marked, "(1.5)", "(1)")
    row = exported(marked)["right"]
    assert (row["score"], feedback(marked, "right")) == ("", before)
    assert "the mark scheme has changed" in row["note"]
    grade(marked, ["right"], jobs=1)
    assert exported(marked)["right"]["why"] == "1"


def test_stock_nbgraders_feedback_is_left_alone(marked):
    hand_in(marked, "stock", {"one.ipynb": b""})
    write_all(marked.feedback("stock"), {"one.html": b"Stock's page"})
    report(marked)
    return_feedback(marked, marked.root / "pages", unfinished=True)
    assert files_in(marked.feedback("stock")) == {"one.html": b"Stock's page"}
    assert "stock.html" not in files_in(marked.root / "pages")


@pytest.mark.parametrize("link", ["![](attachment:a.png)", '<IMG src="attachment:a.png">'])
def test_the_page_shows_the_picture_that_the_marker_saw(marked, link):
    work = toy.work_on(marked, why=f"See {link}")
    work.append("one", "My rough sketch", cell_type="markdown")
    cells, position = work.find("why")
    for cell, data in ((cells[position], "Answer00"), (cells[-1], "Sketch00")):
        cell["attachments"] = {"a.png": {"image/png": data}}
    hand_in(marked, "drawer", work)
    grade(marked, ["drawer"], jobs=1)
    assert re.findall(r"base64,(\w+)", feedback(marked, "drawer")) == ["Answer00"]
