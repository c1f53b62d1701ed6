from types import SimpleNamespace

import pytest
from traitlets.config import Config

from labutils.files import STARTER
from labutils.grading.master import Role
from labutils.grading.master_reader import delimiters_in, read_masters
from labutils.reports.rubric import WORTH, origins, rubrics_of


def rubric(source, cell_type="markdown", released=None):
    asked = SimpleNamespace(role=Role.TEXT, released="### Why?")
    cell = SimpleNamespace(role=Role.MANUAL, cell_type=cell_type, grade_id="q", points=2)
    cell.source, cell.released, cell.is_solution = source, released, released is None
    master = SimpleNamespace(name="n", cells=(asked, cell), delimiters=delimiters_in(Config()))
    return rubrics_of([master])["n/q"]


@pytest.mark.parametrize("heading", ["**Mark scheme.**", "**Mark Scheme**:", "#### Mark scheme"])
def test_lines_are_told_from_the_model_and_from_guidance(heading):
    found = rubric(
        f"Because.\n\n- (1) is a list.\n\n{heading}\n\n- (1.5) Says why,\n  at length.\n"
        "* (0,5 points) Is $x$.\n- (−1) Guesses.\n\nBe kind."
    )
    assert found.lines == (("Says why, at length.", 1.5), ("Is $x$.", 0.5), ("Guesses.", -1))
    assert (found.question, found.guidance) == ("### Why?", "Be kind.")
    assert found.model == "Because.\n\n- (1) is a list."
    assert [found.score(ticks) for ticks in ([], [0, 1], [0, 2], [2])] == [0, 2, 0.5, 0]


def test_a_scheme_in_comments():
    found = rubric(
        "def f():\n    ### BEGIN SOLUTION\n    # Mark scheme.\n    # - (2) Draws\n    #   it.\n"
        "    # Any colour.\n    draw()\n    ### END SOLUTION",
        "code",
    )
    assert (found.lines, found.guidance) == ((("Draws it.", 2),), "Any colour.")
    assert found.model == "````\ndef f():\n    draw()\n````"


def test_a_scheme_in_prose_has_no_lines():
    found = rubric("Because.\n\n**Mark scheme.** 1 point for each reason.")
    assert (found.lines, found.model) == ((), "Because.")
    assert found.guidance == "1 point for each reason."


def test_a_task_keeps_its_scheme_out_of_the_question():
    source = "Explore.\n=== BEGIN MARK SCHEME ===\n- (2) Explores.\nOr so.\n=== END MARK SCHEME ==="
    found = rubric(source, released="Explore.")
    assert (found.question, found.model, found.guidance) == ("Explore.", "", "Or so.")
    assert found.lines == (("Explores.", 2),)


def test_lines_are_followed_when_moved_or_reworded():
    old = ["The fit is spiky when s is small.", "The fit is flat when s is large.", "Uses a grid."]
    new = [
        "The fit is too flat when s is large.",
        "Cites Bishop.",
        "The fit is spiky if s is small.",
    ]
    assert origins(old, new) == [1, None, 0]


def test_every_question_in_the_lab_has_a_scheme_that_reaches_full_marks():
    rubrics = rubrics_of(read_masters(STARTER / "source" / "regression"))
    assert rubrics
    for found in rubrics.values():
        assert found.question.startswith("#")
        assert "mark scheme" not in (found.model + found.question).lower()
        assert sum(line.points for line in found.lines) == found.points or not found.lines
        assert found.lines or found.guidance


@pytest.mark.parametrize("worth", ["(2 points)", "(1,5 marks)", "(1 point, marked by eye)"])
def test_a_headings_points_are_told_from_its_title(worth):
    assert WORTH.sub("", f"Why (or why not)? {worth}") == "Why (or why not)?"
