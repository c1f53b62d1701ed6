"""Results that are not the right kind of thing: nothing, too much, or parts out of order."""

from itertools import permutations

from labkit.checking import trials
from labkit.checking.causes.evidence import Cause, Evidence, all_accept


def explain(evidence: Evidence) -> Cause | None:
    """Say why a result could not be read as the numbers that were asked for."""
    index = next(i for i, run in evidence.runs.items() if not run.parts)
    result, key, wanted = evidence.runs[index].result, evidence.key, evidence.key.wanted
    if key.cases[index].sweep and result is not None:
        result = result[0]
    if evidence.runs[index].error is not None:
        return None
    if result is None:
        return Cause(
            "no return value",
            "Your function returns nothing. If it prints its result, return it instead.",
        )
    if isinstance(result, tuple | list) and len(key.parts) == 1:
        return extra_results(evidence) or Cause(
            "several results",
            f"You return several things of different shapes. Return only {wanted}.",
        )
    if isinstance(result, dict):
        return Cause(
            "whole result returned",
            f"You return a dictionary, or a routine's whole report. Take {wanted} out of it.",
        )
    if isinstance(result, str):
        return Cause("text returned", f"You return text. Return {wanted} as numbers.")
    if len(key.parts) > 1:
        return Cause(
            "wrong number of results",
            f"Your function must return {len(key.parts)} numerical results together: {wanted}.",
        )
    return Cause(
        "not numbers",
        f"You return a function or some other object. Return {wanted} itself, as real numbers: "
        "is a call, or its brackets, missing?",
    )


def extra_results(evidence: Evidence) -> Cause | None:
    for index, run in evidence.runs.items():
        items = run.result if isinstance(run.result, tuple | list) else ()
        arrays = [array for item in items[:5] for array in trials.numeric_parts(item, 1)]
        if not any(map(evidence.key.expected[index][0].accepts, arrays)):
            return None
    return Cause(
        "extra results",
        "Your result is right, but comes in a tuple with other things. Routines such as `lstsq` "
        "return several values: pick out the one that you need.",
    )


def out_of_order(evidence: Evidence) -> Cause | None:
    parts = range(len(evidence.key.parts))
    for order in permutations(parts) if len(parts) <= 4 else ():
        if all(all_accept(evidence.targets(j), evidence.results(order[j])) for j in parts):
            hint = "The values are right but in the wrong order. See the docstring."
            return Cause("parts out of order", hint)
    return None
