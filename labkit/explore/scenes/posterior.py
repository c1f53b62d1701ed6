"""From prior to posterior, one point at a time."""

from typing import ClassVar

import numpy as np
from matplotlib.figure import Figure

from labkit import datasets, style
from labkit.explore import drawing
from labkit.explore.controls import Slider, by_ratio
from labkit.explore.scene import BaseScene
from labkit.explore.student import Answer, Unready

POINTS = 30
INTERCEPT, SLOPE, SIGMA = -0.4, 0.9, 0.25
ENDS = np.array([-1.0, 1.0])
ANGLES = np.linspace(0, 2 * np.pi, 73)
CIRCLE = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])


class Scene(BaseScene):
    controls: ClassVar = {
        "seen": Slider("points seen", range(POINTS + 1), 0),
        "alpha": Slider("prior precision α", by_ratio(0.2, 200, 10), 2),
        "beta": Slider("noise precision β", by_ratio(0.1, 1000, 10), 16),
    }
    still: ClassVar = {"seen": 3}

    def __init__(self, weightPosterior: Answer) -> None:
        self.posterior = weightPosterior
        self.x, self.y = datasets.simulate(lambda x: INTERCEPT + SLOPE * x, POINTS, SIGMA, seed=1)

    def stage(self, figure: Figure) -> None:
        weights, data = drawing.panels(
            figure,
            {
                **drawing.data_space("Weight space: each point is a line", 2, 2),
                "xlabel": "intercept w₀",
                "ylabel": "slope w₁",
            },
            drawing.data_space("Data space", 1, 2.5),
        )
        self.ellipses = {
            2: drawing.patch(weights, style.FIT, 0.2, "within 1 and 2 sd"),
            1: drawing.patch(weights, style.FIT, 0.3),
        }
        self.rim = drawing.dots(weights, style.DRAWS)
        self.peak = drawing.dots(weights, style.FIT, marker="D", markersize=5)
        drawing.dots(weights, label="hidden weights", marker="+", markersize=11).set_data(
            [INTERCEPT], [SLOPE]
        )
        self.lines = drawing.curve(data, style.DRAWS, "plausible lines, 2 sd out", linewidth=0.9)
        self.fit = drawing.curve(data, style.FIT, "mean")
        self.points = drawing.dots(data, label="simulated data")
        drawing.truth(data, ENDS, INTERCEPT + SLOPE * ENDS)
        drawing.legend(figure, columns=3)

    def update(self, seen: int, alpha: float, beta: float) -> str:
        # A row of zeros tells the model nothing, and spares the student's code an empty matrix.
        mask = np.arange(POINTS) < seen
        theta = np.column_stack([mask, mask * self.x])
        mean, precision = self.posterior.arrays(
            theta, mask * self.y, alpha, beta, shapes=((2,), (2, 2))
        )
        sizes, directions = np.linalg.eigh(precision)
        if sizes.min() <= 0:
            raise Unready(f"{self.posterior.name} returned an A that is not positive definite.")
        # The symmetric root turns smoothly, where eigenvectors would flip between frames.
        root = directions / np.sqrt(sizes) @ directions.T
        for sds, ellipse in self.ellipses.items():
            ellipse.set_xy((mean + sds * CIRCLE @ root).clip(-drawing.FAR, drawing.FAR))
        rim = mean + 2 * CIRCLE[:-1:6] @ root
        self.rim.set_data(rim.T)
        self.peak.set_data(mean[:1], mean[1:])
        drawing.set_curves(self.lines, ENDS, rim[:, :1] + rim[:, 1:] * ENDS)
        drawing.set_curves(self.fit, ENDS, mean[0] + mean[1] * ENDS)
        self.points.set_data(self.x[:seen], self.y[:seen])
        sd = np.linalg.norm(root, axis=0)
        belief = f"After {seen} simulated point{'s' * (seen != 1)}, the posterior"
        return (
            f"{belief if seen else 'Before any data, the prior'} puts the intercept at "
            f"{mean[0]:z.2f} (sd {sd[0]:.2g}) and the slope at {mean[1]:z.2f} (sd {sd[1]:.2g}), "
            f"for α = {alpha:g} and β = {beta:g}. The hidden line has intercept {INTERCEPT} and "
            f"slope {SLOPE}, and its noise has β = {SIGMA**-2:g}."
        )
