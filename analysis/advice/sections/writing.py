"""Text for a paper: the methods as they were run, and a sentence for each main test."""

from collections.abc import Sequence
from importlib.metadata import version
from math import isfinite

from realtask.analysis.advice.findings import Findings
from realtask.analysis.advice.sections import cells
from realtask.analysis.advice.study import Study
from realtask.analysis.design.outline import ArmOutline, Outline
from realtask.analysis.design.planned import is_further
from realtask.analysis.report import apa
from realtask.analysis.report.blocks import Block, Bullets, Heading, Paragraph, Section
from realtask.analysis.stats import estimates
from realtask.analysis.stats.tested import Tested

_ASSISTANCE = {
    "none": "without an AI",
    "advice": "with the AI's advice",
    "explanation": "with the AI's advice and an explanation",
}
_TIMING = {
    "at_once": "",
    "on_demand": ", shown on request",
    "after_wait": ", shown after a wait",
    "decide_first": ", shown after a first answer",
}


def writing_section(findings: Findings) -> Section:
    study = findings.study
    blocks: list[Block] = [
        Heading("Method"),
        *map(Paragraph, [_design(study), _analysis(findings)]),
    ]
    sentences = [
        sentence(study, one)
        for one in findings.tested
        if one.result.estimable and not is_further(one.plan)
    ]
    if sentences:
        label = ["All of these results come from simulated people."] * study.sample.simulated
        blocks += [Heading("Results"), *map(Paragraph, label), Bullets(sentences)]
    return Section("For your paper", blocks)


def _design(study: Study) -> str:
    people, outline = study.sample.people, study.sample.tables.outline
    reasons = people.left_out[people.left_out != ""].value_counts()
    text = (
        f"Of {apa.count(len(people), 'simulated ' * study.sample.simulated + 'participant')}, "
        f"{study.sample.analysed.sum():,} were analysed"
    )
    text += (
        f" ({'; '.join(f'{n:,} {why}' for why, n in reasons.items())})." if len(reasons) else "."
    )
    if outline and len(outline.arms) > 1:
        ratio = ":".join(str(arm.weight) for arm in study.planned.arms)
        names = apa.listed([arm.name for arm in study.planned.arms])
        text += f" They were assigned at random to the arms {names}, in the ratio {ratio}."
    alike: dict[str, list[ArmOutline]] = {}
    for arm in study.planned.arms:
        alike.setdefault(_what_people_did(study, arm), []).append(arm)
    text += "".join(f" In {_arms(study, arms)}, people {did}" for did, arms in alike.items())
    return text + (
        " " + _procedure(outline) if outline else " The design was worked out from the data."
    )


def _arms(study: Study, arms: Sequence[ArmOutline]) -> str:
    sizes = [f"(n = {study.scores.members(study.design.cells_of(arm)[0]).sum():,})" for arm in arms]
    if len(arms) == 1:
        return f"the {arms[0].name} arm {sizes[0]}"
    named = [f"{arm.name} {size}" for arm, size in zip(arms, sizes, strict=True)]
    return f"the arms {apa.listed(named)}"


def _help_given(study: Study, arm: ArmOutline) -> str:
    """Without a study file, only what the arm's trials record."""
    if study.sample.tables.outline or arm.assistance == "none":
        return f" {_ASSISTANCE[arm.assistance]}{_TIMING[arm.timing]}"
    trials = study.rows.trials
    members = study.scores.members(study.design.cells_of(arm)[0])[trials.person.to_numpy(int)]
    own = trials[members & (trials.task == arm.task)]
    if own.ai.isna().all():
        return ""
    timing = "decide_first" if own.first_answer.notna().any() else "at_once"
    return f" {_ASSISTANCE['advice']}{_TIMING[timing]}"


def _what_people_did(study: Study, arm: ArmOutline) -> str:
    text = "predicted the AI's decisions"
    if arm.task == "actual":
        text = "made their own decisions" + _help_given(study, arm)
    designs, within = list(arm.designs), arm.within
    if len(designs) > 1:
        text += (
            f"; the designs {apa.listed(designs)} varied {'within' if within else 'between'} people"
        )
        text += " in counterbalanced order" * bool(
            within and study.sample.tables.outline and len(arm.orders) > 1
        )
    text += ". They thought aloud as they worked" * arm.think_aloud
    if rated := [
        f"{study.measure(r.measure).label}" + f" ({r.low}–{r.high})" * bool(r.prompt)
        for r in arm.ratings
        if r.measure in study.rated
    ]:
        text += f". They rated {apa.listed(rated)}"
    if arm.choices:
        text += (
            ". At the end they chose between the designs on "
            f"{apa.listed([c.measure.replace('_', ' ') for c in arm.choices])}"
        )
    return text + "."


def _procedure(outline: Outline) -> str:
    text = (
        f"Each person did {apa.count(outline.blocks, 'block')} of "
        f"{apa.count(outline.trials_per_block, 'trial')}."
    )
    ai = "simulated, and wrong" if outline.simulated_ai else "wrong"
    if outline.error_positions:
        text += f" The AI was {ai} on trials {apa.listed(list(map(str, outline.error_positions)))}."
    elif outline.simulated_ai:
        text += (
            " The AI was simulated, and wrong on "
            f"{apa.count(sum(outline.errors_per_block), 'trial')} at random positions."
        )
    if outline.exclusion_rules:
        text += (
            " The exclusion rules were: "
            f"{'; '.join(rule.rstrip('.') for rule in outline.exclusion_rules)}."
        )
    return text


def _analysis(findings: Findings) -> str:
    study = findings.study
    used = {one.plan.test for one in findings.tested if not is_further(one.plan)}
    several = {one.plan.test for one in findings.tested if len(one.levels) > 2}
    equivalence = bool(findings.questions)
    families = {one.plan.family for one in findings.tested if one.plan.confirmatory}
    parts = {
        (
            "People were the unit of analysis: each person's trials and ratings were averaged "
            "first."
        ): True,
        "Designs were compared within people by repeated-measures ANOVA"
        + ", with the Greenhouse–Geisser correction" * ("repeated_anova" in several)
        + ".": "repeated_anova" in used,
        "Separate groups were compared by Welch's ANOVA"
        + ", with partial eta squared from the classical one" * ("welch_anova" in several)
        + ".": "welch_anova" in used,
        "Final choices were tested by exact binomial tests.": "binomial" in used,
        "Final choices were tested by chi-squared tests of equal shares.": "chi_square" in used,
        (
            "Verdicts follow the question of Buçinca et al. (2020). They rest on contrasts of cell "
            "means in which each order of the designs counts equally, with variances clustered by "
            "person"
            + " and by item (Cameron et al., 2011)"
            * any(t.evidence.over_items for t in findings.tested)
            + ". A difference counted as too small to matter if an equivalence test placed it "
            f"within {study.plan.equivalence_bound:g} standard deviations."
        ): equivalence,
        (
            f"{'Other tests' if equivalence else 'Tests'} were two-sided at "
            f"α = {str(study.alpha).removeprefix('0')}, with Holm's "
            f"correction within each family ({'; '.join(sorted(families))})."
        ): bool(families),
        f"The analysis used realtask {version('realtask')}.": True,
    }
    return " ".join(text for text, applies in parts.items() if applies)


def sentence(study: Study, tested: Tested) -> str:
    result, levels, plan = tested.result, tested.levels, tested.plan
    label, unit = cells.label_of(study, tested), cells.units_of(study, tested)
    significant = result.p_adjusted < study.alpha
    evidence = apa.evidence(result, study.alpha) + " (exploratory)" * (not plan.confirmatory)
    if tested.across_tasks:
        verb = "differed" if significant else "did not differ significantly"
        return (
            f"The effect of {plan.effect.removeprefix('task x ')} on {label} {verb} between the "
            f"tasks, {evidence}."
        )
    if plan.name or len(set(plan.factors) - {"ai_correct"}) > 1:
        verb = "was" if significant else "was not"
        return f"For {label}, the effect {cells.effect_name(plan.effect)} {verb} significant, {evidence}."
    where = f"In the {plan.task} task"
    if sum(c.task == plan.task for c in study.design.comparisons) > 1 and plan.effect != "arm":
        where += f" ({plan.scope})"
    means = {level: unit.estimated(tested.mean(level)).value for level in levels}
    if tested.is_choice:
        shares = apa.listed([f"{unit.level(mean)} chose {level}" for level, mean in means.items()])
        return f"{where}, in the {label}, {shares} (n = {result.n:,}), {evidence}."

    def described(level: str) -> str:
        sd = unit.point(estimates.spread([tested.column(level)]), 0, 0).value
        return (
            f"{level} (M = {unit.level(means[level])}, SD = "
            f"{unit.level(sd if isfinite(sd) else 0)})"
        )

    if len(levels) == 2 and significant:
        a, b = levels
        way = "higher" if means[a] > means[b] else "lower"
        word = "in" if plan.effect == "arm" else "with"
        return (
            f"{where}, {label} was {way} {word} {described(a)} than {word} {described(b)}, "
            f"{evidence}."
        )
    verb = "differed" if significant else "did not differ significantly"
    return (
        f"{where}, {label} {verb} between {apa.listed([described(level) for level in levels])}, "
        f"{evidence}."
    )
