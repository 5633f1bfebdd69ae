"""The `advice` protocol as the engine sees it."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Self

from realtask.analysis.design.outline import Outline
from realtask.conditions.content import AnyBlock
from realtask.harness.engine.allocation import Arm, Cell
from realtask.harness.engine.log import Participant
from realtask.harness.engine.timeline import Plan, Screen
from realtask.harness.protocols.advice.bank_checks import cautions
from realtask.harness.protocols.advice.config import AdviceConfig
from realtask.harness.protocols.advice.materials import Material
from realtask.harness.protocols.advice.measures import asked_in, question_cautions
from realtask.harness.protocols.advice.outline import advice_outline
from realtask.harness.protocols.advice.plan import screens
from realtask.harness.protocols.advice.schedule import Bank, schedule
from realtask.harness.protocols.advice.trial_screens import recalling_first_answers
from realtask.harness.study.asked import Asked
from realtask.harness.study.asking import Forms
from realtask.harness.study.base import Act, Log, Phase, Sources, Study
from realtask.harness.think_aloud.screens import thinking_aloud

if TYPE_CHECKING:
    import pandas as pd

    from realtask.harness.store.store import Store


class AdviceStudy(Study):
    config: AdviceConfig
    items: list[Material]
    forms: Forms = {}
    real_ai: bool = False
    config_model = AdviceConfig

    @classmethod
    def prepare(cls, config: AdviceConfig, sources: Sources) -> Self:
        from realtask.harness.protocols.advice.prepare import prepare  # Serving needs no pandas.

        return cls(config=config, **vars(prepare(config, sources)))

    @cached_property
    def bank(self) -> Bank:
        task = self.config.task
        return Bank(self.items, balanced=task.balanced and not task.number)

    @cached_property
    def _outline(self) -> Outline:
        scored = len(self.items) - len(self.bank.practice)
        return advice_outline(self.config, self.forms, scored, self.real_ai, self.hash)

    def outline(self) -> Outline:
        return self._outline

    def asked(self) -> list[Asked]:
        return list(asked_in(self.config, self.forms))

    def arms(self) -> Mapping[str, Arm]:
        return {name: Arm(arm.weight, list(arm.orders())) for name, arm in self.config.arms.items()}

    def plan(self, cell: Cell, seed: str, phase: Phase) -> Plan:
        arm = self.config.arms[cell.arm]
        trials = schedule(self.config, self.bank, arm.orders()[cell.variant], seed)
        task = screens(self.config, arm, trials, seed, self.forms)
        if arm.think_aloud and self.config.think_aloud:
            task = thinking_aloud(self.config.think_aloud, task)
        return [*task, self.debrief()]

    def shown(
        self, screens: dict[int, Screen], person: Participant, store: "Store"
    ) -> dict[int, Screen]:
        if self.config.arms[person.arm].timing != "decide_first":
            return screens
        return recalling_first_answers(self.config, screens, store.answers_of(person.id))

    def tables(self, log: Log) -> dict[str, "pd.DataFrame"]:
        from realtask.harness.protocols.advice.tables import advice_tables
        from realtask.harness.think_aloud.tables import think_aloud_tables

        if not self.config.think_aloud:
            return advice_tables(log.answers)
        answers = list(log.answers)
        return advice_tables(answers) | think_aloud_tables(log, answers)

    def play(self, cell: Cell, plan: Plan, people: str, seed: int, person: int) -> list[Act]:
        from realtask.harness.protocols.advice.people import play_plan

        outline, answers = self.outline(), self.config.answers
        return play_plan(outline, answers, cell.arm, plan, people, seed, person, self.bank.ids)

    def blocks(self) -> Iterator[AnyBlock]:
        """Every item and explanation."""
        return (block for item in self.items for block in item.blocks())

    def cautions(self) -> Iterator[str]:
        yield from cautions(self.config, self.bank)
        yield from question_cautions(self.config)
