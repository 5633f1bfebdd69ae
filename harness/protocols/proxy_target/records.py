"""What each screen of a proxy-target study is for."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from realtask.harness.engine.log import Answer, Visit
from realtask.harness.engine.questions import Question, Value
from realtask.harness.engine.records import Act, Record, Row
from realtask.harness.engine.timeline import Screen
from realtask.harness.steps.form import Form


@dataclass(frozen=True, slots=True, kw_only=True)
class InScenario(Record):
    design: str  # The strategy.
    block: int
    scenario: str

    def place(self) -> dict[str, Any]:
        return {"design": self.design, "block": self.block, "scenario": self.scenario}


@dataclass(frozen=True, slots=True, kw_only=True)
class Judgments(InScenario):
    """How relevant some variables are to the scenario's goal."""

    variables: Mapping[str, str]  # By question, since a column's name may be anything.

    def of(self, given: Mapping[str, Value]) -> dict[str, float]:
        return {variable: float(str(given[name])) for name, variable in self.variables.items()}

    def rows(self, answer: Answer, visit: Visit) -> Iterator[Row]:
        for variable, rating in self.of(answer.given).items():
            yield "judgments", self.place() | {"variable": variable, "relevance": rating}

    def act(self, screen: Screen, person: Any) -> Act:
        values = person.judge(self)
        return Act(values, 20_000 + 4000 * len(values))


@dataclass(frozen=True, slots=True, kw_only=True)
class SearchTask(InScenario):
    """The workbench, as an activity. Its rows come from its moves."""

    is_tutorial: bool = False

    def act(self, screen: Screen, person: Any) -> Act:
        search = person.search(self)
        return Act({}, 1000 * search.seconds, moves=search.new)


@dataclass(frozen=True, slots=True, kw_only=True)
class ScenarioForm(Form):
    scenario: str

    def place(self) -> dict[str, Any]:
        return {"design": self.design, "block": self.block, "scenario": self.scenario}

    def value(self, question: Question, person: Any) -> str:
        return str(person.opinion(question, self.design))
