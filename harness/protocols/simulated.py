"""Answers that a simulated person gives alike in every protocol."""

from random import Random

from realtask.harness.engine.questions import Question


def any_answer(question: Question, rng: Random) -> str:
    """A valid answer to a question that the protocol has no model of."""
    if question.options:
        return rng.choice(question.options).value
    return question.box.simulate(question, rng) if question.required else ""


def nearest_point(level: float, low: int, high: int) -> str:
    return str(min(max(round(level), low), high))
