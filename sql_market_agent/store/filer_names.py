"""Every name that an SEC filer has had: about a million rows, loaded only when a name is on no shorter list."""

from collections.abc import Sequence

import sqlalchemy as sa

from sql_market_agent.store.database import Database, insert_many, metadata

MOST_MATCHES = 200

filer_names = sa.Table(
    "filer_names",
    metadata,
    sa.Column("key", sa.Text, nullable=False),
    sa.Column("cik", sa.Integer, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
)


def save_filer_names(database: Database, rows: Sequence[tuple[str, int, str]]) -> None:
    with database.write() as connection:
        connection.execute(filer_names.delete())
        insert_many(connection, filer_names, rows)


def filers_named(database: Database, key: str) -> list[tuple[str, int, str]]:
    """(key, CIK, name) of the names that are `key` or start with its words, shortest first."""
    column = filer_names.c.key
    query = filer_names.select().where(sa.or_(column == key, column.startswith(f"{key} ", autoescape=True)))
    with database.read() as connection:
        rows = connection.execute(query.order_by(sa.func.length(column), filer_names.c.cik).limit(MOST_MATCHES))
        return [(found, cik, name) for found, cik, name in rows]
