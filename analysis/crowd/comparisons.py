"""The tests of a crowd study, each as a row of results.csv."""

import numpy as np
import pandas as pd
from scipy import stats

from realtask.analysis.stats.counts import independence
from realtask.analysis.stats.estimates import share_interval
from realtask.analysis.stats.results import Result

_PERMUTATIONS = 9999


def exact_share(scope: str, measure: str, hits: pd.Series, alpha: float) -> Result:
    """A share with its exact interval, and the binomial test against one half."""
    count, n = int(hits.sum()), len(hits)
    row = Result(scope, measure, "share", "exact binomial test", n, role="descriptive")
    if not n:
        return row.cannot("there are none")
    row.estimate, row.statistic, row.statistic_type = count / n, count, "count"
    row.ci_low, row.ci_high = share_interval(count, n, alpha)
    row.p = float(stats.binomtest(count, n).pvalue)
    return row


def _obstacle(first: pd.Series, second: pd.Series) -> str:
    if min(len(first), len(second)) < 2:
        return "a group has fewer than two values"
    return "the values do not vary" if len({*first, *second}) < 2 else ""


def mann_whitney(
    scope: str, measure: str, effect: str, first: pd.Series, second: pd.Series
) -> Result:
    row = Result(scope, measure, effect, "Mann-Whitney test", len(first) + len(second))
    if obstacle := _obstacle(first, second):
        return row.cannot(obstacle)
    found = stats.mannwhitneyu(first.astype(float), second.astype(float))
    row.statistic, row.statistic_type, row.p = float(found.statistic), "U", float(found.pvalue)
    row.estimate, row.contrast = float(first.mean() - second.mean()), "difference of means"
    return row.with_size("rank-biserial r", 2 * row.statistic / (len(first) * len(second)) - 1)


def fisher(scope: str, measure: str, effect: str, first: pd.Series, second: pd.Series) -> Result:
    """For values of 0 or 1."""
    row = Result(scope, measure, effect, "Fisher's exact test", len(first) + len(second))
    if obstacle := _obstacle(first, second):
        return row.cannot(obstacle)
    found = stats.fisher_exact([[g.sum(), len(g) - g.sum()] for g in (first, second)])
    row.p = float(found.pvalue)
    row.estimate, row.contrast = float(first.mean() - second.mean()), "difference of shares"
    return row.with_size("odds ratio", float(found.statistic))


def chi_squared(
    scope: str, measure: str, effect: str, first: pd.Series, second: pd.Series
) -> Result:
    if obstacle := _obstacle(first, second):
        n = len(first) + len(second)
        return Result(scope, measure, effect, "chi-squared test", n).cannot(obstacle)
    counts = pd.DataFrame([first.value_counts(), second.value_counts()]).fillna(0).astype(int)
    return independence(scope, measure, effect, counts.sort_index(axis=1))


def spearman(scope: str, measure: str, effect: str, first: pd.Series, second: pd.Series) -> Result:
    """With a permutation p, as there are few tasks."""
    row = Result(scope, measure, effect, "Spearman's correlation", len(first))
    if len(first) < 4 or min(first.nunique(), second.nunique()) < 2:
        return row.cannot("it needs four tasks that differ")
    method = stats.PermutationMethod(n_resamples=_PERMUTATIONS, rng=np.random.default_rng(0))
    found = stats.pearsonr(first.rank(), second.rank(), method=method)
    row.estimate, row.p = float(found.statistic), float(found.pvalue)
    return row.with_size("r", row.estimate)
