"""Lays out one person's screens, from the instructions to the final choices."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from realtask.conditions.content import Prose, Text
from realtask.harness.engine.questions import Option, Question
from realtask.harness.engine.streams import stream
from realtask.harness.engine.timeline import Panel, Screen
from realtask.harness.protocols.advice.config import AdviceConfig, Arm
from realtask.harness.protocols.advice.schedule import Trial
from realtask.harness.protocols.advice.trial_screens import (
    explanation,
    place_of,
    question_facts,
    trial_screens,
    words_for,
)
from realtask.harness.study.asking import Ask, Forms, scores
from realtask.harness.study.base import reading
from realtask.harness.study.wording import fill


def screens(
    config: AdviceConfig, arm: Arm, trials: Sequence[Trial], seed: str, forms: Forms
) -> Iterator[Screen]:
    for name in arm.instructions:
        yield Screen(name, config.pages[name].title, reading(config.pages[name]))
    yield from _questions(config, arm, "start", trials[0])
    yield from _questionnaires(config, arm, forms, "start", trials[0])
    for block, grouped in groupby(trials, lambda trial: trial.block):
        in_block = list(grouped)
        if block and (config.task.blocks > 1 or trials[0].block is None):  # Else it says nothing.
            yield _block_intro(config, arm, in_block[0])
        for trial in in_block:
            yield from trial_screens(config, arm, trial)
        if block:
            yield from _questionnaires(config, arm, forms, "block", in_block[-1])
            yield from _questions(config, arm, "block", in_block[-1])
    if arm.compare:
        yield _comparison(config, arm, trials, seed)
    yield from _questionnaires(config, arm, forms, "end", trials[-1])
    yield from _questions(config, arm, "end", trials[-1])


def _block_intro(config: AdviceConfig, arm: Arm, first: Trial) -> Screen:
    task, wording = config.task, config.wording
    words = {"block": first.block, "blocks": task.blocks, "size": task.trials_per_block}
    text = wording.block_intro if arm.assistance == "none" else wording.block_intro_ai
    panel = Panel((Prose(fill(text, words | words_for(config, first))),))
    return Screen(f"block {first.block}", fill(wording.block, words), (panel,))


def _questionnaires(
    config: AdviceConfig, arm: Arm, forms: Forms, when: str, trial: Trial
) -> Iterator[Screen]:
    words = words_for(config, trial)
    for name in (name for name, cadence in arm.ask.items() if cadence == when and name in forms):
        form, statements = config.questionnaires[name], forms[name]
        scale = config.scales[form.scale]
        facts = {
            "kind": "questions",
            "ratings": [each.measure for each in statements],
            "reversed": {s.measure: scale.first + scale.last for s in statements if s.reverse},
            "scores": scores(statements),
        }
        yield Screen(
            f"block {trial.block} {name}" if when == "block" else name,
            form.title or config.wording.questionnaire,
            (Panel((Prose(fill(form.intro, words)),), "note"),) if form.intro else (),
            tuple(
                Ask(prompt=s.prompt, scale=form.scale).question(s.measure, config.scales, words)
                for s in statements
            ),
            facts=facts | (place_of(trial) if when == "block" else {}),
        )


def _questions(config: AdviceConfig, arm: Arm, when: str, trial: Trial) -> Iterator[Screen]:
    words = words_for(config, trial)
    questions = [
        config.questions[name].question(name, config.scales, words)
        for name, cadence in arm.ask.items()
        if cadence == when and name in config.questions
    ]
    name, place = f"{when} questions", {}
    if when == "block":
        name, place = f"block {trial.block} questions", place_of(trial)
        for key, check in config.checks.items():
            if check.after_block == trial.block:
                options = check.question(key, config.scales, words).options
                expect = next(option.value for option in options if option.label == check.expect)
                questions.append(check.question(key, config.scales, words, expect))
    if questions:
        title, facts = config.wording.questionnaire, question_facts(config, questions) | place
        yield Screen(name, title, questions=tuple(questions), facts=facts)


def _comparison(config: AdviceConfig, arm: Arm, trials: Sequence[Trial], seed: str) -> Screen:
    """Each AI is recalled on the same item, and rightly, so that the reminder favours neither."""
    recalled = min(trials, key=lambda trial: trial.is_error)
    names = list({trial.design: trial.ai_name for trial in trials}.items())
    stream(seed, "sides").shuffle(names)
    reminders = tuple(
        Panel(
            explanation(config, arm, Trial(recalled.item, recalled.is_error, design, name)),
            "ai",
            name,
        )
        for design, name in names
    )
    # The values are sides, since a design's name would tell people what is being compared.
    options = tuple(Option(str(side), name) for side, (_, name) in enumerate(names))
    return Screen(
        "comparison",
        config.wording.comparison,
        (Panel((Text(config.wording.comparison_intro),), "note"), *reminders),
        tuple(Question(m, config.comparisons[m].prompt, "choice", options) for m in arm.compare),
        # Sent early, it would show advice before its turn, or a trial on which the AI is right.
        held=arm.timing == "decide_first" or not recalled.item.practice,
        facts={"kind": "comparison", "sides": [design for design, _ in names]},
    )
