"""Counts of a thread's handles and of successful fetches."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("threads", sa.Column("handles", sa.Integer, nullable=False, server_default="0"))
    op.add_column("fetches", sa.Column("successes", sa.Integer, nullable=False, server_default="0"))
