"""The mathematics, in its numerically careful form.

Vectors may be flat or columns, of integers or floats; results are flat. Wrong shapes, NaN and
out-of-range parameters raise ValueError.
"""

from labutils.reference.evidence import logEvidence, maximiseEvidence
from labutils.reference.features import (
    periodicFeatureGen,
    polyFeatureGen,
    radialFeatureGen,
    sigmoidFeatureGen,
)
from labutils.reference.likelihood import (
    crossValidationError,
    gradientDescent,
    linearPredict,
    logLikelihood,
    maxLikelihoodWeights,
    meanSquaredError,
    weightedBasis,
)
from labutils.reference.penalties import lassoWeights, priorPenalties, ridgeWeights
from labutils.reference.posterior import drawWeights, predictiveDistribution, weightPosterior
from labutils.reference.stopping import (
    myStoppingCdf,
    probabilityOfStopping,
    safeDistance,
    stoppingPredictive,
)

__all__ = [
    "crossValidationError",
    "drawWeights",
    "gradientDescent",
    "lassoWeights",
    "linearPredict",
    "logEvidence",
    "logLikelihood",
    "maxLikelihoodWeights",
    "maximiseEvidence",
    "meanSquaredError",
    "myStoppingCdf",
    "periodicFeatureGen",
    "polyFeatureGen",
    "predictiveDistribution",
    "priorPenalties",
    "probabilityOfStopping",
    "radialFeatureGen",
    "ridgeWeights",
    "safeDistance",
    "sigmoidFeatureGen",
    "stoppingPredictive",
    "weightPosterior",
    "weightedBasis",
]
