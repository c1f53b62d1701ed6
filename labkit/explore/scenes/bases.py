"""Radial and sigmoid bases, within the data and beyond it."""

from typing import ClassVar

import numpy as np
from matplotlib.figure import Figure

from labkit import style
from labkit.explore import drawing
from labkit.explore.controls import Choice, Slider, by_ratio
from labkit.explore.scene import BaseScene
from labkit.explore.student import Answer, Array, Unready

REACH = 2
HEIGHT = 2.5
HOPELESS = 1e7  # A condition number whose square leaves the normal equations almost no digits.
GRID = np.linspace(-REACH, REACH, 321)


def hidden(x: Array) -> Array:
    return np.sin(4 * x) + 0.4 * x


class Scene(BaseScene):
    controls: ClassVar = {
        "kind": Choice("basis", ("radial", "sigmoid"), "radial"),
        "width": Slider("width s", by_ratio(0.02, 2, 20), 0.2),
        "p": Slider("features p", range(2, 13), 7),
    }

    def __init__(
        self,
        radialFeatureGen: Answer,
        sigmoidFeatureGen: Answer,
        maxLikelihoodWeights: Answer,
        weightedBasis: Answer,
    ) -> None:
        self.kinds = {"radial": radialFeatureGen, "sigmoid": sigmoidFeatureGen}
        self.learn, self.weigh = maxLikelihoodWeights, weightedBasis
        self.x = np.linspace(-1, 1, 35)
        self.y = np.random.default_rng(1).normal(hidden(self.x), 0.15)

    def stage(self, figure: Figure) -> None:
        plain, data = drawing.panels(
            figure,
            {
                **drawing.data_space("Basis functions", REACH, 1),
                "ylabel": "feature value",
                "ylim": (-0.05, 1.05),
            },
            drawing.data_space("Weighted, and added up", REACH, HEIGHT),
        )
        data.plot(self.x, self.y, "o", color=style.DATA, markersize=4, label="simulated data")
        drawing.truth(data, GRID, hidden(GRID))
        self.basis = drawing.curve(plain, style.RIVAL, "basis functions", linewidth=1)
        self.parts = drawing.curve(data, style.RIVAL, linewidth=0.8, alpha=0.7)
        self.fit = drawing.curve(data, style.FIT, "fit")
        drawing.legend(figure)

    def update(self, kind: str, width: float, p: int) -> str:
        centres = np.linspace(-1, 1, p)[:, None]
        theta, grid = (
            self.kinds[kind].array(x, centres, width, shape=(len(x), p)) for x in (self.x, GRID)
        )
        drawing.set_curves(self.basis, GRID, grid.T)
        text = (
            f"{p} {kind} features of width {width:g}, centred evenly from −1 to 1, where the "
            "simulated data lie."
        )
        try:
            w = self.learn.array(theta, self.y, shape=(p,))
        except Unready:
            if np.linalg.cond(theta) < HOPELESS:
                raise
            self.parts.set_data([], [])
            self.fit.set_data([], [])
            return (
                f"{text} They are so alike that rounding cannot tell them apart, so there is no "
                "fit. Even a right solution of the normal equations breaks down here."
            )
        parts = self.weigh.array(grid, w, shape=grid.shape)
        fit = parts.sum(axis=1)
        drawing.set_curves(self.parts, GRID, parts.T)
        drawing.set_curves(self.fit, GRID, fit)
        left, right = fit[[0, -1]].round(2)
        text += (
            f" The largest weight has size {np.abs(w).max():.3g}. Beyond the data, the fit is "
            f"{left:zg} at x = −{REACH} and {right:zg} at x = {REACH}."
        )
        if np.abs(parts).max() > HEIGHT:
            text += " Some weighted functions are too big for the picture."
        return text
