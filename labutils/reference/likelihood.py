"""Prediction, error and maximum likelihood. Θ is (n, p), y is (n,) and w is (p,)."""

import numpy as np
from numpy.typing import ArrayLike

from labutils.reference import leastsquares
from labutils.reference.arguments import Array, matrix, positive, problem, vector, whole


def linearPredict(theta: ArrayLike, w: ArrayLike) -> Array:
    """Return the (n,) predictions Θw."""
    theta = matrix("theta", theta)
    return theta @ vector("w", w, theta.shape[1])


def weightedBasis(theta: ArrayLike, w: ArrayLike) -> Array:
    """Return the (n, p) matrix whose column j is column j of Θ times w[j]."""
    theta = matrix("theta", theta)
    return theta * vector("w", w, theta.shape[1])


def meanSquaredError(prediction: ArrayLike, y: ArrayLike) -> float:
    """Return the mean of the squared differences between two vectors."""
    prediction = vector("prediction", prediction)
    return float(np.mean((prediction - vector("y", y, len(prediction))) ** 2))


def logLikelihood(theta: ArrayLike, y: ArrayLike, w: ArrayLike, beta: float) -> float:
    """Return ln p(y | w) under independent Gaussian noise of precision `beta`."""
    theta, y = problem(theta, y)
    beta = positive("beta", beta)
    error = meanSquaredError(linearPredict(theta, w), y)
    return float(len(y) / 2 * (np.log(beta / (2 * np.pi)) - beta * error))


def maxLikelihoodWeights(theta: ArrayLike, y: ArrayLike) -> Array:
    """Return the (p,) weights that minimise ‖y − Θw‖².

    Where Θ is rank-deficient, many weights do: the one of least norm is returned. Rank is judged
    after scaling the columns alike, with a relative cut-off of max(n, p) machine epsilons.
    """
    return leastsquares.solve(*problem(theta, y))


def gradientDescent(theta: ArrayLike, y: ArrayLike, stepSize: float, steps: int) -> Array:
    """Return the (p,) weights after `steps` steps from zero down the gradient 2Θᵀ(Θw − y)."""
    theta, y = problem(theta, y)
    stepSize = positive("stepSize", stepSize)
    w = np.zeros(theta.shape[1])
    for _ in range(whole("steps", steps, 0)):
        w -= 2 * stepSize * (theta.T @ (theta @ w - y))
    return w


def crossValidationError(theta: ArrayLike, y: ArrayLike, folds: ArrayLike) -> float:
    """Return the mean over rows of the squared error when each row's fold is held out."""
    theta, y = problem(theta, y)
    folds = vector("folds", folds, len(y))
    labels = np.unique(folds)
    if len(labels) < 2:
        raise ValueError("folds must name at least two folds")
    prediction = np.empty_like(y)
    for label in labels:
        held = folds == label
        prediction[held] = theta[held] @ leastsquares.solve(theta[~held], y[~held])
    return meanSquaredError(prediction, y)
