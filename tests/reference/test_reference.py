"""The reference against exact arithmetic, scikit-learn, SciPy and its own identities."""

import tracemalloc

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from sklearn import linear_model, model_selection

import labutils as lab

POSITIVE = st.floats(0.02, 50)


@st.composite
def problems(draw, tall=True):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    p = draw(st.integers(1, 6))
    theta = rng.normal(size=(draw(st.integers(3 * p + 6 if tall else 1, 30)), p))
    return theta, theta @ rng.uniform(1, 3, p) + rng.normal(0, 0.5, len(theta))


def exact_weights(theta, y):
    with mpmath.workdps(120):
        matrix = mpmath.matrix(theta.tolist())
        solved = mpmath.lu_solve(matrix.T * matrix, matrix.T * mpmath.matrix(y.tolist()))
        return np.array([float(value) for value in solved])


@pytest.mark.parametrize(
    ("low", "high", "p", "noise"),
    [
        (-9, -3, 11, 0.003),
        (0, 20, 6, 1e7),
        (1e5, 3e6, 3, 1e-4),
        (1947, 1962, 4, 300),
        (0, 10, 10, 1),
    ],
)
def test_least_squares_is_exact_to_rounding_where_numpy_is_not(low, high, p, noise):
    rng = np.random.default_rng(p)
    theta = lab.polyFeatureGen(rng.uniform(low, high, 60), p)
    y = theta @ (1 / np.abs(theta).max(axis=0)) + rng.normal(0, noise, 60)
    exact = exact_weights(theta, y)
    assert_allclose(lab.maxLikelihoodWeights(theta, y), exact, rtol=1e-14)
    assert np.abs(np.linalg.lstsq(theta, y, rcond=None)[0] / exact - 1).max() > 1e-13


@given(problems(tall=False), st.booleans())
def test_rank_deficient_features_give_the_shortest_weights(problem, repeat_a_column):
    theta, y = problem
    if repeat_a_column:
        theta = np.column_stack([theta, 3 * theta[:, 0], np.zeros(len(y))])
    assert_allclose(lab.maxLikelihoodWeights(theta, y), np.linalg.pinv(theta, 1e-12) @ y, atol=1e-8)


@given(problems(tall=False), POSITIVE, POSITIVE)
def test_ridge_is_the_posterior_mean(problem, sigma, tau):
    theta, y = problem
    mean, precision = lab.weightPosterior(theta, y, tau**-2, sigma**-2)
    penalty = lab.priorPenalties(sigma, tau)[0]
    assert_allclose(lab.ridgeWeights(theta, y, penalty), mean, atol=1e-9)
    assert_allclose(precision @ mean, theta.T @ y / sigma**2, rtol=1e-7, atol=1e-7)
    oracle = linear_model.Ridge(penalty, fit_intercept=False, solver="svd").fit(theta, y)
    assert_allclose(mean, oracle.coef_, atol=1e-7)


@given(problems(tall=False), POSITIVE)
def test_lasso_meets_its_optimality_conditions(problem, penalty):
    theta, y = problem
    w = lab.lassoWeights(theta, y, penalty)
    pull = 2 * theta.T @ (y - theta @ w)
    assert_allclose(pull[w != 0], penalty * np.sign(w[w != 0]), rtol=1e-6)
    assert (np.abs(pull[w == 0]) <= penalty * (1 + 1e-6)).all()


@settings(max_examples=25)
@given(problems(), POSITIVE)
def test_lasso_evidence_and_validation_agree_with_scikit_learn(problem, penalty):
    theta, y = problem
    lasso = linear_model.Lasso(
        penalty / (2 * len(y)), fit_intercept=False, tol=1e-13, max_iter=10**5
    )
    assert_allclose(lab.lassoWeights(theta, y, penalty), lasso.fit(theta, y).coef_, atol=1e-7)

    flat = dict.fromkeys(["alpha_1", "alpha_2", "lambda_1", "lambda_2"], 0)
    bayes = linear_model.BayesianRidge(fit_intercept=False, tol=1e-12, **flat).fit(theta, y)
    assert_allclose(lab.maximiseEvidence(theta, y), (bayes.lambda_, bayes.alpha_), rtol=1e-4)

    folds = np.arange(len(y)) % 4
    held_out = model_selection.cross_val_predict(
        linear_model.LinearRegression(fit_intercept=False),
        theta,
        y,
        cv=model_selection.PredefinedSplit(folds),
    )
    assert_allclose(lab.crossValidationError(theta, y, folds), np.mean((held_out - y) ** 2))


@given(problems(tall=False), POSITIVE, POSITIVE)
def test_evidence_and_likelihood_are_gaussian_densities(problem, alpha, beta):
    theta, y = problem
    marginal = stats.multivariate_normal(cov=theta @ theta.T / alpha + np.eye(len(y)) / beta)
    assert_allclose(lab.logEvidence(theta, y, alpha, beta), marginal.logpdf(y), rtol=1e-8)
    w = np.ones(theta.shape[1])
    density = stats.norm(theta @ w, beta**-0.5).logpdf(y).sum()
    assert_allclose(lab.logLikelihood(theta, y, w, beta), density, rtol=1e-10)


@given(problems(), POSITIVE, POSITIVE)
def test_the_predictive_is_a_ratio_of_evidences(problem, alpha, beta):
    theta, y = problem
    posterior = lab.weightPosterior(theta[3:], y[3:], alpha, beta)
    mean, latent, observed = lab.predictiveDistribution(theta[:3], *posterior, beta)
    gain = lab.logEvidence(theta, y, alpha, beta) - lab.logEvidence(theta[3:], y[3:], alpha, beta)
    assert_allclose(stats.multivariate_normal(mean, observed).logpdf(y[:3]), gain, atol=1e-7)
    assert_allclose(observed - latent, np.eye(3) / beta, atol=1e-12)


@settings(max_examples=20)
@given(problems())
def test_descent_reaches_the_closed_form(problem):
    theta, y = problem
    step = 0.5 / np.linalg.norm(theta, 2) ** 2
    w = lab.gradientDescent(theta, y, step, 1500)
    assert_allclose(w, lab.maxLikelihoodWeights(theta, y), atol=1e-6)
    assert_allclose(lab.weightedBasis(theta, w).sum(axis=1), lab.linearPredict(theta, w))


def test_the_higher_of_two_evidence_peaks_is_found():
    theta = lab.polyFeatureGen([10, 30, 50, 70, 90], 2)
    y = [13, 21, 23, 32, 36]
    grid = [
        lab.logEvidence(theta, y, a, b)
        for a in np.logspace(-4, 3, 40)
        for b in np.logspace(-3, 1, 40)
    ]
    assert lab.logEvidence(theta, y, *lab.maximiseEvidence(theta, y)) >= max(grid)


@given(st.floats(0.001, 0.999), st.floats(4, 30))
def test_safe_distance_inverts_the_probability(confidence, query):
    speed = np.arange(4, 26)
    distance = 0.2 * speed**2 + np.random.default_rng(0).normal(10, 3, len(speed))
    wall = lab.safeDistance(speed, distance, query, confidence)
    assert_allclose(lab.probabilityOfStopping(speed, distance, query, wall), confidence)


def test_a_large_problem_needs_no_n_by_n_matrix():
    rng = np.random.default_rng(0)
    theta, w = rng.normal(size=(100_000, 20)), rng.normal(size=20)
    y = theta @ w + rng.normal(0, 0.5, len(theta))
    tracemalloc.start()
    alpha, beta = lab.maximiseEvidence(theta, y)
    fits = [lab.weightPosterior(theta, y, alpha, beta)[0], lab.lassoWeights(theta, y, 1)]
    error = lab.crossValidationError(theta, y, np.arange(len(y)) % 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_allclose(fits, [w, w], atol=0.01)
    assert_allclose([beta, error], [4, 0.25], rtol=0.02)
    assert peak < 20 * theta.nbytes


EYE = np.eye(2)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (
            lab.polyFeatureGen,
            (EYE, 2),
            r"x must be a flat array or a column, not of shape \(2, 2\)",
        ),
        (lab.polyFeatureGen, ([1], 2.5), "p must be a whole number"),
        (lab.linearPredict, (EYE, [1, 2, 3]), "w has 3 entries where 2"),
        (lab.maxLikelihoodWeights, ([1, 2], [1, 2]), "theta must be a matrix"),
        (lab.maxLikelihoodWeights, (EYE, [1, np.nan]), "y contains NaN"),
        (lab.radialFeatureGen, ([1], [1], 0), "s must be positive"),
        (lab.weightPosterior, (EYE, [1, 2], -1, 1), "alpha must be positive"),
        (lab.logEvidence, (EYE, [1, 2], 1, 0), "beta must be positive"),
        (lab.drawWeights, ([0, 0], -EYE, 3, 0), "positive definite"),
        (lab.crossValidationError, (EYE, [1, 2], [0, 0]), "at least two folds"),
        (lab.safeDistance, ([1, 2], [1, 2], 1, 95), "between 0 and 1"),
    ],
)
def test_bad_arguments_are_named(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)
