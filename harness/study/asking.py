"""Questions as a study file writes them, for any protocol."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field, model_validator

from realtask.analysis.design.outline import Rating, Strict
from realtask.harness.flow.questions import BOXES, Option, Question
from realtask.harness.study.wording import fill

if TYPE_CHECKING:
    BoxName = str
else:
    BoxName = Literal[*BOXES]


def points(labels: Iterable[str], first: int = 1) -> tuple[Option, ...]:
    """The options of a scale, whose values count up from `first`."""
    return tuple(Option(str(n), label) for n, label in enumerate(labels, first))


class Scale(Strict):
    labels: list[str] = Field(min_length=2, max_length=11, description="Lowest first.")
    first: int = Field(1, description="The value of the first label.")

    @property
    def last(self) -> int:
        return self.first + len(self.labels) - 1

    def rating(
        self,
        measure: str,
        prompt: str,
        higher_is_better: bool,
        positions: Sequence[int] = (),
        items: Sequence[str] = (),
    ) -> Rating:
        """A measure on this scale, as the analysis sees it."""
        return Rating(
            measure=measure,
            prompt=prompt,
            low=self.first,
            high=self.last,
            positions=list(positions),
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


class Questionnaire(Strict):
    """Statements from a sheet, all rated on one scale and averaged into scores."""

    file: str = Field(description="A sheet with `prompt`, and perhaps `id`, `reverse`, `subscale`.")
    scale: str = Field(description="The name of a table under [scales].")
    title: str = ""
    intro: str = Field("", description="Markdown, shown above the statements.")
    higher_is_better: bool = True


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
