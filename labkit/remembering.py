"""Sparing a slow function, such as an optimiser, work that it has already done."""

import hashlib
import pickle
from collections.abc import Callable
from functools import wraps
from typing import Any

_MOST_RESULTS, _MOST_BYTES = 256, 2**16


def remembering(function: Callable[..., Any]) -> Callable[..., Any]:
    """For a function whose result depends on its arguments alone. Each caller gets a copy."""
    results: dict[bytes, bytes] = {}

    @wraps(function)
    def remembered(*arguments: Any, **named: Any) -> Any:
        # Arrays cannot be hashed, but their bytes can.
        given = _pickled((arguments, named))
        if (key := hashlib.blake2b(given).digest()) in results:
            return pickle.loads(results[key])
        result = function(*arguments, **named)
        kept = _pickled(result)
        # A call that changes its arguments has to be made every time.
        if given and 0 < len(kept) < _MOST_BYTES and given == _pickled((arguments, named)):
            if len(results) >= _MOST_RESULTS:
                results.clear()
            results[key] = kept
        return result

    return remembered


def _pickled(value: Any) -> bytes:
    try:
        return pickle.dumps(value)
    except Exception:
        return b""
