"""A straight line and its error surface, for the two explorers that search for its weights."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labkit import datasets, style
from labkit.explore import drawing
from labkit.explore.student import Answer, Array

REACH = 3.0  # Each weight is shown within ± this.
GRID = np.linspace(-REACH, REACH, 41)
LEVELS = [0.2, 0.5, 1, 2, 5, 10, 20, 40]
ENDS = np.array([-0.1, 2.1])


class LineProblem:
    def __init__(self, linearPredict: Answer, meanSquaredError: Answer) -> None:
        self._predict, self._error = linearPredict, meanSquaredError
        # Inputs that are off centre tilt the valley, so the two weights cannot be tuned apart.
        self.x, self.y = datasets.simulate(lambda x: 1.8 * x - 0.6, 20, 0.35, seed=1, span=(0, 2))
        self.theta = np.column_stack([np.ones_like(self.x), self.x])
        self.surface = np.array([[self.error(np.array([a, b])) for a in GRID] for b in GRID])

    def predict(self, w: Array) -> Array:
        return self._predict.array(self.theta, w, shape=self.y.shape)

    def error(self, w: Array) -> float:
        return self._error.number(self.predict(w), self.y)

    def stage(self, figure: Figure) -> list[Axes]:
        data, weights = drawing.panels(
            figure,
            {
                "title": "The line",
                "xlabel": "input x",
                "ylabel": "output y",
                "xlim": ENDS,
                "ylim": (-3, 5),
            },
            {
                **drawing.data_space("Mean squared error of every line", REACH, REACH),
                "xlabel": "intercept w₀",
                "ylabel": "slope w₁",
                "xticks": range(-3, 4),
            },
        )
        data.plot(self.x, self.y, "o", color=style.DATA, markersize=4, label="simulated data")
        contours = weights.contour(
            GRID, GRID, self.surface, LEVELS, colors=style.TRUTH, linewidths=0.8
        )
        # A label would rub out the innermost ring.
        weights.clabel(contours, LEVELS[1:], fmt="%g", fontsize=8, colors=style.DATA)
        self._line = drawing.curve(data, style.FIT, "line, and its weights", marker="D")
        self._line.set_markevery([])
        self._place = drawing.dots(weights, style.FIT, marker="D", markersize=8, zorder=4)
        return [data, weights]

    def show(self, w: Array) -> None:
        ends = self._predict.array(np.column_stack([[1, 1], ENDS]), w, shape=(2,))
        drawing.set_curves(self._line, ENDS, ends)
        self._place.set_data(w[:1], w[1:])
