"""Pearson's test on a table of counts, and attrition by arm."""

import numpy as np
import pandas as pd
from scipy import stats

from realtask.analysis.design.sample import SIMULATED, UNLISTED, Sample
from realtask.analysis.stats.results import Result

RANDOM_TABLES = 9999


def independence(scope: str, measure: str, effect: str, counts: pd.DataFrame) -> Result:
    """The chi-squared test, with a Monte Carlo p if any expected count is under five."""
    row = Result(scope, measure, effect, "chi-squared test", int(counts.to_numpy().sum()))
    found = stats.chi2_contingency(counts, correction=False)
    row.statistic, row.df1, row.p = float(found.statistic), found.dof, float(found.pvalue)
    row.statistic_type = "chi-squared"
    if found.expected_freq.min() < 5:
        method = stats.MonteCarloMethod(n_resamples=RANDOM_TABLES, rng=np.random.default_rng(0))
        row.p = float(stats.chi2_contingency(counts, correction=False, method=method).pvalue)
        row.remark("The p is from random tables, as some counts are small.")
    return row.with_size("w", (row.statistic / row.n) ** 0.5)


def no_longer_answering(sample: Sample) -> pd.Series:
    """Those who finished or were lost. Someone whom the study screened out was not lost."""
    return ~sample.people.left_out.isin(["in progress", "screened out", SIMULATED, UNLISTED])


def attrition(sample: Sample) -> Result | None:
    """Whether arms lose people at different rates, among those who are no longer answering."""
    people = sample.people[no_longer_answering(sample)]
    counts = pd.crosstab(people.arm, people.left_out == "")
    if min(counts.shape) < 2:
        return None
    row = independence(" vs ".join(counts.index), "attrition", "arm", counts)
    row.role = "check"
    return row
