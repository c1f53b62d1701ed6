"""One look for every figure: the same colour means the same thing throughout the lab."""

import matplotlib as mpl
from cycler import cycler

# Okabe and Ito's palette, which colour-blind readers can tell apart.
DATA = "#222222"
TRUTH = "#777777"
FIT = "#0072B2"
HELD_OUT = "#E69F00"
ERROR = "#D55E00"
NOISE = "#56B4E9"
DRAWS = "#CC79A7"
RIVAL = "#009E73"
SERIES = (FIT, HELD_OUT, RIVAL, DRAWS, ERROR, NOISE, TRUTH)

SETTINGS = {
    "axes.prop_cycle": cycler(color=SERIES),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 11,
    # Opaque white keeps black labels readable under a dark theme.
    "axes.facecolor": "white",
    "figure.facecolor": "white",
    "figure.dpi": 90,
    "figure.figsize": (7.0, 3.8),
    "font.size": 10,
    "legend.frameon": False,
}


def use() -> None:
    """Draw every later figure in the lab's style."""
    mpl.rcParams.update(SETTINGS)  # type: ignore[arg-type]
