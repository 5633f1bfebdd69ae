"""Reads the log into the trials, ratings, choices and responses tables."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from realtask.harness.engine.log import Answer
from realtask.harness.protocols.advice.answers import is_near
from realtask.harness.protocols.ratings import ratings, responses

_PLACE = ["participant", "design", "block", "position"]
COLUMNS = {
    "trials": [
        *("participant", "task", "design", "block", "position", "item", "truth", "ai"),
        *("first_answer", "answer", "correct", "rt_ms", "away_ms", "resumed"),
    ],
    "ratings": [*_PLACE, "measure", "value"],
    "choices": ["participant", "measure", "choice", "side"],
    "responses": [*_PLACE, "question", "response"],
}
WHERE_USED = ["first_rt_ms", "advice_opened", "opened_ms", "within_tolerance"]


def right_answer(facts: dict[str, Any]) -> Any:
    """What a trial asks for: the AI's decision in the proxy task, and otherwise the truth."""
    return facts["ai" if facts["task"] == "proxy" else "truth"]


def advice_tables(answers: Iterable[Answer]) -> dict[str, pd.DataFrame]:
    rows: dict[str, list[tuple[Any, ...]]] = {name: [] for name in COLUMNS}
    awaiting_final: dict[str, Answer] = {}
    for answer in answers:
        facts, person = answer.facts, answer.participant
        match facts.get("kind"):
            case "first":
                awaiting_final[person] = answer
                rows["trials"].append(_trial(answer, answer, None))
            case "trial":
                if first := awaiting_final.pop(person, None):
                    rows["trials"].pop()  # The log goes by person, so it is their first answer's.
                rows["trials"].append(_trial(answer, first, answer))
            case "questions":
                place = (person, facts.get("design"), facts.get("block"), facts.get("position"))
                rows["ratings"] += [(*place, *rating) for rating in ratings(answer)]
                rows["responses"] += [(*place, *response) for response in responses(answer)]
            case "comparison":
                for name, value in answer.given.items():
                    side = int(str(value))
                    rows["choices"].append((person, name, facts["sides"][side], side + 1))
    columns = COLUMNS | {"trials": COLUMNS["trials"] + WHERE_USED}
    tables = {name: pd.DataFrame(rows[name], columns=columns[name]) for name in COLUMNS}
    unused = [name for name in WHERE_USED if tables["trials"][name].isna().all()]
    return tables | {"trials": tables["trials"].drop(columns=unused)}


def _trial(latest: Answer, first: Answer | None, final: Answer | None) -> tuple[Any, ...]:
    """A trial's row. `final` is missing if the person left after their first answer."""
    facts = latest.facts
    given: Any = final.given["answer"] if final else None
    correct = within = None
    if final and "tolerance" in facts:
        within = is_near(given, float(right_answer(facts)), facts["tolerance"])
    elif final:
        correct = given == right_answer(facts)
    rt_ms, away_ms, resumed = latest.rt_ms, latest.away_ms, latest.resumed
    if first and final:
        rt_ms, away_ms = rt_ms + first.rt_ms, away_ms + first.away_ms
        resumed = resumed or first.resumed
    opened = latest.opened_ms is not None if facts.get("timing") == "on_demand" else None
    return (
        *(latest.participant, facts["task"], facts["design"], facts["block"], facts["position"]),
        *(facts["item"], facts["truth"], facts["ai"]),
        *(first.given["answer"] if first else None, given, correct, rt_ms, away_ms, resumed),
        *(first.rt_ms if first else None, opened, latest.opened_ms if opened else None, within),
    )
