"""The first screen of the report: the questions that this study can answer, and one figure."""

from collections.abc import Sequence
from dataclasses import replace

from realtask.analysis.advice.findings import Findings
from realtask.analysis.advice.sections import cells
from realtask.analysis.advice.sections.leads import leads_figure
from realtask.analysis.design.measures import AI_RIGHT
from realtask.analysis.report import apa
from realtask.analysis.report.blocks import Block, Paragraph, Section, Verdict
from realtask.analysis.report.headlines import NOTHING_YET, best_block, headline_block
from realtask.analysis.stats.tested import Tested
from realtask.analysis.verdicts.questions import performance_keys

FEW_PEOPLE = 20
MOST_NAMED = 6


def opening_section(findings: Findings) -> Section:
    study = findings.study
    n = int(study.sample.analysed.sum())
    if not n:
        return Section("Verdict", [NOTHING_YET])
    names = [headline.question.name for headline in findings.headlines]
    scopes = {
        name: {h.question.scope for h in findings.headlines if h.question.name == name}
        for name in names
    }
    blocks: list[Block] = [
        *_hypotheses(findings),
        *_best(findings),
        *(
            headline_block(headline, findings.is_planned, len(scopes[name]) > 1)
            for headline, name in zip(findings.headlines, names, strict=True)
        ),
    ]
    if not blocks or any(len(one.grid.factors) > 1 for one in study.design.comparisons):
        blocks += _effects(findings)
    if n < FEW_PEOPLE:
        blocks.append(
            Paragraph(f"With only {apa.people(n)}, this report can describe but hardly test.")
        )
    blocks += [Paragraph(text) for text in _without_direction(findings)]
    return Section("Verdict", [*blocks, *leads_figure(findings)])


def _best(findings: Findings) -> list[Verdict]:
    design, blocks = findings.study.design, []
    actual = [one for one in design.comparisons if one.task == "actual"]
    compared = actual or design.comparisons
    reader = replace(findings.reader, slack=findings.threats.slack)
    for comparison in compared:
        for factor in comparison.to_choose:
            keys, levels = (
                performance_keys(design, comparison, factor),
                comparison.grid.factor(factor).levels,
            )
            if keys and any(findings.by_key[key].result.n for key in keys):
                where = " in the proxy task" * (not actual) + f" ({comparison.scope})" * (
                    len(compared) > 1
                )
                about = (factor, levels, where, findings.study.alpha, findings.threats.to(keys))
                blocks.append(best_block(reader.side(keys, levels), *about, findings.is_planned))
    return blocks


def _hypotheses(findings: Findings) -> list[Verdict]:
    """A block for each family that the researcher declared."""
    plan, families = findings.study.plan, dict[str, list[Tested]]()
    for one in findings.tested if plan.families or plan.contrasts else ():
        if one.plan.confirmatory:
            families.setdefault(one.plan.name or one.plan.family, []).append(one)
    return [
        replace(
            _summary(findings, tested, f"Hypothesis: {name.replace('_', ' ')}"),
            caveats=findings.threats.to([one.plan.key for one in tested]),
        )
        for name, tested in families.items()
    ]


def _effects(findings: Findings) -> list[Verdict]:
    tested = [
        one
        for one in findings.tested
        if one.plan.confirmatory and one.result.n and not one.plan.measure.endswith(AI_RIGHT)
    ]
    is_declared = findings.study.plan.families or findings.study.plan.contrasts
    if is_declared:
        return []
    if not tested:
        text = "These data compare no designs, arms or factors. The sections below describe them."
        return [Verdict("What do the data show?", "Nothing is compared", text)]
    return [_summary(findings, tested, "What made a difference?")]


def _summary(findings: Findings, tested: Sequence[Tested], question: str) -> Verdict:
    study = findings.study
    found = [one for one in tested if one.general.p_adjusted < study.alpha]
    shown = sorted(found or tested, key=lambda one: not one.general.p_adjusted < 1 or one.general.p)
    answer = f"Significant in {len(found)} of {apa.count(len(tested), 'test')}"
    if len(tested) == 1 or not found:
        answer = "An effect is shown" if found else "No effect is shown"
    if not any(one.general.estimable for one in tested):
        answer = "Cannot tell"
    named = shown[: MOST_NAMED if found else 1]
    text = " ".join(cells.effect_sentence(study, one) for one in named)
    text += f" {len(found) - len(named)} more are in the tables." * (len(found) > len(named))
    role = "Confirmatory" if findings.is_planned else "Exploratory: these tests were not planned"
    over_items = all(one.evidence.over_items for one in named)
    reach = "It holds over people and items" if over_items else "It speaks of these items only"
    return Verdict(question, answer, text, basis=f"{role}. {reach}.")


def _without_direction(findings: Findings) -> list[str]:
    design = findings.study.design
    names = {name for comparison in design.comparisons for name in comparison.opinion}
    unknown = sorted(
        n.removeprefix("choice_") for n in names if design.measure(n).higher_is_better is None
    )
    if not unknown:
        return []
    return [
        f"Left out of the verdict, as nothing says which way is better: {apa.listed(unknown)}. To "
        f"count one, add --higher-is-better {unknown[0]} or --lower-is-better {unknown[0]}."
    ]
