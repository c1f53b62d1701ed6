"""Each system's names for work: who, which attempt, and when."""

from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

import toy
from labutils.course.folder import open_course
from labutils.errors import LabError
from labutils.files import zipped
from labutils.grading.store.lms_identity import name_students, read_identity
from labutils.lms.collecting import collect
from labutils.lms.system import Listing
from labutils.lms.systems import lms_claims
from labutils.times import read_timestamp
from lms_samples import LATE, PROMPT, SYSTEMS, Student, roster

MOODLE = SYSTEMS["moodle"]


@pytest.fixture
def weeks(tmp_path):
    cells = {"a": [toy.written("why", "Because.")]}
    toy.make_course(tmp_path, {"week-1": cells, "week-2": cells})
    return [open_course(tmp_path, week) for week in ("week-1", "week-2")]


@pytest.fixture
def course(weeks):
    return weeks[0]


def take(course, download, zone=None, **files):
    """Collect a zip, or files by name, with any of the options `times` and `groups`."""
    files["download"] = download if isinstance(download, bytes) else zipped(download)
    for name, data in files.items():
        (course.root / name).write_bytes(data)
    paths = {name: course.root / name for name in files}
    return collect(course, paths.pop("download"), zone=zone, **paths)


def owners(*names, groups=()):
    claims = lms_claims(Listing(names, groups=groups))
    return [(claims[n].identity.name, claims[n].identity.lms_id, claims[n].file) for n in names]


@pytest.mark.parametrize(
    "people",
    [
        [
            ("mon_1", 1001, "h.zip"),
            ("mon_2", 1002, "h.zip"),
            ("mon_3", 1003, "h.zip"),
            ("tue_1", 1004, "h.zip"),
        ],
        [("mon_1", 11, "h.zip"), ("tue_1", 12, "h.zip"), ("wed_1", 13, "h.zip")],
        [("mon_1", 1001, "h.zip")],
        [
            ("red_1", 1001, "1_lab.ipynb"),
            ("blue_2", 1002, "h.zip"),
            ("sample", 1003, "1_lab.ipynb"),
        ],
        [("mon_2027", 1001, "h.zip"), ("tue_2027", 1002, "h.zip")],
        [("1", 1001, "h.zip"), ("2", 1002, "h.zip"), ("1_2", 1003, "h.zip")],
        [("samplea", 1001, "20271234_lab.zip"), ("sampleb", 1002, "20271235_lab.zip")],
        [("samplea", 11, "2027_lab.zip"), ("sampleb", 12, "2027_lab.zip")],
        [("sample", 12, "1_lab.ipynb")],
    ],
)
@pytest.mark.parametrize("late", ["", "LATE_"])
def test_canvas_tells_a_number_in_a_name_from_the_users_and_the_files(people, late):
    names = [f"{name}_{late}{user}_{500 + n}_{file}" for n, (name, user, file) in enumerate(people)]
    assert owners(*names) == [(name, str(user), file) for name, user, file in people]


def test_a_roster_settles_a_canvas_name_that_reads_both_ways():
    assert owners("cs_101_1001_501_h.zip", groups={"cs101"}) == [("cs_101", "1001", "h.zip")]


def test_only_the_same_name_shares_an_attachment(course):
    first = take(course, {"red_1001_501_a.ipynb": b"1"}).students
    assert take(course, {"red_1002_501_a.ipynb": b"1"}).unchanged == first
    assert take(course, {"blue_1003_501_a.ipynb": b"2"}).new == ["blue-1003"]


def test_a_canvas_group_is_one_group_whichever_member_it_is_filed_under(course):
    groups = roster([Student("Sample", "A", 1, "Mon 1"), Student("Sample", "B", 2, "Mon 1")])
    first = take(course, {"mon1_1001_501_a.ipynb": b"1"}, groups=groups).students
    assert take(course, {"mon1_1002_502_a.ipynb": b"2"}).updated == first
    assert read_identity(course, first[0]).upload == "1002_502_a.ipynb"


@pytest.mark.parametrize(
    ("entry", "student", "time"),
    [
        ("Lab_ab123_attempt_2027-03-01-16-59-01_a.ipynb", "ab123", "16:59:01"),
        ("Lab_1 b_ab123_poging_2027-03-01-16-59-01_a_b.ipynb", "ab123", "16:59:01"),
        ("12-34 - Sample É - Mar 1, 2027 926 PM/a.ipynb", "sample-é-12", "21:26"),
        ("12-34 - Sample - Mar 1, 2027 1205 AM - a - b.ipynb", "sample-12", "00:05"),
        ("12-34 - Sample - 1 March, 2027 126\u202fp.m./a.ipynb", "sample-12", "13:26"),
        ("12-34 - Red - Sample - 1 March 2027 2126/a.ipynb", "red-sample-12", "21:26"),
    ],
)
@pytest.mark.parametrize("wrapper", ["", "week 3/"])
def test_the_time_in_a_name_is_the_time_of_the_work(course, wrapper, entry, student, time):
    result = take(course, {wrapper + entry: b"work", wrapper + "index.html": b""}, "UTC")
    assert (result.students, result.unplaced) == ([student], [])
    assert read_timestamp(course.submitted(student)) == datetime.fromisoformat(f"2027-03-01 {time}")


@pytest.mark.parametrize("system", ["blackboard", "brightspace"])
def test_attempts_are_one_students_and_collecting_again_changes_nothing(course, system):
    attempts = {LATE: {"a.ipynb": b"new"}, PROMPT: {"a.ipynb": b"old"}}
    students = [Student("Sample", last, n, attempts=attempts) for n, last in enumerate("AB", 11)]
    download = SYSTEMS[system].download(students)
    first = take(course, download)
    assert (len(first.new), first.unplaced) == (2, [])
    assert "--zone" in first.notes[0]
    folder = course.submitted(first.new[0])
    assert (folder / "a.ipynb").read_bytes() == b"new"
    assert (folder.parent / "attempts" / "week-1-1" / "a.ipynb").read_bytes() == b"old"
    assert (read_identity(course, first.new[0]).name, read_timestamp(folder)) == ("Sample A", None)

    for zone in ("America/New_York", "Europe/Paris"):
        assert take(course, download, zone).updated == first.new
    assert read_timestamp(folder) == datetime(2027, 3, 2, 11, 5)
    again = take(course, download, "Europe/Paris")
    assert (again.unchanged, again.unplaced) == (first.new, [])
    assert "older" in take(course, SYSTEMS[system].download(students, PROMPT)).unplaced[0][1]
    assert len(list((folder.parent / "attempts").iterdir())) == 1


def test_blackboards_receipt_says_where_the_user_name_starts(course):
    students = [Student("Sample", "A", 11, attempts={PROMPT: {"a.ipynb": b""}})]
    assert take(course, SYSTEMS["blackboard"].download(students)).students == ["s_11"]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"12-34 - Sample - 1 mars 2027 2126/a.ipynb": b""}, "in English"),
        (
            {f"Lab {n}_s_attempt_2027-03-01-16-59-01.txt": b"Name: S (s)" for n in "12"},
            "more than one",
        ),
    ],
)
def test_a_doubtful_download_is_refused_whole(course, files, cause):
    with pytest.raises(LabError, match=cause):
        take(course, files)
    assert course.submitters() == []


def test_moodles_extensions_and_drafts_are_read_from_the_worksheet(course):
    extended = "Submitted for grading - Extension granted until: Thursday, 4 March 2027, 5:00 PM"
    statuses = ["", f"{extended} - Graded", "Draft (not submitted) - 2 hours late"]
    attempts = {PROMPT: {"a.ipynb": b""}}
    students = [Student("Sample", f"N{n}", n, "", attempts, s) for n, s in enumerate(statuses, 1)]
    sheet = MOODLE.sheet(students).replace(b"Feedback comments", b"Due date")
    sheet = sheet.replace(b"-,\r\n", b'-,"Friday, 5 March 2027, 5:00 PM"\r\n', 1)
    result = take(course, MOODLE.download(students), "Europe/Paris", times=sheet)
    take(course, MOODLE.download(students))
    found = [read_identity(course, student) for student in result.students]
    due = [datetime(2027, 3, 5, 16), datetime(2027, 3, 4, 16), None]
    assert ([who.due for who in found], [who.draft for who in found]) == (due, [False, False, True])


def test_a_moodle_group_has_its_own_time_and_not_that_of_the_participant_with_its_id(course):
    students = [
        Student("Sample", "A", 1, "Red", {PROMPT: {"a.ipynb": b""}}),
        Student("Sample", "B", 2, "Blue", {LATE: {"a.ipynb": b""}}),
    ]
    take(course, MOODLE.download(students), "UTC", times=MOODLE.sheet(students))
    assert read_timestamp(course.submitted("red-2")) == PROMPT


def test_a_student_keeps_their_id_through_the_weeks_and_namesakes_are_not_guessed(weeks):
    def download(start):
        names = enumerate(["Sample A", "Sample B", "Sample B"], start)
        return {f"{name}_{n}_assignsubmission_file/a.ipynb": b"" for n, name in names}

    take(weeks[0], download(11))
    assert take(weeks[1], download(21)).students == ["sample-a-11", "sample-b-22", "sample-b-23"]
    assert read_identity(weeks[1], "sample-a-11").lms_id == "21"


def test_formgrader_gets_names_where_it_has_none(course):
    names = {1: "Sample van A", 2: "B, Sample", 3: "Sample C"}
    files = {f"{name}_{n}_assignsubmission_file/a.ipynb": b"" for n, name in names.items()}
    students = take(course, files).students
    with course.gradebook() as gradebook:
        gradebook.add_student("sample-c-3", last_name="Kept")
    name_students(course, students)
    with course.gradebook() as gradebook:
        found = {(student.first_name, student.last_name) for student in gradebook.students}
    assert found == {("Sample van", "A"), ("Sample", "B"), (None, "Kept")}


WORDS = st.text("abé李 _-.1", min_size=1, max_size=6).filter(
    lambda text: text.strip(" ._-") == text
)


@given(WORDS, st.lists(WORDS, min_size=1, max_size=4, unique=True), WORDS)
def test_any_blackboard_title_and_user_name_are_told_apart(title, logins, file):
    stems = {f"{title}_{login}_attempt_2027-03-01-16-59-01": login for login in logins}
    files = {f"{stem}.txt": f"Name: Sample (x) ({who})\n".encode() for stem, who in stems.items()}
    claims = lms_claims(Listing([*files, *(f"{stem}_{file}" for stem in stems)], files.get))
    assert [claims[f"{stem}_{file}"].identity.lms_id for stem in stems] == logins
