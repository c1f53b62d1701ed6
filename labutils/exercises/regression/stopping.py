"""The exercises on stopping distance. All their data are simulated."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.special import ndtr, ndtri

from labkit.checking.cases import Case
from labkit.checking.matchers import Array, Close, Forecast, Target, regret
from labkit.checking.trials import Function, run
from labutils import reference
from labutils.exercises import comparisons
from labutils.exercises.definition import Exercise, Mistake
from labutils.exercises.inputs import columns, number, plain
from labutils.exercises.regression.notebooks import STOPPING
from labutils.reference.evidence import Evidence
from labutils.reference.stopping import predict_one, quadratic_problem

# The credit for losing at most this share of the log score that the specified model loses.
_STEPS = {0.7: 1.0, 0.78: 0.8, 0.88: 0.6, 0.97: 0.4}
# Where the walls stand, in true sds from the true mean: both tails, the shoulders and the middle.
_WALLS = (-2.4, -1.2, -0.3, 0.3, 1.2, 2.4)


def _stops(rng: Generator, n: int, querySpeed: float) -> dict[str, Any]:
    speed = rng.permutation(np.linspace(4, 24, n).round())
    distance = 6 + rng.uniform(1, 1.5) * speed + 0.08 * speed**2 + rng.normal(0, 3, n)
    return {"speed": speed, "distance": distance.round(1), "querySpeed": querySpeed}


def _predictive_cases(rng: Generator) -> list[Case]:
    # Beyond the data, noise and doubt about the curve are alike in size, so both matter.
    outside, inside = _stops(rng, 30, 28.0), _stops(rng, 60, 13.5)
    awkward = _stops(rng, 25, 20)
    awkward["speed"] = awkward["speed"].astype(int)
    return [plain(**outside), plain(**inside), columns("speed distance", **awkward)]


def _wall_cases(rng: Generator) -> list[Case]:
    cases = _predictive_cases(rng)
    for case in cases:
        sds = rng.choice([-1, 1]) * rng.uniform(0.6, 1.5)
        mean, sd = reference.stoppingPredictive(**case.arguments)
        case.arguments["wall"] = round(mean + sds * sd, 1)
    return cases


def _confidence_cases(rng: Generator) -> list[Case]:
    cases = _predictive_cases(rng)
    for case, least in zip(cases, (0.88, 0.97, 0.7), strict=True):
        case.arguments["confidence"] = number(rng, least, least + 0.02)
    return cases


def _any_good_peak(derive: Callable[..., list[Array]]) -> comparisons.Comparison:
    """Accept the results of every (α, β) that `maximiseEvidence` would accept."""

    def compare(_: Function, case: Case, __: int) -> list[Target]:
        speed, distance, query_speed, *rest = case.arguments.values()
        theta, y, query = quadratic_problem(speed, distance, query_speed)
        edge = comparisons.contour(comparisons.peak_region(Evidence(theta, y)))[::6]
        mean, sd = np.transpose([predict_one(theta, y, query, *pair) for pair in edge])
        return [
            Close(np.asarray((part.max() + part.min()) / 2), np.asarray(0.55 * np.ptp(part)))
            for part in derive(mean, sd, *rest)
        ]

    return compare


def _true_stop(speed: Array) -> tuple[Array, Array]:
    """The mean and sd behind the free model's data: the noise grows with speed."""
    mean = (1.2 + 0.36 * speed) ** 2
    return mean, 0.2 * mean**0.75


def _free_cases(rng: Generator) -> list[Case]:
    """The public and hidden stops differ in units and order, so a model scores alike on both."""
    speed = np.linspace(4, 25, 160)
    mean, sd = _true_stop(speed)
    # Noise at evenly spread quantiles: no model is marked on a lucky or an unlucky sample.
    levels = (np.arange(len(speed)) * 0.6180339887 + 0.4) % 1
    distance = mean + sd * ndtri(np.clip(levels, 0.003, 0.997))
    queries = np.repeat([6.5, 23], len(_WALLS))
    mean, sd = _true_stop(queries)
    units = rng.uniform(0.85, 1.2, 2)
    stops = rng.permutation(np.column_stack([speed, distance]) * units).round(3)
    walls = rng.permutation(np.column_stack([queries, mean + sd * np.tile(_WALLS, 2)]) * units)
    return [Case({"speed": stops[:, 0], "distance": stops[:, 1]}, sweep=walls.round(3).tolist())]


def _beats_specified_model(_: Function, case: Case, count: int) -> list[Target]:
    queries, walls = np.transpose(case.sweep)
    truth = np.empty(len(walls))
    truth[np.lexsort([walls, queries])] = ndtr(np.tile(_WALLS, 2))
    (specified,) = run(reference.probabilityOfStopping, case, count).parts
    lost = regret(truth, specified)
    return [Forecast(truth, [[share * lost, credit] for share, credit in _STEPS.items()])]


def _similar_forecast(function: Function, case: Case, count: int) -> list[Target]:
    """Match any model that gives much the same probabilities, however it was fitted."""
    parts = run(function, case, count).parts
    return [Forecast(np.clip(part, 1e-6, 1 - 1e-6), [[0.004, 1]]) for part in parts]


_SD = "np.sqrt(latent_covariance.item() + 1 / beta)"
_CDF = "norm.cdf(wall, mean, sd)"

EXERCISES = (
    Exercise(
        reference.stoppingPredictive,
        STOPPING,
        _predictive_cases,
        "Follow the specified model exactly: speeds divided by their maximum, distances as they "
        "are, α and β from the evidence, then the posterior and the predictive.",
        parts=("mean", "sd"),
        expect=_any_good_peak(lambda mean, sd: [mean, sd]),
        resemble=comparisons.finely,
        mistakes=(
            Mistake(
                "latent variance only", _SD, "np.sqrt(latent_covariance.item())",
                "Your sd covers only doubt about the curve. A new stop also has its own noise.",
            ),
            Mistake(
                "noise only", _SD, "np.sqrt(1 / beta)",
                "Your sd covers only the noise. The curve is uncertain too, most of all far out.",
            ),
            Mistake(
                "variance for sd", _SD, "latent_covariance.item() + 1 / beta",
                "This is the variance. The exercise asks for the standard deviation.",
            ),
            Mistake(
                "sds added", _SD, "np.sqrt(latent_covariance.item()) + np.sqrt(1 / beta)",
                "You add two standard deviations. For independent errors it is variances that add.",
            ),
            Mistake(
                "query not scaled", "querySpeed / maximum", "querySpeed",
                "Your prediction is far too large. The query needs the same scaling as the data.",
            ),
            Mistake(
                "query scaled by itself", "querySpeed / maximum", "1.0",
                "You always predict for the top speed. Scale the query by the data's maximum.",
            ),
            Mistake(
                "cubic", ", 3)", ", 4)",
                "You have fitted a cubic. p = 3 means three features: a quadratic.",
            ),
            Mistake(
                "straight line", ", 3)", ", 2)",
                "You have fitted a straight line. p counts features, so a quadratic has p = 3.",
            ),
            Mistake(
                "least squares", "= maximiseEvidence(theta, distance)",
                "= 1e-12, len(theta) / np.linalg.lstsq(theta, distance, rcond=None)[1].item()",
                "You fit by least squares, as a first course would. The specified model is the "
                "Bayesian one, with α and β chosen by the evidence.",
            ),
        ),
    ),
    Exercise(
        reference.probabilityOfStopping,
        STOPPING,
        _wall_cases,
        "You need the area under the predictive density on the near side of the wall.",
        parts=("probability",),
        expect=_any_good_peak(lambda mean, sd, wall: [ndtr((wall - mean) / sd)]),
        resemble=comparisons.finely,
        mistakes=(
            Mistake(
                "wrong tail", "norm.cdf", "norm.sf",
                "This is the probability of hitting the wall. You want the other tail.",
            ),
            Mistake(
                "pdf for cdf", "norm.cdf", "norm.pdf",
                "This is the density at the wall. A probability is an area under the density.",
            ),
            Mistake(
                "variance for sd", _CDF, "norm.cdf(wall, mean, sd**2)",
                "You pass a variance as the scale. SciPy's normal takes a standard deviation.",
            ),
            Mistake(
                "percentage", "return ", "return 100 * ",
                "This is a percentage. Return a probability, between 0 and 1.",
            ),
        ),
    ),
    Exercise(
        reference.safeDistance,
        STOPPING,
        _confidence_cases,
        "This runs the last exercise backwards: from a probability to a distance.",
        parts=("distance",),
        expect=_any_good_peak(lambda mean, sd, level: [mean + sd * ndtri(level)]),
        resemble=comparisons.finely,
        mistakes=(
            Mistake(
                "wrong tail", "mean + sd", "mean - sd",
                "Your distance shrinks as the confidence rises. You have taken the wrong tail.",
            ),
            Mistake(
                "two-sided interval", "ppf(confidence)", "ppf((1 + confidence) / 2)",
                "This is the top of a two-sided interval. "
                "Stopping short is no danger: use one tail.",
            ),
            Mistake(
                "variance for sd", "sd * norm", "sd**2 * norm",
                "Your margin scales with the variance. "
                "It should scale with the standard deviation.",
            ),
            Mistake(
                "cdf for its inverse", "norm.ppf", "norm.cdf",
                "The cdf turns a distance into a probability. Here you need its inverse.",
            ),
        ),
    ),
    Exercise(
        reference.myStoppingCdf,
        STOPPING,
        _free_cases,
        "Your probabilities do not beat the specified model's by enough. In these data the spread "
        "grows with speed: your model must be surer at low speeds and less sure at high ones. "
        "If it is, and you are still far off, look for a slip: the curve must follow the data, the "
        "query needs the same treatment as the data, and the sd is that of a new stop.",
        parts=("forecast",),
        expect=_beats_specified_model,
        resemble=_similar_forecast,
        vary=False,
        mistakes=(
            Mistake(
                "constant noise", "np.sqrt(distance), querySpeed, np.sqrt(wall)",
                "distance, querySpeed, wall",
                "These are the specified model's probabilities. Let the noise depend on the speed.",
            ),
            Mistake(
                "wall not transformed", "np.sqrt(wall)", "wall",
                "You are certain to stop every time. If you transform the distances, the wall "
                "needs the same transform.",
            ),
        ),
    ),
)  # fmt: skip
