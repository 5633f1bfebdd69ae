"""Whole studies of simulated people as tables, made far faster than through the app."""

import numpy as np
import pandas as pd

from realtask.analysis.design.outline import ArmOutline, Outline
from realtask.analysis.design.people import build_model
from realtask.analysis.design.people.model import (
    ACCURACY,
    ArmModel,
    draw_answers,
    draw_choices,
    draw_traits,
)
from realtask.analysis.design.people.schedule import asked_on, draw_trials
from realtask.analysis.power.studies import arm_sizes
from realtask.analysis.tables import Tables


class Population:
    def __init__(self, outline: Outline, name: str) -> None:
        self.outline = outline
        self.models = {arm.name: build_model(outline, name, arm.name) for arm in outline.arms}

    def tables(self, people: int, seed: int) -> Tables:
        rng, sizes = np.random.default_rng(seed), arm_sizes(self.outline, people)
        parts: dict[str, list[pd.DataFrame]] = {}
        for arm in self.outline.arms:
            for name, columns in _arm(
                rng, self.outline, arm, self.models[arm.name], sizes[arm.name]
            ):
                frame = pd.DataFrame(columns | {"study": self.outline.study, "arm": arm.name})
                parts.setdefault(name, []).append(frame)
        return Tables(
            **{name: pd.concat(frames) for name, frames in parts.items()}, outline=self.outline
        )


def _arm(rng: np.random.Generator, outline: Outline, arm: ArmOutline, model: ArmModel, n: int):
    trials, traits = draw_trials(rng, outline, arm, 1, n), draw_traits(rng, model, n)
    ids = _text([f"{arm.name}{i}" for i in range(n)])
    designs, options = _text(model.designs or [None]), _text(outline.options)

    def asked(measure: int, at: np.ndarray) -> tuple[dict, np.ndarray]:
        answers = draw_answers(rng, model, traits, trials, np.full(len(at), measure), at)
        where = {
            "participant": ids.repeat(len(at)),
            "design": designs.take(trials.design[:, at].ravel()),
            "block": np.tile(at // outline.trials_per_block + 1, n),
            "position": np.tile(at + 1, n),
        }
        return where, answers.ravel()

    excluded = np.where(rng.random(n) < model.failed_checks, "failed attention checks", "")
    yield (
        "participants",
        {"participant": ids, "status": "finished", "excluded": excluded, "simulated": True},
    )

    where, correct = asked(ACCURACY, np.arange(trials.design.shape[1]))
    item = np.unique(trials.ease, return_inverse=True)[1].ravel()
    truth = item % 2
    ai = np.where(trials.ai_right.ravel(), truth, 1 - truth)
    target = ai if arm.task == "proxy" else truth
    yield (
        "trials",
        where
        | {
            "task": arm.task,
            "item": _text([f"plate{i}" for i in range(item.max() + 1)]).take(item),
            "truth": options.take(truth),
            "ai": "" if arm.assistance == "none" else options.take(ai),
            "answer": options.take(np.where(correct, target, 1 - target)),
            "correct": correct > 0,
            "rt_ms": rng.lognormal(8.7, 0.5, len(item)).round(),
        },
    )
    for rating in arm.ratings:
        where, values = asked(
            model.measures.index(rating.measure), asked_on(outline, arm, rating.measure)
        )
        yield "ratings", where | {"measure": rating.measure, "value": values}
    for measure, chosen in draw_choices(rng, model, traits, trials).items():
        yield "choices", {"participant": ids, "measure": measure, "choice": designs.take(chosen)}


def _text(values: list) -> pd.api.extensions.ExtensionArray:
    return pd.array(values, dtype="str")
