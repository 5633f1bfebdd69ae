"""Trials for many people at once, resampled from a stock that the study's own scheduler drew."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, cast

import numpy as np

from realtask.analysis.design.outline import ArmOutline, Outline
from realtask.analysis.design.people.conditions import conditions_of, place_among
from realtask.analysis.design.people.model import Flags, Integers
from realtask.analysis.design.people.saved import SavedSchedules
from realtask.analysis.design.scheduler import Scheduled, Scheduler
from realtask.analysis.errors import InputError

DRAWN, FEWEST_OF_A_VARIANT = 256, 16


@dataclass(frozen=True)
class OutlineKey:
    """Lets an outline, which holds lists, be the key of a cache."""

    outline: Outline

    def __hash__(self) -> int:
        return hash(self.outline.hash)


@dataclass(frozen=True)
class Stock:
    """The schedules of one variant, as [trial, schedule], with the stages in their listed order."""

    part: Integers  # [trial]: the block within the stage.
    block: Integers  # [trial]: the block within the study.
    condition: Integers
    ai_right: Flags
    item: Integers
    alike: list[Integers]  # Sets of items that the scheduler draws alike.

    def draw(
        self, rng: np.random.Generator, studies: int, people: int
    ) -> tuple[Integers, Integers, Flags]:
        """Condition, item and AI right, as [trial, study, person]; [trial, 1, 1] if all the same.

        Each person's items are turned within their sets, so no pairing in the stock recurs.
        """
        picked = rng.integers(self.item.shape[1], size=(studies, people))
        items, sizes = np.concatenate(self.alike), np.array(list(map(len, self.alike)))
        place = np.argsort(items)[self.item]
        kind = np.repeat(np.arange(len(sizes)), sizes)[place]
        # Each set is laid out twice, so that a turn needs no remainder.
        twice = np.concatenate([np.tile(each, 2) for each in self.alike])
        start, size = place + (sizes.cumsum() - sizes)[kind], sizes[kind].astype(float)
        turn = (size.take(picked, axis=1) * rng.random(picked.shape)).astype(np.intp)
        condition, ai_right = (
            cast(Any, each[:, :1, None] if (each == each[:, :1]).all() else each.take(picked, 1))
            for each in (self.condition, self.ai_right)
        )
        return condition, twice.take(start.take(picked, axis=1) + turn), ai_right


@dataclass(frozen=True)
class ArmStock:
    variants: list[Stock]
    pools: Flags  # [AI wrong or right, condition, item]: whether the item can be met so.


def scheduler_of(outline: Outline) -> Scheduler:
    if outline.scheduler is None and outline.is_staged:
        raise InputError(
            "Stages and factors cannot be simulated from study.json, which lacks the items. "
            "Give `realtask power` the study file."
        )
    return outline.scheduler or SavedSchedules(outline)


def bank_size(outline: Outline) -> int:
    return len(scheduler_of(outline).kinds)


def stock_of(outline: Outline, arm: ArmOutline) -> ArmStock:
    return _stock_of(OutlineKey(outline), arm.name)


@lru_cache(maxsize=64)
def _stock_of(key: OutlineKey, name: str) -> ArmStock:
    arm = next(arm for arm in key.outline.arms if arm.name == name)
    scheduler = scheduler_of(key.outline)
    count = scheduler.variants(name)
    seeds = range(max(DRAWN // count, FEWEST_OF_A_VARIANT))
    variants = [
        _stock(scheduler, arm, [list(scheduler.trials(name, at, f"{at}/{n}")) for n in seeds])
        for at in range(count)
    ]
    pools = np.zeros((2, len(conditions_of(arm)), len(scheduler.kinds)), bool)
    for stock in variants:
        met = np.zeros_like(pools)
        met[stock.ai_right.astype(int), stock.condition, stock.item] = True
        for items in stock.alike:
            pools[..., items] |= met[..., items].any(axis=-1, keepdims=True)
    return ArmStock(variants, pools)


def _stock(scheduler: Scheduler, arm: ArmOutline, people: list[list[Scheduled]]) -> Stock:
    conditions = conditions_of(arm)
    listed = {stage.name: place for place, stage in enumerate(arm.stages)}
    for trials in people:
        trials.sort(key=lambda trial: listed.get(trial.stage, 0))
    rows = [
        [(place_among(conditions, t.stage, t.levels), t.ai_right, t.item) for t in trials]
        for trials in people
    ]
    condition, ai_right, item = np.ascontiguousarray(np.transpose(rows))
    fixed = {trial.item for trials in people for trial in trials if trial.is_fixed}
    alike: dict[Hashable, list[int]] = {}
    for number, kind in enumerate(scheduler.kinds):
        alike.setdefault((kind, number if number in fixed else None), []).append(number)
    blocks = [(trial.stage, trial.part) for trial in people[0]]
    block = np.array([*map(list(dict.fromkeys(blocks)).index, blocks)])
    part = np.array([part for _, part in blocks])
    return Stock(part, block, condition, ai_right > 0, item, [*map(np.array, alike.values())])
