"""Finds the factors in a study's rows, the order in which people met them, and any pre-test."""

from collections.abc import Collection, Sequence
from math import prod

import pandas as pd

from realtask.analysis.design.cells import DESIGN, ORDER, STAGE, Factor
from realtask.analysis.design.names import FACTOR, name_problem
from realtask.analysis.design.outline import USUAL_PRE_TESTS
from realtask.analysis.errors import InputError


def factor_columns(*frames: pd.DataFrame) -> dict[str, str]:
    """The column of each factor by its name, `design` first."""
    columns = {DESIGN: DESIGN}
    for column in (str(column) for frame in frames for column in frame):
        name = column.removeprefix(FACTOR)
        if column.startswith(FACTOR) and (problem := name_problem(name)):
            raise InputError(f"A factor cannot be called {name!r}: {problem}. Rename {column}.")
        if column.startswith(FACTOR) or column == STAGE:
            columns[name] = column
    return columns


def order_of(factor: str) -> str:
    """The name of the factor that says which of another's levels someone met first."""
    return ORDER if factor == DESIGN else f"{ORDER} of {factor}"


def found_in(rows: pd.DataFrame, name: str, column: str) -> Factor:
    """It varies within people if most of them meet more than one level."""
    met = rows[["person", column]].dropna().drop_duplicates()
    levels = met[column].unique() if name == STAGE else sorted(met[column].unique())
    return Factor(name, tuple(levels), bool(len(met) and met.person.value_counts().median() > 1))


def find_pre_test(trials: pd.DataFrame, stated: str | None) -> str | None:
    """The stage that is said to be one, or is called so, or comes first and alone has no AI."""
    stages = list(trials[STAGE].dropna().unique()) if STAGE in trials else []
    if stated and stated not in stages:
        known = ", ".join(stages) or "none"
        raise InputError(f"analysis.pre_test: no trial is in a stage {stated!r}. Stages: {known}.")
    if stated or len(stages) < 2:
        return stated
    by_stage = trials.groupby(STAGE)
    is_aided = by_stage.ai.count() > 0
    first = by_stage.position.mean().fillna(0).idxmin()
    is_unaided = not is_aided[first] and is_aided.drop(first).all()
    named = [stage for stage in stages if stage.casefold() in USUAL_PRE_TESTS]
    return named[0] if len(named) == 1 else str(first) if is_unaided else None


def with_periods(
    trials: pd.DataFrame, columns: dict[str, str], in_blocks: Collection[str] | None = None
) -> tuple[pd.DataFrame, list[str]]:
    """Adds `period`, which counts a person's blocks, and an `order` for each factor that has one.

    Also returns those factors. One whose levels are interleaved trial by trial has no order.
    `in_blocks` names those that are not, where the study says so.
    """
    sitting = ["person", "task", *[STAGE] * (STAGE in columns)]
    factors = [found_in(trials, name, column) for name, column in columns.items() if name != STAGE]
    within = [factor for factor in factors if factor.within]
    if not within:
        return trials.assign(period=0), []
    used = [*sitting, "block", "position", *(columns[factor.name] for factor in within)]
    codes = pd.DataFrame({c: pd.factorize(trials[c], sort=True)[0] for c in used}, trials.index)
    codes = codes.sort_values([*sitting, "position", "block"], kind="stable")
    is_new = codes != codes.shift()
    who = is_new[sitting].any(axis=1).cumsum()
    is_first = who != who.shift()

    def is_blocked(factor: Factor, others: Sequence[Factor]) -> bool:
        if in_blocks is not None:
            return factor.name in in_blocks
        changes = is_new[columns[factor.name]] & ~is_first
        most = max(2 * len(factor.levels), prod(len(each.levels) for each in others))
        return (
            not (changes & ~is_new.block).any() or changes.groupby(who).sum().quantile(0.9) < most
        )

    blocked = [factor.name for factor in within if is_blocked(factor, within)]
    starts = is_new[["block", *(columns[name] for name in blocked)]].any(axis=1) & ~is_first
    added = {"period": starts.groupby(who).cumsum()}
    for name in blocked:
        added[order_of(name)] = (
            trials[columns[name]].loc[codes.index].groupby(who).transform("first")
        )
    return trials.assign(**added), blocked
