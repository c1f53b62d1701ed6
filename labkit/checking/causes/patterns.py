"""What is wrong with a result that no single step mends: where it differs, and in what way."""

from collections.abc import Callable
from typing import Any

import numpy as np

from labkit.checking.causes import misses
from labkit.checking.causes.evidence import Cause, Evidence
from labkit.checking.causes.relations import is_exact
from labkit.checking.matchers import Array, Close, Target

# A name, a hint, and a test that the result and the right value must pass in every case.
_Pattern = tuple[str, str, Callable[[Array, Array], object]]


def _same(result: Array, right: Any) -> bool:
    return result.shape == right.shape and np.allclose(result, right, 1e-6, 1e-9 * abs(right).max())


def _sources(result: Array, right: Array) -> list[int]:
    """Return which right column each column of the result is: −1 for zeros, −2 for none."""
    if result.ndim != 2 or right.ndim != 2 or len(result) != len(right):
        return []
    return [
        next((j for j, other in enumerate(right.T) if _same(column, other)), -1 - int(column.any()))
        for column in result.T
    ]


def _only(result: Array, right: Array, where: Any) -> bool:
    """Whether the result differs from the right one nowhere but `where`."""
    mended = result.copy()
    mended[where] = right[where]
    return result.shape == right.shape and _same(mended, right)


_LOST: tuple[_Pattern, ...] = (
    (
        "rounded", "Your {part} is rounded. Return it in full, and round only what you print.",
        lambda r, v: any(np.array_equal(r, v.round(places)) for places in range(7)),
    ),
    (
        "cut to integers",
        "Your {part} has lost its fractions. An array of integers drops them from whatever is "
        "stored in it, and so do `int` and `//`.",
        lambda r, v: _same(r, np.trunc(v)) or _same(r, np.floor(v)),
    ),
    ("signs lost", "Your {part} has the right sizes, but no signs.", lambda r, v: _same(r, abs(v))),
    (
        "added up",
        "Your {part} has been added up or averaged, where its entries should stay apart.",
        lambda r, v: any(
            _same(r.squeeze(), reduce(v, axis))
            for reduce in (np.sum, np.mean) for axis in (None, 0, -1)
        ),
    ),
    (
        "diagonal only", "Your {part} is only the diagonal. Keep the whole matrix.",
        lambda r, v: _same(r.squeeze(), np.diagonal(v)) or _same(r, np.diag(np.diagonal(v))),
    ),
    (
        "one entry only",
        "Your {part} is only the first or the last piece of the result. Keep every piece: a loop "
        "may be ending early, or replacing what it found before.",
        lambda r, v: any(_same(r.squeeze(), each[end]) for each in (v, v.T) for end in (0, -1)),
    ),
    (
        "columns out of order", "Your {part} has the right columns, in the wrong order.",
        lambda r, v: sorted(_sources(r, v)) == list(range(v.shape[1])),
    ),
    (
        "rows out of order",
        "Your {part} has the right rows, in the wrong order. Keep the order of the inputs.",
        lambda r, v: sorted(_sources(np.atleast_2d(r.T), np.atleast_2d(v.T))) == [*range(len(v))],
    ),
    (
        "first column missing", "Your {part} lacks its first column. Counting starts at 0.",
        lambda r, v: _same(r, v[:, 1:]),
    ),
    (
        "last column missing",
        "Your {part} lacks its last column. `range` stops before its upper limit.",
        lambda r, v: _same(r, v[:, :-1]),
    ),
    (
        "first column wrong",
        "Only the first column of your {part} is wrong. Is it ever filled in? Counting starts "
        "at 0.",
        lambda r, v: _only(r, v, np.s_[:, 0]),
    ),
    (
        "last column wrong",
        "Only the last column of your {part} is wrong. Is it ever filled in? `range` stops before "
        "its upper limit.",
        lambda r, v: _only(r, v, np.s_[:, -1]),
    ),
    (
        "first row wrong", "Your {part} is wrong only at index 0. Check where your loop starts.",
        lambda r, v: _only(r, v, 0),
    ),
    (
        "last row wrong", "Your {part} is wrong only at its end. Check where your loop stops.",
        lambda r, v: _only(r, v, -1),
    ),
    (
        "columns left at zero",
        "Some columns of your {part} are right, and the rest are still zero. Check your loop's "
        "limits, and where it stores each column.",
        lambda r, v: min(found := _sources(r, v)) == -1 and max(found) >= 0,
    ),
    (
        "columns missing",
        "Your {part} has some of the right columns, but not all. Check your loop's limits, and "
        "that each turn adds all that it should.",
        lambda r, v: min(found := _sources(r, v)) >= 0 and len(found) < v.shape[1],
    ),
    (
        "columns repeated",
        "Your {part} has the same column more than once. Check that each turn of your loop uses "
        "its own index.",
        lambda r, v: min(found := _sources(r, v)) >= 0 and len(set(found)) < len(found),
    ),
    (
        "extra columns",
        "Your {part} has all the right columns, and more. Check where your counting starts and "
        "stops.",
        lambda r, v: set(_sources(r, v)) >= set(range(v.shape[1])),
    ),
)  # fmt: skip

_VAGUE: tuple[_Pattern, ...] = (
    (
        "all zero",
        "Your {part} is all zeros. What you work out is never stored in what you return.",
        lambda r, v: r.shape == v.shape and not r.any(),
    ),
    (
        "diagonal wrong", "Only the diagonal of your {part} is wrong. Check what you add to it.",
        lambda r, v: len(v) == v.shape[1] and _only(r, v, np.diag_indices(len(v))),
    ),
    (
        "constant factor",
        "Every entry of your {part} is wrong by the same factor. Check what you multiply or divide "
        "the whole by.",
        lambda r, v: v.size > 1 and _same(r * v.flat[0] / r.flat[0], v),
    ),
    (
        "constant offset",
        "Every entry of your {part} is wrong by the same amount. Check what you add to the whole.",
        lambda r, v: v.size > 1 and _same(r - r.flat[0] + v.flat[0], v),
    ),
    (
        "each row rescaled",
        "Each row of your {part} is wrong by a factor of its own. Do you normalise the rows, or "
        "scale along the wrong axis?",
        lambda r, v: _same(r * (v[:, :1] / r[:, :1]), v),
    ),
    (
        "each column rescaled",
        "Each column of your {part} is wrong by a factor of its own. Check what you multiply or "
        "divide each column by.",
        lambda r, v: v.ndim == 2 and _same(r * (v[0] / r[0]), v),
    ),
    (
        "later columns wrong",
        "Your first columns are right, and later ones are not. Check how each column depends on "
        "its number, and that no turn of a loop changes what the next one starts from.",
        lambda r, v: _same(r[:, :2], v[:, :2]) and r.shape == v.shape,
    ),
    (
        "whole numbers",
        "Your {part} holds only whole numbers. An array of integers drops the fraction from "
        "whatever is stored in it, and so do `int` and `//`.",
        lambda r, v: r.shape == v.shape and (r == r.round()).all(),
    ),
)  # fmt: skip


def loss(evidence: Evidence, part: int) -> Cause | None:
    """Say what has been lost from, or moved within, the right result."""
    return _first(_LOST, evidence, part) or _argument_returned(evidence, part)


def _argument_returned(evidence: Evidence, part: int) -> Cause | None:
    cases = [evidence.key.cases[index].arguments for index in evidence.runs]
    for name in cases[0]:
        pairs = zip(cases, evidence.results(part), strict=True)
        if all(np.array_equal(np.ravel(case[name]), result.ravel()) for case, result in pairs):
            hint = f"You return the argument `{name}` unchanged, in place of what you work out."
            return Cause("argument returned", hint)
    return None


def symptom(evidence: Evidence, part: int, loops: bool) -> Cause | None:
    """Say what can be seen to be wrong, where the cause cannot be pinned down."""
    name, (results, targets) = evidence.key.parts[part], _pairs(evidence, part)
    pairs = list(zip(targets, results, strict=True))
    if any(target.shape != result.shape for target, result in pairs):
        return _wrong_shape(evidence, part)
    if loops and not all((abs(result) < 1e30).all() for result in results):
        return Cause(
            "blows up",
            f"Your {name} is huge, infinite or NaN. If a loop updates it, each update overshoots "
            "or goes the wrong way: check its sign, and what it should be divided by.",
        )
    if not all(np.isfinite(result).all() for result in results):
        return Cause(
            "not a number",
            f"Your {name} contains NaN or infinity. Look for a division by zero, the root of a "
            "negative number, or the logarithm of zero: a product of many small numbers "
            "underflows to zero.",
        )
    if all(is_exact(target) and _nearly(target, result) for target, result in pairs):
        return Cause(
            "nearly right",
            f"Your {name} is close, but not close enough. Look for an approximate constant, "
            "rounding on the way, a small number added, or a search that stops early.",
        )
    missed = [(target, result) for target, result in pairs if not target.accepts(result)]
    return misses.explain(missed) or _first(_VAGUE, evidence, part)


def _nearly(target: Target, result: Array) -> bool:
    return isinstance(target, Close) and Close(target.value, 30 * target.tolerance).accepts(result)


def _pairs(evidence: Evidence, part: int) -> tuple[list[Array], list[Target]]:
    targets = evidence.targets(part)
    results = evidence.results(part)
    shaped = [target.reshape(result) for target, result in zip(targets, results, strict=True)]
    return [r if s is None else s for r, s in zip(results, shaped, strict=True)], targets


def _first(patterns: tuple[_Pattern, ...], evidence: Evidence, part: int) -> Cause | None:
    results, targets = _pairs(evidence, part)
    values = [target.value for target in targets if isinstance(target, Close)]
    for name, hint, test in patterns if values else ():
        try:
            if all(test(result, value) for result, value in zip(results, values, strict=True)):
                return Cause(name, hint.format(part=evidence.key.parts[part]))
        except (ValueError, IndexError, TypeError):
            continue  # the pattern is for arrays of another shape
    return None


def _wrong_shape(evidence: Evidence, part: int) -> Cause:
    shapes = [result.shape for result in evidence.results(part)]
    wanted = [target.shape for target in evidence.targets(part)]
    got, needed = (_shape_words(evidence, each) for each in (shapes, wanted))
    hint = f"Your {evidence.key.parts[part]} is {got}, where it should be {needed}. "
    if len(shapes[0]) == 2 > len(wanted[0]) and 1 not in shapes[0]:
        hint += (
            "A column combined with a flat vector broadcasts to a matrix, with no error; so does "
            "`*` where `@` is meant."
        )
    elif len(shapes[0]) > len(wanted[0]):
        hint += "Something has not been added up, or `*` stands where `@` is meant."
    elif len(shapes[0]) < len(wanted[0]):
        hint += "Something has been added up or left out that should be kept."
    else:
        hint += "Check which length each loop and array has, and the order of each product."
    return Cause("wrong shape", hint)


def _shape_words(evidence: Evidence, shapes: list[tuple[int, ...]]) -> str:
    if not shapes[0]:
        return "a single number"
    kind = {1: "a vector", 2: "a matrix"}.get(len(shapes[0]), "an array with too many axes")
    named = evidence.name_of_shape(shapes)
    return f"{kind} of shape {named}" if named else f"{kind} of another size"
