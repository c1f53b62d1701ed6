"""Mistakes that nobody wrote down: the right method, applied to a misread argument."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from labkit.checking.trials import Function

_SPREADS = " Check which are precisions, which variances and which standard deviations."
_HALVES = " Courses differ in where they put a 2 or a ½: follow this one."
_AVERAGES = " Look for a mean in place of a sum, or the other way round: courses differ."

# What a student may use in place of a number: in words, as an expression, and the likely reason.
FORMS = (
    ("1 / {}", "1 / {}", _SPREADS),
    ("{}²", "{} ** 2", _SPREADS),
    ("√{}", "{} ** 0.5", _SPREADS),
    ("1 / {}²", "{} ** -2", _SPREADS),
    ("1 / √{}", "{} ** -0.5", _SPREADS),
    ("2 × {}", "2 * {}", _HALVES),
    ("2 × {}²", "2 * {} ** 2", " Is that from another formula?"),
    ("{} / 2", "{} / 2", _HALVES),
    ("√2 × {}", "2**0.5 * {}", _HALVES),
    ("{} / √2", "{} / 2**0.5", _HALVES),
    ("n × {}", "n * {}", _AVERAGES),
    ("{} / n", "{} / n", _AVERAGES),
    ("2n × {}", "2 * n * {}", _AVERAGES),
    (
        "{} / √n",
        "{} / n**0.5",
        " That is the standard error of a mean, not the spread of one value.",
    ),
    ("{} / 100", "{} / 100", " It is not a percentage."),
    ("−{}", "-{}", " Check your signs."),
    ("1 − {}", "1 - {}", ""),
    ("ln {}", "np.log({})", " There is one logarithm too many."),
)

_AS_GIVEN = " Some courses do, but here it is used as it is given."
_PREPARATIONS: tuple[tuple[str, Callable[[Any], Any], str], ...] = (
    ("centre", lambda a: a - a.mean(axis=0), _AS_GIVEN),
    ("standardise", lambda a: (a - a.mean(axis=0)) / a.std(axis=0), _AS_GIVEN),
    ("rescale", lambda a: a / a.max(), _AS_GIVEN),
    ("rescale", lambda a: a / abs(a).max(), _AS_GIVEN),
    ("rescale", lambda a: (a - a.min()) / np.ptp(a), _AS_GIVEN),
    ("rescale", lambda a: 2 * (a - a.min()) / np.ptp(a) - 1, _AS_GIVEN),
    ("normalise", lambda a: a / a.sum(axis=0), _AS_GIVEN),
    ("normalise", lambda a: a / np.linalg.norm(a, axis=0), _AS_GIVEN),
    ("sort", lambda a: np.sort(a, axis=0), " Keep the order that it comes in."),
    ("reverse", lambda a: a[..., ::-1], " Some libraries count from the other end."),
    ("drop the fractions from", np.trunc, " An array of integers does that, and so does `int`."),
    ("drop the first column of", lambda a: a[:, 1:], " Every column counts, the constant too."),
    ("add a column of ones to", lambda a: np.insert(a, 0, 1, axis=1), _AS_GIVEN),
)

Arguments = dict[str, Any]


def of_arguments(right: Function, arguments: Arguments) -> Iterator[tuple[str, str, Function]]:
    """Yield the name, the hint and the function of each misreading."""
    names = list(arguments)

    def misreading(change: Callable[[Arguments], Arguments]) -> Function:
        def wrong(*values: Any) -> Any:
            given = dict(zip(names, values, strict=False))
            return right(*(given | change(given)).values(), *values[len(names) :])

        return wrong

    for name, value in arguments.items():
        if isinstance(value, float):
            for title, hint, expression in misuses(name, f"`{name}`"):
                yield title, f"You use {hint}", misreading(partial(_computed, name, expression))
            for other in (o for o in names if o != name and isinstance(arguments[o], float)):
                hint = f"Your `{name}` is multiplied by `{other}`. Check your brackets."
                change = partial(_computed, name, f"{name} * {other}")
                yield f"{name} times {other}", hint, misreading(change)
        elif isinstance(value, int):
            for step, words in ((1, "more"), (-1, "less")):
                hint = f"You act as if `{name}` were one {words}. Check where your counting stops."
                change = partial(_computed, name, f"{name} + {step}")
                yield f"{name} off by one", hint, misreading(change)
        elif isinstance(value, np.ndarray) and value.dtype.kind == "f":
            for verb, prepare, reason in _PREPARATIONS:
                change = partial(_prepared, name, prepare)
                yield f"{verb} {name}", f"You {verb} `{name}`.{reason}", misreading(change)
        elif isinstance(value, np.ndarray):
            hint = (
                f"You ignore which row has which value in `{name}`, and take the rows in order, "
                "as some libraries do."
            )
            yield f"sort {name}", hint, misreading(partial(_prepared, name, np.sort))
    for a, b in combinations(names, 2):
        if np.ndim(arguments[a]) == np.ndim(arguments[b]):
            hint = f"You have `{a}` and `{b}` the wrong way round."
            yield f"{a} and {b} swapped", hint, misreading(partial(_swapped, a, b))


def misuses(name: str, called: str) -> Iterator[tuple[str, str, str]]:
    """Yield a title, the end of a hint and an expression, for each wrong form of a variable."""
    for words, expression, reason in FORMS:
        bracketed = f"({called})" if " " in called else called
        hint = f"{words.format(bracketed)} where {called} belongs.{reason}"
        yield f"{words.format(name)} for {name}", hint, expression.format(name)
    yield f"{name} left out", f"1 in place of {called}, or leave it out.", "1.0"


def first_array(arguments: Arguments) -> str:
    """Return the name of the argument whose length is n, or ""."""
    return next((name for name, value in arguments.items() if np.ndim(value)), "")


def _computed(name: str, expression: str, given: Arguments) -> Arguments:
    n = {"n": len(given[array])} if (array := first_array(given)) else {}
    return {name: eval(expression, {"np": np} | n | given)}


def _prepared(name: str, prepare: Callable[[Any], Any], given: Arguments) -> Arguments:
    return {name: prepare(given[name])}


def _swapped(a: str, b: str, given: Arguments) -> Arguments:
    return {a: given[b], b: given[a]}
