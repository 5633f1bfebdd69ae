"""A proxy target: at least t of these k criteria hold (equation 1 of the paper)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from realtask.stimuli.survey.table import Survey

MOST_CRITERIA = 25
EditKind = Literal["threshold", "addition", "deletion"]


class Criterion(NamedTuple):
    """An answer at or above the threshold or, if reversed, at or below it."""

    variable: str
    threshold: float
    reversed: bool = False


@dataclass(frozen=True)
class Proxy:
    criteria: tuple[Criterion, ...] = ()  # In order of name, so that equal proxies are equal.
    cutoff: int | None = None  # If unset, the one that scores best.

    @classmethod
    def of(cls, criteria: Any, cutoff: int | None = None) -> "Proxy":
        made = (Criterion(name, float(at), bool(is_reversed)) for name, at, is_reversed in criteria)
        return cls(tuple(sorted(made)), cutoff)

    @property
    def variables(self) -> list[str]:
        return [criterion.variable for criterion in self.criteria]

    def on(self, variable: str) -> Criterion | None:
        return next((c for c in self.criteria if c.variable == variable), None)

    def without(self, *variables: str) -> "Proxy":
        """A fixed cutoff stays, or comes down to the number of criteria that are left."""
        kept = tuple(c for c in self.criteria if c.variable not in variables)
        return Proxy(kept, min(self.cutoff or 0, len(kept)) or None)

    def having(self, criterion: Criterion) -> "Proxy":
        others = self.without(criterion.variable).criteria
        return Proxy(tuple(sorted([*others, criterion])), self.cutoff)


class Edit(NamedTuple):
    """One step from a proxy, and the proxy that it leads to."""

    kind: EditKind
    criterion: Criterion
    proxy: Proxy


def thresholds(survey: Survey, variable: str, is_reversed: bool) -> list[float]:
    """Those that some people meet and some do not, from the easiest to meet to the hardest."""
    levels = survey.levels[variable]
    return levels[-2::-1] if is_reversed else levels[1:]


def default_criterion(survey: Survey, variable: str) -> Criterion:
    """At the dictionary's threshold, or else at the first answer past the middle of the scale."""
    described = survey.variables[variable]
    is_reversed = described.reversed
    if described.threshold is not None:
        return Criterion(variable, described.threshold, is_reversed)
    options = thresholds(survey, variable, is_reversed)
    return Criterion(variable, options[len(options) // 2], is_reversed)


def neighbours(survey: Survey, proxy: Proxy) -> Iterator[Edit]:
    """Every one-step edit (section 4.3.2)."""
    for criterion in proxy.criteria:
        for threshold in thresholds(survey, criterion.variable, criterion.reversed):
            if threshold != criterion.threshold:
                moved = criterion._replace(threshold=threshold)
                yield Edit("threshold", moved, proxy.having(moved))
        if len(proxy.criteria) > 1:
            yield Edit("deletion", criterion, proxy.without(criterion.variable))
    if len(proxy.criteria) < MOST_CRITERIA:
        for variable in survey.variables:
            if not proxy.on(variable):
                added = default_criterion(survey, variable)
                yield Edit("addition", added, proxy.having(added))


def holds(survey: Survey, criterion: Criterion) -> NDArray[np.bool_]:
    answers = survey.answers[criterion.variable]
    return answers <= criterion.threshold if criterion.reversed else answers >= criterion.threshold


def tally(survey: Survey, proxy: Proxy) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
    """For each row, how many criteria hold, and how many cannot be told for a missing answer."""
    met, unknown = np.zeros((2, survey.rows), np.int8)
    for criterion in proxy.criteria:
        met += holds(survey, criterion).view(np.int8)
        unknown += np.isnan(survey.answers[criterion.variable]).view(np.int8)
    return met, unknown


def labels(met: NDArray[np.int8], unknown: NDArray[np.int8], cutoff: Any) -> NDArray[np.int8]:
    """+1 or -1, or 0 where the missing answers could tip the label either way."""
    return np.asarray((met >= cutoff).view(np.int8) - (met + unknown < cutoff).view(np.int8))
