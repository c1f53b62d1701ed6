"""The path of gradient descent."""

from typing import ClassVar

import numpy as np
from matplotlib.figure import Figure

from labkit import style
from labkit.explore import drawing
from labkit.explore.controls import Slider, evenly
from labkit.explore.scene import BaseScene
from labkit.explore.scenes.line import REACH, LineProblem
from labkit.explore.student import Answer


class Scene(BaseScene):
    controls: ClassVar = {
        "step_size": Slider("step size", evenly(0.0005, 0.026, 0.0005), 0.004),
        "steps": Slider("steps", range(31), 15),
    }

    def __init__(
        self, linearPredict: Answer, meanSquaredError: Answer, gradientDescent: Answer
    ) -> None:
        self.problem = LineProblem(linearPredict, meanSquaredError)
        self.descend = gradientDescent

    def stage(self, figure: Figure) -> None:
        _, weights = self.problem.stage(figure)
        self.path = drawing.curve(
            weights, style.ERROR, "path from w = 0", linewidth=1.2, marker="o", markersize=3
        )
        drawing.legend(figure)

    def update(self, step_size: float, steps: int) -> str:
        problem = self.problem
        # The student's function returns only its last point, so each point needs its own run.
        path = [np.zeros(2)] + [
            self.descend.array(problem.theta, problem.y, step_size, count, shape=(2,))
            for count in range(1, steps + 1)
        ]
        w = path[-1]
        problem.show(w)
        drawing.set_curves(self.path, *np.transpose(path))
        first, error = problem.error(path[0]), problem.error(w)
        text = (
            f"After {steps} step{'s' * (steps != 1)} of size {step_size:g}, the intercept is "
            f"{w[0]:.3g} and the slope {w[1]:.3g}. The mean squared error began at {first:.3g} "
            f"and is now {error:.3g}."
        )
        if steps and error > problem.error(path[-2]) * (1 + 1e-9):
            text += " The error is growing: descent is diverging."
        if np.abs(w).max() > REACH:
            text += " The path has left the picture."
        return text
