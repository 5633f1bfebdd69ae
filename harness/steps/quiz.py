"""Questions with right answers, asked again until they are passed or the tries run out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from realtask.harness.engine.log import Answer, Visit
from realtask.harness.engine.records import Act, Record, Row
from realtask.harness.engine.timeline import (
    Accepted,
    Panel,
    Screen,
    ending,
    only_if,
    passes,
    repeat_until,
)
from realtask.harness.steps.simulated import SimulatedPerson


@dataclass(frozen=True, slots=True, kw_only=True)
class Quiz(Record):
    stage: str
    attempt: int
    accepted: Mapping[str, Sequence[str]]

    def rows(self, answer: Answer, visit: Visit) -> Iterator[Row]:
        for name, value in answer.given.items():
            row = {
                "stage": self.stage,
                "attempt": self.attempt,
                "question": name,
                "response": value,
            }
            own = {name: self.accepted[name]} if name in self.accepted else None
            yield "quizzes", row | {"correct": own and passes(own, answer.given)}

    def act(self, screen: Screen, person: SimulatedPerson) -> Act:
        act = Record.act(self, screen, person)
        right = {name: answers[0] for name, answers in self.accepted.items()}
        return act._replace(values=act.values | right) if person.is_attentive else act

    def place(self) -> dict[str, str]:
        return {"stage": self.stage}


def quiz(
    form: Screen, accepted: Accepted, tries: int, again: Panel, screens_out: bool
) -> Iterator[Screen]:
    """`again` stands above each later try. Failing the last may end the person's part."""

    def attempt(number: int) -> Iterator[Screen]:
        record = Quiz(stage=form.name, attempt=number, accepted=accepted)
        panels = (again, *form.panels) if number > 1 else form.panels
        yield replace(form, name=f"{form.name}, try {number}", panels=panels, record=record)

    yield from repeat_until(accepted, attempt, tries)
    if screens_out:
        yield from only_if(accepted, [ending("screened_out")], passed=False)
