"""Stages and factors in sentences, for a preregistration and for a paper's method."""

from collections.abc import Iterator, Sequence

from realtask.analysis.design.outline import ArmOutline, Condition, Outline

_HELP = {
    "none": "no help",
    "advice": "advice",
    "explanation": "an explanation",
    "explanation_only": "an explanation but no decision",
}
_VARIES = {"people": "between people", "blocks": "in blocks", "trials": "from trial to trial"}


def in_words(outline: Outline) -> Iterator[str]:
    alike: dict[str, list[str]] = {}
    for arm in outline.arms:
        alike.setdefault(" ".join(_of_arm(arm)), []).append(arm.name)
    for text, arms in alike.items():
        yield f"In {', '.join(arms)}: " * (len(alike) > 1) + text
    if outline.pre_test:
        yield f"Change is measured from the stage {outline.pre_test}."


def _of_arm(arm: ArmOutline) -> Iterator[str]:
    for stage in arm.stages:
        own = [each for each in arm.conditions if each.stage == stage.name]
        what = f"The stage {stage.name} has" if stage.name else "Each person does"
        what += f" {stage.trials} {'scored' if stage.scored else 'unscored'} trials"
        what += f", and its place is {stage.place}" * (stage.place != "fixed")
        shares = sorted({1 - each.errors for each in own if each.has_ai})
        right = " or ".join(f"{share:.0%}" for share in shares)
        yield (
            what
            + f" ({_kinds(own)})" * bool(own)
            + f"; the AI is right on {right}" * bool(right)
            + "."
        )
    for factor in arm.factors:
        if len(factor.levels) > 1:
            levels = ", ".join(factor.levels)
            text = f"The factor {factor.name} ({levels}) varies {_VARIES[factor.vary]}"
            is_partial = 1 < factor.meets < len(factor.levels)
            yield text + f", and each person meets {factor.meets} of its levels" * is_partial + "."


def _kinds(conditions: Sequence[Condition]) -> str:
    kinds = (
        f"{'counterfactual' if each.counterfactual else each.task} task"
        + f" with {_HELP[each.assistance]}"
        + f", {each.timing.replace('_', ' ')}" * (each.timing != "at_once")
        for each in conditions
    )
    return "; ".join(dict.fromkeys(kinds))
