"""An exercise's cases and their expected results, and the file that stores the public ones."""

import dataclasses
import json
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from labkit.checking.matchers import Close, Draws, Forecast, Region, Repeatable, Runaway, Target

FILENAME = "cases.json"


@dataclass(frozen=True)
class Case:
    """Arguments for one call, by name and in order."""

    arguments: dict[str, Any]
    # For a case that tests care more than mathematics: the slip that it catches, and the hint for
    # it. Failing only such cases costs half.
    awkward: str = ""
    hint: str = ""
    # Further arguments: the function is called once for each row, and the results are stacked.
    sweep: list[list[float]] = field(default_factory=list)


@dataclass(frozen=True)
class Signature:
    """How a known mistake shows itself: by its results on each case, or by an error's words."""

    name: str
    hint: str
    results: list[list[Target]]
    error: str = ""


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


_RECORDS = {
    record.__name__: record
    for record in (Case, Signature, Key, Close, Draws, Forecast, Region, Repeatable, Runaway)
}


def dumps(keys: list[Key]) -> str:
    return json.dumps(keys, default=_to_json)


def loads(text: str) -> dict[str, Key]:
    return {key.name: key for key in json.loads(text, object_hook=_from_json)}


@cache
def stored() -> dict[str, Key]:
    """Return the public keys. Only the copy of the kit that is built for students has any."""
    kit = Path(__file__).parents[1]
    keys: dict[str, Key] = {}
    for path in [*kit.glob(FILENAME), *sorted(kit.glob("released/*.cases.json"))]:
        keys |= loads(path.read_text(encoding="utf-8"))
    return keys


def _to_json(value: Any) -> dict[str, Any]:
    if isinstance(value, np.ndarray | np.generic):
        return {"@": "array", "values": value.tolist(), "dtype": value.dtype.name}
    fields = {item.name: getattr(value, item.name) for item in dataclasses.fields(value)}
    return {"@": type(value).__name__, **fields}


def _from_json(fields: dict[str, Any]) -> Any:
    kind = fields.pop("@", None)
    if kind == "array":
        return np.array(fields["values"], dtype=fields["dtype"])
    return _RECORDS[kind](**fields) if kind else fields
