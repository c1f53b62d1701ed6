"""The lab's data: the files that data/README.md describes, and noisy samples of any function."""

import csv
import math
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]


class Stops(NamedTuple):
    """One speed and one stopping distance for each stop, as flat vectors."""

    speed: Vector
    distance: Vector


def simulated_stops() -> Stops:
    """Fifty simulated stops, in km/h and metres."""
    return _stops("simulated_stops.csv")


def real_stops() -> Stops:
    """Fifty stops of 1920s cars, in mph and feet, from Ezekiel (1930)."""
    return _stops("cars.csv")


def mauna_loa() -> tuple[Vector, Vector]:
    """The middle of each month from 1958 to 2001, in years, and its mean CO₂, in ppm."""
    year, month, co2 = _columns("mauna_loa_co2.csv").values()
    return year + (month - 0.5) / 12, co2


def diabetes() -> tuple[list[str], NDArray[np.float64], Vector]:
    """The names of ten measurements, their values for 442 patients, and each one's progression."""
    columns = _columns("diabetes.csv")
    progression = columns.pop("progression")
    return list(columns), np.column_stack(list(columns.values())), progression


def simulate(
    function: Callable[[Vector], Vector],
    n: int,
    sigma: float,
    seed: int,
    span: tuple[float, float] = (-1.0, 1.0),
) -> tuple[Vector, Vector]:
    """Sample a function at random inputs, and add Gaussian noise.

    Parameters
    ----------
    function : callable
        Takes the inputs, shape (n,), and returns the noiseless outputs.
    n : int
        The number of points.
    sigma : float
        The standard deviation of the noise.
    seed : int
        The same seed gives the same sample.
    span : (float, float)
        The inputs are uniform on this interval.

    Returns
    -------
    x, y : ndarray, shape (n,)
    """
    rng = np.random.default_rng(seed)
    x = rng.uniform(*span, n)
    return x, function(x) + rng.normal(0, sigma, n)


def find(name: str) -> Path:
    """Locate data/<name> in the working folder, one of its parents, or beside labkit."""
    here = Path.cwd()
    for folder in (here, *here.parents, Path(__file__).resolve().parent.parent):
        if (path := folder / "data" / name).is_file():
            return path
    raise FileNotFoundError(
        f"Cannot find data/{name} from {here}. Unzip the whole lab, keep the data and labkit "
        "folders beside the notebooks, then run this cell again."
    )


def _stops(name: str) -> Stops:
    columns = _columns(name)
    if len(columns) != len(Stops._fields):
        raise ValueError(f"data/{name} needs two columns, speed and distance, not {list(columns)}.")
    speed_first = sorted(columns, key=lambda heading: "speed" not in heading.lower())
    return Stops(*(columns[heading] for heading in speed_first))


def _columns(name: str) -> dict[str, Vector]:
    lines = csv.reader(find(name).read_text(encoding="utf-8-sig").splitlines())
    rows = [(lines.line_num, row) for row in lines if "".join(row).strip()]
    advice = "It needs one line of headings, then only numbers, with commas between them."
    if len(rows) < 2:
        raise ValueError(f"data/{name} holds no data. {advice}")
    (_, headings), *records = rows
    for line, row in records:
        if len(row) != len(headings) or not all(map(_is_number, row)):
            raise ValueError(f"Line {line} of data/{name} is {','.join(row)!r}. {advice}")
    return dict(zip(headings, np.array([row for _, row in records], float).T, strict=True))


def _is_number(text: str) -> bool:
    try:
        return math.isfinite(float(text))
    except ValueError:
        return False
