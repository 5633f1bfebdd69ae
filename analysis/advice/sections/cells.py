"""Writes results in their measure's own units, as table cells, figure points and phrases."""

from collections.abc import Sequence
from math import isfinite

from realtask.analysis.advice.study import Study
from realtask.analysis.design.cells import AI_CORRECT
from realtask.analysis.design.measures import CHOICE_LABEL
from realtask.analysis.design.of_trials import Measure
from realtask.analysis.report import apa
from realtask.analysis.report.blocks import Table
from realtask.analysis.report.cells import TEST_HEADER, reason, result_cells
from realtask.analysis.report.units import Units, units
from realtask.analysis.stats.results import Result
from realtask.analysis.stats.tested import Tested


def measure_of(study: Study, tested: Tested) -> Measure:
    return study.measure(tested.plan.measure, tested.plan.task)


def units_of(study: Study, tested: Tested) -> Units:
    return units(measure_of(study, tested), tested.columns, study.alpha)


def label_of(study: Study, tested: Tested) -> str:
    label = measure_of(study, tested).label
    return (
        f"drop in {label} when the AI is wrong"
        if tested.plan.factors[1:] == (AI_CORRECT,)
        else label
    )


def measures(labels: Sequence[str], last: str = "and") -> str:
    """Measures' labels as a phrase, with the final choices named together."""
    chosen = [
        label.removeprefix(CHOICE_LABEL) for label in labels if label.startswith(CHOICE_LABEL)
    ]
    others = [label for label in labels if not label.startswith(CHOICE_LABEL)]
    together = f"the final choice{'s' * (len(chosen) > 1)} ({', '.join(chosen)})"
    return apa.listed(others + [together] * bool(chosen), last)


def mark(result: Result, study: Study) -> str:
    """A dagger for a test that the study's plan left out of its declared families."""
    return "†" * (
        bool(study.plan.families or study.plan.contrasts) and result.role != "confirmatory"
    )


def tests_table(
    study: Study, tested: Sequence[Tested], caption: str, note: str = "", folded: bool = False
) -> Table:
    """Tests that share their levels: each level's mean, then the test."""
    levels, rows = tested[0].levels, []
    two = len(levels) == 2
    for one in tested:
        unit, result = units_of(study, one), one.result
        drop = len(one.plan.factors) > 1
        row = [apa.capital(label_of(study, one)) + mark(result, study), f"{result.n:,}"]
        means = (
            unit.chosen(one.column(at)) if one.is_choice else unit.estimated(one.mean(at), not drop)
            for at in levels
        )
        row += map(unit.with_interval, means)
        if two:
            difference = (
                apa.NONE
                if one.is_choice
                else unit.difference(result.estimate, result.ci_low, result.ci_high)
            )
            row.append(difference)
        rows.append(row + result_cells(result))
    header = ["Measure", "n", *levels, *["Difference"] * two, *TEST_HEADER]
    notes = [f"Means of people's scores, with {apa.confidence(study.alpha)}s.", note]
    if any(mark(one.result, study) for one in tested):
        notes.append("† Exploratory: not in a declared family.")
    return Table(caption, header, rows, " ".join(filter(None, notes)), folded=folded)


def pairs_table(study: Study, tested: Sequence[Tested], caption: str) -> Table:
    rows = [
        [
            apa.capital(label_of(study, one)),
            f"{a} − {b}",
            units_of(study, one).difference(pair.estimate, pair.ci_low, pair.ci_high),
            *result_cells(pair),
        ]
        for one in tested
        for (a, b), pair in one.pairs.items()
    ]
    note = "Holm's p is over a measure's pairs, and is never below that of the test of all levels."
    return Table(
        caption, ["Measure", "Pair", "Difference", *TEST_HEADER], rows, note, 2, folded=True
    )


def effects_table(study: Study, results: Sequence[Result], caption: str, note: str = "") -> Table:
    """Any results, by scope, measure and effect."""
    adjusted = any(isfinite(result.p_adjusted) for result in results)
    words = {
        "Measure": [apa.capital(study.measure(result.measure).label) for result in results],
        "Arms": [result.scope for result in results],
        "Effect": [effect_name(result.effect) for result in results],
        "Method": [result.test for result in results],
    }
    # What every row shares is said once, under the table.
    shared = [name for name in list(words)[1:] if len(set(words[name])) == 1]
    note = " ".join([*(f"{name}: {words.pop(name)[0]}." for name in shared), note]).strip()
    rows = [
        [*labels, f"{result.n:,}", *result_cells(result, adjusted)]
        for result, *labels in zip(results, *words.values(), strict=True)
    ]
    tests = [name for name in TEST_HEADER if adjusted or name != "Holm p"]
    return Table(caption, [*words, "n", *tests], rows, note, len(words), folded=True)


def effect_name(effect: str) -> str:
    return (
        effect.replace(" x ", " × ")
        .replace("ai_correct", "AI right or wrong")
        .replace(" - ", " − ")
    )


def effect_sentence(study: Study, tested: Tested) -> str:
    """What one test shows, by the result that verdicts use."""
    row, test = tested.general, tested.plan
    label, unit = apa.capital(measure_of(study, tested).label), units_of(study, tested)
    if not row.estimable:
        return f"{label} by {effect_name(test.effect)} cannot be tested: {reason(row)}."
    is_shown, p = row.p_adjusted < study.alpha, apa.p_is(row.p_adjusted)
    if test.name or (len(test.factors) == 1 and len(test.levels) == 2):
        size = unit.difference(row.estimate, row.ci_low, row.ci_high) + " points" * unit.share
        return f"{label}, {effect_name(row.contrast)}: {size}, {p}."
    if len(test.factors) == 1:
        return (
            f"{label} {'differs' if is_shown else 'is not shown to differ'} by {test.effect} ({p})."
        )
    others = apa.listed([effect_name(name) for name in test.factors if name != test.factor])
    verb = "depends" if is_shown else "is not shown to depend"
    return (
        f"The effect of {test.factor} on {label[:1].lower()}{label[1:]} {verb} on {others} ({p})."
    )
