"""Ridge and lasso: the most probable weights under a Gaussian and a Laplace prior."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import nnls

from labutils.reference import leastsquares
from labutils.reference.arguments import Array, positive, problem


def priorPenalties(sigma: float, tau: float) -> tuple[float, float]:
    """Return the (ridge, lasso) penalties for noise of sd `sigma` and a prior of scale `tau`."""
    sigma, tau = positive("sigma", sigma), positive("tau", tau)
    return (sigma / tau) ** 2, 2 * sigma**2 / tau


def ridgeWeights(theta: ArrayLike, y: ArrayLike, penalty: float) -> Array:
    """Return the (p,) weights that minimise ‖y − Θw‖² + penalty·‖w‖₂²."""
    theta, y = problem(theta, y)
    root, p = np.sqrt(positive("penalty", penalty, or_zero=True)), theta.shape[1]
    # As extra rows, the penalty needs no ΘᵀΘ, which would square the condition number.
    return leastsquares.solve(np.vstack([theta, root * np.eye(p)]), np.append(y, np.zeros(p)))


def lassoWeights(theta: ArrayLike, y: ArrayLike, penalty: float) -> Array:
    """Return (p,) weights that minimise ‖y − Θw‖² + penalty·‖w‖₁, with exact zeros.

    Where Θ is rank-deficient the minimiser may not be unique, and one of them is returned.
    """
    theta, y = problem(theta, y)
    threshold = positive("penalty", penalty, or_zero=True) / 2
    if threshold == 0:
        return leastsquares.solve(theta, y)
    pull = theta.T @ y
    if np.abs(pull).max() <= threshold:
        return np.zeros_like(pull)
    # The dual is a least-distance problem, which non-negative least squares solves in finitely
    # many steps (Lawson and Hanson), so there is no convergence tolerance to choose.
    r, size = np.asarray(np.linalg.qr(theta, mode="r")), np.linalg.norm(y)
    excess = (np.append(pull, -pull) - threshold) / size
    system = np.vstack([np.hstack([-r, r]), excess])
    multipliers = nnls(system, np.append(np.zeros(len(r)), 1), maxiter=100 * len(excess))[0]
    up, down = np.split(multipliers, 2)
    return size * (up - down) / (1 - excess @ multipliers)
