"""Keeping the sliders from maximising the evidence again at every move."""

from collections.abc import Callable
from types import FunctionType
from typing import Any

from labkit.remembering import remembering

OPTIMISER = "maximiseEvidence"


def fitting_once(function: Callable[..., Any]) -> Callable[..., Any]:
    """Return a copy of `function` that maximises the evidence only once for each data set.

    Asking about a new speed or wall refits the same data. The copy, and the notebook's functions
    that it calls, get a namespace of their own, so nothing in the notebook changes.
    """
    if not isinstance(function, FunctionType) or not callable(function.__globals__.get(OPTIMISER)):
        return function
    notebook = function.__globals__
    namespace = dict(notebook)
    for name, value in list(namespace.items()):
        if isinstance(value, FunctionType) and value.__globals__ is notebook:
            namespace[name] = _moved(value, namespace)
    namespace[OPTIMISER] = remembering(notebook[OPTIMISER])
    return _moved(function, namespace)


def _moved(function: FunctionType, namespace: dict[str, Any]) -> FunctionType:
    moved = FunctionType(
        function.__code__, namespace, function.__name__, function.__defaults__, function.__closure__
    )
    moved.__kwdefaults__, moved.__dict__ = function.__kwdefaults__, function.__dict__
    return moved
