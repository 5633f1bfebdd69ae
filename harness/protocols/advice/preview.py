"""The versions of one trial that a researcher can preview."""

from realtask.harness.engine.timeline import Screen
from realtask.harness.protocols.advice.config import AdviceConfig, Arm
from realtask.harness.protocols.advice.materials import Material
from realtask.harness.protocols.advice.schedule import Trial
from realtask.harness.protocols.advice.trial_screens import trial_screens


def trial_versions(
    config: AdviceConfig, arm: Arm, item: Material, design: str | None
) -> dict[str, list[Screen]]:
    """The item's screens as a first trial, under a heading for each version that it has."""
    name = config.ai.name(0, len(next(iter(arm.orders().values()))))
    place = (None, None) if item.practice else (1, 1)
    versions = {
        title: list(trial_screens(config, arm, Trial(item, is_error, design, name, *place)))
        for title, is_error in (("The AI is right", False), ("The AI is wrong", True))
        if (item.wrong if is_error else item.right)
    }
    return {"No AI": next(iter(versions.values()))} if arm.assistance == "none" else versions
