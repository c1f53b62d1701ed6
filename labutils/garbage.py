"""Keeping Python's garbage collector out of the way, in processes that are ours alone."""

import atexit
import gc

_OBJECTS_BETWEEN_LOOKS = 50_000


def collect_garbage_rarely(first_after: int = _OBJECTS_BETWEEN_LOOKS) -> None:
    """Imports and parsed notebooks are many objects and little garbage, so looking is wasted."""
    gc.set_threshold(first_after)
    gc.callbacks.append(lambda *_: gc.set_threshold(_OBJECTS_BETWEEN_LOOKS))
    atexit.register(gc.freeze)
