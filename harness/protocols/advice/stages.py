"""The `[stages]` and `[factors]` tables of a study file, and the trial settings that they share."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from realtask.analysis.design.outline import MOST_LEVELS, Strict
from realtask.harness.study.config import Name

TaskName = Literal["proxy", "actual", "counterfactual", "study"]
Assistance = Literal["none", "advice", "explanation", "explanation_only"]
Timing = Literal["at_once", "on_demand", "after_wait", "decide_first"]
When = Literal["start", "first_answer", "with_answer", "trial", "block", "between_blocks", "end"]
Cadence = When | Annotated[int, Field(ge=1)]
Feedback = bool | list[Literal["answer", "correct", "earnings"]]


def _as_texts(given: Any) -> Any:
    values = given if isinstance(given, list) else [given]
    return [str(value).lower() if isinstance(value, bool) else str(value) for value in values]


Values = Annotated[
    list[str], Field(min_length=1), BeforeValidator(_as_texts, json_schema_input_type=Any)
]


class TrialSettings(Strict):
    """What is left out comes from the arm, then the study. A level has the last word."""

    task: TaskName | None = None
    assistance: Assistance | None = None
    design: str | None = Field(None, description="A table under [designs], or empty for none.")
    ai_name: str | None = Field(None, min_length=1)
    timing: Timing | None = None
    wait_seconds: float | None = Field(None, gt=0, le=600)
    feedback: Feedback | None = None
    items: dict[str, Values] = Field({}, description="Only items with these values, by column.")
    accuracy: float | None = Field(None, ge=0, le=1, description="The AI's.")
    bonus: float | None = Field(None, ge=0, le=1e6, description="For each right answer.")
    time_limit: float | None = Field(None, ge=0, le=3600, description="Seconds; 0 for none.")
    pages: list[Name] = Field([], description="Tables under [pages], shown before the trials.")


class Stage(TrialSettings):
    """Trials, questions, a quiz, pages, or a step of your own."""

    trials: int = Field(0, ge=0, le=2000, description="In all of its blocks together.")
    blocks: int | None = Field(None, ge=1, le=50, description="By default, one for each level.")
    practice: int = Field(0, ge=0, le=50, description="Trials before each block, not counted.")
    scored: bool = Field(True, description="False makes the whole stage practice.")
    order: Literal["random", "fixed"] = Field("random", description="Fixed is the sheet's order.")
    same_items_as: Name | None = Field(None, description="An earlier stage, whose items return.")
    ask: list[Name] | dict[Name, Cadence] = Field([], description="With trials, say when.")
    title: str = ""
    tries: int | None = Field(None, ge=1, le=10, description="Makes `ask` a quiz.")
    on_fail: Literal["screened_out", "continue"] = "screened_out"
    only_if: dict[Name, Values] = Field({}, description="Answers to earlier questions.")
    step: str | None = Field(None, description="A kind of step that you have added.")
    settings: dict[str, Any] = Field({}, description="Passed to that step.")

    @model_validator(mode="after")
    def _has_one_job(self) -> Self:
        stated = self.model_dump(exclude_defaults=True).keys()
        of_trials = (TrialSettings.model_fields.keys() - {"pages"}) | {
            *("blocks", "practice", "scored", "order")
        }
        if not self.has_trials and (stray := sorted(stated & of_trials)):
            raise ValueError(f"{stray[0]} is a setting of trials. Add trials = 8, or remove it")
        if self.ask and isinstance(self.ask, dict) != self.has_trials:
            raise ValueError(
                'with trials, write ask = { trust = "block" }; without, write ask = ["trust"]'
            )
        if self.tries and (self.has_trials or not self.ask):
            raise ValueError("tries makes a quiz of `ask`, which needs a stage without trials")
        if "on_fail" in stated and not self.tries:
            raise ValueError("only a quiz can be failed. Add tries = 2")
        if self.step and (self.has_trials or self.ask):
            raise ValueError("a stage with a step of your own can have no trials or questions")
        if not (self.has_trials or self.ask or self.pages or self.step):
            raise ValueError("it is empty. Give it trials, ask or pages")
        return self

    @property
    def has_trials(self) -> bool:
        return bool(self.trials or self.same_items_as)


class Factor(Strict):
    vary: Literal["people", "blocks", "trials"]
    levels: dict[Name, TrialSettings] = Field(min_length=2, max_length=MOST_LEVELS)
    order: Literal["counterbalanced", "random", "fixed"] = Field(
        "counterbalanced", description="Of blocks."
    )
    meets: int | None = Field(None, ge=2, description="The levels that one person meets in blocks.")
    stages: list[Name] | None = Field(None, description="Where it applies, if not in every stage.")

    @model_validator(mode="after")
    def _suits_how_it_varies(self) -> Self:
        stated = self.model_dump(exclude_defaults=True).keys()
        if self.vary != "blocks" and (stray := stated & {"order", "meets"}):
            raise ValueError(f'{min(stray)} is only for vary = "blocks"')
        if self.meets and self.meets > len(self.levels):
            raise ValueError("meets cannot exceed the number of levels")
        if self.vary == "trials" and any(level.pages for level in self.levels.values()):
            raise ValueError("interleaved levels have no start at which to show pages")
        return self

    @property
    def met(self) -> int:
        """How many of its levels one person meets."""
        return 1 if self.vary == "people" else self.meets or len(self.levels)


class Stages(Strict):
    """Several stages whose order differs between people."""

    counterbalanced: list[Name] = Field([], max_length=8)
    random: list[Name] = Field([], max_length=50)

    @model_validator(mode="after")
    def _has_one_order(self) -> Self:
        if len(self.counterbalanced or self.random) < 2 or (self.counterbalanced and self.random):
            raise ValueError("list two or more stages under either counterbalanced or random")
        return self

    @property
    def names(self) -> list[str]:
        return self.counterbalanced or self.random
