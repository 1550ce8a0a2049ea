"""Random secrets that every process on a database must agree on. Nobody's keys are here, and no backup holds these."""

from secrets import token_hex

import sqlalchemy as sa

from sql_market_agent.store.database import Database, metadata

secrets = sa.Table(
    "secrets", metadata, sa.Column("name", sa.Text, primary_key=True), sa.Column("value", sa.Text, nullable=False)
)

_MAKE = sa.text("INSERT INTO secrets (name, value) VALUES (:name, :value) ON CONFLICT DO NOTHING")


def shared_secret(database: Database, name: str) -> str:
    """Whoever asks first makes it."""
    with database.write() as connection:
        connection.execute(_MAKE, {"name": name, "value": token_hex()})
        return str(connection.scalar(sa.select(secrets.c.value).where(secrets.c.name == name)))
