"""Ridge against lasso."""

from typing import Any, ClassVar

import numpy as np
from matplotlib.figure import Figure

from labkit import style
from labkit.explore import drawing
from labkit.explore.controls import Slider, by_ratio
from labkit.explore.scene import BaseScene
from labkit.explore.student import Answer, Array

PENALTIES = by_ratio(0.01, 100, 8)
P = 10
# Narrow features overlap little, so coordinate descent needs few sweeps.
CENTRES, WIDTH = np.linspace(-1, 1, P)[:, None], 0.14
GRID = np.linspace(-1, 1, 121)
ZERO = 1e-10  # Allows for rounding in a lasso that is otherwise exact.
LOOKS: dict[str, dict[str, Any]] = {
    "ridge": {"colour": style.FIT, "marker": "o"},
    "lasso": {"colour": style.ERROR, "marker": "s"},
}


def hidden(x: Array) -> Array:
    return 1.6 / (1 + (7 * (x + 0.55)) ** 4) - 1.1 / (1 + (7 * (x - 0.35)) ** 4)


class Scene(BaseScene):
    controls: ClassVar = {"penalty": Slider("penalty", PENALTIES, 1)}

    def __init__(
        self, radialFeatureGen: Answer, ridgeWeights: Answer, lassoWeights: Answer
    ) -> None:
        self.x = np.linspace(-1, 1, 36)
        self.y = np.random.default_rng(2).normal(hidden(self.x), 0.25)
        theta, self.grid = (
            radialFeatureGen.array(x, CENTRES, WIDTH, shape=(len(x), P)) for x in (self.x, GRID)
        )
        self.paths = {
            name: np.array([solve.array(theta, self.y, each, shape=(P,)) for each in PENALTIES])
            for name, solve in (("ridge", ridgeWeights), ("lasso", lassoWeights))
        }

    def stage(self, figure: Figure) -> None:
        weight = {"ylabel": "weight", "ylim": (-1.3, 2.1), "yticks": range(-1, 3)}
        data, weights, paths = drawing.panels(
            figure,
            drawing.data_space("The fits", 1, 2.3),
            {"title": "Their weights", "xlabel": "feature j", "xlim": (-0.6, P - 0.4), **weight},
            {"title": "At every penalty", "xlabel": "penalty", "xscale": "log", **weight},
        )
        paths.set_xlim(0.9 * PENALTIES[0], 1.1 * PENALTIES[-1])
        weights.set_xticks(range(P))
        weights.axhline(0, color=style.TRUTH, linewidth=0.8)
        data.plot(self.x, self.y, "o", color=style.DATA, markersize=3, label="simulated data")
        self.artists = {}
        for name, look in LOOKS.items():
            dashes = "--" if name == "ridge" else "-"
            paths.plot(PENALTIES, self.paths[name], dashes, color=look["colour"], linewidth=0.9)
            self.artists[name] = (
                drawing.curve(data, look["colour"], name, linestyle=dashes),
                drawing.curve(weights, look["colour"], linewidth=1.2),
                drawing.dots(weights, label=f"{name} weight", markersize=5, **look),
            )
        self.zeros = drawing.dots(
            weights, label="exactly zero", markersize=5, markerfacecolor="white", **LOOKS["lasso"]
        )
        self.cursor = drawing.cursor(paths)
        drawing.legend(figure, columns=6)

    def update(self, penalty: float) -> str:
        text = f"With a penalty of {penalty:g} on {P} radial features, fitted to simulated data:"
        for name, offset in (("ridge", -0.18), ("lasso", 0.18)):
            fit, stems, heads = self.artists[name]
            w, places = self.paths[name][PENALTIES.index(penalty)], np.arange(P) + offset
            zero = np.abs(w) < ZERO
            drawing.set_curves(fit, GRID, self.grid @ w)
            drawing.set_curves(stems, places[:, None], np.column_stack([np.zeros(P), w]))
            heads.set_data(places, w)
            if name == "lasso":
                self.zeros.set_data(places[zero], w[zero])
            text += (
                f" {name} sets {zero.sum()} of the weights to zero, and its largest has size "
                f"{np.abs(w).max():.2f};"
            )
        self.cursor.set_xdata([penalty])
        return text.removesuffix(";") + "."
