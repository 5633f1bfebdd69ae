"""The trials of a study as designed, drawn for many people at once."""

import numpy as np

from realtask.analysis.design.outline import ArmOutline, Outline
from realtask.analysis.design.people.model import RIGHT, WRONG, Flags, Floats, Integers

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


def is_of_items(outline: Outline, arm: ArmOutline, measure: str) -> bool:
    """Whether it is taken on every trial, so that one item stands behind each answer."""
    return len(asked_on(outline, arm, measure)) == outline.blocks * outline.trials_per_block


def error_chances(outline: Outline) -> Floats:
    """The chance that the AI is wrong on each trial."""
    if outline.error_positions:
        positions = np.arange(outline.blocks * outline.trials_per_block) + 1
        return np.isin(positions, outline.error_positions).astype(float)
    counts = outline.errors_per_block or [0] * outline.blocks
    return np.repeat(np.divide(counts, outline.trials_per_block), outline.trials_per_block)


def orders_of(outline: Outline, arm: ArmOutline) -> Integers:
    """[order, trial]: a place in `designs_of`, or 0 throughout if the arm has no designs."""
    designs = designs_of(arm)
    orders = [[designs.index(design) for design in order] for order in arm.orders if order]
    return np.repeat(orders or [[0] * outline.blocks], outline.trials_per_block, axis=1)


def pools_of(outline: Outline) -> tuple[range, range]:
    """The items on which the AI can be wrong, and those on which it can be right.

    A real model gives one answer to each item. It is taken to err on the same share of the bank
    as of the trials.
    """
    chances = error_chances(outline)
    items = max(outline.items, len(chances))
    if outline.simulated_ai:
        return range(items), range(items)
    errors = round(items * chances.mean())
    return range(errors), range(errors, items)


def draw_errors(rng: np.random.Generator, outline: Outline, studies: int, people: int) -> Flags:
    """[trial, study, person]; or [trial, 1, 1] if everyone meets errors at the same positions."""
    chances = error_chances(outline)
    if np.isin(chances, (0, 1)).all():
        return (chances > 0)[:, None, None]
    size = outline.trials_per_block
    ranks = rng.random((studies, people, outline.blocks, size), np.float32).argsort(axis=-1)
    wrong = ranks.reshape(studies, people, -1) < np.rint(chances * size)
    return np.ascontiguousarray(np.moveaxis(wrong, -1, 0))


def deal(rng: np.random.Generator, items: int, people: int, length: int) -> Integers:
    """[person, trial]: `length` different items in random order."""
    if items < LARGE_BANK * length:
        hands = np.tile(np.arange(items), (people, 1))
        return rng.permuted(hands, axis=1, out=hands)[:, :length]
    # Shuffling a large bank for each person would dwarf all else, so repeats are drawn again.
    hands = rng.integers(items, size=(people, length))
    rows = np.arange(len(hands))
    while len(rows):
        ordered = np.sort(hands[rows], axis=1)
        repeats = ordered[:, 1:] == ordered[:, :-1]
        ordered[:, 1:][repeats] = rng.integers(items, size=repeats.sum())
        hands[rows] = ordered
        rows = rows[repeats.any(axis=1)]
    return rng.permuted(hands, axis=1)


def draw_schedule(
    rng: np.random.Generator, outline: Outline, studies: int, people: int
) -> tuple[Integers, Flags]:
    """The item of each [trial, study, person], and whether the AI is right on it."""
    wrong, pools = draw_errors(rng, outline, studies, people), pools_of(outline)
    shape = (studies, people, len(wrong))
    if pools[WRONG] == pools[RIGHT]:
        items = deal(rng, len(pools[RIGHT]), studies * people, len(wrong)).reshape(shape)
    else:
        items, is_error = np.empty(shape, int), np.broadcast_to(np.moveaxis(wrong, 0, -1), shape)
        for pool, among in zip(pools, (is_error, ~is_error), strict=True):
            if length := int(among[0, 0].sum()):
                items[among] = pool.start + deal(rng, len(pool), studies * people, length).ravel()
    return np.ascontiguousarray(np.moveaxis(items, -1, 0)), ~wrong
