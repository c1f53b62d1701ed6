"""The lab's data: two files of stopping distances, and noisy samples of any function."""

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
    return _read_stops("simulated_stops.csv")


def real_stops() -> Stops:
    """Fifty stops of 1920s cars, in mph and feet, from Ezekiel (1930)."""
    return _read_stops("cars.csv")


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


def _read_stops(name: str) -> Stops:
    speed, distance = np.loadtxt(find(name), delimiter=",", skiprows=1, unpack=True)
    return Stops(speed, distance)
