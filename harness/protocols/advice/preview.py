"""The versions of one trial that a researcher can preview."""

from realtask.harness.engine.timeline import Screen
from realtask.harness.protocols.advice.conditions import ArmPlan, Levels
from realtask.harness.protocols.advice.materials import Material
from realtask.harness.protocols.advice.schedule import Trial, ais_differ_by
from realtask.harness.protocols.advice.trial_screens import trial_screens


def trial_versions(
    plan: ArmPlan, stage: str, levels: Levels, item: Material
) -> dict[str, list[Screen]]:
    """The item's screens as a first trial, under a heading for each version that it has."""
    config, condition = plan.config, plan.condition(stage, levels)
    name = condition.ai_name or config.ai.name(0, 1 + bool(ais_differ_by(plan)))
    place = (None, None) if item.practice else (1, 1)
    versions = {
        title: list(
            trial_screens(
                config,
                Trial(item, is_error, condition, name, stage, levels, 0, *place),
                plan.asked(stage),
                plan.scored_trials,
            )
        )
        for title, is_error in (("The AI is right", False), ("The AI is wrong", True))
        if (item.wrong if is_error else item.right)
    }
    is_unaided = condition.assistance == "none" and not condition.shows_decision
    return {"No AI": next(iter(versions.values()))} if is_unaided else versions
