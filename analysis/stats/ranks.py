"""Tests that treat scores as merely ordered."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from realtask.analysis.design.cells import Array
from realtask.analysis.stats.results import Result

_DIGITS = 10  # Rounding lets equal means tie, whatever order their parts were summed in.


def by_ranks(row: Result, columns: Sequence[Array], within: bool) -> Result:
    """Fills in the row from each level's scores. Within people, they list the same people."""
    import pingouin

    if within and len(columns) == 2:
        differences = (columns[0] - columns[1]).round(_DIGITS)
        n = int(np.count_nonzero(differences))
        found = pingouin.wilcoxon(differences, method="asymptotic").iloc[0]
        row.test, row.statistic_type, row.p = "Wilcoxon signed-rank test", "V", float(found.p_val)
        row.statistic = round((1 + found.RBC) * n * (n + 1) / 2) / 2  # The positive ranks' sum.
        return row.with_size("rank-biserial r", float(found.RBC))
    scores = pd.concat(
        pd.DataFrame({"person": range(len(column)), "level": place, "y": column.round(_DIGITS)})
        for place, column in enumerate(columns)
    )
    row.statistic_type, row.df1 = "chi-squared", len(columns) - 1
    if within:
        found = pingouin.friedman(scores, "y", "level", "person").iloc[0]
        row.test, row.statistic, row.p = "Friedman test", float(found.Q), float(found.p_unc)
        return row.with_size("Kendall's W", float(found.W))
    found = pingouin.kruskal(scores, "y", "level").iloc[0]
    row.test, row.statistic, row.p = "Kruskal-Wallis test", float(found.H), float(found.p_unc)
    return row.with_size("epsilon squared", row.statistic / (len(scores) - 1))
