"""Every exercise, by name."""

from dataclasses import replace

from labutils.exercises.definition import Exercise
from labutils.exercises.regression import (
    answers,
    evidence,
    features,
    likelihood,
    penalties,
    posterior,
    stopping,
)

EXERCISES: dict[str, Exercise] = {
    exercise.name: replace(
        exercise,
        answer=answers.sources("plain")[exercise.name],
        other_answer="" if exercise.resemble else answers.sources("loops")[exercise.name],
    )
    for module in (features, likelihood, posterior, penalties, evidence, stopping)
    for exercise in module.EXERCISES
}
