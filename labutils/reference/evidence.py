"""The evidence p(y | α, β), from one singular value decomposition of Θ."""

import numpy as np
from numpy.typing import ArrayLike

from labutils.reference.arguments import Array, positive, problem

# How far the scan over ln(α/β) reaches beyond Θ's squared singular values.
_MARGIN = 30.0


class Evidence:
    """One data set's evidence, cheap to evaluate at many α and β at once."""

    def __init__(self, theta: ArrayLike, y: ArrayLike) -> None:
        theta, y = problem(theta, y)
        left, singular, _ = np.linalg.svd(theta, full_matrices=False)
        along = left.T @ y
        self._n = len(y)
        self._spectrum = singular**2
        self._explained = along**2
        self._unexplained = np.sum((y - left @ along) ** 2)

    def log(self, alpha: ArrayLike, beta: ArrayLike) -> Array:
        """Return ln p(y | α, β), elementwise."""
        ratio, beta = np.divide(alpha, beta), np.asarray(beta)
        complexity = np.log1p(self._spectrum / ratio[..., None]).sum(axis=-1)
        return (self._n * np.log(beta / (2 * np.pi)) - complexity - beta * self._misfit(ratio)) / 2

    def peak(self) -> tuple[float, float]:
        """Scan α/β: for each ratio the best β has a closed form, so no start is needed."""
        if not self._spectrum.any() or self._unexplained + self._explained.sum() == 0:
            raise ValueError("the evidence has no peak when theta or y is all zero")
        spectrum = np.log(self._spectrum[self._spectrum > self._spectrum[0] * 1e-32])
        grid = np.arange(spectrum[-1] - _MARGIN, spectrum[0] + _MARGIN, 0.1)
        for _ in range(6):
            ratio = np.exp(grid)
            beta = self._n / self._misfit(ratio)
            best = int(np.argmax(self.log(ratio * beta, beta)))
            grid = np.linspace(grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)], 41)
        return float(ratio[best] * beta[best]), float(beta[best])

    def _misfit(self, ratio: Array) -> Array:
        """Return ‖y − Θm‖² + (α/β)·mᵀm at the posterior mean m."""
        shrunk = self._explained / (1 + self._spectrum / ratio[..., None])
        return self._unexplained + shrunk.sum(axis=-1)


def logEvidence(theta: ArrayLike, y: ArrayLike, alpha: float, beta: float) -> float:
    """Return ln p(y | α, β), with the weights integrated out."""
    return float(Evidence(theta, y).log(positive("alpha", alpha), positive("beta", beta)))


def maximiseEvidence(theta: ArrayLike, y: ArrayLike) -> tuple[float, float]:
    """Return the (α, β) at the highest peak of the evidence.

    Where the evidence rises for ever (y is pure noise, or is fitted exactly), the result is a very
    large α or β from the end of the scan.
    """
    return Evidence(theta, y).peak()
