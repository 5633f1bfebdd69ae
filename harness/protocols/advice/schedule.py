"""Which item, design and AI decision one person meets at each position."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from realtask.conditions.ai import Pools, draw_items, random_error_positions
from realtask.harness.engine.streams import stream
from realtask.harness.protocols.advice.config import AdviceConfig
from realtask.harness.protocols.advice.materials import Material, Version


@dataclass(frozen=True)
class Trial:
    item: Material
    is_error: bool
    design: str | None
    ai_name: str
    block: int | None = None  # Practice has no block or position.
    position: int | None = None

    @property
    def version(self) -> Version:
        version = self.item.wrong if self.is_error else self.item.right
        assert version is not None, "items are drawn only from pools that have the version"
        return version


class Bank:
    """A study's items, sorted once into the pools that each person's are drawn from."""

    def __init__(self, items: Sequence[Material], balanced: bool = True) -> None:
        self.items = items
        self.practice = [item for item in items if item.practice]
        right, wrong = defaultdict(list), defaultdict(list)
        for number, item in enumerate(items):
            pool = item.truth if balanced else ""
            if item.right and not item.practice:
                right[pool].append(number)
            if item.wrong and not item.practice:
                wrong[pool].append(number)
        self.right: Pools = right
        self.wrong: Pools = wrong
        scored = [item for item in items if not item.practice]
        self.ids = tuple(i.id for i in scored if i.wrong), tuple(i.id for i in scored if i.right)


def schedule(config: AdviceConfig, bank: Bank, order: list[str], seed: str) -> list[Trial]:
    """The practice trials, then the scored ones."""
    blocks, size = config.task.blocks, config.task.trials_per_block
    errors = config.ai.errors_at or random_error_positions(
        config.errors_per_block(), size, stream(seed, "errors")
    )
    numbers = draw_items(bank.right, bank.wrong, errors, blocks, size, stream(seed, "items"))
    # Names follow the order of meeting, so that counterbalancing parts them from the designs.
    ais: list[tuple[str | None, str]] = [
        (design, config.ai.name(order.index(design), len(order)))
        for design in config.by_block(order)
    ] or [(None, config.ai.name(0, 1))] * blocks
    trials = [Trial(item, item.right is None, *ais[0]) for item in bank.practice]
    for index, number in enumerate(numbers):
        block, position = index // size, index + 1
        item = bank.items[number]
        trials.append(Trial(item, position in errors, *ais[block], block + 1, position))
    return trials
