"""Picks the scored plates and their examples together, since a scored plate is no example."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from realtask.analysis.errors import InputError
from realtask.stimuli.food_bank import EXAMPLES, PLATES_PER_SIDE
from realtask.stimuli.nutrition5k.photos import Floats, Photo
from realtask.stimuli.nutrition5k.shortlist import Candidate
from realtask.stimuli.nutrition5k.similarity import compare

LEAST_SCORED_COVER = 0.25
RIGHT_AND_WRONG = (1.4, 1.0)  # Most trials show the right examples, so those weigh more.

# Costs, on the scale of a similarity.
UNCLEAR_EXAMPLE = 0.1
REUSED_EXAMPLE = 0.015
UNCLEAR_PLATE = 0.45
EXTRA_SWAP = 0.1
SINGLE_FOOD = 0.4
SIMILAR_MEAL = 0.3
SAME_MEAL = 0.3


@dataclass(frozen=True)
class Choice:
    """A plate and its examples, each as a position among the candidates."""

    plate: int
    right: list[int]
    wrong: list[int]
    practice: bool


def choose(candidates: Sequence[Candidate], photos: Sequence[Photo]) -> list[Choice]:
    """The scored plates, then one to practise on: a greedy search, improved by exchanges."""
    if not candidates:
        raise _too_few(0)
    search = _Search(candidates, photos)
    chosen: list[int] = []
    for rich in (True, False) * PLATES_PER_SIDE:
        chosen.append(search.best_addition(chosen, rich))
    for _ in range(2 * len(chosen)):
        dropped = chosen.pop(0)
        chosen.append(search.best_addition(chosen, candidates[dropped].dish.is_rich))
    # Lean plates are the more plentiful, so the practice takes nothing from the scored trials.
    chosen.append(search.best_addition(chosen, rich=False))

    taken = {candidates[index].plate for index in chosen}
    uses = np.zeros(len(candidates))
    choices = []
    for index in chosen:
        right, wrong = (
            search.first_distinct(_best_first(fit[index] - REUSED_EXAMPLE * uses), taken)
            for fit in search.fits
        )
        uses[right + wrong] += 1
        choices.append(Choice(index, right, wrong, practice=index == chosen[-1]))
    return choices


class _Search:
    def __init__(self, candidates: Sequence[Candidate], photos: Sequence[Photo]) -> None:
        self.candidates = candidates
        self.plates = [candidate.plate for candidate in candidates]
        similar = compare(candidates, photos)
        rich = np.array([candidate.dish.is_rich for candidate in candidates])
        same_side = rich[:, None] == rich
        unclear = UNCLEAR_EXAMPLE * np.array([1 - candidate.clarity for candidate in candidates])
        self.fits = (
            np.where(same_side, similar.right - unclear, -np.inf),
            np.where(same_side, -np.inf, similar.wrong - unclear),
        )
        self.rankings = [[_best_first(row) for row in fit] for fit in self.fits]
        self.repetition = same_side * (
            SIMILAR_MEAL * similar.foods**2 + SAME_MEAL * (similar.foods > 0.95)
        )
        self.merits = {
            i: _merit(c)
            for i, c in enumerate(candidates)
            if c.mistake and photos[i].cover >= LEAST_SCORED_COVER
        }

    def first_distinct(self, ranking: Sequence[int], taken: set[int]) -> list[int]:
        """The first examples that are of different plates, none of them taken."""
        examples: dict[int, int] = {}
        for index in ranking:
            if self.plates[index] not in taken:
                examples.setdefault(self.plates[index], index)
                if len(examples) == EXAMPLES:
                    break
        return list(examples.values())

    def match(self, index: int, taken: set[int]) -> tuple[float, set[int]]:
        """How well a plate can be explained, rightly and wrongly, and by which plates."""
        quality, used = 0.0, set[int]()
        for weight, fit, rankings in zip(RIGHT_AND_WRONG, self.fits, self.rankings, strict=True):
            examples = self.first_distinct(rankings[index], taken)
            if len(examples) < EXAMPLES:
                raise _too_few(len(self.candidates))
            quality += weight * sum(fit[index, example] for example in examples) / EXAMPLES
            used.update(self.plates[example] for example in examples)
        return quality, used

    def best_addition(self, chosen: Sequence[int], rich: bool) -> int:
        """The plate that adds most, less what the others lose by not having it as an example."""
        taken = {self.plates[index] for index in chosen}
        losses = defaultdict[int, float](float)
        for index in chosen:
            quality, used = self.match(index, taken)
            for plate in used:
                losses[plate] += quality - self.match(index, taken | {plate})[0]
        gains = {
            index: merit
            + self.match(index, taken | {self.plates[index]})[0]
            - losses[self.plates[index]]
            - self.repetition[index, chosen].sum()
            for index, merit in self.merits.items()
            if self.candidates[index].dish.is_rich == rich and self.plates[index] not in taken
        }
        if not gains:
            raise _too_few(len(self.candidates))
        return max(gains, key=gains.__getitem__)


def _merit(candidate: Candidate) -> float:
    """A plate's own worth as a trial: a plain answer, a small error and enough to look at."""
    swaps = candidate.mistake.swaps if candidate.mistake else 0
    return (
        UNCLEAR_PLATE * candidate.clarity
        - EXTRA_SWAP * swaps
        - SINGLE_FOOD * (len(candidate.visible) == 1)
    )


def _best_first(fit: Floats) -> list[int]:
    order = np.argsort(-fit, kind="stable")
    return [int(index) for index in order[np.isfinite(fit[order])]]


def _too_few(usable: int) -> InputError:
    return InputError(
        f"Too few usable photos ({usable}) for {PLATES_PER_SIDE} plates on each side of the "
        "threshold and their examples. Use a fuller copy of Nutrition5k, with its photos at "
        "imagery/realsense_overhead/dish_*/rgb.png."
    )
