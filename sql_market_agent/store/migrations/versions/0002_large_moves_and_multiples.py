"""An index of the largest daily moves, and a table of multiples for screens."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

MULTIPLES = ("market_cap", "pe_ratio", "price_to_sales", "price_to_book", "ev_to_ebitda")


def upgrade() -> None:
    is_large = sa.text("daily_return < -0.05 OR daily_return > 0.05")
    op.create_index("large_moves", "prices", ["daily_return"], sqlite_where=is_large, postgresql_where=is_large)
    op.create_table(
        "multiples",
        sa.Column("symbol", sa.Text, primary_key=True),
        sa.Column("day", sa.Date, primary_key=True),
        sa.Column("inputs", sa.Text, nullable=False),
        *(sa.Column(name, sa.Date) for name in ("price_date", "period_end")),
        sa.Column("currency", sa.Text),
        *(sa.Column(name, sa.Double) for name in MULTIPLES),
    )
