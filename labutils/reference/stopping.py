"""Stopping distances, from n measured stops: `speed` and `distance` are (n,)."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from labutils.reference.arguments import Array, number, positive, vector
from labutils.reference.evidence import maximiseEvidence
from labutils.reference.features import polyFeatureGen
from labutils.reference.posterior import predictiveDistribution, weightPosterior


def stoppingPredictive(
    speed: ArrayLike, distance: ArrayLike, querySpeed: float
) -> tuple[float, float]:
    """Return the (mean, sd) of a new stop: p = 3 in speed / max(speed), α and β by evidence."""
    theta, distance, query = quadratic_problem(speed, distance, querySpeed)
    return predict_one(theta, distance, query, *maximiseEvidence(theta, distance))


def probabilityOfStopping(
    speed: ArrayLike, distance: ArrayLike, querySpeed: float, wall: float
) -> float:
    """Return P(distance < wall) under `stoppingPredictive`."""
    mean, sd = stoppingPredictive(speed, distance, querySpeed)
    return float(ndtr((number("wall", wall) - mean) / sd))


def safeDistance(
    speed: ArrayLike, distance: ArrayLike, querySpeed: float, confidence: float
) -> float:
    """Return the distance within which a new stop ends with probability `confidence`."""
    if not 0 < number("confidence", confidence) < 1:
        raise ValueError(f"confidence must be between 0 and 1, not {confidence}")
    mean, sd = stoppingPredictive(speed, distance, querySpeed)
    return float(mean + sd * ndtri(confidence))


def myStoppingCdf(speed: ArrayLike, distance: ArrayLike, querySpeed: float, wall: float) -> float:
    """Return P(distance < wall) from the same model fitted to √distance, which evens the noise."""
    distance = vector("distance", distance)
    if (distance < 0).any():
        raise ValueError("distance must not be negative")
    if number("wall", wall) <= 0:
        return 0.0
    return probabilityOfStopping(speed, np.sqrt(distance), querySpeed, np.sqrt(wall))


def quadratic_problem(
    speed: ArrayLike, distance: ArrayLike, querySpeed: float
) -> tuple[Array, Array, Array]:
    """Return the specified model's features, targets and one-row query."""
    speed = vector("speed", speed)
    fastest = positive("max(speed)", speed.max())
    return (
        polyFeatureGen(speed / fastest, 3),
        vector("distance", distance, len(speed)),
        polyFeatureGen(number("querySpeed", querySpeed) / fastest, 3),
    )


def predict_one(
    theta: Array, y: Array, query: Array, alpha: float, beta: float
) -> tuple[float, float]:
    """Return the mean and sd of a new observation at a one-row query."""
    mean, _, variance = predictiveDistribution(query, *weightPosterior(theta, y, alpha, beta), beta)
    return mean.item(), np.sqrt(variance).item()
