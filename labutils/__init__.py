"""The instructor's package: the reference functions, and `mark` for hidden tests."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from labutils.exercises.marking import mark as mark
    from labutils.reference import *  # noqa: F403


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line and the workers start without SciPy."""
    if name == "mark":
        return import_module("labutils.exercises.marking").mark
    reference = import_module("labutils.reference")
    if name == "reference":
        return reference
    if name in ("__all__", *reference.__all__):
        return getattr(reference, name)
    raise AttributeError(f"module 'labutils' has no attribute {name!r}")


def __dir__() -> list[str]:
    return ["mark", *__getattr__("__all__")]
