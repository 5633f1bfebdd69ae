"""Simulates many whole studies at once, down to each answer."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from realtask.analysis.design.measures import rating_name
from realtask.analysis.design.outline import ArmOutline, Outline
from realtask.analysis.design.people.items import draw_ease, draw_suits, pool_means, stream
from realtask.analysis.design.people.model import (
    RESPONSE_TIME,
    RIGHT,
    SUITS,
    WRONG,
    ArmModel,
    Flags,
    Floats,
    Integers,
    Trials,
    draw_choices,
    draw_latent,
    draw_traits,
    rounded,
)
from realtask.analysis.design.people.schedule import asked_on, draw_schedule, orders_of, pools_of
from realtask.analysis.design.tests import CHOICE


@dataclass(frozen=True)
class Answers:
    trial: Integers  # The trial after which each question is asked.
    value: Floats  # [question, study, person]


@dataclass(frozen=True, eq=False)
class Cohort:
    """The people of one arm who meet the designs in one order. Arrays end in [study, person]."""

    arm: ArmOutline
    turn: int  # People fill an arm's orders in turn.
    design: Sequence[str | None]  # Of each trial.
    kept: Flags  # Not excluded.
    item: Integers  # [trial, ...], counted on from one study's bank to the next.
    ai_right: Flags  # [trial, ...]
    answers: Mapping[str, Answers]

    def first(self, people: int) -> "Cohort":
        """Those who are among the first `people` of the arm."""
        size = len(range(self.turn, people, max(len(self.arm.orders), 1)))
        return replace(
            self,
            kept=self.kept[:, :size],
            item=self.item[..., :size],
            ai_right=self.ai_right[..., :size],
            answers={k: Answers(a.trial, a.value[..., :size]) for k, a in self.answers.items()},
        )


@dataclass(frozen=True)
class Studies:
    """The same simulated people under two readings of the stated means.

    In `these` the means are those of the study's own items, as a test over people takes them to
    be. In `sampled` they are those of all such items, of which each study draws a bank.
    """

    these: list[Cohort]
    sampled: list[Cohort]

    def first(self, sizes: Mapping[str, int]) -> "Studies":
        sides = (self.these, self.sampled)
        return Studies(*([one.first(sizes[one.arm.name]) for one in side] for side in sides))


def arm_sizes(outline: Outline, people: int) -> dict[str, int]:
    """People shared out by weight, as permuted blocks do, with the largest remainders filled."""
    weights = np.array([arm.weight for arm in outline.arms])
    sizes, remainders = np.divmod(people * weights, weights.sum())
    sizes[np.argsort(-remainders, kind="stable")[: people - sizes.sum()]] += 1
    return {arm.name: int(size) for arm, size in zip(outline.arms, sizes, strict=True)}


def excluded_share(outline: Outline, failed_checks: float) -> float:
    return failed_checks if outline.attention_checks and outline.exclusion_rules else 0.0


def bank_size(outline: Outline) -> int:
    return pools_of(outline)[RIGHT].stop


def answered_in(model: ArmModel) -> dict[str, str]:
    """The model's name for each answer, by the name that the analysis gives it."""
    of_trials, rated = np.split(np.array(model.measures), [RESPONSE_TIME + 1])
    names = {name: name for name in of_trials.tolist()}
    return names | {rating_name(name): name for name in [*rated.tolist(), *model.scales]}


def draw_studies(
    outline: Outline,
    models: Mapping[str, ArmModel],
    wanted: Collection[str],
    sizes: Mapping[str, int],
    studies: int,
    seed: Sequence[int],
) -> Studies:
    """The final choices and the `wanted` answers, of `sizes` people by arm in each study."""
    these, sampled = [], []
    for arm in outline.arms:
        orders = orders_of(outline, arm)
        for turn in range(len(orders)):
            shape = (studies, max(len(range(turn, sizes[arm.name], len(orders))), 1))
            one, other = _draw_cohort(outline, arm, models[arm.name], turn, wanted, shape, seed)
            these.append(one)
            sampled.append(other)
    return Studies(these, sampled).first(sizes)


def _draw_cohort(
    outline: Outline,
    arm: ArmOutline,
    model: ArmModel,
    turn: int,
    wanted: Collection[str],
    shape: tuple[int, int],
    seed: Sequence[int],
) -> tuple[Cohort, Cohort]:
    rng, design = stream(seed, arm.name, str(turn)), orders_of(outline, arm)[turn]
    names: Sequence[str | None] = model.designs or (None,)
    bank = (shape[0], bank_size(outline))
    rows = {
        name: [model.measures.index(item) for item in model.scales.get(own, [own])]
        for name, own in answered_in(model).items()
        if name in wanted
    }
    asked = {r: asked_on(outline, arm, model.measures[r]) for own in rows.values() for r in own}
    item, ai_right = draw_schedule(rng, outline, *shape)
    item += bank[1] * np.arange(bank[0])[:, None]
    banks = {
        row: np.stack([draw_suits(seed, *bank, arm, name, model.measures[row]) for name in names])
        for row in asked
        if model.spread[SUITS, row].any()
    }
    place = item + design[:, None, None] * np.prod(bank)
    suits = {row: effects.take(place) for row, effects in banks.items()}
    trials = Trials(design[:, None, None], ai_right, draw_ease(seed, *bank).take(item), suits)
    traits = draw_traits(rng, model, *shape)
    latents = draw_latent(rng, model, traits, trials, asked)

    sampled = {row: rounded(model, row, latent) for row, latent in latents.items()}
    these = dict(sampled)
    for row, effects in banks.items():
        luck = pool_means(effects, pools_of(outline))[:, design, :, None]
        luck *= model.spread[SUITS, row, :, None, None, None]
        latents[row] -= np.where(ai_right, luck[RIGHT], luck[WRONG])
        these[row] = rounded(model, row, latents[row])

    met, starts = np.unique(design, return_index=True)
    choices = {
        CHOICE + name: Answers(starts, (chosen == met[:, None, None]).astype(np.float32))
        for name, chosen in draw_choices(rng, model, traits, design).items()
    }
    kept = rng.random(shape) >= excluded_share(outline, model.failed_checks)

    def cohort(values: Mapping[int, Floats]) -> Cohort:
        answers = {
            name: Answers(asked[own[0]], _mean([values[row] for row in own]))
            for name, own in rows.items()
        }
        shown = [names[at] for at in design]
        return Cohort(arm, turn, shown, kept, item, ai_right, answers | choices)

    return cohort(these), cohort(sampled)


def _mean(items: Sequence[Floats]) -> Floats:
    return items[0] if len(items) == 1 else np.mean(items, axis=0, dtype=np.float64)
