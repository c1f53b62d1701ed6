"""What counts as a match for one returned array."""

import math
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

_OFF_CENTRE = "has the right covariance, but the wrong mean"


class Target:
    """A set of acceptable results, all of one shape."""

    @property
    def shape(self) -> tuple[int, ...]:
        raise NotImplementedError

    def accepts(self, result: Array) -> bool:
        shaped = self.reshape(result)
        with np.errstate(all="ignore"):
            return shaped is not None and bool(self._contains(shaped))

    def credit(self, result: Array) -> float:
        """Return the share of the marks that `result` earns."""
        return float(self.accepts(result))

    def widened(self) -> "Target":
        """Return the target with a margin for luck: where a borderline method may land."""
        return self

    def reshape(self, result: Array) -> Array | None:
        """Return `result` in this shape, if it has it. Numbers and vectors may have spare axes."""
        shape = self.shape
        if result.size == math.prod(shape) and shape[1:] in ((), (1,)):
            return result.reshape(shape) if result.squeeze().ndim < 2 else None
        return result if result.shape == shape else None

    def complaint(self, result: Array) -> str:
        """Say how a finite result of the right shape misses."""
        raise NotImplementedError

    def _contains(self, result: Array) -> bool | np.bool_:
        raise NotImplementedError


@dataclass(frozen=True)
class Close(Target):
    """Each entry is within its own tolerance of `value`."""

    value: Array
    tolerance: Array

    @property
    def shape(self) -> tuple[int, ...]:
        return self.value.shape

    def complaint(self, result: Array) -> str:
        if not self.shape:
            return f"is {result:.6g}, where {self.value:.6g} was expected"
        misses = np.argwhere(~self._near(result))
        at = tuple(misses[0])
        return (
            f"differs in {len(misses)} of {result.size} entries: "
            f"at {misses[0].tolist()} it has {result[at]:.6g}, "
            f"where {self.value[at]:.6g} was expected"
        )

    def _contains(self, result: Array) -> np.bool_:
        return self._near(result).all()

    def widened(self) -> "Close":
        size = np.abs(self.value)
        return Close(self.value, 4 * self.tolerance + 0.02 * (size + size.max(initial=0) / 10))

    def _near(self, result: Array) -> NDArray[np.bool_]:
        return np.abs(result - self.value) <= self.tolerance


@dataclass(frozen=True)
class Sketch(Target):
    """An array known only by its shape and one weighted sum: enough to recognise a mistake by."""

    lengths: list[int]
    digest: float
    tolerance: float

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.lengths)

    @staticmethod
    def digest_of(array: Array) -> float:
        return float(_weights(array.size) @ array.ravel())

    def _contains(self, result: Array) -> bool:
        return abs(self.digest_of(result) - self.digest) <= self.tolerance


@cache
def _weights(size: int) -> Array:
    """Return positive weights with no pattern, so that moving entries changes the sum."""
    return 1 + np.sin(np.arange(size) ** 2.0) / 2


@dataclass(frozen=True)
class Region(Target):
    """A pair of positive numbers whose logarithms lie within a contour around `centre`."""

    centre: Array
    radii: Array  # at evenly spaced angles

    @property
    def shape(self) -> tuple[int, ...]:
        return (2,)

    def complaint(self, result: Array) -> str:
        return (
            f"is ({result[0]:.4g}, {result[1]:.4g}), "
            f"but the peak is near ({self.centre[0]:.4g}, {self.centre[1]:.4g})"
        )

    def widened(self) -> "Region":
        return Region(self.centre, 4 * self.radii)

    def _contains(self, result: Array) -> np.bool_:
        across, up = np.log(result / self.centre)
        angles = np.linspace(0, 2 * np.pi, len(self.radii), endpoint=False)
        reach = np.interp(np.arctan2(up, across), angles, self.radii, period=2 * np.pi)
        return np.hypot(across, up) <= reach


@dataclass(frozen=True)
class Runaway(Target):
    """A pair of numbers, one of which an optimiser has driven towards zero or infinity."""

    @property
    def shape(self) -> tuple[int, ...]:
        return (2,)

    def _contains(self, result: Array) -> bool:
        return bool((result >= 0).all() and (np.abs(np.log(result)) > 15).any())


@dataclass(frozen=True)
class Draws(Target):
    """`count` rows which, centred and whitened, have the moments of standard normal draws.

    Each limit is about six standard errors or more, so any valid sampler passes with any seed.
    """

    mean: Array
    whitener: Array
    kurtosis: float  # Mardia's: p(p + 2) for a Gaussian
    count: int
    leniency: float = 1

    @property
    def shape(self) -> tuple[int, ...]:
        return self.count, len(self.mean)

    def widened(self) -> "Draws":
        return replace(self, leniency=2)

    def complaint(self, result: Array) -> str:
        means = f": its column means are {result.mean(axis=0).round(3)}, not {self.mean.round(3)}"
        return self.flaw(result) + (means if self.flaw(result) == _OFF_CENTRE else "")

    def flaw(self, result: Array) -> str:
        white = (result - self.mean) @ self.whitener
        root, p = np.sqrt(self.count) / self.leniency, len(self.mean)
        if not root * np.abs(np.cov(white.T) - np.eye(p)).max() < 8:
            return "has the wrong covariance"
        if not root * np.abs(white.mean(axis=0)).max() < 6:
            return _OFF_CENTRE
        if not root * abs(kurtosis(white) - self.kurtosis) < 8 * np.sqrt(8 * p * (p + 2)):
            return "has the right mean and covariance, but is not Gaussian in shape"
        return ""

    def _contains(self, result: Array) -> bool:
        return not self.flaw(result)


@dataclass(frozen=True)
class Repeatable(Target):
    """Three samples: two from one seed, which agree, and one from another, which does not."""

    count: int
    p: int

    @property
    def shape(self) -> tuple[int, ...]:
        return 3, self.count, self.p

    def complaint(self, result: Array) -> str:
        same = np.array_equal(result[0], result[1])
        return "is the same for two seeds" if same else "differs between two calls with one seed"

    def _contains(self, result: Array) -> bool:
        return np.array_equal(result[0], result[1]) and not np.array_equal(result[0], result[2])


def kurtosis(rows: Array) -> float:
    """Return the mean fourth power of the rows' distances from their centre, in their own units."""
    centred = rows - rows.mean(axis=0)
    squares = np.sum(centred @ np.linalg.pinv(np.cov(centred.T)) * centred, axis=1)
    return float(np.mean(squares**2))


@dataclass(frozen=True)
class Forecast(Target):
    """Probabilities, judged by how far their expected log score falls short of the truth's.

    `steps` pairs each allowed loss with the credit that it earns, from full credit downwards.
    """

    truth: Array
    steps: list[list[float]]

    @property
    def shape(self) -> tuple[int, ...]:
        return self.truth.shape

    def credit(self, result: Array) -> float:
        shaped = self.reshape(result)
        if shaped is None or not ((shaped >= 0) & (shaped <= 1)).all():
            return 0
        lost = regret(self.truth, shaped)
        return next((credit for allowed, credit in self.steps if lost <= allowed), 0)

    def widened(self) -> "Forecast":
        return Forecast(self.truth, [[self.steps[-1][0], 1]])

    def complaint(self, result: Array) -> str:
        if ((result < 0) | (result > 1)).any():
            return f"ranges from {result.min():.4g} to {result.max():.4g}: not probabilities"
        return (
            f"loses {regret(self.truth, result):.3f} nats of log score per wall against the true "
            f"probabilities, which earns {self.credit(result):.0%} of the marks. Full marks "
            f"allow {self.steps[0][0]:.3f}"
        )

    def _contains(self, result: Array) -> bool:
        return self.credit(result) == 1


def regret(truth: Array, forecast: Array) -> float:
    """Return the mean log score lost by forecasting `forecast` for events of chance `truth`."""
    forecast = np.clip(forecast, 1e-6, 1 - 1e-6)
    lost = truth * np.log(truth / forecast) + (1 - truth) * np.log((1 - truth) / (1 - forecast))
    return float(lost.mean())
