"""The exercises on prediction, error and maximum likelihood."""

import numpy as np
from numpy.random import Generator

from labkit.checking.cases import Case
from labutils import reference
from labutils.exercises.definition import Exercise, Mistake
from labutils.exercises.inputs import (
    columns,
    edge,
    features,
    integer_problem,
    integers,
    number,
    plain,
    points,
    problem,
    whole,
)
from labutils.exercises.regression.notebooks import LIKELIHOOD


def _weight_cases(rng: Generator) -> list[Case]:
    return [
        plain(theta=features(rng, 3, 2), w=points(rng, 2)),
        plain(theta=features(rng, 8, 5), w=points(rng, 5)),
        columns("w", theta=features(rng, 4, 3), w=points(rng, 3)),
        whole(theta=integers(rng, 4, 2), w=points(rng, 2)),
        edge("p = 1", 0, theta=features(rng, 3, 1), w=points(rng, 1)),
    ]


def _error_cases(rng: Generator) -> list[Case]:
    return [
        plain(prediction=points(rng, 3, 1, 9), y=points(rng, 3, -3, 7)),
        plain(prediction=points(rng, 11), y=points(rng, 11, -0.5, 2.6)),
        columns("prediction", prediction=points(rng, 4), y=points(rng, 4)),
        columns("y", prediction=points(rng, 5), y=points(rng, 5)),
        whole(prediction=integers(rng, 7), y=integers(rng, 7)),
    ]


def _likelihood_cases(rng: Generator) -> list[Case]:
    return [
        plain(**problem(rng, 4, 2), w=points(rng, 2), beta=number(rng, 2.5, 3.5)),
        plain(**problem(rng, 12, 3), w=points(rng, 3), beta=number(rng, 0.2, 0.4)),
        columns("y", **problem(rng, 5, 2), w=points(rng, 2), beta=1.7),
        columns("w", **problem(rng, 6, 2), w=points(rng, 2), beta=0.6),
        whole(**integer_problem(rng, 5, 2), w=integers(rng, 2), beta=3),
    ]


def _fitting_cases(rng: Generator) -> list[Case]:
    return [
        plain(**problem(rng, 4, 2)),
        plain(**problem(rng, 25, 5)),
        columns("y", **problem(rng, 8, 3)),
        whole(**integer_problem(rng, 9, 2)),
        edge("p = 1", 0, **problem(rng, 5, 1)),
    ]


def _descent_cases(rng: Generator) -> list[Case]:
    return [
        plain(**problem(rng, 4, 2), stepSize=0.02, steps=3),
        plain(**problem(rng, 15, 4), stepSize=0.003, steps=20),
        columns("y", **problem(rng, 6, 3), stepSize=0.01, steps=5),
        whole(**integer_problem(rng, 5, 2), stepSize=0.001, steps=4),
    ]


def _validation_cases(rng: Generator) -> list[Case]:
    return [
        plain(**problem(rng, 8, 2), folds=rng.permutation(np.arange(8) % 3)),
        plain(**problem(rng, 22, 3), folds=rng.permutation(np.arange(22) % 5)),
        columns("y", **problem(rng, 11, 2), folds=np.arange(11) % 4),
        whole(**integer_problem(rng, 13, 2), folds=np.arange(13) % 3),
        Case(
            problem(rng, 10, 2) | {"folds": np.array([7, -2, 12])[np.arange(10) % 3]},
            "fold labels assumed",
            "You assume that the labels are 0, 1, 2, …. "
            "Loop over the labels that occur in `folds`.",
        ),
    ]


_BROADCAST = (
    "A column minus a flat vector broadcasts to an n × n matrix, with no error. "
    "Flatten both before you subtract."
)

EXERCISES = (
    Exercise(
        reference.linearPredict,
        LIKELIHOOD,
        _weight_cases,
        "Each row of theta gives one prediction: its features, weighted and added up.",
        parts=("prediction",),
        mistakes=(
            Mistake(
                "* for a matrix product", "@", "*",
                "`*` multiplies entry by entry and adds nothing up. You need a matrix product.",
            ),
            Mistake(
                "summed over the points", "theta @ np.ravel(w)", "(theta * np.ravel(w)).sum(0)",
                "You have one value per feature. Add across each row, to get one per point.",
            ),
        ),
    ),
    Exercise(
        reference.meanSquaredError,
        LIKELIHOOD,
        _error_cases,
        "Subtract, square each difference, then average. The result is one number.",
        mistakes=(
            Mistake("broadcast to n × n", "np.ravel(prediction)", "prediction", _BROADCAST),
            Mistake(
                "y broadcast to n × n", "np.ravel(y)", "y",
                "When y is a column, subtracting it from a flat vector gives n × n. Flatten y too.",
            ),
            Mistake(
                "sum for mean", "np.mean", "np.sum",
                "Your result is n times too large. This is the total squared error, not the mean.",
            ),
            Mistake(
                "root taken", "np.mean(difference**2)", "np.sqrt(np.mean(difference**2))",
                "This is the root of the mean squared error. No root is wanted here.",
            ),
            Mistake(
                "squared after averaging", "np.mean(difference**2)", "np.mean(difference) ** 2",
                "You square after averaging, so errors of opposite sign cancel. Square first.",
            ),
            Mistake(
                "squared after summing", "np.mean(difference**2)", "difference.sum() ** 2 / len(y)",
                "You square the sum, so errors of opposite sign cancel. Square each one first.",
            ),
            Mistake(
                "absolute error", "difference**2", "abs(difference)",
                "This is the mean absolute error. The differences should be squared.",
            ),
            Mistake(
                "halved", "return ", "return 0.5 * ",
                "Your result is half the mean squared error. Some courses halve it, to tidy the "
                "gradient; this one does not.",
            ),
        ),
    ),
    Exercise(
        reference.logLikelihood,
        LIKELIHOOD,
        _likelihood_cases,
        "There are three terms. Two depend on n; the third holds the sum of squared residuals.",
        mistakes=(
            Mistake("broadcast to n × n", "np.ravel(y)", "y", _BROADCAST),
            Mistake(
                "no 2π term", " - n / 2 * np.log(2 * np.pi)", "",
                "The constant that makes each Gaussian integrate to 1 is missing: look for 2π.",
            ),
            Mistake(
                "mean for sum", "np.sum", "np.mean",
                "You use the mean squared error. Log-likelihoods add over points, so use the sum.",
            ),
            Mistake(
                "norm not squared", "np.sum(residual**2)", "np.linalg.norm(residual)",
                "You use the length of the residual vector. The formula needs its square.",
            ),
            Mistake(
                "π outside the logarithm", "np.log(2 * np.pi)", "np.log(2) * np.pi",
                "The logarithm is of the whole product 2π.",
            ),
            Mistake(
                "β as a variance", "n = len(y)", "n, beta = len(y), 1 / beta",
                "You treat β as a variance. It is a precision: a larger β punishes errors more.",
            ),
            Mistake(
                "misfit not halved", "beta / 2 * misfit", "beta * misfit",
                "Your squared-error term is twice too large. "
                "Recall the ½ in a Gaussian's exponent.",
            ),
            Mistake(
                "p for n", "n = len(y)", "n = theta.shape[1]",
                "Your n is the number of features. It should be the number of points.",
            ),
            Mistake(
                "base-10 logarithm", "np.log(", "np.log10(",
                "You use base-10 logarithms. In the formula, ln is the natural logarithm.",
            ),
        ),
    ),
    Exercise(
        reference.maxLikelihoodWeights,
        LIKELIHOOD,
        _fitting_cases,
        "At the minimum the gradient is zero. That gives p linear equations for the p weights.",
        parts=("weight vector",),
        mistakes=(
            Mistake(
                "equations not solved", "np.linalg.solve(theta.T @ theta, theta.T @ y)",
                "theta.T @ y",
                "This is the right-hand side of the normal equations. They still need solving.",
            ),
            Mistake(
                "inverse taken entry by entry", "np.linalg.solve(theta.T @ theta, theta.T @ y)",
                "(1 / (theta.T @ theta)) @ theta.T @ y",
                "`1 / M` and `M ** -1` invert each entry, which is not the inverse of a matrix.",
            ),
            Mistake(
                "predictions returned", "return ", "return theta @ ",
                "These are the n fitted values. Return the p weights that produce them.",
            ),
            Mistake(
                "Θ is not square", "theta.T @ theta, theta.T @ y", "theta, y",
                "Only a square matrix has an inverse, and Θ is n × p. "
                "The normal equations are p × p.",
                error="must be square",
            ),
        ),
    ),
    Exercise(
        reference.gradientDescent,
        LIKELIHOOD,
        _descent_cases,
        "Start from zeros. At every step, work out the gradient afresh at the current weights.",
        parts=("weight vector",),
        mistakes=(
            Mistake(
                "uphill", "w - stepSize", "w + stepSize",
                "You are climbing. The gradient points uphill: check its sign, and the step's.",
            ),
            Mistake(
                "no factor 2", "2 * theta.T", "theta.T",
                "Your steps are half as long as they should be. "
                "Differentiating a square gives a 2.",
            ),
            Mistake(
                "mean for sum", "* gradient", "* gradient / len(y)",
                "Your steps are n times too short. Descend the total squared error, not the mean.",
            ),
            Mistake(
                "one step too few", "range(steps)", "range(1, steps)",
                "You take one step too few. Count how many times your loop runs.",
            ),
            Mistake(
                "one step too many", "range(steps)", "range(steps + 1)",
                "You take one step too many. Count how many times your loop runs.",
            ),
            Mistake(
                "returns inside the loop", "    return w", "        return w",
                "Your result is that of a single step. Check the indentation of your `return`, and "
                "that each step starts from where the last one ended.",
            ),
            Mistake(
                "starts from ones", "np.zeros", "np.ones",
                "Your weights start at one. This exercise starts them at zero.",
            ),
            Mistake(
                "one row at a time", "w = w - stepSize * gradient",
                "for row, t in zip(theta, np.ravel(y)): w = w - stepSize * 2 * row * (row @ w - t)",
                "You update after every row, as courses on stochastic gradient descent do. Here "
                "each step uses all the rows at once.",
            ),
        ),
    ),
    Exercise(
        reference.crossValidationError,
        LIKELIHOOD,
        _validation_cases,
        "Every row is predicted once, by weights fitted to the rows of all the other folds.",
        mistakes=(
            Mistake(
                "scored on the training rows", "theta[held] @ w - y[held]",
                "theta[~held] @ w - y[~held]",
                "You score each fit on the rows that it was fitted to. Score the held-out rows.",
            ),
            Mistake(
                "fitted to every row", "theta[~held], y[~held]", "theta, y",
                "This is the training error: each fit has seen the rows that it predicts.",
            ),
            Mistake(
                "fitted to the held-out fold", "folds == fold", "folds != fold",
                "You fit to one fold and score the rest. It should be the other way round.",
            ),
            Mistake(
                "mean of the folds' means", "np.concatenate(errors)", "[e.mean() for e in errors]",
                "You average the folds' means, but folds differ in size. Average over the rows.",
            ),
            Mistake(
                "sum for mean", "np.mean", "np.sum",
                "Your result is n times too large: it is the total, and should be the "
                "mean per row.",
            ),
            Mistake(
                "last fold only", "np.concatenate(errors)", "errors[-1]",
                "Only the last fold counts in your result. Keep the errors from every fold.",
            ),
            Mistake(
                "folds' means added up", "np.mean(np.concatenate(errors))",
                "sum(e.mean() for e in errors)",
                "You add up the folds' mean errors. Gather every row's error, then average once.",
            ),
            Mistake(
                "rows in fold order", "- y[held])", "- y[sum(map(len, errors)):][: held.sum()])",
                "You gather the predictions fold by fold, then compare them with y in its own "
                "order. Each must be compared with its own row.",
            ),
        ),
    ),
    Exercise(
        reference.weightedBasis,
        LIKELIHOOD,
        _weight_cases,
        "The result has theta's shape, with each column scaled by its own weight.",
        parts=("matrix",),
        mistakes=(
            Mistake(
                "columns added up", "*", "@",
                "A matrix product adds the weighted columns together. Here they stay apart.",
            ),
        ),
    ),
)  # fmt: skip
