"""What a student can move. Each kind of control makes its own core widget."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import ipywidgets as widgets
import numpy as np
from traitlets import Int

STYLE = {"description_width": "135px"}
LAYOUT = {"width": "420px", "max_width": "100%", "margin": "2px"}


@dataclass(frozen=True)
class Slider:
    label: str
    values: Sequence[float]
    start: float

    def widget(self) -> widgets.SelectionSlider:
        # A list of stops, unlike a FloatLogSlider, gives round values on any scale.
        return _Slider(
            description=self.label,
            options=[(f"{value:g}", value) for value in self.values],
            value=self.start,
            style=STYLE,
            layout=LAYOUT,
        )


@dataclass(frozen=True)
class Choice:
    label: str
    values: Sequence[str]
    start: str

    def widget(self) -> widgets.Dropdown:
        return _Dropdown(
            description=self.label,
            options=list(self.values),
            value=self.start,
            style=STYLE,
            layout={**LAYOUT, "padding": "0 80px 0 0"},  # Ends where a slider's track does.
        )


@dataclass(frozen=True)
class Button:
    """A button whose value is the number of times it has been pressed, for use as a seed."""

    label: str
    start: int = 0

    def widget(self) -> widgets.Button:
        return _Counter(description=self.label, value=self.start)


# By default every move is sent back to the browser, which delays the picture.
class _Slider(widgets.SelectionSlider):
    index = Int().tag(sync=True, echo_update=False)


class _Dropdown(widgets.Dropdown):
    index = Int().tag(sync=True, echo_update=False)


class _Counter(widgets.Button, widgets.ValueWidget):
    def __init__(self, **traits: Any) -> None:
        super().__init__(**traits)
        self.on_click(lambda _: self.set_trait("value", self.value + 1))


Control = Slider | Choice | Button


def evenly(low: float, high: float, step: float) -> list[float]:
    """Return evenly spaced stops, free of rounding error, with both ends included."""
    return [round(low + i * step, 10) + 0.0 for i in range(round((high - low) / step) + 1)]


def by_ratio(low: float, high: float, per_decade: int) -> list[float]:
    """Return stops that are evenly spaced on a log scale, each to two significant figures."""
    count = round(np.log10(high / low) * per_decade) + 1
    return [float(f"{value:.2g}") for value in np.geomspace(low, high, count)]
