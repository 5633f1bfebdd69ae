"""The screens that ask a study file's questions apart from any trial."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from realtask.conditions.content import Prose, Text
from realtask.harness.engine.questions import Question
from realtask.harness.engine.timeline import Panel, Screen, only_if
from realtask.harness.protocols.advice.config import AdviceConfig
from realtask.harness.protocols.advice.stages import Stage
from realtask.harness.protocols.advice.trial_screens import ratings_among
from realtask.harness.steps.form import Form
from realtask.harness.steps.quiz import quiz
from realtask.harness.study.asking import Ask, Forms, scores
from realtask.harness.study.wording import fill


@dataclass(frozen=True)
class Asking:
    """Makes the screens of one occasion, such as the end of a block."""

    config: AdviceConfig
    forms: Forms
    words: Mapping[str, str]
    place: Mapping[str, Any] = field(default_factory=dict)

    def questionnaires(self, names: Sequence[str], prefix: str = "") -> Iterator[Screen]:
        config = self.config
        for name in (name for name in names if name in self.forms):
            form, statements = config.questionnaires[name], self.forms[name]
            scale, intro = config.scales[form.scale], fill(form.intro, self.words)
            asks = (
                (s.measure, Ask(prompt=s.prompt, scale=form.scale, grid=form.grid))
                for s in statements
            )
            yield Screen(
                prefix + name,
                form.title or config.wording.questionnaire,
                (Panel((Prose(intro),), "note"),) if intro else (),
                tuple(ask.question(measure, config.scales, self.words) for measure, ask in asks),
                record=Form(
                    ratings=[each.measure for each in statements],
                    reversed={s.measure: scale.first + scale.last for s in statements if s.reverse},
                    scores=scores(statements),
                    **self.place,
                ),
            )

    def questions(
        self, names: Sequence[str], name: str, title: str = "", checks: Sequence[Question] = ()
    ) -> Iterator[Screen]:
        """One screen; and one more for each question that hangs on an earlier screen's answer."""
        config, title = self.config, title or self.config.wording.questionnaire

        def screen(called: str, asked: Sequence[Question]) -> Screen:
            record = Form(ratings=ratings_among(config, asked), **self.place)
            return Screen(called, title, questions=tuple(asked), record=record)

        together: list[Question] = []
        later: list[Screen] = []
        for key in (key for key in names if key in config.questions):
            question, needs = (
                config.question(key, self.words),
                config.needs(config.questions[key].only_if),
            )
            (other, answers), *more = needs.items() or [("", ())]
            is_beside = any(q.name == other and q.kind in ("choice", "scale") for q in together)
            if needs and not (is_beside and len(answers) == 1 and not more):
                later += only_if(needs, [screen(f"{name}: {key}", [question])])
            else:
                together.append(
                    replace(question, only_if=(other, answers[0])) if needs else question
                )
        if together or checks:
            yield screen(name, [*together, *checks])
        yield from later

    def quiz(self, name: str, stage: Stage, read: Sequence[str]) -> Iterator[Screen]:
        """The pages that were `read` before it stand above its questions."""
        config, wording = self.config, self.config.wording
        pages = (config.pages[key] for key in read)
        form = Screen(
            name,
            stage.title or wording.quiz,
            tuple(Panel((Prose(page.text),), title=page.title) for page in pages),
            tuple(config.question(key, self.words) for key in stage.ask),
        )
        expected = {
            key: ask.right_answers(ask.expect, config.scales)
            for key in stage.ask
            if (ask := config.questions[key]).expect
        }
        again = Panel((Text(wording.quiz_again, strong=True),), "note")
        screens_out = stage.on_fail == "screened_out"
        return quiz(form, expected, stage.tries or 1, again, screens_out)
