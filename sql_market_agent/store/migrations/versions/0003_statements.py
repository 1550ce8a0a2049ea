"""Reported facts, the summary of them that SQL sees, and the names of all SEC filers."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

METRICS = (
    "revenue gross_profit operating_income net_income ebitda research_and_development operating_cash_flow capex "
    "free_cash_flow stock_compensation buybacks dividends_paid cash_and_investments total_assets total_liabilities "
    "total_debt equity gross_margin operating_margin net_margin fcf_margin revenue_growth net_income_growth "
    "return_on_equity return_on_assets current_ratio debt_to_equity"
).split()


def upgrade() -> None:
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
