"""Format 2: who has left, the platform's study ids, and bonus batches kept as they were written."""

from collections import defaultdict
from decimal import Decimal

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.add_column("recruits", sa.Column("study_id", sa.Text(), nullable=False, server_default=""))
    op.create_table(
        "leavers",
        sa.Column("id_hash", sa.Text(), primary_key=True),
        sa.Column("mode", sa.Text(), primary_key=True),
        sa.Column("phase", sa.Text(), primary_key=True),
        sa.Column("reason", sa.Text(), nullable=False),
    )
    batches = op.create_table(
        "batches",
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("mode", sa.Text(), nullable=False),
        sa.Column("study_id", sa.Text(), nullable=False),
        sa.Column("lines", sa.Text(), nullable=False),
        sa.Column("may_repeat", sa.Boolean(), nullable=False),
    )
    bonuses = sa.text(
        "SELECT recruit_id, mode, data FROM events JOIN recruits USING (participant) "
        "WHERE kind = 'bonus'"
    ).columns(data=sa.JSON)
    totals: dict[tuple[str, str], dict[str, Decimal]] = defaultdict(lambda: defaultdict(Decimal))
    for identity, mode, data in op.get_bind().execute(bonuses):
        totals[data["batch"], mode][identity] += Decimal(data["amount"])
    for (name, mode), amounts in totals.items():
        lines = "".join(f"{identity},{amount}\n" for identity, amount in sorted(amounts.items()))
        op.execute(
            batches.insert().values(
                name=name, mode=mode, study_id="", lines=lines, may_repeat=False
            )
        )
