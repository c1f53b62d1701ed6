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
    chosen = exercise_for(exercise)
    verdict = (on_public if _PUBLIC.get() else _on_hidden)(chosen, function)
    if verdict.fraction == 1:
        # Only `check` minds the form of right values.
        verdict = Verdict("right", 1.0)
    earned = Mark(round(points * verdict.fraction, 2))
    earned.verdict, earned.exercise = verdict, chosen
    return earned


def on_public(exercise: Exercise, function: Function) -> Verdict:
    """Return what `check` would say."""
    return judge(function, exercise.bare_public_key, exercise.public_signatures)


def _on_hidden(exercise: Exercise, function: Function) -> Verdict:
    """The hidden cases give the credit. For the cause, the grader asks the public ones later."""
    hidden = judge(function, exercise.hidden_key, until_lost=True)
    if hidden.state == "wrong" and hidden.narrowly and hidden.fraction < 1:
        # If `check` says "right", bad luck with the hidden values must cost nothing.
        public = judge(function, exercise.bare_public_key)
        return public if public.fraction == 1 else hidden
    return hidden


def exercise_for(exercise: str | Exercise) -> Exercise:
    """A name stands for one of the lab's exercises."""
    if not isinstance(exercise, str):
        return exercise
    # A course with exercises of its own never needs the lab's.
    from labutils.exercises.regression.catalogue import EXERCISES

    return EXERCISES[exercise]
