"""A screen of questions, whose answers are ratings or other responses."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from realtask.harness.engine.log import Answer, Visit
from realtask.harness.engine.questions import Question, Value, within_range
from realtask.harness.engine.records import Act, Record, Row
from realtask.harness.engine.timeline import Screen
from realtask.harness.steps.simulated import SimulatedPerson


@dataclass(frozen=True, slots=True, kw_only=True)
class Placed(Record):
    """A screen that may belong to a stage, a block or a trial. Practice has no position."""

    stage: str = ""
    design: str | None = None
    block: int | None = None
    position: int | None = None
    factors: Mapping[str, str] = field(default_factory=dict)
    of_trial: bool = False

    def place(self) -> dict[str, Any]:
        place: dict[str, Any] = {
            "design": self.design,
            "block": self.block,
            "position": self.position,
        }
        if self.stage:
            place["stage"] = self.stage
        for name, level in self.factors.items():
            place[f"factor.{name}"] = level
        return place

    def segment(self) -> str:
        if not self.of_trial:
            return ""
        return f"trial {self.position}" if self.position else "practice"


@dataclass(frozen=True, slots=True, kw_only=True)
class Form(Placed):
    ratings: Sequence[str] = ()  # The other answers are responses.
    reversed: Mapping[str, int] = field(default_factory=dict)  # The sum of each scale's ends.
    scores: Mapping[str, Sequence[str]] = field(default_factory=dict)  # The items of each.

    def rows(self, answer: Answer, visit: Visit) -> Iterator[Row]:
        return self.rows_of(answer.given)

    def rows_of(self, given: Mapping[str, Value]) -> Iterator[Row]:
        place, values = self.place(), {}
        for name, value in given.items():
            if name not in self.ratings:
                yield "responses", place | {"question": name, "response": value}
            elif value is not None:
                values[name] = self._keyed(name, float(value))
        values |= {name: fmean(values[i] for i in items) for name, items in self.scores.items()}
        for name, rating in values.items():
            yield "ratings", place | {"measure": name, "value": rating}

    def act(self, screen: Screen, person: SimulatedPerson) -> Act:
        values = {question.name: self.value(question, person) for question in screen.questions}
        return Record.act(self, screen, person)._replace(values=values)

    def value(self, question: Question, person: SimulatedPerson) -> str:
        rating = person.rating(question.name, self.position)
        if rating is None:
            return person.answer(question)
        if question.options:
            return str(round(self._keyed(question.name, rating)))
        return str(within_range(question, rating))

    def _keyed(self, name: str, value: float) -> float:
        return self.reversed[name] - value if name in self.reversed else value
