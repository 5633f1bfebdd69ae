"""Questions as a study file writes them, for any protocol."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field, model_validator

from realtask.analysis.design.outline import Rating, Role, Strict
from realtask.harness.engine.questions import BOXES, Option, Question
from realtask.harness.study.asked import Asked
from realtask.harness.study.wording import fill

if TYPE_CHECKING:
    BoxName = str
else:
    BoxName = Literal[*BOXES]

ROLE = (
    "An opinion counts in the verdict, a description is only reported, and a covariate is no "
    "outcome. By default: covariate at the start, description at the end, and otherwise opinion."
)


def points(labels: Iterable[str], first: int = 1) -> tuple[Option, ...]:
    """The options of a scale, whose values count up from `first`."""
    return tuple(Option(str(n), label) for n, label in enumerate(labels, first))


class Scale(Strict):
    labels: list[str] = Field(min_length=2, max_length=11, description="Lowest first.")
    first: int = Field(1, description="The value of the first label.")

    @property
    def last(self) -> int:
        return self.first + len(self.labels) - 1

    @property
    def in_words(self) -> str:
        return f"{self.first} to {self.last}: {', '.join(self.labels)}"

    def rating(
        self, measure: str, prompt: str, higher_is_better: bool, items: Sequence[str] = ()
    ) -> Rating:
        """A measure on this scale, as the analysis sees it."""
        return Rating(
            measure=measure,
            prompt=prompt,
            low=self.first,
            high=self.last,
            positions=[],
            higher_is_better=higher_is_better,
            items=list(items),
        )


class Ask(Strict):
    """A rating on a scale, a pick from options, a number or free text."""

    prompt: str
    scale: str | None = Field(None, description="The name of a table under [scales].")
    options: list[str] = Field([], description="Unordered answers, such as a demographic.")
    type: BoxName | None = None
    low: float | None = Field(None, description="The lowest number allowed.")
    high: float | None = Field(None, description="The highest number allowed.")
    required: bool = True
    higher_is_better: bool = True

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        if sum(map(bool, (self.scale, self.options, self.type))) != 1:
            raise ValueError("give exactly one of scale, options and type")
        if self.low is not None and self.high is not None and self.low >= self.high:
            raise ValueError("low must be below high")
        if len(set(self.options)) < len(self.options) or any(
            o != o.strip() or not o for o in self.options
        ):
            raise ValueError("each option must be different, not empty, and without outer spaces")
        return self

    def question(
        self,
        name: str,
        scales: Mapping[str, Scale],
        words: Mapping[str, str],
        expect: str | None = None,
    ) -> Question:
        prompt = fill(self.prompt, words)
        if self.type:
            return Question(
                name, prompt, self.type, (), self.low, self.high, required=self.required
            )
        if self.scale:
            options = points(scales[self.scale].labels, scales[self.scale].first)
        else:
            options = tuple(Option(text, text) for text in self.options)
        kind = "scale" if self.scale and len(options) > 2 else "choice"
        return Question(name, prompt, kind, options, required=self.required, expect=expect)

    def labels(self, scales: Mapping[str, Scale]) -> list[str]:
        """Of its options. Empty if its answer is typed."""
        return scales[self.scale].labels if self.scale and self.scale in scales else self.options

    def value_of(self, label: str, scales: Mapping[str, Scale]) -> str:
        """What is stored when someone gives the answer that a study file writes so."""
        options = self.question("", scales, {}).options
        return next((option.value for option in options if option.label == label), label)

    def asked(self, name: str, scales: Mapping[str, Scale]) -> Asked:
        if self.scale:
            scale = scales[self.scale].in_words
            return Asked(name, self.prompt, "ratings", scale, self.higher_is_better)
        if self.type != "number":
            form = "a pick from options" if self.options else "text"
            return Asked(name, self.prompt, "responses", form, None, is_text=not self.options)
        limits = {"from": self.low, "up to": self.high}
        form = "a number" + "".join(f" {k} {v:.12g}" for k, v in limits.items() if v is not None)
        ends = (self.low, self.high)
        return Asked(name, self.prompt, "responses", form, self.higher_is_better, limits=ends)


class AskWithRole(Ask):
    """A rating on a scale, a pick from options, a number or free text."""

    role: Role | None = Field(None, description=ROLE)

    @model_validator(mode="after")
    def _suits_role(self) -> Self:
        if self.role and self.type not in (None, "number"):
            raise ValueError("text is not analysed, so it has no role")
        if self.options and self.role == "opinion":
            raise ValueError("options have no order, so an opinion needs a scale or a number")
        return self


class Questionnaire(Strict):
    """Statements from a sheet, all rated on one scale and averaged into scores."""

    file: str = Field(description="A sheet with `prompt`, and perhaps `id`, `reverse`, `subscale`.")
    scale: str = Field(description="The name of a table under [scales].")
    title: str = ""
    intro: str = Field("", description="Markdown, shown above the statements.")
    higher_is_better: bool = True
    role: Role | None = Field(None, description=ROLE)


@dataclass(frozen=True)
class Statement:
    measure: str
    prompt: str
    reverse: bool
    score: str  # The measure that it is averaged into.


Forms = dict[str, list[Statement]]  # Each questionnaire's statements.


def scores(statements: Sequence[Statement]) -> dict[str, list[str]]:
    """The items of each score."""
    return {
        score: [each.measure for each in statements if each.score == score]
        for score in dict.fromkeys(each.score for each in statements)
    }
