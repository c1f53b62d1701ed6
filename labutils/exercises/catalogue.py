"""Every exercise, by name."""

from labutils.exercises import evidence, features, likelihood, penalties, posterior, stopping
from labutils.exercises.definition import Exercise

EXERCISES: dict[str, Exercise] = {
    exercise.name: exercise
    for module in (features, likelihood, posterior, penalties, evidence, stopping)
    for exercise in module.EXERCISES
}
