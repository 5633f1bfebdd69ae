"""Counts how often simulated studies give each verdict, and each significant test."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from realtask.analysis.design.cells import Array
from realtask.analysis.design.measures import split_name
from realtask.analysis.design.outline import Outline
from realtask.analysis.design.people.stated import NULL
from realtask.analysis.errors import InputError
from realtask.analysis.power.batch import Batch
from realtask.analysis.power.simulation import Simulation
from realtask.analysis.power.studies import Studies, arm_sizes
from realtask.analysis.power.values import is_modelled
from realtask.analysis.stats.results import OVER_ITEMS

MAX_PEOPLE = 100_000
MAX_STUDIES = 100_000
MAX_SIMULATED_PEOPLE = 200_000_000
CURVE = (1, 1.5, 2.25, 3, 4.5, 6, 9, 12, 18, 24, 36, 48)  # Sizes, in 48ths of the largest.
NESTED = 3  # Samples within this factor of each other share their people.
TEST = ["scope", "measure", "effect", "test", "family"]
VERDICT = ["question", "scope", "answer"]
POWERS = ["power", "power_adjusted", "power_items", "power_items_adjusted"]

Progress = Callable[[int], None]
Counts = tuple[Array, Array, Array]  # [test, POWERS], [outcome], and whether each test has items.


class Power(NamedTuple):
    """A row for each confirmatory test, and for each answer to each question, at each size `n`.

    A test's `power` is over people and `power_items` over people and items; those that end in
    `_adjusted` are after Holm's correction. `se` is the Monte Carlo standard error of `power`.
    """

    tests: pd.DataFrame
    verdicts: pd.DataFrame


def simulate_power(
    outline: Outline,
    population: str,
    recruited: Sequence[int],
    studies: int = 2000,
    seed: int = 0,
    progress: Progress = lambda studies: None,
) -> Power:
    """For each number of people recruited over all arms."""
    check_limits(recruited, studies)
    simulation, recruited = Simulation.of(outline, population), list(dict.fromkeys(recruited))
    planned, counted = simulation.tests, dict[int, list[Counts]]()

    def count(sizes: list[int], whole: Studies) -> list[Counts]:
        found = [_count(simulation, whole.first(arm_sizes(outline, people))) for people in sizes]
        if max(recruited) in sizes:
            progress(len(whole.these[0].kept))
        return found

    # A smaller sample is the first people of a larger, which makes curves smooth. A far smaller
    # one is drawn apart, since many more such studies fit in a batch.
    while left := [people for people in recruited if people not in counted]:
        sizes = [people for people in left if people * NESTED > max(left)]
        batches = simulation.in_batches(partial(count, sizes), sizes, studies, seed)
        counted |= {people: [batch[at] for batch in batches] for at, people in enumerate(sizes)}
    totals = [[np.sum(each, axis=0) for each in zip(*counted[n], strict=True)] for n in recruited]
    hits, given, has_items = (np.concatenate(each) for each in zip(*totals, strict=True))
    tests = pd.DataFrame([{key: getattr(test, key) for key in TEST} for test in planned])
    tests = _at_each(recruited, tests)
    tests["generalises_to"] = np.where(has_items, OVER_ITEMS, "people")
    tests[POWERS] = hits / studies
    is_known = tests["measure"].map(lambda name: is_modelled(outline, split_name(name)[0]))
    tests.loc[~is_known, POWERS] = np.nan
    named = [(one.question, one.scope, one.answer) for one in simulation.outcomes]
    verdicts = _at_each(recruited, pd.DataFrame(named, columns=VERDICT, dtype="str"))
    verdicts["power"] = given / studies
    for frame in (tests, verdicts):
        frame["se"] = (frame["power"] * (1 - frame["power"]) / studies) ** 0.5
    return Power(tests, verdicts)


def _count(simulation: Simulation, studies: Studies) -> Counts:
    evidence = simulation.evidence(Batch(simulation.outline, studies.sampled))
    p = np.concatenate([simulation.p_over_people(studies), simulation.p_over_items(evidence)])
    has_items = np.array([evidence[test.key].over_items for test in simulation.tests])
    hits = (p < simulation.outline.analysis.alpha).sum(axis=1).T
    return hits, simulation.counts(evidence), has_items


def _at_each(recruited: Sequence[int], rows: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([rows.assign(n=people) for people in recruited], ignore_index=True)


def power_at(
    outline: Outline,
    population: str,
    recruited: Sequence[int],
    studies: int = 2000,
    seed: int = 0,
    progress: Progress = lambda studies: None,
) -> pd.DataFrame:
    """The `tests` of `simulate_power`."""
    return simulate_power(outline, population, recruited, studies, seed, progress).tests


def power_curve(
    outline: Outline,
    population: str,
    largest: int = 1600,
    studies: int = 2000,
    seed: int = 0,
    progress: Progress = lambda studies: None,
) -> pd.DataFrame:
    """`power_at` the sizes of `curve_sizes`."""
    return power_at(outline, population, curve_sizes(outline, largest), studies, seed, progress)


def curve_sizes(outline: Outline, largest: int) -> list[int]:
    """A dozen sizes of sample, each of which fills the arms in proportion."""
    block = sum(arm.weight for arm in outline.arms)
    sizes = {block * round(largest * step / CURVE[-1] / block) for step in CURVE[:-1]}
    return [*sorted(size for size in sizes if 2 <= size < largest), largest]


def usual_population(outline: Outline) -> str:
    stated = [name for name in outline.people if name != NULL]
    if not stated:
        raise InputError(
            f"{outline.study} states no effects to detect. Add a [people.NAME] table to the study "
            "file, or give --pilot; --people null checks the rate of false positives."
        )
    return stated[0]


def check_limits(recruited: Sequence[int], studies: int) -> None:
    if not recruited or min(recruited) < 2 or max(recruited) > MAX_PEOPLE:
        raise InputError(f"The number of people must be from 2 to {MAX_PEOPLE:,}.")
    most = min(MAX_STUDIES, MAX_SIMULATED_PEOPLE // max(recruited))
    if not 1 <= studies <= most:
        raise InputError(f"For {max(recruited):,} people, simulate from 1 to {most:,} studies.")
