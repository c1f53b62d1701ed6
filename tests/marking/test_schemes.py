import pytest

from classroom import mark_by_hand
from labutils.grading.master_reader import read_masters
from labutils.marking.question import Conflict
from labutils.marking.schemes import follow_schemes
from labutils.reports.ticks import TickedLines

SPLIT = ["- (0.5) Names the tilt.", "- (0.5) Gives its angle."]


def ticked(small):
    return TickedLines(small.gradebook, "seasons", read_masters(small.assignment.source))


def earned(small, student):
    lines = ticked(small).of(student).get("earth/why")
    return lines and [(line.words.split()[0], line.points) for line, has in lines if has]


def follow(small):
    return follow_schemes(small.gradebook, "seasons", read_masters(small.assignment.source))


def test_feedback_gets_the_lines_earned_and_missed(small):
    small.first.gives("d", ticks=(0, 1))
    assert [has for _, has in ticked(small).of("d")["earth/why"]] == [True, True, False]
    assert ticked(small).of("a") == {}


def test_feedback_gets_no_lines_that_do_not_explain_the_mark(small):
    for student in "bde":
        small.first.gives(student, ticks=(0,))
    mark_by_hand(small.assignment, "b", "earth", "why", 2)
    small.first.gives("d", score="1")
    small.resubmit("e", "Another answer.")
    assert [ticked(small).of(student) for student in "bde"] == [{}, {}, {}]


def test_moved_reworded_and_repriced_lines_follow_the_master(small, scheme):
    small.first.gives("d", ticks=(0, 1))
    small.first.gives("b", ticks=(2,))
    small.first.gives("e", ticks=(0,))
    mark_by_hand(small.assignment, "e", "earth", "why", 0.1)
    small.rewrite_scheme(
        scheme[2],
        "- (0.25) Mentions longer days in summer.",
        "- (1) States that the axis of the Earth is tilted.",
    )
    # Looking changes no mark, and the lines shown still add up to it.
    assert earned(small, "d") == [("States", 1), ("Mentions", 0.5)]
    assert [ticked(small).recount_due(student) for student in "dbe"] == [True, False, False]
    assert small.recorded("d")[0] == 1.5
    assert follow(small) == []
    assert [small.recorded(student)[0] for student in "dbe"] == [1.25, 0.5, 0.1]
    assert earned(small, "d") == [("Mentions", 0.25), ("States", 1)]
    assert not ticked(small).recount_due("d")


def test_an_open_page_cannot_tick_the_old_lines(small, scheme):
    seen = small.first.sees("d")
    small.rewrite_scheme(*reversed(scheme))
    with pytest.raises(Conflict, match="scheme has changed"):
        small.first.gives(seen, ticks=(0,))


@pytest.mark.parametrize(
    ("sources", "again", "score"), [([0, 0, 1, 2], False, 1.5), ([0, None, 1, 2], True, 1)]
)
def test_a_person_says_who_has_new_lines(small, scheme, sources, again, score):
    small.first.gives("d", ticks=(0, 1))
    small.rewrite_scheme(*SPLIT, *scheme[1:])
    assert follow(small) == ["earth/why"]
    assert small.recorded("d") == (1.5, None, False)
    with pytest.raises(Conflict, match="gained or lost a line"):
        small.first.gives("b", ticks=(0,))
    rubric = small.actions.rubric("earth/why")
    assert rubric["change"]["guesses"] == [None, None, 1, 2]
    small.actions.settle("earth/why", "First", rubric["scheme"], sources, again)
    assert small.recorded("d") == (score, None, again)
    with pytest.raises(Conflict, match="already settled"):
        small.actions.settle("earth/why", "Second", rubric["scheme"], sources, again)


def test_a_line_deleted_by_accident_and_put_back_costs_nothing(small, scheme):
    small.first.gives("d", ticks=(0, 1))
    small.rewrite_scheme(*scheme[1:])
    assert follow(small) == ["earth/why"]
    small.rewrite_scheme(*scheme)
    assert follow(small) == []
    assert earned(small, "d") == [("Says", 1), ("Mentions", 0.5)]


def test_scores_outlast_a_return_to_prose(small):
    small.first.gives("d", ticks=(0, 1))
    small.rewrite_scheme("Use your judgement.")
    scheme = small.actions.rubric("earth/why")["scheme"]
    small.actions.settle("earth/why", "First", scheme, [], False)
    assert (small.recorded("d")[0], earned(small, "d")) == (1.5, None)
