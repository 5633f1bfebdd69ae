"""Works out what each view shows, as plain data for the templates. Places are percentages."""

import re
from collections.abc import Iterator, Sequence
from math import ceil, floor
from typing import Any, NamedTuple

import numpy as np

from realtask.conditions.proxy_target import words
from realtask.conditions.proxy_target.proxy import Criterion, Proxy, holds, labels, tally
from realtask.conditions.proxy_target.scoring import Score
from realtask.conditions.proxy_target.search import Search
from realtask.stimuli.survey.table import Survey

TICK_STEPS = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.25, 0.5)


class Axis(NamedTuple):
    ticks: list[float]

    @classmethod
    def around(cls, values: Sequence[float], most_gaps: int = 3) -> "Axis":
        low, high = min(values, default=0), max(values, default=1)
        step = next(step for step in TICK_STEPS if high - low <= most_gaps * step)
        first = floor(low / step + 1e-9)
        return cls([n * step for n in range(first, max(ceil(high / step - 1e-9), first + 1) + 1)])

    def place(self, value: float) -> float:
        return round(100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 2)


class Bar(NamedTuple):
    label: str
    people: int
    is_on: bool


class Summary(NamedTuple):
    """A proxy on the rows that the search may see."""

    proxy: Proxy
    score: Score | None
    bars: list[Bar]  # People by the number of criteria that they meet.
    share: float  # In class 1.
    unlabelled: int


def summary(search: Search, proxy: Proxy) -> Summary:
    score = search.score(proxy)
    cutoff = score.cutoff if score else proxy.cutoff or 1
    met, unknown = tally(search.scorer.seen, proxy)
    known = met[labels(met, unknown, cutoff) != 0]
    counts = np.bincount(known, minlength=len(proxy.criteria) + 1)
    bars = [Bar(str(n), int(count), n >= cutoff) for n, count in enumerate(counts)]
    share = counts[cutoff:].sum() / max(len(known), 1)
    return Summary(proxy, score, bars, float(share), len(met) - len(known))


def answer_bars(survey: Survey, seen: Survey, criterion: Criterion) -> list[Bar]:
    """How people answered one question, and which answers meet the criterion."""
    name, levels = criterion.variable, survey.levels[criterion.variable]
    answers = seen.answers[name]
    given, meets = answers[~np.isnan(answers)], holds(seen, criterion)[~np.isnan(answers)]
    # An answer between two levels joins the one whose threshold treats it alike.
    below = np.searchsorted(levels, given, "right") - 1
    places = np.searchsorted(levels, given) if criterion.reversed else below
    names = survey.variables[name].labels
    return [
        Bar(names.get(level, words.number(level)), int(own.sum()), bool(meets[own].any()))
        for place, level in enumerate(levels)
        for own in [places == place]
    ]


def in_label_order(survey: Survey) -> list[str]:
    """Q2 comes before Q10."""

    def key(name: str) -> list[Any]:
        parts = re.split(r"(\d{1,18})", name.casefold())
        return [int(part) if place % 2 else part for place, part in enumerate(parts)]

    return sorted(survey.variables, key=key)


class Node(NamedTuple):
    version: int
    lane: int
    parent_row: int | None
    before: Proxy | None
    proxy: Proxy
    score: Score | None
    is_usable: bool


def history(search: Search) -> list[Node]:
    """The versions in the order made. A branch from an earlier version takes a new lane."""
    versions = search.state.versions
    usable = [version.proxy for version in versions if search.is_usable(version.proxy)]
    scores = dict(zip(usable, search.scorer.scores(usable, search.state.metric), strict=True))

    def nodes() -> Iterator[Node]:
        lanes: list[int] = []
        for number, (proxy, parent) in enumerate(versions):
            if parent is None:
                lanes.append(0)
            else:
                is_tip = lanes[parent] not in lanes[parent + 1 :]
                lanes.append(lanes[parent] if is_tip else max(lanes) + 1)
            before = None if parent is None else versions[parent].proxy
            yield Node(number, lanes[-1], parent, before, proxy, scores.get(proxy), proxy in scores)

    return list(nodes())
