"""Format 3: typed records, explicit endings, and events within screens."""

import json
import zlib
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "3"
down_revision = "2"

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
    for person in connection.scalars(sa.text("SELECT id FROM participants")).all():
        _upgrade_timeline(connection, person)
        _upgrade_answers(connection, person)
        _upgrade_searches(connection, person)
    op.drop_column("answers", "opened_ms")


def _record(screen: str, facts: dict[str, Any], asks: bool) -> dict[str, Any]:
    """Some screens were known only by their name."""
    record = {key: value for key, value in facts.items() if key not in ("recorder", "skipped_wait")}
    kind = record.get("kind")
    if kind in ("tutorial", "task"):
        return record | {"kind": "search", "is_tutorial": kind == "tutorial"}
    if kind == "questions" and "scenario" in record:
        return record | {"kind": "scenario questions"}
    if kind == "questions":
        return record | {"of_trial": ": " in screen}
    if kind not in (None, "ready", "interview"):
        return record
    if "total" in record:
        return record | {"kind": screen}
    if kind is None and screen.endswith(": feedback"):
        number = screen.removesuffix(": feedback").removeprefix("trial ")
        return {"kind": "feedback", "position": int(number) if number.isdecimal() else None}
    return {"kind": "proposal" if screen == "propose" and asks else "page"}


def _upgrade_timeline(connection: sa.Connection, person: str) -> None:
    whose = plans.c.participant == person
    screens = json.loads(
        zlib.decompress(connection.scalars(sa.select(plans.c.plan).where(whose)).one())
    )
    for screen in screens:
        facts = screen.pop("facts")
        screen["record"] = _record(screen["name"], facts, bool(screen["questions"]))
        screen["recorder"] = facts.get("recorder", "")
    screens.append({"name": "finished", "record": {"kind": "end"}})
    connection.execute(
        plans.update().where(whose).values(plan=zlib.compress(json.dumps(screens).encode(), 1))
    )


def _upgrade_answers(connection: sa.Connection, person: str) -> None:
    whose = answers.c.participant == person
    changed, happened = [], []
    for row in connection.execute(sa.select(answers).where(whose)).all():
        changed.append({"at": row.step, "new": _record(row.screen, row.record, bool(row.given))})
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
        update = answers.update().where(whose, answers.c.step == sa.bindparam("at"))
        connection.execute(update.values(record=sa.bindparam("new")), changed)
    if happened:
        connection.execute(events.insert(), happened)


def _upgrade_searches(connection: sa.Connection, person: str) -> None:
    """The first move of each search says what the search was for."""
    moves = (events.c.participant == person) & (events.c.kind == "activity")
    for key, data in connection.execute(sa.select(events.c.key, events.c.data).where(moves)).all():
        if "facts" in data:
            data["record"] = _record("", data.pop("facts"), False)
            connection.execute(events.update().where(moves, events.c.key == key).values(data=data))
