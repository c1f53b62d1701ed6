"""The exercises on the evidence."""

from numpy.random import Generator

from labkit.checking.cases import Case
from labkit.checking.matchers import Runaway
from labutils import reference
from labutils.exercises import comparisons
from labutils.exercises.definition import Exercise, Mistake
from labutils.exercises.inputs import columns, plain, problem
from labutils.exercises.regression.notebooks import BAYESIAN
from labutils.exercises.regression.posterior import hyperparameter_cases


def _peak_cases(rng: Generator) -> list[Case]:
    # With β well below 1, Nelder-Mead does not stall from any of the usual starting points.
    first, second = rng.permutation([2.4, 4.2])
    return [
        plain(**problem(rng, 90, 4, first)),
        plain(**problem(rng, 120, 6, second)),
        columns("y", **problem(rng, 80, 3, 3)),
    ]


EXERCISES = (
    Exercise(
        reference.logEvidence,
        BAYESIAN,
        hyperparameter_cases,
        "There are six terms, and the ½ multiplies them all. Print each, and check its sign.",
        mistakes=(
            Mistake(
                "negated", "return 0.5", "return -0.5",
                "Your sign is reversed. Negate the evidence only where you hand it to a minimiser.",
            ),
            Mistake(
                "no 2π term", " - n * np.log(2 * np.pi)", "",
                "Your result is too high by a constant that depends only on n: look for 2π.",
            ),
            Mistake(
                "α² for α", "alpha * m @ m", "alpha**2 * m @ m",
                "Your penalty on the mean uses α². It uses the same α as A does.",
            ),
            Mistake(
                "log-determinant doubled", "- np.linalg.slogdet", "- 2 * np.linalg.slogdet",
                "Your ln det A counts twice. The ½ in front applies to it too.",
            ),
            Mistake(
                "log-determinant halved", "- np.linalg.slogdet", "- 0.5 * np.linalg.slogdet",
                "Your ln det A counts half. If it comes from a Cholesky factor, det A is the "
                "square of that factor's determinant.",
            ),
            Mistake(
                "log-determinant's sign", "- np.linalg.slogdet", "+ np.linalg.slogdet",
                "Your ln det A has the wrong sign. A is the precision, not the covariance.",
            ),
            Mistake(
                "determinant's sign for its logarithm", "slogdet(A)[1]", "slogdet(A)[0]",
                "`slogdet` returns the sign, then the logarithm. You have taken the sign.",
            ),
            Mistake(
                "both results of slogdet", "slogdet(A)[1]", "slogdet(A)",
                "`slogdet` returns two numbers, so you do too. Only the second is the logarithm.",
            ),
            Mistake(
                "n and p swapped", "n, p = theta.shape", "p, n = theta.shape",
                "n and p are swapped. Θ has a row for each point and a column for each feature.",
            ),
            Mistake(
                "prior term missing", " + alpha * m @ m", "",
                "Your result is too high: it does not charge for the size of the posterior mean.",
            ),
            Mistake(
                "not halved", "return 0.5 * ", "return ",
                "Your result is exactly twice too large in size. The ½ in front is missing.",
            ),
        ),
    ),
    Exercise(
        reference.maximiseEvidence,
        BAYESIAN,
        _peak_cases,
        "Search over ln α and ln β, so that both stay positive, and let the search converge.",
        parts=("(alpha, beta)",),
        expect=comparisons.near_peak,
        resemble=comparisons.roughly,
        vary=False,
        slow=True,
        mistakes=(
            Mistake(
                "minimised", "return -logEvidence", "return logEvidence",
                "Your search has run off towards the worst evidence. SciPy's optimisers minimise.",
                looks_like=Runaway(),
            ),
            Mistake(
                "logarithms returned", "tuple(np.exp(best))", "tuple(best)",
                "These are ln α and ln β at the peak. Convert them back.",
            ),
            Mistake(
                "α and β swapped", "np.exp(best)", "np.exp(best[::-1])",
                "You have found the peak, but return β first. The order is (alpha, beta).",
            ),
            Mistake(
                "variances returned", "np.exp(best)", "np.exp(-best)",
                "These are the variances at the peak. α and β are precisions.",
            ),
            Mistake(
                "noise variance for β", "np.exp(best)", "np.exp(best * [1, -1])",
                "You return α and 1/β. Some courses report the noise variance; this one asks for "
                "the precision.",
            ),
        ),
    ),
)  # fmt: skip
