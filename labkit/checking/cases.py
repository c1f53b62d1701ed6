"""An exercise's cases and their expected results, and the file that stores the public ones."""

import dataclasses
import json
from base64 import b85decode, b85encode
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any
from zlib import compress, decompress

import numpy as np

from labkit import location
from labkit.checking.matchers import Target

ENDING = ".cases.json"


@dataclass(frozen=True)
class Case:
    """Arguments for one call, by name and in order."""

    arguments: dict[str, Any]
    # For a case that tests care more than mathematics: the slip that it catches, and the hint for
    # it. Failing only such cases loses the share `cost`.
    awkward: str = ""
    hint: str = ""
    # Further arguments: the function is called once for each row, and the results are stacked.
    sweep: list[list[float]] = field(default_factory=list)
    cost: float = 0.5


@dataclass(frozen=True)
class Signature:
    """How a known mistake shows itself: by its results on each case, or by an error's words."""

    name: str
    hint: str
    results: list[list[Target]]
    error: str = ""
    # For two known mistakes at once: where they stand among the key's `mistakes`.
    of: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Key:
    """`expected[i][j]` is the target for part j of the result of case i."""

    name: str
    notebook: str
    parts: list[str]
    cases: list[Case]
    expected: list[list[Target]]
    advice: str
    mistakes: list[Signature] = field(default_factory=list)
    # Mistakes that nobody wrote down: pairs of the known ones, and small changes to a right answer.
    # There are thousands and few are ever needed, so they are kept as `pack` leaves them.
    packed_variants: str = ""
    # What hints call the lengths of the arguments' axes, in the order in which they first occur.
    sizes: str = "np"
    # Where the reference itself returns lists, say, a student may too.
    any_form: bool = False

    @property
    def wanted(self) -> str:
        return f"({', '.join(self.parts)})" if len(self.parts) > 1 else f"the {self.parts[0]}"

    @cached_property
    def variants(self) -> list[Signature]:
        packed = self.packed_variants
        return json.loads(decompress(b85decode(packed)), object_hook=_from_json) if packed else []


_RECORDS: dict[str, type] = {
    record.__name__: record for record in (Case, Signature, Key, *Target.__subclasses__())
}


def dumps(records: list[Key] | list[Signature]) -> str:
    return json.dumps(records, default=_to_json, separators=(",", ":"))


def pack(variants: list[Signature]) -> str:
    return b85encode(compress(dumps(variants).encode())).decode()


def loads(text: str) -> dict[str, Key]:
    return {key.name: key for key in json.loads(text, object_hook=_from_json)}


@cache
def stored() -> dict[str, Key]:
    """Return the public keys. Only the copy of the kit that is built for students has any."""
    keys: dict[str, Key] = {}
    for path in location.released_files(f"*{ENDING}"):
        keys |= loads(path.read_text(encoding="utf-8"))
    return keys


def _to_json(value: Any) -> dict[str, Any]:
    if isinstance(value, np.ndarray | np.generic):
        return {"@": "array", "values": value.tolist(), "dtype": value.dtype.name}
    fields = {
        item.name: getattr(value, item.name)
        for item in dataclasses.fields(value)
        if not _is_default(getattr(value, item.name), item)
    }
    return {"@": type(value).__name__, **fields}


def _is_default(value: Any, item: dataclasses.Field[Any]) -> bool:
    default = item.default_factory() if callable(item.default_factory) else item.default
    return type(value) is type(default) and value == default


def _from_json(fields: dict[str, Any]) -> Any:
    kind = fields.pop("@", None)
    if kind == "array":
        return np.array(fields["values"], dtype=fields["dtype"])
    return _RECORDS[kind](**fields) if kind else fields
