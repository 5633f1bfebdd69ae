"""How far each design leads by each way of judging it: the first figure, and the tables behind it."""

from collections.abc import Sequence
from math import isfinite

from realtask.analysis.advice.findings import Findings
from realtask.analysis.advice.sections import cells
from realtask.analysis.advice.study import Study
from realtask.analysis.design.measures import AI_RIGHT
from realtask.analysis.report import apa, plots
from realtask.analysis.report.blocks import Block, Figure, Paragraph, Section, Table
from realtask.analysis.report.cells import result_cells
from realtask.analysis.report.headlines import kind_of
from realtask.analysis.report.plots import Point, Row
from realtask.analysis.stats import clustered
from realtask.analysis.stats.estimates import Estimate
from realtask.analysis.stats.tested import Tested

SIDES = [
    ("proxy", True, "Proxy task"),
    ("proxy", False, "Opinion, proxy task"),
    ("actual", False, "Opinion, actual task"),
    ("actual", True, "Actual performance"),
]


def _sides(findings: Findings) -> list[tuple[str, str, list[Tested]]]:
    """Each factor under each way of judging it, with its main effects."""
    design, found = findings.study.design, []
    for task, is_performance, title in SIDES:
        own = [one for one in design.comparisons if one.task == task]
        for comparison in own:
            for factor in comparison.to_choose:
                effects = findings.main_effects(comparison, factor)
                opinions = [name for name in comparison.opinion if design.is_opinion(name)]
                names = design.performance if is_performance else opinions
                tested = [
                    effects[name] for name in names if name in effects and effects[name].result.n
                ]
                found += [
                    (factor, title + f" ({comparison.scope})" * (len(own) > 1), tested)
                ] * bool(tested)
    return found


def leads_figure(findings: Findings) -> list[Figure]:
    sides = _sides(findings)
    if not sides:
        return []
    factor, levels = sides[0][0], sides[0][2][0].levels
    rows: list[Row] = []
    for _, title, tested in (
        side for side in sides if side[0] == factor and side[2][0].levels == levels
    ):
        shown = [row for one in tested if (row := _row(findings.study, one)).points]
        rows += [Row(title), *shown] if shown else []
    if not rows:
        return []
    kind, interval = kind_of(factor), apa.confidence(findings.study.alpha)
    if len(levels) == 2:
        axis, series = f"Lead in SDs: {levels[1]} to the left, {levels[0]} to the right", [""]
        caption = f"Which {kind} is better by each way of judging, and by how much."
    else:
        axis, series = "Lead in SDs; right is better", levels
        caption = f"How far each {kind} is ahead of the mean of all, by each way of judging."
    caption += (
        f" An SD is how much people usually differ. Lines are {interval}s, not corrected for "
        "multiple tests. Costs, such as error, are turned round."
    )
    return [Figure("leads", caption, plots.dots(rows, series, axis, line=0, width=4.7))]


def _row(study: Study, tested: Tested) -> Row:
    measure, moments = study.measure(tested.plan.measure, tested.plan.task), tested.evidence.moments
    by_level, names = tested.plan.by_level, tested.levels
    contrast = by_level - by_level.mean(axis=0)
    if len(names) == 2:
        contrast, names = tested.plan.by_pair, [""]
    points = {}
    for name, *found in zip(names, *clustered.estimate(moments, contrast), strict=True):
        lead = Estimate(*found).times(measure.sign / float(moments.sd))
        if isfinite(lead.se):
            points[name] = Point(lead.value, *lead.interval(study.alpha))
    return Row(apa.capital(measure.label), points)


def evidence_section(findings: Findings) -> Section:
    """The tests that the verdicts rest on."""
    study = findings.study
    blocks: list[Block] = []
    for factor, title, tested in _sides(findings):
        blocks.append(
            _pairs_table(study, tested, f"{title}: each {kind_of(factor)} against each other.")
        )
    blocks += gaps_table(study, [one for one in findings.tested if one.across_tasks])
    opening = Paragraph(
        "These tests allow for the order in which people met the designs and, where items are "
        "named, for a design's suiting some items more than others. A significant result beside a "
        "non-significant one is no evidence that the two differ, so a verdict needs a significant "
        "gap between them, or a difference that is shown to be small."
    )
    return Section("The evidence behind the verdict", [opening, *blocks] if blocks else [])


def _pairs_table(study: Study, tested: Sequence[Tested], caption: str) -> Table:
    rows = []
    for one in tested:
        unit, small = cells.units_of(study, one), one.equivalence(study.plan)
        for ((a, b), row), level in zip(one.general_pairs.items(), small, strict=True):
            label = apa.capital(cells.label_of(study, one)) + cells.mark(row, study)
            found = [
                unit.difference(row.estimate, row.ci_low, row.ci_high),
                apa.p_value(row.p_adjusted),
                apa.p_value(level.p),
                row.generalises_to,
            ]
            rows.append([label, f"{a} − {b}", *(found if row.estimable else result_cells(row))])
    note = (
        f"Differences with {apa.confidence(study.alpha)}s; shares are in percentage points. A low "
        f"“Small p” shows the difference to be within ±{study.plan.equivalence_bound:g} SD."
    )
    header = ["Measure", "Pair", "Difference", "Holm p", "Small p", "Holds over"]
    return Table(caption, header, rows, note, 2, folded=len(rows) > 16)


def gaps_table(study: Study, tested: Sequence[Tested]) -> list[Table]:
    rows = []
    for one in (one for one in tested if not one.plan.measure.endswith(AI_RIGHT)):
        unit = cells.units_of(study, one)
        for (a, b), row in one.general_pairs.items():
            gap = [
                unit.difference(row.estimate, row.ci_low, row.ci_high),
                apa.p_value(row.p_adjusted),
                row.generalises_to,
            ]
            label = apa.capital(cells.label_of(study, one)) + cells.mark(row, study)
            rows.append([label, f"{a} − {b}", *(gap if row.estimable else result_cells(row))])
    caption = "The gap between the tasks: each difference in the proxy task, minus the same in the actual task."
    header = ["Measure", "Pair", "Gap", "Holm p", "Holds over"]
    return [Table(caption, header, rows, labels=2, folded=len(rows) > 16)] if rows else []
