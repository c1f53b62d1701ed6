"""The same case laid out in other ways, to tell a slip with shapes from wrong mathematics."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from labkit.checking.cases import Case, Key

# The vectors that arrive as columns. The others arrive flat, and integers arrive as floats.
Layout = tuple[str, ...]
_MOST_VECTORS = 3


def vectors(key: Key) -> list[str]:
    return [name for name in _real(key) if np.ndim(key.cases[0].arguments[name]) == 1]


def with_columns(key: Key) -> list[Layout]:
    """Return the layouts other than the plain one, the simplest first."""
    names = vectors(key)[:_MOST_VECTORS]
    return [each for size in range(len(names)) for each in combinations(names, size + 1)]


def relaid(case: Case, key: Key, layout: Layout) -> Case | None:
    """Return the case in this layout, or None if that is how it is already."""
    changed = {}
    for name in set(_real(key)) & case.arguments.keys():
        given = np.asarray(case.arguments[name])
        value = given.astype(float)
        if name in vectors(key):
            value = value.reshape((-1, 1) if name in layout else -1)
        if (value.shape, value.dtype) != (given.shape, given.dtype):
            changed[name] = value if value.ndim else float(value)
    return replace(case, arguments=case.arguments | changed) if changed else None


def _real(key: Key) -> list[str]:
    """Return the arguments that are floats in the first case: not sizes, seeds or labels."""
    return [
        name
        for name, value in key.cases[0].arguments.items()
        if isinstance(value, float) or (isinstance(value, np.ndarray) and value.dtype.kind == "f")
    ]
