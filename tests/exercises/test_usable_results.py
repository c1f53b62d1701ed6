"""`check` passes only what later cells can use, and never blames a later answer for an earlier."""

import numpy as np
import pytest

import hints
import labutils
from labkit.checking import cases, earlier
from labkit.checking.judging import judge
from labkit.explore.student import Answer
from labutils.exercises.regression import answers
from labutils.exercises.regression.catalogue import EXERCISES

KEYS = {name: exercise.bare_public_key for name, exercise in EXERCISES.items()}


@pytest.fixture(autouse=True)
def in_the_students_kit(monkeypatch):
    monkeypatch.setattr(cases, "stored", lambda: KEYS)


def ending_in(name, change):
    return lambda *arguments: change(getattr(labutils, name)(*arguments))


@pytest.mark.parametrize(
    ("name", "change", "words"),
    [
        ("polyFeatureGen", np.ndarray.tolist, "`list`"),
        ("polyFeatureGen", np.asmatrix, "`matrix`"),
        ("polyFeatureGen", lambda a: a.astype(object), "`object`"),
        ("linearPredict", lambda a: a[None], "shape (1, 3)"),
        ("meanSquaredError", np.atleast_1d, "a plain number"),
        ("maxLikelihoodWeights", np.squeeze, "shape ()"),
        ("weightPosterior", iter, "a tuple"),
        ("maximiseEvidence", lambda pair: np.reshape(pair, (2, 1)), "two plain numbers"),
        ("myStoppingCdf", np.atleast_2d, "a plain number"),
    ],
)
@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_an_unusable_form_is_refused_by_check_and_costs_no_marks(name, change, words):
    verdict = judge(ending_in(name, change), KEYS[name])
    assert (verdict.state, verdict.mistake) == ("wrong", "return type")
    assert words in verdict.hint
    assert labutils.mark(name, ending_in(name, change), 4).verdict.state == "right"


def test_changing_an_argument_is_refused():
    def meanSquaredError(prediction, y):
        y = y.ravel()
        y -= prediction.ravel()
        return np.mean(y**2)

    assert "changes `y` in place" in judge(meanSquaredError, KEYS["meanSquaredError"]).hint


def test_an_answer_that_fails_on_one_query_point_is_refused_before_notebook_3_needs_it():
    def squeezing(query, *rest):
        return labutils.predictiveDistribution(np.squeeze(query), *rest)

    verdict = judge(squeezing, KEYS["predictiveDistribution"])
    assert verdict.mistake == "wrong when there is one query point"
    assert labutils.mark("predictiveDistribution", squeezing, 6) == 6


def notebook(linear_predict):
    """Return a `logLikelihood` that expects a flat prediction, and its notebook's names."""
    source = f"def linearPredict(theta, w):\n    return {linear_predict}"
    names = hints.defined("linearPredict", source).__globals__
    return names["logLikelihood"], names


@pytest.mark.parametrize(
    "result",
    ["theta @ w", "(theta @ w).reshape(-1, 1)", "np.asmatrix(theta) @ w.reshape(-1, 1)"],
)
def test_a_sound_function_is_right_whatever_form_an_earlier_one_returns(result):
    later, names = notebook(result)
    before = dict(names)
    verdict = judge(later, KEYS["logLikelihood"])
    assert verdict.state == "right"
    assert "`linearPredict`" in verdict.seen
    assert names == before


def test_it_then_works_in_cells_and_explorers_too():
    later, _ = notebook("(theta @ w).reshape(-1, 1)")
    arguments = KEYS["logLikelihood"].cases[1].arguments.values()
    right = pytest.approx(labutils.logLikelihood(*arguments))
    assert later(*arguments) != right
    with earlier.working_together([later]):
        assert later(*arguments) == right
    assert Answer("logLikelihood", later).number(*arguments) == right


def test_a_function_that_counts_on_a_column_keeps_it():
    later, names = notebook("(theta @ w).reshape(-1, 1)")
    exec(
        answers.sources("plain")["logLikelihood"].replace("np.ravel(y)", "y.reshape(-1, 1)"), names
    )
    later = names["logLikelihood"]
    assert judge(later, KEYS["logLikelihood"]).message == ""
    assert not earlier.needs_tidying(later)


def test_a_later_functions_own_mistake_is_still_named():
    _, names = notebook("(theta @ w).reshape(-1, 1)")
    exec(answers.sources("plain")["logLikelihood"].replace("np.sum", "np.mean"), names)
    exercise = EXERCISES["logLikelihood"]
    verdict = judge(names["logLikelihood"], exercise.bare_public_key, exercise.public_signatures)
    assert verdict.mistake == "mean for sum"
