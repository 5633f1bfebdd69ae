"""Fisher's randomisation test for paired scores."""

import numpy as np

from realtask.analysis.design.cells import Array

EXACT_UP_TO = 36
RESAMPLES = 99_999
_SEED = 2025  # The same data always give the same report.


def randomisation_p(differences: Array) -> float:
    """The two-sided p of the mean difference, over ways of swapping each person's two scores.

    Up to `EXACT_UP_TO` people every way is counted, by pairing the sums of the two halves of the
    sample (Horowitz and Sahni, 1974). Past that, ways are drawn at random and the observed one is
    counted among them (Phipson and Smyth, 2010).
    """
    # Sums that differ only by rounding are ties, as they often are for ratings and shares.
    extreme = abs(differences.sum()) - 1e-12 * np.abs(differences).sum()
    if extreme <= 0:
        return 1.0
    if len(differences) <= EXACT_UP_TO:
        first, second = (np.sort(_signed_sums(half)) for half in np.array_split(differences, 2))
        as_low = np.searchsorted(first, -extreme - second, "right").sum()
        return float(2 * as_low / 2 ** len(differences))
    rng, sums = np.random.default_rng(_SEED), np.zeros(RESAMPLES)
    for start in range(0, len(differences), 12):  # One draw settles the signs of twelve people.
        sums += rng.choice(_signed_sums(differences[start : start + 12]), RESAMPLES)
    return float((1 + (np.abs(sums) >= extreme).sum()) / (1 + RESAMPLES))


def _signed_sums(values: Array) -> Array:
    sums = np.zeros(1)
    for value in values:
        sums = np.concatenate([sums - value, sums + value])
    return sums
