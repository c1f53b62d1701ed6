"""Sample answers that lean on NumPy's and SciPy's own routines."""

import numpy as np


def polyFeatureGen(x, p):
    return np.polynomial.polynomial.polyvander(np.ravel(x), p - 1)


def linearPredict(theta, w):
    return np.einsum("ij,j->i", theta, np.ravel(w))


def meanSquaredError(prediction, y):
    return np.linalg.norm(np.ravel(y) - np.ravel(prediction)) ** 2 / np.size(y)


def logLikelihood(theta, y, w, beta):
    from scipy.stats import norm

    return norm.logpdf(np.ravel(y), theta @ np.ravel(w), beta**-0.5).sum()


def maxLikelihoodWeights(theta, y):
    return np.linalg.lstsq(theta, y, rcond=None)[0]


def gradientDescent(theta, y, stepSize, steps):
    identity = np.eye(theta.shape[1])
    remaining = np.linalg.matrix_power(identity - 2 * stepSize * theta.T @ theta, steps)
    return (identity - remaining) @ np.linalg.pinv(theta) @ y


def crossValidationError(theta, y, folds):
    prediction = np.zeros(len(y))
    for fold in set(folds):
        w = np.linalg.pinv(theta[folds != fold]) @ np.ravel(y)[folds != fold]
        prediction[folds == fold] = theta[folds == fold] @ w
    return meanSquaredError(prediction, y)


def weightedBasis(theta, w):
    return theta @ np.diagflat(w)


def radialFeatureGen(x, mu, s):
    from scipy.spatial.distance import cdist

    return np.exp(cdist(x.reshape(-1, 1), mu.reshape(-1, 1), "sqeuclidean") / (-2 * s * s))


def sigmoidFeatureGen(x, mu, s):
    from scipy.special import expit

    return expit(np.subtract.outer(x.ravel(), mu.ravel()) / s)


def weightPosterior(theta, y, alpha, beta):
    from scipy.linalg import cho_factor, cho_solve

    A = alpha * np.identity(theta.shape[1]) + beta * (theta.T @ theta)
    return cho_solve(cho_factor(A), beta * theta.T @ y), A


def predictiveDistribution(thetaQuery, mean, A, beta):
    half = np.linalg.solve(np.linalg.cholesky(A), thetaQuery.T)
    return thetaQuery @ mean, half.T @ half, half.T @ half + np.identity(half.shape[1]) / beta


def periodicFeatureGen(x, harmonics, period):
    waves = np.exp(2j * np.pi / period * np.outer(x, np.arange(1, harmonics + 1)))
    pairs = np.stack([waves.imag, waves.real], axis=2).reshape(len(x), -1)
    return np.insert(pairs, 0, 1, axis=1)


def drawWeights(mean, A, count, seed):
    return np.random.default_rng(seed).multivariate_normal(np.ravel(mean), np.linalg.inv(A), count)


def priorPenalties(sigma, tau):
    return np.square(sigma) * np.array([tau**-2.0, 2 / tau])


def ridgeWeights(theta, y, penalty):
    return weightPosterior(theta, y, penalty, 1.0)[0]


def lassoWeights(theta, y, penalty):
    rate = 1 / np.linalg.norm(theta, 2) ** 2
    w = np.zeros(theta.shape[1])
    for _ in range(500):
        w += rate * theta.T @ (np.ravel(y) - theta @ w)
        w -= np.clip(w, -rate * penalty / 2, rate * penalty / 2)
    return w


def logEvidence(theta, y, alpha, beta):
    left, singular, _ = np.linalg.svd(theta, full_matrices=False)
    along = left.T @ np.ravel(y)
    variances = singular**2 / alpha + 1 / beta
    inside = np.sum(np.log(variances) + along**2 / variances)
    outside = beta * (np.sum(y**2) - along @ along) - (len(y) - len(along)) * np.log(beta)
    return -(inside + outside + len(y) * np.log(2 * np.pi)) / 2


def maximiseEvidence(theta, y):
    from scipy.optimize import fmin

    start = -np.log([np.mean(y**2), np.var(y)])
    best = fmin(lambda logs: -logEvidence(theta, y, *np.exp(logs)), start, xtol=0.01, disp=False)
    return np.exp(best)


def stoppingPredictive(speed, distance, querySpeed):
    features = np.vander(np.append(speed, querySpeed) / np.max(speed), 3)
    alpha, beta = maximiseEvidence(features[:-1], distance)
    posterior = weightPosterior(features[:-1], distance, alpha, beta)
    mean, _, observed = predictiveDistribution(features[-1:], *posterior, beta)
    return np.ravel(mean)[0], np.sqrt(observed[0, 0])


def probabilityOfStopping(speed, distance, querySpeed, wall):
    from scipy.special import ndtr

    mean, sd = stoppingPredictive(speed, distance, querySpeed)
    return 1 - ndtr((mean - wall) / sd)


def safeDistance(speed, distance, querySpeed, confidence):
    from scipy.stats import norm

    return norm.isf(1 - confidence, *stoppingPredictive(speed, distance, querySpeed))


def myStoppingCdf(speed, distance, querySpeed, wall):
    from scipy.stats import linregress, t

    x, y = np.log(np.ravel(speed)), np.log(np.ravel(distance))
    line = linregress(x, y)
    spread = np.std(y - line.intercept - line.slope * x, ddof=2)
    return t.cdf(np.log(wall), len(x) - 2, line.intercept + line.slope * np.log(querySpeed), spread)
