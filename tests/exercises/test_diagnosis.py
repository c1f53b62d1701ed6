"""Mistakes that are in no list get their cause named, alike by `check` and by the grader."""

import functools
import json
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import hints
import labutils
from labkit.checking import cases
from labkit.checking.causes.exceptions import failing_line
from labkit.checking.judging import judge
from labsandbox.wire import describe_error, rebuild_error
from labutils.exercises.definition import Exercise, Mistake, define
from labutils.exercises.inputs import columns, edge, number, plain, points
from labutils.exercises.regression import answers
from labutils.exercises.regression.catalogue import EXERCISES

pytestmark = pytest.mark.slow

PLAIN = answers.sources("plain")


def written(name, *lines):
    return "\n    ".join([PLAIN[name].partition("\n")[0], *lines])


def edited(name, *changes):
    source = PLAIN[name]
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    return source


def across_the_pipe(function, source):
    """Return a stand-in as the grader's is: no code, and exceptions rebuilt from their words."""

    def call(*arguments):
        try:
            return function(*arguments)
        except Exception as error:
            rebuilt = rebuild_error(*describe_error(error))
            rebuilt.student_line = failing_line(error)
        raise rebuilt

    stand_in = functools.partial(call)
    stand_in.__name__, stand_in.source = function.__name__, source
    return stand_in


def diagnosed(source):
    """Return the self-check's verdict, once the grader's is seen to agree with it."""
    name = re.match(r"def (\w+)", source)[1]
    function = hints.defined(name, source)
    exercise = EXERCISES[name]
    public = judge(function, exercise.bare_public_key, exercise.public_signatures)
    hidden = hints.as_graded(exercise, across_the_pipe(function, source))
    assert (hidden.fraction, hidden.hint) == (public.fraction, public.hint)
    return public


POLY, RADIAL, MSE = "polyFeatureGen", "radialFeatureGen", "meanSquaredError"
AS_PRINTED = "return np.exp(-(x - mu)**2 / (2 * s**2))"


@pytest.mark.parametrize(
    ("source", "mistake", "words"),
    [
        (written(RADIAL, AS_PRINTED), "flat input", "shapes differ: (n,) and (p,)"),
        (written(POLY, "return x ** np.arange(p)"), "flat input", "one must be a column"),
        (written(POLY, "return np.zeros(len(x), p)"), "shape not in brackets", "tuple"),
        (edited(MSE, "difference**2", "difference ^ 2"), "^ for a power", "bitwise"),
        (
            edited(RADIAL, "return np.exp", "import math; return math.exp"),
            "math on an array",
            "`math`",
        ),
        (
            edited("ridgeWeights", "theta.T @ theta", "theta @ theta"),
            "shapes do not multiply",
            "a length of p meets one of n",
        ),
        (
            edited("weightPosterior", "theta.shape[1]", "len(y)"),
            "identity of the wrong size",
            "(p, p) and (n, n)",
        ),
        (
            edited("ridgeWeights", "theta.shape[1]", "5"),
            "right on some inputs + shapes do not broadcast",
            "fixed size",
        ),
        (
            edited("logEvidence", "(theta, y, alpha, beta)\n", "(y, theta, alpha, beta)\n"),
            "no such axis",
            "what you pass it",
        ),
    ],
)
def test_an_exception_is_explained_in_the_terms_of_the_case(source, mistake, words):
    verdict = diagnosed(source)
    assert verdict.mistake == mistake
    assert words in verdict.message
    assert f"{verdict.raised}: " in verdict.seen
    assert f"at `{verdict.line}`" in verdict.seen


@pytest.mark.parametrize(
    ("name", "old", "new", "mistake"),
    [
        ("maxLikelihoodWeights", "return ", "return 2 * ", "too large by 2"),
        ("linearPredict", "return ", "return 1 / len(theta) * ", "too small by n"),
        (MSE, "np.mean(", "1 / (len(y) - 1) * np.sum(", "too large by n / (n − 1)"),
        ("logEvidence", "return ", "return beta * ", "too large by `beta`"),
        ("linearPredict", "return ", "return 1 + ", "too high by 1"),
        ("ridgeWeights", "return ", "return -", "sign reversed"),
        (MSE, "return ", "return 1 / ", "reciprocal"),
        (MSE, "np.mean(difference**2)", "difference**2", "not averaged"),
        (MSE, "np.mean(difference**2)", "round(np.mean(difference**2), 2)", "rounded"),
        (POLY, "column_stack", "hstack", "flattened"),
        (POLY, "range(p)", "[1, 0, *range(2, p)]", "columns out of order"),
        (POLY, "range(p)", "range(p - 1)", "last column missing"),
        (POLY, "range(p)", "range(2 * p)", "extra columns"),
        (POLY, "x**j", "x**j * (j < 2)", "columns left at zero"),
        (POLY, "x**j", "(x**j).astype(int)", "cut to integers"),
        ("periodicFeatureGen", "    return", "        return", "returns inside the loop"),
        ("logEvidence", "p * np.log(alpha)", "n * np.log(alpha)", "n for p"),
        ("safeDistance", "sd * norm", "np.sqrt(sd) * norm", "√sd for sd"),
        ("safeDistance", "norm.ppf(confidence)", "1.96", "argument not used"),
    ],
)
def test_a_result_is_explained_by_how_it_differs(name, old, new, mistake):
    assert diagnosed(edited(name, old, new)).mistake == mistake


@pytest.mark.parametrize(
    ("source", "mistakes"),
    [
        (
            edited("gradientDescent", "2 * theta.T", "1 / len(y) * theta.T"),
            "no factor 2 + mean for sum",
        ),
        (
            edited(POLY, "range(p)", "range(1, p + 1)", "column_stack", "array"),
            "powers from 1 + transposed",
        ),
        (
            edited("logEvidence", "p * np.log", "n * np.log", " + alpha * m @ m", ""),
            "prior term missing + n for p",
        ),
        (written(POLY, "return x ** np.arange(1, p + 1)"), "powers from 1 + flat input"),
    ],
)
def test_two_mistakes_at_once_are_both_named(source, mistakes):
    assert diagnosed(source).mistake == mistakes


@pytest.mark.parametrize(
    "source",
    [
        edited(MSE, "np.mean(", "1 / (2 * len(y)) * np.sum("),
        edited("ridgeWeights", "np.eye(theta.shape[1])", "np.diag(np.arange(len(theta.T)) > 0)"),
        edited("ridgeWeights", "penalty *", "len(theta) * penalty *"),
        edited(RADIAL, "return ", "bumps = ") + "\n    return np.c_[np.ones(len(x)), bumps]",
        edited("maximiseEvidence", "tuple(np.exp(best))", "np.exp(best[0]), np.exp(-best[1])"),
    ],
)
def test_another_courses_convention_is_named_as_one(source):
    assert re.search("courses|libraries", diagnosed(source).hint)


def test_an_answer_wrong_only_at_an_edge_is_told_just_that():
    source = edited(POLY, "range(p)", "range(max(p, 2))")
    verdict = diagnosed(source)
    assert (verdict.mistake, verdict.fraction) == ("wrong when p = 1", 0.75)
    assert "where shape (4, 1) was expected" in verdict.seen


def test_wrong_values_are_the_cause_though_a_later_case_raises():
    verdict = diagnosed(written(POLY, "return np.vander(x, p)"))
    assert verdict.mistake == "columns reversed"
    assert "raised" not in verdict.seen
    assert verdict.raised == verdict.line == ""


@pytest.mark.parametrize(
    "source",
    [
        written(POLY, "return np.power(x * 1.0, np.arange(p))"),
        written(POLY, "return np.power(x[:, None] * 1.0, np.arange(p))"),
        written(POLY, "return np.power(x, np.arange(p))"),
        written(POLY, "return np.array([x**j for j in range(p)]).T"),
        written(POLY, "return np.array([np.ravel(x) ** float(j) for j in range(p)])"),
        written(RADIAL, AS_PRINTED.replace("mu", "mu.T")),
        written(MSE, "return np.mean((prediction.reshape(-1, 1) - y) ** 2)"),
        edited("weightedBasis", "np.ravel(w)", "np.ravel(w).astype(theta.dtype)"),
    ],
)
def test_shape_and_integer_slips_cost_a_quarter_between_them(source):
    verdict = diagnosed(source)
    assert verdict.fraction == 0.75
    assert re.search("column|[Ii]nteger", verdict.hint)


def test_wrong_mathematics_earns_nothing_in_any_layout():
    assert diagnosed(written(POLY, "return x * np.arange(p)")).fraction == 0


def decay(t, rate):
    return np.exp(-rate * np.ravel(t))


def decay_cases(rng):
    return [
        plain(t=points(rng, 4), rate=number(rng, 0.3, 0.4)),
        plain(t=points(rng, 7), rate=number(rng, 2.2, 2.8)),
        columns("t", t=points(rng, 5), rate=1.5),
    ]


@pytest.mark.parametrize(
    ("wrong", "mistake"),
    [
        (lambda t, rate: np.exp(-t / rate), "1 / rate for rate"),
        (lambda t, rate: rate * np.exp(-rate * t), "too large by `rate`"),
        (lambda t, rate: 1 - np.exp(-rate * t), "complement"),
        (lambda t, rate: np.exp(-rate * t[:, 0]), "flat input"),
    ],
)
def test_an_instructors_exercise_with_no_listed_mistakes_gets_hints_too(wrong, mistake):
    exercise = Exercise(decay, "week-1", decay_cases, "It falls from 1.")
    (key,) = cases.loads(cases.dumps([exercise.public_key()])).values()
    assert judge(wrong, key).mistake == hints.as_graded(exercise, wrong).mistake == mistake


@pytest.mark.parametrize("name", EXERCISES)
def test_a_hint_never_repeats_what_the_students_process_chose(name):
    def raising(*arguments):
        raise ValueError(f"could not be broadcast together with shapes (7771,) (7772,) {arguments}")

    for function in (raising, lambda *arguments: f"7771 {arguments}"):
        verdict = labutils.mark(name, function, 1).verdict
        assert not re.search(r"\d\d", verdict.hint + verdict.mistake)


NUMBERS = (
    st.floats() | st.integers() | arrays(float, array_shapes(min_dims=0, min_side=0, max_side=4))
)
ANYTHING = st.recursive(
    NUMBERS | st.none() | st.text(max_size=2),
    lambda inner: st.lists(inner, max_size=3) | st.tuples(inner, inner),
    max_leaves=4,
)


@settings(max_examples=150)
@given(name=st.sampled_from(sorted(EXERCISES)), results=st.lists(ANYTHING, min_size=1, max_size=2))
def test_nothing_that_an_answer_returns_upsets_the_diagnosis(name, results):
    def answer(first, *_):
        return results[np.size(first) % len(results)]

    verdict = judge(answer, EXERCISES[name].bare_public_key, EXERCISES[name].public_signatures)
    assert verdict.state == "wrong"
    assert verdict.hint


def test_a_result_that_is_wrong_by_chance_is_given_no_cause():
    rng = np.random.default_rng(0)
    for name in ("logLikelihood", "logEvidence", "safeDistance", "probabilityOfStopping"):
        for _ in range(10):

            def answer(*arguments, right=getattr(labutils, name)):  # noqa: B008
                return right(*arguments) * rng.uniform(0.5, 0.8)

            exercise = EXERCISES[name]
            assert not judge(answer, exercise.bare_public_key, exercise.public_signatures).mistake


@pytest.mark.parametrize("path", sorted(hints.SETS.glob("*.json")), ids=lambda path: path.stem)
def test_the_measured_answers_keep_the_diagnoses_that_were_judged(path):
    for answer in json.loads(path.read_text(encoding="utf-8")):
        if answer.get("label") == "true cause":
            public, _ = hints.diagnose(answer)
            assert public.mistake == answer["labelled"], answer["cause"]


UNTIDY = """
import math

SCALE = math.sqrt(4 - 1)


def above(y, limit, label="größe"):
    '''Return a list of flags.'''
    return [bool(value * SCALE > limit) for value in np.ravel(y)]
"""


def test_an_instructors_exercise_may_return_lists_and_have_only_awkward_cases():
    def awkward_cases(rng):
        return [columns("y", y=points(rng, 9), limit=0.7, label="größe")]

    right = define(UNTIDY, "above")
    exercise = Exercise(right, "week-1", awkward_cases, "Compare each.", answer=UNTIDY)
    key = exercise.public_key()
    assert judge(right, key).state == "right"
    assert judge(lambda *given: np.logical_not(right(*given)), key).mistake == "complement"


def test_a_case_that_costs_nothing_may_come_before_the_others():
    def cases(rng):
        return [plain(x=points(rng, 3)), edge("n = 1", 0, x=np.ones(1)), plain(x=points(rng, 5))]

    answer, slip = "def cube(x):\n    return x**3", Mistake("shifted", "x**3", "(x + 7)**3", "Hm.")
    exercise = Exercise(define(answer, "cube"), "week-1", cases, "", (slip,), answer=answer)
    wrong = define(exercise.source_of(slip), "cube")
    assert judge(wrong, exercise.public_key()).mistake == "shifted"
