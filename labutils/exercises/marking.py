"""`mark`: the one call in a hidden test."""

from labkit.checking.judging import Verdict, judge
from labkit.checking.trials import Function
from labutils.exercises.definition import Exercise
from labutils.exercises.regression.catalogue import EXERCISES


class Mark(float):
    """Points earned. nbgrader reads the number; the lab's grader reads the verdict as well."""

    verdict: Verdict


def mark(exercise: str | Exercise, function: Function, points: float) -> Mark:
    """Judge `function` on the hidden cases of an exercise, out of `points`."""
    chosen = EXERCISES[exercise] if isinstance(exercise, str) else exercise
    verdict = judge(function, chosen.hidden_key, lambda: chosen.hidden_signatures)
    earned = Mark(round(points * verdict.fraction, 2))
    earned.verdict = verdict
    return earned
