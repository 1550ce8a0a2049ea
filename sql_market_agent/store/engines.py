"""Connections to SQLite and to Postgres."""

import sqlite3
import time
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from tenacity import retry, retry_if_exception_message, stop_after_delay, wait_random

from sql_market_agent.errors import InputError

JUST_USED = 0.05  # seconds


def open_engine(url: str) -> sa.Engine:
    try:
        address = sa.make_url(url)
    except (sa.exc.ArgumentError, ValueError):
        address = sa.make_url("unknown://")
    if address.get_backend_name() in ("postgres", "postgresql"):
        return postgres_engine(address)
    if address.get_backend_name() != "sqlite" or address.database in (None, "", ":memory:"):
        raise InputError("MARKET_AGENT_DATABASE_URL must look like sqlite:///FILE or postgresql://USER@HOST/NAME.")
    folder = Path(str(address.database)).parent
    try:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    except OSError as error:
        raise InputError(f"Can't create the data folder {folder}: {error.strerror}. Set MARKET_AGENT_HOME.") from None
    engine = sa.create_engine(address, max_overflow=-1, connect_args={"timeout": 60})
    sa.event.listen(engine, "connect", _configure_sqlite)
    return engine


def postgres_engine(address: sa.URL) -> sa.Engine:
    """As on SQLite, a transaction starts only at BEGIN, so that a read is one round trip and not three."""
    engine = sa.create_engine(
        address.set(drivername="postgresql+psycopg"),
        isolation_level="AUTOCOMMIT",
        max_overflow=25,
        connect_args={"connect_timeout": 10},
    )
    sa.event.listen(engine, "checkin", lambda _, entry: entry.info.update(used=time.monotonic()))
    sa.event.listen(engine, "checkout", _ping_if_idle)
    return engine


def _ping_if_idle(driver: Any, entry: sa.pool.ConnectionPoolEntry, _: object) -> None:
    """Postgres may have restarted meanwhile. `pool_pre_ping` would ask a dozen times in each question."""
    import psycopg

    if "used" in entry.info and time.monotonic() - entry.info["used"] > JUST_USED:
        try:
            driver.execute(";")
        except psycopg.OperationalError as error:
            raise sa.exc.InvalidatePoolError from error


# SQLite doesn't wait its turn to switch a new file to WAL, so processes that start together can collide.
@retry(
    retry=retry_if_exception_message("database is locked"),
    stop=stop_after_delay(10),
    wait=wait_random(0, 0.05),
    reraise=True,
)
def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON")
