"""Whether right values come in a form that the later cells and exercises can use."""

from typing import Any

import numpy as np

from labkit.checking.cases import Key
from labkit.checking.causes.evidence import Cause
from labkit.checking.matchers import Region
from labkit.checking.trials import Trial

_FORMS = {
    "number": "a plain number. `.item()` takes the number out of an array with one entry",
    "pair": "two plain numbers, in a tuple",
    "vector": "a plain NumPy array of ordinary floats, flat or as a column",
    "matrix": "a plain NumPy array of ordinary floats with two axes, even where one has length 1",
}


def form(key: Key, part: int) -> str:
    """Return what a part is. A matrix may have one column in some cases, but not in all."""
    targets = [row[part] for row in key.expected]
    if isinstance(targets[0], Region):
        return "pair"
    if key.cases[0].sweep or not targets[0].shape:
        return "number" if len(targets[0].shape) < 2 else "matrix"
    return "matrix" if any(t.shape[1:] not in ((), (1,)) for t in targets) else "vector"


def changed_argument(key: Key, run: Trial, index: int) -> Cause | None:
    if not run.changed:
        return None
    return Cause(
        "argument changed",
        f"Your function changes `{list(key.cases[index].arguments)[run.changed[0]]}` in place, "
        "which would spoil the data for the cells below. `-=`, `*=` and storing into an array all "
        "change the caller's copy: make a new array.",
    )


def obstacle(key: Key, run: Trial, index: int) -> Cause | None:
    """Return what would break a later cell, in a trial whose values are right."""
    if changed := changed_argument(key, run, index):
        return changed
    result = run.result[0] if key.cases[index].sweep else run.result
    if len(key.parts) > 1 and not isinstance(result, tuple | list | np.ndarray):
        return Cause("return type", "The values are right, but the cells below need a tuple.")
    for part, value in enumerate(result if len(key.parts) > 1 else [result]):
        if not _has_form(value, wanted := form(key, part)):
            return Cause(
                "return type",
                f"The values are right, but your {key.parts[part]} is {_words(value)}. The cells "
                f"below need {_FORMS[wanted]}.",
            )
    return None


def _has_form(value: Any, wanted: str) -> bool:
    if wanted == "pair":
        listed = type(value) in (tuple, list, np.ndarray) and len(value) == 2
        return listed and all(_has_form(item, "number") for item in value)
    if isinstance(value, int | float | np.integer):
        return wanted == "number"
    if type(value) is not np.ndarray or not _is_ordinary(value):
        return False
    if wanted == "vector":
        return value.ndim > 0 and value.shape[1:] in ((), (1,))
    return value.ndim == 0 if wanted == "number" else value.ndim >= 2


def _is_ordinary(array: Any) -> bool:
    # Shorter floats are too coarse for later fits, and NumPy's linear algebra refuses longer ones.
    return bool(array.dtype == np.float64 or array.dtype.kind == "i")


def _words(value: Any) -> str:
    if type(value) is not np.ndarray:
        return f"of type `{type(value).__name__}`"
    if not _is_ordinary(value):
        return f"an array of `{value.dtype}`"
    return f"an array of shape {value.shape}"
