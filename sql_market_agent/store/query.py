"""Running a guarded query where the database itself refuses writes, hides private tables and keeps the time limit."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from sql_market_agent.errors import InputError, ServiceError, StoppedError
from sql_market_agent.evidence.table import Plain, plain
from sql_market_agent.store.aggregates import add_aggregates
from sql_market_agent.store.database import Database
from sql_market_agent.store.parsed_query import Query
from sql_market_agent.store.query_rewrite import among_large_moves, rewrite
from sql_market_agent.store.reader import as_reader
from sql_market_agent.store.view import stored_tables

SECONDS = 10
MOST_ROWS = 10_000
MOST_CELL_BYTES = 100_000


@dataclass(frozen=True)
class QueryRows:
    columns: tuple[str, ...]
    rows: tuple[tuple[Plain, ...], ...]
    cut_off: bool  # there were more than MOST_ROWS


def run_query(database: Database, query: Query, as_of: date | None, stop: threading.Event) -> QueryRows:
    if short_cut := among_large_moves(database, query):
        narrowed, limit = short_cut
        if len((found := _run(database, narrowed, as_of, stop)).rows) == limit:
            return found
    return _run(database, query, as_of, stop)


def _run(database: Database, query: Query, as_of: date | None, stop: threading.Event) -> QueryRows:
    columns, rows = (_on_sqlite if database.is_sqlite else _on_postgres)(database, query, as_of, stop)
    return QueryRows(tuple(columns), tuple(tuple(map(plain, row)) for row in rows[:MOST_ROWS]), len(rows) > MOST_ROWS)


def _too_slow() -> InputError:
    return InputError(f"The query ran past its limit of {SECONDS} seconds. Narrow it by symbol or date.")


def _refused(cause: object) -> InputError:
    return InputError(f"The database refused the query: {str(cause).splitlines()[0]}. Correct it and try again.")


def _on_sqlite(database: Database, query: Query, as_of: date | None, stop: threading.Event) -> tuple[list[str], Any]:
    address = Path(str(database.engine.url.database)).resolve().as_uri() + "?mode=ro"
    visible, deadline = stored_tables(query.views), time.monotonic() + SECONDS
    visible |= {table.stored_name for table in query.attached}

    def authorize(action: int, table: str | None, _: str | None, schema: str | None, __: str | None) -> int:
        reads = action == sqlite3.SQLITE_READ and (table in visible or (schema is None and table not in stored))
        computes = action in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
        return sqlite3.SQLITE_OK if reads or computes else sqlite3.SQLITE_DENY

    try:
        with closing(sqlite3.connect(address, uri=True)) as connection:
            stored = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
            connection.execute("PRAGMA temp_store = MEMORY")
            for table in query.attached:
                table.load(connection, query.columns_of(table))
            connection.execute("PRAGMA query_only = ON")
            add_aggregates(connection)
            connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MOST_CELL_BYTES)
            connection.set_authorizer(authorize)
            connection.set_progress_handler(lambda: stop.is_set() or time.monotonic() > deadline, 20_000)
            cursor = connection.execute(rewrite(database, query, as_of, "main"))
            return [column[0] for column in cursor.description], cursor.fetchmany(MOST_ROWS + 1)
    except sqlite3.Error as error:
        if stop.is_set():
            raise StoppedError from None
        raise _too_slow() if time.monotonic() > deadline else _refused(error) from None


def _on_postgres(database: Database, query: Query, as_of: date | None, stop: threading.Event) -> tuple[list[str], Any]:
    import psycopg

    with as_reader(database) as connection:
        driver: Any = connection.connection.driver_connection
        if query.attached:
            connection.exec_driver_sql("BEGIN")
            _load_attached(driver, query)
        begin = "SET TRANSACTION" if query.attached else "BEGIN"
        # Compiling a screen takes longer than running it.
        settings = f"SET LOCAL statement_timeout = {SECONDS * 1000}; SET LOCAL jit = off"
        connection.exec_driver_sql(f"{begin} READ ONLY; {settings}")
        sql = rewrite(database, query, as_of, str(database.engine.dialect.default_schema_name))
        try:
            # A cursor, so that rows past the limit are never sent. `binary` makes Postgres refuse a second statement.
            with _cancelled_by(stop, driver):
                driver.execute(f"DECLARE query CURSOR FOR {sql}", binary=True, prepare=False)
                found = driver.execute(f"FETCH {MOST_ROWS + 1} FROM query; ROLLBACK", prepare=False)
                return [column.name for column in found.description], found.fetchall()
        except psycopg.errors.QueryCanceled:
            raise StoppedError if stop.is_set() else _too_slow() from None
        except psycopg.Error as error:
            if driver.broken:
                raise sa.exc.OperationalError(None, None, error) from error
            raise _refused(error) from None


def _load_attached(driver: Any, query: Query) -> None:
    """They go when the transaction is rolled back, as it always is."""
    import psycopg

    try:
        for table in query.attached:
            table.load(driver, query.columns_of(table))
    except psycopg.Error as error:
        cause = str(error).splitlines()[0]
        raise ServiceError(f"The database can't hold the attached table: {cause}. Use /python on it instead.") from None


@contextmanager
def _cancelled_by(stop: threading.Event, driver: Any) -> Iterator[None]:
    def watch() -> None:
        while not finished.wait(0.1):
            if stop.is_set():
                driver.cancel_safe()
                return

    finished, watcher = threading.Event(), threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()  # or it could cancel the connection's next query
