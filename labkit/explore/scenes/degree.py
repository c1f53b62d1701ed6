"""The degree of a polynomial, against training and validation error."""

from functools import lru_cache
from typing import ClassVar

import numpy as np
from matplotlib.figure import Figure

from labkit import style
from labkit.explore import drawing
from labkit.explore.controls import Button, Slider
from labkit.explore.scene import BaseScene
from labkit.explore.student import Answer, Array

COUNTS = range(1, 14)
SIGMA = 0.25
TRAINING = np.linspace(-1, 1, 15) + 0.04 * np.sin(np.arange(15) * 2.0)
VALIDATION = np.linspace(-0.98, 0.98, 40)
GRID = np.linspace(-1.05, 1.05, 150)


def hidden(x: Array) -> Array:
    return np.sin(3 * x + 0.4)


class Scene(BaseScene):
    controls: ClassVar = {"p": Slider("features p", COUNTS, 2), "seed": Button("New noise")}

    def __init__(
        self, polyFeatureGen: Answer, maxLikelihoodWeights: Answer, meanSquaredError: Answer
    ) -> None:
        self.learn, self.error = maxLikelihoodWeights, meanSquaredError
        self.features = {
            p: [polyFeatureGen.array(x, p, shape=(len(x), p)) for x in (TRAINING, VALIDATION, GRID)]
            for p in COUNTS
        }
        self.experiment = lru_cache(1)(self._experiment)

    def _experiment(self, seed: int) -> tuple[Array, Array, Array, Array]:
        """Return training and validation outputs, then each p's fit and its two errors."""
        rng = np.random.default_rng([2, seed])
        y, held = (rng.normal(hidden(x), SIGMA) for x in (TRAINING, VALIDATION))
        fits, errors = [], []
        for p, (training, validation, grid) in self.features.items():
            w = self.learn.array(training, y, shape=(p,))
            fits.append(grid @ w)
            errors.append(
                [self.error.number(training @ w, y), self.error.number(validation @ w, held)]
            )
        return y, held, np.array(fits), np.array(errors)

    def stage(self, figure: Figure) -> None:
        data, errors = drawing.panels(
            figure,
            drawing.data_space("The fit to simulated data", 1.05, 2),
            {
                "title": "Error for each p",
                "xlabel": "features p (the degree is p − 1)",
                "ylabel": "mean squared error",
                "xlim": (0.5, COUNTS[-1] + 0.5),
                "xticks": COUNTS,
                "yscale": "log",
                "ylim": (1e-4, 10),
            },
        )
        held_out = {"marker": "s", "markerfacecolor": "white"}
        self.training = drawing.dots(data, style.DATA, "training", markersize=5)
        self.validation = drawing.dots(data, style.HELD_OUT, "validation", zorder=1, **held_out)
        self.fit = drawing.curve(data, style.FIT, "fit")
        drawing.truth(data, GRID, hidden(GRID))
        self.errors = [
            drawing.curve(errors, style.DATA, marker="o", markersize=5, linewidth=1.2),
            drawing.curve(errors, style.HELD_OUT, markersize=5, linewidth=1.5, **held_out),
        ]
        self.cursor = drawing.cursor(errors, "this p")
        drawing.legend(figure)

    def update(self, p: int, seed: int) -> str:
        y, held, fits, errors = self.experiment(seed)
        self.training.set_data(TRAINING, y)
        self.validation.set_data(VALIDATION, held)
        drawing.set_curves(self.fit, GRID, fits[p - 1])
        for line, column in zip(self.errors, errors.T, strict=True):
            line.set_data(COUNTS, column)
        self.cursor.set_xdata([p])
        training, validation = errors[p - 1]
        return (
            f"With p = {p} (degree {p - 1}), the error is {training:.3g} on the {len(y)} training "
            f"points and {validation:.3g} on the {len(held)} validation points. For simulated "
            f"sample {seed + 1}, validation error is lowest at p = {errors[:, 1].argmin() + 1}."
        )
