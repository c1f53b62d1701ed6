"""Filling in each system's grade file."""

import codecs
import csv
import io
import zipfile
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labutils.errors import LabError
from labutils.grading.results import QuestionResult, State
from labutils.grading.store.lms_identity import LmsIdentity
from labutils.lms.filling import fill
from labutils.lms.sheets.sheet import Wanted
from labutils.reports.student_grade import QuestionMark, Status, StudentGrade
from labutils.sample.downloads import Upload, write_canvas_gradebook
from sample_moodle import write_moodle_worksheet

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
BLACKBOARD = """\
"Last Name","First Name","Username","Student ID","Last Access",\
"Total [Total Pts: up to 30 Score] |6","Quiz [Total Pts: 10 Score] |7",\
"Regression lab [Total Pts: 20 Score] |8"
"Student","Sample É","sample_a","00501","2027-03-01 10:00:00","9.00","9.00","{}"
"Student","Sample B","sample_b","00502","","","","{}"
"""
BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,Quiz Points Grade <Numeric MaxPoints:10>,\
Regression lab Points Grade <Numeric MaxPoints:20 Weight:10>,End-of-Line Indicator
#00501,#sample_a,Student,Sample É,9,{},#
#00502,#sample_b,Student,Sample B,,{},#
"""


def student(lms_id="11", score=30.0, system="canvas", name="", status=Status.GRADED):
    return StudentGrade(
        name or f"sample-{lms_id}", status, 40, score, LmsIdentity(system, lms_id, name)
    )


def folder(name, **changes):
    return student("", system="folder", name=name, **changes)


def run(tmp_path, text, grades, column=None, assignment="regression", **options):
    sheet, output = tmp_path / "in.csv", tmp_path / "out.csv"
    sheet.write_bytes(text if isinstance(text, bytes) else text.encode())
    result = fill(sheet, output, grades, Wanted(assignment, column), **options)
    data = output.read_bytes()
    return result, data.decode("utf-16" if data.startswith(codecs.BOM_UTF16) else "utf-8")


def canvas_upload(a=None, b=None):
    """Return what Canvas is to be given: nothing but who, our column, and the rows with a mark."""
    rows = [
        "Student,ID,SIS User ID,SIS Login ID,Section,Regression lab (8)",
        "    Points Possible,,,,,20.00",
        a and f'"Student, Sample A",11,00501,sample-a,One,{a}',
        b and f'"Student, Sample B",12,00502,sample-b,One,{b}',
    ]
    return "".join(f"{row}\r\n" for row in rows if row)


def saved(text, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(csv.reader(io.StringIO(text)))
    return stream.getvalue()


RESAVED = pytest.mark.parametrize(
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


@RESAVED
def test_only_the_marks_change_however_the_worksheet_was_saved(tmp_path, resave):
    grades = [student("11", 30, "moodle"), student("12", 0, "moodle")]
    result, text = run(tmp_path, resave(MOODLE.format("", "")), grades)
    assert text == resave(MOODLE.format("75.00", "0.00"))
    assert (result.filled, result.blank, result.unmatched) == (2, [], [])


@RESAVED
def test_canvas_gets_only_our_column_however_the_gradebook_was_saved(tmp_path, resave):
    grades = [student("11", 30), student("12", 0)]
    result, text = run(tmp_path, resave(CANVAS.format("", "")), grades)
    assert text.upper() == canvas_upload("15.00", "0.00").upper()
    assert text.startswith("Student,ID,SIS User ID,SIS Login ID,Section,")
    assert (result.filled, result.blank, result.unmatched) == (2, [], [])


@RESAVED
@pytest.mark.parametrize(
    ("sheet", "who", "upload"),
    [
        (
            BLACKBOARD,
            student("sample_a", system="blackboard"),
            [
                [
                    "Last Name",
                    "First Name",
                    "Username",
                    "Student ID",
                    "Regression lab [Total Pts: 20 Score] |8",
                ],
                ["Student", "Sample É", "sample_a", "00501", "15.00"],
            ],
        ),
        (
            BRIGHTSPACE,
            student("502", system="brightspace", name="Sample É Student"),
            [
                [
                    "OrgDefinedId",
                    "Username",
                    "Last Name",
                    "First Name",
                    "Regression lab Points Grade <Numeric MaxPoints:20 Weight:10>",
                    "End-of-Line Indicator",
                ],
                ["#00501", "#sample_a", "Student", "Sample É", "15.00", "#"],
            ],
        ),
    ],
    ids=["blackboard", "brightspace"],
)
def test_the_others_get_only_our_column_too(tmp_path, resave, sheet, who, upload):
    result, text = run(tmp_path, resave(sheet.format("", "3")), [who])
    text = text.removeprefix("\ufeff").replace("\t", ",").upper()
    assert list(csv.reader(io.StringIO(text))) == [[c.upper() for c in row] for row in upload]
    assert [why for _, why in result.blank] == ["missing; the sheet's old mark, 3, is still there"]


def test_blackboards_xls_is_utf16_with_tabs_and_stays_so(tmp_path):
    sheet = saved(BLACKBOARD.format("Needs Grading", ""), delimiter="\t", quoting=csv.QUOTE_ALL)
    result, text = run(tmp_path, sheet.encode("utf-16"), [student("SAMPLE_A", system="blackboard")])
    assert (tmp_path / "out.csv").read_bytes().startswith(codecs.BOM_UTF16_LE)
    assert text.splitlines()[1] == '"Student"\t"Sample É"\t"sample_a"\t"00501"\t"15.00"'
    assert result.notes == []


def test_brightspaces_namesakes_need_a_user_name(tmp_path):
    sheet = BRIGHTSPACE.replace("Sample É", "Sample B").format("", "")
    assert (
        run(tmp_path, sheet, [student("7", 30, "brightspace", "Sample B Student")])[0].filled == 0
    )
    _, text = run(tmp_path, sheet, [student("7", 30, "brightspace", "sample_b Sample B Student")])
    assert text.splitlines()[1:] == ["#00502,#sample_b,Student,Sample B,15.00,#"]


@pytest.mark.parametrize(
    ("system", "write"), [("canvas", write_canvas_gradebook), ("moodle", write_moodle_worksheet)]
)
def test_the_sample_sheets_can_be_filled(tmp_path, system, write):
    write(tmp_path / "sample.csv", [Upload(f"Sample Student {n}", n, {}) for n in "12"], 10)
    result, text = run(tmp_path, (tmp_path / "sample.csv").read_bytes(), [student("1", 1, system)])
    assert ",0.25" in text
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
    assert text == canvas_upload()
    reasons = [reason for _, reason in result.blank]
    assert reasons == [why, f"{why}; the sheet's old mark, 9.50, is still there"]


def test_excused_and_locked_cells_are_never_overwritten(tmp_path):
    sheet = CANVAS.format("ex", "N/A")
    result, text = run(tmp_path, sheet, [student("11"), student("12")])
    assert text == canvas_upload()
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
    assert text == canvas_upload("15.00")
    assert result.unmatched == ["12"]


def test_namesakes_are_told_apart_by_id_or_not_at_all(tmp_path):
    sheet = CANVAS.replace("Sample B", "Sample A")
    result, text = run(tmp_path, sheet.format("", ""), [folder("Sample A Student")])
    assert text == canvas_upload()
    assert [why for _, why in result.blank] == ["ambiguous: could be Sample A Student"] * 2
    _, text = run(tmp_path, sheet.format("", ""), [student("12", name="studentsamplea")])
    assert text == canvas_upload(b="15.00").replace("Sample B", "Sample A")


def test_two_submissions_for_one_row_are_ambiguous_but_a_roster_entry_is_no_rival(tmp_path):
    sheet = CANVAS.format("", "")
    assert run(tmp_path, sheet, [student("11"), folder("sample-a")])[0].filled == 0
    roster = folder("sample-a", status=Status.MISSING)
    assert run(tmp_path, sheet, [student("11"), roster])[0].filled == 1


@pytest.mark.parametrize("heading", ["Group", "Gruppe"])
def test_a_moodle_groups_mark_goes_to_its_members_and_not_to_its_id(tmp_path, heading):
    sheet = MOODLE.replace("Status,", f"Status,{heading},").replace("Submitted,", "Submitted,{},")
    grades = [student("11", system="moodle", name="Blue")]
    result, text = run(tmp_path, sheet.format("Red", "", "Blue", ""), grades)
    assert text == sheet.format("Red", "", "Blue", "75.00")
    assert result.blank == [("Sample A (11)", "missing: in Red, which handed in nothing")]


@pytest.mark.parametrize("column", ["", "Group,"])
def test_a_group_that_the_worksheet_does_not_name_is_not_taken_for_a_participant(tmp_path, column):
    sheet = MOODLE.replace("Status,", f"Status,{column}").replace(
        "Submitted,", f"Submitted,{column}"
    )
    sheet = sheet.format("", "")
    result, text = run(tmp_path, sheet, [student("11", system="moodle", name="Blue")])
    assert text == sheet
    assert result.blank[0][1].startswith("ambiguous")


def test_an_older_moodle_puts_the_class_before_the_name(tmp_path):
    grades = [student("11", system="moodle", name="Monday-Sample A")]
    assert run(tmp_path, MOODLE.format("", ""), grades)[1] == MOODLE.format("75.00", "")


def test_blackboards_columns_may_be_moved_or_in_another_language(tmp_path):
    rows = list(csv.reader(io.StringIO(BLACKBOARD.format("", ""))))
    dutch = [["Achternaam", "Voornaam", "Gebruikersnaam", "Studentnummer", *rows[0][4:]], *rows[1:]]
    for sheet in ([row[:1:-1] for row in rows], dutch):
        text = "\n".join("\t".join(row) for row in sheet)
        result, output = run(tmp_path, text, [student("sample_b", system="blackboard")])
        assert result.filled == 1 and '"sample_b"' in output


def test_blind_marking_matches_before_and_after_names_are_shown(tmp_path):
    grades = [student("11", system="moodle", name="Participant")]
    blind = "Identifier,Status,Grade,Maximum Grade\nParticipant 11,Submitted,{},100.00\n"
    assert run(tmp_path, blind.format(""), grades)[1] == blind.format("75.00")
    assert run(tmp_path, MOODLE.format("", ""), grades)[1] == MOODLE.format("75.00", "")


def test_moodle_is_never_given_a_mark_that_it_would_skip(tmp_path):
    result, text = run(tmp_path, MOODLE.format("", ""), [student("11", 42, "moodle")])
    assert text == MOODLE.format("100.00", "")
    assert "Sample A (11) had 105.00" in result.notes[0]
    assert run(tmp_path, CANVAS.format("", ""), [student("11", 42)])[1] == canvas_upload("21.00")


def test_a_draft_that_collect_did_not_know_of_gets_no_mark(tmp_path):
    sheet = MOODLE.replace("Submitted", "Draft (not submitted)").format("", "")
    accepted = student("12", system="moodle")
    accepted = replace(accepted, identity=replace(accepted.identity, draft=True))
    result, _ = run(tmp_path, sheet, [student("11", system="moodle"), accepted])
    assert (result.filled, result.blank[0][0]) == (1, "Sample A (11)")
    assert "draft" in result.blank[0][1]


def test_notebooks_that_nobody_handed_in_do_not_silently_scale_marks_down(tmp_path):
    def line(notebook, points, state):
        item = QuestionResult(notebook, "cell", "name", points, False, "", state)
        return QuestionMark(item, points * (state is State.RIGHT), False, False, "")

    def with_second(lms_id, state):
        lines = (line("first", 14, State.RIGHT), line("second", 26, state))
        return replace(student(lms_id, 14), lines=lines)

    sheet, grades = CANVAS.format("", ""), [with_second("11", State.BLANK)]
    with pytest.raises(LabError, match=r"any work on second.*--out-of 14.*--out-of 40"):
        run(tmp_path, sheet, grades)
    assert run(tmp_path, sheet, grades, out_of=14)[1] == canvas_upload("20.00")
    grades.append(with_second("12", State.WRONG))
    assert run(tmp_path, sheet, grades)[1] == canvas_upload("7.00", "7.00")


@pytest.mark.parametrize(
    ("titles", "found"),
    [
        (["Regression 2", "Regression 1", "Regression 10"], "Regression 1"),
        (["Week 1: Regression 2", "Week 3: regression #01"], "Week 3: regression #01"),
        (["Lab 1 (regression)", "Lab 2 (regression)"], "Lab 1 (regression)"),
        (["Regression", "Regression 2"], None),
        (["Regression 11"], None),
        (["Regression 1", "Regression 1 resit"], None),
    ],
)
def test_each_week_finds_its_own_column_or_asks(tmp_path, titles, found):
    headings = ",".join(f"{title} ({n})" for n, title in enumerate(titles, 1))
    sheet = f"Student,ID,Section,{headings}\nPoints Possible,,{',20' * len(titles)}\nA,11,One\n"
    if found:
        assert run(tmp_path, sheet, [student()], None, "regression-1")[0].column[:-4] == found
    else:
        with pytest.raises(LabError, match="Which column"):
            run(tmp_path, sheet, [student()], None, "regression-1")


@pytest.mark.parametrize("column", ["Regression lab (8)", "regression LAB", "8"])
def test_two_likely_columns_need_a_choice(tmp_path, column):
    sheet = CANVAS.replace("Quiz", "Regression quiz").format("", "")
    with pytest.raises(LabError, match=r'--column "Regression quiz \(7\)"'):
        run(tmp_path, sheet, [student()])
    assert run(tmp_path, sheet, [student()], column)[0].column == "Regression lab (8)"


def test_a_row_that_ends_before_the_column_is_lengthened(tmp_path):
    sheet = CANVAS.format("", "").replace("007,,", "007")
    assert run(tmp_path, sheet, [student("12")])[1] == canvas_upload(b="15.00")
    sheet = "Identifier,Maximum Grade,Status,Grade\nParticipant 11,20.00\n"
    assert run(tmp_path, sheet, [student(system="moodle")])[1] == sheet[:-1] + ",,15.00\n"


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
        (BLACKBOARD.replace("20 Score", "20 Percentage"), "does not show points"),
        (BLACKBOARD.replace("Username", "Nickname"), "Username"),
        (BRIGHTSPACE.replace(" <Numeric MaxPoints:20 Weight:10>", ""), "MaxPoints"),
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
        fill(sheet, tmp_path / "link" / "in.csv", [student()], Wanted("regression"))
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
        writer.writerow(["Identifier", "Full name", "Notes", "Grade", "Maximum Grade", "More"])
        for n, (name, note, score) in enumerate(rows, 1):
            mark = f"{score / 2:.2f}" if is_filled and score is not None else ""
            writer.writerow([f"Participant {n}", name, note, mark, "20.00", note])
        return stream.getvalue()

    grades = [
        student(str(n), row[2], "moodle") for n, row in enumerate(rows, 1) if row[2] is not None
    ]
    assert run(tmp_path_factory.mktemp("sheet"), sheet(False), grades)[1] == sheet(True)


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(
    st.sampled_from([CANVAS, MOODLE, GERMAN, BLACKBOARD, BRIGHTSPACE]),
    st.integers(0, 300),
    st.integers(0, 40),
    CELLS,
)
def test_a_damaged_file_is_filled_or_refused(tmp_path_factory, sheet, start, length, text):
    folder, sheet = tmp_path_factory.mktemp("sheet"), sheet.format("", "")
    sheet = sheet[:start] + text + sheet[start + length :]
    try:
        result, output = run(folder, sheet, [student("11", system="moodle", name="Sample A")])
    except LabError:
        assert not (folder / "out.csv").exists()
    else:
        assert result.filled == 1 or output == sheet or "Sample" not in output
