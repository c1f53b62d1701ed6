"""The widgets: controls above one picture and its description, both replaced in place."""

from collections.abc import Mapping
from html import escape
from importlib.resources import files

import ipywidgets as widgets

from labkit import style
from labkit.explore.camera import Camera
from labkit.explore.controls import Control

ADVICE = "When you have worked on it, run its cell and then this one again."
# Room for three lines, so that the page does not jump as the description changes.
CAPTION = "line-height: 1.45; min-height: 4.35em; max-width: 864px"
PROBLEM = f"border-left: 4px solid {style.ERROR}; padding-left: 0.6em"
WAKING = (
    'No sliders, "model not found", or a picture that will not move? Python has restarted. '
    "Choose Run > Run All Cells to load your work again."
)
# Widgets die with the kernel, but this is saved in the notebook. A live explorer hides it.
ASLEEP = f'<div class="labkit-asleep">ℹ {escape(WAKING)}</div>'
AWAKE = (
    "<style>.jp-OutputArea:has(.labkit-explorer:not(.jupyter-widgets-disconnected)) "
    ".jp-OutputArea-child:has(.labkit-asleep) { display: none }</style>"
)
PIXEL = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="


class Panel:
    def __init__(self, controls: Mapping[str, Control], camera: Camera) -> None:
        self._camera = camera
        self.inputs = {name: control.widget() for name, control in controls.items()}
        # An Image keeps showing the old frame until the new one is decoded, so it cannot flicker.
        self.picture = widgets.Image(format="png", layout={"align_self": "flex-start"})
        self.caption = widgets.HTML().add_class("labkit-caption")
        row = widgets.HBox(list(self.inputs.values()), layout={"flex_flow": "row wrap"})
        self.box = widgets.VBox(
            [row, self.picture, self.caption, _script()], layout={"max_width": "880px"}
        ).add_class("labkit-explorer")
        self._redraw()
        for each in self.inputs.values():
            each.observe(self._redraw, "value")

    def _redraw(self, _change: object = None) -> None:
        # Drawing before returning is what prevents a backlog: the browser holds back its next
        # message until the kernel is idle, and then sends only the slider's newest value.
        frame = self._camera.shoot({name: each.value for name, each in self.inputs.items()})
        text = escape(frame.text)
        if frame.problem:
            text = f'<div style="{PROBLEM}">{text}<br>{ADVICE}</div>'
        self.picture.value = frame.png
        self.caption.value = f'<div style="{CAPTION}">{text}</div>'


def _script() -> widgets.HTML:
    # An HTML widget ignores <script>, but runs an image's onload wherever the widget is shown.
    code = files(__package__).joinpath("access.js").read_text(encoding="utf-8")
    tag = f'<img alt="" src="{PIXEL}" onload="{escape(code)}">'
    return widgets.HTML(AWAKE + tag, layout={"display": "none"})
