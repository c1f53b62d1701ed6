"""The evidence, over the two precisions and the number of features."""

from typing import Any, ClassVar

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from labkit import datasets, style
from labkit.explore import drawing
from labkit.explore.controls import Slider, by_ratio
from labkit.explore.scene import BaseScene
from labkit.explore.student import Answer

COUNTS = range(1, 9)
ALPHAS = by_ratio(0.01, 100, 4)
BETAS = by_ratio(1, 316, 8)
SIGMA = 0.2
LIMITS = (-40, 0)
SHADES = LinearSegmentedColormap.from_list("evidence", ["white", "#DCEEF9", style.NOISE, "#00466E"])


class Scene(BaseScene):
    controls: ClassVar = {
        "alpha": Slider("prior precision α", ALPHAS, 0.1),
        "beta": Slider("noise precision β", BETAS, 10),
        "p": Slider("features p", COUNTS, 4),
    }

    def __init__(self, polyFeatureGen: Answer, logEvidence: Answer) -> None:
        self.x, self.y = datasets.simulate(
            lambda x: 0.3 - 2 * x - 0.8 * x**2 + 3 * x**3, 25, SIGMA, seed=3
        )
        thetas = [polyFeatureGen.array(self.x, p, shape=(len(self.x), p)) for p in COUNTS]
        self.table = np.array(
            [
                [[logEvidence.number(theta, self.y, a, b) for a in ALPHAS] for b in BETAS]
                for theta in thetas
            ]
        )

    def stage(self, figure: Figure) -> None:
        data, plane, counts = drawing.panels(
            figure,
            drawing.data_space("Simulated data", 1.05, 2),
            {
                "title": "Log evidence (darker is higher)",
                "xlabel": "prior precision α",
                "ylabel": "noise precision β",
                "xscale": "log",
                "yscale": "log",
            },
            {
                "title": "For each p",
                "xlabel": "features p",
                "ylabel": "log evidence",
                "xlim": (0.5, COUNTS[-1] + 0.5),
                "xticks": COUNTS,
                "ylim": LIMITS,
            },
        )
        self.noise = drawing.curve(data, style.NOISE, "noise that β implies, ±2 sd", linewidth=1.2)
        drawing.dots(data).set_data(self.x, self.y)
        self.shading = plane.pcolormesh(
            _edges(ALPHAS), _edges(BETAS), self.table[0], cmap=SHADES, animated=True
        )
        self.shading.set_clim(LIMITS)
        plane.spines[:].set_animated(True)  # Or the shading would cover them.
        here: dict[str, Any] = {
            "marker": "o",
            "markersize": 8,
            "markeredgecolor": "white",
            "zorder": 4,
        }
        best: dict[str, Any] = {
            "marker": "*",
            "markersize": 11,
            "markeredgecolor": style.DATA,
            "mew": 0.5,
        }
        self.here = drawing.dots(plane, style.ERROR, "these α and β", **here)
        self.peak = drawing.dots(plane, style.HELD_OUT, "best α and β", **best)
        self.slice = drawing.curve(counts, style.ERROR, linewidth=1.2, **here)
        peaks = self.table.max(axis=(1, 2))
        counts.plot(COUNTS, peaks, color=style.HELD_OUT, linewidth=1.2, **best)
        self.cursor = drawing.cursor(counts, "this p")
        drawing.legend(figure)

    def update(self, alpha: float, beta: float, p: int) -> str:
        plane = self.table[p - 1]
        along_p = self.table[:, BETAS.index(beta), ALPHAS.index(alpha)]
        row, column = np.unravel_index(plane.argmax(), plane.shape)
        bars = self.y[:, None] + np.array([-2, 2]) / np.sqrt(beta)
        drawing.set_curves(self.noise, self.x[:, None], bars)
        self.shading.set_array(plane)
        self.here.set_data([alpha], [beta])
        self.peak.set_data([ALPHAS[column]], [BETAS[row]])
        self.slice.set_data(COUNTS, along_p)
        self.cursor.set_xdata([p])
        return (
            f"With p = {p}, α = {alpha:g} and β = {beta:g}, the log evidence of the simulated data "
            f"is {along_p[p - 1]:.1f}{', below the picture' * int(along_p[p - 1] < LIMITS[0])}. "
            f"The best that the sliders reach for this p is {plane.max():.1f}, at "
            f"α = {ALPHAS[column]:g} and β = {BETAS[row]:g}. "
            f"At your α and β, the evidence is highest for p = {along_p.argmax() + 1}."
        )


def _edges(stops: list[float]) -> list[float]:
    """Return the edges of cells that are centred on these stops, on a log scale."""
    half = (stops[-1] / stops[0]) ** (0.5 / (len(stops) - 1))
    return list(np.geomspace(stops[0] / half, stops[-1] * half, len(stops) + 1))
