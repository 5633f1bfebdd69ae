"""One simulated person's answers to the trials of their own plan."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from realtask.analysis.design.outline import Outline
from realtask.analysis.design.people.calibrate import build_model
from realtask.analysis.design.people.items import draw_ease, draw_suits, pool_means, stream
from realtask.analysis.design.people.model import (
    RESPONSE_TIME,
    SUITS,
    ArmModel,
    Floats,
    Trials,
    draw_choices,
    draw_latent,
    draw_traits,
    rounded,
)

Pools = tuple[tuple[str, ...], tuple[str, ...]]  # The items on which the AI can be wrong, or right.


@dataclass(frozen=True)
class Person:
    """Lists have one entry for each scored trial."""

    correct: list[bool]  # Gave the AI's decision in the proxy task, the truth otherwise.
    first_correct: list[bool]
    rt_ms: list[int]
    ratings: dict[str, list[float]]  # Whole numbers, except for a scale's score.
    choices: dict[str, str]
    attentive: bool


@dataclass(frozen=True)
class OutlineKey:
    """Lets an outline, which holds lists, be the key of a cache."""

    outline: Outline

    def __hash__(self) -> int:
        return hash(self.outline.hash)


@lru_cache(maxsize=64)
def cached_model(key: OutlineKey, population: str, arm: str) -> ArmModel:
    return build_model(key.outline, population, arm)


@dataclass(frozen=True)
class Bank:
    """The effects of one run's items. They cancel, so the stated means hold for these items."""

    place: dict[str, int]
    ease: Floats  # [item]
    suits: dict[int, Floats]  # By measure: [AI wrong or right, design, item].


@lru_cache(maxsize=64)
def cached_bank(key: OutlineKey, population: str, arm_name: str, pools: Pools, seed: int) -> Bank:
    model = cached_model(key, population, arm_name)
    arm = next(arm for arm in key.outline.arms if arm.name == arm_name)
    place = {item: at for at, item in enumerate(sorted({*pools[0], *pools[1]}))}
    places = [[place[item] for item in pool] for pool in pools]
    suits = {}
    for row in np.flatnonzero(model.spread[SUITS].any(axis=1)).tolist():
        drawn = np.concatenate(
            [
                draw_suits([seed], 1, len(place), arm, design, model.measures[row])
                for design in model.designs or [""]
            ]
        )
        suits[row] = drawn - pool_means(drawn, places)[..., None]
    return Bank(place, draw_ease([seed], 1, len(place))[0], suits)


def play(
    outline: Outline,
    population: str,
    arm: str,
    designs: Sequence[str | None],
    ai_right: Sequence[bool],
    items: Sequence[str],
    seed: int,
    person: int,
    pools: Pools | None = None,
) -> Person:
    """The same arguments always give the same person. Without `pools`, the bank is `items`."""
    key, own = OutlineKey(outline), tuple(sorted(items))
    model = cached_model(key, population, arm)
    bank = cached_bank(key, population, arm, pools or (own, own), seed)
    design, state, item = np.array(
        [
            [model.designs.index(name) if name and model.designs else 0 for name in designs],
            ai_right,
            [bank.place[name] for name in items],
        ]
    )[..., None, None]
    suits = {row: effects[state, design, item] for row, effects in bank.suits.items()}
    trials = Trials(design, state > 0, bank.ease[item], suits)
    rng = stream([seed, person], "person")
    traits = draw_traits(rng, model, 1, 1)
    asked = dict.fromkeys(range(len(model.measures)), np.arange(len(items)))
    latents = draw_latent(rng, model, traits, trials, asked)
    answers = np.array([rounded(model, row, latent).ravel() for row, latent in latents.items()])
    correct, first_correct = (answers[:RESPONSE_TIME] > 0).tolist()
    rt_ms, *rated = answers[RESPONSE_TIME:].astype(int).tolist()
    ratings = dict(zip(model.measures[RESPONSE_TIME + 1 :], rated, strict=True))
    for scale, parts in model.scales.items():
        ratings[scale] = np.mean([ratings[part] for part in parts], axis=0).tolist()
    chosen = draw_choices(rng, model, traits, design)
    choices = {name: model.designs[place.item()] for name, place in chosen.items()}
    attentive = rng.random() >= model.failed_checks
    return Person(correct, first_correct, rt_ms, ratings, choices, attentive)
