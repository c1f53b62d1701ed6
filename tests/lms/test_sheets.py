"""Filling in a Canvas gradebook or a Moodle worksheet."""

import csv
import io
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labutils.errors import LabError
from labutils.grading.store.lms_identity import LmsIdentity
from labutils.lms.sheets import fill
from labutils.reports.student_grade import Status, StudentGrade
from labutils.sample.downloads import Upload, write_canvas_gradebook, write_moodle_worksheet

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Regression lab (8),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,10.00,20.00,(read only)
"Student, Sample A",11,00501,sample-a,One,EX,{},85.00
"Student, Sample B",12,00502,sample-b,One,007,{},
"""
MOODLE = """\
Identifier,"Full name","Email address",Status,Grade,"Maximum Grade","Grade can be changed",\
"Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 11","Sample A",a@example.org,Submitted,{},100.00,Yes,-,-,"Two
lines, ""quoted""\"
"Participant 12","Sample B",b@example.org,Submitted,{},100.00,Yes,-,-,
"""
GERMAN = """\
ID,Name,ID-Nummer,E-Mail-Adresse,Status,Bewertung,Bestwertung,Bewertung kann geändert werden,Zuletzt
Teilnehmer/in11,Beispiel Ä,00501,a@example.org,Abgegeben,{},"100,00",Ja,-
Teilnehmer/in12,Beispiel Ö,00502,b@example.org,Abgegeben,{},"100,00",Nein,-
"""


def student(lms_id="11", score=30.0, system="canvas", name="", status=Status.GRADED):
    return StudentGrade(
        name or f"sample-{lms_id}", status, 40, score, LmsIdentity(system, lms_id, name)
    )


def folder(name, **changes):
    return student("", system="folder", name=name, **changes)


def run(tmp_path, text, grades, column=None):
    sheet, output = tmp_path / "in.csv", tmp_path / "out.csv"
    sheet.write_bytes(text if isinstance(text, bytes) else text.encode())
    result = fill(sheet, output, grades, "regression", column)
    return result, output.read_bytes().decode()


def saved(text, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(csv.reader(io.StringIO(text)))
    return stream.getvalue()


@pytest.mark.parametrize(
    "resave",
    [
        str,
        str.upper,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r").rstrip(),
        lambda text: saved(text, delimiter="\t"),
        lambda text: saved(text, quoting=csv.QUOTE_ALL),
        lambda text: saved(text, delimiter=";").replace(".00", ",00"),
        lambda text: f"Marks for the lab,,\n\n{text},,,\n\nChecked in week 3\n",
        lambda text: text.replace(",11,", ",11.0,"),
        lambda text: text.replace("100.00", "1.00E+02").replace("Possible", "Possible (raw)"),
    ],
)
@pytest.mark.parametrize(
    ("system", "sheet", "marks"),
    [("canvas", CANVAS, ("15.00", "0.00")), ("moodle", MOODLE, ("75.00", "0.00"))],
)
def test_only_the_marks_change_however_the_file_was_saved(tmp_path, resave, system, sheet, marks):
    grades = [student("11", 30, system), student("12", 0, system)]
    result, text = run(tmp_path, resave(sheet.format("", "")), grades)
    assert text == resave(sheet.format(*marks))
    assert (result.filled, result.blank, result.unmatched) == (2, [], [])


@pytest.mark.parametrize(
    ("system", "write"), [("canvas", write_canvas_gradebook), ("moodle", write_moodle_worksheet)]
)
def test_the_sample_sheets_can_be_filled(tmp_path, system, write):
    write(tmp_path / "sample.csv", [Upload(f"Sample Student {n}", n, {}) for n in "12"], 10)
    result, text = run(tmp_path, (tmp_path / "sample.csv").read_bytes(), [student("1", 1, system)])
    assert ",0.25," in text
    assert result.blank == [("Sample Student 2 (2)", "missing")]


def test_a_worksheet_in_another_language(tmp_path):
    grades = [student("11", 30, "moodle"), student("12", 40, "moodle")]
    result, text = run(tmp_path, GERMAN.format("", ""), grades)
    assert text == GERMAN.format('"75,00"', "")
    assert (result.column, result.blank) == ("Bewertung", [("Beispiel Ö (12)", "locked")])


def test_full_marks_all_round_are_not_taken_for_the_maximum(tmp_path):
    result, _ = run(tmp_path, GERMAN.format('"100,00"', '"100,00"'), [folder("a@example.org")])
    assert (result.column, result.filled) == ("Bewertung", 1)


@pytest.mark.parametrize(
    ("status", "why"),
    [
        (Status.MISSING, "missing"),
        (Status.NEEDS_MARKING, "unmarked"),
        (Status.NEEDS_ATTENTION, "needs attention"),
    ],
)
def test_an_ungraded_student_gets_no_mark_and_an_old_one_is_pointed_out(tmp_path, status, why):
    sheet = CANVAS.format("", "9.50")
    result, text = run(tmp_path, sheet, [student(n, status=status) for n in ("11", "12")])
    assert text == sheet
    reasons = [reason for _, reason in result.blank]
    assert reasons == [why, f"{why}; the sheet's old mark, 9.50, is still there"]


def test_excused_and_locked_cells_are_never_overwritten(tmp_path):
    sheet = CANVAS.format("ex", "N/A")
    result, text = run(tmp_path, sheet, [student("11"), student("12")])
    assert text == sheet
    assert [why for _, why in result.blank] == ["excused", "locked"]


def test_a_replaced_mark_is_noted(tmp_path):
    result, _ = run(tmp_path, CANVAS.format("15", "3"), [student("11"), student("12")])
    assert len(result.notes) == 1
    assert "(12) from 3 to 15.00" in result.notes[0]
    assert "(11)" not in result.notes[0]


@pytest.mark.parametrize(
    "who",
    [
        folder("SAMPLE-A"),
        folder("00501"),
        folder("sample_a_student"),
        student("12", system="moodle", name="Sample A Student"),
    ],
)
def test_work_from_elsewhere_is_matched_by_login_or_name(tmp_path, who):
    result, text = run(tmp_path, CANVAS.format("", ""), [who, folder("12")])
    assert text == CANVAS.format("15.00", "")
    assert result.unmatched == ["12"]


def test_namesakes_are_told_apart_by_id_or_not_at_all(tmp_path):
    sheet = CANVAS.replace("Sample B", "Sample A")
    result, text = run(tmp_path, sheet.format("", ""), [folder("Sample A Student")])
    assert text == sheet.format("", "")
    assert [why for _, why in result.blank] == ["ambiguous: could be Sample A Student"] * 2
    _, text = run(tmp_path, sheet.format("", ""), [student("12", name="studentsamplea")])
    assert text == sheet.format("", "15.00")


def test_two_submissions_for_one_row_are_ambiguous_but_a_roster_entry_is_no_rival(tmp_path):
    sheet = CANVAS.format("", "")
    assert run(tmp_path, sheet, [student("11"), folder("sample-a")])[0].filled == 0
    roster = folder("sample-a", status=Status.MISSING)
    assert run(tmp_path, sheet, [student("11"), roster])[0].filled == 1


def test_a_moodle_group_id_is_not_taken_for_a_participant(tmp_path):
    sheet = MOODLE.replace("Status,", "Status,Group,").replace("Submitted,", "Submitted,{},")
    sheet = sheet.format("Red", "", "Blue", "")
    result, text = run(tmp_path, sheet, [student("11", system="moodle", name="Blue")])
    assert text == sheet
    assert result.blank[0][1].startswith("ambiguous")


@pytest.mark.parametrize("column", ["Regression lab (8)", "regression LAB", "8"])
def test_two_likely_columns_need_a_choice(tmp_path, column):
    sheet = CANVAS.replace("Quiz", "Regression quiz").format("", "")
    with pytest.raises(LabError, match=r'--column "Regression quiz \(7\)"'):
        run(tmp_path, sheet, [student()])
    assert run(tmp_path, sheet, [student()], column)[0].column == "Regression lab (8)"


def test_a_row_that_ends_before_the_column_is_lengthened(tmp_path):
    sheet = CANVAS.format("", "").replace("007,,", "007")
    assert run(tmp_path, sheet, [student("12")])[1] == sheet.replace(",007", ",007,15.00")


def workbook():
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("xl/workbook.xml", "")
    return stream.getvalue()


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        (workbook(), "workbook"),
        (GERMAN.encode("cp1252"), "not in UTF-8"),
        ("", "cannot be read as"),
        (CANVAS.replace('Sample B"', "Sample B"), "line 5 has a stray quotation mark"),
        (CANVAS.replace(",12,", ",1.2E+13,"), "line 5.*rounded"),
        (CANVAS.replace("    Points Possible", ""), "Points Possible"),
        (CANVAS.replace("20.00", "0.00"), "no maximum"),
        (CANVAS.replace("20.00", "1.000"), "thousands"),
        (CANVAS.replace(",11,", ",13,"), "No row"),
        (MOODLE.replace("Participant 12", "Participant 11"), "lines 2 and 4"),
        (MOODLE.replace("Maximum Grade", "Scale").replace("100.00", "Pass"), "scale"),
    ],
    ids=lambda value: value if len(value) < 40 else "sheet",
)
def test_an_unusable_file_names_the_cause_and_nothing_is_written(tmp_path, sheet, cause):
    with pytest.raises(LabError, match=cause):
        run(tmp_path, sheet, [student()])
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


def test_the_input_is_never_the_output(tmp_path):
    sheet = tmp_path / "in.csv"
    sheet.write_text(CANVAS.format("", ""))
    (tmp_path / "link").symlink_to(tmp_path)
    with pytest.raises(LabError, match="is the input"):
        fill(sheet, tmp_path / "link" / "in.csv", [student()], "regression")
    assert sheet.read_text() == CANVAS.format("", "")


CELLS = st.text(st.sampled_from(list('aé李0 ,;\t"\n\r=')), max_size=6)


@settings(derandomize=True, deadline=None, max_examples=100, database=None)
@given(
    rows=st.lists(st.tuples(CELLS, CELLS, st.none() | st.integers(0, 40)), min_size=1, max_size=5),
    delimiter=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_text_in_other_cells_survives(tmp_path_factory, rows, delimiter, quoting):
    def sheet(is_filled):
        stream = io.StringIO()
        writer = csv.writer(stream, delimiter=delimiter, quoting=quoting)
        writer.writerow(["Student", "ID", "Section", "Regression (1)", "Notes"])
        writer.writerow(["Points Possible", "", "", "20.00", ""])
        for n, (name, note, score) in enumerate(rows, 1):
            mark = f"{score / 2:.2f}" if is_filled and score is not None else ""
            writer.writerow([name, n, note, mark, note])
        return stream.getvalue()

    grades = [student(str(n), row[2]) for n, row in enumerate(rows, 1) if row[2] is not None]
    assert run(tmp_path_factory.mktemp("sheet"), sheet(False), grades)[1] == sheet(True)


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.sampled_from([CANVAS, MOODLE, GERMAN]), st.integers(0, 300), st.integers(0, 40), CELLS)
def test_a_damaged_file_is_filled_or_refused(tmp_path_factory, sheet, start, length, text):
    folder, sheet = tmp_path_factory.mktemp("sheet"), sheet.format("", "")
    sheet = sheet[:start] + text + sheet[start + length :]
    try:
        result, output = run(folder, sheet, [student("11", system="moodle", name="Sample A")])
    except LabError:
        assert not (folder / "out.csv").exists()
    else:
        assert result.filled == 1 or output == sheet
