"""Putting a failed case into words: what was seen, and the likely cause."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from labkit.checking import layouts, usable
from labkit.checking.cases import Key
from labkit.checking.causes import exceptions, patterns, recognition, relations, returns
from labkit.checking.causes.code import Code
from labkit.checking.causes.evidence import Cause, Evidence, all_accept, together
from labkit.checking.causes.recognition import Known
from labkit.checking.matchers import Array, Forecast, Target
from labkit.checking.performance import Performance
from labkit.checking.trials import Function, Trial, borrowed_variables, quietly

_BORROWED = Cause(
    "notebook variable",
    "Your function reads a variable from elsewhere in the notebook, so it ignores the data that "
    "it is given. Use only its own arguments.",
)
_CALLED = (
    "That line is inside another function that you call. If that one passes its own check, the "
    "fault is in what you pass it: compare the order and shapes with its docstring."
)
_SOME_INPUTS = Cause(
    "right on some inputs",
    "Your function is right for one input and not for another. Look for a fixed size or index that "
    "should come from the arguments, or for a branch that only some inputs reach.",
)


@quietly()
def cause(function: Function, done: Performance, known: Known) -> Cause:
    """Return the likeliest cause. Its name is empty if nothing fits."""
    key, code = done.key, Code.of(function)
    plain = [index for index, case in enumerate(key.cases) if not case.awkward]
    given = Evidence(key, {index: done.given[index] for index in plain})
    if not given.failed:
        found = _of_awkward_cases(function, done, given, known, code)
    elif done.layout:
        relaid = Evidence(key, given.runs | {i: done.relaid[i] for i in plain if i in done.relaid})
        found = _of_columns_only(done, given, relaid, known, code)
        found = found or _of_plain_cases(function, given, known, code)
    else:
        found = _of_plain_cases(function, given, known, code)
    return found or Cause("", key.advice)


def describe(function: Function, key: Key, run: Trial, index: int) -> str:
    """Say what the function was given and what came back."""
    lines = [tried(key, index), _outcome(key, run, key.expected[index])]
    line, own = exceptions.failing_line(run.error) if run.error else "", Code.of(function).text
    if own and line not in own:
        lines.append(_CALLED)
    if borrowed := borrowed_variables(function):
        lines.append(f"It reads `{'`, `'.join(borrowed)}` from outside the function.")
    if run.printed:
        lines.append(f"It printed: {run.printed.strip()[:400]}")
    return "\n".join(lines)


def tried(key: Key, index: int) -> str:
    arguments = ", ".join(f"{k}={_brief(v)}" for k, v in key.cases[index].arguments.items())
    return f"Tried `{key.name}({arguments}{', …' if key.cases[index].sweep else ''})`."


def error_line(error: BaseException) -> str:
    """Name an exception and the last line of notebook code that it passed through."""
    line = exceptions.failing_line(error)
    return f"{type(error).__name__}: {str(error)[:300]}" + (f"\nat `{line}`" if line else "")


def _of_awkward_cases(
    function: Function, done: Performance, plain: Evidence, known: Known, code: Code
) -> Cause | None:
    """The plain cases pass, so a known mistake must pass them too if it is to be the cause."""
    causes: dict[str, Cause | None] = {}
    for index in done.failed:
        case, run = done.key.cases[index], done.given[index]
        evidence = Evidence(done.key, plain.runs | {index: run})
        parts = list(range(len(run.parts)))
        found = recognition.alone(evidence, parts, known) if parts else None
        if layouts.relaid(case, done.key, ()) and not done.slipped(index):
            # It fails on flat floats too, so the layout is not to blame.
            found = found or _of_plain_cases(
                function, Evidence(done.key, {index: run}), known, code
            )
        else:
            found = found or Cause(case.awkward, case.hint)
        causes.setdefault(case.awkward, found)
    first = min(plain.runs)
    return together([*causes.values(), usable.changed_argument(done.key, plain.runs[first], first)])


def _of_columns_only(
    done: Performance,
    given: Evidence,
    relaid: Evidence,
    known: Known,
    code: Code,
) -> Cause | None:
    columns = " and ".join(f"`{name}`" for name in done.layout)
    flat = "".join(
        f", with `{name}` flat" for name in layouts.vectors(done.key) if name not in done.layout
    )
    when = f"{columns} {'are columns' if done.layout[1:] else 'is a column'}{flat}"
    advice = "A vector may arrive flat or as a column: flatten it, then give it the shape you need."
    if relaid.failed:
        other = _pinned_down(relaid, known, code)
        hint = f"Your function also assumes that {when}. {advice}"
        return together([other, Cause("flat input", hint)]) if other else None
    error = exceptions.explain(given) if given.first_failure.error else None
    hint = f"Your mathematics is right, but only when {when}. {advice}"
    return Cause("flat input", f"{error.hint}\n{hint}" if error else hint)


def _of_plain_cases(
    function: Function, evidence: Evidence, known: Known, code: Code
) -> Cause | None:
    run = evidence.first_failure
    borrowed = _BORROWED if borrowed_variables(function) else None
    unused = code.unused_argument(evidence.key)
    if borrowed and unused:
        return borrowed
    sometimes = _SOME_INPUTS if len(evidence.failed) < len(evidence.runs) else None
    if run.error is not None:
        found = recognition.by_error(evidence, known) or exceptions.explain(evidence)
        about_shapes = found is not None and found.name in exceptions.ABOUT_SHAPES
        if about_shapes and (suspect := borrowed or sometimes):
            return together([suspect, found])
        return together([code.slip(), found]) or borrowed
    if not all(each.parts for each in evidence.runs.values()):
        return returns.explain(evidence)
    if found := _pinned_down(evidence, known, code) or borrowed:
        return found
    if found := code.stray_randomness(evidence.key):
        return found
    symptom = patterns.symptom(evidence, _wrong_parts(evidence)[0], code.loops)
    if symptom and symptom.name == "wrong shape":
        return together([unused or sometimes, symptom])
    return unused or symptom or sometimes


def _pinned_down(evidence: Evidence, known: Known, code: Code) -> Cause | None:
    """Return a cause that accounts for the results exactly, or that is certain from the code."""
    if not all(run.parts for run in evidence.runs.values()):
        return None
    every, wrong = list(range(len(evidence.key.parts))), _wrong_parts(evidence)
    whole = recognition.alone(evidence, every, known)
    if found := whole or returns.out_of_order(evidence) or code.slip():
        return found
    if len(wrong) > 1 and (found := recognition.alone(evidence, every, known, varied=True)):
        return found
    causes = {j: next(filter(None, _of_part(evidence, j, known)), None) for j in wrong}
    others = [
        Cause(f"{name} wrong too", f"Your {name} is wrong too, perhaps for the same reason.")
        for j, name in enumerate(evidence.key.parts)
        if j in causes and not causes[j]
    ]
    return together([*causes.values(), *others]) if any(causes.values()) else None


def _of_part(evidence: Evidence, part: int, known: Known) -> Iterator[Cause | None]:
    """Try the simplest explanations first, and those that cost most to work out last."""
    yield recognition.alone(evidence, [part], known)
    # Many changes improve a forecast's score without being what was wrong with it.
    if not isinstance(evidence.targets(part)[0], Forecast):
        yield relations.simple(evidence, part)
    yield patterns.loss(evidence, part)
    yield recognition.alone(evidence, [part], known, varied=True)
    yield recognition.combined(evidence, part, known)


def _wrong_parts(evidence: Evidence) -> list[int]:
    parts = range(len(evidence.key.parts))
    return [j for j in parts if not all_accept(evidence.targets(j), evidence.results(j))]


def _outcome(key: Key, run: Trial, targets: list[Target]) -> str:
    if run.error is not None:
        return f"It raised {error_line(run.error)}"
    if not run.parts:
        return f"It returned `{_brief(run.result)}`, where {key.wanted} was expected."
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
    return repr(value.item() if isinstance(value, np.generic) else value)[:80]
