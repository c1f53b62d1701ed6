"""Calls a student's function, which may be unfinished, noisy or wrong."""

import io
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from labkit.checking.selfcheck import unattempted

Array = NDArray[np.float64]
Shape = tuple[int, ...]


class Unready(Exception):
    """A student's function gave nothing to draw. The message says why."""


class Unwritten(Unready):
    """The function, or one that it calls, is still a stub."""


@dataclass(frozen=True)
class Answer:
    """A student's function, made to return finite arrays of a known shape or raise Unready."""

    name: str
    function: Callable[..., Any]

    def number(self, *arguments: Any) -> float:
        return float(self.array(*arguments, shape=()))

    def array(self, *arguments: Any, shape: Shape) -> Array:
        return self._tidy(self._call(arguments), shape)

    def arrays(self, *arguments: Any, shapes: tuple[Shape, ...]) -> list[Array]:
        result = self._call(arguments)
        try:
            parts = list(zip(result, shapes, strict=True))
        except (TypeError, ValueError):
            raise Unready(f"{self.name} should return {len(shapes)} values.") from None
        return [self._tidy(part, shape) for part, shape in parts]

    def _call(self, arguments: tuple[Any, ...]) -> Any:
        # Copies, because an answer may change its arguments in place.
        copies = [each.copy() if isinstance(each, np.ndarray) else each for each in arguments]
        try:
            result = self.function(*copies)
        except NotImplementedError as error:
            name = unattempted(error) or self.name
            raise Unwritten(f"This needs {name}, which is not attempted yet.") from None
        except (Exception, SystemExit) as error:
            raise Unready(f"{self.name} stopped with {type(error).__name__}: {error}") from None
        if result is None:
            raise Unready(f"{self.name} returned nothing. Does it end with a return statement?")
        return result

    def _tidy(self, result: Any, shape: Shape) -> Array:
        try:
            array = np.array(result, dtype=float)
        except (TypeError, ValueError, OverflowError):
            raise Unready(f"{self.name} returned something other than numbers.") from None
        if array.squeeze().shape != tuple(size for size in shape if size != 1):
            wanted = f"shape {shape}" if shape else "one number"
            raise Unready(f"{self.name} returned shape {array.shape} in place of {wanted}.")
        if not np.isfinite(array).all():
            raise Unready(f"{self.name} returned NaN or infinity.")
        return array.reshape(shape)


@contextmanager
def quietly() -> Iterator[None]:
    """Drop prints and warnings, which would be repeated for every call."""
    with ExitStack() as stack:
        stack.enter_context(np.errstate(all="ignore"))
        # JupyterLab answers sliders on a second thread, and keeps its output off the page.
        # Redirecting from there would take the output of a running cell too.
        if threading.current_thread() is threading.main_thread():
            stack.enter_context(redirect_stdout(io.StringIO()))
            stack.enter_context(redirect_stderr(io.StringIO()))
            stack.enter_context(warnings.catch_warnings())
            warnings.simplefilter("ignore")
        yield
