"""From a download to marks: feedback, lateness, the report and the export."""

import csv
import re

import pytest

import trial
from classroom import FIRST, PLAIN, THIRD, configure, exported, feedback, hand_in, mark_by_hand
from labutils.cli.collect import collect
from labutils.cli.export import export_into
from labutils.cli.grade import grade
from labutils.cli.report import report
from labutils.errors import LabError
from labutils.exercises.regression.catalogue import EXERCISES
from labutils.grading.store.lms_identity import LmsIdentity, write_identity
from labutils.sample import downloads
from labutils.sample.marker import mark_written_answers


@pytest.mark.parametrize("system", trial.SYSTEMS)
def test_a_download_becomes_a_filled_gradebook_with_every_mark_right(course, masters, system):
    people = trial.people(masters, 14, mangled_every=2)
    write_zip, write_sheet = trial.SYSTEMS[system]
    write_zip(course.root / "download.zip", [person.upload for person in people])
    write_sheet(course.root / "sheet.csv", [person.upload for person in people], 100)
    collect(course, course.root / "download.zip")
    grade(course)
    mark_written_answers(course)
    export_into(course, course.root / "sheet.csv", course.root / "filled.csv", None)
    expected = {person.upload.name: person.mark for person in people}
    filled = trial.marks_in(course.root / "filled.csv")
    assert filled == {name: mark for name, mark in expected.items() if mark is not None}
    assert None in expected.values() and len(set(expected.values())) > 5


def test_feedback_teaches_and_reveals_nothing(course, work, masters):
    work.slip("polyFeatureGen", "p + 1 columns")
    # Every way out for a hidden input: a print, an exception's message and name, and a figure.
    work["linearPredict"] = (
        "seen = []\ndef linearPredict(theta, w):\n    seen.append(theta.tolist())\n"
        "    print(seen)\n    raise type(str(seen), (ValueError,), {})(seen)"
    )
    work.append(FIRST, "print(seen)\nplt.title(str(seen))")
    work["weightedBasis"] = PLAIN["weightedBasis"] + "  # <script>alert(1)</script>"
    hand_in(course, "sample", work)
    write_identity(course, "sample", LmsIdentity(name="<b>Sample</b>"))
    grade(course)
    page = feedback(course, "sample")

    assert re.search(r'class="total">76 .*out of 100, so far', page)
    for shown in ("one column too many", "Reread section “1.2", "Follow-through", "range(p + 1)"):
        assert shown in page
    assert "raised ValueError at <code>raise type" in page
    hidden = str(EXERCISES["linearPredict"].hidden_key.cases[0].arguments["theta"][0].tolist())
    assert hidden in (course.autograded("sample") / f"{FIRST}.ipynb").read_text()
    for secret in (hidden, "HIDDEN", "labutils", "Mark scheme", "<script", "<b>", "<img", "://"):
        assert secret not in page
    comments = [
        line.strip()
        for master in masters
        for cell in master.cells
        for line in cell.source.splitlines()
        if line not in cell.released and len(line.strip()) > 50 and "'" not in line
    ]
    own = "".join(work[name] for name in PLAIN)
    assert comments and not [line for line in comments if line in page and line not in own]


def test_lateness_extensions_and_penalties(course, work):
    times = {
        "prompt": "2027-03-01 16:00:00.000000 UTC",
        "late": "2027-03-02 16:00:01.000000 UTC",
        "excused": "2027-03-03 10:00:00.000000 UTC",
        "garbled": "soon",
    }
    for student, time in times.items():
        hand_in(course, student, work.files() | {"timestamp.txt": time.encode()})
    hand_in(course, "canvas", work)
    write_identity(course, "canvas", LmsIdentity("canvas", "7", late=True))
    grade(course)
    assert exported(course)["late"]["score"] == "80"

    course = configure(
        course,
        "c.Deadline.due = '2027-03-01 17:00 +01:00'",
        "c.Deadline.extensions = {'excused': 2}",
        "c.Deadline.penalty_per_day = 0.1",
        "c.Deadline.canvas_late_work = 'reglab'",
        "c.Deadline.days_late = {7: 1}",
    )
    mark_by_hand(course, "late", THIRD, "choice_of_model", 2)
    rows = exported(course)
    scores = {student: row["score"] for student, row in rows.items()}
    assert scores == {
        "prompt": "80",
        "late": "65.6",
        "excused": "80",
        "canvas": "72",
        "garbled": "",
    }
    assert "timestamp.txt" in rows["garbled"]["note"]
    assert "A penalty of 16.4" in feedback(course, "late")
    grade(course)  # Exporting only looks.
    with course.gradebook() as gradebook:
        stored = gradebook.find_submission(course.name, "late")
        assert stored.late_submission_penalty == pytest.approx(16.4)

    assert exported(configure(course, "c.Deadline.extensions = {7: 1}"))["canvas"]["score"] == "80"


@pytest.mark.parametrize(
    "line",
    [
        "c.Deadline.due = '01/03/2027 17:00 +00:00'",
        "c.Deadline.due = '2027-03-01 17:00'",
        "c.Deadline.penalty_per_day = 10",
    ],
)
def test_a_doubtful_deadline_is_refused(course, line):
    with pytest.raises(LabError, match=line.split(" = ")[0].split(".")[-1]):
        exported(configure(course, line))


def test_the_report_and_the_export_keep_names_as_text(course, work):
    work.slip("radialFeatureGen", "no 2")
    people = [
        downloads.Upload("=1+1", "1", work.files()),
        downloads.Upload("Sample, Jr.", "2", work.files()),
        downloads.Upload("Sample", "3", {"<i>.ipynb": b""}),
    ]
    for person in people:
        hand_in(course, person.name, person.files)
    with course.gradebook() as gradebook:
        gradebook.add_student("absent", first_name="<Sample>", last_name="Absent")
    grade(course)

    rows = exported(course)
    assert {student: row["status"] for student, row in rows.items()} == {
        "'=1+1": "needs-marking",
        "Sample, Jr.": "needs-marking",
        "Sample": "needs-attention",
        "absent": "missing",
    }
    with (course.root / "grades.csv").open(encoding="utf-8", newline="") as file:
        header, *body = csv.reader(file)
    assert header[:5] == ["student_id", "status", "auto_score", "score", "max_score"]
    assert set(EXERCISES) < set(header)
    assert {len(row) for row in body} == {len(header)}

    report(course)
    page = (course.root / "report.html").read_text(encoding="utf-8")
    assert page.index("&lt;i&gt;.ipynb is empty") < page.index("Distribution of marks")
    assert re.search(r">2</td>\s*<td><code>radialFeatureGen</code>: <strong>no 2<", page)
    assert re.search(r">2</td><td><code>choice_of_model<", page)
    assert "&lt;Sample&gt; Absent" in page and "<i>" not in page
