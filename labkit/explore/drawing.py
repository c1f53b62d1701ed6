"""The pieces that scenes are made of. Those that move start empty and are `animated`."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from numpy.typing import ArrayLike

from labkit import style
from labkit.explore.student import Array

FAR = 1e4  # Outside every picture, yet small enough for the renderer's integers.


def panels(figure: Figure, *settings: dict[str, Any]) -> list[Axes]:
    """Add a row of axes, each with its own title, labels and fixed limits."""
    margins = {"left": 0.075, "right": 0.985, "bottom": 0.25, "top": 0.92}
    grid = figure.add_gridspec(1, len(settings), wspace=0.11 * len(settings), **margins)
    return [figure.add_subplot(grid[i], **each) for i, each in enumerate(settings)]


def data_space(title: str, x: float, y: float) -> dict[str, Any]:
    """Return the settings for a panel that shows inputs within ±x and outputs within ±y."""
    return {
        "title": title,
        "xlabel": "input x",
        "ylabel": "output y",
        "xlim": (-x, x),
        "ylim": (-y, y),
        "xticks": np.linspace(-int(x), int(x), 5),
    }


def legend(figure: Figure, columns: int = 5) -> None:
    """Name every labelled artist, under the axes where nothing can move over it."""
    figure.legend(loc="lower center", ncols=columns, borderaxespad=0.1, labelspacing=0.2)


def curve(ax: Axes, colour: str, label: str = "", **look: Any) -> Line2D:
    look = {"linewidth": 2, **look}
    return ax.plot([], [], color=colour, label=label, animated=True, **look)[0]


def dots(ax: Axes, colour: str = style.DATA, label: str = "", **look: Any) -> Line2D:
    look = {"marker": "o", "markersize": 4, "linestyle": "none", "zorder": 3, **look}
    return curve(ax, colour, label, **look)


def cursor(ax: Axes, label: str = "") -> Line2D:
    """Add an upright line that marks a slider's value. Move it with `set_xdata([x])`."""
    x = ax.get_xlim()[0]
    return ax.axvline(x, color=style.DATA, linewidth=1, linestyle=":", label=label, animated=True)


def patch(ax: Axes, colour: str, opacity: float, label: str = "") -> Polygon:
    shape = Polygon([(0, 0)], color=colour, alpha=opacity, linewidth=0, label=label, animated=True)
    ax.add_artist(shape)
    return shape


def truth(ax: Axes, x: Array, y: Array) -> None:
    ax.plot(x, y, "--", color=style.TRUTH, linewidth=1.2, label="hidden function")


def set_curves(line: Line2D, x: ArrayLike, y: ArrayLike) -> None:
    """Draw each row as a curve. One line with gaps in it is much quicker than many lines."""
    y = np.atleast_2d(y)
    points = np.full((2, len(y), y.shape[1] + 1), np.nan)
    points[0, :, :-1], points[1, :, :-1] = x, y
    line.set_data(*points.clip(-FAR, FAR).reshape(2, -1))


def set_band(shape: Polygon, x: Array, low: Array, high: Array) -> None:
    outline = np.concatenate([x, x[::-1], low, high[::-1]]).reshape(2, -1).T
    shape.set_xy(outline.clip(-FAR, FAR))
