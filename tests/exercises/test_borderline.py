"""An honest answer that passes `check` passes the hidden cases, however narrowly it passed."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import optimize, stats
from sklearn.linear_model import Lasso

import labutils
from labkit.checking.judging import judge
from labutils.exercises import definition
from labutils.exercises.regression.catalogue import EXERCISES
from labutils.reference.evidence import Evidence


def assert_the_check_keeps_its_word(name, family):
    """The family must straddle the check's limit, or the test would show nothing."""
    exercise = EXERCISES[name]
    passing = [f for f in family if judge(f, exercise.bare_public_key).state == "right"]
    assert 0 < len(passing) < len(family)
    for seed in range(3):
        # The promise must not rest on one lucky set of hidden values.
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(definition, "_HIDDEN_SEED", definition._HIDDEN_SEED + seed)
            fresh = replace(exercise)
            assert [labutils.mark(fresh, f, 1) for f in passing] == [1] * len(passing)


def to_a_grid(function, step):
    def rounded(*arguments):
        result = function(*arguments)
        if isinstance(result, tuple):
            return tuple(np.round(part / step) * step for part in result)
        return np.round(result / step) * step

    return rounded


@pytest.mark.parametrize("name", EXERCISES)
def test_rounded_results(name):
    steps = [30, 3, 1, 0.3, 0.1, 0.03, *10.0 ** -np.arange(2, 7, 0.5), 1e-12, 1e-15]
    assert_the_check_keeps_its_word(name, [to_a_grid(getattr(labutils, name), s) for s in steps])


def test_a_little_jitter_on_the_diagonal():
    family = [
        lambda theta, y, jitter=jitter: labutils.ridgeWeights(theta, y, jitter)
        for jitter in np.logspace(-7, -1, 25)
    ]
    assert_the_check_keeps_its_word("maxLikelihoodWeights", family)


def test_an_optimiser_in_place_of_the_normal_equations():
    def searching(tolerance):
        def weights(theta, y, penalty):
            def loss(w):
                return np.sum((np.ravel(y) - theta @ w) ** 2) + penalty * w @ w

            return optimize.minimize(loss, np.zeros(theta.shape[1]), tol=tolerance).x

        return weights

    assert_the_check_keeps_its_word("ridgeWeights", [searching(t) for t in np.logspace(-4, 1, 8)])


def test_a_lasso_that_stops_early():
    def stopping(tolerance):
        def weights(theta, y, penalty):
            model = Lasso(penalty / (2 * len(y)), fit_intercept=False, tol=tolerance)
            return model.fit(theta, np.ravel(y)).coef_

        return weights

    assert_the_check_keeps_its_word("lassoWeights", [stopping(t) for t in np.logspace(-8, -2, 9)])


def test_a_grid_search_for_the_evidence():
    def on_a_grid(points):
        def maximise(theta, y):
            alpha, beta = np.meshgrid(*[np.logspace(-3, 2, points)] * 2)
            best = np.argmax(Evidence(theta, y).log(alpha, beta))
            return alpha.flat[best], beta.flat[best]

        return maximise

    assert_the_check_keeps_its_word("maximiseEvidence", [on_a_grid(n) for n in range(20, 101, 4)])


def test_a_probability_found_by_simulation():
    def simulating(count):
        def probability(speed, distance, query, wall):
            stops = stats.norm(*labutils.stoppingPredictive(speed, distance, query))
            return np.mean(stops.rvs(count, random_state=count) < wall)

        return probability

    family = [simulating(int(count)) for count in np.logspace(2, 4.5, 14)]
    assert_the_check_keeps_its_word("probabilityOfStopping", family)
