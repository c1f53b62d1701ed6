"""The Gaussian posterior over p weights, with mean `mean` and precision matrix `A`."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import solve_triangular

from labutils.reference.arguments import Array, matrix, positive, problem, vector, whole
from labutils.reference.likelihood import linearPredict
from labutils.reference.penalties import ridgeWeights


def weightPosterior(
    theta: ArrayLike, y: ArrayLike, alpha: float, beta: float
) -> tuple[Array, Array]:
    """Return the (p,) mean and the (p, p) precision A = βΘᵀΘ + αI."""
    theta, y = problem(theta, y)
    alpha, beta = positive("alpha", alpha), positive("beta", beta)
    precision = beta * (theta.T @ theta) + alpha * np.eye(theta.shape[1])
    return ridgeWeights(theta, y, alpha / beta), precision


def predictiveDistribution(
    thetaQuery: ArrayLike, mean: ArrayLike, A: ArrayLike, beta: float
) -> tuple[Array, Array, Array]:
    """Return, for m query rows, the (m,) mean and the (m, m) latent and observation covariances."""
    query = matrix("thetaQuery", thetaQuery)
    mean = vector("mean", mean, query.shape[1])
    whitened = solve_triangular(_lower_factor(A, len(mean)), query.T, lower=True)
    latent = whitened.T @ whitened
    return linearPredict(query, mean), latent, latent + np.eye(len(query)) / positive("beta", beta)


def drawWeights(mean: ArrayLike, A: ArrayLike, count: int, seed: int) -> Array:
    """Return (count, p) draws from N(mean, A⁻¹); the same seed gives the same draws."""
    mean = vector("mean", mean)
    standard = np.random.default_rng(seed).standard_normal((len(mean), whole("count", count, 1)))
    return mean + solve_triangular(_lower_factor(A, len(mean)), standard, lower=True, trans="T").T


def _lower_factor(A: ArrayLike, p: int) -> Array:
    A = matrix("A", A)
    if A.shape != (p, p):
        raise ValueError(f"A must be of shape {(p, p)} to match mean, not {A.shape}")
    if np.abs(A - A.T).max() > 1e-8 * np.abs(A).max():
        raise ValueError("A must be symmetric")
    try:
        return np.linalg.cholesky(A).astype(np.float64)
    except np.linalg.LinAlgError:
        raise ValueError("A must be positive definite") from None
