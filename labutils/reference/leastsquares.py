"""Least squares to the limit of float64."""

import numpy as np
from scipy.linalg import solve_triangular

from labutils.reference.arguments import Array

_REFINEMENTS = 3


def solve(theta: Array, y: Array) -> Array:
    """Minimise ‖y − Θw‖², with the shortest such w where there are many."""
    # Scaling by powers of two evens out the columns without rounding them.
    scale = np.ldexp(1.0, -np.frexp(np.abs(theta).max(axis=0))[1])
    scaled = theta * scale
    q, r = np.linalg.qr(scaled)
    left, singular, right = np.linalg.svd(r, full_matrices=False)
    kept = singular > singular[0] * max(theta.shape) * np.finfo(float).eps
    if kept.sum() == theta.shape[1]:
        return scale * _refine(scaled, y, q, r)
    w = scale * (right[kept].T @ (left[:, kept].T @ (q.T @ y) / singular[kept]))
    row_space = np.linalg.qr((right[kept] / scale).T)[0]
    return row_space @ (row_space.T @ w)


def _refine(theta: Array, y: Array, q: Array, r: Array) -> Array:
    """Björck's refinement, which corrects the weights and the residual together."""
    w = solve_triangular(r, q.T @ y)
    residual = y - theta @ w
    for _ in range(_REFINEMENTS):
        misfit = _sum(np.vstack([y, -residual, *_product(theta.T, -w[:, None])]))
        slope = _sum(np.vstack(_product(theta, -residual[:, None])))
        step = q.T @ misfit - solve_triangular(r, slope, trans="T")
        w = w + solve_triangular(r, step)
        residual = residual + misfit - q @ step
    return w


def _product(a: Array, b: Array) -> tuple[Array, Array]:
    """Return a·b and its rounding error (Dekker)."""
    (a_high, a_low), (b_high, b_low) = _split(a), _split(b)
    product = a * b
    return product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low


def _split(a: Array) -> tuple[Array, Array]:
    shifted = a * (2.0**27 + 1)
    high = shifted - (shifted - a)
    return high, a - high


def _sum(terms: Array) -> Array:
    """Add the rows in pairs, keeping each rounding error (Knuth): twice float64's precision."""
    lost = np.zeros(terms.shape[1])
    while len(terms) > 1:
        half = len(terms) // 2
        a, b = terms[:half], terms[half : 2 * half]
        total = a + b
        from_b = total - a
        lost += ((a - (total - from_b)) + (b - from_b)).sum(axis=0)
        terms = np.vstack([total, terms[2 * half :]])
    return terms[0] + lost
