"""What a cell prints and draws, within limits."""

import io
import sys
from typing import Any

_MAX_FIGURES = 6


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
            for number in plt.get_fignums()[: _MAX_FIGURES - len(self.figures)] * self._draw:
                figure, picture = plt.figure(number), io.BytesIO()
                # "tight" draws everything twice, which only a layout engine needs.
                box = "tight" if figure.get_layout_engine() else figure.get_tightbbox().padded(0.1)
                figure.savefig(picture, format="png", dpi=80, bbox_inches=box)
                self.figures.append(picture.getvalue())
        finally:
            plt.close("all")


def pyplot() -> Any:
    """Return pyplot only if it is loaded: an assignment without plots should not wait for it."""
    return sys.modules.get("matplotlib.pyplot")
