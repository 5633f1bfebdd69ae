"""Plots with a measure on the upright axis: items, interactions, and one measure on another."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from realtask.analysis.report import plots
from realtask.analysis.report.blocks import Plot
from realtask.analysis.report.letters import width, wrap
from realtask.analysis.report.plots import DASHED, Point, ends, in_legend, legend, legend_height

if TYPE_CHECKING:
    from matplotlib.axes import Axes

WIDTH = 3.9
MOST_INTERVALS = 80  # More would merge into a blot.


def ranked(points: Sequence[Point], overall: Point, x: str, y: str) -> Plot:
    """Points from the lowest to the highest, over a band for the interval of all together."""
    value, low, high = ends(sorted(points))

    def draw(axes: "Axes") -> None:
        places, colour = np.arange(len(value)), plots.COLOURS[0]
        axes.axhspan(overall.low, overall.high, color=colour, alpha=0.16, linewidth=0)
        axes.axhline(overall.value, color=colour, linewidth=1.2)
        axes.axhline(0, **DASHED)
        if is_few := len(value) <= MOST_INTERVALS:
            axes.vlines(places, low, high, color="#9aa1a8", linewidth=1)
        axes.plot(places, value, "o", color=plots.INK, markersize=3.5 if is_few else 1.5)
        axes.set(xticks=[], xlabel=x, ylabel=wrap(y, 30))

    told = f"{y} for {len(value)} items, from {value[0]:.3g} to {value[-1]:.3g}."
    return Plot(draw, WIDTH, 2.3, f"{told} Overall it is {overall.value:.3g}.")


def interaction(series: Mapping[str, Mapping[str, Point]], x: str, by: str, y: str) -> Plot:
    """A line for each level of the factor `by`, across the levels of `x`."""
    levels = list(next(iter(series.values())))
    letters = 44 // len(levels)
    is_tight = any(width(line) > letters for at in levels for line in wrap(at, 40).split())
    ticks = [wrap(at, 24, 2) if is_tight else wrap(at, letters) for at in levels]

    def draw(axes: "Axes") -> None:
        for place, (name, points) in enumerate(series.items()):
            at = np.arange(len(levels)) + (place - (len(series) - 1) / 2) * 0.14 / len(series)
            (value, low, high), look = ends(points.values()), plots.style(place)
            axes.vlines(at, low, high, color=look["color"], linewidth=1.2)
            axes.plot(at, value, markersize=4.5, linewidth=1.2, label=in_legend(name), **look)
        slant = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if is_tight else {}
        axes.set_xticks(range(len(levels)), ticks, minor=False, **slant)
        axes.set(xlim=(-0.4, len(levels) - 0.6), xlabel=wrap(x, 44), ylabel=wrap(y, 28))
        legend(axes, list(series), WIDTH, wrap(by, 44))

    told = (f"{name}, {at} {p.value:.3g}" for name, own in series.items() for at, p in own.items())
    height = 2.5 + 0.9 * is_tight + legend_height(list(series), WIDTH)
    return Plot(draw, WIDTH, height, f"{y} by {x} and {by}: {'; '.join(told)}.")


def scatter(
    points: Mapping[str, tuple[Point, Point]],
    x: str,
    y: str,
    curves: Mapping[str, tuple[ArrayLike, ArrayLike]] | None = None,
    line: float | None = None,
) -> Plot:
    """Points with intervals both ways, each on any curve of its own, and a level line."""

    def draw(axes: "Axes") -> None:
        for place, (name, (across, up)) in enumerate(points.items()):
            look = plots.style(place)
            axes.hlines(up.value, across.low, across.high, color=look["color"], linewidth=1.2)
            axes.vlines(across.value, up.low, up.high, color=look["color"], linewidth=1.2)
            axes.plot(across.value, up.value, linestyle="", ms=5.5, label=in_legend(name), **look)
        if line is not None:
            axes.axhline(line, **DASHED)
        axes.margins(0.3 if curves else 0.1, 0.12)
        axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim(), xlabel=wrap(x, 44), ylabel=wrap(y, 30))
        for name, curve in (curves or {}).items():
            colour = plots.style(list(points).index(name))["color"]
            axes.plot(*curve, color=colour, linewidth=0.9, alpha=0.5, zorder=1)
        axes.locator_params(nbins=6)
        legend(axes, list(points), WIDTH)

    told = (f"{name} {up.value:.3g} at {across.value:.3g}" for name, (across, up) in points.items())
    height = 2.8 + legend_height(list(points), WIDTH)
    return Plot(draw, WIDTH, height, f"{y} against {x}: {'; '.join(told)}.")
