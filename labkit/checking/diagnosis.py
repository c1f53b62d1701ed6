"""Putting a failed case into words: what was seen, and the likely cause."""

import traceback
from typing import Any

import numpy as np

from labkit.checking.cases import Key, Signature
from labkit.checking.matchers import Array, Target
from labkit.checking.trials import Function, Trial, borrowed_variables

# Mistakes that any exercise can suffer.
GENERAL = {
    "no return value": "Your function returns nothing. If it prints its result, return it instead.",
    "notebook variable": (
        "Your function reads a variable from elsewhere in the notebook, so it ignores the data "
        "that it is given. Use only its own arguments."
    ),
    "undefined name": (
        "Your function uses a name that does not exist. Check its spelling, and that any import "
        "or helper it needs is in a cell that has been run."
    ),
    "transposed": "Your matrix is transposed: its rows and columns are the wrong way round.",
    "parts out of order": "The values are right but in the wrong order. See the docstring.",
    "not a number": (
        "Your result contains NaN or infinity. Look for a division by zero, the root of a negative "
        "number, or the logarithm of zero: a product of many small numbers underflows to zero."
    ),
    "extra results": (
        "Your result is right, but comes in a tuple with other things. Routines such as `lstsq` "
        "return several values: pick out the one that you need."
    ),
}


def cause(
    function: Function, key: Key, runs: list[Trial], failed: int, known: list[Signature]
) -> tuple[str, str]:
    """Return the name and hint of the likeliest mistake. The name is empty if none fits."""
    run = runs[failed]
    fitting = [mistake for mistake in known if _fits(mistake, run, failed)]
    if fitting:
        best = max(fitting, key=lambda m: sum(_fits(m, r, i) for i, r in enumerate(runs)))
        return best.name, best.hint
    case = key.cases[failed]
    name = _general_cause(function, run, key.expected[failed])
    # Having passed the plain cases, it is unlikely to be misusing a notebook variable.
    if case.awkward and name in ("", "notebook variable"):
        return case.awkward, case.hint
    return name, GENERAL.get(name, key.advice)


def describe(function: Function, key: Key, run: Trial, index: int) -> str:
    """Say what the function was given and what came back."""
    arguments = ", ".join(f"{k}={_brief(v)}" for k, v in key.cases[index].arguments.items())
    more = ", …" if key.cases[index].sweep else ""
    lines = [f"Tried `{key.name}({arguments}{more})`.", _outcome(key, run, key.expected[index])]
    if borrowed := borrowed_variables(function):
        lines.append(f"It reads `{'`, `'.join(borrowed)}` from outside the function.")
    if run.printed:
        lines.append(f"It printed: {run.printed.strip()[:400]}")
    return "\n".join(lines)


def error_line(error: BaseException) -> str:
    """Name an exception and the last line of notebook code that it passed through."""
    own = [
        frame.line
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.line and ("ipykernel_" in frame.filename or not frame.filename.endswith(".py"))
    ]
    return f"{type(error).__name__}: {str(error)[:300]}" + (f"\nat `{own[-1]}`" if own else "")


def _fits(mistake: Signature, run: Trial, index: int) -> bool:
    if run.error is not None:
        return bool(mistake.error) and mistake.error in str(run.error)
    return bool(mistake.results[index]) and all(run.matches(mistake.results[index]))


def _general_cause(function: Function, run: Trial, targets: list[Target]) -> str:
    pairs = list(zip(targets, run.parts, strict=False))
    if run.result is None and run.error is None:
        return "no return value"
    if isinstance(run.error, NameError):
        return "undefined name"
    if any(not target.accepts(part) and target.accepts(part.T) for target, part in pairs):
        return "transposed"
    if pairs and all(any(target.accepts(part) for part in run.parts) for target in targets):
        return "parts out of order"
    if isinstance(run.result, tuple) and len(targets) == 1:
        arrays = [item for item in run.result if isinstance(item, np.ndarray)]
        if any(item.dtype.kind == "f" and targets[0].accepts(item) for item in arrays):
            return "extra results"
    if borrowed_variables(function):
        return "notebook variable"
    return "not a number" if any(not np.isfinite(part).all() for part in run.parts) else ""


def _outcome(key: Key, run: Trial, targets: list[Target]) -> str:
    if run.error is not None:
        return f"It raised {error_line(run.error)}"
    if not run.parts:
        wanted = f"({', '.join(key.parts)})" if len(key.parts) > 1 else f"the {key.parts[0]}"
        return f"It returned `{_brief(run.result)}`, where {wanted} was expected."
    return " ".join(
        f"Your {name} is right." if target.accepts(part) else f"Your {name} {_miss(target, part)}."
        for name, target, part in zip(key.parts, targets, run.parts, strict=True)
    )


def _miss(target: Target, part: Array) -> str:
    shaped = target.reshape(part)
    if shaped is None:
        got = f"has shape {part.shape}" if part.shape else f"is the single number {part:.6g}"
        return (
            f"{got}, where {f'shape {target.shape}' if target.shape else 'a number'} was expected"
        )
    return target.complaint(shaped) if np.isfinite(shaped).all() else "is not finite"


def _brief(value: Any) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(_brief(item) for item in value[:5])})"
    if isinstance(value, np.ndarray):
        small = value.size <= 8 and value.dtype.kind in "iuf"
        return str(value.round(4).tolist()) if small else f"<array of shape {value.shape}>"
    return repr(value)[:80]
