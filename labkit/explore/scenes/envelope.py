"""The predictive envelope and posterior draws, for a choice of basis."""

from typing import ClassVar

import numpy as np
from matplotlib.figure import Figure

from labkit import datasets, style
from labkit.explore import drawing
from labkit.explore.controls import Button, Choice, Slider, by_ratio
from labkit.explore.scene import BaseScene
from labkit.explore.student import Answer, Array

POINTS = 40
P = 7
DRAWS = 6
PERIOD = 1.6
REACH = 2
GRID = np.linspace(-REACH, REACH, 81)


def hidden(x: Array) -> Array:
    return np.sin(2 * np.pi * x / PERIOD)


class Scene(BaseScene):
    controls: ClassVar = {
        "kind": Choice("basis", ("polynomial", "radial", "periodic"), "polynomial"),
        "seen": Slider("points seen", range(POINTS + 1), 12),
        "alpha": Slider("prior precision α", by_ratio(0.01, 100, 10), 0.2),
        "beta": Slider("noise precision β", by_ratio(1, 1000, 10), 25),
        "seed": Button("New draws"),
    }

    def __init__(
        self,
        weightPosterior: Answer,
        predictiveDistribution: Answer,
        drawWeights: Answer,
        polyFeatureGen: Answer,
        radialFeatureGen: Answer,
        periodicFeatureGen: Answer,
    ) -> None:
        self.posterior, self.predict = weightPosterior, predictiveDistribution
        self.draw = drawWeights
        self.kinds: dict[str, tuple[Answer, tuple[object, ...]]] = {
            "polynomial": (polyFeatureGen, (P,)),
            "radial": (radialFeatureGen, (np.linspace(-1, 1, P)[:, None], 0.25)),
            "periodic": (periodicFeatureGen, (P // 2, PERIOD)),
        }
        self.made: dict[str, list[Array]] = {}
        self.x, self.y = datasets.simulate(hidden, POINTS, 0.2, seed=1)

    def stage(self, figure: Figure) -> None:
        bands, draws = drawing.panels(
            figure,
            drawing.data_space("The predictive envelope", REACH, 3),
            drawing.data_space("Functions drawn from the posterior", REACH, 3),
        )
        self.observed = drawing.patch(bands, style.NOISE, 0.25, "new observation, ±2 sd")
        self.latent = [
            drawing.patch(bands, style.FIT, 0.3, "latent function, ±2 sd"),
            drawing.patch(draws, style.FIT, 0.15),
        ]
        self.mean = drawing.curve(bands, style.FIT, "predictive mean")
        self.draws = drawing.curve(draws, style.DRAWS, "draws", linewidth=1.1)
        self.points = [drawing.dots(bands, label="simulated data"), drawing.dots(draws)]
        drawing.truth(bands, GRID, hidden(GRID))
        drawing.legend(figure, columns=3)

    def update(self, kind: str, seen: int, alpha: float, beta: float, seed: int) -> str:
        if kind not in self.made:
            features, settings = self.kinds[kind]
            self.made[kind] = [
                features.array(x, *settings, shape=(len(x), P)) for x in (self.x, GRID)
            ]
        theta, grid = self.made[kind]
        mask = np.arange(POINTS) < seen  # As in the posterior explorer, unseen rows are zero.
        w, precision = self.posterior.arrays(
            theta * mask[:, None], self.y * mask, alpha, beta, shapes=((P,), (P, P))
        )
        square = (len(GRID), len(GRID))
        mean, *covariances = self.predict.arrays(
            grid, w, precision, beta, shapes=(GRID.shape, square, square)
        )
        latent, observed = (np.sqrt(each.diagonal().clip(0)) for each in covariances)
        draws = self.draw.array(w, precision, DRAWS, seed, shape=(DRAWS, P))
        drawing.set_band(self.observed, GRID, mean - 2 * observed, mean + 2 * observed)
        for band, points in zip(self.latent, self.points, strict=True):
            drawing.set_band(band, GRID, mean - 2 * latent, mean + 2 * latent)
            points.set_data(self.x[:seen], self.y[:seen])
        drawing.set_curves(self.mean, GRID, mean)
        drawing.set_curves(self.draws, GRID, draws @ grid.T)
        middle = len(GRID) // 2
        return (
            f"{P} {kind} features and {seen} simulated point{'s' * (seen != 1)}, with "
            f"α = {alpha:g} and β = {beta:g}. At x = 0 the sd is {latent[middle]:.3g} for the "
            f"latent function and {observed[middle]:.3g} for a new observation. At x = {REACH}, "
            f"beyond the data, they are {latent[-1]:.3g} and {observed[-1]:.3g}. "
            f"The {DRAWS} draws use seed {seed}."
        )
