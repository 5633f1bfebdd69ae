"""Counts how often each planned test is significant over simulated studies."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri
from threadpoolctl import threadpool_limits

from realtask.analysis.design.outline import Outline
from realtask.analysis.design.people import build_model
from realtask.analysis.design.people.model import ArmModel, Floats
from realtask.analysis.design.people.stated import NULL, find_population
from realtask.analysis.design.planned import PlannedTest, planned_tests, run_test
from realtask.analysis.errors import InputError
from realtask.analysis.power.studies import (
    ArmScores,
    arm_sizes,
    excluded_share,
    group_scores,
    scores_used,
    simulate_arm,
)
from realtask.analysis.stats.anova import holm

MAX_PEOPLE = 100_000
MAX_STUDIES = 100_000
MAX_SIMULATED_PEOPLE = 200_000_000
TRIALS_AT_ONCE = 2_400_000  # Bounds the memory. With fewer, the calls to the tests dominate.
LEAST_TRIALS = 24  # A person's traits and scores take about as much room as this many.
CURVE = (1, 1.5, 2.25, 3, 4.5, 6, 9, 12, 18, 24, 36, 48)  # Sizes, in 48ths of the largest.
TEST = ["scope", "measure", "effect", "test", "family"]

Progress = Callable[[int], None]


@dataclass(frozen=True)
class Simulation:
    outline: Outline
    tests: list[PlannedTest]
    models: dict[str, ArmModel]

    @classmethod
    def of(cls, outline: Outline, population: str) -> "Simulation":
        models = {arm.name: build_model(outline, population, arm.name) for arm in outline.arms}
        tests = planned_tests(outline)
        if not tests:
            raise InputError(
                f"{outline.study} plans no test, because it compares no designs or arms. "
                "Add a second design or arm."
            )
        return cls(outline, tests, models)

    def draw(
        self, rng: np.random.Generator, studies: int, sizes: dict[str, int]
    ) -> dict[str, ArmScores]:
        drawn = {}
        for arm in self.outline.arms:
            tests = [t for t in self.tests if any(arm.name in group.arms for group in t.groups)]
            names = [name for test in tests for name in scores_used(test)]
            shape = (studies, max(sizes[arm.name], 1))
            drawn[arm.name] = simulate_arm(
                rng, self.outline, arm, self.models[arm.name], names, shape
            )
        return drawn

    def p_values(self, arms: dict[str, ArmScores], sizes: dict[str, int]) -> Floats:
        """[study, test]; NaN where a study's data cannot support the test."""
        outcomes = [
            run_test(test.test, [group_scores(test, group, arms, sizes) for group in test.groups])
            for test in self.tests
        ]
        return np.stack([outcome.p for outcome in outcomes], axis=-1)

    def significant(self, p: Floats) -> Floats:
        """How many studies each test was significant in: alone, and after Holm's correction."""
        adjusted = np.empty_like(p)
        for family in {test.family for test in self.tests}:
            members = [test.family == family for test in self.tests]
            adjusted[:, members] = holm(p[:, members])
        return np.asarray((np.stack([p, adjusted]) < self.outline.analysis.alpha).sum(axis=1))


def power_at(
    outline: Outline,
    population: str,
    recruited: Sequence[int],
    studies: int = 2000,
    seed: int = 0,
    progress: Progress = lambda studies: None,
) -> pd.DataFrame:
    """A row for each planned test and each number of people recruited over all arms.

    `power` is the test's own, with its Monte Carlo standard error `se`; `power_adjusted` is after
    Holm's correction. A smaller sample is the first people of a larger, so curves are smooth.
    """
    check_limits(recruited, studies)
    simulation = Simulation.of(outline, population)
    samples = [arm_sizes(outline, people) for people in recruited]
    largest = {arm: max(sizes[arm] for sizes in samples) for arm in samples[0]}
    trials = max(outline.blocks * outline.trials_per_block, LEAST_TRIALS)
    at_once = max(TRIALS_AT_ONCE // (trials * max(recruited)), 1)
    batches = [min(at_once, studies - done) for done in range(0, studies, at_once)]

    def count(batch: int) -> Floats:
        arms = simulation.draw(
            np.random.default_rng([seed % 2**64, batch]), batches[batch], largest
        )
        hits = [simulation.significant(simulation.p_values(arms, sizes)) for sizes in samples]
        progress(batches[batch])
        return np.array(hits)

    # BLAS's own threads would spin on the cores that the batches need.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as threads:
        shares = np.sum(list(threads.map(count, range(len(batches)))), axis=0) / studies
    rows = [
        {key: getattr(test, key) for key in TEST}
        | {"n": people, "power": alone, "power_adjusted": adjusted}
        | {"se": (alone * (1 - alone) / studies) ** 0.5}
        for people, share in zip(recruited, shares, strict=True)
        for test, alone, adjusted in zip(simulation.tests, *share, strict=True)
    ]
    return pd.DataFrame(rows)


def usual_population(outline: Outline) -> str:
    stated = [name for name in outline.people if name != NULL]
    if not stated:
        raise InputError(
            f"{outline.study} states no effects to detect. Add a [people.NAME] table to the study "
            "file, or give --pilot; --people null checks the rate of false positives."
        )
    return stated[0]


def assumptions(outline: Outline, population: str) -> list[str]:
    """What a reader of the power figures needs to know."""
    notes = []
    if share := excluded_share(outline, find_population(outline, population).failed_checks):
        notes.append(f"{share:.0%} of people are expected to be excluded.")
    if population == NULL:
        notes.append("This population has no effects, so each power is a rate of false positives.")
    if outline.answer_type == "numeric":
        notes.append("Power for abs_error is that for the share of near answers.")
    return notes


def check_limits(recruited: Sequence[int], studies: int) -> None:
    if not recruited or min(recruited) < 2 or max(recruited) > MAX_PEOPLE:
        raise InputError(f"The number of people must be from 2 to {MAX_PEOPLE:,}.")
    most = min(MAX_STUDIES, MAX_SIMULATED_PEOPLE // max(recruited))
    if not 1 <= studies <= most:
        raise InputError(f"For {max(recruited):,} people, simulate from 1 to {most:,} studies.")


def power_curve(
    outline: Outline,
    population: str,
    largest: int = 1600,
    studies: int = 2000,
    seed: int = 0,
    progress: Progress = lambda studies: None,
) -> pd.DataFrame:
    """`power_at` a dozen sample sizes, each of which fills the arms in proportion."""
    block = sum(arm.weight for arm in outline.arms)
    sizes = {block * round(largest * step / CURVE[-1] / block) for step in CURVE[:-1]}
    recruited = [*sorted(size for size in sizes if 2 <= size < largest), largest]
    return power_at(outline, population, recruited, studies, seed, progress)


def samples_needed(curve: pd.DataFrame, target: float = 0.8) -> pd.DataFrame:
    """For each test, the people to recruit for `target` power: missing if beyond the curve."""
    if not 0 < target < 1:
        raise InputError("The target power must lie between 0 and 1, such as 0.8.")
    rows = [
        dict(zip(TEST, test, strict=True))
        | {
            "n_needed": crossing(points["n"].to_numpy(), points["power"].to_numpy(), target),
            "n_needed_adjusted": crossing(
                points["n"].to_numpy(), points["power_adjusted"].to_numpy(), target
            ),
        }
        for test, points in curve.groupby(TEST, sort=False)
    ]
    return pd.DataFrame(rows).astype({"n_needed": "Int64", "n_needed_adjusted": "Int64"})


def crossing(people: Floats, power: Floats, target: float) -> int | None:
    """Interpolates where the probit of power is close to linear: against the root of n."""
    short = np.flatnonzero(power < target)
    if not len(short):
        return int(people[0])
    if short[-1] == len(power) - 1:
        return None
    around = slice(short[-1], short[-1] + 2)
    probit = ndtri(power[around].clip(1e-4, 1 - 1e-4))
    return int(np.ceil(np.interp(ndtri(target), probit, np.sqrt(people[around])) ** 2 - 1e-6))
