"""`mark`: the one call in a hidden test."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace

from labkit.checking.judging import Verdict, judge
from labkit.checking.trials import Function
from labutils.exercises.definition import Exercise

_PUBLIC = ContextVar("public", default=False)
# A second run of so slow an answer might reach the time limit, and lose what it has earned.
_SLOW_SECONDS = 3


class Mark(float):
    """Points earned. nbgrader reads the number; the lab's grader reads the verdict as well."""

    verdict: Verdict
    exercise: Exercise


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
    verdict = (_on_public if _PUBLIC.get() else _on_hidden)(chosen, function)
    if verdict.fraction == 1:
        # Only `check` minds the form of right values.
        verdict = Verdict("right", 1.0)
    earned = Mark(round(points * verdict.fraction, 2))
    earned.verdict, earned.exercise = verdict, chosen
    return earned


def _on_public(exercise: Exercise, function: Function) -> Verdict:
    return judge(function, exercise.bare_public_key, exercise.public_signatures)


def _on_hidden(exercise: Exercise, function: Function) -> Verdict:
    """The hidden cases give the credit. Unless they leave no doubt, `check` gives the cause."""
    start = time.monotonic()
    hidden = judge(function, exercise.hidden_key, exercise.hidden_signatures)
    if hidden.state != "wrong" or hidden.fraction == 1:
        return hidden
    is_listed = hidden.mistake in (mistake.name for mistake in exercise.mistakes)
    is_slow = time.monotonic() - start > _SLOW_SECONDS
    if (is_listed or is_slow) and not hidden.narrowly:
        return hidden
    public = _on_public(exercise, function)
    if public.state == "not attempted":
        return hidden
    if public.fraction == 1:
        # `check` has said "right", so bad luck with the hidden values must cost nothing.
        return public if hidden.narrowly else hidden
    return replace(public, fraction=hidden.fraction, seen=hidden.seen)


def _from_catalogue(name: str) -> Exercise:
    # A course with exercises of its own never needs the lab's.
    from labutils.exercises.regression.catalogue import EXERCISES

    return EXERCISES[name]
