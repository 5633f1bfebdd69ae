"""Reads the log into tidy tables."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

import pandas as pd

from realtask.conditions.proxy_target import words
from realtask.conditions.proxy_target.proxy import Proxy
from realtask.conditions.proxy_target.search import Event
from realtask.harness.engine.records import load_record
from realtask.harness.protocols.proxy_target.config import JUSTIFICATION
from realtask.harness.protocols.proxy_target.records import SearchTask
from realtask.harness.steps.tables import tables_from
from realtask.harness.study.base import Log
from realtask.stimuli.survey.table import PackedSurvey

_PLACE = ["participant", "design", "block", "scenario"]
_PROXY = ["variables", "definition", "score"]
COLUMNS = {
    "ratings": [*_PLACE, "measure", "value"],
    "responses": [*_PLACE, "question", "response"],
    "judgments": [*_PLACE, "variable", "relevance"],
    "proxies": [*_PLACE, *_PROXY, "held_out_score", "metric", "steps", "seconds", "ended"],
    "candidates": [*_PLACE, "step", "action", "edit", *_PROXY, "seconds"],
    "variables": ["variable", "text", "reversed", "factor", "survey"],
    "predictors": ["predictor"],
}
Row = tuple[str, tuple[Any, ...]]


def proxy_target_tables(
    log: Log, survey: PackedSurvey, factors: Mapping[str, int]
) -> dict[str, pd.DataFrame]:
    rows: dict[str, list[tuple[Any, ...]]] = {name: [] for name in COLUMNS}
    for name, row in _from_events(log):
        rows[name].append(row)
    rows["variables"] = [
        (v.name, v.text, v.reversed, factors[v.name], survey.title) for v in survey.variables
    ]
    rows["predictors"] = [(name,) for name in survey.predictor_names]
    tables = {name: pd.DataFrame(rows[name], columns=columns) for name, columns in COLUMNS.items()}
    asked = {name: COLUMNS[name] for name in ("ratings", "responses", "judgments")}
    answered = tables_from(log.answers, (), asked)
    responses = [frame for frame in (answered["responses"], tables["responses"]) if len(frame)]
    if responses:
        answered["responses"] = pd.concat(responses, ignore_index=True)
    return tables | answered


def _from_events(log: Log) -> Iterator[Row]:
    moves = sorted((e for e in log.events if e.kind == "activity"), key=lambda e: e[:3])
    for (person, _), grouped in groupby(moves, lambda e: (e.participant, e.data["step"])):
        events = [event.data for event in grouped]
        if (
            isinstance(task := load_record(events[0]["record"]), SearchTask)
            and not task.is_tutorial
        ):
            yield from _from_task((person, *task.place().values()), events)


def _from_task(place: tuple[Any, ...], events: Sequence[Event]) -> Iterator[Row]:
    """A step ends with an adoption. What was shown and inspected before it shares its number."""
    adopted = 0
    for event in events:
        action, seconds = event["action"], event["seconds"]
        if action == "justified":
            yield "responses", (*place, JUSTIFICATION, event["text"])
        elif action == "finished":
            held_out = event["final"][0] if event["final"] else None
            ending = (held_out, events[0]["metric"], adopted, seconds, event["reason"])
            yield "proxies", (*place, *_described(event), *ending)
        elif "criteria" in event or action == "shown":
            step = 0 if action == "started" else adopted + 1
            for each in event.get("candidates", [event]):
                row = (step, action, each.get("edit"), *_described(each), seconds)
                yield "candidates", (*place, *row)
            adopted += action == "adopted"


def _described(event: Event) -> tuple[str, str | None, float | None]:
    proxy = Proxy.of(event["criteria"])
    definition = words.definition(proxy, event["cutoff"]) if event["cutoff"] else None
    return json.dumps(proxy.variables, ensure_ascii=False), definition, event["score"]
