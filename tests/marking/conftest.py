"""A graded course of a few cells, and a marker who calls what the page calls."""

import shutil

import pytest

import toy
from classroom import edit_source, hand_in, toolbar_cell
from labutils.cli.grade import grade
from labutils.course.folder import open_course
from labutils.marking.actions import Actions
from labutils.marking.question import Edit

SCHEME = [
    "- (1) Says that the axis of the Earth is tilted.",
    "- (0.5) Mentions longer days in summer.",
    "- (0.5) Notes the opposite season in the south.",
]
CELLS = [
    toy.text("### Why are there seasons?"),
    toy.written("why", "\n".join(["Tilt.", "**Mark scheme.**", *SCHEME])),
    toy.answer("hours", "def hours():", "return 12"),
    toy.text("### Explain your `hours`"),
    toy.written("explain", "Half.\n\n**Mark scheme.** Two for sense."),
    toolbar_cell(
        "explore",
        "Explore.\n=== BEGIN MARK SCHEME ===\n- (1) Tries something.\n=== END MARK SCHEME ===",
        "markdown",
        task=True,
        locked=True,
        points=1,
    ),
]
ANSWERS = {
    "a": "The axis is tilted.",
    "b": "We get closer to the Sun.",
    "c": "The axis  is\ntilted.",
    "d": "The axis is tilted, so days are longer.",
    "e": "We get much closer to the Sun in June.",
    "f": "=1+1 x[1:]: <script>é</script>",
    "blank": "YOUR ANSWER HERE",
}


def submit(course, student, why, hours=12, **extra):
    typed = {
        "why": {"source": why, **extra},
        "hours": {"source": f"def hours():\n    return {hours}"},
        "explain": {"source": "It is half a day."},
        "explore": {"source": "Explore."},
    }
    cells = [cell | typed.get(cell.get("id"), {}) for cell in CELLS]
    hand_in(course, student, {"earth.ipynb": toy.notebook(cells)})


class Marker:
    def __init__(self, actions, name, question="earth/why"):
        self.actions, self.name, self.question = actions, name, question

    def on(self, cell):
        return Marker(self.actions, self.name, f"earth/{cell}")

    def ask(self, **where):
        reply = self.actions.answer(self.question, self.name, **where)
        return reply["answer"] and reply["answer"] | {"scheme": reply["scheme"]}

    def sees(self, student, **where):
        return self.ask(student=student, move="stay", **where)

    def gives(self, seen, **edit):
        seen = self.sees(seen) if isinstance(seen, str) else seen
        which = seen["scheme"], seen["ids"], seen["version"]
        return self.actions.save(self.question, self.name, *which, Edit(**edit))

    def everything(self, **where):
        found = [self.ask(move="stay", **where)]
        while found[-1] and len(found) < found[-1]["place"][1]:
            found.append(self.ask(at=found[-1]["ids"][0], move="forward", **where))
        return [answer for answer in found if answer]


class SmallCourse:
    def __init__(self, assignment, gradebook):
        self.assignment, self.gradebook = assignment, gradebook
        self.actions = Actions(assignment, gradebook)
        self.first, self.second = Marker(self.actions, "First"), Marker(self.actions, "Second")

    def recorded(self, student, cell="why"):
        """Return the score, the comment and whether it waits, as stock nbgrader reads them."""
        with self.assignment.gradebook() as gradebook:
            where = cell, "earth", "seasons", student
            grade, comment = gradebook.find_grade(*where), gradebook.find_comment(*where)
            return grade.manual_score, comment.manual_comment, grade.needs_manual_grade

    def resubmit(self, student, why, **extra):
        submit(self.assignment, student, why, **extra)
        grade(self.assignment, [student], force=True, jobs=1, trust=True)
        self.actions._answers.now(student)

    def rewrite_scheme(self, *lines):
        source = "\n".join(["Tilt.", "**Mark scheme.**", *lines])
        edit_source(self.assignment, "earth", lambda cells: cells[1].update(source=source))


@pytest.fixture(scope="session")
def small_graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("small")
    assignment = toy.make_course(root, {"seasons": {"earth": CELLS}})
    for student, why in ANSWERS.items():
        submit(assignment, student, why, hours=24 if student == "b" else 12)
    hand_in(assignment, "unreadable", {"earth.ipynb": b'{"cells": ['})
    grade(assignment, jobs=1, trust=True)
    return root


@pytest.fixture
def small(small_graded, tmp_path):
    assignment = open_course(shutil.copytree(small_graded, tmp_path / "course"))
    with assignment.gradebook() as gradebook:
        yield SmallCourse(assignment, gradebook)


@pytest.fixture
def scheme():
    return SCHEME
