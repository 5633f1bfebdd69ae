"""One simulated person's answers to the trials of their own plan."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from realtask.analysis.design.outline import Outline
from realtask.analysis.design.people.calibrate import build_model
from realtask.analysis.design.people.model import (
    RESPONSE_TIME,
    ArmModel,
    Trials,
    draw_answers,
    draw_choices,
    draw_traits,
)
from realtask.analysis.design.people.schedule import standardised

PEOPLE_STREAM, ITEM_STREAM = range(2)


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


@lru_cache(maxsize=65_536)
def item_effect(seed: int, item: str) -> float:
    stream = [ITEM_STREAM, seed % 2**64, zlib.crc32(item.encode())]
    return float(np.random.default_rng(stream).standard_normal())


def play(
    outline: Outline,
    population: str,
    arm: str,
    designs: Sequence[str | None],
    ai_right: Sequence[bool],
    items: Sequence[str],
    seed: int,
    person: int,
) -> Person:
    """The same arguments always give the same person."""
    model = cached_model(OutlineKey(outline), population, arm)
    rng = np.random.default_rng([PEOPLE_STREAM, seed % 2**64, person])
    ease = np.array([[item_effect(seed, item) for item in items]])
    trials = Trials(
        np.array([[model.designs.index(d) if d and model.designs else 0 for d in designs]]),
        np.array([ai_right], bool),
        standardised(ease) if len(set(items)) >= outline.items else ease,
    )
    traits = draw_traits(rng, model, 1)
    measure, trial = np.divmod(np.arange(len(model.measures) * len(items)), len(items))
    answers = draw_answers(rng, model, traits, trials, measure, trial).reshape(-1, len(items))
    correct, first_correct = (answers[:RESPONSE_TIME] > 0).tolist()
    rt_ms, *rated = answers[RESPONSE_TIME:].astype(int).tolist()
    ratings = dict(zip(model.measures[RESPONSE_TIME + 1 :], rated, strict=True))
    for scale, parts in model.scales.items():
        ratings[scale] = np.mean([ratings[part] for part in parts], axis=0).tolist()
    chosen = draw_choices(rng, model, traits, trials)
    choices = {name: model.designs[design[0]] for name, design in chosen.items()}
    attentive = rng.random() >= model.failed_checks
    return Person(correct, first_correct, rt_ms, ratings, choices, attentive)
