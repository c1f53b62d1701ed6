"""The exercises on ridge and lasso."""

import numpy as np
from numpy.random import Generator

from labkit.checking.cases import Case
from labutils import reference
from labutils.exercises.definition import Exercise, Mistake
from labutils.exercises.inputs import columns, integer_problem, number, plain, problem, whole
from labutils.exercises.regression.notebooks import BAYESIAN


def _scale_cases(rng: Generator) -> list[Case]:
    return [
        plain(sigma=number(rng, 0.3, 0.45), tau=number(rng, 2.6, 3.4)),
        plain(sigma=number(rng, 4, 6), tau=number(rng, 0.6, 0.8)),
    ]


def _penalty_cases(rng: Generator) -> list[Case]:
    sparse = problem(rng, 30, 5)
    sparse["y"] = (sparse["theta"] @ np.array([2, 0, -3, 0, 1]) + rng.normal(0, 0.3, 30)).round(2)
    return [
        plain(**sparse, penalty=number(rng, 8, 12)),
        plain(**problem(rng, 12, 3), penalty=number(rng, 2.5, 3.5)),
        columns("y", **problem(rng, 15, 3), penalty=5.5),
        whole(**integer_problem(rng, 12, 2), penalty=7.5),
    ]


EXERCISES = (
    Exercise(
        reference.priorPenalties,
        BAYESIAN,
        _scale_cases,
        "Write down minus the log posterior, then rescale it so that ‖y − Θw‖² stands alone.",
        parts=("ridge", "lasso"),
        mistakes=(
            Mistake(
                "ridge ratio not squared", "(sigma / tau) ** 2", "sigma / tau",
                "Your ridge penalty is a ratio of standard deviations. It should be of variances.",
            ),
            Mistake(
                "ridge ratio inverted", "(sigma / tau)", "(tau / sigma)",
                "Your ridge penalty grows with τ, but a wider prior should penalise less.",
            ),
            Mistake(
                "σ for σ² in lasso", "2 * sigma**2", "2 * sigma",
                "Your lasso penalty has σ where the likelihood gives the variance.",
            ),
            Mistake(
                "τ squared in lasso", "sigma**2 / tau", "sigma**2 / tau**2",
                "Your lasso penalty has τ squared. The Laplace prior's exponent is not a square.",
            ),
            Mistake(
                "lasso without the 2", "2 * sigma**2", "sigma**2",
                "Your lasso penalty is half its size. "
                "The likelihood has a ½ that this prior lacks.",
            ),
        ),
    ),
    Exercise(
        reference.ridgeWeights,
        BAYESIAN,
        _penalty_cases,
        "Set the gradient to zero. You get the normal equations, with one more term.",
        parts=("weight vector",),
        mistakes=(
            Mistake(
                "penalty added to every entry", "penalty * np.eye(theta.shape[1])", "penalty",
                "You add the penalty to every entry of the matrix. It belongs on the diagonal.",
            ),
            Mistake(
                "penalty ignored", " + ridge", "",
                "These are the maximum-likelihood weights: the penalty has had no effect.",
            ),
            Mistake(
                "penalty squared", "penalty * np", "penalty**2 * np",
                "You have squared the penalty. Only the weights are squared.",
            ),
            Mistake(
                "penalty subtracted", " + ridge", " - ridge",
                "Your penalty rewards large weights. Check its sign.",
            ),
            Mistake(
                "penalty doubled", "penalty * np", "2 * penalty * np",
                "Your penalty acts twice as strongly as it should. Both gradients have a factor 2.",
            ),
            Mistake(
                "intercept spared", "    return", "    ridge[0, 0] = 0\n    return",
                "You leave the first weight unpenalised. Many libraries spare the intercept, but "
                "our prior is on every weight.",
            ),
            Mistake(
                "penalty scaled by n", " + ridge", " + len(y) * ridge",
                "Your penalty is n times too strong, as in courses that average the squared error. "
                "Here it is summed.",
            ),
        ),
    ),
    Exercise(
        reference.lassoWeights,
        BAYESIAN,
        _penalty_cases,
        "Each update solves a problem in one weight: shrink its overlap "
        "towards zero, then rescale.",
        parts=("weight vector",),
        mistakes=(
            Mistake(
                "threshold twice too large", "penalty / 2", "penalty",
                "Your threshold is twice too large. The squared error's derivative has a factor 2 "
                "that the penalty's has not.",
            ),
            Mistake(
                "no stop at zero", "max(abs(overlap) - penalty / 2, 0)",
                "(abs(overlap) - penalty / 2)",
                "Your weights shrink past zero and out the other side. "
                "A weak overlap gives exactly 0.",
            ),
            Mistake(
                "hard threshold", "max(abs(overlap) - penalty / 2, 0)",
                "abs(overlap) * (abs(overlap) > penalty / 2)",
                "You zero the weak weights but leave the others whole. They shrink too.",
            ),
            Mistake(
                "y for the residual", "(y - theta @ w + column * w[j])", "y",
                "Each weight is fitted to y alone. "
                "It should explain what the other features leave.",
            ),
            Mistake(
                "weak weights left alone", "            w[j] = np.sign",
                "            if abs(overlap) > penalty / 2:\n                w[j] = np.sign",
                "When a feature's overlap is weak you leave its old weight. It should become zero.",
            ),
            Mistake(
                "sign lost", "np.sign(overlap) * max(abs(overlap)", "max((overlap)",
                "None of your weights is negative. Shrink the overlap's size, and keep its sign.",
            ),
            Mistake(
                "intercept spared", "- penalty / 2", "- (j > 0) * penalty / 2",
                "You leave the first weight unpenalised. Many libraries spare the intercept, but "
                "here every weight is shrunk.",
            ),
            Mistake(
                "rescaled before the threshold", "- penalty / 2", "- column @ column * penalty / 2",
                "You rescale the overlap and then shrink it, as courses with unit-length columns "
                "can. Shrink first.",
            ),
        ),
    ),
)  # fmt: skip
