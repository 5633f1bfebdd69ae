"""The main tests: designs within each task, then arms against each other."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from realtask.analysis.advice.findings import Findings
from realtask.analysis.advice.sections import cells
from realtask.analysis.advice.study import Study
from realtask.analysis.design.cells import AI_CORRECT, ARM, Cell
from realtask.analysis.design.design import Comparison
from realtask.analysis.design.measures import CHOICE_LABEL
from realtask.analysis.design.planned import RELIANCE, is_further
from realtask.analysis.design.sample import NO_ARM, some
from realtask.analysis.report import apa, plots
from realtask.analysis.report.blocks import Block, Bullets, Figure, Heading, Section, Table
from realtask.analysis.report.headlines import kind_of
from realtask.analysis.report.plots import Row
from realtask.analysis.report.units import units
from realtask.analysis.stats.tested import Tested


def designs_section(findings: Findings) -> Section:
    study, design = findings.study, findings.study.design
    blocks: list[Block] = []
    for comparison in (one for one in design.comparisons if one.grid.names != (ARM,)):
        task, scope = comparison.task, comparison.scope
        blocks.append(
            Heading(f"{apa.capital(task)} task" + f" ({scope})" * (scope not in (task, NO_ARM)))
        )
        own = [one for one in findings.tested if one.plan.scope == scope and one.plan.task == task]
        main = [one for one in own if not one.across_tasks and not is_further(one.plan)]
        for factor in comparison.grid.names:
            tested = [
                one
                for one in main
                if one.plan.factors in ((factor,), (factor, AI_CORRECT)) and not one.plan.name
            ]
            methods = apa.listed(list(dict.fromkeys(one.result.test for one in tested)))
            blocks += [
                *_performance_figure(study, comparison, findings.main_effects(comparison, factor)),
                *_choices_figure(study, comparison, [one for one in tested if one.is_choice]),
                *_tables(
                    study,
                    tested,
                    f"each {kind_of(factor)} in the {task} task",
                    f"Tests: {methods}.",
                ),
            ]
        if crossed := [one for one in main if len(set(one.plan.factors) - {AI_CORRECT}) > 1]:
            blocks.append(
                _both_ways(study, crossed, f"Interactions in the {task} task.", folded=False)
            )
    for title, tested in _further(findings).items():
        blocks.append(_both_ways(study, tested, title))
    return Section("Comparing the designs", blocks)


def _further(findings: Findings) -> dict[str, list[Tested]]:
    found: dict[str, list[Tested]] = {}
    for one in findings.tested:
        kind = one.plan.family.partition(", ")[0]
        if one.plan.name or one.across_tasks or (is_further(one.plan) and kind != RELIANCE):
            title = (
                "Planned contrasts."
                if one.plan.name
                else "Each effect by task."
                if one.across_tasks
                else f"{apa.capital(kind)} (exploratory)."
            )
            found.setdefault(title, []).append(one)
    return found


def _both_ways(study: Study, tested: Sequence[Tested], caption: str, folded: bool = True) -> Table:
    rows = [row for one in tested for row in (one.result, one.classical, one.general) if row]
    note = (
        "A contrast of cell means is the test that verdicts use. The others speak of these items."
    )
    return replace(cells.effects_table(study, rows, caption, note), folded=folded)


def arms_section(findings: Findings) -> Section:
    study = findings.study
    blocks: list[Block] = [
        figure for task in ("actual", "proxy") for figure in _arms_figure(study, task)
    ]
    by_cells: dict[tuple[Cell, ...], list[Tested]] = {}
    for one in findings.tested:
        if one.plan.grid.names == (ARM,) and not (is_further(one.plan) or one.plan.name):
            by_cells.setdefault(one.plan.cells, []).append(one)
    for tested in by_cells.values():
        title = f"arms in the {tested[0].plan.task} task: {apa.listed(tested[0].levels)}"
        blocks += _tables(study, tested, title, "Welch's ANOVA.")
    return Section("Comparing the arms", blocks)


def _tables(study: Study, tested: Sequence[Tested], title: str, how: str) -> list[Block]:
    if not tested:
        return []
    classical = [
        f"{cells.label_of(study, one)} {apa.statistic(one.classical)}, {apa.p_is(one.classical.p)}"
        for one in tested
        if one.classical and one.classical.estimable
    ]
    how += f" Classical ANOVA: {'; '.join(classical)}." if classical else ""
    if len(tested[0].levels) > 2 and len(tested[0].arrays) == 1:
        how += " Degrees of freedom carry the Greenhouse–Geisser correction."
    blocks: list[Block] = [cells.tests_table(study, tested, f"{apa.capital(title)}.", how)]
    missing: dict[str, list[str]] = {}
    for one in tested:
        if one.incomplete:
            who = f"{apa.people(len(one.incomplete))} ({some(one.incomplete)})"
            missing.setdefault(who, []).append(cells.label_of(study, one))
    if missing:
        lines = [
            f"Left out of {apa.listed(labels)} for lack of a score: {who}."
            for who, labels in missing.items()
        ]
        blocks.append(Bullets(lines))
    if len(tested[0].levels) > 2:
        blocks.append(cells.pairs_table(study, tested, f"Pair by pair, {title}."))
    return blocks


def _performance_figure(
    study: Study, comparison: Comparison, effects: dict[str, Tested]
) -> list[Figure]:
    names = {"accuracy_ai_right": "AI right", "accuracy_ai_wrong": "AI wrong"}
    shown = [
        effects[name]
        for name in study.design.performance
        if name in effects and effects[name].result.n
    ]
    if not shown:
        return []
    rows = [
        Row(
            names.get(one.plan.measure, "All trials"),
            {at: cells.units_of(study, one).estimated(one.mean(at)) for at in one.levels},
        )
        for one in shown
    ]
    measure, factor = cells.measure_of(study, shown[0]), shown[0].plan.factor
    plot = plots.dots(rows, shown[0].levels, apa.capital(measure.label) + " (%)" * measure.share)
    caption = (
        f"{apa.capital(measure.label)} by {factor} in the {comparison.task} task, with "
        f"{apa.confidence(study.alpha)}s."
    )
    return [Figure(f"performance-by-{factor}-{comparison.scope}", caption, plot)]


def _choices_figure(
    study: Study, comparison: Comparison, choices: Sequence[Tested]
) -> list[Figure]:
    rows = {
        apa.capital(cells.label_of(study, one).removeprefix(CHOICE_LABEL)): [
            100 * float(np.nanmean(one.column(level))) for level in one.levels
        ]
        for one in choices
        if one.result.n
    }
    if not rows:
        return []
    plot = plots.shares(
        rows, choices[0].levels, f"People choosing each {kind_of(choices[0].plan.factor)} (%)"
    )
    caption = f"The final choices after the {comparison.task} task."
    return [Figure(f"choices-{comparison.scope}", caption, plot)]


def _arms_figure(study: Study, task: str) -> list[Figure]:
    if not study.design.performance:
        return []
    name = study.design.performance[0]
    groups = [study.design.cell(task, [arm.name]) for arm in study.design.arms if arm.task == task]
    scores = {group.arms[0]: study.scores.of(name, group) for group in groups}
    scores = {arm: column for arm, column in scores.items() if not np.isnan(column).all()}
    if len(scores) < 2:
        return []
    measure = study.measure(name, task)
    unit = units(measure, list(scores.values()), study.alpha)
    ai = unit.mean(study.scores.of(f"ai_{name}", study.design.cell(task, list(scores)))).value
    line = None if np.isnan(ai) else ai
    rows = [Row(arm, {"": unit.mean(column)}) for arm, column in scores.items()]
    plot = plots.dots(rows, [""], apa.capital(measure.label) + " (%)" * measure.share, line)
    caption = (
        f"{apa.capital(measure.label)} by arm in the {task} task, with "
        f"{apa.confidence(study.alpha)}s."
    )
    caption += "" if line is None else " The dashed line is the AI alone."
    return [Figure(f"performance-by-arm-{task}", caption, plot)]


def means_table(
    study: Study,
    names: Sequence[str],
    groups: Sequence[Cell],
    caption: str,
    note: str = "",
    folded: bool = False,
) -> list[Table]:
    """A row for each measure and a column for each group, leaving out those with no scores."""
    scores = {name: {group: study.scores.of(name, group) for group in groups} for name in names}
    groups = [g for g in groups if any(not np.isnan(scores[name][g]).all() for name in names)]
    rows = []
    for name in names:
        columns = [scores[name][group] for group in groups]
        if any(not np.isnan(column).all() for column in columns):
            unit = units(study.measure(name), columns, study.alpha)
            rows.append(
                [
                    apa.capital(study.measure(name).label),
                    *(unit.with_interval(unit.mean(c)) for c in columns),
                ]
            )
    note = f"Means of people's scores, with {apa.confidence(study.alpha)}s. {note}".strip()
    return (
        [Table(caption, ["Measure", *map(study.design.name_of, groups)], rows, note, folded=folded)]
        if rows
        else []
    )
