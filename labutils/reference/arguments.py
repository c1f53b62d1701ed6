"""Turning arguments into float arrays, or saying what is wrong with them."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]


def finite(name: str, values: ArrayLike) -> Array:
    array = np.asarray(values, dtype=np.float64)
    if not np.isfinite(array).all():
        raise ValueError(f"{name} contains NaN or infinity")
    return array


def vector(name: str, values: ArrayLike, length: int | None = None) -> Array:
    """Accept a number, a flat array or a column, and return it flat."""
    array = finite(name, values)
    if array.size == 0 or array.shape[1:] not in ((), (1,)):
        raise ValueError(f"{name} must be a flat array or a column, not of shape {array.shape}")
    if length is not None and array.size != length:
        raise ValueError(f"{name} has {array.size} entries where {length} are needed")
    return array.ravel()


def matrix(name: str, values: ArrayLike) -> Array:
    array = finite(name, values)
    if array.ndim != 2 or array.size == 0:
        raise ValueError(f"{name} must be a matrix with entries, not of shape {array.shape}")
    return array


def problem(theta: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    """Return a feature matrix and one target for each of its rows."""
    theta = matrix("theta", theta)
    return theta, vector("y", y, len(theta))


def number(name: str, value: float) -> float:
    array = finite(name, value)
    if array.size != 1:
        raise ValueError(f"{name} must be one number, not of shape {array.shape}")
    return array.item()


def positive(name: str, value: float, *, or_zero: bool = False) -> float:
    value = number(name, value)
    if value < 0 or (value == 0 and not or_zero):
        raise ValueError(f"{name} must be positive{' or zero' if or_zero else ''}, not {value:g}")
    return value


def whole(name: str, value: int, minimum: int) -> int:
    checked = number(name, value)
    if not checked.is_integer() or checked < minimum:
        raise ValueError(f"{name} must be a whole number of at least {minimum}, not {value}")
    return int(checked)
