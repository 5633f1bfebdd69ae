"""What someone is told after a trial: the right answer, whether they gave it, their earnings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from realtask.conditions.content import Text
from realtask.harness.engine.log import Answer
from realtask.harness.engine.timeline import Screen
from realtask.harness.steps.form import Placed
from realtask.harness.steps.trial import ANSWER, Trial, correct_rates
from realtask.harness.study.wording import fill


@dataclass(frozen=True, slots=True, kw_only=True)
class Feedback(Placed):
    tells: Sequence[str] = ()  # What the screen cannot hold until the trial is answered.
    of_trial: bool = True

    @property
    def reads_answers(self) -> bool:
        return bool(self.tells)

    def shown(self, screen: Screen, earlier: Sequence[Answer], config: Any) -> Screen:
        trials = [(a.record, a.given[ANSWER]) for a in earlier if type(a.record) is Trial]
        (trial, given), wording, lines = trials[-1], config.wording, []
        if "correct" in self.tells:
            verdict = wording.was_right if trial.is_right(given) else wording.was_wrong
            lines.append(Text(wording.time_was_up if given is None else verdict, strong=True))
        if "earnings" in self.tells:
            earned = config.bonus.earned(correct_rates(earlier))
            amount = config.bonus.in_words(earned, wording.decimal_mark)
            lines.append(Text(fill(wording.earnings, {"amount": amount})))
        *others, own = screen.panels
        return replace(screen, panels=(*others, replace(own, blocks=(*lines, *own.blocks))))
