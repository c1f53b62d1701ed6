"""How results are compared: each function turns an implementation's result into targets."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from labkit.checking import trials
from labkit.checking.cases import Case
from labkit.checking.matchers import Array, Close, Draws, Region, Repeatable, Target, kurtosis
from labutils.reference.evidence import Evidence

Comparison = Callable[[trials.Function, Case, int], list[Target]]

# Far looser than the rounding of any sound method on these well-conditioned cases, and far
# tighter than any mistake.
_RELATIVE = 1e-4
# Hyperparameters within this many nats of the evidence's peak are as good as the peak.
NATS_ALLOWED = 0.1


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


def near_peak(_: trials.Function, case: Case, __: int) -> list[Target]:
    """Accept any (α, β) whose evidence is within the allowance of the peak."""
    return [peak_region(Evidence(*case.arguments.values()))]


def peak_region(evidence: Evidence) -> Region:
    """Find by bisection, in each of many directions, where the allowance runs out."""
    centre = np.array(evidence.peak())
    floor = evidence.log(*centre) - NATS_ALLOWED
    inside, outside = np.zeros(72), np.full(72, 4.0)
    for _ in range(14):
        middle = (inside + outside) / 2
        within = evidence.log(*contour(Region(centre, middle)).T) > floor
        inside, outside = np.where(within, middle, inside), np.where(within, outside, middle)
    # A little slack, for the straight lines between the directions.
    return Region(centre, 1.02 * outside)


def contour(region: Region) -> Array:
    """Return the (α, β) pairs on the region's edge."""
    angles = np.linspace(0, 2 * np.pi, len(region.radii), endpoint=False)
    return region.centre * np.exp(region.radii * np.array([np.cos(angles), np.sin(angles)])).T


def _close(part: Array, relative: float) -> Close:
    size = np.abs(part)
    return Close(part, np.asarray(relative * (size + size.max(initial=0) / 100)))
