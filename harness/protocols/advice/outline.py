"""Describes the study's design to the analysis."""

from realtask.analysis.design.outline import ArmOutline, Choice, Outline
from realtask.harness.protocols.advice.config import AdviceConfig, Arm, Items
from realtask.harness.protocols.advice.measures import ratings_of
from realtask.harness.protocols.outline import outline_of
from realtask.harness.study.asking import Forms


def _arm_outline(config: AdviceConfig, forms: Forms, name: str, arm: Arm) -> ArmOutline:
    return ArmOutline(
        name=name,
        weight=arm.weight,
        task=arm.task,
        assistance=arm.assistance,
        orders=[config.by_block(order) for order in arm.orders().values() if order],
        timing=arm.timing,
        think_aloud=arm.think_aloud,
        ratings=ratings_of(config, forms, arm),
        choices=[Choice(measure=m, **config.comparisons[m].model_dump()) for m in arm.compare],
    )


def _background(config: AdviceConfig) -> list[str]:
    once = {name for arm in config.arms.values() for name, at in arm.ask.items() if at == "end"}
    return [
        name
        for name, ask in config.questions.items()
        if name in once and ask.role != "opinion" and (ask.is_category or ask.is_number)
    ]


def advice_outline(
    config: AdviceConfig, forms: Forms, items: int, real_ai: bool, study_hash: str
) -> Outline:
    task = config.task
    image = config.items.alt if config.items.alt != Items().alt else None
    stimuli = {"question": task.question, "bank": config.items.bank, "image": image}
    choice = "binary" if len(task.options) == 2 else "categorical"
    return outline_of(
        config,
        study_hash,
        answer_type="numeric" if task.number else choice,
        options=list(task.options),
        items=items,
        blocks=task.blocks,
        trials_per_block=task.trials_per_block,
        error_positions=sorted(config.ai.errors_at or []),
        errors_per_block=config.errors_per_block(),
        simulated_ai=not real_ai,
        arms=[_arm_outline(config, forms, name, arm) for name, arm in config.arms.items()],
        attention_checks=len(config.checks),
        stimuli={key: text for key, text in stimuli.items() if text},
        background=_background(config),
    )
