"""The chance of stopping before a wall."""

from functools import lru_cache
from typing import ClassVar

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from labkit import style
from labkit.explore import drawing
from labkit.explore.controls import Slider
from labkit.explore.scene import BaseScene
from labkit.explore.student import Answer, Unready

SPEEDS = range(4, 31)  # Past the fastest measured stop, to show the doubt growing.
FURTHEST = 280
SCORES = np.linspace(-5, 5, 81)  # Distances from the mean, in sds.


class Scene(BaseScene):
    controls: ClassVar = {
        "speed": Slider("speed (km/h)", SPEEDS, 21),
        "wall": Slider("wall at (m)", range(5, FURTHEST - 4), 135),
    }
    still: ClassVar = {"speed": 16, "wall": 100}  # The notes may not answer the posed question.

    def __init__(
        self,
        speed: ArrayLike,
        distance: ArrayLike,
        stoppingPredictive: Answer,
        probabilityOfStopping: Answer,
    ) -> None:
        self.stops = np.ravel(speed), np.ravel(distance)
        # Each call runs the student's optimiser, so none is made twice.
        self.means, self.sds = np.transpose(
            [stoppingPredictive.arrays(*self.stops, float(v), shapes=((), ())) for v in SPEEDS]
        )
        if self.sds.min() <= 0:
            raise Unready(f"{stoppingPredictive.name} returned an sd that is not positive.")
        self.probability = lru_cache(256)(
            lambda v, wall: probabilityOfStopping.number(*self.stops, float(v), float(wall))
        )

    def stage(self, figure: Figure) -> None:
        data, density = drawing.panels(
            figure,
            {
                "title": "Stops at every speed",
                "xlabel": "speed (km/h)",
                "ylabel": "stopping distance (m)",
                "xlim": (SPEEDS[0] - 1, SPEEDS[-1] + 1),
                "ylim": (0, FURTHEST),
            },
            {
                "title": "The next stop at this speed",
                "xlabel": "stopping distance (m)",
                "ylabel": "probability density (per m)",
                "xlim": (0, FURTHEST),
                "ylim": (0, 0.45 / self.sds.min()),
            },
        )
        data.plot(*self.stops, "o", color=style.DATA, markersize=3, label="simulated stops")
        low, high = self.means - 2 * self.sds, self.means + 2 * self.sds
        data.fill_between(SPEEDS, low, high, color=style.NOISE, alpha=0.25, lw=0, label="±2 sd")
        data.plot(SPEEDS, self.means, color=style.FIT, linewidth=1.2)
        self.cursor = drawing.cursor(data)
        self.density = drawing.curve(density, style.FIT, "prediction", linewidth=1.5)
        self.walls = [drawing.curve(data, style.ERROR, "wall"), drawing.curve(density, style.ERROR)]
        self.safe = drawing.patch(density, style.RIVAL, 0.6, "stops in time")
        drawing.legend(figure)

    def update(self, speed: int, wall: int) -> str:
        probability = self.probability(speed, wall)
        mean, sd = self.means[SPEEDS.index(speed)], self.sds[SPEEDS.index(speed)]
        x = mean + sd * SCORES
        height = np.exp(-(SCORES**2) / 2) / (sd * np.sqrt(2 * np.pi))
        short = x.clip(max=wall)
        drawing.set_curves(self.density, x, height)
        drawing.set_band(self.safe, short, np.zeros_like(x), np.interp(short, x, height))
        self.walls[0].set_data([0, 2 * SPEEDS[-1]], [wall, wall])
        self.walls[1].set_data([wall, wall], [0, 1 / self.sds.min()])
        self.cursor.set_xdata([speed])
        return (
            f"At {speed} km/h, the next stop is predicted to take {mean:.1f} m, with an sd of "
            f"{sd:.1f} m. The probability of stopping before a wall at {wall} m, which is the "
            f"shaded area, is {_rounded(probability)}."
        )


def _rounded(probability: float) -> str:
    """Round, but never to a certainty."""
    if 0 <= probability < 0.001:
        return "less than 0.001"
    return "more than 0.999" if 0.999 < probability <= 1 else f"{probability:.3f}"
