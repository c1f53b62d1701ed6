"""Sample answers that use loops and explicit inverses, and return columns."""

import numpy as np


def polyFeatureGen(x, p):
    theta = np.ones((len(x), p))
    for i, value in enumerate(np.ravel(x)):
        for j in range(1, p):
            theta[i, j] = theta[i, j - 1] * value
    return theta


def linearPredict(theta, w):
    return np.dot(theta, np.reshape(w, (-1, 1)))


def meanSquaredError(prediction, y):
    total = 0
    for a, b in zip(np.ravel(prediction), np.ravel(y), strict=True):
        total += (a - b) * (a - b)
    return total / len(y)


def logLikelihood(theta, y, w, beta):
    total = 0.0
    for row, target in zip(theta, np.ravel(y), strict=True):
        total += 0.5 * np.log(beta / 2 / np.pi) - 0.5 * beta * (target - row @ np.ravel(w)) ** 2
    return total


def maxLikelihoodWeights(theta, y):
    return np.linalg.inv(theta.T.dot(theta)).dot(theta.T).dot(np.reshape(y, (-1, 1)))


def gradientDescent(theta, y, stepSize, steps):
    w = np.zeros((theta.shape[1], 1))
    while steps > 0:
        w -= 2 * stepSize * (theta.T @ theta @ w - theta.T @ np.reshape(y, (-1, 1)))
        steps -= 1
    return w


def crossValidationError(theta, y, folds):
    total = 0.0
    for i in range(len(y)):
        others = folds != folds[i]
        w = maxLikelihoodWeights(theta[others], y[others])
        total += (np.ravel(y)[i] - theta[i] @ np.ravel(w)) ** 2
    return total / len(y)


def weightedBasis(theta, w):
    weighted = np.array(theta, dtype=float)
    for j, weight in enumerate(np.ravel(w)):
        weighted[:, j] *= weight
    return weighted


def radialFeatureGen(x, mu, s):
    import math

    return np.array([[math.exp(-0.5 * ((a - b) / s) ** 2) for b in mu.flat] for a in x.flat])


def sigmoidFeatureGen(x, mu, s):
    return np.array([[0.5 + 0.5 * np.tanh((a - b) / (2 * s)) for b in mu.flat] for a in x.flat])


def weightPosterior(theta, y, alpha, beta):
    A = beta * np.dot(theta.T, theta).astype(float)
    for j in range(len(A)):
        A[j, j] += alpha
    return beta * np.linalg.inv(A) @ theta.T @ np.reshape(y, (-1, 1)), A


def predictiveDistribution(thetaQuery, mean, A, beta):
    covariance = np.linalg.inv(A)
    latent = np.dot(np.dot(thetaQuery, covariance), np.transpose(thetaQuery))
    observed = latent.copy()
    for i in range(len(observed)):
        observed[i, i] += 1 / beta
    return [thetaQuery @ np.reshape(mean, (-1, 1)), latent, observed]


def periodicFeatureGen(x, harmonics, period):
    theta = np.ones((len(x), 2 * harmonics + 1))
    for k in range(harmonics):
        theta[:, 2 * k + 1] = np.sin(2 * np.pi * (k + 1) / period * np.ravel(x))
        theta[:, 2 * k + 2] = np.cos(2 * np.pi * (k + 1) / period * np.ravel(x))
    return theta


def drawWeights(mean, A, count, seed):
    np.random.seed(seed)
    values, vectors = np.linalg.eigh(A)
    draws = np.tile(np.ravel(mean), (count, 1)).astype(float)
    for value, direction in zip(values, vectors.T, strict=True):
        draws += np.outer(np.random.randn(count), direction) / np.sqrt(value)
    return draws


def priorPenalties(sigma, tau):
    variance = sigma * sigma
    return [variance / (tau * tau), 2 * variance / tau]


def ridgeWeights(theta, y, penalty):
    inverse = np.linalg.inv(theta.T @ theta + np.diag([penalty] * theta.shape[1]))
    return inverse @ theta.T @ np.reshape(y, (-1, 1))


def lassoWeights(theta, y, penalty):
    gram, pulls = theta.T @ theta, theta.T @ np.ravel(y)
    w = np.zeros(len(gram))
    for _ in range(200):
        for j in range(len(w)):
            pull = pulls[j] - gram[j] @ w + gram[j, j] * w[j]
            if pull > penalty / 2:
                w[j] = (pull - penalty / 2) / gram[j, j]
            elif pull < -penalty / 2:
                w[j] = (pull + penalty / 2) / gram[j, j]
            else:
                w[j] = 0
    return w.reshape(-1, 1)


def logEvidence(theta, y, alpha, beta):
    m, A = weightPosterior(theta, y, alpha, beta)
    m = np.reshape(m, (-1, 1))
    residual = np.reshape(y, (-1, 1)) - theta @ m
    total = len(m) * np.log(alpha) + len(y) * np.log(beta / (2 * np.pi))
    total = total - np.log(np.linalg.det(A)) - beta * residual.T @ residual - alpha * m.T @ m
    return (total / 2).item()


def maximiseEvidence(theta, y):
    alpha, beta = 1e-3, 1.0
    for _ in range(30):
        m, A = weightPosterior(theta, y, alpha, beta)
        m = np.ravel(m)
        determined = len(m) - alpha * np.trace(np.linalg.inv(A))
        alpha = determined / (m @ m)
        beta = (len(y) - determined) / np.sum((np.ravel(y) - theta @ m) ** 2)
    return alpha, beta


def stoppingPredictive(speed, distance, querySpeed):
    theta = np.array([[1, v, v * v] for v in np.ravel(speed) / speed.max()])
    v = querySpeed / speed.max()
    query = np.array([1, v, v * v])
    alpha, beta = maximiseEvidence(theta, distance)
    m, A = weightPosterior(theta, distance, alpha, beta)
    return query @ np.ravel(m), (query @ np.linalg.inv(A) @ query + 1 / beta) ** 0.5


def probabilityOfStopping(speed, distance, querySpeed, wall):
    import math

    mean, sd = stoppingPredictive(speed, distance, querySpeed)
    return 0.5 * (1 + math.erf((wall - mean) / (sd * math.sqrt(2))))


def safeDistance(speed, distance, querySpeed, confidence):
    from statistics import NormalDist

    return NormalDist(*stoppingPredictive(speed, distance, querySpeed)).inv_cdf(confidence)


def myStoppingCdf(speed, distance, querySpeed, wall):
    from statistics import NormalDist

    speed, distance = np.ravel(speed), np.ravel(distance)
    curve = np.polyfit(speed, distance, 2, w=1 / speed)
    spread = np.std((distance - np.polyval(curve, speed)) / speed, ddof=3)
    return NormalDist(np.polyval(curve, querySpeed), spread * querySpeed).cdf(wall)
