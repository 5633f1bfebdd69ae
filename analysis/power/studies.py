"""Simulates many whole studies at once, down to the per-person scores that the tests take."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from realtask.analysis.design.outline import ArmOutline, Outline
from realtask.analysis.design.people.model import (
    RIGHT,
    WRONG,
    ArmModel,
    Floats,
    Integers,
    draw_answers,
    draw_choices,
    draw_traits,
)
from realtask.analysis.design.people.schedule import asked_on, draw_trials, split_name
from realtask.analysis.design.planned import BY_AI_CORRECT, CHOICE, Group, PlannedTest


@dataclass(frozen=True)
class ArmScores:
    """Each score is [study, person, design], then a last column over all designs.

    An excluded person is NaN throughout, as is a design that a person did not meet.
    """

    designs: list[str]
    scores: dict[str, Floats]


def arm_sizes(outline: Outline, people: int) -> dict[str, int]:
    """People shared out by weight, as permuted blocks do, with the largest remainders filled."""
    weights = np.array([arm.weight for arm in outline.arms])
    sizes, remainders = np.divmod(people * weights, weights.sum())
    sizes[np.argsort(-remainders, kind="stable")[: people - sizes.sum()]] += 1
    return {arm.name: int(size) for arm, size in zip(outline.arms, sizes, strict=True)}


def excluded_share(outline: Outline, failed_checks: float) -> float:
    return failed_checks if outline.attention_checks and outline.exclusion_rules else 0.0


def scores_used(test: PlannedTest) -> list[str]:
    if test.effect == BY_AI_CORRECT:
        return [f"{test.measure}_ai_right", f"{test.measure}_ai_wrong"]
    # The model says only whether a numeric answer was near, which these tests treat alike.
    return ["accuracy" if test.measure == "abs_error" else test.measure]


def simulate_arm(
    rng: np.random.Generator,
    outline: Outline,
    arm: ArmOutline,
    model: ArmModel,
    names: Sequence[str],
    shape: tuple[int, int],
) -> ArmScores:
    """The scores in `names`, for `shape` = (studies, people in this arm of each)."""
    trials = draw_trials(rng, outline, arm, *shape)
    traits = draw_traits(rng, model, len(trials.design))
    designs = max(len(model.designs), 1)
    scores: dict[str, Floats] = {
        CHOICE + name: np.eye(designs, designs + 1)[chosen]
        for name, chosen in draw_choices(rng, model, traits, trials).items()
    }
    known = [*model.measures, *model.scales]
    wanted = {name: split_name(name, known) for name in names if name not in scores}
    cell = 2 * trials.design + trials.ai_right
    for measure in dict.fromkeys(measure for measure, _ in wanted.values()):
        rows = [model.measures.index(item) for item in model.scales.get(measure, [measure])]
        asked = asked_on(outline, arm, measure)
        trial = np.tile(asked, len(rows))
        answers = draw_answers(rng, model, traits, trials, np.repeat(rows, len(asked)), trial)
        totals, counts = tally(answers, cell[:, trial], designs)
        for name, (of, states) in wanted.items():
            if of == measure:
                scores[name] = means(totals[list(states)].sum(0), counts[list(states)].sum(0))
    excluded = rng.random(len(cell)) < excluded_share(outline, model.failed_checks)
    for score in scores.values():
        score[excluded] = np.nan
    return ArmScores(model.designs, {n: s.reshape(*shape, designs + 1) for n, s in scores.items()})


def tally(answers: Floats, cell: Integers, designs: int) -> tuple[Floats, Floats]:
    """Each person's sum and number of answers, as [AI wrong or right, design, person]."""
    totals, counts = np.empty((2, 2, designs, len(answers)))
    ones = np.ones(answers.shape[1], np.float32)
    for state in (WRONG, RIGHT):
        for design in range(designs):
            among = (cell == 2 * design + state).astype(np.float32)
            totals[state, design], counts[state, design] = (among * answers) @ ones, among @ ones
    return totals, counts


@np.errstate(invalid="ignore")
def means(totals: Floats, counts: Floats) -> Floats:
    return np.stack([*(totals / counts), totals.sum(axis=0) / counts.sum(axis=0)], axis=-1)


def group_scores(
    test: PlannedTest, group: Group, arms: dict[str, ArmScores], sizes: dict[str, int]
) -> Floats:
    """[study, person, design] for the first `sizes` people of the group's arms."""
    parts = []
    for name in group.arms:
        arm = arms[name]
        columns = [arm.designs.index(design) for design in group.designs] or [-1]
        first, *second = (arm.scores[n][:, : sizes[name], columns] for n in scores_used(test))
        parts.append(first - second[0] if second else first)
    return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=1)
