"""Pictures with sliders, drawn by the student's own functions. Each call displays itself."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from numpy.typing import ArrayLike

from labkit import mode
from labkit.explore.refitting import fitting_once

Function = Callable[..., Any]


def weights_by_hand(linearPredict: Function, meanSquaredError: Function) -> None:
    """Choose a line's two weights, and see its residuals and its place on the error surface."""
    _open("weights_by_hand", linearPredict=linearPredict, meanSquaredError=meanSquaredError)


def descent(linearPredict: Function, meanSquaredError: Function, gradientDescent: Function) -> None:
    """Follow gradient descent across the error surface, by step size and number of steps."""
    _open(
        "descent",
        linearPredict=linearPredict,
        meanSquaredError=meanSquaredError,
        gradientDescent=gradientDescent,
    )


def degree(
    polyFeatureGen: Function, maxLikelihoodWeights: Function, meanSquaredError: Function
) -> None:
    """Fit p polynomial features, and compare the training and validation errors."""
    _open(
        "degree",
        polyFeatureGen=polyFeatureGen,
        maxLikelihoodWeights=maxLikelihoodWeights,
        meanSquaredError=meanSquaredError,
    )


def bases(
    radialFeatureGen: Function,
    sigmoidFeatureGen: Function,
    maxLikelihoodWeights: Function,
    weightedBasis: Function,
) -> None:
    """Fit radial or sigmoid features of any width and number, and look beyond the data."""
    _open(
        "bases",
        radialFeatureGen=radialFeatureGen,
        sigmoidFeatureGen=sigmoidFeatureGen,
        maxLikelihoodWeights=maxLikelihoodWeights,
        weightedBasis=weightedBasis,
    )


def posterior(weightPosterior: Function) -> None:
    """Watch the prior over a line's weights become the posterior as points arrive."""
    _open("posterior", weightPosterior=weightPosterior)


def envelope(
    weightPosterior: Function,
    predictiveDistribution: Function,
    drawWeights: Function,
    polyFeatureGen: Function,
    radialFeatureGen: Function,
    periodicFeatureGen: Function,
) -> None:
    """See the latent and observed envelopes, and posterior draws, for a choice of basis."""
    _open(
        "envelope",
        weightPosterior=weightPosterior,
        predictiveDistribution=predictiveDistribution,
        drawWeights=drawWeights,
        polyFeatureGen=polyFeatureGen,
        radialFeatureGen=radialFeatureGen,
        periodicFeatureGen=periodicFeatureGen,
    )


def penalties(radialFeatureGen: Function, ridgeWeights: Function, lassoWeights: Function) -> None:
    """Raise the penalty, and compare what ridge and lasso do to the fit and the weights."""
    _open(
        "penalties",
        radialFeatureGen=radialFeatureGen,
        ridgeWeights=ridgeWeights,
        lassoWeights=lassoWeights,
    )


def evidence(polyFeatureGen: Function, logEvidence: Function) -> None:
    """Climb the log evidence over α, β and the number of features."""
    _open("evidence", polyFeatureGen=polyFeatureGen, logEvidence=logEvidence)


def stopping(
    stoppingPredictive: Function,
    probabilityOfStopping: Function,
    speed: ArrayLike,
    distance: ArrayLike,
) -> None:
    """Choose a speed in km/h and a wall in metres, and see the chance of stopping in time."""
    _open(
        "stopping",
        speed,
        distance,
        stoppingPredictive=fitting_once(stoppingPredictive),
        probabilityOfStopping=fitting_once(probabilityOfStopping),
    )


def _open(name: str, *data: ArrayLike, **functions: Function) -> None:
    if mode.grading():
        return
    # Imported late, so that the grader never pays for ipywidgets.
    from labkit.explore.launch import launch

    launch(import_module(f"{__name__}.scenes.{name}").Scene, data, functions)
