"""A simulated person of an advice study, as its steps see them."""

from realtask.analysis.design.outline import Outline
from realtask.analysis.design.people import Pools, play
from realtask.harness.engine.streams import stream
from realtask.harness.engine.timeline import Timeline
from realtask.harness.steps.simulated import SimulatedPerson
from realtask.harness.steps.trial import Trial


class Advisee(SimulatedPerson):
    def __init__(
        self,
        outline: Outline,
        arm: str,
        timeline: Timeline,
        people: str,
        seed: int,
        number: int,
        pools: Pools,
    ) -> None:
        scored = [s.record for s in timeline if type(s.record) is Trial and s.record.position]
        designs, ai_right, items = (
            [getattr(t, key) for t in scored] for key in ("design", "ai_right", "item")
        )
        self._drawn = play(outline, people, arm, designs, ai_right, items, seed, number, pools)
        super().__init__(stream(seed, "answers", number), self._drawn.attentive)

    def is_right(self, position: int | None, before_advice: bool) -> bool:
        drawn = self._drawn
        return (drawn.first_correct if before_advice else drawn.correct)[(position or 0) - 1]

    def time_ms(self, position: int | None) -> float:
        return self._drawn.rt_ms[(position or 0) - 1]

    def rating(self, measure: str, position: int | None) -> float | None:
        ratings = self._drawn.ratings.get(measure)
        return ratings[(position or 0) - 1] if ratings else None

    def choice(self, measure: str) -> str:
        return self._drawn.choices[measure]
