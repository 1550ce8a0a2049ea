"""What was wrong in price histories, and when a rate-limited service may next be asked."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "price_flaws",
        sa.Column("symbol", sa.Text, primary_key=True),
        sa.Column("note", sa.Text, primary_key=True),
        *(sa.Column(name, sa.Date, nullable=False) for name in ("since", "until")),
    )
    op.create_table(
        "paces", sa.Column("service", sa.Text, primary_key=True), sa.Column("free_at", sa.Double, nullable=False)
    )
