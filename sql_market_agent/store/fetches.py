"""When each piece of market data was last fetched, and what last went wrong."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import timedelta

import sqlalchemy as sa

from sql_market_agent.store.database import Database, metadata, upsert

fetches = sa.Table(
    "fetches",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("fetched", sa.Double, index=True),
    sa.Column("failed", sa.Double),
    sa.Column("error", sa.Text),
    sa.Column("successes", sa.Integer, nullable=False, server_default="0"),
)

_NAMED = fetches.select().where(fetches.c.name == sa.bindparam("name"))
_ALL_NAMED = fetches.select().where(fetches.c.name.in_(sa.bindparam("names")))
_NEWEST = sa.select(sa.func.max(fetches.c.fetched)).where(fetches.c.name.endswith(sa.bindparam("ending")))
_VERSION = sa.select(sa.func.sum(fetches.c.successes))


@dataclass(frozen=True)
class Fetch:
    name: str  # "prices of AAPL"
    fetched: float | None = None  # seconds since the epoch
    failed: float | None = None
    error: str | None = None
    successes: int = 0

    def is_within(self, age: timedelta) -> bool:
        return self.fetched is not None and time.time() - self.fetched < age.total_seconds()

    def failure_within(self, age: timedelta) -> str | None:
        return self.error if self.failed and time.time() - self.failed < age.total_seconds() else None


def last_fetch(database: Database, name: str) -> Fetch:
    with database.read() as connection:
        row = connection.execute(_NAMED, {"name": name}).first()
    return Fetch(*row) if row else Fetch(name)


def last_fetches(database: Database, names: Sequence[str]) -> list[Fetch]:
    with database.read() as connection:
        found = {row.name: Fetch(*row) for row in connection.execute(_ALL_NAMED, {"names": names})}
    return [found.get(name) or Fetch(name) for name in names]


def last_success(database: Database, ending: str) -> float | None:
    """When anything whose name ends so was last fetched."""
    with database.read() as connection:
        fetched: float | None = connection.scalar(_NEWEST, {"ending": ending})
    return fetched


def all_fetches(database: Database) -> list[Fetch]:
    with database.read() as connection:
        return [Fetch(*row) for row in connection.execute(fetches.select().order_by(fetches.c.name))]


def record_success(database: Database, name: str) -> None:
    with database.write() as connection:
        successes = last_fetch(database, name).successes + 1
        upsert(connection, fetches, [asdict(Fetch(name, time.time(), successes=successes))])


def record_failure(database: Database, name: str, error: str) -> None:
    with database.write() as connection:
        upsert(connection, fetches, [{"name": name, "failed": time.time(), "error": error}])


def data_version(database: Database) -> int:
    """Goes up by one whenever any market data changes. A time would not: commits and clocks come out of order."""
    with database.read() as connection:
        return connection.scalar(_VERSION) or 0
