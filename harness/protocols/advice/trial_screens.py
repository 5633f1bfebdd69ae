"""The screens of one trial: any first answer, the decision, ratings of it, then any feedback."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from realtask.conditions.content import Block, Text
from realtask.harness.engine.log import Answer
from realtask.harness.engine.questions import Question
from realtask.harness.engine.timeline import Panel, Screen
from realtask.harness.protocols.advice.config import AdviceConfig, Arm, Cadence
from realtask.harness.protocols.advice.schedule import Trial
from realtask.harness.study.wording import fill


def words_for(config: AdviceConfig, trial: Trial) -> dict[str, str]:
    """What a prompt's placeholders stand for."""
    evidence = config.designs[trial.design].noun if trial.design else ""
    return {"ai": trial.ai_name, "evidence": evidence}


def place_of(trial: Trial) -> dict[str, Any]:
    return {"design": trial.design, "block": trial.block, "position": trial.position}


def question_facts(config: AdviceConfig, asked: Iterable[Question]) -> dict[str, Any]:
    """Notes which answers are ratings, so that the log reads the same if the study changes."""
    ratings = [q.name for q in asked if q.expect is None and config.questions[q.name].scale]
    return {"kind": "questions", "ratings": ratings}


def explanation(config: AdviceConfig, arm: Arm, trial: Trial) -> tuple[Block, ...]:
    if trial.design is None:
        return ()
    design, version = config.designs[trial.design], trial.version
    words = words_for(config, trial)
    if arm.task == "proxy":
        intro = design.proxy_intro
    else:
        intro = design.intro if isinstance(design.intro, str) else design.intro[version.decision]
        words["decision"] = config.answers.label(version.decision)
    blocks = version.explanations[arm.task][trial.design]
    return (Text(fill(intro, words)), *blocks) if intro else blocks


def trial_screens(config: AdviceConfig, arm: Arm, trial: Trial) -> Iterator[Screen]:
    task, wording = config.task, config.wording
    name, title = "practice", wording.practice
    if trial.position:
        name = f"trial {trial.position}"
        title = fill(wording.trial, {"position": trial.position, "trials": task.trials})
    prompt = task.proxy_question if arm.task == "proxy" else task.question
    prompt = fill(prompt, words_for(config, trial))
    item, facts = _item_panel(arm, trial), _facts(config, arm, trial)
    decides_first = arm.timing == "decide_first"
    if decides_first:
        alone = (item, Panel((Text(wording.first_answer),), "ai"))
        asked = (config.answers.question(prompt),)
        yield Screen(f"{name}: first answer", title, alone, asked, facts=facts | {"kind": "first"})
        yield from _ratings(config, arm, trial, name, after_first=True)
        prompt = fill(wording.final_answer, {"question": prompt})
    panels = (item,) if arm.assistance == "none" else (item, _ai_panel(config, arm, trial))
    asked = (config.answers.question(prompt),)
    yield Screen(name, title, panels, asked, held=decides_first, facts=facts)
    yield from _ratings(config, arm, trial, name, after_first=False)
    if arm.feedback:
        yield Screen(f"{name}: feedback", title, (item, _feedback(config, arm, trial)), held=True)


def recalling_first_answers(
    config: AdviceConfig, screens: dict[int, Screen], log: Iterable[Answer]
) -> dict[int, Screen]:
    """Fills in {first}, which a plan cannot know, on screens that ask for a final answer."""
    firsts = [answer for answer in log if answer.facts.get("kind") == "first"]

    def recalled(step: int, screen: Screen) -> Screen:
        if screen.facts.get("kind") != "trial":
            return screen
        given = [answer for answer in firsts if answer.step < step][-1].given["answer"]
        first = config.answers.label(f"{given:.15g}" if isinstance(given, float) else str(given))
        asked = tuple(replace(q, prompt=fill(q.prompt, {"first": first})) for q in screen.questions)
        return replace(screen, questions=asked)

    return {step: recalled(step, screen) for step, screen in screens.items()}


def _item_panel(arm: Arm, trial: Trial) -> Panel:
    fact = trial.item.proxy_fact if arm.task == "proxy" else ""
    return Panel((*trial.item.shown, Text(fact, strong=True)) if fact else trial.item.shown, "item")


def _ai_panel(config: AdviceConfig, arm: Arm, trial: Trial) -> Panel:
    heading = trial.ai_name
    if arm.task == "actual":
        decision = config.answers.label(trial.version.decision)
        heading = fill(config.wording.advice, {"ai": trial.ai_name, "decision": decision})
    blocks = explanation(config, arm, trial)
    return Panel(blocks, "ai", heading, arm.timing == "on_demand", _wait_ms(arm))


def _wait_ms(arm: Arm) -> int:
    return round(arm.wait_seconds * 1000) if arm.timing == "after_wait" else 0


def _feedback(config: AdviceConfig, arm: Arm, trial: Trial) -> Panel:
    template, answer = config.wording.feedback, trial.item.truth
    if arm.task == "proxy":
        template, answer = config.wording.proxy_feedback, trial.version.decision
    words = {"ai": trial.ai_name, "answer": config.answers.label(answer)}
    return Panel((), "ai", fill(template, words))


def _facts(config: AdviceConfig, arm: Arm, trial: Trial) -> dict[str, Any]:
    facts = {
        "kind": "trial",
        **place_of(trial),
        "task": arm.task,
        "item": trial.item.id,
        "truth": trial.item.truth,
        "ai": None if arm.assistance == "none" else trial.version.decision,
        "ai_right": not trial.is_error,
    }
    if arm.timing != "at_once":
        facts["timing"] = arm.timing
    if config.task.number:
        facts["tolerance"] = config.task.number.tolerance
    return facts


def _is_due(cadence: Cadence, position: int | None, after_first: bool) -> bool:
    if isinstance(cadence, int):
        return not after_first and position is not None and position % cadence == 0
    return cadence == ("first_answer" if after_first else "trial")


def _ratings(
    config: AdviceConfig, arm: Arm, trial: Trial, name: str, after_first: bool
) -> Iterator[Screen]:
    words = words_for(config, trial)
    for measure, cadence in arm.ask.items():
        if _is_due(cadence, trial.position, after_first):
            rating = config.questions[measure].question(measure, config.scales, words)
            # A practice rating is logged, but not as one that the analysis should count.
            facts = question_facts(config, [rating] if trial.position else []) | place_of(trial)
            yield Screen(f"{name}: {measure}", questions=(rating,), continues=True, facts=facts)
