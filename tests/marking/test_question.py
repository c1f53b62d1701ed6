import pytest

from classroom import exported, mark_by_hand
from labutils.errors import LabError
from labutils.grading.store import hand_marks
from labutils.marking.question import Conflict
from labutils.marking.similarity import similar_together

UNMARKED = (None, None, True)


def test_identical_answers_are_marked_once_and_no_other_is_touched(small):
    small.first.gives("a", ticks=(0, 2), comment="Good, $x$.")
    assert small.recorded("a") == small.recorded("c") == (1.5, "Good, $x$.", False)
    assert small.recorded("d") == UNMARKED
    assert exported(small.assignment)["c"]["why"] == "1.5"


def test_one_of_several_identical_answers_can_be_marked_alone(small):
    small.first.gives(small.first.sees("c", alone=True), ticks=(0,))
    assert (small.recorded("a"), small.recorded("c")[0]) == (UNMARKED, 1)
    assert len(small.first.sees("a")["ids"]) == 1


def test_a_late_twin_of_a_marked_answer_waits_for_a_person(small):
    small.first.gives("a", ticks=(0,))
    small.resubmit("late", "The axis is tilted.")
    assert small.first.sees("late")["waiting"]
    assert small.recorded("late") == UNMARKED


def test_the_same_words_with_other_pictures_are_not_identical(small):
    for student, data in (("a", "AAAA"), ("c", "BBBB"), ("d", "BBBB")):
        pictures = {"image.png": {"image/png": data}}
        small.resubmit(student, "![](attachment:image.png)", attachments=pictures)
    assert [len(small.first.sees(student)["ids"]) for student in "acd"] == [1, 2, 2]
    assert "base64,AAAA" in small.first.sees("a")["html"]


def test_code_that_a_question_names_is_shown_and_tells_answers_apart(small):
    seen = small.first.on("explain").sees("b")
    assert "return 24" in seen["html"]
    assert len(seen["ids"]) == 1
    assert "return 24" not in small.first.sees("b")["html"]
    assert "return 24" in small.actions.code("earth/why", small.first.sees("b")["ids"][0])["html"]


def test_a_task_shows_the_students_code_and_takes_a_comment(small):
    marker = small.first.on("explore")
    assert "return 24" in marker.sees("b")["html"]
    marker.gives("b", ticks=(0,), comment="Bold.")
    assert small.recorded("b", "explore") == (1, "Bold.", False)
    assert small.recorded("a", "explore") == UNMARKED


def test_a_scheme_in_prose_takes_a_score(small):
    marker = small.first.on("explain")
    assert marker.gives("b", score="1,5")["score"] == 1.5
    for typed in ("2.5", "-1", "nan", "good"):
        with pytest.raises(LabError, match="not a score from 0 to 2"):
            marker.gives("b", score=typed)
    marker.gives("b", score="")
    assert small.recorded("b", "explain") == UNMARKED


def test_text_is_inert_and_unaltered_and_names_are_hidden(small):
    seen = small.first.sees("f")
    assert "=1+1 x[1:]: &lt;script&gt;é&lt;/script&gt;" in seen["html"]
    assert (seen["names"], small.first.sees("f", names=True)["names"]) == ([], ["f"])


def test_blank_and_unreadable_work_is_not_queued(small):
    seen = []
    while answer := small.first.ask():
        seen.append(small.first.gives(answer, ticks=()))
    assert len(seen) == 5
    assert small.recorded("blank") == (None, None, False)
    assert small.recorded("unreadable") == UNMARKED
    assert small.actions.answer("earth/why", "First")["unreadable"] == 1


def test_similar_answers_come_together():
    topics = ["the axis is tilted", "closer to the sun", "ocean currents carry heat"]
    texts = [f"{topic} {n}{k}" for n in range(4) for k, topic in enumerate(topics)]
    ordered = similar_together([*texts, "", "?"])
    assert sorted(ordered) == sorted([*texts, "", "?"])
    for topic in topics:
        places = [place for place, text in enumerate(ordered) if topic in text]
        assert places[-1] - places[0] == 3


@pytest.mark.parametrize("shares", [2, 3])
def test_shares_cover_every_answer_once(small, shares):
    parts = [small.first.everything(share=(n + 1, shares)) for n in range(shares)]
    ids = [row for part in parts for answer in part for row in answer["ids"]]
    assert len(ids) == len(set(ids)) == 7


def test_two_markers_are_given_different_answers(small):
    assert small.first.ask()["ids"] != small.second.ask()["ids"]


def test_nobody_overwrites_a_mark_that_they_have_not_seen(small):
    seen = small.second.sees("d")
    small.first.gives("d", ticks=(0, 1))
    with pytest.raises(Conflict, match=r"First has given it 1\.5"):
        small.second.gives(seen, ticks=(0,))
    assert small.recorded("d")[0] == 1.5
    assert small.second.gives("d", ticks=(0,))["marker"] == "Second"


def test_a_change_sent_twice_counts_once(small):
    seen = small.first.sees("d")
    assert small.first.gives(seen, ticks=(0,)) == small.first.gives(seen, ticks=(0,))
    small.actions.undo("earth/why", "First")
    assert small.recorded("d") == UNMARKED


def test_a_mark_from_formgrader_is_not_overwritten_unseen(small):
    seen = small.first.sees("a")
    mark_by_hand(small.assignment, "c", "earth", "why", 0.25)
    with pytest.raises(Conflict, match=r"formgrader has given it 0\.25"):
        small.first.gives(seen, ticks=(0,))
    assert (small.recorded("a"), small.recorded("c")[0]) == (UNMARKED, 0.25)


def test_a_mark_that_formgrader_replaced_is_remembered(small):
    small.first.gives("d", ticks=(0,))
    mark_by_hand(small.assignment, "d", "earth", "why", 2)
    seen = small.first.sees("d")
    assert (seen["score"], seen["ticks"], seen["marker"]) == (2, None, "")
    assert (seen["replaced"]["ticks"], seen["replaced"]["marker"]) == ((0,), "First")


def test_a_regrade_keeps_marks_and_queues_only_changed_answers(small):
    small.first.gives("a", ticks=(0,), comment="Yes.")
    seen = small.first.sees("c", alone=True)
    small.resubmit("a", "The axis is tilted.", hours=1)
    small.resubmit("c", "It is magic.")
    assert (small.recorded("a"), small.recorded("c")) == ((1, "Yes.", False), (1, "Yes.", True))
    with pytest.raises(Conflict, match="answer has changed"):
        small.first.gives(seen, ticks=(0, 1))
    assert small.first.gives("c", comment="Hm.")["waiting"]
    assert not small.first.gives("c", ticks=(0,))["waiting"]


def test_undo_goes_back_step_by_step_and_spares_other_markers_work(small):
    small.second.gives("d", ticks=(1,))
    small.first.gives("d", ticks=(0,), comment="No.")
    small.first.gives("b", ticks=())
    small.second.gives("b", ticks=(2,))
    assert "Not undone. Second has" in small.actions.undo("earth/why", "First")["message"]
    assert small.actions.undo("earth/why", "First")["message"] == "Undone."
    assert (small.recorded("b")[0], small.recorded("d")) == (0.5, (0.5, None, False))
    assert small.first.sees("d")["marker"] == "Second"
    with pytest.raises(LabError, match="nothing to undo"):
        small.actions.undo("earth/why", "First")


def test_a_failure_half_way_through_a_save_leaves_nothing(small, monkeypatch):
    monkeypatch.setattr(hand_marks, "astuple", None)  # used last, for the history
    with pytest.raises(TypeError):
        small.first.gives("d", ticks=(0,), comment="Yes.")
    assert small.recorded("d") == UNMARKED


def test_each_markers_mean(small):
    small.first.gives("a", ticks=(0,))
    small.first.gives("d", score="0.25")
    small.second.gives("b", ticks=())
    small.second.gives("d", comment="A comment does not make the mark mine.")
    mark_by_hand(small.assignment, "e", "earth", "why", 2)
    why = small.actions.progress()["questions"][0]
    assert why["means"] == {"First": (3, 0.75), "Second": (1, 0), "(formgrader)": (1, 2)}
    assert why["waiting"] == 2
