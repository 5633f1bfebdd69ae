"""A plan is the list of screens that one person meets. Its index is the step."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import TypeAdapter

from realtask.conditions.content import Block
from realtask.harness.engine.questions import InvalidAnswer, Question, Value


@dataclass(frozen=True, slots=True)
class Panel:
    blocks: tuple[Block, ...]
    role: Literal["page", "item", "ai", "note"] = "page"
    title: str = ""
    on_demand: bool = False  # Opens on a click.
    wait_ms: int = 0  # Opens after this long, and the questions wait for it.


@dataclass(frozen=True, slots=True)
class Screen:
    """Only `title`, `panels` and the questions' wording are ever sent to the browser."""

    name: str
    title: str = ""
    panels: tuple[Panel, ...] = ()
    questions: tuple[Question, ...] = ()
    button: str = ""  # Replaces the usual label of the button that moves on.
    continues: bool = False  # Keeps the title and panels of the screen before.
    held: bool = False  # Not sent until every earlier answer is stored.
    activity: bool = False  # Played in Streamlit widgets, by the study's `activity`.
    facts: dict[str, Any] = field(default_factory=dict)  # Copied into the log with the answer.

    def __post_init__(self) -> None:
        if self.activity and not self.held:
            raise ValueError("an activity must be held, since the server draws it only in turn")

    def accept(self, given: Mapping[str, str]) -> dict[str, Value]:
        if given.keys() - {question.name for question in self.questions}:
            raise InvalidAnswer("the screen has no such question")
        asked = (q for q in self.questions if not q.only_if or q.only_if in given.items())
        return {question.name: question.accept(given.get(question.name, "")) for question in asked}


Plan = Sequence[Screen]
_PLAN = TypeAdapter(list[Screen])


def pack(plan: Plan) -> bytes:
    return zlib.compress(_PLAN.dump_json(list(plan)), 1)


def unpack(packed: bytes) -> Plan:
    return _PLAN.validate_json(zlib.decompress(packed))


def released(plan: Plan, step: int) -> dict[int, Screen]:
    """The screens that someone at `step` may have, with the panels that they now look at."""
    start = step
    while plan[start].continues:
        start -= 1
    return {n: plan[n] for n in range(start, len(plan)) if n <= step or not plan[n].held}
