"""What each screen of a crowd study is for. Other people's tasks are known by label only."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

from realtask.harness.engine.allocation import Job
from realtask.harness.engine.log import Answer, Visit
from realtask.harness.engine.records import Act, Record, Row
from realtask.harness.engine.timeline import Screen
from realtask.harness.protocols.crowd.tasks import proposed, question_name

SIDES = ("first", "second")


@dataclass(frozen=True, slots=True, kw_only=True)
class Proposal(Record):
    """Someone's own task. It gets its label only when proposing closes."""

    def rows(self, answer: Answer, visit: Visit) -> Iterator[Row]:
        yield "tasks", {}
        for position, asked in enumerate(proposed(answer.given)):
            own = answer.given[f"{question_name(position)}_{asked.type}"]
            row = {"position": position, "type": asked.type, "response": asked.text}
            yield "proposals", row | {"unit": asked.unit, "own_answer": own}

    def act(self, screen: Screen, person: Any) -> Act:
        return cast(Act, person.propose())


@dataclass(frozen=True, slots=True, kw_only=True)
class OfJob(Record):
    """A screen about other people's tasks: number `n` of `total` of its kind."""

    n: int
    total: int

    @property
    def labels(self) -> frozenset[str]:
        raise NotImplementedError


def labels_of(job: Job) -> frozenset[str]:
    return frozenset(filter(None, job.key))


@dataclass(frozen=True, slots=True, kw_only=True)
class Vote(OfJob):
    sides: Sequence[str]

    @property
    def labels(self) -> frozenset[str]:
        return frozenset(self.sides)

    def rows(self, answer: Answer, visit: Visit) -> Iterator[Row]:
        side = SIDES.index(str(answer.given["vote"]))
        row = {"winner": self.sides[side], "loser": self.sides[1 - side]}
        yield "votes", row | {"winner_side": SIDES[side], "rt_ms": answer.rt_ms}

    def act(self, screen: Screen, person: Any) -> Act:
        return cast(Act, person.vote(self.sides))


@dataclass(frozen=True, slots=True, kw_only=True)
class AboutTask(OfJob):
    task: str
    types: Sequence[str]  # Of its questions, the target first.

    @property
    def labels(self) -> frozenset[str]:
        return frozenset([self.task])


@dataclass(frozen=True, slots=True, kw_only=True)
class Description(AboutTask):
    """Its topic and worth."""

    def rows(self, answer: Answer, visit: Visit) -> Iterator[Row]:
        for measure, value in answer.given.items():
            row = {"task": self.task, "position": "", "measure": measure}
            yield "descriptions", row | {"value": value}

    def act(self, screen: Screen, person: Any) -> Act:
        return cast(Act, person.describe(screen, self.task))


@dataclass(frozen=True, slots=True, kw_only=True)
class Judgment(AboutTask):
    """Whether each of its questions is objective, and can be answered."""

    names: Sequence[Mapping[str, str]]  # For each of them, the form's question for each measure.

    def rows(self, answer: Answer, visit: Visit) -> Iterator[Row]:
        for position, names in enumerate(self.names):
            for measure, name in names.items():
                row = {"task": self.task, "position": str(position), "measure": measure}
                yield "descriptions", row | {"value": answer.given[name]}

    def act(self, screen: Screen, person: Any) -> Act:
        return cast(Act, person.judge(self.names, self.task))


@dataclass(frozen=True, slots=True, kw_only=True)
class TaskAnswer(AboutTask):
    """Someone's own answers to its questions."""

    def rows(self, answer: Answer, visit: Visit) -> Iterator[Row]:
        yield "answers", {"task": self.task, "rt_ms": answer.rt_ms, **answer.given}

    def act(self, screen: Screen, person: Any) -> Act:
        return cast(Act, person.fill_in(screen, self.task))
