"""What an owner chose in the app. Keys are never kept here."""

from collections.abc import Mapping

import sqlalchemy as sa

from sql_market_agent.store.database import Database, metadata, upsert

preferences = sa.Table(
    "preferences",
    metadata,
    sa.Column("owner", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("value", sa.Text, nullable=False),
)


def load_preferences(database: Database, owner: str) -> dict[str, str]:
    with database.read() as connection:
        return {row.name: row.value for row in connection.execute(preferences.select().filter_by(owner=owner))}


def save_preferences(database: Database, owner: str, values: Mapping[str, str]) -> None:
    with database.write() as connection:
        upsert(connection, preferences, [{"owner": owner, "name": name, "value": values[name]} for name in values])
