"""Draws the power curves: a panel for the verdicts, and one for each family of tests."""

from itertools import cycle, product
from pathlib import Path

import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure

from realtask.analysis.outputs import Output
from realtask.analysis.power.estimate import Power
from realtask.analysis.power.table import shown_verdicts
from realtask.analysis.report.plots import COLOURS

# Markers tell lines apart once the colours run out.
MARKERS = ("none", "o", "s")


def figure_output(path: Path) -> Output:
    return Output(path.parent, path.name, [path.name])


def _panels(curve: Power) -> list[tuple[str, pd.DataFrame]]:
    """Each panel's title, and its points with a `label` for each line."""
    panels = []
    verdicts = curve.verdicts[shown_verdicts(curve.verdicts)]
    for (question, scope), own in verdicts.groupby(["question", "scope"], sort=False):
        labelled = own.assign(label=own["answer"].str.replace("_", " "), solid=own["power"])
        panels.append((f"Verdict: {question} ({scope})", labelled))
    for family, own in curve.tests.groupby("family", sort=False):
        label = own["measure"] + (",\n" + own["scope"] if own["scope"].nunique() > 1 else "")
        label += (",\n" + own["effect"]).where(own["effect"] != own["effect"].iloc[0], "")
        powers = {"solid": own["power_items_adjusted"], "dotted": own["power_adjusted"]}
        panels.append((str(family), own.assign(label=label, **powers)))
    return panels


@rc_context({"text.parse_math": False})  # A design may be called "$5 or $10".
def save_curves(curve: Power, target: float, title: str, path: Path) -> None:
    panels = _panels(curve)
    columns = min(len(panels), 2)
    rows = -(-len(panels) // columns)
    figure = Figure(figsize=(7 * columns, 2.7 * rows + 0.8), layout="constrained")
    for place, (name, points) in enumerate(panels, 1):
        axes = figure.add_subplot(rows, columns, place, ylim=(0, 1.02), ylabel="Power")
        styles = cycle(product(MARKERS, COLOURS))
        for label, line in points.groupby("label", sort=False):
            marker, colour = next(styles)
            axes.plot(line["n"], line["solid"], label=label, color=colour, marker=marker, ms=3)
            if "dotted" in line:
                axes.plot(line["n"], line["dotted"], ":", color=colour)
        axes.axhline(target, color="0.6", linewidth=0.8, zorder=0)
        axes.set_title(name, loc="left", fontsize=11)
        axes.set_xlim(0, points["n"].max())
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize=8)
    figure.suptitle(title)
    figure.supxlabel(
        "People recruited over all arms.\nTests are after Holm's correction: solid over people "
        "and items, dotted over people.",
        fontsize=10,
    )
    with figure_output(path).writing() as draft:
        figure.savefig(draft / path.name, dpi=100)
