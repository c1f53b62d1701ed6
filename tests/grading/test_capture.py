"""The pictures that a marker gets of a student's figures."""

import io

import matplotlib.pyplot as plt
import numpy as np
import pytest
from PIL import Image

from labsandbox.capture import Capture

DRAWINGS = {
    "ordinary": lambda ax: ax.set(title="Title", xlabel="x"),
    "legend outside": lambda ax: ax.legend(["a label"], loc="upper left", bbox_to_anchor=(1.6, 1)),
    "far text": lambda ax: ax.text(2, 0.5, "a remark"),
    "long labels": lambda ax: ax.set_xticks([0], ["a long category " * 4], rotation=90),
    "laid out": lambda ax: ax.figure.set_layout_engine("constrained"),
    "odd size": lambda ax: ax.figure.set_size_inches(10 / 3, 2.0063),
    "dark": lambda ax: ax.figure.set_facecolor("navy"),
}


def ink_size(png):
    pixels = np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))
    return np.ptp(np.argwhere((pixels != pixels[0, 0]).any(axis=-1)), axis=0)


@pytest.mark.parametrize("name", DRAWINGS)
def test_a_picture_holds_all_that_jupyter_would_show(name):
    _, ax = plt.subplots()
    ax.plot([0, 1])
    DRAWINGS[name](ax)
    as_in_jupyter, capture = io.BytesIO(), Capture(0, draw=True)
    plt.savefig(as_in_jupyter, dpi=80, bbox_inches="tight")
    capture.show()
    (picture,) = capture.figures
    assert ink_size(picture) == pytest.approx(ink_size(as_in_jupyter.getvalue()), abs=2)


def test_an_empty_figure_is_no_error():
    plt.figure()
    capture = Capture(0, draw=True)
    capture.show()
    assert len(capture.figures) == 1
