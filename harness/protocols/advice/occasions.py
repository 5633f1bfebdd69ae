"""When an arm asks each of its questions."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from realtask.harness.protocols.advice.conditions import ArmPlan
from realtask.harness.protocols.advice.stages import Cadence

WITH_TRIALS = ("first_answer", "with_answer", "trial")


@dataclass(frozen=True)
class Occasion:
    """A question in one stage of trials or, without a `stage`, asked once."""

    name: str
    is_first: bool = False  # Before any trial.
    stage: str | None = None
    each: Literal["trial", "block", "stage"] | None = None
    positions: tuple[int, ...] = ()  # With the stages in the order in which they are listed.


def occasions(plan: ArmPlan) -> dict[str, list[Occasion]]:
    """By question. Those of a quiz measure nothing, and are left out."""
    found: dict[str, list[Occasion]] = {name: [] for name in plan.arm.ask}
    for occasion in _occasions(plan):
        found.setdefault(occasion.name, []).append(occasion)
    return found


def _occasions(plan: ArmPlan) -> Iterator[Occasion]:
    for name, when in plan.arm.ask.items():
        if when in ("start", "end"):
            yield Occasion(name, when == "start")
    done, has_begun = 0, False
    for key, stage in plan.stages.items():
        if not stage.has_trials:
            yield from (Occasion(name, not has_begun) for name in stage.ask if not stage.tries)
            continue
        size = plan.size(key) * plan.is_scored(key)
        for name, when in plan.asked(key).items():
            if when == "start" and not has_begun:
                yield Occasion(name, is_first=True)
            elif when == "between_blocks" or (when in ("start", "end") and not size):
                yield Occasion(name)
            elif size:
                yield _in_stage(name, when, key, range(done + 1, done + size + 1), plan.blocks(key))
        done, has_begun = done + size, True


def _in_stage(name: str, when: Cadence, stage: str, trials: range, blocks: int) -> Occasion:
    if when in WITH_TRIALS or when == 1:
        return Occasion(name, False, stage, "trial", tuple(trials))
    if isinstance(when, int):
        return Occasion(name, False, stage, "block", tuple(at for at in trials if at % when == 0))
    if when == "block":
        size = max(len(trials) // blocks, 1)
        return Occasion(name, False, stage, "block", tuple(trials[size - 1 :: size]))
    return Occasion(name, False, stage, "stage", (trials[0 if when == "start" else -1],))
