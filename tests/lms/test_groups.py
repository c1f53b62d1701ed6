"""Rosters, each member's grade, and where feedback goes."""

from dataclasses import replace

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from labutils.course.folder import open_course
from labutils.errors import LabError
from labutils.files import write_whole
from labutils.grading.store.lms_identity import LmsIdentity
from labutils.lms import roster
from labutils.lms.groups import share_out
from labutils.lms.people import Person
from labutils.lms.returning import pack_feedback
from labutils.reports.student_grade import Status, StudentGrade
from lms_samples import SYSTEMS, unzipped

A, B, C = (Person(f"Sample {x}", str(n), (f"s{x.lower()}",)) for n, x in enumerate("ABC", 1))


def group(name, *people):
    return [replace(person, group=name) for person in people]


def graded(student, score=7, system="folder", lms_id="", name="", status=Status.GRADED, **more):
    return StudentGrade(
        student, status, 10, score, LmsIdentity(system, lms_id, name or student, **more)
    )


def shared(people, *grades):
    return {
        g.student_id: g.note if g.score is None else g.score
        for g in share_out(people, list(grades))
    }


@pytest.mark.parametrize(
    ("text", "person"),
    [
        ("group,login\nRed,sa\n,sb\n", Person(logins=("sa",))),
        ("\ufeffPairs;\r\n\r\nStudent;Team\r\n Sample A ;Red\r\n", Person("Sample A")),
        ("Last Name\tFirst Name\tGroup\nA\tSample\tRed", Person("A, Sample")),
        (
            "name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id\n"
            '"A, Sample",1,0051,sa,One,Red,9,\n',
            Person("A, Sample", "1", ("sa", "0051")),
        ),
    ],
)
def test_a_roster_is_read_however_it_is_laid_out(tmp_path, text, person):
    (tmp_path / "groups.csv").write_bytes(text.encode())
    assert roster.read(tmp_path / "groups.csv") == group("Red", person)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Red,sa\nRed,sb\n", "headed"),
        ("group,name\n", "lists nobody"),
        ("group,name\nRed,A, Sample\n", "line 2 has more cells"),
        ('group,name\nRed,A\nRed,"B\n', "quotation mark"),
    ],
)
def test_a_doubtful_roster_is_refused(tmp_path, text, cause):
    (tmp_path / "groups.csv").write_text(text)
    with pytest.raises(LabError, match=cause):
        roster.read(tmp_path / "groups.csv")


def test_a_roster_gains_ids_from_the_worksheet_and_outlives_one_with_no_groups():
    pair = group("Red", Person("A, Sample"), Person(logins=("SB",)))
    people = roster.combined([A, B, C], pair)
    assert people == [*group("Red", A, B), C] == roster.combined(people, [A, B, C], [])


def test_work_may_be_filed_under_the_group_or_under_the_member_who_sent_it():
    people = group("Mon 1", A, B)
    assert shared(people, graded("mon_1"), graded("sc", 3)) == {
        "sample-a-1": 7,
        "sample-b-2": 7,
        "sc": 3,
    }
    assert shared(people, graded("sb")) == {"sample-a-1": 7, "sb": 7}


def test_a_member_on_nbgraders_roster_keeps_that_id_and_is_not_missing():
    listed = graded("sa", None, status=Status.MISSING)
    assert shared(group("Red", A), listed, graded("Red")) == {"sa": 7}


def test_a_student_in_two_groups_is_listed_and_never_guessed():
    found = shared(group("Red", A, B) + group("Blue", B, C), graded("Red"))
    assert found == {
        "sample-a-1": 7,
        "sample-b-2": "in more than one group: Blue and Red",
        "sample-c-3": "in Blue, which handed in nothing",
    }
    found = shared(group("Red", A, B) + group("Blue", B, C), graded("sb"))
    assert [mark for mark in found.values() if mark == 7] == [found["sb"]]


def test_members_who_each_hand_in_keep_their_own_marks():
    found = shared(group("Red", A, B, C), graded("sa"), graded("sb", 3))
    assert found == {"sa": 7, "sb": 3, "sample-c-3": "in Red, which handed in sa and sb"}


def test_moodles_default_group_is_no_group():
    found = shared(group("Default group", A), graded("default", 7, "moodle", "", "Default group"))
    assert found["default"] == 7 and "default group" in found["sample-a-1"]


@given(
    st.lists(st.sets(st.sampled_from("PQR"), max_size=2), min_size=1, max_size=6),
    st.sets(st.sampled_from("PQR"), min_size=1),
)
def test_a_member_gets_the_mark_of_their_one_group_or_none(memberships, submitted):
    people = [Person(logins=(f"s{n}",), group=g) for n, gs in enumerate(memberships) for g in gs]
    grades = share_out(people, [graded(name, ord(name)) for name in sorted(submitted)])
    marks = {g.student_id: g.score for g in grades if g.identity.logins and g.score}
    sure = {
        f"s{n}": min(gs) for n, gs in enumerate(memberships) if len(gs) == 1 and gs <= submitted
    }
    assert marks == {student: ord(name) for student, name in sure.items()}
    assert {g.identity.shared_from or g.student_id for g in grades} >= submitted


@pytest.fixture
def pack(tmp_path):
    write_whole(tmp_path / "source" / "lab" / "a.ipynb", "")
    write_whole(tmp_path / "nbgrader_config.py", "")
    lab = open_course(tmp_path)

    def run(grades, people=(), output="out.zip", **options):
        for grade in grades:
            lab.submitted(grade.student_id).mkdir(parents=True, exist_ok=True)
            write_whole(lab.feedback(grade.student_id) / "feedback.html", f"for {grade.student_id}")
        result = pack_feedback(lab, grades, tmp_path / output, list(people), **options)
        return (tmp_path / output).read_bytes() if (tmp_path / output).is_file() else None, dict(
            result.held_back
        )

    return run


def test_canvas_gets_a_page_that_opens_as_the_file_it_answers(pack):
    uploads = {"a": "1_11_2_lab.ZIP", "b": "2_12_lab.ipynb", "c": "3_13_lab.pdf", "d": ""}
    grades = [graded(name, 7, "canvas", upload=upload) for name, upload in uploads.items()]
    data, held = pack([*grades, graded("emailed")])
    pages = unzipped(data)
    assert unzipped(pages["feedback_1_11_page.zip"]) == {"feedback.html": b"for a"}
    book = nbformat.reads(pages["feedback_2_12_page.ipynb"].decode(), 4)
    nbformat.validate(book)
    assert book.cells[0].outputs[0].data["text/html"] == "for b"
    assert pages["feedback_3_13_page.html"] == b"for c"
    assert (len(pages), list(held)) == (3, ["d", "emailed"])


def test_a_pair_that_canvas_does_not_know_of_is_told_so(pack):
    _, held = pack(
        [graded("a", 7, "canvas", "1", "samplea", upload="1_11_a.zip")], group("Red", A, B)
    )
    assert list(held) == ["sample-b-2"]


def test_a_moodle_groups_page_never_goes_to_the_participant_with_its_id(pack):
    grades = [graded("red-3", 7, "moodle", "3", "Red")]
    with pytest.raises(LabError, match="--groups"):
        pack(grades)
    assert pack(grades, [A, B, C]) == (
        None,
        {"red-3": "is not a participant or a group in the worksheet"},
    )
    data, _ = pack(grades, [*group("Red", A, replace(B, name="x_3_y_z")), C])
    assert SYSTEMS["moodle"].delivered(data, []) == {1: [b"for red-3"], 2: [b"for red-3"]}


def test_a_member_in_doubt_gets_no_page_even_when_unfinished_ones_go(pack):
    data, held = pack([graded("Red")], group("Red", A, B) + group("Blue", B), unfinished=True)
    assert (list(unzipped(data)), list(held)) == (["sample-a-1.html"], ["sample-b-2"])


def test_unfinished_marking_is_held_back_unless_asked_for(pack):
    grades = [graded(s.value, 7, "moodle", str(n), status=s) for n, s in enumerate(Status, 1)]
    data, held = pack(grades, no_groups=True)
    assert (len(unzipped(data)), list(held)) == (1, ["needs-marking", "needs-attention"])
    data, held = pack(grades, no_groups=True, unfinished=True)
    assert (len(unzipped(data)), held) == (3, {})


def test_elsewhere_it_is_a_folder_of_pages_named_by_student(pack, tmp_path):
    for _ in range(2):
        pack([graded("sa", 7, "blackboard"), graded("sb")], output="out")
    pages = {path.name: path.read_text() for path in (tmp_path / "out").iterdir()}
    assert pages == {"sa.html": "for sa", "sb.html": "for sb"}
    with pytest.raises(LabError, match="already holds"):
        pack([graded("sa")], output="out")
    with pytest.raises(LabError, match="takes a zip"):
        pack([graded("sa", 7, "canvas", upload="1_2_a.zip")], output="other")
