"""Calls a student's function, which may be unfinished, noisy or wrong."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from labkit.checking import earlier, trials
from labkit.checking.matchers import Array

Shape = tuple[int, ...]


class Unready(Exception):
    """A student's function gave nothing to draw. The message says why."""


class Unwritten(Unready):
    """The function, or one that it calls, is still a stub."""


@dataclass(frozen=True)
class Answer:
    """A student's function, made to return finite arrays of a known shape or raise Unready."""

    name: str
    function: trials.Function

    def number(self, *arguments: Any) -> float:
        return float(self.array(*arguments, shape=()))

    def array(self, *arguments: Any, shape: Shape) -> Array:
        return self.arrays(*arguments, shapes=(shape,))[0]

    def arrays(self, *arguments: Any, shapes: tuple[Shape, ...]) -> list[Array]:
        with earlier.tidying([self.function] if self._needs_tidying else []):
            trial = trials.call(self.function, [arguments], len(shapes))
        if stub := trials.unattempted(trial.error):
            raise Unwritten(f"This needs {stub}, which is not attempted yet.")
        if (error := trial.error) is not None:
            raise Unready(f"{self.name} stopped with {type(error).__name__}: {error}")
        if trial.result is None:
            raise Unready(f"{self.name} returned nothing. Does it end with a return statement?")
        if not trial.parts:
            wanted = f"return {len(shapes)} values, and " if len(shapes) > 1 else "return "
            raise Unready(f"{self.name} should {wanted}nothing other than numbers.")
        return [self._tidy(part, shape) for part, shape in zip(trial.parts, shapes, strict=True)]

    @cached_property
    def _needs_tidying(self) -> bool:
        return earlier.needs_tidying(self.function)

    def _tidy(self, array: Array, shape: Shape) -> Array:
        if array.squeeze().shape != tuple(size for size in shape if size != 1):
            wanted = f"shape {shape}" if shape else "one number"
            raise Unready(f"{self.name} returned shape {array.shape} in place of {wanted}.")
        if not np.isfinite(array).all():
            raise Unready(f"{self.name} returned NaN or infinity.")
        return array.reshape(shape)
