"""The tables of a run. A change here needs a migration and a new `FORMAT`."""

from typing import Any

import sqlalchemy as sa

FORMAT = "3"
metadata = sa.MetaData()


def _owner() -> sa.Column[Any]:
    """Every row about a person hangs from their record, so erasing that erases them all."""
    owner = sa.ForeignKey("participants.id", ondelete="CASCADE")
    return sa.Column("participant", sa.Text, owner, primary_key=True)


facts = sa.Table(
    "facts",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("value", sa.JSON, nullable=False),
)
versions = sa.Table(
    "versions",
    metadata,
    sa.Column("hash", sa.Text, primary_key=True),
    sa.Column("protocol", sa.Text, nullable=False),
    sa.Column("study", sa.Text, nullable=False),
    sa.Column("stored_at", sa.Double, nullable=False),
)
images = sa.Table(
    "images",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("data", sa.LargeBinary, nullable=False),
)
participants = sa.Table(
    "participants",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("mode", sa.Text, nullable=False),
    sa.Column("phase", sa.Text, nullable=False),
    sa.Column("arm", sa.Text, nullable=False),
    sa.Column("variant", sa.Text, nullable=False),
    sa.Column("seed", sa.Text, nullable=False),
    sa.Column("version", sa.Text, sa.ForeignKey("versions.hash"), nullable=False),
    sa.Column("consent", sa.Text, nullable=False),
    sa.Column("steps", sa.Integer, nullable=False),
    sa.Column("started_at", sa.Double, nullable=False),
    sa.Column("finished_at", sa.Double),
    sa.Column("lapsed", sa.Boolean, nullable=False),
    sa.Column("failed_checks", sa.Integer, nullable=False),
    sa.Column("excluded", sa.Text, nullable=False),
    sa.Column("outcome", sa.Text, nullable=False, server_default=""),
    # These two indexes answer each enrolment's queries, which keeps it quick in a large run.
    sa.Index("holders", "mode", "phase", "arm", "variant", "excluded", "outcome", "finished_at"),
    sa.Index("unfinished", "finished_at", "lapsed", "started_at"),
)
recruits = sa.Table(
    "recruits",
    metadata,
    _owner(),
    sa.Column("recruit_id", sa.Text, nullable=False),
    sa.Column("mode", sa.Text, nullable=False),
    sa.Column("phase", sa.Text, nullable=False),
    sa.Column("study_id", sa.Text, nullable=False, server_default=""),
    sa.UniqueConstraint("recruit_id", "mode", "phase", name="one_record_each"),
)
# People whose record has gone, by a keyed hash of their id. It only keeps them from joining again.
leavers = sa.Table(
    "leavers",
    metadata,
    sa.Column("id_hash", sa.Text, primary_key=True),
    sa.Column("mode", sa.Text, primary_key=True),
    sa.Column("phase", sa.Text, primary_key=True),
    sa.Column("reason", sa.Text, nullable=False),
)
batches = sa.Table(
    "batches",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("mode", sa.Text, nullable=False),
    sa.Column("study_id", sa.Text, nullable=False),
    sa.Column("lines", sa.Text, nullable=False),
    sa.Column("may_repeat", sa.Boolean, nullable=False),
)
# Each person's share of a phase's work. The mode and phase are repeated so that counting is quick.
jobs = sa.Table(
    "jobs",
    metadata,
    _owner(),
    sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("mode", sa.Text, nullable=False),
    sa.Column("phase", sa.Text, nullable=False),
    sa.Column("item", sa.Text, nullable=False),
    sa.Column("versus", sa.Text, nullable=False),
    sa.Column("types", sa.JSON, nullable=False),
    sa.Index("jobs_held", "mode", "phase", "item", "versus", "participant"),
)
plans = sa.Table("plans", metadata, _owner(), sa.Column("plan", sa.LargeBinary, nullable=False))
# A step that a branch led past has a row too, with no screen, so progress is a count of rows.
answers = sa.Table(
    "answers",
    metadata,
    _owner(),
    sa.Column("step", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("screen", sa.Text, nullable=False),
    sa.Column("record", sa.JSON, nullable=False),
    sa.Column("given", sa.JSON, nullable=False),
    sa.Column("rt_ms", sa.Double, nullable=False),
    sa.Column("away_ms", sa.Double, nullable=False),
    sa.Column("shown_at_ms", sa.Double, nullable=False),
    sa.Column("resumed", sa.Boolean, nullable=False),
    sa.Column("version", sa.Text, nullable=False),
    sa.Column("stored_at", sa.Double, nullable=False),
)
events = sa.Table(
    "events",
    metadata,
    _owner(),
    sa.Column("kind", sa.Text, primary_key=True),
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("data", sa.JSON, nullable=False),
    sa.Column("stored_at", sa.Double, nullable=False),
    sa.Column("attachment", sa.LargeBinary),
    sa.Index("events_by_kind", "kind"),
)
# What happened to the run as a whole. It names nobody, so it outlives an erasure.
audit = sa.Table(
    "audit",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("mode", sa.Text, nullable=False),
    sa.Column("action", sa.Text, nullable=False),
    sa.Column("detail", sa.Text, nullable=False),
    sa.Column("stored_at", sa.Double, nullable=False),
)
