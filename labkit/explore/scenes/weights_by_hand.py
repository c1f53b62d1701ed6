"""Two weights set by hand."""

from typing import ClassVar

import numpy as np
from matplotlib.figure import Figure

from labkit import style
from labkit.explore import drawing
from labkit.explore.controls import Slider, evenly
from labkit.explore.scene import BaseScene
from labkit.explore.scenes.line import REACH, LineProblem
from labkit.explore.student import Answer

WEIGHTS = evenly(-REACH, REACH, 0.05)


class Scene(BaseScene):
    controls: ClassVar = {
        "intercept": Slider("intercept w₀", WEIGHTS, 1),
        "slope": Slider("slope w₁", WEIGHTS, -0.5),
    }

    def __init__(self, linearPredict: Answer, meanSquaredError: Answer) -> None:
        self.problem = LineProblem(linearPredict, meanSquaredError)

    def stage(self, figure: Figure) -> None:
        data, _ = self.problem.stage(figure)
        self.residuals = drawing.curve(data, style.ERROR, "residuals", linewidth=1, zorder=1)
        drawing.legend(figure)

    def update(self, intercept: float, slope: float) -> str:
        problem, w = self.problem, np.array([intercept, slope], dtype=float)
        prediction = problem.predict(w)
        problem.show(w)
        ends = np.column_stack([prediction, problem.y])
        drawing.set_curves(self.residuals, problem.x[:, None], ends)
        return (
            f"The line with intercept {intercept:g} and slope {slope:g} has a mean squared error "
            f"of {problem.error(w):.3g}. Of the {len(problem.y)} simulated points, "
            f"{np.sum(problem.y > prediction)} lie above it."
        )
