"""Shares out pairs and tasks. A cell's variant names a person's share, so holders count quotas."""

from collections import Counter
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from random import Random
from typing import NamedTuple

from realtask.harness.engine.allocation import Cell
from realtask.harness.engine.records import Record
from realtask.harness.engine.timeline import Screen
from realtask.harness.protocols.crowd.config import Collect, Rank
from realtask.harness.protocols.crowd.graph import Pair
from realtask.harness.protocols.crowd.records import AboutTask, Vote
from realtask.harness.protocols.crowd.tasks import Task


class Share(NamedTuple):
    """The pairs that someone votes on, and the tasks that they describe or answer."""

    pairs: tuple[Pair, ...]
    tasks: Mapping[str, str]  # Each label with the types of its questions.

    @property
    def variant(self) -> str:
        """Such as `T01-T07 T03-T12 T07:bnnbb`."""
        return " ".join([*map("-".join, self.pairs), *map(":".join, self.tasks.items())])

    def without_gone(self, screens: Iterable[Screen], standing: Container[str]) -> "Share":
        """Without the pairs and tasks that these screens can no longer show."""
        records = [screen.record for screen in screens]
        sides = (each.sides for each in records if isinstance(each, Vote))
        pairs = [set(pair) for pair in sides if not all(label in standing for label in pair)]
        tasks = {r.task for r in records if isinstance(r, AboutTask) and r.task not in standing}
        return Share(
            tuple(pair for pair in self.pairs if set(pair) not in pairs),
            {label: types for label, types in self.tasks.items() if label not in tasks},
        )

    def holds(self, record: Record) -> bool:
        """Whether the pair or task of a screen is still part of it."""
        if isinstance(record, Vote):
            return set(record.sides) in map(set, self.pairs)
        return not isinstance(record, AboutTask) or record.task in self.tasks


def share_of(variant: str) -> Share:
    words = variant.split()
    pairs = tuple((a, b) for a, sign, b in (word.partition("-") for word in words) if sign)
    return Share(pairs, dict(word.split(":") for word in words if ":" in word))


class _Tally(NamedTuple):
    holders: Mapping[Cell, int]
    pairs: Counter[Pair]
    tasks: Counter[str]


_last = _Tally({}, Counter(), Counter())  # Replaced whole, so threads need no lock.


def handed_out(holders: Mapping[Cell, int]) -> tuple[Mapping[Pair, int], Mapping[str, int]]:
    """How many people hold each pair and each task; 0 for any other."""
    # Every arrival asks, so only the shares that changed since the last one are read.
    global _last
    last = _last
    pairs, tasks = last.pairs.copy(), last.tasks.copy()
    for cell in {cell for cell, _ in holders.items() ^ last.holders.items()}:
        share, more = share_of(cell.variant), holders.get(cell, 0) - last.holders.get(cell, 0)
        pairs.update(dict.fromkeys(share.pairs, more))
        tasks.update(dict.fromkeys(share.tasks, more))
    _last = last = _Tally(dict(holders), +pairs, +tasks)
    return last.pairs, last.tasks


def _neediest(
    tasks: Iterable[Task], held: Mapping[str, int], most: int, rng: Random
) -> dict[str, str]:
    ordered = sorted(tasks, key=lambda task: (held[task.label], rng.random()))
    return {task.label: task.types for task in ordered[:most]}


def _not_theirs(tasks: Mapping[str, Task], earlier: Collection[str]) -> dict[str, Task]:
    return {label: task for label, task in tasks.items() if task.proposer not in earlier}


def share_to_rank(
    settings: Rank,
    tasks: Mapping[str, Task],
    pairs: Sequence[Pair],
    holders: Mapping[Cell, int],
    earlier: Collection[str],
    rng: Random,
) -> Share | None:
    """The pairs with the fewest votes, and the least described of the tasks in them."""
    votes, described = handed_out(holders)
    allowed = _not_theirs(tasks, earlier)
    wanted = [
        pair
        for pair in pairs
        if votes[pair] < settings.votes_per_pair and pair[0] in allowed and pair[1] in allowed
    ]
    wanted.sort(key=lambda pair: (votes[pair], rng.random()))
    chosen = tuple(wanted[: settings.tasks_per_person // 2])
    seen = {label: tasks[label] for pair in chosen for label in pair}
    to_describe = _neediest(seen.values(), described, settings.described_per_person, rng)
    return Share(chosen, to_describe) if chosen else None


def share_to_answer(
    settings: Collect,
    tasks: Mapping[str, Task],
    holders: Mapping[Cell, int],
    earlier: Collection[str],
    rng: Random,
) -> Share | None:
    """The tasks furthest from their quota."""
    held = handed_out(holders)[1]
    wanted = [t for t in _not_theirs(tasks, earlier).values() if held[t.label] < settings.quota]
    return Share((), _neediest(wanted, held, settings.tasks_per_person, rng)) if wanted else None
