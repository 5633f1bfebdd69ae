"""Reads what is known of each person: the `covariate.NAME` columns, and questions with that role."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from realtask.analysis.advice.study import Study
from realtask.analysis.design.cells import RESERVED
from realtask.analysis.errors import InputError
from realtask.analysis.stats.covariate import Covariate

PREFIX = "covariate."
MOST_CATEGORIES = 12


@dataclass
class Covariates:
    found: list[Covariate] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def columns(self) -> dict[str, pd.Series]:
        """As they were analysed, for everyone."""
        return {
            PREFIX + each.name: pd.Series(each.values).map(dict(enumerate(each.levels)))
            if each.levels
            else pd.Series(each.values)
            for each in self.found
        }


def read_covariates(study: Study) -> Covariates:
    people, ratings, covariates = study.sample.people, study.rows.ratings, Covariates()
    given = {
        name: ratings[ratings.measure == name].groupby("person").value.mean().reindex(people.index)
        for name in study.rated
        if study.planned.ratings[name].counts_as == "covariate"
    }
    given |= {c.removeprefix(PREFIX): people[c] for c in map(str, people) if c.startswith(PREFIX)}
    if unknown := [name for name in study.plan.moderators if name not in given]:
        raise InputError(
            f"analysis.moderators: {study.sample.name} has no covariate {unknown[0]!r}. "
            f"Its covariates: {', '.join(given) or 'none'}."
        )
    for name, values in given.items():
        if not name or name in RESERVED or name in study.rows.columns:
            raise InputError(
                f"A covariate cannot be called {name!r}, as results.csv could not tell it from a "
                f"factor. Rename the column {PREFIX}{name}."
            )
        _read(name, values.where(study.sample.analysed), covariates)
    return covariates


def _read(name: str, values: pd.Series, into: Covariates) -> None:
    text = values.astype("str").str.strip()
    text = text.where(~text.isin(["", "NA"]))
    numbers = pd.to_numeric(text, errors="coerce").astype(float).replace([np.inf, -np.inf], np.nan)
    words = int(text.count() - numbers.count())
    codes, levels = pd.factorize(text if words else numbers, sort=True)
    if len(levels) < 2:
        into.notes.append(f"The covariate {name} is not used, as it does not vary.")
    elif len(levels) == 2 or (words and len(levels) <= MOST_CATEGORIES):
        names = tuple(str(level) if words else str(level).removesuffix(".0") for level in levels)
        into.found.append(Covariate(name, np.where(codes < 0, np.nan, codes), names))
    elif words < numbers.count():
        into.found.append(Covariate(name, numbers.to_numpy()))
        note = f"The covariate {name} counts as missing where it is no number ({words:,} people)."
        into.notes += [note] * bool(words)
    else:
        into.notes.append(
            f"The covariate {name} is not used, as it has {len(levels):,} different values that "
            f"are not numbers. Group them into at most {MOST_CATEGORIES}."
        )
