"""Companies, prices, fetches, threads and stored results."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "fetches",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("fetched", sa.Double, index=True),
        sa.Column("failed", sa.Double),
        sa.Column("error", sa.Text),
    )
    op.create_table(
        "listings",
        sa.Column("source", sa.Text, primary_key=True),
        sa.Column("symbol", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("cik", sa.Integer),
        sa.Column("position", sa.Integer, nullable=False),
    )
    op.create_table(
        "companies",
        sa.Column("symbol", sa.Text, primary_key=True),
        *(sa.Column(name, sa.Text) for name in ("name", "kind", "exchange", "currency", "quoted_in")),
        *(sa.Column(name, sa.Text) for name in ("sector", "industry")),
        *(sa.Column(name, sa.Date) for name in ("first_date", "last_date")),
    )
    op.create_table(
        "prices",
        sa.Column("symbol", sa.Text, primary_key=True),
        sa.Column("date", sa.Date, primary_key=True),
        *(sa.Column(name, sa.Double) for name in ("open", "high", "low", "close", "adj_close", "volume")),
        *(sa.Column(name, sa.Double) for name in ("dividend", "split", "daily_return")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "price_bases",
        sa.Column("symbol", sa.Text, primary_key=True),
        sa.Column("since", sa.Date, primary_key=True),
        sa.Column("until", sa.Date, nullable=False),
        *(sa.Column(name, sa.Double, nullable=False) for name in ("later_splits", "later_dividends")),
    )
    op.create_table(
        "yearly",
        sa.Column("symbol", sa.Text, primary_key=True),
        sa.Column("year", sa.Integer, primary_key=True, index=True),
        *(sa.Column(name, sa.Double) for name in ("total_return", "price_return", "volatility", "max_drawdown")),
        *(sa.Column(name, sa.Double) for name in ("close", "avg_volume")),
    )
    op.create_table(
        "threads",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("owner", sa.Text, nullable=False, index=True),
        sa.Column("title", sa.Text),
        sa.Column("updated", sa.Double, nullable=False),
    )
    op.create_table(
        "answers",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("thread", sa.Text, sa.ForeignKey("threads.id", ondelete="CASCADE"), nullable=False, index=True),
        sa.Column("body", sa.Text, nullable=False),
    )
    op.create_table(
        "uploads",
        sa.Column("thread", sa.Text, sa.ForeignKey("threads.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("added", sa.Double, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "results",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("thread", sa.Text, sa.ForeignKey("threads.id", ondelete="CASCADE")),
        sa.Column("expires", sa.Double, nullable=False, index=True),
        sa.Column("body", sa.Text, nullable=False),
    )
    op.create_table(
        "preferences",
        sa.Column("owner", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("value", sa.Text, nullable=False),
    )
