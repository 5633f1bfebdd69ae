"""What each screen of a crowd study is for. Other people's tasks are known by label only."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

from realtask.harness.engine.records import Act, Record
from realtask.harness.engine.timeline import Screen


@dataclass(frozen=True, slots=True, kw_only=True)
class Proposal(Record):
    """Someone's own task."""

    def act(self, screen: Screen, person: Any) -> Act:
        return cast(Act, person.propose())


@dataclass(frozen=True, slots=True, kw_only=True)
class Counted(Record):
    n: int
    total: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Vote(Counted):
    sides: Sequence[str]

    def act(self, screen: Screen, person: Any) -> Act:
        return cast(Act, person.vote(self.sides))


@dataclass(frozen=True, slots=True, kw_only=True)
class AboutTask(Counted):
    task: str
    types: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Description(AboutTask):
    """Its topic and worth."""

    def act(self, screen: Screen, person: Any) -> Act:
        return cast(Act, person.describe(screen, self.task))


@dataclass(frozen=True, slots=True, kw_only=True)
class Judgment(AboutTask):
    """Whether each of its questions is objective, and can be answered."""

    def act(self, screen: Screen, person: Any) -> Act:
        return cast(Act, person.judge(screen, self.task))


@dataclass(frozen=True, slots=True, kw_only=True)
class TaskAnswer(AboutTask):
    """Someone's own answers to its questions."""

    def act(self, screen: Screen, person: Any) -> Act:
        return cast(Act, person.fill_in(screen, self.task))
