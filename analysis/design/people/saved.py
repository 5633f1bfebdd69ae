"""Trials for an outline that was read from study.json, which has no items to schedule."""

from dataclasses import dataclass
from random import Random

from realtask.analysis.design.outline import Outline
from realtask.analysis.design.scheduler import Scheduled


@dataclass(frozen=True)
class SavedSchedules:
    """A real model is taken to err on the same share of the bank as of the trials."""

    outline: Outline

    @property
    def kinds(self) -> list[bool]:
        """Whether the AI is always wrong on each item."""
        outline = self.outline
        share = sum(outline.errors_per_block) / (outline.blocks * outline.trials_per_block)
        wrong = 0 if outline.simulated_ai else round(outline.items * share)
        return [item < wrong for item in range(outline.items)]

    def variants(self, arm: str) -> int:
        return len(self._orders(arm)) or 1

    def trials(self, arm: str, variant: int, seed: str) -> list[Scheduled]:
        outline, rng, size = self.outline, Random(seed), self.outline.trials_per_block
        errors = [position - 1 for position in outline.error_positions] or [
            block * size + offset
            for block, count in enumerate(outline.errors_per_block)
            for offset in rng.sample(range(size), count)
        ]
        kinds, orders = self.kinds, self._orders(arm)
        items = rng.sample(range(len(kinds)), len(kinds))
        decks = {kind: [item for item in items if kinds[item] == kind] for kind in set(kinds)}
        return [
            Scheduled(
                "",
                at // size,
                {"design": orders[variant][at // size]} if orders else {},
                (decks.get(at in errors) or decks[False]).pop(),
                at not in errors,
            )
            for at in range(outline.blocks * size)
        ]

    def _orders(self, arm: str) -> list[list[str]]:
        return next(each.orders for each in self.outline.arms if each.name == arm)
