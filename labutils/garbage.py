"""Keeping Python's garbage collector out of the way, in processes that are ours alone."""

import atexit
import gc


def collect_garbage_rarely() -> None:
    """Imports and parsed notebooks are many objects and little garbage, so looking is wasted."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
