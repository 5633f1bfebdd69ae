"""Decides how often the AI errs, and which item falls at each position."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence, Set
from random import Random
from typing import Any, NamedTuple

# Item numbers by their true answer. Numeric items all share one key.
Pools = Mapping[str, Sequence[int]]


class Need(NamedTuple):
    """What one trial asks of its item."""

    among: Hashable  # Which items will do.
    is_error: bool
    cell: Hashable  # True answers are balanced among the trials that share this.


def count_errors(accuracy: float | None, trials: int) -> int:
    """A fixed count, so that no condition meets a better AI than another by chance."""
    return 0 if accuracy is None else round((1 - accuracy) * trials)


def drawing_order(
    needs: Sequence[Need], pools: Callable[[Any, bool], Pools]
) -> list[tuple[Any, bool]]:
    """The scarcest kind of item comes first, so that no other takes what it needs."""
    kinds = dict.fromkeys((need.among, need.is_error) for need in needs)
    return sorted(kinds, key=lambda kind: (sum(map(len, pools(*kind).values())), not kind[1]))


def draw_items(
    needs: Sequence[Need], pools: Callable[[Any, bool], Pools], taken: Set[int], rng: Random
) -> list[int]:
    """A different item for each need.

    True answers are as balanced in each cell as the pools allow, and so are the errors, which
    therefore go both ways.
    """
    placed: dict[int, int] = {}
    counts: Counter[tuple[Hashable, bool, str]] = Counter()  # By cell or None, errors only, truth.
    for among, is_error in drawing_order(needs, pools):
        used, most = {*taken, *placed.values()}, len(needs) + len(taken)
        decks = {
            truth: [n for n in rng.sample(pool, min(len(pool), most)) if n not in used]
            for truth, pool in pools(among, is_error).items()
        }
        places = [at for at, need in enumerate(needs) if need[:2] == (among, is_error)]
        rng.shuffle(places)
        for place in places:
            cell = needs[place].cell
            *_, truth = min(
                (
                    *(counts[cell, is_error, truth], counts[cell, False, truth]),
                    *(counts[None, is_error, truth], rng.random(), truth),
                )
                for truth, deck in decks.items()
                if deck
            )
            placed[place] = decks[truth].pop()
            counts.update((at, kind, truth) for at in (cell, None) for kind in {False, is_error})
    return [placed[place] for place in range(len(needs))]
