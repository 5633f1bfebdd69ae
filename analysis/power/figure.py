"""Draws the power curves, one panel for each family of tests."""

from pathlib import Path

import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure

from realtask.analysis.outputs import Output
from realtask.analysis.report.plots import COLOURS

# Line styles tell tests apart once the colours run out.
LINES = [line for line in ("-", "--", ":") for _ in COLOURS]


def figure_output(path: Path) -> Output:
    return Output(path.parent, path.name, [path.name])


@rc_context({"text.parse_math": False})  # A design may be called "$5 or $10".
def save_curves(curve: pd.DataFrame, target: float, title: str, path: Path) -> None:
    families = list(curve.groupby("family", sort=False))
    columns = min(len(families), 2)
    rows = -(-len(families) // columns)
    figure = Figure(figsize=(7 * columns, 2.7 * rows + 0.6), layout="constrained")
    for place, (family, points) in enumerate(families, 1):
        axes = figure.add_subplot(rows, columns, place, ylim=(0, 1.02), ylabel="Power")
        axes.set_prop_cycle(color=COLOURS * 3, linestyle=LINES)
        for (scope, measure, effect), line in points.groupby(
            ["scope", "measure", "effect"], sort=False
        ):
            detail = [scope] * (points["scope"].nunique() > 1)
            detail += [effect] * (effect != points["effect"].iloc[0])
            axes.plot(line["n"], line["power"], label=",\n".join([measure, *detail]))
        axes.axhline(target, color="0.6", linewidth=0.8, zorder=0)
        axes.set_title(family, loc="left", fontsize=11)
        axes.set_xlim(0, curve["n"].max())
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize=8)
    figure.suptitle(title)
    figure.supxlabel("People recruited over all arms", fontsize=10)
    with figure_output(path).writing() as draft:
        figure.savefig(draft / path.name, dpi=100)
