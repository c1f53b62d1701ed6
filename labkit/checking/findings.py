"""How one answer stands. `check`, `progress`, `reuse` and the hand-in all say it in these words."""

import inspect
import re
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile
from types import FunctionType
from typing import Any, Literal

from labkit import messages
from labkit.checking import cases
from labkit.checking.causes.code import Code
from labkit.checking.causes.exceptions import NO_MODULE
from labkit.checking.judging import Verdict, judge
from labkit.checking.trials import Function, global_names
from labkit.notebook.release import release_of

State = Literal["right", "wrong", "slow", "not attempted", "waiting"]
_WORDS: dict[State, tuple[messages.Kind, str]] = {
    "right": ("right", "is right"),
    "wrong": ("wrong", "is not right yet"),
    "slow": ("wrong", "is too slow"),
    "not attempted": ("not attempted", "is not attempted"),
    "waiting": ("not attempted", "is waiting for"),
}


@dataclass(frozen=True)
class Finding:
    """A `waiting` answer cannot be judged until `blocker`, an earlier one it uses, is right."""

    name: str
    state: State
    detail: str = ""
    fraction: float = 0.0
    blocker: "Finding | None" = None
    written_in: str = ""

    @property
    def located(self) -> str:
        key = cases.stored().get(self.name)
        place = self.written_in or (key and key.notebook)
        return f"`{self.name}` (in {place})" if place else f"`{self.name}`"

    @property
    def kind(self) -> messages.Kind:
        return _WORDS[self.state][0]

    @property
    def headline(self) -> str:
        other = f" {self.blocker.located}" if self.blocker else ""
        return f"`{self.name}` {_WORDS[self.state][1]}{other}."

    @property
    def text(self) -> str:
        return f"{self.headline}\n{self.detail}".strip()

    @property
    def as_obstacle(self) -> str:
        """Say to whatever needs this answer why it cannot have it."""
        if self.blocker:
            return self.blocker.as_obstacle
        if self.state == "not attempted":
            return (
                f"This needs {self.located}, which is not attempted yet. "
                "Write it, then run this again."
            )
        return f"This uses {self.located}, which does not pass its own check yet. Mend that first."


def examine(name: str, function: Function | None) -> Finding:
    """Try an answer on its public cases."""
    if function is None:
        return Finding(name, "not attempted")
    key, start = cases.stored()[name], time.perf_counter()
    verdict = judge(function, key)
    if verdict.state == "right":
        return _timed(key, verdict.message, time.perf_counter() - start)
    # An earlier mistake would make this function's own hint misleading.
    if verdict.state == "wrong" or verdict.waiting_for:
        blocker = first_obstacle(_exercises_used(name, function).items())
        if blocker and not _fails_regardless(function, verdict):
            # Marking lends a right version of the blocker, so this may yet earn everything.
            return Finding(name, "waiting", blocker.as_obstacle, 1.0, blocker.blocker or blocker)
        if verdict.waiting_for:
            where = f"It reaches `raise NotImplementedError()` in `{verdict.waiting_for}`."
            return Finding(name, "not attempted", where)
    return Finding(name, verdict.state, verdict.message, verdict.fraction, None, _place(function))


def first_obstacle(functions: Iterable[tuple[str, Function | None]]) -> Finding | None:
    """Return the first of these answers whose results cannot be relied on."""
    found = (examine(name, function) for name, function in functions if name in cases.stored())
    return next((finding for finding in found if finding.state not in ("right", "slow")), None)


def _fails_regardless(function: Function, verdict: Verdict) -> bool:
    """No wrong value from an earlier answer can make a helper or a module go missing."""
    return (
        verdict.raised in ("NameError", *NO_MODULE)
        and bool(verdict.line and verdict.line in Code.of(function).text)
        and not any(f"name '{exercise}'" in verdict.seen for exercise in cases.stored())
    )


def cell_filename(notebook: str, position: int) -> str:
    """Name a saved cell's code so that `_place` can tell which notebook it came from."""
    return f"<{notebook} {position}>"


def _place(function: Function) -> str:
    """A pasted copy can hide the answer that its own notebook holds."""
    function = inspect.unwrap(function)
    if not isinstance(function, FunctionType):
        return ""
    if saved := re.fullmatch(r"<(.+) \d+>", function.__code__.co_filename):
        return saved[1]
    return "this notebook" if function.__globals__ is vars(sys.modules["__main__"]) else ""


def _timed(key: cases.Key, note: str, seconds: float) -> Finding:
    name, release = key.name, release_of(key.notebook)
    if not release or seconds < release.cell_seconds / 3:
        return Finding(name, "right", note, 1.0)
    said = (
        f"Its results are right, but this check took {seconds:.0f} seconds. Marking stops an "
        f"exercise after {release.cell_seconds:g} seconds, and its computer may be slower than "
        "yours. Make it quicker: look for needless loops, or too fine a search."
    )
    is_in_time = seconds < release.cell_seconds
    return Finding(name, "right" if is_in_time else "slow", said, float(is_in_time))


def _exercises_used(name: str, function: Function) -> dict[str, Any]:
    """Return the earlier exercises that `function` names, directly or through helpers."""
    earlier = list(takewhile(lambda other: other != name, cases.stored()))
    found: dict[str, Any] = {}
    pending, seen = [function], set()
    while pending:
        current = inspect.unwrap(pending.pop())
        if not isinstance(current, FunctionType) or current in seen:
            continue
        seen.add(current)
        pending += [value for value in _enclosed(current) if callable(value)]
        for used in global_names(current.__code__) if current.__module__ == "__main__" else ():
            value = current.__globals__.get(used)
            if used in earlier:
                found[used] = value if callable(value) else None
            elif callable(value):
                pending.append(value)
    return {other: found[other] for other in earlier if other in found}


def _enclosed(function: FunctionType) -> Iterable[Any]:
    try:
        return [cell.cell_contents for cell in function.__closure__ or ()]
    except ValueError:  # a variable that was never set
        return []
