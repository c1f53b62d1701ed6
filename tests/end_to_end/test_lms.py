"""From each system's download to its grade file and its feedback, on a course of a few cells."""

import json
import shutil
from datetime import timedelta

import nbformat
import pytest

from classroom import configure, exported, feedback, toolbar_cell
from labutils.cli.collect import collect
from labutils.cli.export import export_into
from labutils.cli.grade import grade
from labutils.cli.return_ import return_feedback
from labutils.course.folder import open_course
from labutils.files import STARTER, zipped
from lms_samples import LATE, PROMPT, SYSTEMS, Student, from_csv, roster, unzipped

EARLY = PROMPT - timedelta(hours=2)
# By notebook: each function, what it returns, and its points.
EXERCISES = {
    "first": {"double": ("2 * x", 1), "triple": ("3 * x", 2)},
    "second": {"square": ("x * x", 7)},
}
SOLUTION = "### BEGIN SOLUTION\n    return {}\n    ### END SOLUTION"
STUB = "# YOUR CODE HERE\n    raise NotImplementedError()"


def notebook(name, body):
    cells = [toolbar_cell(f"about_{name}", f"# The {name} notebook", "markdown", locked=True)]
    for function, (right, points) in EXERCISES[name].items():
        test = f"assert {function}(5) == {eval(right, {'x': 5})}"
        cells += [
            toolbar_cell(
                function, f"def {function}(x):\n    {body(function, right)}", solution=True
            ),
            toolbar_cell(f"test_{function}", test, grade=True, locked=True, points=points),
        ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    book = nbformat.v4.new_notebook(metadata={"kernelspec": kernel}) | {"cells": cells}
    return {f"{name}.ipynb": json.dumps(book).encode()}


def work(name, **changed):
    """Return a notebook with right answers, but for those that are given."""
    return notebook(name, lambda function, right: changed.get(function, f"return {right}"))


def handed_in(*files):
    return {"hand-in.zip": zipped({name: data for each in files for name, data in each.items()})}


def sample_class(pairs):
    """Return the students, and the mark out of 20 that each should get."""
    first, second = work("first"), work("second")
    helper = {"helpers.py": b"def times(a, b):\n    return a * b\n"}
    with_helper = work("second", square="from helpers import times\n    return times(x, x)")
    stories = [
        ({PROMPT: handed_in(first, second)}, 20),
        ({PROMPT: work("first", double="return 0") | second}, 18),
        # Mends one notebook, and sends only that.
        (
            {
                EARLY: handed_in(work("first", triple="return 0"), with_helper, helper),
                PROMPT: first,
            },
            20,
        ),
        # Sends a draft after the finished work.
        ({EARLY: handed_in(first, second), PROMPT: work("first", triple=STUB)}, 20),
        ({EARLY: first, LATE: handed_in(work("first", triple="return 0"), second)}, 14.4),
        # The later upload is cut short, and must not get the earlier one's mark.
        (
            {
                EARLY: first | second,
                PROMPT: first | {"second.ipynb.part": second["second.ipynb"][:99]},
            },
            None,
        ),
        ({}, None),
    ]
    students, marks = [], {}
    for n, (attempts, mark) in enumerate(stories):
        group = ["mon_1", "mon_2", "mon_3", "tue_1", "Tue 2", "7", "Wed, late"][n] if pairs else ""
        for member in range(1 + pairs):
            number = 1001 + len(students)
            last = "Éß" + "abcdefg"[n] + "xy"[member]
            students.append(Student("Sample", last, number, group, {} if member else attempts))
            marks |= {number: mark} if mark else {}
    return students, marks


@pytest.fixture
def lab(tmp_path):
    (tmp_path / "source" / "lab-1").mkdir(parents=True)
    for name in EXERCISES:
        for file, data in notebook(name, lambda _, right: SOLUTION.format(right)).items():
            (tmp_path / "source" / "lab-1" / file).write_bytes(data)
    shutil.copy(STARTER / "nbgrader_config.py", tmp_path)
    return open_course(tmp_path)


@pytest.mark.parametrize("pairs", [False, True], ids=["alone", "pairs"])
@pytest.mark.parametrize("name", SYSTEMS)
def test_every_student_gets_their_mark_and_their_page(lab, name, pairs):
    system, (students, marks), root = SYSTEMS[name], sample_class(pairs), lab.root
    terms = {"due": "2027-03-01 17:00 America/New_York", "penalty_per_day": 0.1}
    if name == "canvas":
        terms["days_late"] = {s.number: 1 for s in students if LATE in s.attempts}
    lab = configure(
        lab,
        f"c.Deadline.assignments = {{'lab-1': {terms}}}",
        "c.Deadline.canvas_late_work = 'reglab'",
    )
    download, sheet, groups = root / "download.zip", root / "sheet.csv", root / "groups.csv"
    groups.write_bytes(roster(students))
    # Canvas and Moodle hold only the latest attempt, so it takes two downloads.
    for until in (EARLY, LATE) if name in ("canvas", "moodle") else (LATE,):
        download.write_bytes(system.download(students, until))
        if name == "moodle":
            sheet.write_bytes(system.sheet(students, until))
            collect(lab, download, sheet, "America/New_York")
        else:
            sheet.write_bytes(system.sheet(students))
            collect(lab, download, None, "America/New_York", groups if pairs else None)
    assert len(lab.submitters()) == 6
    grade(lab, jobs=1)

    export_into(lab, sheet, root / "filled.csv", None)
    assert system.imported((root / "filled.csv").read_bytes(), students) == marks
    rows = exported(lab).values()
    assert sorted(2 * float(row["score"]) for row in rows if row["score"]) == sorted(marks.values())
    assert sum(row["status"] == "needs-attention" for row in rows) == 1 + pairs
    with lab.gradebook() as gradebook:
        assert len(gradebook.students) == 6
        assert (name, pairs) == ("blackboard", True) or all(s.last_name for s in gradebook.students)

    return_feedback(lab, root / "feedback.zip")
    packed = (root / "feedback.zip").read_bytes()
    if name in ("canvas", "moodle"):
        pages = system.delivered(packed, students)
        assert pages.keys() == marks.keys()
        for student in (s for s in students if s.number in marks):
            (page,) = pages[student.number]
            assert text_of(page) == feedback(lab, folder_of(student, students, lab, name))
    else:
        assert len(unzipped(packed)) == len(marks)


def test_three_weeks_fill_three_columns_each_by_its_own_deadline(lab):
    root, canvas = lab.root, SYSTEMS["canvas"]
    for week in (2, 3):
        shutil.copytree(lab.source, lab.source.with_name(f"lab-{week}"))
    terms = {"lab-2": {"penalty_per_day": 0.25, "days_late": {"1001": 2}}}
    with (root / "nbgrader_config.py").open("a") as config:
        config.write(f"c.Deadline.assignments = {terms}\nc.Deadline.canvas_late_work = 'reglab'\n")
    (root / "sheet.csv").write_text(
        "Student,ID,Section,Lab 3 (1),Lab 1 (2),Lab 2 (3)\nPoints Possible,,,30,10,20\nS,1001,A"
    )
    found = {}
    for week in (1, 2, 3):
        lab = open_course(root, f"lab-{week}")
        student = Student("Sample", "A", 1001, "", {LATE: work("first") | work("second")})
        (root / "download.zip").write_bytes(canvas.download([student]))
        collect(lab, root / "download.zip")
        grade(lab, jobs=1)
        export_into(lab, root / "sheet.csv", root / "filled.csv", None)
        found |= dict([from_csv((root / "filled.csv").read_bytes())[1].popitem()])
    assert found == {"Lab 1 (2)": "10.00", "Lab 2 (3)": "10.00", "Lab 3 (1)": "30.00"}


def text_of(page):
    if page.startswith(b"PK"):
        return unzipped(page)["feedback.html"].decode()
    if page.startswith(b"{"):
        return nbformat.reads(page.decode(), 4).cells[0].outputs[0].data["text/html"]
    return page.decode()


def folder_of(student, students, lab, system):
    sender = next(s for s in students if s.group == student.group) if student.group else student
    number = (
        students[students.index(sender) - 1].number
        if system == "moodle" and student.group
        else sender.number
    )
    (found,) = (folder for folder in lab.submitters() if folder.endswith(f"-{number}"))
    return found
