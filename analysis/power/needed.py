"""The people, and the items, that each verdict and test needs for a target power."""

from bisect import bisect_left
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import ndtri

from realtask.analysis.design.cells import Array
from realtask.analysis.design.outline import Outline
from realtask.analysis.design.people.stock import bank_size
from realtask.analysis.errors import InputError
from realtask.analysis.power.estimate import MAX_PEOPLE, POWERS, TEST, VERDICT, Power
from realtask.analysis.power.projection import Projection
from realtask.analysis.power.simulation import Simulation
from realtask.analysis.stats.results import OVER_ITEMS
from realtask.analysis.verdicts.answers import CANNOT_TELL, CONFOUNDED

MORE_PEOPLE = (1, 2, 4, 16)  # Times the largest sample on the curve.
MORE_ITEMS = (1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 12, 16, 20, 25, 32)  # Times the bank.
FEWEST_STUDIES, MOST_STUDIES = 100, 600


def samples_needed(curve: pd.DataFrame, target: float = 0.8) -> pd.DataFrame:
    """For each test or verdict, the people to recruit for `target` power: missing if off the curve.

    `n_needed` answers to the column `power`, `n_needed_adjusted` to `power_adjusted`, and so on.
    """
    if not 0 < target < 1:
        raise InputError("The target power must lie between 0 and 1, such as 0.8.")
    keys = VERDICT if "answer" in curve else TEST
    columns = {name.replace("power", "n_needed"): name for name in POWERS if name in curve}
    rows = [
        (
            *key,
            *(crossing(own["n"].to_numpy(), own[c].to_numpy(), target) for c in columns.values()),
        )
        for key, own in curve.groupby(keys, sort=False)
    ]
    kinds = dict.fromkeys(keys, "str") | dict.fromkeys(columns, "Int64")
    return pd.DataFrame(rows, columns=list(kinds)).astype(kinds)


def crossing(people: Array, power: Array, target: float) -> int | None:
    """Where power last rises past the target. An answer may give way to a firmer one after that.

    It interpolates where the probit of power is close to linear: against the root of n.
    """
    if not len(reached := np.flatnonzero(power >= target)):
        return None
    if not len(short := np.flatnonzero(power[: reached[-1]] < target)):
        return int(people[0])
    around = slice(short[-1], short[-1] + 2)
    probit = ndtri(power[around].clip(1e-4, 1 - 1e-4))
    return int(np.ceil(np.interp(ndtri(target), probit, np.sqrt(people[around])) ** 2 - 1e-6))


def with_needs(
    outline: Outline,
    population: str,
    curve: Power,
    target: float = 0.8,
    studies: int = MOST_STUDIES,
    seed: int = 0,
) -> Power:
    """The curve's last point, with the columns of `samples_needed`.

    Where the target lies off the curve, `power_limit` is the most that any sample gives with these
    items. If that is too little, `items_needed` reach it with `n_with_items` people, if any do.
    For a test, these are over people and items, after Holm's correction.
    """
    largest = int(curve.tests["n"].max())
    tests, verdicts = (f[f["n"] == largest].merge(samples_needed(f, target)) for f in curve)
    is_answer = ~verdicts["answer"].isin([CANNOT_TELL, CONFOUNDED])
    verdicts["n_needed"] = verdicts["n_needed"].where(is_answer)
    has_items = (tests["generalises_to"] == OVER_ITEMS) & tests["power"].notna()
    is_short = np.concatenate(
        [
            has_items & tests["n_needed_items_adjusted"].isna(),
            is_answer & verdicts["n_needed"].isna(),
        ]
    )
    studies = min(max(studies, FEWEST_STUDIES), MOST_STUDIES)
    found = _beyond(Simulation.of(outline, population), is_short, largest, target, studies, seed)
    seen = [
        curve.tests.groupby(TEST, sort=False)[POWERS[-1]].max(),
        curve.verdicts.groupby(VERDICT, sort=False)["power"].max(),
    ]
    found["power_limit"] = np.maximum(found["power_limit"], np.concatenate(seen))
    of_verdicts = found[len(tests) :].reset_index(drop=True)
    return Power(tests.join(found), verdicts.join(of_verdicts))


def _beyond(
    simulation: Simulation, is_short: Array, largest: int, target: float, studies: int, seed: int
) -> pd.DataFrame:
    """A row for each test, then for each outcome."""
    limit, items, people = np.full((3, len(is_short)), np.nan)
    if is_short.any() and (projection := Projection.of(simulation, studies, seed)):

        @cache
        def power(people: int, times: float) -> Array:
            evidence = simulation.evidence(replace(projection, people=people, times=times))
            hits = simulation.p_over_items(evidence)[1] < simulation.outline.analysis.alpha
            counts: Array = np.concatenate([hits.sum(axis=0), simulation.counts(evidence)])
            return counts / studies

        # Beyond this, the error in the simulated means would itself pass for an effect.
        most = max(min(MAX_PEOPLE, projection.simulated * studies // 5), largest)
        sizes = sorted({most, *(min(largest * times, most) for times in MORE_PEOPLE)})
        limit = np.where(is_short, np.max([power(size, 1) for size in sizes], axis=0), np.nan)

        def fewest_items(row: int, size: int) -> int:
            enough = bisect_left(MORE_ITEMS[:-1], target, key=lambda times: power(size, times)[row])
            return round(MORE_ITEMS[enough] * bank_size(simulation.outline))

        for row in np.flatnonzero(limit < target).tolist():
            if size := next((n for n in sizes if power(n, MORE_ITEMS[-1])[row] >= target), None):
                items[row], people[row] = fewest_items(row, size), size
    counts = pd.DataFrame({"items_needed": items, "n_with_items": people}).astype("Int64")
    return pd.DataFrame({"power_limit": limit}).join(counts)
