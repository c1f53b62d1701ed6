"""Small drawing helpers for the notebooks. They take arrays, and do no regression."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
from cycler import cycler
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from labkit import style

# A band of two standard deviations either side holds about 95% of a Gaussian.
BAND_SDS = 2


def panels(
    *titles: str,
    xlabel: str = "input x",
    ylabel: str = "output y",
    ylim: tuple[float, float] | None = None,
) -> list[Axes]:
    """Start a figure with a row of labelled axes, one for each title."""
    size = (6.4 if len(titles) == 1 else 9.6, 3.6)
    _, row = plt.subplots(1, len(titles), figsize=size, layout="constrained", squeeze=False)
    for ax, title in zip(row[0], titles, strict=True):
        ax.set(title=title, xlabel=xlabel, ylabel=ylabel)
        ax.locator_params(axis="x", nbins=6)
        if ylim is not None:
            ax.set_ylim(ylim)
    return list(row[0])


def legend(*axes: Axes) -> None:
    """Put one legend for these axes under the figure, where it can hide no data."""
    entries: dict[str, Artist] = {}
    for ax in axes:
        handles, labels = ax.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    axes[0].figure.legend(
        entries.values(),
        entries.keys(),
        loc="outside lower center",
        ncols=3 if len(axes[0].figure.axes) == 1 else 5,
        columnspacing=1.2,
        handlelength=1.6,
    )


def points(ax: Axes, x: ArrayLike, y: ArrayLike, label: str = "simulated data") -> None:
    """Draw observations."""
    ax.plot(np.ravel(x), np.ravel(y), "o", color=style.DATA, markersize=4, zorder=3, label=label)


def truth(ax: Axes, x: ArrayLike, y: ArrayLike, label: str = "hidden function") -> None:
    """Draw the function that simulated data came from."""
    ax.plot(np.ravel(x), np.ravel(y), "--", color=style.TRUTH, label=label)


def fit(ax: Axes, x: ArrayLike, y: ArrayLike, label: str = "fit") -> None:
    """Draw a model's prediction."""
    ax.plot(np.ravel(x), np.ravel(y), color=style.FIT, linewidth=2, label=label)


def residuals(ax: Axes, x: ArrayLike, y: ArrayLike, prediction: ArrayLike) -> None:
    """Join each observation to its prediction."""
    ax.vlines(np.ravel(x), np.ravel(prediction), np.ravel(y), color=style.ERROR, label="residuals")


def columns(ax: Axes, x: ArrayLike, matrix: ArrayLike) -> None:
    """Draw each column of a matrix against x, in a colour of its own."""
    ax.plot(np.ravel(x), matrix, linewidth=1.2)


def draws(ax: Axes, x: ArrayLike, curves: ArrayLike, label: str = "draws") -> None:
    """Draw plausible functions, one from each row of `curves`."""
    rows = np.asarray(curves).reshape(-1, np.size(x))
    lines = ax.plot(np.ravel(x), rows.T, color=style.DRAWS, linewidth=0.9, alpha=0.8)
    lines[0].set_label(label)


def band(ax: Axes, x: ArrayLike, mean: ArrayLike, sd: ArrayLike, latent: bool = False) -> None:
    """Shade the likely range of a new observation or, more darkly, of the latent function."""
    mean, half = np.ravel(mean), BAND_SDS * np.ravel(sd)
    colour, name = (style.FIT, "latent function") if latent else (style.NOISE, "new observation")
    label = f"{name}, ±{BAND_SDS} sd"
    ax.fill_between(
        np.ravel(x), mean - half, mean + half, color=colour, alpha=0.28, linewidth=0, label=label
    )


def envelope(
    ax: Axes, x: ArrayLike, mean: ArrayLike, latent_cov: ArrayLike, observation_cov: ArrayLike
) -> None:
    """Draw a predictive mean, with bands from the diagonals of its two covariances."""
    band(ax, x, mean, np.sqrt(np.diag(observation_cov)))
    band(ax, x, mean, np.sqrt(np.diag(latent_cov)), latent=True)
    fit(ax, x, mean, "predictive mean")


def forecast(
    ax: Axes, x: ArrayLike, y: ArrayLike, mean: ArrayLike, sd: ArrayLike, fitted: ArrayLike
) -> None:
    """Draw a long series against its prediction. `fitted` is true for the points it was given."""
    x, y, fitted = np.ravel(x), np.ravel(y), np.ravel(fitted)
    band(ax, x, mean, sd)
    ax.plot(x, np.ravel(mean), color=style.FIT, linewidth=0.8, label="predictive mean")
    for rows, colour, label in (
        (fitted, style.DATA, "fitted"),
        (~fitted, style.HELD_OUT, "held back"),
    ):
        ax.plot(x[rows], y[rows], "o", color=colour, markersize=1.8, label=label)


def paths(ax: Axes, penalties: ArrayLike, w: ArrayLike, names: Sequence[str]) -> None:
    """Draw each column of `w` against the penalty, which falls from left to right."""
    ax.set_prop_cycle(cycler(linestyle=["-", "--", ":"]) * cycler(color=style.SERIES[:5]))
    ax.semilogx(penalties, w, label=names)
    ax.invert_xaxis()


def weights(ax: Axes, w: ArrayLike, sd: ArrayLike | None = None) -> None:
    """Draw each weight against its index, with an error bar if its sd is given."""
    w = np.ravel(w)
    index = np.arange(len(w))
    half = None if sd is None else BAND_SDS * np.ravel(sd)
    ax.axhline(0, color=style.TRUTH, linewidth=0.8)
    ax.errorbar(index, w, yerr=half, fmt="o", color=style.FIT, capsize=3)
    ax.set(xlabel="feature j", ylabel="weight $w_j$")
    ax.set_xticks(index)


def covariance(ax: Axes, x: ArrayLike, cov: ArrayLike, limit: float) -> None:
    """Draw the covariance between inputs as a picture, on a scale from -limit to limit."""
    x = np.ravel(x)
    picture = ax.pcolormesh(x, x, cov, cmap="RdBu_r", vmin=-limit, vmax=limit)
    ax.figure.colorbar(picture, ax=ax, label="covariance")
    ax.set(xlabel="one input x", ylabel="another input x′")


def surface(
    ax: Axes, x: ArrayLike, y: ArrayLike, z: ArrayLike, levels: ArrayLike, label: str
) -> None:
    """Draw filled contours of z, whose rows follow y and whose columns follow x."""
    picture = ax.contourf(x, y, z, levels=levels, cmap="cividis_r", extend="both")
    ax.figure.colorbar(picture, ax=ax, label=label)
