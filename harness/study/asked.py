"""A question as people met it, which is what export needs to know of it."""

import re
from dataclasses import dataclass
from typing import Literal

from realtask.analysis.design.outline import Role

CHOICE = "the choice "  # No name has a space, so none starts like this.


@dataclass(frozen=True)
class Asked:
    measure: str
    prompt: str
    table: Literal["ratings", "choices", "responses"]  # Where the log's answers go.
    scale: str  # In words: whatever gives an answer its meaning.
    higher_is_better: bool | None = True
    role: Role | None = None  # As the study file states it.
    first_in: tuple[str, ...] = ()  # The arms that ask it at the start.
    of_trials: bool = False  # If so, an answer without a position is practice.
    limits: tuple[float | None, float | None] | None = None  # Of a typed number.
    is_measure: bool = False  # Whether a typed number is a rating too.
    is_text: bool = False
    part_of: str = ""  # For a statement, the score that it is averaged into.

    @property
    def key(self) -> str:
        """A final choice may share its name with a rating."""
        return CHOICE * (self.table == "choices") + self.measure

    @property
    def is_covariate(self) -> bool:
        if self.is_text or self.part_of:
            return False
        return self.role == "covariate" if self.role else bool(self.first_in)

    @property
    def scale_key(self) -> str:
        """Equal for answers that may be pooled. Case, spaces and full stops change no meaning."""
        return re.sub(r"\s|\.(?!\d)", "", self.scale.casefold())
