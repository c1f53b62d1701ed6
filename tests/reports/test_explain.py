import pytest

from classroom import feedback, hand_in, mark_by_hand, run
from labutils.cli.explain import explain
from labutils.errors import LabError
from labutils.files import files_in

pytestmark = pytest.mark.slow


def test_it_gives_the_hidden_call_that_the_student_is_not_shown(first_marked):
    before = files_in(first_marked.root)
    said = run(first_marked.root, "reglab", "explain", "wrong", "double").stdout
    hidden, public = (line.strip() for line in said.splitlines() if "Tried `double(x=[" in line)
    assert "double in one: 0, out of 1" in said and "was expected" in said and "3 * x" in said
    page = feedback(first_marked, "wrong")
    assert public.split("`")[1] in page and hidden.split("`")[1] not in page
    assert files_in(first_marked.root) == before


@pytest.mark.parametrize(
    ("student", "exercise", "expected"),
    [
        ("plain #1", "halve_more", "assert halve(7654) == 3827"),
        ("PLAIN", "halve", "halve_one in one: 1, out of 1"),
        ("wrong", "one/test_quadruple", "right versions of: double"),
        ("right", "Double", "It passed its test."),
        ("right", "why", "not marked yet"),
        ("untouched", "double", "not attempted"),
        ("partial", "octuple", "two.ipynb was not handed in"),
        ("lacking", "quadruple", "`import absent` needs a module"),
        ("damaged", "octuple", "two.ipynb is cut short"),
    ],
)
def test_every_outcome_is_explained(first_marked, student, exercise, expected):
    assert expected in explain(first_marked, student, exercise)


def test_a_mark_by_hand_is_set_beside_the_graders(marked):
    mark_by_hand(marked, "wrong", "one", "test_double", 0.5)
    assert "A marker gave 0.5; the grader gave 0." in explain(marked, "wrong", "double")


@pytest.mark.parametrize(
    ("student", "exercise", "message"),
    [
        ("../right", "double", "There is no student"),
        ("r", "double", "Several students fit r: copier, partial, right, wrong"),
        ("right", "duoble", "Try double"),
        ("absent", "double", "handed nothing in"),
        ("wrong", "double", "changed since it was graded; run `reglab grade`"),
    ],
)
def test_what_cannot_be_explained_says_why(marked, student, exercise, message):
    with marked.gradebook() as gradebook:
        gradebook.add_student("absent")
    hand_in(marked, "wrong", {"notes.txt": b"More."})
    with pytest.raises(LabError, match=message):
        explain(marked, student, exercise)


def test_a_version_1_result_asks_for_a_regrade(stored):
    assert "reglab grade --student sampleweak-102" in explain(stored, "weak", "polyFeatureGen")
