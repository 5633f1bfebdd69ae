"""Something known of each person, and scores that turn its effects into contrasts of cell means."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from realtask.analysis.design.cells import Array, Cell
from realtask.analysis.stats.scores import Observed, Scores

FEWEST = 5  # People, for a slope or for a category's mean.


@dataclass(frozen=True)
class Covariate:
    name: str
    values: Array  # For everyone: a number, or a place in `levels`. NaN if it is not known.
    levels: tuple[str, ...] = ()  # Empty for numbers.


class _Derived(Scores):
    def __init__(self, scores: Scores, covariate: Covariate) -> None:
        super().__init__(scores.people)
        self._source, self._covariate = scores, covariate

    def has_items(self, measure: str) -> bool:
        return self._source.has_items(measure)


class ByCategory(_Derived):
    """Scores in cells that have a covariate's categories as one more factor between people."""

    def observed(self, measure: str, cell: Cell) -> Observed:
        name, values, levels = vars(self._covariate).values()
        whole = replace(cell, between=tuple(each for each in cell.between if each[0] != name))
        seen = self._source.observed(measure, whole)
        return seen.where(values[seen.person] == levels.index(cell.levels[name]))


class Regressed(_Derived):
    """Scores whose mean in a cell is its slope on a covariate, or its fitted mean `at` one value.

    They are jackknife pseudo-values (Tukey, 1958), so their variance is the regression's robust
    one, and tests over people and items need nothing special. Each period has its own line.
    """

    def __init__(
        self, scores: Scores, covariate: Covariate, cells: Sequence[Cell], at: float | None = None
    ) -> None:
        super().__init__(scores, covariate)
        self._cells, self._at = list(cells), at

    def observed(self, measure: str, cell: Cell) -> Observed:
        seen = self._source.observed(measure, cell)
        column = self._source.columns(measure, self._cells)[self._cells.index(cell)]
        seen = seen.where(~np.isnan(column + self._covariate.values)[seen.person])
        value = np.full(len(seen.value), np.nan)
        for period in np.unique(seen.period):
            own = seen.period == period
            value[own] = self._pseudo_values(seen.where(own))
        return replace(seen, value=value).where(~np.isnan(value))

    def _pseudo_values(self, seen: Observed) -> Array | float:
        people, who, trials = np.unique(seen.person, return_inverse=True, return_counts=True)
        x, n = self._covariate.values[people], len(people)
        # The line must stand without any one person.
        if n < FEWEST or np.unique(x, return_counts=True)[1].max() > n - 2:
            return np.nan
        y, centred = np.bincount(who, seen.value) / trials, x - x.mean()
        of_slope = centred / (centred @ centred)
        weight = of_slope if self._at is None else 1 / n + (self._at - x.mean()) * of_slope
        fitted, leverage = y.mean() + centred * (of_slope @ y), 1 / n + centred * of_slope
        gain = (n - 1) * weight / (1 - leverage)
        pull = gain[who] * (seen.value - fitted[who])
        return np.asarray(weight @ y + pull - np.mean(gain * (y - fitted)))
