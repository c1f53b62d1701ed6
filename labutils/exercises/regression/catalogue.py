"""Every exercise, by name."""

from labutils.exercises.definition import Exercise
from labutils.exercises.regression import (
    evidence,
    features,
    likelihood,
    penalties,
    posterior,
    stopping,
)

EXERCISES: dict[str, Exercise] = {
    exercise.name: exercise
    for module in (features, likelihood, posterior, penalties, evidence, stopping)
    for exercise in module.EXERCISES
}
