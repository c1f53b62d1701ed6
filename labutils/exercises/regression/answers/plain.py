"""Sample answers that follow the formulae with flat vectors."""

import numpy as np


def polyFeatureGen(x, p):
    x = np.asarray(x, dtype=float).ravel()
    return np.column_stack([x**j for j in range(p)])


def linearPredict(theta, w):
    return theta @ np.ravel(w)


def meanSquaredError(prediction, y):
    difference = np.ravel(prediction) - np.ravel(y)
    return np.mean(difference**2)


def logLikelihood(theta, y, w, beta):
    n = len(y)
    residual = np.ravel(y) - linearPredict(theta, w)
    misfit = np.sum(residual**2)
    return n / 2 * np.log(beta) - n / 2 * np.log(2 * np.pi) - beta / 2 * misfit


def maxLikelihoodWeights(theta, y):
    y = np.ravel(y)
    return np.linalg.solve(theta.T @ theta, theta.T @ y)


def gradientDescent(theta, y, stepSize, steps):
    w = np.zeros(theta.shape[1])
    for _ in range(steps):
        gradient = 2 * theta.T @ (theta @ w - np.ravel(y))
        w = w - stepSize * gradient
    return w


def crossValidationError(theta, y, folds):
    y = np.ravel(y)
    errors = []
    for fold in np.unique(folds):
        held = folds == fold
        w = maxLikelihoodWeights(theta[~held], y[~held])
        errors.append((theta[held] @ w - y[held]) ** 2)
    return np.mean(np.concatenate(errors))


def weightedBasis(theta, w):
    return theta * np.ravel(w)


def radialFeatureGen(x, mu, s):
    offset = np.reshape(x, (-1, 1)) - np.ravel(mu)
    return np.exp(-(offset**2) / (2 * s**2))


def sigmoidFeatureGen(x, mu, s):
    offset = np.reshape(x, (-1, 1)) - np.ravel(mu)
    return 1 / (1 + np.exp(-offset / s))


def weightPosterior(theta, y, alpha, beta):
    A = beta * theta.T @ theta + alpha * np.eye(theta.shape[1])
    mean = beta * np.linalg.solve(A, theta.T @ np.ravel(y))
    return mean, A


def predictiveDistribution(thetaQuery, mean, A, beta):
    latent_covariance = thetaQuery @ np.linalg.inv(A) @ thetaQuery.T
    noisy_covariance = latent_covariance + np.eye(len(thetaQuery)) / beta
    return thetaQuery @ np.ravel(mean), latent_covariance, noisy_covariance


def periodicFeatureGen(x, harmonics, period):
    x = np.ravel(x)
    columns = [np.ones(len(x))]
    for k in range(1, harmonics + 1):
        angle = 2 * np.pi * k * x / period
        columns += [np.sin(angle), np.cos(angle)]
    return np.column_stack(columns)


def drawWeights(mean, A, count, seed):
    z = np.random.default_rng(seed).standard_normal((count, len(A)))
    factor = np.linalg.cholesky(np.linalg.inv(A))
    return np.ravel(mean) + z @ factor.T


def priorPenalties(sigma, tau):
    ridge = (sigma / tau) ** 2
    lasso = 2 * sigma**2 / tau
    return ridge, lasso


def ridgeWeights(theta, y, penalty):
    ridge = penalty * np.eye(theta.shape[1])
    return np.linalg.solve(theta.T @ theta + ridge, theta.T @ np.ravel(y))


def lassoWeights(theta, y, penalty):
    y = np.ravel(y)
    w = np.zeros(theta.shape[1])
    for _ in range(1000):
        before = w.copy()
        for j, column in enumerate(theta.T):
            overlap = column @ (y - theta @ w + column * w[j])
            w[j] = np.sign(overlap) * max(abs(overlap) - penalty / 2, 0) / (column @ column)
        if np.abs(w - before).max() < 1e-10:
            break
    return w


def logEvidence(theta, y, alpha, beta):
    n, p = theta.shape
    m, A = weightPosterior(theta, y, alpha, beta)
    m = np.ravel(m)
    misfit = beta * np.sum((np.ravel(y) - theta @ m) ** 2) + alpha * m @ m
    logarithms = p * np.log(alpha) + n * np.log(beta) - np.linalg.slogdet(A)[1]
    return 0.5 * (logarithms - n * np.log(2 * np.pi) - misfit)


def maximiseEvidence(theta, y):
    from scipy.optimize import minimize

    def loss(logs):
        return -logEvidence(theta, y, *np.exp(logs))

    best = minimize(loss, [0.0, 0.0], method="Nelder-Mead").x
    return tuple(np.exp(best))


def stoppingPredictive(speed, distance, querySpeed):
    maximum = np.max(speed)
    theta = polyFeatureGen(speed / maximum, 3)
    query = polyFeatureGen(np.array([querySpeed / maximum]), 3)
    alpha, beta = maximiseEvidence(theta, distance)
    m, A = weightPosterior(theta, distance, alpha, beta)
    mean, latent_covariance, _ = predictiveDistribution(query, m, A, beta)
    return mean.item(), np.sqrt(latent_covariance.item() + 1 / beta)


def probabilityOfStopping(speed, distance, querySpeed, wall):
    from scipy.stats import norm

    mean, sd = stoppingPredictive(speed, distance, querySpeed)
    return norm.cdf(wall, mean, sd)


def safeDistance(speed, distance, querySpeed, confidence):
    from scipy.stats import norm

    mean, sd = stoppingPredictive(speed, distance, querySpeed)
    return mean + sd * norm.ppf(confidence)


def myStoppingCdf(speed, distance, querySpeed, wall):
    return probabilityOfStopping(speed, np.sqrt(distance), querySpeed, np.sqrt(wall))
