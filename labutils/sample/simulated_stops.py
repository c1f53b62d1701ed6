"""The generator of data/simulated_stops.csv, which `python -m` on this module prints."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

# Gives a typical sample: the lab's model answers 0.22 where the truth is 0.207.
SEED = 2
COUNT = 50
SLOWEST, FASTEST = 4, 25
NOISE_SD = 5.95


def mean_distance(speed: ArrayLike) -> NDArray[np.float64]:
    """The true mean stopping distance in metres, at a speed in km/h."""
    v = np.asarray(speed, dtype=float)
    return 10.1 + 2.42 * v + 0.179 * v**2


def csv_text() -> str:
    """Stops at whole speeds, with Gaussian noise of one size, recorded to 0.1 m."""
    rng = np.random.default_rng(SEED)
    speed = np.sort(rng.integers(SLOWEST, FASTEST, COUNT, endpoint=True))
    distance = mean_distance(speed) + rng.normal(0, NOISE_SD, COUNT)
    rows = (f"{v},{d:.1f}\n" for v, d in zip(speed, distance, strict=True))
    return "speed_kmh,distance_m\n" + "".join(rows)


if __name__ == "__main__":
    print(csv_text(), end="")
