"""A study's items, sorted into the pools that each person's are drawn from."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from realtask.conditions.ai import Pools
from realtask.harness.protocols.advice.conditions import Filter
from realtask.harness.protocols.advice.materials import Material


class Bank:
    def __init__(self, items: Sequence[Material], balanced: bool = True) -> None:
        self.items, self._balanced = items, balanced
        self.practice = [item for item in items if item.practice]
        self.matching = cache(self._matching)
        self.pools = cache(self._pools)

    def _matching(self, wanted: Filter) -> list[int]:
        """In the sheet's order."""
        return [
            number
            for number, item in enumerate(self.items)
            if not item.practice and all(item.tags.get(key) in values for key, values in wanted)
        ]

    def _pools(self, wanted: Filter, is_error: bool) -> Pools:
        pools = defaultdict(list)
        for number in self.matching(wanted):
            item = self.items[number]
            if item.wrong if is_error else item.right:
                pools[item.truth if self._balanced else ""].append(number)
        return dict(pools)
