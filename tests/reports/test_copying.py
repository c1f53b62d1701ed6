"""Every student here is simulated."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import toy
from classroom import configure
from copying import CODE, PROSE, honest, search, trial
from labutils.errors import LabError
from labutils.files import STARTER, write_all
from labutils.grading.master_reader import read_masters
from labutils.reports.copying.finding import find_copying
from labutils.reports.copying.texts import Author, Text, earlier_texts
from labutils.reports.copying.tokens import Reading


@pytest.fixture(scope="module")
def lab():
    return read_masters(STARTER / "source" / "regression")


def by(student, source, is_code=False):
    return Text(Author("classmate", student), "why", source, is_code)


def test_an_honest_class_is_left_alone_and_planted_copies_are_found(lab):
    false, found, _ = trial(lab, 300, seed=0)
    assert false == 0
    assert {name for name in found if not found[name]} <= {
        "a model paragraph, every 4th word changed"
    }


@pytest.mark.parametrize("source", ["the model", "a classmate"])
def test_what_half_the_class_copied_is_still_found(lab, source):
    work = {Author("classmate", name): own for name, own in honest(lab, 60, 0).items()}
    ring = list(work)[:30]
    model = {c.grade_id: c.source for m in lab for c in m.cells if c.role == "answer"}
    work |= dict.fromkeys(ring, model if source == "the model" else work[ring[0]])
    found, _ = search(lab, work)
    assert set().union(*found) - {Author("model")} == set(ring) and len(found) <= len(ring)


def test_what_the_notebook_gave_is_nobodys_own(lab):
    quoted = " ".join(cell.released for cell in lab[0].cells if cell.role == "text")[:3000]
    assert find_copying([by("a", quoted), by("b", quoted.replace("\n", " "))], lab) == []
    assert find_copying([], lab) == []


def test_a_course_with_no_code_or_no_words_can_be_searched(tmp_path):
    for name, cell in {
        "essay": toy.written("why", "So."),
        "code": toy.answer("x", "x = 1"),
    }.items():
        masters = read_masters(toy.make_course(tmp_path / name, {name: {"one": [cell]}}).source)
        assert find_copying([by("a", ""), by("b", "1", True)], masters) == []
        assert len(find_copying([by("a", PROSE[0]), by("b", PROSE[0])], masters)) == 1


def test_passages_are_marked_whatever_their_order_case_or_wrapping(lab):
    first, *rest = PROSE[0].split(". ")
    copy = f"My own start.\r\n{'. '.join(rest).upper()}\n\n{first}."
    (found,) = find_copying([by("a", copy), by("b", PROSE[0]), by("c", PROSE[1])], lab)
    (passage,) = found.passages
    marked = "".join(text for text, is_shared in passage.own if is_shared)
    assert "GARDEN HOSE" in marked and first in marked and "own start" not in marked
    assert "".join(text for text, _ in passage.own) == copy


def test_a_copied_comment_is_found_in_code_that_does_not_parse(lab):
    code = f"def f(:\n    # {PROSE[0]}\n    return '''"
    assert len(find_copying([by("a", code, True), by("b", f'"""{PROSE[0]}"""', True)], lab)) == 1


@settings(max_examples=60)
@given(st.text("ab1_ .#$'\"\n\r\x0cİ中²", max_size=60), st.booleans(), st.booleans())
def test_every_token_has_its_place_in_any_text(source, is_code, as_code):
    reading, text = Reading(as_code, {"a"}, 4), by("a", source, is_code)
    for token, (start, end) in zip(reading.tokens(text), reading.spans(text), strict=True):
        assert token in ("name", source[start:end], source[start:end].lower())


def test_an_earlier_class_is_read_as_it_was_left(marked, lab, tmp_path):
    notebook = toy.notebook([toy.text(PROSE[0]), toy.demo(CODE)])
    resaved = b"\xef\xbb\xbf" + json.dumps(json.loads(notebook), indent=1).encode()
    files = {
        "one/lab (1).ipynb": resaved.replace(b"\n", b"\r\n"),
        "one/lab.ipynb": notebook,
        "one/.ipynb_checkpoints/lab.ipynb": toy.notebook([toy.text(PROSE[1])]),
        "loose.ipynb": toy.notebook([toy.text(PROSE[2])]),
        "two/lab.ipynb": b"{",
    }
    write_all(tmp_path / "last year", files)
    texts = earlier_texts(tmp_path / "last year", lab, marked)
    found = find_copying([*(by(str(n), text) for n, text in enumerate(PROSE)), *texts], lab)
    assert {(each.student, each.other.name) for each in found} == {
        ("0", "last year/one"),
        ("2", "last year/loose.ipynb"),
    }


@pytest.mark.parametrize(
    ("folder", "message"),
    [("absent", "not a folder"), ("docs", "no notebook"), ("submitted", "this class's own")],
)
def test_a_folder_that_is_no_earlier_class_is_refused(marked, folder, message):
    with pytest.raises(LabError, match=message):
        earlier_texts(marked.root / folder, [], marked)


def test_an_earlier_class_is_read_up_to_the_courses_own_limit(marked, tmp_path):
    write_all(tmp_path / "old", {"a.ipynb": toy.notebook([toy.text(PROSE[0])]) + b" " * 2**21})
    assert earlier_texts(tmp_path / "old", [], marked)
    with pytest.raises(LabError, match="no notebook"):
        earlier_texts(tmp_path / "old", [], configure(marked, "c.Limits.notebook_mb = 1"))
