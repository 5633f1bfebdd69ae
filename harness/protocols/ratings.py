"""Reads a screen of a study file's questions into ratings and other responses.

The screen's facts say which answers are `ratings`, and perhaps which are `reversed` and which
`scores` they make, so that the log reads the same if the study changes.
"""

from collections.abc import Iterator
from statistics import fmean

from realtask.harness.engine.log import Answer
from realtask.harness.engine.questions import Value


def ratings(answer: Answer) -> Iterator[tuple[str, float]]:
    """Each rating, reversed if it is keyed so, then the mean of each scale."""
    facts = answer.facts
    values = {
        n: float(v) for n, v in answer.given.items() if n in facts["ratings"] and v is not None
    }
    for name, ends in facts.get("reversed", {}).items():
        values[name] = ends - values[name]
    yield from values.items()
    for name, items in facts.get("scores", {}).items():
        yield name, fmean(values[item] for item in items)


def responses(answer: Answer) -> Iterator[tuple[str, Value]]:
    return ((n, value) for n, value in answer.given.items() if n not in answer.facts["ratings"])
