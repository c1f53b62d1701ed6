"""`mark`: the one call in a hidden test."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from labkit.checking.judging import Verdict, judge
from labkit.checking.trials import Function
from labutils.exercises.definition import Exercise

_PUBLIC = ContextVar("public", default=False)


class Mark(float):
    """Points earned. nbgrader reads the number; the lab's grader reads the verdict as well."""

    verdict: Verdict


@contextmanager
def public_cases() -> Iterator[None]:
    """Make `mark` judge on the cases that `check` uses, in place of the hidden ones."""
    token = _PUBLIC.set(True)
    try:
        yield
    finally:
        _PUBLIC.reset(token)


def mark(exercise: str | Exercise, function: Function, points: float) -> Mark:
    """Judge `function` on the hidden cases of an exercise, out of `points`."""
    chosen = _from_catalogue(exercise) if isinstance(exercise, str) else exercise
    if _PUBLIC.get():
        verdict = judge(function, chosen.bare_public_key, chosen.public_signatures)
    else:
        verdict = judge(function, chosen.hidden_key, chosen.hidden_signatures)
        # If `check` has said "right", bad luck with the hidden values must cost nothing.
        if verdict.narrowly and judge(function, chosen.bare_public_key).fraction == 1:
            verdict = Verdict("right", 1.0)
    if verdict.fraction == 1:
        # Only `check` minds the form of right values.
        verdict = Verdict("right", 1.0)
    earned = Mark(round(points * verdict.fraction, 2))
    earned.verdict = verdict
    return earned


def _from_catalogue(name: str) -> Exercise:
    # A course with exercises of its own never needs the lab's.
    from labutils.exercises.regression.catalogue import EXERCISES

    return EXERCISES[name]
