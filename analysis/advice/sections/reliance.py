"""How people relied on the AI."""

from collections.abc import Sequence

import numpy as np

from realtask.analysis.advice import reliance
from realtask.analysis.advice.reliance import Team
from realtask.analysis.advice.sections import cells
from realtask.analysis.advice.sections.comparing import means_table
from realtask.analysis.advice.study import Study
from realtask.analysis.design.cells import Cell
from realtask.analysis.design.of_trials import OF_TRIALS, reliance_measures
from realtask.analysis.report import apa, plots
from realtask.analysis.report.blocks import Block, Figure, Heading, Section, Table
from realtask.analysis.report.cells import TEST_HEADER, result_cells
from realtask.analysis.report.units import Units, units
from realtask.analysis.stats.results import Result
from realtask.analysis.stats.tested import Tested


def reliance_section(
    study: Study, tested: Sequence[Tested], teams: Sequence[Team], changes: Sequence[Result]
) -> Section:
    groups = [cell for arm in reliance.advised_arms(study) for cell in study.design.cells_of(arm)]
    defined = [
        f"{apa.capital(rule.measure.label)}: {rule.definition}."
        for name, rule in OF_TRIALS.items()
        if rule.definition and any(not np.isnan(study.scores.of(name, g)).all() for g in groups)
    ]
    note = " ".join([*defined, "Someone who met no such trial is missing, not zero."])
    blocks: list[Block] = [
        *means_table(
            study, reliance_measures(), groups, "Use of the AI's advice in the actual task.", note
        )
    ]
    if tested:
        rows = [row for one in tested for row in (one.result, one.classical) if row]
        note = "Between arms, Welch's test is followed by the classical one, which is not adjusted."
        blocks.append(cells.effects_table(study, rows, "Tests of reliance (exploratory).", note))
    if teams:
        blocks.append(_team_table(study, teams))
    if figures := _traces(study):
        blocks += [Heading("Ratings along the way"), *figures]
    if changes:
        blocks.append(_changes_table(study, changes))
    return Section("Reliance", blocks)


def _team_table(study: Study, teams: Sequence[Team]) -> Table:
    name, rows = study.design.performance[0], []
    for team in teams:
        scores, ai = (study.scores.of(prefix + name, team.group) for prefix in ("", "ai_"))
        unit = units(study.measure(name), [scores], study.alpha)
        leads = [
            unit.difference(row.estimate, row.ci_low, row.ci_high) if row else apa.NONE
            for row in (team.against_ai, team.against_people)
        ]
        means = [unit.level(unit.mean(column).value) for column in (scores, ai)]
        rows.append(
            [study.design.name_of(team.group), *means, *leads, apa.capital(team.complementary)]
        )
    sources = sorted(
        {t.against_people.effect.removeprefix("team vs ") for t in teams if t.against_people}
    )
    note = (
        f"People alone are {apa.listed(sources, 'or')}. "
        if sources
        else "There is no measure of people alone. "
    )
    note += (
        "Complementary means significantly better than both, after Holm's correction; no means "
        "not ahead of both."
    )
    header = ["", "Team", "AI alone", "Team − AI", "Team − people alone", "Complementary"]
    return Table(
        f"{apa.capital(study.measure(name).label)} of people with the AI, against each alone.",
        header,
        rows,
        note,
    )


def _traces(study: Study) -> list[Figure]:
    by_measure: dict[str, list[Cell]] = {}
    for group, name in reliance.traced_ratings(study):
        by_measure.setdefault(name, []).append(group)
    figures = []
    trials = study.scores.trials(
        study.design.cell(
            "actual" if study.design.of_task("actual") else "proxy",
            [arm.name for arm in study.design.arms],
        )
    )
    errors = np.setdiff1d(
        trials.position[trials.ai_right == 0], trials.position[trials.ai_right == 1]
    )
    for name, groups in by_measure.items():
        measure = study.measure(name)
        unit = Units(measure.share, 2, study.alpha)
        series = {
            study.design.name_of(group): {
                at: unit.point(mean.value, *mean.interval(study.alpha))
                for at, mean in means.items()
            }
            for group in groups
            if (means := reliance.trace(study, group, name))
        }
        if series:
            axis = apa.capital(measure.label) + " (%)" * measure.share
            # These lines are arms, and the first two colours stand for designs.
            plot = plots.lines(series, "Trial", axis, list(errors), first_colour=2)
            caption = (
                f"{apa.capital(measure.label)} across the trials, with "
                f"{apa.confidence(study.alpha)}s."
            )
            caption += " The AI was wrong on the shaded trials." * bool(len(errors))
            figures.append(Figure(f"{name}-by-trial", caption, plot))
    return figures


def _changes_table(study: Study, changes: Sequence[Result]) -> Table:
    rows = []
    for row in changes:
        measure = study.measure(row.measure)
        unit = Units(measure.share, 1 if measure.share else 2, study.alpha)
        change = unit.difference(row.estimate, row.ci_low, row.ci_high)
        rows.append(
            [apa.capital(measure.label), row.scope, f"{row.n:,}", change, *result_cells(row)]
        )
    note = (
        "A person's ratings when the AI had erred since the previous rating, minus their others. "
        "Where errors fall at fixed positions, this is confounded with position."
    )
    header = ["Rating", "Arm", "n", "Change", *TEST_HEADER]
    return Table("Ratings after the AI's errors (exploratory).", header, rows, note, 2)
