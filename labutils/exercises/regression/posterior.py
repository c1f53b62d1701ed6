"""The exercises on the posterior, its predictions and its draws."""

from numpy.random import Generator

from labkit.checking.cases import Case
from labutils import reference
from labutils.exercises import comparisons
from labutils.exercises.definition import Exercise, Mistake
from labutils.exercises.inputs import (
    columns,
    edge,
    features,
    integer_problem,
    number,
    plain,
    points,
    precision,
    problem,
    whole,
)
from labutils.exercises.regression.notebooks import BAYESIAN


def hyperparameter_cases(rng: Generator) -> list[Case]:
    return [
        plain(**problem(rng, 4, 2), alpha=number(rng, 0.3, 0.45), beta=number(rng, 3.5, 4.5)),
        plain(**problem(rng, 14, 4), alpha=number(rng, 5, 7), beta=number(rng, 0.4, 0.6)),
        columns("y", **problem(rng, 6, 3), alpha=2.5, beta=9.0),
        whole(**integer_problem(rng, 6, 2), alpha=0.7, beta=2),
        edge("p = 1", 0, **problem(rng, 5, 1), alpha=0.7, beta=2.5),
    ]


def _predictive_cases(rng: Generator) -> list[Case]:
    def query(rows: int, p: int, scale: float = 1) -> dict[str, object]:
        return {
            "thetaQuery": features(rng, rows, p),
            "mean": points(rng, p),
            "A": scale * precision(rng, p),
        }

    return [
        plain(**query(3, 2), beta=number(rng, 3.5, 4.5)),
        plain(**query(6, 4), beta=number(rng, 0.3, 0.6)),
        plain(**query(4, 3, scale=1e8), beta=3e8),
        columns("mean", **query(5, 3), beta=2.5),
        edge("there is one query point", 0, **query(1, 3), beta=2.5),
    ]


def _draw_cases(rng: Generator) -> list[Case]:
    def posterior(p: int) -> dict[str, object]:
        return {"mean": points(rng, p, 1, 5), "A": precision(rng, p), "count": 4000}

    return [
        plain(**posterior(2), seed=int(rng.integers(1000))),
        plain(**posterior(3), seed=int(rng.integers(1000))),
        columns("mean", **posterior(3), seed=int(rng.integers(1000))),
        Case(
            posterior(2) | {"count": 3},
            "seed ignored",
            "The same seed must give the same draws, and another seed different ones.",
            sweep=[[5], [5], [6]],
        ),
    ]


_FIRST_LINE = "    A = beta"
_FACTOR = "np.linalg.cholesky(np.linalg.inv(A))"

EXERCISES = (
    Exercise(
        reference.weightPosterior,
        BAYESIAN,
        hyperparameter_cases,
        "A is p × p: a data term plus a prior term. The mean then solves a linear system in A.",
        parts=("mean", "A"),
        expect=comparisons.with_covariances,
        mistakes=(
            Mistake(
                "β missing from A", "A = beta * ", "A = ",
                "Your A ignores β. Less noisy data should add more precision.",
            ),
            Mistake(
                "β missing from the mean", "mean = beta * ", "mean = ",
                "Your mean is off by a factor of β. It appears in the mean as well as in A.",
            ),
            Mistake(
                "α added to every entry", "alpha * np.eye(theta.shape[1])", "alpha",
                "You add α to every entry of A. An independent prior adds only to the diagonal.",
            ),
            Mistake(
                "α and β swapped", _FIRST_LINE, "    alpha, beta = beta, alpha\n" + _FIRST_LINE,
                "α and β are swapped. α belongs to the prior, and β to the data.",
            ),
            Mistake(
                "α inverted", "alpha * np.eye", "1 / alpha * np.eye",
                "You treat α as a variance. It is a precision, like A, so it is not inverted.",
            ),
            Mistake(
                "β inverted", _FIRST_LINE, "    beta = 1 / beta\n" + _FIRST_LINE,
                "You treat β as the noise variance. It is already the precision, 1/σ².",
            ),
            Mistake(
                "α squared", "alpha * np.eye", "alpha**2 * np.eye",
                "You have squared α. It is a precision, and enters A as it is.",
            ),
            Mistake(
                "covariance for A", "return mean, A", "return mean, np.linalg.inv(A)",
                "You return the covariance. The exercise asks for the precision A, its inverse.",
            ),
            Mistake(
                "A inverted entry by entry", "np.linalg.solve(A, ", "(1 / A) @ (",
                "Your A is right, but `A ** -1` and `1 / A` invert each entry, not the matrix.",
            ),
            Mistake(
                "mean without the inverse", "np.linalg.solve(A, ", "A @ (",
                "Your mean is multiplied by A, where the formula has A⁻¹.",
            ),
        ),
    ),
    Exercise(
        reference.predictiveDistribution,
        BAYESIAN,
        _predictive_cases,
        "The weights' covariance passes through the query features on both sides. "
        "Noise comes last.",
        parts=("mean", "latentCov", "observationCov"),
        sizes="qp",
        expect=comparisons.with_covariances,
        mistakes=(
            Mistake(
                "noise left out", " + np.eye(len(thetaQuery)) / beta", "",
                "Your two covariances are equal. A new observation also carries its own noise.",
            ),
            Mistake(
                "noise added to every entry", "np.eye(len(thetaQuery)) / beta", "1 / beta",
                "You add noise to every entry. It is independent between points, so it changes "
                "only the diagonal.",
            ),
            Mistake(
                "β for 1/β", "/ beta", "* beta",
                "You add the noise precision to a covariance. It needs the noise variance.",
            ),
            Mistake(
                "noise sd for variance", "/ beta", "/ np.sqrt(beta)",
                "You add the noise's standard deviation. Covariances hold variances.",
            ),
            Mistake(
                "A for A⁻¹", "np.linalg.inv(A)", "A",
                "Surer weights make your predictions less sure. "
                "A is a precision, not a covariance.",
            ),
            Mistake(
                "A inverted entry by entry", "np.linalg.inv(A)", "(1 / A)",
                "`1 / A` inverts each entry, which is not the inverse of the matrix.",
            ),
            Mistake(
                "variances only", "latent_covariance, noisy_covariance",
                "np.diag(latent_covariance), np.diag(noisy_covariance)",
                "You return just the variances. Keep the whole matrices.",
            ),
        ),
    ),
    Exercise(
        reference.drawWeights,
        BAYESIAN,
        _draw_cases,
        "Each row is one draw. Over many rows, the mean is `mean` and the covariance is A⁻¹.",
        parts=("sample",),
        sizes="p",
        expect=comparisons.gaussian_draws,
        resemble=comparisons.similar_draws,
        mistakes=(
            Mistake(
                "upper Cholesky factor", "factor.T", "factor",
                "Your factor is the wrong way round: the covariance comes out as LᵀL, not LLᵀ. "
                "SciPy gives the upper factor by default, and draws stored as rows "
                "need a transpose.",
            ),
            Mistake(
                "factor of A", _FACTOR, "np.linalg.cholesky(A)",
                "Your draws have covariance A. "
                "That is the precision; the covariance is its inverse.",
            ),
            Mistake(
                "no square root", _FACTOR, "np.linalg.inv(A)",
                "You multiply by the covariance itself. As with one Gaussian, you need its root.",
            ),
            Mistake(
                "independent weights", _FACTOR, "np.diag(np.sqrt(np.diag(np.linalg.inv(A))))",
                "Each weight has the right spread, but they are independent. They should be "
                "correlated, so use the whole matrix.",
            ),
            Mistake(
                "mean left out", "np.ravel(mean) + ", "",
                "Your draws have the right spread, but are centred on zero.",
            ),
            Mistake(
                "rows taken for columns", "z @ factor.T", "factor @ z",
                "The shapes in your product do not fit. The formula is for one draw as a column, "
                "and your draws are rows.",
                error="mismatch in its core dimension",
            ),
            Mistake(
                "uniform draws", "standard_normal(", "uniform(-(3**0.5), 3**0.5, ",
                "Your draws fill a box evenly. Start from Gaussian random numbers.",
            ),
        ),
    ),
)  # fmt: skip
