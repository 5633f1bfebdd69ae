"""Reads the log into the crowd protocol's tables."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from realtask.analysis.crowd.settings import Settings
from realtask.harness.engine.log import CONSENT_REVOKED, Answer
from realtask.harness.protocols.crowd.config import CrowdConfig
from realtask.harness.protocols.crowd.records import AboutTask, Proposal, TaskAnswer, Vote
from realtask.harness.protocols.crowd.screens import SIDES
from realtask.harness.protocols.crowd.state import FACT, WITHHELD
from realtask.harness.protocols.crowd.tasks import from_events, proposed, question_name
from realtask.harness.protocols.crowd.workload import share_of
from realtask.harness.study.base import Log

COLUMNS = {
    "tasks": ["participant", "task", "withheld", "selected_for"],
    "proposals": ["participant", "task", "position", "type", "response", "unit", "own_answer"],
    "votes": ["participant", "winner", "loser", "winner_side", "rt_ms"],
    "descriptions": ["participant", "task", "position", "measure", "value"],
}
Row = tuple[Any, ...]


def crowd_tables(config: CrowdConfig, log: Log) -> dict[str, pd.DataFrame]:
    """What people said of a task that has since been withheld or erased is left out."""
    revoked = {person.id for person in log.participants if person.excluded == CONSENT_REVOKED}
    tasks = from_events(event for event in log.events if event.participant not in revoked)
    standing = {label for label, task in tasks.items() if not task.withheld}
    by_proposer = {task.proposer: task for task in tasks.values()}
    withheld = {person.id for person in log.participants if person.excluded == WITHHELD}
    states = log.facts.get(FACT, {}).values()
    selected = {task: why for state in states for task, why in state.get("selected", {}).items()}
    rows: dict[str, list[Row]] = {name: [] for name in COLUMNS}
    shares = {person.id: share_of(person.variant) for person in log.participants}
    answers = []
    for answer in log.answers:
        person, record = answer.participant, answer.record
        if not shares[person].holds(record):
            continue  # They were shown a placeholder.
        if isinstance(record, Proposal):
            task = by_proposer.get(person)
            label, is_withheld = (task.label, task.withheld) if task else ("", person in withheld)
            rows["tasks"].append((person, label, is_withheld, selected.get(label, "")))
            rows["proposals"] += _proposal(answer, label)
        elif isinstance(record, Vote) and standing.issuperset(record.sides):
            side = SIDES.index(str(answer.given["vote"]))
            winner, loser = record.sides[side], record.sides[1 - side]
            rows["votes"].append((person, winner, loser, SIDES[side], answer.rt_ms))
        elif isinstance(record, TaskAnswer) and record.task in standing:
            known = {"participant": person, "task": record.task, "rt_ms": answer.rt_ms}
            answers.append(known | answer.given)
        elif isinstance(record, AboutTask) and record.task in standing:
            rows["descriptions"] += _description(answer, record.task)
    frames = {name: pd.DataFrame(rows[name], columns=columns) for name, columns in COLUMNS.items()}
    most = max((len(task.questions) for task in tasks.values()), default=1)
    columns = ["participant", "task", *map(question_name, range(most)), "rt_ms"]
    return frames | {
        "answers": pd.DataFrame(answers, columns=columns),
        "settings": _settings(config),
    }


def _proposal(answer: Answer, label: str) -> Iterator[Row]:
    for position, asked in enumerate(proposed(answer.given)):
        own = answer.given[f"{question_name(position)}_{asked.type}"]
        yield answer.participant, label, position, asked.type, asked.text, asked.unit, own


def _description(answer: Answer, task: str) -> Iterator[Row]:
    for name, value in answer.given.items():
        measure, _, position = name.partition("/")
        yield answer.participant, task, position, measure, value


def _settings(config: CrowdConfig) -> pd.DataFrame:
    settings = Settings(
        topics=[topic.strip() for topic in config.rank.topics],
        arms=config.propose.arms,
        quota=config.collect.quota,
        assess=config.assess,
    )
    return pd.DataFrame({"protocol": ["crowd"], "json": [settings.model_dump_json()]})
