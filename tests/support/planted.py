"""Simulated studies with a planted truth. They share no code with the product's model of people."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from realtask.analysis.design.cells import AI_CORRECT, DESIGN, TASK, Array, Cell
from realtask.analysis.design.measures import split_name
from realtask.analysis.design.tests import CHOICE
from realtask.analysis.stats.scores import Observed, Scores
from realtask.analysis.tables import Tables

TASKS = ("proxy", "actual")
GROUPS = ("first", "second")


@dataclass(frozen=True)
class Truth:
    """Both tasks are run, on different people. Every effect is design a's advantage, in logits."""

    people: int = 150  # In each task.
    items: int = 24  # Everyone meets each one once.
    designs: int = 2
    item_by_design: float = 0.5  # An SD, drawn afresh for each task and for trust.
    proxy: float = 0
    actual: float = 0
    liking: float = 0  # On trust and on the final choice, in both tasks.
    practice: float = 0  # From the first trial to the last. Trust falls by as much.
    quitting: float = 0  # The share of those who meet design a first. The weaker are likelier to.
    within: bool = True
    fixed_order: bool = False
    lasting: float = 0  # What design a teaches, which lasts into later blocks.
    proxy_ease: float = 0  # Added to every trial of the proxy task.
    fixed_errors: bool = False  # The AI errs on the same items for everyone, as a real model does.
    interaction: float | None = None  # With a second factor, between people.


class Drawn(Scores):
    """One study. Arrays are [people, trials]; as `Scores`, it spares the cost of reading tables."""

    def __init__(self, truth: Truth, seed: int) -> None:
        super().__init__(people := 2 * truth.people)
        self.truth, self.names = truth, list("abcdef"[: truth.designs])
        random, who = np.random.default_rng(seed), np.arange(people)[:, None]
        shape, per_block = (people, truth.items), truth.items // truth.designs
        self.task, self.group = who // truth.people, who // truth.designs % 2
        self.person, self.position = np.indices(shape)
        self.period = self.position // per_block * truth.within
        self.design = (who * (not truth.fixed_order) + self.period) % truth.designs
        self.item = random.permuted(self.position, axis=1)
        self.ai_right = (
            self.item % 4 > 0 if truth.fixed_errors else self.position % per_block % 4 > 0
        )

        def signal(effect: Array | float) -> Array:
            by_item = random.normal(0, truth.item_by_design, (2, truth.items, truth.designs))
            by_person = random.normal(0, 0.3, (people, truth.designs))
            return (
                effect * (self.design == 0)
                + by_item[self.task, self.item, self.design]
                + by_person[who, self.design]
                + random.normal(0, 0.6, truth.items)[self.item]
            )

        skill, time = random.normal(0, 0.6, (people, 1)), self.position / truth.items - 0.5
        effect = np.where(self.task, truth.actual, truth.proxy)
        effect = effect + (truth.interaction or 0) * (self.group - 0.5)
        odds = signal(effect) + skill + np.where(self.ai_right, 1, -0.4) + truth.practice * time
        odds += truth.lasting * np.maximum.accumulate(self.design == 0, axis=1)
        odds += truth.proxy_ease * (self.task == 0)
        trust = signal(truth.liking) + random.normal(0, 0.6, (people, 1)) - truth.practice * time
        self.values = {
            "accuracy": (random.random(shape) < expit(odds)).astype(float),
            "trust": np.clip(np.rint(4 + trust + random.normal(0, 1, shape)), 1, 7),
        }
        appeal = random.gumbel(size=(people, truth.designs))
        appeal[:, 0] += truth.liking
        self.choice = appeal.argmax(axis=1)
        quits = truth.quitting + min(truth.quitting, 1 - truth.quitting) * np.tanh(-3 * skill)
        self.stays = ~((self.design[:, :1] == 0) & (random.random((people, 1)) < quits))

    def has_items(self, measure: str) -> bool:
        return not measure.startswith(CHOICE)

    def observed(self, measure: str, cell: Cell) -> Observed:
        (name, ai_right), at = split_name(measure), cell.levels
        keep = self.stays & (self.task == TASKS.index(at[TASK]))
        if "group" in at:
            keep = keep & (self.group == GROUPS.index(at["group"]))
        is_shown = self.design == self.names.index(at[DESIGN])
        if name.startswith(CHOICE):
            person, period = (
                np.flatnonzero(keep),
                self.period[self.person[:, 0], is_shown.argmax(1)],
            )
            chosen = 1.0 * (self.choice[person] == self.names.index(at[DESIGN]))
            return Observed(person, chosen, person * 0 - 1, period[person], person * 0, person * 0)
        keep = keep & is_shown
        if AI_CORRECT in at or ai_right is not None:
            keep &= self.ai_right == (at[AI_CORRECT] == "right" if AI_CORRECT in at else ai_right)
        columns = (self.values[name], self.item, self.period, self.position, self.ai_right)
        return Observed(self.person[keep], *(column[keep] for column in columns))

    def tables(self) -> Tables:
        names, person = np.array(self.names), self.person.ravel()
        people = pd.DataFrame(
            {
                "participant": np.arange(self.people).astype(str),
                "arm": np.array(TASKS)[self.task[:, 0]],
                "status": np.where(self.stays[:, 0], "finished", "timed_out"),
                "simulated": True,
            }
        )
        if self.truth.interaction is not None:
            people["factor.group"] = np.array(GROUPS)[self.group[:, 0]]
        rows = people[["participant", "arm"]].iloc[person].reset_index(drop=True)
        rows = rows.assign(
            design=names[self.design.ravel()],
            block=self.period.ravel() + 1,
            position=self.position.ravel() + 1,
        )
        # The truth is always "yes", so an answer is right if it repeats the task's target.
        ai, is_right = self.ai_right.ravel(), self.values["accuracy"].ravel() == 1
        answer = is_right == (ai | (rows.arm == "actual").to_numpy())
        words = np.array(["no", "yes"])
        trials = rows.assign(task=rows.arm, item=self.item.ravel().astype(str), truth="yes")
        trials = trials.assign(ai=words[1 * ai], answer=words[1 * answer], correct=is_right)
        ratings = rows.assign(measure="trust", value=self.values["trust"].ravel())
        choices = people[["participant", "arm"]].assign(
            measure="preference", choice=names[self.choice]
        )
        return Tables(people, trials, ratings, choices if self.truth.within else pd.DataFrame())
