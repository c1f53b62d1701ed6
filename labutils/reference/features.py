"""Feature matrices: one row for each of n inputs, one column for each of p features."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from labutils.reference.arguments import Array, positive, vector, whole


def polyFeatureGen(x: ArrayLike, p: int) -> Array:
    """Return the (n, p) matrix whose column j is x to the power j, from j = 0."""
    return np.vander(vector("x", x), whole("p", p, 1), increasing=True)


def radialFeatureGen(x: ArrayLike, mu: ArrayLike, s: float) -> Array:
    """Return the (n, p) matrix of Gaussian bumps of width `s` at the p centres `mu`."""
    return np.exp(-0.5 * _offsets(x, mu, s) ** 2)


def sigmoidFeatureGen(x: ArrayLike, mu: ArrayLike, s: float) -> Array:
    """Return the (n, p) matrix of logistic steps of width `s` at the p centres `mu`."""
    return expit(_offsets(x, mu, s))


def periodicFeatureGen(x: ArrayLike, harmonics: int, period: float) -> Array:
    """Return the (n, 1 + 2·harmonics) matrix: ones, then each harmonic's sine and cosine."""
    turns = vector("x", x) / positive("period", period)
    angles = 2 * np.pi * np.outer(turns, np.arange(1, whole("harmonics", harmonics, 0) + 1))
    theta = np.ones((len(angles), 1 + 2 * angles.shape[1]))
    theta[:, 1::2], theta[:, 2::2] = np.sin(angles), np.cos(angles)
    return theta


def _offsets(x: ArrayLike, mu: ArrayLike, s: float) -> Array:
    return np.subtract.outer(vector("x", x), vector("mu", mu)) / positive("s", s)
