"""The exercises that build feature matrices."""

import numpy as np
from numpy.random import Generator

from labkit.checking.cases import Case
from labutils import reference
from labutils.exercises.definition import Exercise, Mistake
from labutils.exercises.inputs import columns, edge, integers, number, plain, points, whole
from labutils.exercises.regression.notebooks import BAYESIAN, LIKELIHOOD


def _polynomial_cases(rng: Generator) -> list[Case]:
    return [
        plain(x=points(rng, 3), p=4),
        plain(x=points(rng, 9), p=6),
        edge("p = 1", x=points(rng, 4), p=1),
        columns("x", x=points(rng, 5), p=3),
        whole(x=np.append(integers(rng, 2), rng.integers(150, 250)), p=10),
        edge("there is one input", 0, x=points(rng, 1), p=3),
    ]


def _centred_cases(rng: Generator) -> list[Case]:
    return [
        plain(x=points(rng, 3), mu=points(rng, 2), s=number(rng, 0.55, 0.65)),
        plain(x=points(rng, 7, -4, 6), mu=points(rng, 4, -3, 5), s=number(rng, 2.5, 3)),
        columns("mu", x=points(rng, 5), mu=points(rng, 3), s=0.8),
        columns("x mu", x=points(rng, 4), mu=points(rng, 6), s=1.3),
        whole(x=integers(rng, 5), mu=integers(rng, 3), s=3),
    ]


def _periodic_cases(rng: Generator) -> list[Case]:
    return [
        plain(x=points(rng, 4), harmonics=2, period=number(rng, 2.3, 2.9)),
        plain(x=points(rng, 10, 0, 20), harmonics=3, period=number(rng, 7.1, 7.9)),
        columns("x", x=points(rng, 6), harmonics=1, period=1.7),
        whole(x=integers(rng, 6), harmonics=2, period=7),
    ]


_RADIAL = "-(offset**2) / (2 * s**2)"

EXERCISES = (
    Exercise(
        reference.polyFeatureGen,
        LIKELIHOOD,
        _polynomial_cases,
        "Each row belongs to one input, and each column holds one power of it, from the zeroth.",
        parts=("matrix",),
        mistakes=(
            Mistake(
                "p + 1 columns", "range(p)", "range(p + 1)",
                "You have one column too many. p counts features, so the highest power is p − 1.",
            ),
            Mistake(
                "powers from 1", "range(p)", "range(1, p + 1)",
                "Your powers start at 1. The first feature is the constant: x to the power 0.",
            ),
            Mistake(
                "constant column missing", "range(p)", "range(1, p)",
                "You have p − 1 columns: the column of ones, x to the power 0, is missing.",
            ),
            Mistake(
                "columns reversed", "range(p)", "reversed(range(p))",
                "Your columns run from the highest power down. They should rise from power 0.",
            ),
            Mistake(
                "^ for a power", "x**j", "x ^ j",
                "In Python, `^` is a bitwise operation on integers. It does not raise to a power.",
                error="bitwise_xor",
            ),
            Mistake(
                "multiplied, not raised", "x**j", "x * j",
                "Column j holds x times j. It should hold x to the power j.",
            ),
            Mistake(
                "integer overflow", "dtype=float", "",
                "Large powers of integers overflow without warning. Convert x to float first.",
            ),
        ),
    ),
    Exercise(
        reference.radialFeatureGen,
        LIKELIHOOD,
        _centred_cases,
        "Entry (i, j) compares input i with centre j. "
        "It is 1 where they meet, and falls from there.",
        parts=("matrix",),
        mistakes=(
            Mistake(
                "sign lost", _RADIAL, "offset**2 / (2 * s**2)",
                "Your features grow away from their centres. Check the sign of the exponent.",
            ),
            Mistake(
                "no 2", "(2 * s**2)", "s**2",
                "Your bumps are too narrow by a factor of √2. Check the constant beside s².",
            ),
            Mistake(
                "multiplied by s²", "(2 * s**2)", "2 * s**2",
                "Your exponent is multiplied by s². Python reads `a / 2 * b` as `(a / 2) * b`.",
            ),
            Mistake(
                "s not squared", "s**2", "s",
                "You treat s as a variance. It is a width, so it is squared like the distance.",
            ),
            Mistake(
                "(2s)²", "(2 * s**2)", "(2 * s) ** 2",
                "Your bumps are too wide by a factor of √2: the 2 is being squared along with s.",
            ),
            Mistake(
                "normalised like a density", "return ", "return 1 / (s * np.sqrt(2 * np.pi)) * ",
                "Your bumps are scaled like probability densities. Each should peak at exactly 1.",
            ),
            Mistake(
                "distance not squared", "(offset**2)", "offset",
                "Your features are not symmetric about their centres: the distance is not squared.",
            ),
            Mistake(
                "s as γ", "/ (2 * s**2)", "* s",
                "You use s as some libraries use γ, to multiply the squared distance. Here it is "
                "a width.",
            ),
        ),
    ),
    Exercise(
        reference.sigmoidFeatureGen,
        LIKELIHOOD,
        _centred_cases,
        "Entry (i, j) compares input i with centre j. "
        "It rises from 0 to 1, through ½ at the centre.",
        parts=("matrix",),
        mistakes=(
            Mistake(
                "sign lost", "-offset", "offset",
                "Your steps fall as x grows; they should rise. Check the sign of the exponent.",
            ),
            Mistake(
                "multiplied by s", "offset / s", "offset * s",
                "A larger s makes your steps steeper. It is a width, and should make them gentler.",
            ),
            Mistake(
                "s squared", "offset / s", "offset / s**2",
                "You have squared s. The distance is not squared here, so neither is the width.",
            ),
            Mistake(
                "brackets lost", "(1 + np.exp(-offset / s))", "1 + np.exp(-offset / s)",
                "Your values exceed 1. Python reads `1 / 1 + b` as `(1 / 1) + b`.",
            ),
            Mistake(
                "tanh", "1 / (1 + np.exp(-offset / s))", "np.tanh(offset / s)",
                "Your steps run from −1 to 1. Some courses use tanh; this one uses the logistic "
                "function.",
            ),
        ),
    ),
    Exercise(
        reference.periodicFeatureGen,
        BAYESIAN,
        _periodic_cases,
        "There are 1 + 2·harmonics columns: ones, then a sine and a cosine for each harmonic.",
        parts=("matrix",),
        mistakes=(
            Mistake(
                "constant column missing", "[np.ones(len(x))]", "[]",
                "You are one column short. Without a constant, the fit must average zero.",
            ),
            Mistake(
                "cosine first", "np.sin(angle), np.cos(angle)", "np.cos(angle), np.sin(angle)",
                "Your sines and cosines are swapped. In each pair the sine comes first.",
            ),
            Mistake(
                "sines, then cosines", "(columns)", "(columns[:1] + columns[1::2] + columns[2::2])",
                "You have all the sines, then all the cosines. They should alternate.",
            ),
            Mistake(
                "no 2π", "2 * np.pi * k", "k",
                "Your waves are too slow. Over one period the angle must make a full turn.",
            ),
            Mistake(
                "period as frequency", "x / period", "x * period",
                "A longer period makes your waves faster. It should make them slower.",
            ),
            Mistake(
                "harmonics from 0", "range(1, harmonics + 1)", "range(harmonics)",
                "Your first harmonic is number 0, which is no wave at all. Count from 1.",
            ),
            Mistake(
                "last harmonic missing", "harmonics + 1", "harmonics",
                "Your last sine and cosine are missing. `range` stops before its upper limit.",
            ),
        ),
    ),
)  # fmt: skip
