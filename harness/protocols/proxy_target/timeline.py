"""Lays out one person's screens: a tutorial, judgments, the task and questions, twice over."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from realtask.conditions.content import Prose
from realtask.conditions.proxy_target.relevance import RATINGS
from realtask.harness.engine.questions import Option, Question
from realtask.harness.engine.streams import stream
from realtask.harness.engine.timeline import Panel, Screen
from realtask.harness.protocols.proxy_target.config import ProxyTargetConfig
from realtask.harness.protocols.proxy_target.records import Judgments, ScenarioForm, SearchTask
from realtask.harness.study.base import reading
from realtask.harness.study.wording import fill
from realtask.stimuli.survey.table import Variable

JUDGED_ON_A_SCREEN = 13


def screens(
    config: ProxyTargetConfig,
    variables: Sequence[Variable],
    factors: Mapping[str, int],
    group: str,
    seed: str,
) -> Iterator[Screen]:
    for number, page in enumerate(config.introduction, 1):
        yield Screen(f"introduction {number}", page.title, reading(page))
    for block, (strategy, scenario) in enumerate(config.groups()[group], 1):
        place = {"design": strategy, "block": block, "scenario": scenario}
        judged = _to_judge(variables, factors, config.task.judged, f"{seed}/{scenario}")
        yield from _block(config, place, judged)


def _block(
    config: ProxyTargetConfig, place: dict[str, Any], judged: Sequence[Variable]
) -> Iterator[Screen]:
    wording, block, goal = config.wording, place["block"], config.scenarios[place["scenario"]].goal
    words = {"block": block, "goal": goal, "minutes": f"{config.task.minutes:g}"}

    def screen(kind: str, title: str, text: str, part: str = "", **more: Any) -> Screen:
        panels = (Panel((Prose(fill(text, words)),), "page" if kind == "ready" else "note"),)
        name = f"{kind} {block}{part}"
        return Screen(name, fill(title, words), panels if text else (), **more)

    if config.tutorial:
        guide = fill(config.guides.get(place["design"], ""), {"goal": config.tutorial.goal})
        practice = SearchTask(is_tutorial=True, **place)
        yield screen("tutorial", wording.tutorial, guide, activity=True, held=True, record=practice)
    options = tuple(map(Option, map(str, RATINGS), wording.judgments))
    for part, start in enumerate(range(0, len(judged), JUDGED_ON_A_SCREEN), 1):
        asked = {f"v{n}": v for n, v in enumerate(judged[start : start + JUDGED_ON_A_SCREEN])}
        questions = tuple(Question(n, v.text or v.name, "scale", options) for n, v in asked.items())
        record = Judgments(variables={name: v.name for name, v in asked.items()}, **place)
        text = wording.judging_intro
        yield screen(
            "judgments", wording.judging, text, f".{part}", questions=questions, record=record
        )
    yield screen("ready", wording.task, f"{wording.task_intro}\n\n{wording.ready}")
    yield screen(
        "task",
        wording.task,
        wording.task_intro,
        activity=True,
        held=True,
        record=SearchTask(**place),
    )
    if config.questions:
        asks = config.questions.items()
        questions = tuple(ask.question(name, config.scales, {"goal": goal}) for name, ask in asks)
        form = ScenarioForm(ratings=[name for name, ask in asks if ask.scale], **place)
        yield screen("questions", wording.questionnaire, "", questions=questions, record=form)


def _to_judge(
    variables: Sequence[Variable], factors: Mapping[str, int], count: int, seed: str
) -> list[Variable]:
    """A random sample that takes from each factor in turn, in random order."""
    rng = stream(seed, "judged")
    shuffled = rng.sample(variables, len(variables))
    taken: Counter[int] = Counter()
    turns = {}
    for variable in shuffled:
        taken[factors[variable.name]] += 1
        turns[variable.name] = taken[factors[variable.name]]
    chosen = sorted(shuffled, key=lambda variable: turns[variable.name])[:count]
    return rng.sample(chosen, len(chosen))
