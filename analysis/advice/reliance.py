"""How people used the advice, and whether the team beat its members."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from realtask.analysis.advice.study import Study
from realtask.analysis.design.cells import Cell
from realtask.analysis.design.outline import ArmOutline
from realtask.analysis.stats import estimates
from realtask.analysis.stats.estimates import complete, present
from realtask.analysis.stats.results import Result, adjust
from realtask.analysis.stats.scores import mean_by_person


@dataclass
class Team:
    """A group's final answers against the AI alone and against people alone."""

    group: Cell
    against_ai: Result
    against_people: Result | None
    complementary: str


def advised_arms(study: Study) -> list[ArmOutline]:
    return [arm for arm in study.design.arms if arm.task == "actual" and arm.assistance != "none"]


def teams(study: Study) -> list[Team]:
    """Complementary means better than both (Bansal et al., 2021).

    People alone are the same people's first answers or, failing those, the arms without an AI.
    """
    if not study.design.performance:
        return []
    measure = study.design.performance[0]
    aloud = {arm.name: arm.think_aloud for arm in study.design.arms}
    no_ai = [
        arm.name for arm in study.design.arms if arm.task == "actual" and arm.assistance == "none"
    ]
    found = []
    for group in (cell for arm in advised_arms(study) for cell in study.design.cells_of(arm)):
        team, ai, first = (
            study.scores.of(prefix + measure, group)[:, None] for prefix in ("", "ai_", "first_")
        )
        if not present(team + ai).any():
            continue
        unaided = study.design.cell(
            "actual", [a for a in no_ai if aloud[a] == aloud[group.arms[0]]]
        )
        sides = {"the AI alone": complete(np.hstack([team, ai]))}
        if present(first).any():
            sides["first answers"] = complete(np.hstack([team, first]))
        elif present(alone := study.scores.of(measure, unaided)[:, None]).any():
            sides["people without an AI"] = np.hstack([team, alone])
        rows = [
            Result(
                study.design.name_of(group),
                measure,
                f"team vs {other}",
                "paired t test" if present(both).any() else "Welch's t test",
                family="the team against its members",
            ).with_t(
                estimates.contrast([(1, both[:, 0]), (-1, both[:, 1])]),
                study.alpha,
                f"team - {other}",
            )
            for other, both in sides.items()
        ]
        found.append((group, rows))
    adjust(row for _, rows in found for row in rows)
    return [
        Team(group, rows[0], rows[1] if rows[1:] else None, _complementary(study, rows))
        for group, rows in found
    ]


def _complementary(study: Study, rows: list[Result]) -> str:
    sign = study.measure(study.design.performance[0]).sign
    if any(row.estimate * sign <= 0 for row in rows):
        return "no"
    shown = len(rows) == 2 and all(row.p_adjusted < study.alpha for row in rows)
    return "yes" if shown else "not shown"


def traced_ratings(study: Study) -> list[tuple[Cell, str]]:
    """The ratings that an arm gave three times or more along the trials."""
    return [
        (study.design.cell(arm.task, [arm.name]), measure)
        for arm in study.design.arms
        for measure in study.rated
        if study.order_known
        and any(r.measure == measure and len(r.positions) > 2 for r in arm.ratings)
    ]


def trace(study: Study, group: Cell, measure: str) -> dict[float, estimates.Estimate]:
    """The mean rating at each position."""
    seen = study.scores.observed(measure, group)
    by_position = pd.Series(seen.value).groupby(seen.position).agg(["mean", "sem", "count"])
    return {
        position: estimates.Estimate(mean, sem, count - 1, count)
        for position, mean, sem, count in by_position.itertuples()
    }


def after_errors(study: Study) -> list[Result]:
    """Ratings given when the AI has erred since the last one, against ratings when it has not."""
    rows = []
    for group, measure in traced_ratings(study):
        rated, trials = (
            study.scores.observed(measure, group),
            study.scores.trials(group),
        )
        asked = np.unique(rated.position)
        errors = trials.where(trials.ai_right == 0)
        occasions = [
            seen.person * (len(asked) + 1) + np.searchsorted(asked, seen.position)
            for seen in (rated, errors)
        ]
        erred = np.isin(*occasions)
        after, otherwise = (
            mean_by_person(rated.where(keep), len(study.scores.ids)) for keep in (erred, ~erred)
        )
        change = estimates.mean(after - otherwise)
        if change.n:
            row = Result(
                study.design.name_of(group),
                measure,
                "ai error",
                "paired t test",
                family="ratings after errors",
            )
            row.with_t(change, study.alpha, "after an error - otherwise")
            sd = estimates.spread([after - otherwise])
            rows.append(row.with_size("d_z", *estimates.standardised(change, sd, study.alpha)))
    adjust(rows)
    return rows
