"""Results that are one simple step from the right ones: a factor, a transpose, a missing sum."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from labkit.checking.causes.evidence import Cause, Evidence, all_accept
from labkit.checking.matchers import Array, Close, Target


class Relation(NamedTuple):
    """`undo` takes a result with this fault, and the shape that it should have, to a sound one."""

    name: str
    undo: Callable[[Array, tuple[int, ...]], Any]
    hint: str


def _vector(result: Array) -> Array:
    return result.reshape(max(result.shape, default=1))


def _without_ones(result: Array, at: int) -> Array | None:
    return np.delete(result, at, axis=1) if (result[:, at] == 1).all() else None


_ONES = (
    "Your {part} has an extra column of ones. Some courses add one for the intercept, but it is "
    "not asked for here."
)
_FLATTENED = (
    "Your {part} has the right values, but in one long vector. Flat vectors joined end to end stay "
    "flat: they should stand side by side."
)
_NOT_SUMMED = (
    "Your {part} still has separate terms, where it should have their sum. Add them up, or use a "
    "product that does."
)

RELATIONS = (
    Relation(
        "transposed", lambda r, _: r.T,
        "Your {part} is transposed: its rows and columns are the wrong way round.",
    ),
    Relation(
        "spare axis", lambda r, _: r.squeeze(),
        "Your {part} has the right values, but a spare axis of length 1.",
    ),
    Relation("flattened", lambda r, shape: _vector(r).reshape(shape), _FLATTENED),
    Relation("flattened", lambda r, shape: _vector(r).reshape(shape, order="F"), _FLATTENED),
    Relation(
        "reshaped for transposed", lambda r, shape: r.reshape(shape[::-1]).T,
        "Your {part} has the right values in the wrong places. `reshape` refills row by row: it "
        "does not turn rows into columns.",
    ),
    Relation("sign reversed", lambda r, _: -r, "Your {part} has the wrong sign."),
    Relation("reciprocal", lambda r, _: 1 / r, "Your {part} is the reciprocal of the right one."),
    Relation(
        "complement", lambda r, _: 1 - r,
        "Your {part} is 1 minus the right one: something is the wrong way round.",
    ),
    Relation(
        "inverse", lambda r, _: np.linalg.inv(r), "Your {part} is the inverse of the right matrix.",
    ),
    Relation(
        "squared", lambda r, _: np.sqrt(r),
        "Your {part} is the square of the right one, as a variance is of a standard deviation.",
    ),
    Relation(
        "root taken", lambda r, _: r**2,
        "Your {part} is the square root of the right one, as a standard deviation is of a "
        "variance.",
    ),
    Relation(
        "sd for precision", lambda r, _: r**-2,
        "Your {part} is 1 over the root of the right one, as a standard deviation is of a "
        "precision.",
    ),
    Relation(
        "running total", lambda r, _: np.diff(r, axis=0, prepend=0),
        "Each entry of your {part} includes all the earlier ones. A total is not being reset.",
    ),
    Relation(
        "logarithm missing", lambda r, _: np.log(r),
        "Your {part} is the exponential of the right one: a logarithm is missing, or there is one "
        "exponential too many.",
    ),
    Relation(
        "exponential missing", lambda r, _: np.exp(r),
        "Your {part} is the logarithm of the right one: an exponential is missing, or there is one "
        "logarithm too many.",
    ),
    Relation(
        "base 10 for e", lambda r, _: r ** (1 / np.log(10)),
        "You undo a natural logarithm with a power of 10.",
    ),
    Relation(
        "e for base 10", lambda r, _: r ** np.log(10),
        "You undo a base-10 logarithm with the exponential, whose base is e.",
    ),
    Relation(
        "squashed", lambda r, _: np.log(r / (1 - r)),
        "Your {part} has been through a sigmoid, as in courses on classification. None is wanted.",
    ),
    Relation(
        "reversed", lambda r, _: r[..., ::-1],
        "Your {part} has the right values, but in reverse order.",
    ),
    Relation(
        "rows reversed", lambda r, _: r[::-1], "Your {part} has its rows in reverse order.",
    ),
    Relation("column of ones", lambda r, _: _without_ones(r, 0), _ONES),
    Relation("column of ones", lambda r, _: _without_ones(r, -1), _ONES),
    Relation("extra first column", lambda r, _: r[:, 1:], "Your {part} has an extra first column."),
    Relation(
        "extra last column", lambda r, _: r[:, :-1],
        "Your {part} has one column too many, at the end. Check where your counting stops.",
    ),
    Relation("not summed", lambda r, _: r.sum(), _NOT_SUMMED),
    Relation("not summed", lambda r, _: r.sum(axis=0), _NOT_SUMMED),
    Relation("not summed", lambda r, _: r.sum(axis=-1), _NOT_SUMMED),
    Relation(
        "not averaged", lambda r, _: r.mean(),
        "Your {part} still has separate terms, where it should be their mean.",
    ),
    Relation(
        "every step returned", lambda r, _: r[-1],
        "Your {part} holds a whole series of results. Only the last is wanted.",
    ),
    Relation(
        "outer product", lambda r, _: np.trace(r) if r.shape[0] == r.shape[1] else None,
        "Your {part} is a matrix of every pair's product, where their inner product is needed.",
    ),
)  # fmt: skip

# Putting these right changes no value, so they cost little.
OF_SHAPE = ("transposed", "spare axis", "flattened")


def undone(relation: Relation, result: Array, target: Target) -> Array:
    """Return the result with the fault undone, or an empty array if it cannot have that fault."""
    try:
        mended = relation.undo(result, target.shape)
    except (ValueError, IndexError):
        mended = None
    return np.empty(0) if mended is None else np.asarray(mended)


def steps(evidence: Evidence, part: int, every: bool) -> Iterator[tuple[Cause, list[Array]]]:
    """Yield each simple fault, with what the results would be without it.

    Without `every`, only the commonest factors and offsets are tried.
    """
    name, targets = evidence.key.parts[part], evidence.targets(part)
    results = evidence.results(part)
    for relation in RELATIONS:
        mended = [undone(relation, *pair) for pair in zip(results, targets, strict=True)]
        yield Cause(relation.name, relation.hint.format(part=name)), mended
    if not all(map(is_exact, targets)):
        return  # within a wide tolerance, some factor or other would fit by chance
    for words, factors in _factors(evidence, every):
        for direction, power in (("large", -1), ("small", 1)):
            hint = f"Your {name} is too {direction} by a factor of {words}."
            cause = Cause(f"too {direction} by {words}", hint + _MEANINGS.get(words, ""))
            yield cause, [r * factor**power for r, factor in zip(results, factors, strict=True)]
    for words, offsets in _offsets(evidence) if every else ():
        for direction, sign in (("high", -1), ("low", 1)):
            hint = f"Your {name} is too {direction} by exactly {words}. Check each term."
            cause = Cause(f"too {direction} by {words}", hint)
            yield cause, [r + sign * offset for r, offset in zip(results, offsets, strict=True)]


def simple(evidence: Evidence, part: int) -> Cause | None:
    """Return the one step, if there is one, that makes a part right in every case."""
    targets = evidence.targets(part)
    found = (cause for cause, mended in steps(evidence, part, True) if all_accept(targets, mended))
    return next(found, None)


def is_exact(target: Target) -> bool:
    return isinstance(target, Close) and target.tolerance.max() <= 1e-3 * abs(target.value).max()


_MEANINGS = {
    "2": " Look for a 2 or a ½. Courses differ in where they put one.",
    "n": " Look for a sum in place of a mean, or the other way round.",
    "n / (n − 1)": " One of n and n − 1 stands for the other, as in a sample variance.",
    "n / (n − p)": " One of n and n − p stands for the other, as in an unbiased estimate.",
    "ln 10": " The logarithm should be the natural one.",
    "100": " Is it a percentage?",
}


def _factors(evidence: Evidence, every: bool) -> Iterator[tuple[str, Sequence[float] | Array]]:
    count = len(evidence.runs)
    named = evidence.sizes | {f"`{name}`": value for name, value in evidence.numbers.items()}
    named |= {f"the number of labels in `{name}`": n for name, n in evidence.labels.items()}
    constants = {"2": 2.0}
    if every:
        constants |= {"4": 4, "√2": 2**0.5, "2π": 2 * np.pi, "√(2π)": (2 * np.pi) ** 0.5}
        constants |= {"100": 100, "ln 10": np.log(10), "ln 2": np.log(2)}
    yield from ((words, [value] * count) for words, value in constants.items())
    yield from named.items()
    for name, value in named.items() if every else ():
        yield from {f"2 × {name}": 2 * value, f"{name} / 2": value / 2}.items()
        yield from {f"{name}²": value**2, f"√{name}": value**0.5}.items()
    sizes = evidence.sizes | {"1": np.ones(count)}
    for (name, size), (other, less) in product(evidence.sizes.items(), sizes.items()):
        if every and name != other:
            yield f"{name} − {other}", size - less
            yield f"{name} / ({name} − {other})", size / (size - less)
            yield f"{name} / {other}", size / less


def _offsets(evidence: Evidence) -> Iterator[tuple[str, Array]]:
    ones = np.ones(len(evidence.runs))
    terms = {"1": ones, "ln 2π": np.log(2 * np.pi) * ones, "ln 2": np.log(2) * ones}
    for name, value in evidence.numbers.items():
        terms |= {f"`{name}`": value, f"1 / `{name}`": 1 / value, f"ln `{name}`": np.log(value)}
    yield from terms.items()
    counts = {"": ones} | {f"{name} × ": size for name, size in evidence.sizes.items()}
    counts |= {f"({name} − 1) × ": size - 1 for name, size in evidence.sizes.items()}
    for (times, count), (words, term) in product(counts.items(), terms.items()):
        yield f"{times}{words}", count * term
        yield f"½ × {times}{words}", count * term / 2
