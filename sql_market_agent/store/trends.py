"""The last Google Trends report for each request, kept whole: its scores mean nothing beside another report's."""

import sqlalchemy as sa

from sql_market_agent.store.database import Database, metadata, upsert

reports = sa.Table(
    "trend_reports",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("body", sa.Text, nullable=False),
)


def save_report(database: Database, name: str, body: str) -> None:
    with database.write() as connection:
        upsert(connection, reports, [{"name": name, "body": body}])


def load_report(database: Database, name: str) -> str | None:
    with database.read() as connection:
        body: str | None = connection.scalar(sa.select(reports.c.body).where(reports.c.name == name))
    return body
