"""Every right answer earns full marks; every known mistake loses some and gets its own hint."""

import importlib
import itertools

import numpy as np
import pytest
from scipy import optimize

import hints
import labutils
from labkit.checking import cases, trials
from labkit.checking.judging import judge
from labutils.exercises.definition import define
from labutils.exercises.regression import answers
from labutils.exercises.regression.catalogue import EXERCISES

MISTAKES = [(exercise, m) for exercise in EXERCISES.values() for m in exercise.mistakes]


@pytest.fixture(scope="module")
def public():
    """The public keys, as they come back from the file that students get."""
    return cases.loads(cases.dumps([exercise.public_key() for exercise in EXERCISES.values()]))


@pytest.fixture
def both(public):
    return lambda name, fn: (judge(fn, public[name]), hints.as_graded(EXERCISES[name], fn))


def in_style(style):
    return importlib.import_module(f"labutils.exercises.regression.answers.{style}")


def test_the_catalogue_is_whole():
    assert set(EXERCISES) == set(labutils.reference.__all__)
    assert len(EXERCISES) == 23
    assert len(MISTAKES) >= 70
    assert not any(exercise.bare_public_key.any_form for exercise in EXERCISES.values())
    for exercise in EXERCISES.values():
        hints = [mistake.hint for mistake in exercise.mistakes]
        assert len(set(hints)) == len(hints) > 0


@pytest.mark.parametrize("style", answers.STYLES)
@pytest.mark.parametrize("name", EXERCISES)
def test_right_answers_get_full_marks(both, name, style):
    alone = define(answers.sources(style)[name], name)
    for function in (getattr(in_style(style), name), alone, getattr(labutils, name)):
        for verdict in both(name, function):
            assert (verdict.state, verdict.fraction) == ("right", 1), verdict.message


@pytest.mark.parametrize(
    ("exercise", "mistake"), MISTAKES, ids=[f"{e.name}-{m.name}" for e, m in MISTAKES]
)
def test_each_mistake_loses_points_and_gets_its_own_hint(both, exercise, mistake):
    # Among a student's own functions, where the stored signature was made among the reference's.
    namespace = dict(vars(in_style("plain")))
    exec(exercise.source_of(mistake), namespace)
    for verdict in both(exercise.name, namespace[exercise.name]):
        assert verdict.fraction < 1
        assert (verdict.mistake, verdict.hint) == (mistake.name, mistake.hint), verdict.seen


@pytest.mark.parametrize("name", EXERCISES)
def test_blank_and_memorised_answers_get_nothing(public, name):
    def blank(*_):
        raise NotImplementedError

    assert labutils.mark(name, blank, 5).verdict.state == "not attempted"
    assert labutils.mark(name, blank, 5) == 0

    calls = [
        (*case.arguments.values(), *more)
        for case in public[name].cases
        for more in case.sweep or [[]]
    ]
    memorised = itertools.cycle([getattr(labutils, name)(*call) for call in calls])
    assert judge(lambda *_: next(memorised), public[name]).state == "right"
    memorised = itertools.cycle([getattr(labutils, name)(*call) for call in calls])
    assert labutils.mark(name, lambda *_: next(memorised), 5) == 0


@pytest.mark.parametrize(
    ("body", "mistake"),
    [
        ("print(np.vander(x.ravel(), p, True))", "no return value"),
        ("return np.vander(inputs, p, True)", "notebook variable"),
        ("return np.vander(xs, p, True)", "undefined name"),
        ("return np.vander(x.ravel(), p, True).T", "transposed"),
        ("return np.full((len(x), p), np.nan)", "not a number"),
        ("return np.vander(1.0 * x, p, True)", "column input"),
        ("return 'matrix'", "text returned"),
    ],
)
def test_mistakes_that_any_exercise_can_suffer(both, body, mistake):
    source = f"inputs = np.arange(3.0)\ndef polyFeatureGen(x, p):\n    {body}"
    for verdict in both("polyFeatureGen", define(source, "polyFeatureGen")):
        assert (verdict.state, verdict.mistake) == ("wrong", mistake)


@pytest.mark.parametrize(
    ("name", "old", "new", "mistake"),
    [
        (
            "crossValidationError",
            "in np.unique(folds)",
            "in range(max(folds) + 1)",
            "fold labels assumed",
        ),
        ("drawWeights", "default_rng(seed)", "default_rng(0)", "seed ignored"),
        ("drawWeights", "default_rng(seed)", "default_rng()", "seed ignored"),
    ],
)
def test_a_slip_that_shows_only_on_awkward_input_costs_half(both, name, old, new, mistake):
    for verdict in both(name, define(answers.sources("plain")[name].replace(old, new), name)):
        assert (verdict.fraction, verdict.mistake) == (0.5, mistake)


def test_a_result_wrapped_in_a_tuple_is_pointed_out(both):
    for verdict in both("maxLikelihoodWeights", np.linalg.lstsq):
        assert verdict.mistake == "extra results"


def test_parts_earn_their_share():
    def covariance(*arguments):
        mean, precision = labutils.weightPosterior(*arguments)
        return mean, np.linalg.inv(precision)

    assert labutils.mark("weightPosterior", covariance, 6) == 3
    assert repr(labutils.mark("weightPosterior", labutils.weightPosterior, 6)) == "6.0"


def test_an_answer_that_changes_its_arguments_harms_nobody():
    def in_place(theta, w):
        result = theta @ np.ravel(w)
        theta *= 0
        return result

    assert labutils.mark("linearPredict", in_place, 1) == 1
    assert labutils.mark("linearPredict", labutils.linearPredict, 1) == 1


def test_a_tiny_covariance_is_not_mistaken_for_zero():
    def rounded(*arguments):
        mean, latent, observed = labutils.predictiveDistribution(*arguments)
        return mean, latent.round(7), observed

    assert labutils.mark("predictiveDistribution", rounded, 6) == 4


def test_every_matrix_in_a_case_is_well_conditioned(public):
    for exercise in EXERCISES.values():
        for case in exercise.hidden_key.cases + public[exercise.name].cases:
            for name in {"theta", "A"} & set(case.arguments):
                assert np.linalg.cond(case.arguments[name]) < 1e3


def test_right_samplers_pass_with_any_seed():
    key = EXERCISES["drawWeights"].hidden_key
    for seed in range(150):
        sampler = lambda m, A, n, s, by=seed: labutils.drawWeights(m, A, n, s + 1000 * by)  # noqa: E731
        assert judge(sampler, key).state == "right"


def off_peak(nats, angle):
    """Return an optimiser that stops `nats` short of the peak, in one direction."""

    def maximise(theta, y):
        peak = np.array(labutils.maximiseEvidence(theta, y))
        height = labutils.logEvidence(theta, y, *peak)

        def at(distance):
            return peak * np.exp(distance * np.array([np.cos(angle), np.sin(angle)]))

        def gap(distance):
            return height - nats - labutils.logEvidence(theta, y, *at(distance))

        return at(optimize.brentq(gap, 0, 3))

    return maximise


@pytest.mark.parametrize("angle", np.arange(0.1, 6.3, 0.45))
def test_any_optimiser_within_a_tenth_of_a_nat_passes_here_and_downstream(both, angle):
    assert labutils.mark("maximiseEvidence", off_peak(0.12, angle), 1) == 0
    namespace = dict(vars(in_style("plain")), maximiseEvidence=off_peak(0.099, angle))
    downstream = ["stoppingPredictive", "probabilityOfStopping", "safeDistance"]
    for name in downstream:
        exec(answers.sources("plain")[name], namespace)
    for name in ["maximiseEvidence", *downstream]:
        assert [verdict.state for verdict in both(name, namespace[name])] == ["right"] * 2


@pytest.mark.parametrize("method", ["Nelder-Mead", "Powell", "BFGS"])
@pytest.mark.parametrize("start", [(0, 0), (1, 1), (-3, 0), (-5, -2), (-1, 2)])
def test_usual_searches_find_the_one_peak(both, method, start):
    plain = in_style("plain")

    def maximiseEvidence(theta, y):
        def loss(logs):
            return -plain.logEvidence(theta, y, *np.exp(logs))

        return np.exp(optimize.minimize(loss, start, method=method).x)

    namespace = dict(vars(plain), maximiseEvidence=maximiseEvidence)
    exec(answers.sources("plain")["stoppingPredictive"], namespace)
    for name in ("maximiseEvidence", "stoppingPredictive"):
        assert [verdict.state for verdict in both(name, namespace[name])] == ["right"] * 2


def test_exit_in_an_answer_is_a_failure_not_the_end():
    def leaves(*_):
        raise SystemExit

    case = EXERCISES["linearPredict"].hidden_key.cases[0]
    assert isinstance(trials.run(leaves, case, 1).error, SystemExit)


def test_a_sweep_is_tried_whole_only_in_layouts_that_change_its_result():
    calls = []

    def only_for_columns(speed, distance, *query):
        calls.append(query)
        return labutils.myStoppingCdf(speed, distance, *query) if np.ndim(distance) == 2 else 0.5

    assert labutils.mark("myStoppingCdf", only_for_columns, 4) == 3
    # Twelve walls, as given and in the two layouts with such a column, and a probe of all three.
    assert len(calls) == 3 * 12 + 3
