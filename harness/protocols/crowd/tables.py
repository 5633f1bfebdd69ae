"""Reads the log into the crowd protocol's tables."""

from typing import Any

import pandas as pd

from realtask.analysis.crowd.settings import Settings
from realtask.harness.engine.log import CONSENT_REVOKED, Visit
from realtask.harness.protocols.crowd.config import CrowdConfig
from realtask.harness.protocols.crowd.records import OfJob, labels_of
from realtask.harness.protocols.crowd.state import FACT, WITHHELD
from realtask.harness.protocols.crowd.tasks import from_events, question_name
from realtask.harness.study.base import Log

COLUMNS = {
    "tasks": ["participant", "task", "withheld", "selected_for"],
    "proposals": ["participant", "task", "position", "type", "response", "unit", "own_answer"],
    "votes": ["participant", "winner", "loser", "winner_side", "rt_ms"],
    "descriptions": ["participant", "task", "position", "measure", "value"],
    "jobs": ["participant", "task", "versus"],
}


def crowd_tables(config: CrowdConfig, log: Log) -> dict[str, pd.DataFrame]:
    """What people said of a task that has since been withheld or erased is left out."""
    revoked = {person.id for person in log.participants if person.excluded == CONSENT_REVOKED}
    tasks = from_events(event for event in log.events if event.participant not in revoked)
    available = {label for label, task in tasks.items() if not task.withheld}
    most = max((len(task.questions) for task in tasks.values()), default=1)
    columns = COLUMNS | {
        "answers": ["participant", "task", *map(question_name, range(most)), "rt_ms"]
    }
    rows: dict[str, list[dict[str, Any]]] = {name: [] for name in columns}

    counted = {}  # A job is taken back from someone who was shown a placeholder for its task.
    for person in log.participants:
        jobs = log.jobs.get(person.id, ())
        counted[person.id] = {labels for labels in map(labels_of, jobs) if labels <= available}
        rows["jobs"] += (
            {"participant": person.id, "task": j.item, "versus": j.versus} for j in jobs
        )
    alone = Visit((), {})  # No crowd record reads other answers.
    for answer in log.answers:
        record = answer.record
        if not isinstance(record, OfJob) or record.labels in counted[answer.participant]:
            for name, row in record.rows(answer, alone):
                rows[name].append({"participant": answer.participant} | row)

    by_proposer = {task.proposer: task for task in tasks.values()}
    withheld = {person.id for person in log.participants if person.excluded == WITHHELD}
    states = log.facts.get(FACT, {}).values()
    selected = {task: why for state in states for task, why in state.get("selected", {}).items()}
    for row in rows["tasks"] + rows["proposals"]:
        task = by_proposer.get(proposer := row["participant"])
        row["task"], row["withheld"] = (
            (task.label, task.withheld) if task else ("", proposer in withheld)
        )
        row["selected_for"] = selected.get(row["task"], "")
    frames = {name: pd.DataFrame(rows[name], columns=own) for name, own in columns.items()}
    return frames | {"settings": _settings(config)}


def _settings(config: CrowdConfig) -> pd.DataFrame:
    settings = Settings(
        topics=[topic.strip() for topic in config.rank.topics],
        arms=config.propose.arms,
        quota=config.collect.quota,
        assess=config.assess,
    )
    return pd.DataFrame({"protocol": ["crowd"], "json": [settings.model_dump_json()]})
