"""Format 3: typed records, explicit endings, events within screens, and jobs as rows."""

import zlib
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from alembic import op
from pydantic_core import from_json, to_json

revision = "3"
down_revision = "2"

PEOPLE_AT_ONCE = 200
TYPES = {"b": "boolean", "n": "numeric"}

answers = sa.table(
    "answers",
    *map(sa.column, ("participant", "step", "screen", "rt_ms", "opened_ms", "stored_at")),
    *(sa.column(name, sa.JSON) for name in ("record", "given")),
)
events = sa.table(
    "events",
    *map(sa.column, ("participant", "kind", "key", "stored_at")),
    sa.column("data", sa.JSON),
)
plans = sa.table("plans", sa.column("participant"), sa.column("plan", sa.LargeBinary))


def upgrade() -> None:
    op.add_column(
        "participants", sa.Column("outcome", sa.Text(), nullable=False, server_default="")
    )
    op.execute("UPDATE participants SET outcome = 'finished' WHERE finished_at IS NOT NULL")
    op.drop_index("holders", "participants")
    counted = ["mode", "phase", "arm", "variant", "excluded", "outcome", "finished_at"]
    op.create_index("holders", "participants", counted)
    op.alter_column("answers", "facts", new_column_name="record")
    connection = op.get_bind()
    people = connection.scalars(sa.text("SELECT id FROM participants ORDER BY id")).all()
    for start in range(0, len(people), PEOPLE_AT_ONCE):
        some = people[start : start + PEOPLE_AT_ONCE]
        _upgrade_timelines(connection, some)
        _upgrade_answers(connection, some)
        _upgrade_searches(connection, some)
    op.drop_column("answers", "opened_ms")
    _add_jobs(connection)


def _add_jobs(connection: sa.Connection) -> None:
    """A crowd worker's variant listed their jobs, as `T01-T07 T07:bnnbb`. It stays for exports."""
    owner = sa.ForeignKey("participants.id", ondelete="CASCADE")
    jobs = op.create_table(
        "jobs",
        sa.Column("participant", sa.Text(), owner, primary_key=True),
        sa.Column("number", sa.Integer(), primary_key=True, autoincrement=False),
        *(sa.Column(n, sa.Text(), nullable=False) for n in ("mode", "phase", "item", "versus")),
        sa.Column("types", sa.JSON(), nullable=False),
    )
    workers = (
        "SELECT id, mode, phase, variant FROM participants WHERE arm IN ('rank', 'collect') "
        "AND version IN (SELECT hash FROM versions WHERE protocol = 'crowd')"
    )
    rows = []
    for person, mode, phase, variant in connection.execute(sa.text(workers)):
        for number, word in enumerate(variant.split()):
            labels, _, letters = word.partition(":")
            item, _, versus = labels.partition("-")
            job = {"item": item, "versus": versus, "types": [TYPES[each] for each in letters]}
            rows.append(
                {"participant": person, "number": number, "mode": mode, "phase": phase} | job
            )
    if rows:
        connection.execute(jobs.insert(), rows)
    op.create_index("jobs_held", "jobs", ["mode", "phase", "item", "versus", "participant"])


def _record(screen: str, facts: dict[str, Any], asks: bool) -> dict[str, Any]:
    """Some screens were known only by their name."""
    record = {key: value for key, value in facts.items() if key not in ("recorder", "skipped_wait")}
    kind = record.get("kind")
    if kind in ("tutorial", "task"):
        return record | {"kind": "search", "is_tutorial": kind == "tutorial"}
    if kind == "questions" and "scenario" in record:
        return record | {"kind": "scenario questions"}
    if kind == "questions":
        return record | {"of_trial": True} if ": " in screen else record
    if kind not in (None, "ready", "interview"):
        return record
    if "types" in record:
        record["types"] = [TYPES[letter] for letter in record["types"]]
        if screen == "judge":  # A tab that is still open sends the questions' old names.
            record["names"] = [
                {measure: f"{measure}/{position}" for measure in ("objective", "answerable")}
                for position in range(len(record["types"]))
            ]
    if "total" in record:
        return record | {"kind": screen}
    if kind is None and screen.endswith(": feedback"):
        number = screen.removesuffix(": feedback").removeprefix("trial ")
        return {"kind": "feedback", "position": int(number) if number.isdecimal() else None}
    return {"kind": "proposal" if screen == "propose" and asks else "page"}


def _upgrade_timelines(connection: sa.Connection, people: Sequence[str]) -> None:
    changed = []
    for person, plan in connection.execute(sa.select(plans).where(plans.c.participant.in_(people))):
        screens = from_json(zlib.decompress(plan))
        for screen in screens:
            facts = screen.pop("facts")
            screen["record"] = _record(screen["name"], facts, bool(screen["questions"]))
            screen["recorder"] = facts.get("recorder", "")
        screens.append({"name": "finished", "record": {"kind": "end"}})
        changed.append({"who": person, "new": zlib.compress(to_json(screens), 1)})
    update = plans.update().where(plans.c.participant == sa.bindparam("who"))
    connection.execute(update.values(plan=sa.bindparam("new")), changed)


def _upgrade_answers(connection: sa.Connection, people: Sequence[str]) -> None:
    whose = answers.c.participant.in_(people)
    changed, happened = [], []
    for row in connection.execute(sa.select(answers).where(whose)).all():
        person = row.participant
        if (record := _record(row.screen, row.record, bool(row.given))) != row.record:
            changed.append({"who": person, "at": row.step, "new": record})
        skipped_ms = row.rt_ms if "skipped_wait" in row.record else None
        for number, kind, at_ms in (
            (0, "opened", row.opened_ms),
            (200, "skipped_wait", skipped_ms),
        ):
            if at_ms is not None:
                data = {"step": row.step, "kind": kind, "at_ms": at_ms, "value": ""}
                data |= {"screen": row.screen, "position": row.record.get("position")}
                event = {"participant": person, "kind": "screen", "stored_at": row.stored_at}
                happened.append(event | {"key": f"{row.step:05}/{number:03}", "data": data})
    if changed:
        update = answers.update().where(
            answers.c.participant == sa.bindparam("who"), answers.c.step == sa.bindparam("at")
        )
        connection.execute(update.values(record=sa.bindparam("new")), changed)
    if happened:
        connection.execute(events.insert(), happened)


def _upgrade_searches(connection: sa.Connection, people: Sequence[str]) -> None:
    """The first move of each search says what the search was for."""
    is_move, changed = events.c.kind == "activity", []
    moves = sa.select(events.c.participant, events.c.key, events.c.data).where(is_move)
    for person, key, data in connection.execute(moves.where(events.c.participant.in_(people))):
        if "facts" in data:
            data["record"] = _record("", data.pop("facts"), False)
            changed.append({"who": person, "at": key, "new": data})
    if changed:
        whose = events.c.participant == sa.bindparam("who")
        update = events.update().where(whose, is_move, events.c.key == sa.bindparam("at"))
        connection.execute(update.values(data=sa.bindparam("new")), changed)
