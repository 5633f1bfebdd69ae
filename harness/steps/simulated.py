"""A simulated person as a step sees them. Each protocol gives its own people their tendencies."""

from random import Random

from realtask.harness.engine.questions import Question


class SimulatedPerson:
    def __init__(self, rng: Random, is_attentive: bool = True) -> None:
        self.rng, self.is_attentive = rng, is_attentive

    def answer(self, question: Question) -> str:
        """A valid answer to a question that the protocol has no model of."""
        if question.expect is not None:
            others = [
                option.value for option in question.options if option.value != question.expect
            ]
            return question.expect if self.is_attentive else self.rng.choice(others)
        return question.simulate(self.rng)

    def rating(self, measure: str, position: int | None) -> float | None:
        """Theirs after a trial or, with no position, at the end. None if it is no rating."""
        return None


def nearest_point(level: float, low: int, high: int) -> str:
    return str(min(max(round(level), low), high))
