"""Economic series, and Google Trends reports."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "macro_series",
        sa.Column("series", sa.Text, primary_key=True),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("unit", sa.Text, nullable=False),
    )
    op.create_table(
        "macro_observations",
        sa.Column("series", sa.Text, primary_key=True),
        sa.Column("date", sa.Date, primary_key=True),
        sa.Column("end_date", sa.Date, nullable=False),
        sa.Column("published", sa.Date, nullable=False),
        sa.Column("value", sa.Double, nullable=False),
    )
    op.create_table(
        "trend_reports",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("body", sa.Text, nullable=False),
    )
