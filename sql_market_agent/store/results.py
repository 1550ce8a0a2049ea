"""Tool results kept for reuse. Answers hold their own copies, so any row here can be dropped."""

import time

import sqlalchemy as sa
from cachetools.func import ttl_cache

from sql_market_agent.evidence import Result
from sql_market_agent.evidence.stored import from_stored, to_stored
from sql_market_agent.store.database import Database, metadata, upsert

results = sa.Table(
    "results",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("thread", sa.Text, sa.ForeignKey("threads.id", ondelete="CASCADE")),  # set for a private result
    sa.Column("expires", sa.Double, nullable=False, index=True),
    sa.Column("body", sa.Text, nullable=False),
)

_FRESH = sa.select(results.c.body).where(results.c.key == sa.bindparam("key"), results.c.expires > sa.bindparam("now"))


def load_result(database: Database, key: str) -> Result | None:
    with database.read() as connection:
        body = connection.scalar(_FRESH, {"key": key, "now": time.time()})
    return from_stored(Result, body) if body else None


def save_result(database: Database, key: str, result: Result, seconds: float, thread: str | None) -> None:
    row = {"key": key, "thread": thread, "expires": time.time() + seconds, "body": to_stored(result)}
    _drop_expired(database)
    with database.write_each() as connection:
        upsert(connection, results, [row])


@ttl_cache(maxsize=4, ttl=60)  # once a minute is enough, since none of them is read
def _drop_expired(database: Database) -> None:
    with database.write_each() as connection:
        connection.execute(results.delete().where(results.c.expires < time.time()))
