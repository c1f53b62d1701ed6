"""Letting a sound function work, whatever form an earlier exercise returns its values in.

An answer may return a vector as a column, and a later one may fairly expect the flat vector that
the docstring promises. Both are right, so the kit flattens between them when it has to.
"""

import functools
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import FunctionType
from typing import Any

from labkit.checking import cases, trials, usable
from labkit.checking.trials import Function
from labkit.notebook.workspace import Workspace


@contextmanager
def tidying(functions: Iterable[Function]) -> Iterator[set[str]]:
    """Make the exercises that these can call return plain numbers, flat vectors and arrays.

    The set that is given gathers the names of those whose results had to be changed.
    """
    changed: set[str] = set()
    swaps = Workspace({})
    for namespace in _namespaces(functions):
        for name, key in cases.stored().items():
            if callable(own := namespace.get(name)):
                swaps.swap(namespace, name, _tidied(own, key, changed))
    try:
        yield changed
    finally:
        swaps.restore()


def needs_tidying(function: Function) -> bool:
    """Whether an answer is right on plain input only when earlier results are tidied."""
    key = cases.stored().get(getattr(function, "__name__", ""))
    if key is None or not calls_others(function) or _passes_first_case(function, key):
        return False
    with tidying([function]):
        return _passes_first_case(function, key)


@contextmanager
def working_together(functions: Iterable[Function]) -> Iterator[None]:
    """Run a block that uses these answers, with tidying if one of them depends on it."""
    with tidying([function for function in functions if needs_tidying(function)]):
        yield


def calls_others(function: Function) -> bool:
    return isinstance(function, FunctionType) and any(
        isinstance(function.__globals__.get(name), FunctionType)
        for name in trials.global_names(function.__code__)
    )


def _passes_first_case(function: Function, key: cases.Key) -> bool:
    return all(trials.run(function, key.cases[0], len(key.parts)).matches(key.expected[0]))


def _namespaces(functions: Iterable[Function]) -> list[dict[str, Any]]:
    """Functions from earlier notebooks have globals of their own."""
    found: dict[int, dict[str, Any]] = {}
    waiting: list[Any] = list(functions)
    while waiting:
        namespace = getattr(waiting.pop(), "__globals__", None)
        if namespace is not None and namespace is not globals() and id(namespace) not in found:
            found[id(namespace)] = namespace
            waiting += [namespace.get(name) for name in cases.stored()]
    return list(found.values())


def _tidied(function: Function, key: cases.Key, changed: set[str]) -> Function:
    forms = [usable.form(key, part) for part in range(len(key.parts))]

    @functools.wraps(function)
    def tidied(*args: Any, **kwargs: Any) -> Any:
        result = function(*args, **kwargs)
        if not (arrays := trials.numeric_parts(result, len(forms))):
            return result
        parts = [
            array
            if form == "matrix"
            else array.squeeze()[()]
            if form == "number"
            else array.ravel()
            for form, array in zip(forms, arrays, strict=True)
        ]
        given = [result] if len(forms) == 1 else result
        for own, part in zip(given, parts, strict=False):
            if type(own) is not type(part) or own.shape != part.shape:
                changed.add(key.name)
        return parts[0] if len(forms) == 1 else tuple(parts)

    return tidied
