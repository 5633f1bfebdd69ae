"""An advice study's trials, ratings and choices as the scores that every test is run on."""

import copy
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

from realtask.analysis.advice.rows import Rows
from realtask.analysis.design.cells import AI_CORRECT, STAGE, TASK, Array, Cell
from realtask.analysis.design.measures import split_name
from realtask.analysis.design.of_trials import OF_TRIALS, Trials
from realtask.analysis.design.tests import CHOICE
from realtask.analysis.stats.scores import FEWEST_ITEMS, Observed, Scores


@dataclass(frozen=True)
class Coded:
    """Rows of a table with each factor's levels as numbers, which are quick to pick by."""

    seen: Observed
    levels: dict[str, tuple[Array, list[str]]]

    def where(self, keep: Array) -> "Coded":
        levels = {name: (codes[keep], names) for name, (codes, names) in self.levels.items()}
        return Coded(self.seen.where(keep), levels)

    def has(self, factor: str, level: str) -> Array:
        if factor == AI_CORRECT:
            return np.asarray(self.seen.ai_right == (level == "right"))
        codes, names = self.levels[factor]
        return np.asarray(codes == (names.index(level) if level in names else -2))


class AdviceScores(Scores):
    def __init__(self, rows: Rows, included: Array) -> None:
        super().__init__(len(rows.people))
        self.ids = rows.people.participant.to_numpy(object)
        self.included = included
        self._rows, self._places = rows, dict[tuple[str, Cell], Array]()
        self._arm, self._arms = pd.factorize(rows.people.arm)
        trials = pd.concat([rows.trials, rows.pre_test]) if len(rows.pre_test) else rows.trials
        self.items = pd.Index(
            sorted({*trials.item.dropna().unique(), *rows.ratings.item.dropna().unique()})
        )

        scored = Trials(trials, rows.numeric)
        self._values = cache(scored.values)
        self._trials = self._code(trials.assign(ai_right=scored.ai_right, value=0.0))
        self._answers: dict[str, Coded] = {}
        for prefix, frame in (("", rows.ratings), (CHOICE, rows.chosen)):
            coded, (codes, names) = self._code(frame), pd.factorize(frame.measure)
            self._answers |= {prefix + n: coded.where(codes == at) for at, n in enumerate(names)}

    def _code(self, frame: pd.DataFrame) -> Coded:
        codes, items = pd.factorize(frame.item)
        seen = Observed(
            frame.person.to_numpy(np.int64),
            frame.value.to_numpy(float),
            np.append(self.items.get_indexer(items), -1)[codes],
            frame.period.fillna(0).to_numpy(np.int64),
            frame.position.to_numpy(float),
            frame.ai_right.to_numpy(float),
        )
        columns = {TASK: TASK, **self._rows.columns}
        coded = {name: pd.factorize(frame[column]) for name, column in columns.items()}
        return Coded(seen, {name: (codes, list(names)) for name, (codes, names) in coded.items()})

    def among(self, included: Array) -> "AdviceScores":
        other = copy.copy(self)
        Scores.__init__(other, self.people)
        other.included, other._places = included, {}
        return other

    def members(self, cell: Cell) -> Array:
        """Whether each person is analysed and in one of the cell's arms."""
        return np.asarray(self.included & self._arms.isin(cell.arms)[self._arm])

    def expected(self, cell: Cell) -> Array:
        """The members, without those whose trials are at other levels between people."""
        table, is_in = self._trials, np.zeros(self.people, bool)
        rows = np.ones(len(table.seen.person), bool)
        for factor, level in cell.between:
            rows &= table.has(factor, level)
        is_in[table.seen.person[rows]] = True
        has_none = np.bincount(table.seen.person, minlength=self.people) == 0
        return np.asarray(self.members(cell) & (is_in | has_none))

    def _pick(self, name: str, cell: Cell) -> tuple[Observed, Array]:
        """A measure's table, and the places of the cell's rows in it."""
        name = name if name in self._answers else ""
        table = self._answers.get(name, self._trials)
        if (name, cell) not in self._places:
            keep = self.members(cell)[table.seen.person]
            for factor, level in cell.levels.items():
                keep &= table.has(factor, level)
            if self._rows.pre_test_stage and STAGE not in cell.levels:
                keep &= ~table.has(STAGE, self._rows.pre_test_stage)
            self._places[name, cell] = np.flatnonzero(keep).astype(np.int32)
        return table.seen, self._places[name, cell]

    def trials(self, cell: Cell) -> Observed:
        seen, places = self._pick("", cell)
        return seen.where(places)

    def observed(self, measure: str, cell: Cell) -> Observed:
        base, ai_right = split_name(measure)
        seen, places = self._pick(base, cell)
        if base not in self._answers:
            seen = replace(seen, value=self._values(base))
        places = places[~np.isnan(seen.value[places])]
        seen = seen.where(places if ai_right is None else places[seen.ai_right[places] == ai_right])
        if base in OF_TRIALS and (summary := OF_TRIALS[base].summary) and len(seen.value):
            seen = replace(seen, value=summary(seen.person, seen.value, seen.ai_right))
            seen = seen.where(~np.isnan(seen.value))
        has_order = any(factor in self._rows.blocked for factor, _ in cell.within)
        return seen if has_order else replace(seen, period=np.zeros_like(seen.period))

    def is_filled(self, measure: str, cell: Cell) -> bool:
        names = [measure] if measure else ["", *self._answers]
        return any(len(self._pick(n, cell)[1]) for n in names if n in self._answers or not measure)

    def has_items(self, measure: str) -> bool:
        seen = self._answers.get(split_name(measure)[0], self._trials).seen
        return int(np.count_nonzero(np.bincount(seen.item + 1)[1:])) >= FEWEST_ITEMS


class JoinedScores(Scores):
    """One study's proxy task with another's actual task. Nobody is taken to be in both."""

    def __init__(self, proxy: AdviceScores, actual: AdviceScores) -> None:
        super().__init__(proxy.people + actual.people)
        self._sides = {"proxy": (proxy, 0), "actual": (actual, proxy.people)}
        self._items = proxy.items.union(actual.items)

    def observed(self, measure: str, cell: Cell) -> Observed:
        scores, first = self._sides[cell.task]
        seen = scores.observed(measure, cell)
        item = np.append(self._items.get_indexer(scores.items), -1)[seen.item]
        return replace(seen, person=seen.person + first, item=item)

    def has_items(self, measure: str) -> bool:
        return all(scores.has_items(measure) for scores, _ in self._sides.values())
