"""How simulated people answer: an ordinal probit model with person, block and item effects.

Each answer is a normal latent value, rounded to the measure's scale (McKelvey and Zavoina, 1975):

    centre[design, AI right] + person + person's reaction to this block's AI + item + noise
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_ndtr

Floats = NDArray[np.floating]
Integers = NDArray[np.integer]
Flags = NDArray[np.bool_]

ACCURACY, FIRST_ACCURACY, RESPONSE_TIME = range(3)  # Ratings follow these in every model.
WRONG, RIGHT = range(2)
PERSON, BLOCK, ITEM, NOISE = range(4)
FIRST_AND_FINAL = 0.85  # The correlation between the noise in a first and a final answer.
CHOICE_AND_REACTION = 0.7


@dataclass(frozen=True)
class ArmModel:
    """One population in one arm."""

    measures: list[str]
    designs: list[str]  # Empty if the arm has none; `centre` then has one column.
    trials_per_block: int
    blocks: int
    low: Floats  # [measure]
    high: Floats
    centre: Floats  # [measure, design, AI wrong or right]
    spread: Floats  # [PERSON to NOISE, measure, AI wrong or right]; a sign gives the direction.
    loadings: Floats  # [factor, measure]; the first factor is a general liking for the AI.
    scales: dict[str, list[str]]
    choices: dict[str, tuple[Floats, int]]  # Each design's share; -1 if being chosen is bad.
    failed_checks: float


@dataclass(frozen=True)
class Trials:
    """What each person meets, as [person, trial]."""

    design: Integers
    ai_right: Flags
    ease: Floats  # The item's effect, in standard deviations.


@dataclass(frozen=True)
class Traits:
    """Standard normal differences between people, correlated across measures."""

    person: Floats  # [person, measure]
    block: Floats  # [person, block, measure]
    liking: Floats  # [person, block]


def draw_traits(rng: np.random.Generator, model: ArmModel, people: int) -> Traits:
    factors = rng.standard_normal((people, model.blocks + 1, len(model.loadings)), np.float32)
    mixed = (factors.reshape(-1, len(model.loadings)) @ model.loadings).reshape(
        people, model.blocks + 1, -1
    )
    return Traits(mixed[:, 0], mixed[:, 1:], factors[:, 1:, 0])


def draw_answers(
    rng: np.random.Generator,
    model: ArmModel,
    traits: Traits,
    trials: Trials,
    measure: Integers,
    trial: Integers,
) -> Floats:
    """[person, question] for the questions that `measure` and `trial` list, pair by pair."""
    right = trials.ai_right[:, trial]
    # People who all meet errors at the same positions share one row of parameters.
    state = (right[:1] if (right == right[:1]).all() else right).astype(np.intp)
    spread = model.spread[:, measure, state]
    noise = rng.standard_normal(right.shape, np.float32)
    first, final = measure == FIRST_ACCURACY, measure == ACCURACY
    if first.any() and final.any():
        noise[:, first] *= (1 - FIRST_AND_FINAL**2) ** 0.5
        noise[:, first] += FIRST_AND_FINAL * noise[:, final]
    block = np.minimum(trial // model.trials_per_block, model.blocks - 1)
    cell = (measure * model.centre.shape[1] * 2 + state) + 2 * trials.design[:, trial]
    latent = model.centre.take(cell.T).T  # Laid out by column like the terms, which is quicker.
    latent += spread[PERSON] * traits.person[:, measure]
    latent += spread[BLOCK] * traits.block[:, block, measure]
    latent += spread[ITEM] * trials.ease[:, trial]
    latent += spread[NOISE] * noise
    timed = measure == RESPONSE_TIME
    latent[:, timed] = np.exp(latent[:, timed])
    answers: Floats = np.rint(latent, out=latent).clip(model.low[measure], model.high[measure])
    return answers


def draw_choices(
    rng: np.random.Generator, model: ArmModel, traits: Traits, trials: Trials
) -> dict[str, Integers]:
    """Each person's chosen design, leaning to the one they liked.

    The Gumbel-max rule (Yellott, 1977) keeps the population's shares exactly as stated.
    """
    if not model.choices:
        return {}
    by_block = trials.design[:, :: model.trials_per_block][:, : model.blocks]
    met = by_block[:, :, None] == np.arange(len(model.designs))
    times = met.sum(axis=1)
    liking = (traits.liking[:, : met.shape[1], None] * met).sum(axis=1) / np.sqrt(times.clip(1))
    shares = np.array([shares for shares, _ in model.choices.values()])[:, None]
    direction = np.array([direction for _, direction in model.choices.values()])[:, None, None]
    whim = rng.standard_normal((len(model.choices), *liking.shape), np.float32)
    pull = CHOICE_AND_REACTION * direction * liking + (1 - CHOICE_AND_REACTION**2) ** 0.5 * whim
    appeal = np.where(times > 0, shares / -log_ndtr(pull), -1)
    return dict(zip(model.choices, appeal.argmax(axis=-1), strict=True))
