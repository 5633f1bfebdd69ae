"""Checks that the bank can fill the study's trials, and fairly."""

import math
from collections import Counter
from collections.abc import Iterator

from realtask.conditions.ai import Pools
from realtask.harness.protocols.advice.config import AdviceConfig
from realtask.harness.protocols.advice.materials import designs_shown
from realtask.harness.protocols.advice.schedule import Bank, schedule

LOPSIDED = 0.2  # Above an even share of the trials.
MAX_PRACTICE = 50


def supply_problems(config: AdviceConfig, bank: Bank, real_ai: bool) -> Iterator[str]:
    trials, errors = config.task.trials, sum(config.errors_per_block())
    scored = len(bank.items) - len(bank.practice)
    if len(bank.practice) > MAX_PRACTICE:
        yield f"everyone sees every practice item. Mark at most {MAX_PRACTICE} as practice."
    if scored < trials:
        yield (
            f"it has {scored} items besides practice, but each person needs {trials}. "
            "Add items, or lower task.trials_per_block."
        )
    if real_ai:
        for side, pools, needed in (
            ("wrong", bank.wrong, errors),
            ("right", bank.right, trials - errors),
        ):
            if _size(pools) < needed:
                yield (
                    f"the model is {side} on {_size(pools)} items, but the study needs {needed}. "
                    f"Add items that it gets {side}, or change ai.errors_at or ai.accuracy."
                )


def lopsided_answers(config: AdviceConfig, bank: Bank) -> Iterator[str]:
    """Judged on the items that a person would get, which are drawn as evenly as can be."""
    task = config.task
    if not (task.options and task.balanced):
        return
    drawn = Counter(t.item.truth for t in schedule(config, bank, [], "check") if t.position)
    (answer, count), even = drawn.most_common(1)[0], task.trials / len(task.options)
    if count > max(math.ceil(even), even + LOPSIDED * task.trials):
        yield (
            f"the answers are lopsided: '{answer}' would be true on {count} of {task.trials} "
            "trials. Add items with other answers, or set task.balanced = false."
        )


def cautions(config: AdviceConfig, bank: Bank) -> Iterator[str]:
    """What may be meant, but is more often an oversight."""
    per_block = config.errors_per_block()
    if len(set(per_block)) > 1 and any(
        len(o) > 1 for a in config.arms.values() for o in a.orders().values()
    ):
        yield f"The blocks have {per_block} errors, so each person meets one design on a worse AI."
    if sum(per_block) > 1 and len(bank.wrong) == 1 and len(bank.right) > 1:
        yield f"The AI errs only where the truth is '{min(bank.wrong)}', which people can learn."
    shown = designs_shown(config)
    both = [(i.right.explanations, i.wrong.explanations) for i in bank.items if i.right and i.wrong]
    for task, name in shown:
        if both and all(right[task][name] == wrong[task][name] for right, wrong in both):
            yield (
                f"Design '{name}' is the same in the {task} task whether the AI is right or wrong. "
                "Columns 'right.NAME' and 'wrong.NAME' give each decision its own evidence."
            )
    for name in sorted(config.designs.keys() - {name for _, name in shown}):
        yield f"No arm shows design '{name}', so it was not run on the items."
    asked = {name for arm in config.arms.values() for name in arm.ask}
    for name in sorted({*config.questions, *config.questionnaires} - asked):
        yield f"No arm asks '{name}'. Add it to an arm's `ask`."


def _size(pools: Pools) -> int:
    return sum(map(len, pools.values()))
