"""Turns a simulated person's tendencies into an answer on each of their screens."""

from random import Random

from realtask.analysis.design.outline import Outline
from realtask.analysis.design.people import Person, Pools, play
from realtask.harness.engine.questions import Question, within_range
from realtask.harness.engine.streams import stream
from realtask.harness.engine.timeline import Plan, Screen
from realtask.harness.protocols.advice.answers import Choices, Numbers
from realtask.harness.protocols.advice.tables import right_answer
from realtask.harness.protocols.simulated import any_answer
from realtask.harness.study.base import Act
from realtask.harness.think_aloud.screens import CONSENT

READING_MS = 9000
SHARE_BEFORE_ADVICE = 0.6  # Of a trial's time, when people decide first or ask for the advice.
OPENS_ADVICE = 0.7


def play_plan(
    outline: Outline,
    answers: Choices | Numbers,
    arm: str,
    plan: Plan,
    people: str,
    seed: int,
    number: int,
    pools: Pools,
) -> list[Act]:
    scored = [s.facts for s in plan if s.facts.get("kind") == "trial" and s.facts["position"]]
    designs, ai_right, items = ([t[key] for t in scored] for key in ("design", "ai_right", "item"))
    person = play(outline, people, arm, designs, ai_right, items, seed, number, pools)
    rng = stream(seed, "answers", number)
    return [_act(screen, answers, person, rng) for screen in plan]


def _act(screen: Screen, answers: Choices | Numbers, person: Person, rng: Random) -> Act:
    index = (screen.facts.get("position") or 0) - 1
    if screen.facts.get("kind") in ("first", "trial"):
        return _decide(screen, answers, person, index, rng)
    values = {q.name: _value(screen, q, person, index, rng) for q in screen.questions}
    return Act(values, rng.uniform(0.5, 1.5) * READING_MS / (5 if screen.continues else 1))


def _decide(
    screen: Screen, answers: Choices | Numbers, person: Person, index: int, rng: Random
) -> Act:
    facts, rt_ms = screen.facts, float(person.rt_ms[index])
    is_first, timing = facts["kind"] == "first", facts.get("timing")
    opens = timing == "on_demand" and rng.random() < OPENS_ADVICE
    is_right = (person.first_correct if is_first else person.correct)[index]
    is_advised = facts["task"] == "actual" and facts["ai"] is not None and not is_first
    if is_advised and (opens or timing != "on_demand") and not (is_right or facts["ai_right"]):
        answer = answers.made_up(facts["ai"], True, rng)  # They were misled.
    else:
        answer = answers.made_up(right_answer(facts), is_right, rng)
    if timing == "decide_first":
        rt_ms *= SHARE_BEFORE_ADVICE if is_first else 1 - SHARE_BEFORE_ADVICE
    rt_ms += sum(panel.wait_ms for panel in screen.panels)
    return Act({"answer": answer}, rt_ms, round(rt_ms * SHARE_BEFORE_ADVICE) if opens else None)


def _value(screen: Screen, question: Question, person: Person, index: int, rng: Random) -> str:
    facts = screen.facts
    if facts["kind"] == CONSENT:
        return "no"  # A simulated person has no voice.
    if facts["kind"] == "comparison":
        return str(facts["sides"].index(person.choices[question.name]))
    if question.expect is not None:
        others = [option.value for option in question.options if option.value != question.expect]
        return question.expect if person.attentive else rng.choice(others)
    if question.name in facts["ratings"]:
        rating, ends = int(person.ratings[question.name][index]), facts.get("reversed", {})
        return str(ends[question.name] - rating if question.name in ends else rating)
    if question.kind == "number" and question.name in person.ratings:
        return str(within_range(question, person.ratings[question.name][index]))
    return any_answer(question, rng)
