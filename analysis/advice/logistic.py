"""Logistic models with crossed participant and item effects (Baayen, Davidson and Bates, 2008)."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import special

from realtask.analysis.advice.reliance import advised_arms
from realtask.analysis.advice.study import Study
from realtask.analysis.design.cells import Array, Cell
from realtask.analysis.stats.estimates import Estimate
from realtask.analysis.stats.results import Result

TEST = "logistic mixed model"
FEWEST_PEOPLE, FEWEST_ITEMS = 10, 5
MOST_TRIALS = 24_000  # Past this the items, not the people, limit the model's precision.
_BASELINE = re.compile("control|baseline|^no[ _-]", re.IGNORECASE)


def logistic_models(study: Study) -> list[Result]:
    if study.rows.numeric or not study.design.performance:
        return []
    return [row for model in _models(study) for row in _fit(study, *model)]


def _models(study: Study) -> Iterator[tuple[str, str, str, Sequence[Cell]]]:
    for comparison in study.design.comparisons:
        if comparison.grid.names == ("design",):
            for measure in ("accuracy", "accuracy_ai_wrong"):
                if measure in study.design.performance:
                    yield comparison.scope, measure, "design", comparison.grid.cells
    for measure, arms in (
        ("accuracy", [arm for arm in study.design.arms if arm.task == "actual"]),
        ("agreement", advised_arms(study)),
        ("accuracy", [arm for arm in study.design.arms if arm.task == "proxy"]),
    ):
        if len(arms) > 1:
            scope = " vs ".join(arm.name for arm in arms)
            arms = sorted(
                arms, key=lambda a: (a.assistance != "none", not _BASELINE.search(a.name))
            )
            yield scope, measure, "arm", [study.design.cell(arm.task, [arm.name]) for arm in arms]


def _fit(
    study: Study, scope: str, measure: str, effect: str, cells: Sequence[Cell]
) -> list[Result]:
    """Each cell against the first. Within people, a design's effect may vary by person and item."""
    seen = [study.scores.observed(measure, cell) for cell in cells]
    level = np.repeat(np.arange(len(cells)), [len(one.value) for one in seen])
    person, item, y = (
        np.concatenate([getattr(one, key) for one in seen]) for key in ("person", "item", "value")
    )
    keep, people = item >= 0, np.unique(person)
    sampled = keep.sum() > MOST_TRIALS
    if sampled:
        size = max(len(people) * MOST_TRIALS // keep.sum(), min(len(people), 100))
        keep &= np.isin(person, np.random.default_rng(0).choice(people, size, replace=False))
    level, person, item, y = level[keep], person[keep], item[keep], y[keep]
    n = len(np.unique(person))
    failed = Result(scope, measure, effect, TEST, n, role="check")
    if n < FEWEST_PEOPLE or len(np.unique(item)) < FEWEST_ITEMS or len(y) < 2 * n:
        return [
            failed.cannot(
                f"it needs {FEWEST_PEOPLE} people with several trials, and {FEWEST_ITEMS} named "
                "items"
            )
        ]
    if len(np.unique(2 * level + y)) < 2 * len(cells):
        return [failed.cannot(f"in one {effect}, every answer scores the same")]

    within = len(np.unique(person * len(cells) + level)) > n
    factors = {"participant": person, "item": item}
    if within:
        factors |= {f"{name} x design": ids * len(cells) + level for name, ids in factors.items()}
    coefficients, errors, variances = _laplace_fit(y, level, list(factors.values()))
    if not np.isfinite(errors).all():
        return [failed.cannot("the model did not converge")]
    note = (
        "SDs: "
        + ", ".join(f"{k} {v**0.5:.3f}" for k, v in zip(factors, variances, strict=True))
        + "."
    )
    note += f" Fitted to a random {n:,} of {len(people):,} people." if sampled else ""
    rows = []
    for cell, coefficient, error in list(zip(cells, coefficients, errors, strict=True))[1:]:
        name = " - ".join(each.levels.get(effect, each.arms[0]) for each in (cell, cells[0]))
        row = Result(scope, measure, f"{effect}: {name}", TEST, n, role="check", note=note)
        row.with_estimate(Estimate(coefficient, error, np.inf), study.alpha, f"{name}, in log odds")
        row.statistic, row.statistic_type = coefficient / error, "z"
        row.p = float(2 * special.ndtr(-abs(row.statistic)))
        rows.append(row.with_size("odds ratio", *np.exp([coefficient, row.ci_low, row.ci_high])))
    return rows


def _laplace_fit(y: Array, level: Array, factors: Sequence[Array]) -> tuple[Array, Array, Array]:
    """Coefficients, their standard errors and the random effects' variances (Sigrist, 2022)."""
    import gpboost  # Slow to load, and many reports have no model to fit.

    design = np.eye(level.max() + 1)[level]
    design[:, 0] = 1
    model = gpboost.GPModel(
        group_data=np.column_stack(factors),
        likelihood="bernoulli_logit",
        matrix_inversion_method="cholesky",
        num_parallel_threads=1,
    )
    try:
        model.fit(y=y, X=design)
        coefficients, errors = np.asarray(model.get_coef(std_err=True))
    except gpboost.basic.GPBoostError:
        return np.array([np.nan]), np.array([np.nan]), np.array([np.nan])
    return coefficients, errors, np.asarray(model.get_cov_pars()).ravel()
