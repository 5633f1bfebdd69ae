"""The names of measures: their endings, their usual directions, and how ratings keep apart."""

import re

from realtask.analysis.design.of_trials import OF_TRIALS
from realtask.analysis.design.tests import CHOICE

AI_RIGHT, AI_WRONG = "_ai_right", "_ai_wrong"
CHOICE_LABEL = "final choice on "

_COLUMNS = ("study", "participant", "arm", "task", "design", "simulated")
_BETTER_HIGH = "trust preference helpfulness usefulness satisfaction understanding liking usability"
_BETTER_LOW = (
    "mental_demand effort workload cognitive_load difficulty frustration confusion distrust"
)
USUAL_DIRECTIONS = dict.fromkeys([*_BETTER_HIGH.split(), "ease_of_use"], True) | dict.fromkeys(
    [*_BETTER_LOW.split(), "tlx", "nasa_tlx"], False
)


def rating_name(name: str) -> str:
    """Keeps a rating from being mistaken for a measure that the analysis computes."""
    taken = (
        name in {*OF_TRIALS, *_COLUMNS}
        or name.startswith(CHOICE)
        or name.endswith((AI_RIGHT, AI_WRONG))
    )
    return f"rated_{name}_score" if taken else name


def usual_direction(name: str) -> bool | None:
    """Whether higher is better, if the whole name is a usual one. A part of it proves nothing."""
    return USUAL_DIRECTIONS.get(re.sub(r"[\s-]+", "_", name.strip().casefold()))


def split_name(measure: str) -> tuple[str, bool | None]:
    """The measure's base, and whether it keeps trials where the AI is right, wrong, or both."""
    for suffix, right in ((AI_RIGHT, True), (AI_WRONG, False)):
        if measure.endswith(suffix) and not measure.startswith(CHOICE):
            return measure.removesuffix(suffix), right
    return measure, None
