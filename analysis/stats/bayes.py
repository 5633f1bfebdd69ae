"""Bayes factors for single contrasts."""

from math import inf, log1p, sqrt

from realtask.analysis.stats.estimates import Estimate

PRIOR_SCALE = 0.707


def bayes_factor(found: Estimate, sd: float) -> float:
    """BF10 of Rouder et al. (2009), with a Cauchy prior on the estimate in units of `sd`.

    It depends on the data only through t, its df, and the prior's width in standard errors. So a
    one-sample test that matches on these serves for any contrast, one over items included.
    """
    import pingouin

    n = found.df + 1
    if n / 2 * log1p(found.t**2 / found.df) > 600:  # Too large for a float.
        return inf
    width = PRIOR_SCALE * sd / found.se
    return float(pingouin.bayesfactor_ttest(found.t, n, paired=True, r=width / sqrt(n)))
