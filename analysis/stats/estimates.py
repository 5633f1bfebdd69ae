"""Estimates with intervals. Scores are arrays over the same people, NaN where one has none."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isfinite, nan, sqrt

import numpy as np
from scipy import special

from realtask.analysis.design.cells import Array

# A weight, and the scores whose mean it multiplies.
Term = tuple[float, Array]


@dataclass(frozen=True)
class Estimate:
    """A value whose error follows Student's t. `se` is NaN if the data cannot give one."""

    value: float = nan
    se: float = nan
    df: float = nan
    n: int = 0

    @property
    def t(self) -> float:
        return self.value / self.se

    @property
    def p(self) -> float:
        return float(2 * special.stdtr(self.df, -abs(self.t)))

    def interval(self, alpha: float) -> tuple[float, float]:
        margin = float(special.stdtrit(self.df, 1 - alpha / 2)) * self.se
        return self.value - margin, self.value + margin

    def times(self, factor: float) -> "Estimate":
        return Estimate(self.value * factor, self.se * abs(factor), self.df, self.n)


def complete(scores: Array) -> Array:
    """Blanks everyone who lacks any of the levels."""
    return np.where(np.isnan(scores).any(axis=1, keepdims=True), np.nan, scores)


def present(scores: Array) -> Array:
    return np.asarray(~np.isnan(scores).any(axis=1))


def mean(scores: Array) -> Estimate:
    return contrast([(1, scores)])


def contrast(terms: Sequence[Term]) -> Estimate:
    """A weighted sum of means, with people as the unit whichever terms they share.

    This is the paired t for terms on the same people and Welch's t for separate groups. The degrees
    of freedom are Satterthwaite's (1946).
    """
    value, size, enough = 0.0, 0.0, True
    influence = np.zeros(len(terms[0][1]))
    stratum = np.zeros(len(influence), dtype=np.int64)
    for weight, scores in terms:
        present = ~np.isnan(scores)
        if not present.any():
            return Estimate()
        known = scores[present]
        value += weight * known.mean()
        size += np.abs(known).mean()
        enough &= len(known) > 1
        influence[present] += weight * (known - known.mean()) / len(known)
        stratum = 2 * stratum + present
        if stratum.max() > 2**60:
            stratum = np.unique(stratum, return_inverse=True)[1] + (stratum.min() > 0)
    used = stratum > 0
    _, codes, counts = np.unique(stratum[used], return_inverse=True, return_counts=True)
    df = np.maximum(counts - 1, 1)
    variances = np.bincount(codes, influence[used] ** 2) * counts / df
    se = sqrt(variances.sum())
    value = float(value) if abs(value) > 1e-12 * size else 0.0
    if not enough or se <= 1e-12 * size:
        return Estimate(value, n=int(used.sum()))
    return Estimate(value, se, float(se**4 / (variances**2 / df).sum()), int(used.sum()))


def spread(columns: Sequence[Array]) -> float:
    """The SD of people's scores: the root of the columns' mean variance. NaN if there is none."""
    known = [column[~np.isnan(column)] for column in columns]
    if any(len(values) < 2 for values in known):
        return nan
    sd = sqrt(np.mean([values.var(ddof=1) for values in known]))
    return sd if sd > 1e-12 * max(np.abs(values).max() for values in known) else nan


def standardised(estimate: Estimate, sd: float, alpha: float) -> tuple[float, float, float]:
    """Cohen's d and its interval, from the noncentral t (Steiger and Fouladi, 1997)."""
    if not isfinite(estimate.t):
        return nan, nan, nan
    limits = special.nctdtrinc(estimate.df, [1 - alpha / 2, alpha / 2], estimate.t)
    low, high = limits * estimate.se / sd
    return estimate.value / sd, float(low), float(high)


def eta_squared_interval(f: float, df1: float, df2: float, alpha: float) -> tuple[float, float]:
    """The interval of partial eta squared, from the noncentral F (Smithson, 2001)."""
    if not isfinite(f):
        return nan, nan
    levels = np.array([1 - alpha / 2, alpha / 2])
    limits = special.ncfdtrinc(df1, df2, levels, f)
    limits[special.fdtr(df1, df2, f) <= levels] = 0
    low, high = limits / (limits + df1 + df2 + 1)
    return float(low), float(high)


def share_interval(successes: int, n: int, alpha: float) -> tuple[float, float]:
    """The exact interval of Clopper and Pearson (1934)."""
    from statsmodels.stats.proportion import proportion_confint

    low, high = proportion_confint(successes, n, alpha, method="beta") if n else (nan, nan)
    return float(low), float(high)


def cronbach_alpha(items: Array, alpha: float) -> tuple[float, float, float, int]:
    """Cronbach's alpha of [people, items], Feldt's (1965) interval, and the complete people."""
    import pandas as pd
    import pingouin

    whole = items[present(items)]
    n, k = whole.shape
    if n < 3 or k < 2 or not isfinite(spread([whole.sum(axis=1)])):
        return nan, nan, nan, n
    value, (low, high) = pingouin.cronbach_alpha(pd.DataFrame(whole), ci=1 - alpha)
    return float(value), float(low), float(high), n
