"""Plain data between the two processes: arrays, numbers, strings and containers. Never a pickle."""

import builtins
import math
import numbers
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, Any

import msgpack
import numpy as np

MAX_BYTES = 8 * 2**20
_PLAIN_KINDS = "biufcU"  # of NumPy's types: truth values, numbers and text
_SENT_AS_THEY_ARE = {type(None), bool, float, str, bytes}
_CONTAINERS = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}


class Broken(BaseException):
    """The other side has gone, or has sent nonsense. No `except Exception` should hide that."""


@dataclass(frozen=True)
class Opaque:
    """What arrives in place of an object that is not plain data."""

    type_name: str


class Channel:
    """Length-prefixed messages over a pair of byte streams."""

    def __init__(self, reader: IO[bytes], writer: IO[bytes]) -> None:
        self._reader, self._writer = reader, writer
        self._packer = msgpack.Packer(unicode_errors="replace")

    def send(self, *message: Any) -> None:
        """Send a message, or raise ValueError if it is too large."""
        data = self._packer.pack(_flatten(message))
        if len(data) > MAX_BYTES:
            raise ValueError(f"the value is larger than the limit of {MAX_BYTES >> 20} MB")
        try:
            self._writer.write(len(data).to_bytes(4) + data)
            self._writer.flush()
        except OSError as error:
            raise Broken from error

    def receive(self) -> Any:
        try:
            size = int.from_bytes(self._reader.read(4))
            data = self._reader.read(size) if size <= MAX_BYTES else b""
            return msgpack.unpackb(data, list_hook=_rebuild, max_map_len=0, max_ext_len=0)
        except Exception as error:
            raise Broken from error


def is_plain(value: Any) -> bool:
    """Whether `value` crosses the pipe as it is, rather than as something like it."""
    kind = type(value)
    if kind is np.ndarray or isinstance(value, np.generic):
        return value.dtype.kind in _PLAIN_KINDS
    if kind is dict:
        return all(map(is_plain, value.items()))
    if kind in _CONTAINERS.values():
        return all(map(is_plain, value))
    return kind in _SENT_AS_THEY_ARE or kind in (int, complex)


def describe_error(error: BaseException) -> tuple[str, str]:
    """Return the name of the nearest built-in class of `error`, and its message."""
    kind = next(cls for cls in type(error).__mro__ if cls.__module__ == "builtins")
    own_name = "" if kind is type(error) else f"{type(error).__name__}: "
    return kind.__name__, own_name + str(error)[:2000]


def rebuild_error(name: str, message: str) -> Exception:
    """Return an ordinary exception like the one that the other side described."""
    kind = getattr(builtins, name, None)
    if isinstance(kind, type) and issubclass(kind, Exception):
        try:
            return kind(message)
        except TypeError:
            pass
    return RuntimeError(message)


def _flatten(value: Any) -> Any:
    """Turn a value into msgpack's scalars and lists; each list begins with what it stands for."""
    # The commonest come first: an optimiser may borrow a function thousands of times.
    kind = type(value)
    if kind in _SENT_AS_THEY_ARE:
        return value
    if kind is tuple:
        return ["tuple", *map(_flatten, value)]
    if kind is np.ndarray:
        return _flatten_array(value, "array")
    if kind is np.float64:
        return ["float64", float(value)]
    if kind is int:
        return value if abs(value) < 2**63 else ["int", hex(value)]
    if isinstance(value, dict):
        return ["dict", *map(_flatten, value.items())]
    for name, container in _CONTAINERS.items():
        if isinstance(value, container):
            return [name, *map(_flatten, value)]
    if hasattr(value, "__array__") and not isinstance(value, type):
        return _flatten_array(
            np.asarray(value), "scalar" if isinstance(value, np.generic) else "array"
        )
    if isinstance(value, numbers.Real):
        return float(value)
    if isinstance(value, complex):
        return ["complex", value.real, value.imag]
    return ["opaque", type(value).__name__]


def _flatten_array(array: np.ndarray, kind: str) -> Any:
    if array.dtype.kind not in _PLAIN_KINDS:
        return _flatten(array.tolist()) if array.dtype.kind == "O" else ["opaque", "array"]
    if array.nbytes > MAX_BYTES:
        raise ValueError(f"an array of shape {array.shape} is too large to be the answer")
    return [kind, array.dtype.str, array.tobytes(), *array.shape]


def _rebuild(items: list[Any]) -> Any:
    return _MAKERS[items[0]](items[1:])


def _array(parts: list[Any]) -> np.ndarray:
    name, data, *shape = parts
    if (dtype := np.dtype(name)).kind not in _PLAIN_KINDS or type(data) is not bytes:
        raise ValueError("not a plain array")
    if not data and math.prod(filter(None, shape)) > MAX_BYTES:
        raise ValueError("an empty array of absurd shape")
    return np.frombuffer(data, dtype).reshape(shape).copy()


_MAKERS: dict[str, Callable[[list[Any]], Any]] = {
    **_CONTAINERS,
    "dict": dict,
    "array": _array,
    "scalar": lambda parts: _array(parts)[()],
    "float64": lambda parts: np.float64(float(*parts)),
    "int": lambda parts: int(parts[0], 16),
    "complex": lambda parts: complex(*parts),
    "opaque": lambda parts: Opaque(str(parts[0])),
}
