"""What simulated studies need of the scheduler that gives real people their trials."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol


class Scheduled(NamedTuple):
    """One scored trial."""

    stage: str
    part: int  # The stage's block, counted from 0.
    levels: Mapping[str, str]
    item: int  # A place in the scheduler's `kinds`.
    ai_right: bool
    is_fixed: bool = False  # Whether everyone gets this very item.


class Scheduler(Protocol):
    @property
    def kinds(self) -> Sequence[Hashable]:
        """For each item, a value that is equal for items that are drawn alike."""

    def variants(self, arm: str) -> int:
        """How many combinations of levels and orders enrolment fills in turn."""

    def trials(self, arm: str, variant: int, seed: str) -> Sequence[Scheduled]:
        """One person's, in order."""


@dataclass(frozen=True)
class Unsaved:
    """Holds a scheduler, without making its owner unequal to a saved copy, or unpicklable."""

    scheduler: Scheduler | None = field(default=None, compare=False)

    def __reduce__(self) -> tuple[type["Unsaved"], tuple[()]]:
        return Unsaved, ()
