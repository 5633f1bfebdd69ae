"""One person's search for a proxy target. Its state is a fold over its events.

The page and simulated people make the same moves, so they leave the same log.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from realtask.conditions.proxy_target import strategies, words
from realtask.conditions.proxy_target.metrics import Metric
from realtask.conditions.proxy_target.proxy import MOST_CRITERIA, Proxy, neighbours
from realtask.conditions.proxy_target.relevance import Relevance
from realtask.conditions.proxy_target.scoring import Final, Score, Scorer
from realtask.conditions.proxy_target.strategies import Candidate, Strategy

Event = dict[str, Any]


class Version(NamedTuple):
    """A node of the history tree."""

    proxy: Proxy
    parent: int | None


@dataclass
class State:
    strategy: Strategy = "balanced"
    metric: Metric = "macro_f1"
    versions: list[Version] = field(default_factory=list)
    current: int = 0
    chosen: int = 0  # The same, unless outcomes that it uses have been taken away.
    inspected: Proxy | None = None
    excluded: set[str] = field(default_factory=set)
    ratings: dict[str, float] = field(default_factory=dict)
    ended_by: str = ""  # "chosen" or "time"; empty while the search goes on.
    justified: bool = False
    final: Final | None = None
    # The same proxy is another look if other predictors give it another score.
    finals_seen: set[tuple[Proxy, Metric, Final | None]] = field(default_factory=set)

    @property
    def proxy(self) -> Proxy:
        return self.versions[self.current].proxy

    @property
    def finished(self) -> bool:
        return bool(self.ended_by)

    def apply(self, event: Event) -> None:
        match event["action"]:
            case "started":
                self.strategy, self.metric = event["strategy"], event["metric"]
                self.versions, self.current = [Version(_proxy(event), None)], 0
                self.ratings = dict(event["ratings"])
            case "inspected":
                self.inspected = _proxy(event)
            case "adopted":
                self.current = self.chosen = self._place(_proxy(event), self.current)
                self.inspected = None
            case "returned":
                self.current = self.chosen = event["version"]
                self.inspected = None
            case "reopened":
                proxy = _proxy(event)
                is_whole = proxy == self.versions[self.chosen].proxy
                self.current = self.chosen if is_whole else self._place(proxy, self.chosen)
                self.ended_by, self.inspected = "", None
            case "excluded":
                self.excluded.add(event["variable"])
                self.inspected = None
            case "allowed":
                self.excluded.discard(event["variable"])
            case "closed":
                self.inspected = None
            case "rated":
                self.ratings |= event["ratings"]
            case "switched":
                self.strategy, self.metric = event["strategy"], event["metric"]
            case "finished":
                self.ended_by, self.inspected = event["reason"], None
                self.final = Final(*event["final"]) if event["final"] else None
                scored = Proxy(self.proxy.criteria, event["cutoff"])
                self.finals_seen.add((scored, self.metric, self.final))
            case "resumed":
                self.ended_by = ""
            case "justified":
                self.justified = True

    def _place(self, proxy: Proxy, parent: int) -> int:
        if (version := Version(proxy, parent)) not in self.versions:
            self.versions.append(version)
        return self.versions.index(version)


def _proxy(event: Event) -> Proxy:
    return Proxy.of(event["criteria"], event["cutoff"] if event["fixed"] else None)


class Search:
    """Each move adds to `new`, the events that the caller has yet to store."""

    def __init__(
        self, scorer: Scorer, factors: Mapping[str, int], events: Iterable[Event] = ()
    ) -> None:
        self.scorer, self.survey, self.factors = scorer, scorer.survey, factors
        self.state = State()
        self.new: list[Event] = []
        self.seconds = 0.0  # Since the start. It is stamped on each new event.
        self._listed: list[Candidate] | None = None
        for event in events:
            self.state.apply(event)
        # The log may speak of outcomes that have since been taken away.
        outcomes = self.survey.variables
        self.state.excluded &= outcomes.keys()
        self.state.ratings = {n: r for n, r in self.state.ratings.items() if n in outcomes}

    def is_usable(self, proxy: Proxy) -> bool:
        return all(name in self.survey.variables for name in proxy.variables)

    def score(self, proxy: Proxy) -> Score | None:
        return self.scorer.score(proxy, self.state.metric)

    def relevance(self) -> Relevance:
        return Relevance(self.state.ratings, self.factors)

    def candidates(self) -> list[Candidate]:
        """What the strategy lists with scores. Relevance first lists none."""
        if self._listed is None:
            self._listed = self._list()
        return self._listed

    def _list(self) -> list[Candidate]:
        state, relevance = self.state, self.relevance()
        is_balanced = state.strategy == "balanced"
        if state.strategy == "relevance_first" or (is_balanced and not relevance.is_known):
            return []
        edits = [
            edit
            for edit in neighbours(self.survey, state.proxy)
            if edit.kind == "deletion" or edit.criterion.variable not in state.excluded
        ]
        scores = self.scorer.scores([edit.proxy for edit in edits], state.metric)
        scored = [
            Candidate(edit, score, relevance.of(edit.proxy))
            for edit, score in zip(edits, scores, strict=True)
            if score
        ]
        return (strategies.best_balanced if is_balanced else strategies.best_performing)(scored)

    def start(
        self,
        proxy: Proxy,
        strategy: Strategy,
        metric: Metric,
        ratings: Mapping[str, float],
        **about: Any,
    ) -> None:
        self.state.metric = metric
        settings = {"strategy": strategy, "metric": metric, "ratings": dict(ratings)}
        self._move("started", **self._described(proxy), **settings, **about)

    def reopen(self) -> None:
        """Go on with other columns, from as much of the chosen proxy as they allow."""
        state, chosen = self.state, self.state.versions[self.state.chosen].proxy
        proxy = chosen.without(*(n for n in chosen.variables if n not in self.survey.variables))
        # A final score or an open candidate may rest on the columns from before.
        if proxy != state.proxy or state.finished or state.inspected:
            self._move("reopened", **self._described(proxy))

    def inspect(self, proxy: Proxy) -> None:
        self.log("inspected", **self._step_to(proxy))

    def adopt(self) -> None:
        proxy = self.state.inspected
        if proxy and len(proxy.criteria) <= MOST_CRITERIA and self.score(proxy):
            self._move("adopted", **self._step_to(proxy))

    def go_back(self, version: int) -> None:
        if version != self.state.current and version in range(len(self.state.versions)):
            proxy = self.state.versions[version].proxy
            if self.is_usable(proxy):
                self._move("returned", version=version, **self._described(proxy))

    def exclude(self, variable: str, is_excluded: bool = True) -> None:
        if variable in self.survey.variables:
            self._move("excluded" if is_excluded else "allowed", variable=variable)

    def rate(self, ratings: Mapping[str, float]) -> None:
        self._move("rated", ratings=dict(ratings))

    def switch(self, strategy: Strategy, metric: Metric) -> None:
        self._move("switched", strategy=strategy, metric=metric)

    def finish(self, reason: str = "chosen") -> None:
        """The only move that reads the held-out rows."""
        proxy, score = self.state.proxy, self.score(self.state.proxy)
        final = self.scorer.final(proxy, score.cutoff, self.state.metric) if score else None
        self.log("finished", **self._described(proxy), final=final, reason=reason)

    def log(self, action: str, **data: Any) -> None:
        self.new.append(event := {"action": action, "seconds": self.seconds, **data})
        self.state.apply(event)

    def _move(self, action: str, **data: Any) -> None:
        """A move after which the listed candidates may differ."""
        self.log(action, **data)
        self._listed = None
        if listed := self.candidates():
            self.log("shown", candidates=[self._step_to(c.edit.proxy) for c in listed])

    def _step_to(self, proxy: Proxy) -> Event:
        return {"edit": words.change(self.state.proxy, proxy), **self._described(proxy)}

    def _described(self, proxy: Proxy) -> Event:
        cutoff, value = self.score(proxy) or (proxy.cutoff, None)
        fixed = proxy.cutoff is not None
        return {"criteria": proxy.criteria, "cutoff": cutoff, "fixed": fixed, "score": value}
