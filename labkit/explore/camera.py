"""Turns a scene into frames. Axes and text cost most to draw, so they are drawn only once."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import matplotlib.style
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from labkit import style
from labkit.checking.trials import quietly
from labkit.explore import png
from labkit.explore.scene import BaseScene
from labkit.explore.student import Unready

# Starting from the defaults keeps a student's own style, dark or otherwise, out of the picture.
STYLE: list[Any] = ["default", style.SETTINGS, {"figure.figsize": (9.6, 3.9)}]


class Frame(NamedTuple):
    png: bytes
    text: str  # Describes the picture or, if it failed, says why.
    problem: Unready | None = None


class Camera:
    def __init__(self, scene: BaseScene) -> None:
        self._scene = scene
        with matplotlib.style.context(STYLE), quietly():
            figure = Figure()  # Not through pyplot, which would show it again and keep it alive.
            self._canvas = FigureCanvasAgg(figure)
            scene.stage(figure)
            self._canvas.draw()
        self._background = self._canvas.copy_from_bbox(figure.bbox)
        moving = [each for ax in figure.axes for each in ax.get_children() if each.get_animated()]
        self._moving = sorted(moving, key=lambda artist: artist.get_zorder())

    def shoot(self, values: Mapping[str, Any]) -> Frame:
        """Draw one frame. If a student's function fails, only the background is left."""
        self._canvas.restore_region(self._background)
        try:
            with quietly():
                text = self._scene.update(**values)
        except Unready as problem:
            return Frame(self._encode(), str(problem), problem)
        renderer = self._canvas.get_renderer()
        for artist in self._moving:
            artist.draw(renderer)
        return Frame(self._encode(), text)

    def _encode(self) -> bytes:
        return png.encode(np.asarray(self._canvas.buffer_rgba()))
