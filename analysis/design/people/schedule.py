"""The trials of a study as designed, drawn for many people at once."""

import numpy as np

from realtask.analysis.design.outline import ArmOutline, Outline
from realtask.analysis.design.people.model import Flags, Floats, Integers, Trials

SUFFIXES = {"_ai_wrong": (0,), "_ai_right": (1,), "": (0, 1)}
LARGE_BANK = 4  # Items for each trial.


def designs_of(arm: ArmOutline) -> list[str]:
    return list(dict.fromkeys(design for order in arm.orders for design in order))


def split_name(name: str, measures: list[str]) -> tuple[str, tuple[int, ...]]:
    """`trust_ai_wrong` as `trust`, and which of the AI's wrong and right trials it covers."""
    if name not in measures:
        for suffix, states in SUFFIXES.items():
            if name.endswith(suffix):
                return name.removesuffix(suffix), states
    return name, SUFFIXES[""]


def asked_on(outline: Outline, arm: ArmOutline, measure: str) -> Integers:
    """The trials, counted from 0, after which a measure is taken."""
    every = np.arange(outline.blocks * outline.trials_per_block)
    for rating in arm.ratings:
        if measure == rating.measure or measure in rating.items:
            return np.array(rating.positions) - 1 if rating.positions else every[-1:]
    return every


def error_chances(outline: Outline) -> Floats:
    """The chance that the AI is wrong on each trial."""
    if outline.error_positions:
        positions = np.arange(outline.blocks * outline.trials_per_block) + 1
        return np.isin(positions, outline.error_positions).astype(float)
    counts = outline.errors_per_block or [0] * outline.blocks
    return np.repeat(np.divide(counts, outline.trials_per_block), outline.trials_per_block)


def standardised(effects: Floats) -> Floats:
    """A bank's item effects with mean 0 and SD 1, so that no bank shifts the stated means."""
    centred: Floats = effects - effects.mean(axis=-1, keepdims=True)
    return centred / centred.std(axis=-1, keepdims=True) if effects.shape[-1] > 1 else centred


def draw_errors(rng: np.random.Generator, outline: Outline, people: int) -> Flags:
    chances = error_chances(outline)
    if outline.error_positions:
        return np.broadcast_to(chances > 0, (people, len(chances)))
    size = outline.trials_per_block
    ranks = rng.random((people, outline.blocks, size), np.float32).argsort(axis=-1)
    wrong: Flags = ranks.reshape(people, -1) < np.rint(chances * size)
    return wrong


def deal(rng: np.random.Generator, banks: Floats, people: int, length: int) -> Floats:
    """For `people` of each bank in turn, `length` different items in random order."""
    studies, items = banks.shape
    if items < LARGE_BANK * length:
        return rng.permuted(np.repeat(banks, people, axis=0), axis=1)[:, :length]
    # Shuffling a large bank for each person would dwarf all else, so repeats are drawn again.
    hands = rng.integers(items, size=(studies * people, length), dtype=np.int32)
    rows = np.arange(len(hands))
    while len(rows):
        ordered = np.sort(hands[rows], axis=1)
        repeats = ordered[:, 1:] == ordered[:, :-1]
        ordered[:, 1:][repeats] = rng.integers(items, size=repeats.sum())
        hands[rows] = ordered
        rows = rows[repeats.any(axis=1)]
    chosen = rng.permuted(hands, axis=1).reshape(studies, -1)
    return np.take_along_axis(banks, chosen, axis=1).reshape(hands.shape)


def draw_trials(
    rng: np.random.Generator, outline: Outline, arm: ArmOutline, studies: int, people: int
) -> Trials:
    """`studies` x `people` rows. Each study has its own bank, and fills the orders in turn."""
    length = outline.blocks * outline.trials_per_block
    designs = designs_of(arm)
    orders = [[designs.index(design) for design in order] for order in arm.orders if order]
    by_order = np.repeat(orders or [[0] * outline.blocks], outline.trials_per_block, axis=1)
    design = by_order.astype(np.int8)[np.tile(np.arange(people) % len(by_order), studies)]
    bank = standardised(rng.standard_normal((studies, max(outline.items, length)), np.float32))
    ease = deal(rng, bank, people, length)
    return Trials(design, ~draw_errors(rng, outline, studies * people), ease)
