"""What a cell prints and draws, within limits."""

import io
import sys
from typing import Any

import numpy as np

MAX_FIGURES = 6
_DPI = 80
_MARGIN = 8  # pixels


class Capture(io.TextIOBase):
    """A cell's text and figures. Keeps one character past the limit, to show that it was cut."""

    def __init__(self, limit: int, draw: bool) -> None:
        self.text = io.StringIO()
        self.figures: list[bytes] = []
        self._room, self._draw = limit + 1, draw

    def write(self, text: str) -> int:
        self._room -= self.text.write(text[: self._room])
        return len(text)

    def show(self, *_: Any, **__: Any) -> None:
        """Close the open figures, first keeping them as pictures if a marker will see them."""
        if not (plt := pyplot()) or not plt.get_fignums():
            return
        try:
            for number in plt.get_fignums()[: MAX_FIGURES - len(self.figures)] * self._draw:
                self.figures.append(_picture(plt.figure(number)))
        finally:
            plt.close("all")


def pyplot() -> Any:
    """Return pyplot only if it is loaded: an assignment without plots should not wait for it."""
    return sys.modules.get("matplotlib.pyplot")


def _picture(figure: Any) -> bytes:
    """Return a PNG of all that a figure draws, inside its frame or out, as Jupyter shows it."""
    png = io.BytesIO()
    # A legend or a free text can be put anywhere, so only measuring will find it.
    loose = [*figure.legends, *figure.texts, *(ax.get_legend() or ax.texts for ax in figure.axes)]
    if not any(loose) and (cropped := _cropped(figure)):
        cropped.save(png, "png", compress_level=2)
    else:
        figure.savefig(png, format="png", dpi=_DPI, bbox_inches="tight")
    return png.getvalue()


def _cropped(figure: Any) -> Any:
    """Draw with an inch to spare, which is quicker than measuring. None if that is too little."""
    from matplotlib.transforms import Bbox
    from PIL import Image

    width, height = (round((inches + 2) * _DPI) for inches in figure.get_size_inches())
    sheet = Bbox.from_bounds(-1, -1, (width + 0.25) / _DPI, (height + 0.25) / _DPI)
    figure.savefig(drawn := io.BytesIO(), format="rgba", dpi=_DPI, bbox_inches=sheet)
    pixels = np.frombuffer(drawn.getbuffer(), np.uint32).reshape(height, width)
    left, top, right, bottom = Image.fromarray(pixels != pixels[0, 0]).getbbox() or (0, 0, 0, 0)
    if min(left, top, width - right, height - bottom) < _MARGIN:
        return None
    whole = Image.fromarray(pixels.view(np.uint8).reshape(height, width, 4))
    return whole.crop((left - _MARGIN, top - _MARGIN, right + _MARGIN, bottom + _MARGIN))
