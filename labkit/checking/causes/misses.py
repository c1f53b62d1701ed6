"""What can be told from the way in which a sample, a peak or a forecast misses its target."""

from collections.abc import Iterator
from statistics import NormalDist

import numpy as np

from labkit.checking.causes.evidence import Cause
from labkit.checking.matchers import Array, Close, Draws, Forecast, Region, Target, kurtosis


def explain(misses: list[tuple[Target, Array]]) -> Cause | None:
    """Return the first thing that is true of every miss. Each is finite, and of the right shape."""
    first, *others = (list(_signs(*miss)) for miss in misses)
    return next((cause for cause in first if all(cause in other for other in others)), None)


def _signs(target: Target, result: Array) -> Iterator[Cause]:
    match target:
        case Forecast():
            yield from _of_forecast(target.truth, result)
        case Draws():
            yield from _of_draws(target, result)
        case Region():
            yield from _of_peak(target, result)
        case Close() if not target.shape and 0 < target.value < 1:
            yield from _of_probability(result)


def _of_probability(result: Array) -> Iterator[Cause]:
    if min(abs(result), abs(result - 1)) < 1e-5:
        yield Cause(
            "0 or 1",
            "Your result is as good as 0 or 1, where it should lie well between them. If it is a "
            "probability, what you pass to the distribution is far out of scale: check your "
            "brackets, the order of the arguments, and the size of the spread.",
        )


def _of_draws(target: Draws, draws: Array) -> Iterator[Cause]:
    p = len(target.mean)
    if not np.ptp(draws, axis=0).any():
        yield Cause(
            "draws all alike",
            "All your draws are the same. Make the generator once, and draw afresh for each row.",
        )
    if not np.isfinite(np.corrcoef(draws.T)).all():
        return
    if np.linalg.matrix_rank(np.corrcoef(draws.T), 1e-9) < p:
        yield Cause(
            "one random number per draw",
            "Your draws all lie along one line. Each entry of a draw needs its own random number.",
        )
    if abs(kurtosis(draws) / target.kurtosis - 1) > 0.15:
        yield Cause(
            "not Gaussian",
            "Your draws are not Gaussian in shape. `random` and `rand` give uniform numbers.",
        )
    spread = np.cov(((draws - target.mean) @ target.whitener).T)
    scale = np.trace(spread) / p
    if abs(scale - 1) > 0.2 and np.allclose(spread / scale, np.eye(p), atol=0.12):
        yield Cause("spread rescaled", "Your covariance is wrong by one constant factor.")
    if abs(np.corrcoef(draws.T) - np.eye(p)).max() < 0.1:
        yield Cause(
            "uncorrelated draws",
            "The entries of your draws are independent. They should be correlated, which takes a "
            "matrix product with the whole matrix, not just its diagonal.",
        )
    yield Cause("wrong distribution", f"Your sample {target.flaw(draws)}.")


def _of_peak(target: Region, pair: Array) -> Iterator[Cause]:
    if (pair == 1).all() or not pair.any():
        yield Cause(
            "search did not move",
            "This is your starting point. The function that you minimise must depend on its "
            "argument, and you must return what the search finds.",
        )
    if (abs(pair) > 1e4 * target.centre).any() or (pair < -15).any():
        yield Cause(
            "search ran off",
            "Your search has run off towards an extreme. Check that what you minimise is the "
            "negative of what you want to be largest.",
        )
    if (pair <= 0).any():
        yield Cause(
            "not positive",
            "Both numbers must be positive. Search over their logarithms, then convert back.",
        )
    steps = np.array([20 * np.log10(pair), 20 * np.log(pair), 1000 * pair])
    if np.isclose(steps, steps.round(), rtol=0, atol=1e-7).all(axis=1).any():
        yield Cause(
            "grid or bound",
            "Your numbers are round ones, from a grid or a bound, and the peak lies elsewhere. "
            "Let an optimiser find it.",
        )
    if (pair == 1).any():
        yield Cause(
            "one number not searched",
            "One of your numbers never leaves its starting value. Both must be searched over, and "
            "the function that you minimise must depend on both.",
        )
    if pair[0] == pair[1]:
        yield Cause("one number twice", "Your two numbers are equal. Each needs its own unknown.")
    if target.widened().accepts(pair):
        yield Cause(
            "near the peak",
            "You stop near the peak, but not near enough. The search is too coarse or ends too "
            "soon, or you maximise something a little different.",
        )


def _of_forecast(truth: Array, forecast: Array) -> Iterator[Cause]:
    if ((forecast < 0) | (forecast > 1)).any():
        yield Cause("not probabilities", "Your results are not all between 0 and 1.")
    if np.ptp(forecast) < 0.05:
        yield Cause(
            "same forecast everywhere",
            "Your probability hardly changes from one threshold to another. The threshold, the "
            "query and the data must all be in the same units, with the same transform.",
        )
    # On this scale, a forecast with the right centre and spread is a line of slope 1 through 0.
    true, given = np.vectorize(NormalDist().inv_cdf)(np.clip([truth, forecast], 1e-9, 1 - 1e-9))
    middle, tails = forecast[abs(true) < 0.5], forecast[abs(true) > 2]
    if middle.size and tails.size and middle.mean() > 3 * tails.mean():
        yield Cause(
            "pdf for cdf",
            "Your results rise and then fall, like a density. A probability is an area under it.",
        )
    slope, centre = np.polyfit(true, given, 1)
    if np.corrcoef(true, given)[0, 1] < -0.7:
        yield Cause("wrong tail", "Your probabilities fall as the threshold grows: the wrong tail.")
    if len(np.unique(forecast.round(3))) <= 2 or (slope > 1.6 and abs(centre) < slope):
        yield Cause(
            "too sure",
            "Your probabilities jump too quickly from low to high: your spread is too small. It "
            "should be the sd of a new observation, noise included, and not a variance.",
        )
    if np.corrcoef(true, given)[0, 1] > 0.8 and slope < 0.6:
        yield Cause(
            "too unsure",
            "Your probabilities stay too near ½: your spread is too large. A curve that cannot "
            "follow the data inflates it. So does a variance, or an sd on the wrong scale.",
        )
    if forecast.max() < 0.8 and np.corrcoef(true, given)[0, 1] > 0.3 and forecast.min() < 0.05:
        yield Cause(
            "never near 1",
            "Your probability stays well below 1 even for the farthest threshold. Either your "
            "curve is far too high, or you scale the probability: only densities need a factor "
            "for a transform.",
        )
    if abs(given[abs(true) < 0.5]).mean() > 0.7:
        yield Cause(
            "off centre",
            "At a threshold in the middle of the data, your probability is far from ½. Check that "
            "the curve can follow the data, and that the query and the threshold get the same "
            "treatment as the data.",
        )
