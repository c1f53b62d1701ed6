import csv
import io
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labutils.errors import LabError


def take(small, question="earth/why"):
    with zipfile.ZipFile(io.BytesIO(small.actions.take(question, (1, 1)))) as archive:
        text, page = archive.read("marks.csv").decode("utf-8-sig"), archive.read("answers.html")
    return list(csv.reader(io.StringIO(text, newline=""))), page.decode()


def fill(rows, words, *cells):
    row = next(row for row in rows if words in " ".join(row[1].split()) + "|")
    row[2 : 2 + len(cells)] = cells


def bring(small, rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    outcome = small.actions.bring("Away", text.getvalue().encode())
    return outcome["saved"], [why for _, _, why in outcome["problems"]]


def test_a_sheet_holds_the_waiting_answers_as_text(small):
    small.first.gives("b", ticks=())
    rows, page = take(small)
    assert len(rows) == 5
    assert not [cell for row in rows for cell in row if cell[:1] in tuple("=+-@")]
    assert "x[1:]: &lt;script&gt;" in page
    assert "<script" not in page
    assert "img-src data:" in page  # or its plots would not show


@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_sheet_comes_back_however_it_was_arranged(small, delimiter):
    rows, _ = take(small)
    fill(rows, "is tilted.|", "x", "", "X ", "", "Good; très bien,\n$x$.")
    fill(rows, "Sun.|", "0")
    fill(rows, "June", "", "", "", "0,5")
    fill(rows, "longer", "1", "0,5", "no", "1.5")
    rows = [["My marks"], [], *(row[::-1] for row in [rows[0], *rows[:0:-1]])]
    assert bring(small, rows, delimiter) == (5, [])
    assert small.recorded("a") == small.recorded("c") == (1.5, "Good; très bien,\n$x$.", False)
    assert [small.recorded(student)[0] for student in "bdef"] == [0, 1.5, 0.5, None]
    assert small.first.sees("b")["marker"] == "Away"
    assert bring(small, rows, delimiter) == (5, [])
    small.actions.undo("earth/why", "Away")
    assert [small.recorded(student)[0] for student in "abcde"] == [None] * 5


def test_conflicts_are_listed_and_the_rest_is_saved(small):
    rows, _ = take(small)
    for words in ("Sun.|", "June", "longer"):
        fill(rows, words, "x")
    small.first.gives("b", ticks=())
    small.first.gives("f", ticks=(1,))
    small.resubmit("e", "Something new.")
    saved, problems = bring(small, rows)
    assert saved == 1
    assert sorted(problems) == ["First has given it 0.", "The student's answer has changed."]
    assert [small.recorded(student)[0] for student in "bdef"] == [0, 1, None, 0.5]


def test_a_twin_marked_meanwhile_is_listed_and_does_not_hold_up_the_other(small):
    for student, other in ("ac", "ca"):
        rows, _ = take(small)
        fill(rows, "is tilted.|", "x")
        small.first.gives(small.first.sees(student, alone=True), ticks=())
        assert bring(small, rows) == (1, ["First has given it 0."])
        assert (small.recorded(student)[0], small.recorded(other)[0]) == (0, 1)
        small.first.gives(student, score="")
        small.first.gives(other, score="")


@pytest.mark.parametrize(
    ("cells", "why"),
    [
        (["half"], 'Line 1 has "half"'),
        (["x", "", "", "2"], "add up to 1, but its score is 2"),
        (["", "", "", "01-May"], "not a score"),
        (["x", "", "", "", "", "k123"], "key matches no answer"),
    ],
)
def test_a_row_that_is_unclear_is_not_guessed_at(small, cells, why):
    rows, _ = take(small)
    fill(rows, "June", *cells)
    saved, (problem,) = bring(small, rows)
    assert (saved, small.recorded("e")[0]) == (0, None)
    assert why in problem


def test_columns_follow_lines_that_have_moved(small, scheme):
    rows, _ = take(small)
    fill(rows, "June", "x")
    small.rewrite_scheme(*scheme[1:])
    with pytest.raises(LabError, match="not those of the mark scheme"):
        bring(small, rows)
    small.rewrite_scheme(*reversed(scheme))
    assert bring(small, rows) == (1, [])
    assert small.first.sees("e")["ticks"] == (2,)


def test_ticks_under_retyped_headings_are_not_passed_over(small):
    rows, _ = take(small)
    fill(rows, "June", "x")
    rows[0][2:5] = "tilt", "days", "south"
    with pytest.raises(LabError, match="not those of the mark scheme"):
        bring(small, rows)


def test_other_files_are_refused_with_a_reason(small):
    @settings(max_examples=40)
    @given(st.sampled_from([b"", b"Score,Comment,Key\n", b"PK\x03\x04"]), st.binary())
    def refused(start, rest):
        with pytest.raises(LabError, match="sheet"):
            small.actions.bring("Away", start + rest)

    refused()


def test_a_1_under_a_line_worth_more_is_neither_a_tick_nor_a_part_mark(small):
    small.rewrite_scheme("- (2) Says that the axis is tilted.")
    rows, _ = take(small)
    fill(rows, "June", "1")
    fill(rows, "longer", "2")
    assert bring(small, rows) == (1, ['Line 1 has "1". Put x, or leave it empty.'])
    assert [small.recorded(student)[0] for student in "de"] == [2, None]
