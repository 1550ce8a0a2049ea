"""The first release's tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

METRICS = (
    "revenue gross_profit operating_income net_income ebitda research_and_development operating_cash_flow capex "
    "free_cash_flow stock_compensation buybacks dividends_paid cash_and_investments total_assets total_liabilities "
    "total_debt equity gross_margin operating_margin net_margin fcf_margin revenue_growth net_income_growth "
    "return_on_equity return_on_assets current_ratio debt_to_equity"
).split()


def upgrade() -> None:
    _market()
    _statements()
    _users()
    _housekeeping()


def _market() -> None:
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
        "trend_reports", sa.Column("name", sa.Text, primary_key=True), sa.Column("body", sa.Text, nullable=False)
    )
    op.create_table(
        "price_flaws",
        sa.Column("symbol", sa.Text, primary_key=True),
        sa.Column("note", sa.Text, primary_key=True),
        *(sa.Column(name, sa.Date, nullable=False) for name in ("since", "until")),
    )


def _statements() -> None:
    op.create_table(
        "filer_names",
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("cik", sa.Integer, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
    )
    op.create_table(
        "reporters",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("cik", sa.Integer),
        sa.Column("symbol", sa.Text),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("name", "provider")),
        sa.Column("year_end", sa.Date),
    )
    op.create_table(
        "facts",
        sa.Column("reporter", sa.Text, nullable=False, index=True),
        sa.Column("tag", sa.Text, nullable=False),
        sa.Column("start", sa.Date),
        sa.Column("end", sa.Date, nullable=False),
        sa.Column("value", sa.Double, nullable=False),
        sa.Column("unit", sa.Text, nullable=False),
        sa.Column("fiscal_year", sa.Integer),
        *(sa.Column(name, sa.Text) for name in ("accession", "form")),
        sa.Column("filed", sa.Date),
    )
    op.create_table(
        "summaries",
        sa.Column("reporter", sa.Text, nullable=False, index=True),
        sa.Column("fiscal_year", sa.Integer),
        *(sa.Column(name, sa.Date, nullable=False) for name in ("period_end", "since", "until")),
        sa.Column("currency", sa.Text),
        *(sa.Column(name, sa.Double) for name in METRICS),
    )


def _users() -> None:
    op.create_table(
        "threads",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("owner", sa.Text, nullable=False, index=True),
        sa.Column("title", sa.Text),
        sa.Column("updated", sa.Double, nullable=False),
        sa.Column("words", sa.Text, nullable=False, server_default=""),
        sa.Column("handles", sa.Integer, nullable=False, server_default="0"),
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
        sa.Column("read_as", sa.Text, nullable=False, server_default=""),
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
    op.create_table(
        "downloads",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("thread", sa.Text, sa.ForeignKey("threads.id", ondelete="CASCADE"), index=True),
        sa.Column("digest", sa.Text, nullable=False, index=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "watchlists",
        sa.Column("owner", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("symbols", sa.Text, nullable=False),
        *(sa.Column(name, sa.Date) for name in ("visited", "visited_before")),
    )
    op.create_table(
        "screens",
        sa.Column("owner", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("criteria", sa.Text, nullable=False),
    )


def _housekeeping() -> None:
    op.create_table(
        "fetches",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("fetched", sa.Double, index=True),
        sa.Column("failed", sa.Double),
        sa.Column("error", sa.Text),
        sa.Column("successes", sa.Integer, nullable=False, server_default="0"),
    )
    op.create_table(
        "paces", sa.Column("service", sa.Text, primary_key=True), sa.Column("free_at", sa.Double, nullable=False)
    )
    op.create_table(
        "secrets", sa.Column("name", sa.Text, primary_key=True), sa.Column("value", sa.Text, nullable=False)
    )
