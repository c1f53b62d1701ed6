"""`check`, `needs` and `progress`: what a student sees of the self-check."""

import inspect
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import takewhile
from typing import Any

from labkit import messages, mode
from labkit.checking import cases, diagnosis
from labkit.checking.judging import Verdict, judge
from labkit.checking.trials import Function, global_names, unattempted

__all__ = ["check", "first_unready", "headline", "needs", "progress", "unattempted", "verdicts"]


def check(function: Function) -> None:
    """Try an answer on the public cases: it is not attempted, right, or earns a hint."""
    if mode.grading():
        return
    if not callable(function):
        messages.show(
            "wrong",
            "`check` needs the function itself, with no brackets after its name.\n"
            "If you have given that name to a variable, rename it and run your answer again.",
        )
        return
    name = _exercise_name(function, _callers_globals())
    key = cases.stored().get(name)
    if key is None:
        where = "" if cases.stored() else " Use the labkit folder that came with the notebooks."
        messages.show("info", f"There is no self-check for `{name}` here.{where}")
        return
    verdict = judge(function, key)
    # An earlier mistake would make this function's own hint misleading.
    upstream = verdict.state == "wrong" and first_unready(_exercises_called(function))
    text = f"{headline(name, verdict)}\n{upstream or verdict.message}".strip()
    messages.show(verdict.state, text)
    if mode.validating() and verdict.state != "right":
        raise AssertionError(text)


@contextmanager
def needs(*functions: Function) -> Iterator[None]:
    """Run a block that uses these answers; if one is not ready, say so and show no traceback."""
    try:
        yield
    except Exception as error:
        stub = unattempted(error)
        reason = first_unready(functions) or (stub and _not_written(stub))
        if not reason:
            raise
        detail = "" if stub else f"\nThe cell stopped with {diagnosis.error_line(error)}"
        messages.show("not attempted" if stub else "wrong", reason + detail)
    else:
        if reason := first_unready(functions):
            messages.show("info", reason)


def first_unready(functions: Iterable[Function]) -> str | None:
    """Return a sentence about the first function that is unattempted or fails its self-check."""
    if mode.grading():
        return None
    for function in functions:
        key = cases.stored().get(getattr(function, "__name__", ""))
        if key is None:
            continue
        verdict = judge(function, key)
        if verdict.state == "not attempted":
            return _not_written(verdict.waiting_for or key.name)
        if verdict.state == "wrong":
            return first_unready(_exercises_called(function)) or (
                f"This uses {_located(key.name)}, which does not pass its own check yet. "
                "Mend that first."
            )
    return None


def headline(name: str, verdict: Verdict) -> str:
    if verdict.waiting_for:
        return f"`{name}` is waiting for {_located(verdict.waiting_for)}."
    return f"`{name}` is {'not right yet' if verdict.state == 'wrong' else verdict.state}."


def verdicts(namespace: dict[str, Any], notebook: str) -> dict[str, Verdict]:
    """Judge every exercise of one notebook, as `namespace` defines them."""
    undefined = Verdict("not attempted", seen="It is not defined: run its cell.")
    return {
        name: judge(namespace[name], key) if name in namespace else undefined
        for name, key in cases.stored().items()
        if key.notebook == notebook
    }


def progress() -> None:
    """Show how each exercise in this notebook stands."""
    namespace = _callers_globals()
    # Earlier notebooks' functions are present too, so this notebook is the last one seen.
    seen = [key.notebook for name, key in cases.stored().items() if name in namespace]
    if mode.grading() or not seen:
        return
    results = verdicts(namespace, max(seen))
    right = sum(verdict.state == "right" for verdict in results.values())
    lines = [
        f"{right} of {len(results)} exercises are right.",
        *(f"{messages.sign(v.state)} {headline(name, v)}" for name, v in results.items()),
        "The written answers are marked by a person. Remember to save the notebook.",
    ]
    messages.show("right" if right == len(results) else "info", "\n".join(lines))


def _not_written(name: str) -> str:
    return (
        f"This needs {_located(name)}, which is not attempted yet. Write it, then run this again."
    )


def _located(name: str) -> str:
    key = cases.stored().get(name)
    return f"`{name}` (in {key.notebook})" if key else f"`{name}`"


def _exercises_called(function: Function) -> list[Function]:
    """Return the earlier exercises' functions that `function` names."""
    if not hasattr(function, "__code__"):
        return []
    named, namespace = global_names(function.__code__), function.__globals__
    earlier = takewhile(lambda name: name != function.__name__, cases.stored())
    return [namespace[name] for name in earlier if name in named and name in namespace]


def _exercise_name(function: Function, namespace: dict[str, Any]) -> str:
    """A lambda or an alias has another `__name__`, so look for what the notebook calls it."""
    names = [name for name in cases.stored() if namespace.get(name) is function]
    return names[0] if names else getattr(function, "__name__", "this function")


def _callers_globals() -> dict[str, Any]:
    return inspect.stack(context=0)[2].frame.f_globals
