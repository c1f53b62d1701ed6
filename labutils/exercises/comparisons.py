"""How results are compared: each function turns an implementation's result into targets."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from labkit.checking import trials
from labkit.checking.cases import Case
from labkit.checking.matchers import Array, Close, Draws, Repeatable, Target, kurtosis

Comparison = Callable[[trials.Function, Case, int], list[Target]]

# Far looser than the rounding of any sound method on these well-conditioned cases, and far
# tighter than any mistake.
_RELATIVE = 1e-4


def close(function: trials.Function, case: Case, count: int) -> list[Target]:
    """Match entry by entry. A function that fails on the case gives no targets."""
    return [_close(part, _RELATIVE) for part in trials.run(function, case, count).parts]


def roughly(function: trials.Function, case: Case, count: int) -> list[Target]:
    """Match to a few per cent, for results that pass through an optimiser."""
    return [_close(part, 0.02) for part in trials.run(function, case, count).parts]


def finely(function: trials.Function, case: Case, count: int) -> list[Target]:
    """Match as closely as two optimisers that have both converged will."""
    return [_close(part, 3e-4) for part in trials.run(function, case, count).parts]


def with_covariances(function: trials.Function, case: Case, count: int) -> list[Target]:
    """As `close`, but judge square matrices in units of their own diagonal, however small."""
    targets: list[Target] = []
    for part in trials.run(function, case, count).parts:
        if part.ndim == 2 and len(part) == part.shape[1]:
            scale = np.sqrt(np.abs(np.diag(part)))
            targets.append(Close(part, _RELATIVE * np.outer(scale, scale)))
        else:
            targets.append(_close(part, _RELATIVE))
    return targets


def gaussian_draws(_: trials.Function, case: Case, __: int) -> list[Target]:
    """Accept any sample from N(mean, A⁻¹)."""
    mean, precision, count, *_seed = case.arguments.values()
    p = len(precision)
    if case.sweep:
        return [Repeatable(count, p)]
    return [Draws(np.ravel(mean).astype(float), np.linalg.cholesky(precision), p * (p + 2), count)]


def similar_draws(function: trials.Function, case: Case, count: int) -> list[Target]:
    """Accept any sample with the moments of a much larger one from `function`."""
    if case.sweep:
        return []
    larger = replace(case, arguments=case.arguments | {"count": 30_000})
    return [
        Draws(
            rows.mean(axis=0),
            np.linalg.cholesky(np.linalg.inv(np.cov(rows.T))).astype(float),
            kurtosis(rows),
            case.arguments["count"],
        )
        for rows in trials.run(function, larger, count).parts
    ]


def _close(part: Array, relative: float) -> Close:
    size = np.abs(part)
    return Close(part, np.asarray(relative * (size + size.max(initial=0) / 100)))
