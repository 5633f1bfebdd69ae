"""Highlights for the AI's answer alone, or for both answers."""

from dataclasses import replace

from realtask.conditions.content import AnyBlock
from realtask.conditions.designs.numbers import highlights
from realtask.conditions.evidence import Evidence


def sides(evidence: Evidence, both_up_to: float) -> list[AnyBlock]:
    """Both answers' words are marked if the AI's confidence is at most `both_up_to`."""
    if evidence.number("confidence") <= both_up_to:
        return highlights(evidence)
    is_positive = evidence.decision == evidence.options[1]
    weights = evidence.weights("weights")
    own = {words: weight for words, weight in weights.items() if (weight > 0) == is_positive}
    return highlights(replace(evidence, fields={"weights": str(own)}))
