"""Collecting downloads into submitted/."""

import io
import re
import stat
import unicodedata
import zipfile
from datetime import datetime
from functools import cache
from itertools import count
from pathlib import Path

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labutils.course.folder import open_course
from labutils.errors import LabError
from labutils.files import STARTER
from labutils.grading.scoring.submission import HandedIn
from labutils.grading.spec_reader import read_spec
from labutils.grading.store.lms_identity import read_identity
from labutils.lms.collecting import collect
from labutils.lms.downloads import limits
from labutils.sample.downloads import Upload, write_canvas_zip
from labutils.times import read_timestamp
from sample_moodle import write_moodle_worksheet, write_moodle_zip

SOURCE = STARTER / "source" / "regression"
ONE, TWO, THREE = sorted(path.name for path in SOURCE.glob("*.ipynb"))
WRITERS = pytest.mark.parametrize("write", [write_canvas_zip, write_moodle_zip])
WHO = "sample-1"


@cache
def notebook(name, version=1):
    """Return a notebook with its code answers attempted; version 0 is blank."""
    book = nbformat.read(SOURCE / name, 4)
    answer = f"return {version}" if version else "# YOUR CODE HERE\n    raise NotImplementedError()"
    for cell in book.cells:
        if cell.metadata.get("nbgrader", {}).get("solution"):
            code = re.sub(r"(?s)### BEGIN SOLUTION.*?### END SOLUTION", answer, cell.source)
            cell.source = code if cell.cell_type == "code" else "YOUR ANSWER HERE"
    return nbformat.writes(book).encode()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return stream.getvalue()


def make_course(root):
    (root / "data").mkdir(parents=True)
    (root / "data" / "cars.csv").touch()
    (root / "source").symlink_to(SOURCE.parent)
    (root / "nbgrader_config.py").touch()
    return open_course(root)


@pytest.fixture
def course(tmp_path):
    return make_course(tmp_path / "course")


def from_zip(course, files):
    path = course.root.parent / "download.zip"
    path.write_bytes(files if isinstance(files, bytes) else zipped(files))
    return collect(course, path)


def from_folder(course, files):
    root = course.root.parent / "download"
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
    return collect(course, root)


def hand_in(course, files, attempt=1, write=write_canvas_zip, name="Sample", late=False, **options):
    path = course.root.parent / "download.zip"
    write(path, [Upload(name, "1", files, late)], attempt)
    return collect(course, path, **options)


def tree(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.mark.parametrize("source", [from_zip, from_folder])
@pytest.mark.parametrize("wrapper", ["", "week 3/submissions/"])
@pytest.mark.parametrize(
    ("entry", "student", "identity"),
    [
        ("sample_12_345_a.ipynb", "sample-12", ("canvas", "12", False)),
        ("sample_LATE_12_345_1_2_a.ipynb", "sample-12", ("canvas", "12", True)),
        ("late_12_345_LATE_a.ipynb", "late-12", ("canvas", "12", False)),
        ("sample_late_12_345_a.ipynb", "sample_late-12", ("canvas", "12", False)),
        ("LATE_anon_aB3xY_345_a.ipynb", "anon_ab3xy", ("canvas", "anon_aB3xY", True)),
        ("样本_12_text.html", "样本-12", ("canvas", "12", False)),
        ("Sample É_12_assignsubmission_file/a.ipynb", "sample-é-12", ("moodle", "12", False)),
        (
            "Sample E\u0301_12_assignsubmission_file_/a.ipynb",
            "sample-é-12",
            ("moodle", "12", False),
        ),
        ("Sample_12_assignsubmission_file_a.ipynb", "sample-12", ("moodle", "12", False)),
        ("Participant_12_assignsubmission_onlinetext/a", "participant-12", ("moodle", "12", False)),
    ],
)
def test_lms_layouts(course, source, wrapper, entry, student, identity):
    result = source(
        course, {wrapper + entry: b"work", f"__MACOSX/._{entry}": b"", ".DS_Store": b""}
    )
    assert (result.students, result.new, result.unplaced) == ([student], [student], [])
    assert len(result.left_out) == 2
    assert list(tree(course.submitted(student)).values()) == [b"work"]
    stored = read_identity(course, student)
    assert (stored.system, stored.lms_id, stored.late) == identity


@pytest.mark.parametrize("source", [from_zip, from_folder])
@pytest.mark.parametrize("wrapper", ["", "class/", "term/class/"])
def test_a_plain_folder_of_folders_and_zips(course, source, wrapper):
    files = {
        "s001/regression/a.ipynb": b"1",
        "Sample 2.zip": zipped({"lab/a.ipynb": b"2"}),
        "marks.csv": b"",
    }
    result = source(course, {wrapper + name: data for name, data in files.items()})
    assert (result.students, result.unplaced) == (["Sample-2", "s001"], [])
    assert tree(course.submitted("s001")) == {"a.ipynb": b"1"}
    assert tree(course.submitted("Sample-2")) == {"a.ipynb": b"2"}


def test_one_students_folder_is_not_taken_for_a_wrapper(course):
    files = {"s1/regression/a.ipynb": b"", "s1/regression/labkit/check.py": b""}
    assert from_folder(course, files).students == ["s1"]


def test_numbers_in_zip_names_do_not_make_one_canvas_user(course):
    files = {f"s{n}_2026_1_lab.zip": zipped({"a.ipynb": b""}) for n in (1, 2)}
    assert from_folder(course, files).students == ["s1_2026_1_lab", "s2_2026_1_lab"]


def test_a_download_inside_a_folder_is_not_graded_as_one_student(course):
    inner = zipped({"a_1_2_lab.ipynb": b"", "b_3_4_lab.ipynb": b""})
    result = from_folder(course, {"submissions.zip": inner})
    assert "several students" in result.unplaced[0][1]
    assert tree(course.submitted("submissions")) == {}


def test_work_that_belongs_to_nobody_is_listed(course):
    result = from_zip(course, {"sample_1_2_a.ipynb": b"", "emailed.ipynb": b""})
    assert [entry for entry, _ in result.unplaced] == ["emailed.ipynb"]


@WRITERS
def test_a_whole_lab_folder_loses_only_litter_and_the_kit(course, write):
    kept = {"a.ipynb": b"a", "data/mine.csv": b"b", "labkit/b.ipynb": b"c"}
    litter = ["data/cars.csv", "labkit/check.py", ".ipynb_checkpoints/a.ipynb", "Thumbs.db"]
    litter += [f".venv/lib/{n}.py" for n in range(50)]
    lab = {f"lab/{name}": data for name, data in (kept | dict.fromkeys(litter, b"")).items()}
    result = hand_in(course, {"outer.zip": zipped({"lab.zip": zipped(lab)})}, write=write)
    assert tree(course.submitted(WHO)) == kept
    assert (len(result.left_out), result.unplaced) == (3, [])


def test_names_that_macos_zipped_without_saying_they_are_utf8(course):
    name = unicodedata.normalize("NFD", "é样").encode()
    data = zipped({"#" * len(name) + "/a.ipynb": b""}).replace(b"#" * len(name), name)
    assert from_zip(course, data).students == ["é样"]


def test_a_changed_name_is_the_same_student_and_a_namesake_is_not(course):
    hand_in(course, {"a": b"1"})
    assert hand_in(course, {"a": b"1"}, 2, name="Renamed").unchanged == [WHO]
    assert read_identity(course, WHO).name == "renamed"
    other = hand_in(course, {"a": b"2"}, write=write_moodle_zip)
    assert len(other.new) == 1
    assert other.new != [WHO]


def test_anonymous_work_gains_its_owner_when_names_are_shown(course):
    anonymous = {"anon_aB3xY_345_a.ipynb": b"1"}
    students = from_zip(course, anonymous).students
    assert from_zip(course, {"sample_12_345_a.ipynb": b"1"}).students == students
    assert from_zip(course, anonymous).students == students
    assert read_identity(course, students[0]).lms_id == "12"


@pytest.mark.parametrize("newer", [2, 0])
def test_every_attachment_is_kept_for_the_grader_to_choose_from(course, newer):
    files = {TWO: notebook(TWO), "lab.ipynb": notebook(ONE), "lab-1.ipynb": notebook(ONE, newer)}
    assert hand_in(course, files).left_out == []
    assert tree(course.submitted(WHO)) == files


def test_two_attachments_of_one_name_keep_their_own_helpers(course):
    uploads = {n: zipped({"a.ipynb": b"%d" % n, "helpers.py": b"%d" % n}) for n in (5, 6)}
    from_zip(course, {f"sample_1_{n}_lab.zip": data for n, data in uploads.items()})
    placed = tree(course.submitted(WHO))
    assert len(placed) == 4
    assert all(placed[name.replace("a.ipynb", "helpers.py")] == placed[name] for name in placed)


@pytest.mark.parametrize("source", [from_zip, from_folder])
def test_many_backups_are_one_students_work_and_a_section_is_not(course, source):
    copies = {f"try {n}/{ONE}": b"%d" % n for n in range(8)}
    backups = {ONE: b"final"} | copies
    result = source(course, {"s1.zip": zipped(backups), "section.zip": zipped(copies)})
    assert tree(course.submitted("s1")) == backups
    assert [entry for entry, _ in result.unplaced] == ["section"]


def earlier(number, files):
    return {f"earlier/attempt-{number}/{name}": data for name, data in files.items()}


@WRITERS
def test_a_new_attempt_keeps_the_old_and_carries_what_it_lacks(course, write):
    first = {name: notebook(name) for name in (ONE, TWO, THREE)}
    hand_in(course, first, 1, write)
    second = {ONE: notebook(ONE, 2), TWO: notebook(TWO, 0)}
    result = hand_in(course, second, 2, write)
    folder = course.submitted(WHO)
    assert (result.updated, len(result.notes)) == ([WHO], 2)
    assert tree(folder) == second | earlier(1, {name: first[name] for name in (TWO, THREE)})
    assert tree(folder.parent / "attempts" / "regression-1") == first


def test_a_later_draft_does_not_displace_a_finished_notebook(course):
    draft = notebook(ONE, 0).replace(b"raise NotImplementedError()", b"return 7", 1)
    hand_in(course, {ONE: notebook(ONE)})
    hand_in(course, {ONE: draft}, 2)
    assert tree(course.submitted(WHO)) == {ONE: draft} | earlier(1, {ONE: notebook(ONE)})
    hand_in(course, {ONE: notebook(ONE, 3)}, 3)
    assert tree(course.submitted(WHO)) == {ONE: notebook(ONE, 3)}


def test_each_carried_notebook_keeps_its_own_supporting_files(course):
    last_week = nbformat.writes(nbformat.v4.new_notebook()).encode()
    first = {
        f"a/{ONE}": notebook(ONE),
        "a/helpers.py": b"1",
        "a/img/b.png": b"",
        "w.ipynb": last_week,
    }
    second = {TWO: notebook(TWO), "helpers.py": b"2"}
    third = {THREE: notebook(THREE), "helpers.py": b"3"}
    for attempt, files in enumerate([first | {"print.pdf": b""}, second, third], 1):
        hand_in(course, {"lab.zip": zipped(files)}, attempt)
    assert tree(course.submitted(WHO)) == third | earlier(1, first) | earlier(2, second)


def test_a_helper_is_carried_to_a_notebook_that_imports_it_and_can_be_sent_alone(course):
    old, new = (notebook(ONE, f"{n}; from helpers import f") for n in (1, 2))
    hand_in(course, {ONE: old, "helpers.py": b"1", "unused.py": b""})
    hand_in(course, {ONE: new}, 2)
    assert tree(course.submitted(WHO)) == {ONE: new} | earlier(1, {"helpers.py": b"1"})
    hand_in(course, {"helpers.py": b"2"}, 3)
    assert tree(course.submitted(WHO)) == {"helpers.py": b"2"} | earlier(2, {ONE: new})


@pytest.mark.parametrize("helper", ["helpers.py", "helpers-1.py", "helpers (1).py"])
def test_what_a_helper_needs_is_carried_with_it_and_can_be_sent_alone(course, helper):
    old, new = (notebook(ONE, f"{n}; import helpers") for n in (1, 2))
    support = {helper: b"import util", "util.py": b"open('my table.csv')", "my table.csv": b""}
    hand_in(course, {ONE: old, "table.tsv": b""} | support)
    hand_in(course, {ONE: new}, 2)
    assert tree(course.submitted(WHO)) == {ONE: new} | earlier(1, support)
    hand_in(course, {"util-1.py": b"mended"}, 3)
    assert {f"earlier/attempt-2/{ONE}", f"earlier/attempt-1/{helper}"} < set(
        tree(course.submitted(WHO))
    )


def test_a_helper_that_the_lms_renamed_replaces_the_earlier_one(course):
    old, new = (notebook(ONE, f"{n}; import helpers") for n in (1, 2))
    hand_in(course, {ONE: old, "helpers.py": b"old"})
    hand_in(course, {ONE: new, "helpers-1.py": b"new"}, 2)
    work = HandedIn(course.submitted(WHO), read_spec(course))
    assert work.files(work.folder.copies()[0])["helpers.py"] == b"new"


def test_a_renamed_fix_sent_alone_wins_but_a_numbered_series_is_no_renaming(course):
    old = notebook(ONE, "import helpers; open('run.csv'), open('run-1.csv')")
    hand_in(course, {ONE: old, "helpers.py": b"old", "run.csv": b"first"})
    hand_in(course, {"helpers-1.py": b"new", "run-1.csv": b"second"}, 2)
    work = HandedIn(course.submitted(WHO), read_spec(course))
    files = work.files(work.folder.copies()[0])
    assert [files[n] for n in ("helpers.py", "run.csv", "run-1.csv")] == [
        b"new",
        b"first",
        b"second",
    ]


def test_a_notebook_is_damaged_if_the_grader_would_say_so(course):
    hand_in(course, {ONE: notebook(ONE)})
    files = {ONE: b'{"cells": [{"cell_type": "code"}]}', TWO: notebook(TWO)}
    assert "is not used" in hand_in(course, files, 2).notes[0]


@pytest.mark.parametrize(
    "unusable",
    [
        "lab.pdf",
        "lab.ipynb",
        "lab.zip",
        "lab.ipynb.crdownload",
        "lab.ipynb (1)",
        "lab.zip.part",
        "lab.rar",
        "lab.json",
        "lab",
    ],
)
def test_an_unusable_attempt_does_not_get_the_old_mark_but_the_work_is_not_forgotten(
    course, unusable
):
    files = {unusable: notebook(ONE, 2)[:500]} | (
        {} if "pdf" in unusable else {TWO: notebook(TWO, 2)}
    )
    hand_in(course, {ONE: notebook(ONE)})
    assert "is not used" in hand_in(course, files, 2).notes[0]
    assert tree(course.submitted(WHO)) == files
    hand_in(course, {TWO: notebook(TWO)}, 3)
    assert set(tree(course.submitted(WHO))) == {TWO, f"earlier/attempt-1/{ONE}"}


@WRITERS
def test_collecting_again_changes_nothing_even_after_a_repair_by_hand(course, write):
    hand_in(course, {"a.pdf": b""}, write=write)
    (course.submitted(WHO) / "emailed.ipynb").touch()

    def state():
        return {path: path.stat().st_mtime_ns for path in (course.root / "submitted").rglob("*")}

    before = state()
    assert hand_in(course, {"a.pdf": b""}, write=write).unchanged == [WHO]
    assert state() == before


@WRITERS
def test_an_older_download_does_not_replace_newer_work(course, write):
    hand_in(course, {"a": b"new"}, 2, write)
    result = hand_in(course, {"a": b"old"}, 1, write)
    assert "older" in result.unplaced[0][1]
    assert tree(course.submitted(WHO)) == {"a": b"new"}
    course.submitted(WHO).rename(course.root / "away")
    hand_in(course, {"a": b"old"}, 1, write)
    assert tree(course.submitted(WHO)) == {"a": b"old"}


def test_a_folder_collected_before_is_known_to_be_older(course):
    results = [from_folder(course, {"s1/a.ipynb": data}) for data in (b"1", b"2", b"1")]
    assert [len(result.unplaced) for result in results] == [0, 0, 1]
    assert tree(course.submitted("s1")) == {"a.ipynb": b"2"}


def test_the_same_work_handed_in_late_is_late(course):
    hand_in(course, {"a": b""})
    assert hand_in(course, {"a": b""}, 2, late=True).updated == [WHO]
    assert read_identity(course, WHO).late


def test_a_kill_at_any_step_is_mended_by_collecting_again(tmp_path, monkeypatch):
    def run(course, steps=None):
        def dying(method):
            def call(*args, **kwargs):
                if next(calls) == steps:
                    raise KeyboardInterrupt
                return method(*args, **kwargs)

            return call

        calls = count()
        with monkeypatch.context() as patch:
            for name in ("mkdir", "rename", "replace", "write_bytes"):
                patch.setattr(Path, name, dying(getattr(Path, name)))
            hand_in(course, {ONE: notebook(ONE, 2)}, 2, late=True)
        return next(calls)

    def start(name):
        course = make_course(tmp_path / str(name))
        hand_in(course, {ONE: notebook(ONE), TWO: notebook(TWO)})
        return course

    unbroken = start("unbroken")
    for steps in range(run(unbroken)):
        course = start(steps)
        with pytest.raises(KeyboardInterrupt):
            run(course, steps)
        run(course)
        assert tree(course.root / "submitted") == tree(unbroken.root / "submitted")


def link(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return info


@pytest.mark.parametrize(
    ("upload", "reason"),
    [
        (zipped({"a.ipynb": b"work" * 50})[:40], "damaged"),
        (zipped({"a.ipynb": b"work"}, zipfile.ZIP_STORED).replace(b"work", b"worm"), "CRC"),
        (zipped({"../../escaped": b""}), "leads out"),
        (zipped({"..\\escaped": b""}), "leads out"),
        (zipped({"/escaped": b""}), "leads out"),
        (zipped({"C:/escaped": b""}), "leads out"),
        (zipped({link("escaped"): b"../../source"}), "link"),
        (zipped({"a": b"x"}, zipfile.ZIP_BZIP2), "unusual"),
        (zipped({"a": bytes(2 * limits.MB)}), "1 MB"),
        (zipped({str(n): b"" for n in range(30)}), "10 files"),
        (zipped({str(n): b"" for n in range(60)}), "50 entries"),
        (zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"d": b""})})})}), "inside"),
    ],
    ids=lambda value: value if isinstance(value, str) else "zip",
)
def test_a_bad_archive_costs_only_its_owner(course, tmp_path, monkeypatch, upload, reason):
    for name, value in {"STUDENT_BYTES": limits.MB, "STUDENT_FILES": 10, "ZIP_ENTRIES": 50}.items():
        monkeypatch.setattr(limits, name, value)
    result = from_zip(course, {"a_1_5_lab.zip": upload, "b_2_6_a.ipynb": b"work"})
    assert course.submitters() == ["a-1", "b-2"]
    assert len(result.unplaced) == 1
    assert reason in result.unplaced[0][1]
    assert reason in read_identity(course, "a-1").notes[0]
    assert tree(course.submitted("b-2")) == {"a.ipynb": b"work"}
    assert not list(tmp_path.rglob("*escaped"))


def test_escaping_paths_and_links_in_the_download_itself(course, tmp_path):
    result = from_zip(course, {"s1/a.ipynb": b"", "s2/a.ipynb": b"", "/etc/a": b"", "../a/b": b""})
    assert (result.students, len(result.unplaced)) == (["s1", "s2"], 2)
    (tmp_path / "download" / "s3").mkdir(parents=True)
    (tmp_path / "download" / "s3" / "answers").symlink_to(SOURCE)
    assert "link" in from_folder(course, {"s1/a.ipynb": b"", "s2/a.ipynb": b""}).unplaced[0][1]
    assert tree(course.submitted("s3")) == {}


def test_a_notebook_that_was_not_taken_does_not_look_as_if_never_sent(course, monkeypatch):
    monkeypatch.setattr(limits, "STUDENT_BYTES", 100)
    hand_in(course, {"a.ipynb": bytes(200)})
    assert tree(course.submitted(WHO))["a.ipynb"].startswith(b"Not collected: it is past the limit")


def test_a_limit_costs_the_video_and_not_the_notebook(course, monkeypatch):
    monkeypatch.setattr(limits, "STUDENT_BYTES", 100)
    hand_in(course, {"a.mp4": bytes(60), "b.ipynb": bytes(70)}, write=write_moodle_zip)
    assert list(tree(course.submitted(WHO))) == ["b.ipynb"]


@pytest.mark.parametrize(
    ("download", "cause"),
    [
        (b"<html>Please log in", "cannot be read as a zip"),
        ({"a.ipynb": b""}, "no student's work"),
        ({"s1/a.ipynb": bytes(60), "s2/a.ipynb": bytes(60)}, "unpacks to over"),
        ({"c/a.ipynb": b"", "c/s1/a.ipynb": b"", "c/s2/a.ipynb": b""}, "or a class's"),
        ({"a.ipynb": b"", "old/a.ipynb": b"", "figures/a.png": b""}, "no student's work"),
        ({"slides/a.pptx": b"", "images/a.png": b""}, "no student's work"),
        ({f"Lab {n} 2027-03-01T16.59/a.ipynb": b"" for n in "ab"}, "not known"),
        ({f"{n}, 1 Mar 2027 4.59 PM.zip": b"" for n in "ab"}, "not known"),
        ({f"{n}/a.ipynb": b"" for n in ("a_attempt1", "a_attempt2", "b_attempt1")}, "two attempts"),
        ({"a.zip": b"", "a (1).zip": b"", "b.zip": b""}, "two attempts"),
    ],
)
def test_an_unusable_download_is_refused_whole(course, monkeypatch, download, cause):
    monkeypatch.setattr(limits, "DOWNLOAD_BYTES", 100)
    with pytest.raises(LabError, match=cause):
        from_zip(course, download)
    assert course.submitters() == []


def test_the_course_is_not_collected_into_itself(course):
    with pytest.raises(LabError, match="collected into"):
        collect(course, course.root)


def time_of(course, student):
    return course.coursedir.get_existing_timestamp(str(course.submitted(student)))


@pytest.mark.parametrize(
    ("text", "time"),
    [
        (b"2026-03-02 14:30:00.000000 UTC\n", datetime(2026, 3, 2, 14, 30)),
        (b"2026-03-02T14:30:00+02:00", datetime(2026, 3, 2, 12, 30)),
        (b"2026-03-02 14:30:00 America/New_York", datetime(2026, 3, 2, 19, 30)),
        (b"2026-03-02 14:30:00 +0100", datetime(2026, 3, 2, 13, 30)),
    ],
)
def test_a_plain_folders_own_timestamp_is_kept_if_valid(course, text, time):
    result = from_folder(
        course, {"s1/regression/a.ipynb": b"", "s1/regression/timestamp.txt": text}
    )
    assert (time_of(course, "s1"), result.notes) == (time, [])


@pytest.mark.parametrize("text", [b"2026-03-02 14:30:00 Nowhere", b"12", b"02/03/2027 14:30"])
def test_a_doubtful_timestamp_stays_doubtful_until_it_is_mended(course, text):
    files = {"s1/a.ipynb": b"", "s1/timestamp.txt": text}
    assert "needs attention" in from_folder(course, files).notes[0]
    with pytest.raises(LabError):
        read_timestamp(course.submitted("s1"))
    (course.submitted("s1") / "timestamp.txt").write_text("2027-03-02 14:30")
    from_folder(course, files)
    assert read_timestamp(course.submitted("s1")) == datetime(2027, 3, 2, 14, 30)


@pytest.mark.parametrize("name", ["timestamp.txt", "Timestamp.TXT. ", "submission_secret.txt"])
def test_an_uploaded_timestamp_or_secret_is_never_placed(course, name):
    files = {name: b"2020-01-01 00:00:00 UTC", "a.ipynb": b""}
    hand_in(course, files)
    hand_in(course, files, write=write_moodle_zip, name="Other")
    from_folder(course, {"s1.zip": zipped(files)})
    placed = [list(tree(course.submitted(student))) for student in course.submitters()]
    assert placed == [["a.ipynb"]] * 3


def with_times(course, text="Monday, 2 March 2026, 2:30 PM", zone="Europe/Paris", header=str):
    sheet = course.root.parent / "worksheet.csv"
    write_moodle_worksheet(sheet, [Upload("Sample", "1", {"a": b""}), Upload("Other", "2", {})], 10)
    first, rest = sheet.read_text("utf-8").split("\n", 1)
    rest = rest.replace("Monday, 2 March 2026, 2:30 PM", text)
    sheet.write_text(f"{header(first)}\n{rest}", "utf-8")
    return hand_in(course, {"a": b""}, write=write_moodle_zip, times=sheet, zone=zone)


@pytest.mark.parametrize("header", [str, lambda text: text.replace("i", "í")])
def test_moodles_times_come_from_the_worksheet_and_not_the_zip(course, header):
    hand_in(course, {"a": b""}, write=write_moodle_zip)
    assert time_of(course, WHO) is None
    assert with_times(course, header=header).updated == [WHO]
    assert hand_in(course, {"a": b""}, write=write_moodle_zip).unchanged == [WHO]
    assert time_of(course, WHO) == datetime(2026, 3, 2, 13, 30)


def test_a_wrong_zone_is_put_right_by_collecting_again(course):
    with_times(course, zone="America/New_York")
    assert with_times(course).updated == [WHO]
    assert time_of(course, WHO) == datetime(2026, 3, 2, 13, 30)


def test_an_hour_that_happened_twice_is_read_in_the_students_favour(course):
    assert "clocks changed" in with_times(course, "2026-10-25 02:30").notes[0]
    assert time_of(course, WHO) == datetime(2026, 10, 25, 0, 30)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"zone": None}, "name no zone"),
        ({"zone": "Paris"}, "not a time zone"),
        ({"text": "02/03/2026 14:30"}, "line 2.*more than one time"),
        ({"text": "2 March 2026"}, "more than one time"),
        ({"text": "Montag, 2. März 2026, 14:30"}, "in English"),
    ],
)
def test_a_doubtful_time_stops_before_anything_is_written(course, options, cause):
    with pytest.raises(LabError, match=cause):
        with_times(course, **options)
    assert course.submitters() == []


NAMES = st.sampled_from(["con", "NUL.x", "样" * 99]) | st.text(
    "aAé样 -_*[?:%#+'", min_size=1, max_size=3
)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.lists(NAMES, min_size=2, max_size=6, unique=True), st.sets(NAMES, min_size=1, max_size=4))
def test_everyone_gets_a_safe_stable_id_and_all_their_files(tmp_path_factory, people, names):
    course = make_course(tmp_path_factory.mktemp("ids") / "course")
    paths = ["x.ipynb", *names, *(f"{name}/{name}" for name in names)]
    files = {f"{who}/{path}": f"{who}/{path}".encode() for who in people for path in paths}
    files = {name: data for name, data in files.items() if not re.match("[aA]:/", name)}
    students = from_zip(course, files).students
    assert len({student.casefold() for student in students}) == len(
        {n.split("/")[0] for n in files}
    )
    for student in students:
        assert re.fullmatch(r"\w[\w.-]{0,127}", student)
        assert not re.fullmatch(r"(?i)(con|nul)(\..*)?", student)
        placed, who = tree(course.submitted(student)), read_identity(course, student).name
        assert sorted(placed.values()) == sorted(f"{who}/{path}".encode() for path in paths)
        assert len({name.casefold() for name in placed}) == len(paths)
    assert from_zip(course, files).unchanged == students


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.integers(0, 230), st.binary(min_size=1, max_size=4))
def test_any_damage_to_one_zip_leaves_the_class_collected(tmp_path_factory, start, damage):
    course = make_course(tmp_path_factory.mktemp("damage") / "course")
    upload = zipped({zipfile.ZipInfo(name): b"work" for name in ("lab/é.ipynb", "lab/b.ipynb")})
    upload = upload[:start] + damage + upload[start + len(damage) :]
    from_zip(course, {"a_1_5_lab.zip": upload, "b_2_6_a.ipynb": b"work"})
    assert course.submitters() == ["a-1", "b-2"]
    assert tree(course.submitted("b-2")) == {"a.ipynb": b"work"}
