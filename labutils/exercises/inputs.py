"""Building blocks for cases: well-conditioned, lopsided, and never with n = p."""

from typing import Any

import numpy as np
from numpy.random import Generator

from labkit.checking.cases import Case
from labkit.checking.matchers import Array


def points(rng: Generator, n: int, low: float = -1.2, high: float = 1.9) -> Array:
    """Return n unsorted values, one from each of n equal stretches of the range."""
    return (low + (high - low) * (rng.permutation(n) + rng.uniform(0.1, 0.9, n)) / n).round(2)


def number(rng: Generator, low: float, high: float) -> float:
    return round(float(rng.uniform(low, high)), 2)


def integers(rng: Generator, *shape: int) -> Any:
    """Return non-zero integers of either sign."""
    return rng.integers(1, 7, shape) * rng.choice([-1, 1, 1], shape)


def features(rng: Generator, n: int, p: int) -> Array:
    """Return a matrix with a constant column, then columns that are somewhat correlated."""
    theta = rng.normal(0.3, 1, (n, p)) + 0.5 * rng.normal(size=(n, 1))
    theta[:, 0] = 1
    return theta.round(2)


def problem(rng: Generator, n: int, p: int, noise: float = 0.5) -> dict[str, Any]:
    """Return `theta`, and `y` with a clear linear signal."""
    theta = features(rng, n, p)
    w = rng.uniform(1.5, 4, p) * rng.choice([-1, 1], p)
    return {"theta": theta, "y": (theta @ w + rng.normal(0, noise, n)).round(2)}


def integer_problem(rng: Generator, n: int, p: int) -> dict[str, Any]:
    theta = integers(rng, n, p)
    return {"theta": theta, "y": theta @ integers(rng, p) + integers(rng, n)}


def precision(rng: Generator, p: int) -> Array:
    """Return a precision matrix whose weights are strongly correlated and unequally sure."""
    root = np.tril(rng.uniform(0.8, 1.4, (p, p))) * np.linspace(1.5, 2.5, p)
    return (root @ root.T).round(2)


def plain(**arguments: Any) -> Case:
    return Case(arguments)


def edge(when: str, cost: float = 0.25, **arguments: Any) -> Case:
    """Return a case at the edge of what is allowed. At no cost, only `check` tries it."""
    hint = (
        f"Your function is right except when {when}. Look for something that assumes more, such "
        "as a fixed index, or a `squeeze` that drops an axis of length 1."
    )
    return Case(arguments, f"wrong when {when}", hint, cost=cost)


def whole(**arguments: Any) -> Case:
    hint = (
        "Your function is right for floats but not for integers: an integer array drops the "
        "fraction from what is stored in it, and can overflow. Convert the arguments to float."
    )
    return Case(arguments, "integer input", hint)


def columns(names: str, **arguments: Any) -> Case:
    """Return a case in which the vectors listed in `names` arrive as columns."""
    shaped = {name: arguments[name].reshape(-1, 1) for name in names.split()}
    hint = (
        "Your function is right for flat vectors but not for columns of shape (n, 1). Flatten each "
        "vector argument first, and keep the result."
    )
    return Case(arguments | shaped, "column input", hint)
