"""Calling a student's function on one case, and seeing what it does."""

import contextlib
import copy
import dis
import io
import threading
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from types import CodeType
from typing import Any

import numpy as np

from labkit.checking.cases import Case
from labkit.checking.matchers import Array, Target

Function = Callable[..., Any]


@dataclass(frozen=True)
class Trial:
    """`parts` is empty unless `result` has the expected number of numeric parts."""

    result: Any
    parts: list[Array]
    error: BaseException | None
    printed: str
    # The positions of the arguments that the function changed in place.
    changed: list[int]

    def matches(self, targets: list[Target]) -> list[bool]:
        """Return, for each target, whether the corresponding part meets it."""
        if len(self.parts) != len(targets):
            return [False] * len(targets)
        return [target.accepts(part) for target, part in zip(targets, self.parts, strict=True)]


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Ignore warnings, even where the notebook has asked Python or NumPy to raise them."""
    with contextlib.ExitStack() as stack:
        stack.enter_context(np.errstate(all="ignore"))
        if _on_main_thread():
            stack.enter_context(warnings.catch_warnings(action="ignore"))
        yield


def call(function: Function, calls: Iterable[Sequence[Any]], part_count: int) -> Trial:
    """Call `function` on each list of arguments, and stack the results if there are several."""
    result, error, printed = None, None, io.StringIO()
    changed: list[int] = []

    def once(arguments: Sequence[Any]) -> Any:
        # Copies, because an answer may change its arguments in place.
        copies = [copy.deepcopy(argument) for argument in arguments]
        returned = function(*copies)
        changed.extend(
            position
            for position, (before, after) in enumerate(zip(arguments, copies, strict=True))
            if isinstance(before, np.ndarray)
            and (before.shape, before.tobytes()) != (after.shape, after.tobytes())
        )
        return returned

    with contextlib.ExitStack() as stack:
        stack.enter_context(quietly())
        if _on_main_thread():
            stack.enter_context(contextlib.redirect_stdout(printed))
            stack.enter_context(contextlib.redirect_stderr(printed))
        try:
            results = [once(arguments) for arguments in calls]
            result = results if len(results) > 1 and results[0] is not None else results[0]
        except (Exception, SystemExit) as caught:
            error = caught
        parts = numeric_parts(result, part_count)
    return Trial(result, parts, error, printed.getvalue(), changed)


def run(function: Function, case: Case, part_count: int) -> Trial:
    calls = ([*case.arguments.values(), *more] for more in case.sweep or [[]])
    return call(function, calls, part_count)


def unattempted(error: BaseException | None) -> str | None:
    """Return the name of the function whose stub raised `error`, if a stub did."""
    if not isinstance(error, NotImplementedError):
        return None
    return traceback.extract_tb(error.__traceback__)[-1].name


def borrowed_variables(function: Function) -> list[str]:
    """Return the notebook's data variables that `function` reads, constants in capitals apart."""
    if not hasattr(function, "__code__"):
        # The grader's stand-ins have no code, and bring the answer with them.
        return getattr(function, "borrowed_variables", [])

    def is_data(name: str) -> bool:
        value = function.__globals__.get(name)
        is_constant = name.isupper() and len(name) > 1
        return isinstance(value, np.ndarray | int | float | list) and not is_constant

    return sorted(global_names(function.__code__, is_data))


def global_names(code: CodeType, wanted: Callable[[str], bool] = bool) -> set[str]:
    # `co_names` holds attributes too, but it is much quicker than reading the instructions.
    if names := set(filter(wanted, code.co_names)):
        names &= {s.argval for s in dis.get_instructions(code) if s.opname == "LOAD_GLOBAL"}
    inner = (global_names(c, wanted) for c in code.co_consts if isinstance(c, CodeType))
    return names.union(*inner)


def _on_main_thread() -> bool:
    # JupyterLab answers sliders on a second thread, and keeps its output off the page. Streams and
    # warning filters belong to the process: changing them there would disturb a running cell.
    return threading.current_thread() is threading.main_thread()


def numeric_parts(result: Any, count: int) -> list[Array]:
    """Return a result as `count` arrays of floats, or as none if it cannot be read so."""
    try:
        parts = [result] if count == 1 else list(result)
        arrays = [np.real_if_close(np.asarray(part)) for part in parts if part is not None]
        if len(parts) == len(arrays) == count and all(a.dtype.kind in "biufO" for a in arrays):
            return [array.astype(np.float64) for array in arrays]
    except (TypeError, ValueError, OverflowError):
        pass
    return []
