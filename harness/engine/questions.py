"""The questions that a screen can ask, and which answers each accepts."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from realtask.conditions.content import Block

MAX_TEXT = 5000
Value = str | float | None
# Control characters, but for tabs and new lines, and what else a Word file cannot hold.
_UNSTORABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def storable(text: str) -> str:
    """Typed text that every output can hold. Whatever kept two words apart still does."""
    lines = re.sub(r"\r\n?", "\n", text)
    return _UNSTORABLE.sub(lambda found: " " if found[0].isspace() else "", lines).strip()


class InvalidAnswer(ValueError):
    """An answer that the person's timeline does not allow."""


@dataclass(frozen=True, slots=True)
class Option:
    value: str
    label: str
    content: tuple[Block, ...] = ()


@dataclass(frozen=True, slots=True)
class Question:
    name: str
    prompt: str
    kind: str  # With options, "choice" or "scale"; otherwise one of BOXES.
    options: tuple[Option, ...] = ()
    low: float | None = None
    high: float | None = None
    unit: str = ""
    max_length: int = MAX_TEXT
    required: bool = True
    only_if: tuple[str, str] | None = None  # Another question of the screen, and its answer.
    expect: str | None = None  # An attention check's right answer. It never leaves the server.

    @property
    def box(self) -> "Box":
        return BOXES[self.kind]

    def accept(self, given: str) -> Value:
        """The value to store for what the browser sent."""
        given = given.strip() if self.options else storable(given)
        if not given:
            if self.required:
                raise InvalidAnswer(f"{self.name} needs an answer")
            return None
        if not self.options:
            return self.box.read(self, given)
        if all(option.value != given for option in self.options):
            raise InvalidAnswer(f"{self.name} has no such option")
        return given


class Box(NamedTuple):
    """A type of question that is answered by typing."""

    tag: str
    attributes: Callable[[Question], dict[str, object]]  # They make the player check as `read`.
    read: Callable[[Question, str], Value]
    simulate: Callable[[Question, Random], str]


def _number_box(question: Question) -> dict[str, object]:
    """A text box, since a browser's number box drops marks by its own language, and spins."""
    # A phone's decimal keypad may have no minus.
    keypad = "decimal" if question.low is not None and question.low >= 0 else "text"
    limits = {"data-low": question.low, "data-high": question.high}
    return {"class": "number", "inputmode": keypad, "dir": "ltr", "spellcheck": "false", **limits}


def _number(question: Question, given: str) -> float:
    """The player sends what was typed in plain digits, with a point."""
    try:
        number = float(given)
    except ValueError:
        raise InvalidAnswer(f"{question.name} needs a number") from None
    if not math.isfinite(number) or number != within_range(question, number):
        raise InvalidAnswer(f"{question.name} is out of range")
    return number


def within_range(question: Question, number: float) -> float:
    number = number if question.low is None else max(number, question.low)
    return number if question.high is None else min(number, question.high)


def _text(question: Question, given: str) -> str:
    if len(given) > question.max_length:
        raise InvalidAnswer(f"{question.name} is over {question.max_length} characters")
    return given


# A study file's `type` names one of these.
BOXES = {
    "number": Box(
        "input",
        _number_box,
        _number,
        lambda q, rng: str(within_range(q, rng.randint(18, 70))),  # Most often it is an age.
    ),
    "text": Box(
        "textarea",
        lambda q: {"rows": 4, "maxlength": q.max_length},
        _text,
        lambda *_: "Simulated text.",
    ),
    "line": Box(
        "input", lambda q: {"maxlength": q.max_length}, _text, lambda *_: "Simulated text."
    ),
}
