"""Opening SQLite or Postgres, and the few operations that differ between them."""

import atexit
import pkgutil
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from tenacity import retry, retry_if_exception_message, stop_after_delay, wait_random

from sql_market_agent.errors import InputError, ServiceError
from sql_market_agent.store.locks import Locks
from sql_market_agent.store.migrate import migrate

metadata = sa.MetaData()

CONNECTING = {"connect_timeout": 10}


class Database:
    def __init__(self, url: str) -> None:
        self.engine = _engine(url)
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        self._locks = Locks(self.engine)
        self._writing = threading.local()  # its `connection` is the thread's open transaction
        migrate(self)

    @contextmanager
    def read(self, login: sa.Engine | None = None) -> Iterator[sa.Connection]:
        if not login and (connection := getattr(self._writing, "connection", None)):
            yield connection
            return
        with self._reporting(), (login or self.engine).connect() as connection:
            yield connection

    @contextmanager
    def write(self, alone: str | None = None) -> Iterator[sa.Connection]:
        """A transaction: all of it is stored, or none. A read or a write within it is part of it.

        Those that give the same name as `alone` take turns, as all do on SQLite.
        """
        outer = getattr(self._writing, "connection", None)
        with nullcontext(outer) if outer else self._transaction() as connection:
            if alone and not self.is_sqlite:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(sa.func.hashtext(alone))))
            yield connection

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Held while `name` is fetched, so that no two questions, in any process, fetch the same thing."""
        with self._reporting(), self._locks.hold(name):
            yield

    def close(self) -> None:
        self._locks.close()
        self.engine.dispose()

    @contextmanager
    def _transaction(self) -> Iterator[sa.Connection]:
        with self._reporting(), self.engine.begin() as connection:
            if self.is_sqlite:  # the driver would not begin before DDL, nor wait its turn after a read
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            self._writing.connection = connection
            try:
                yield connection
            finally:
                self._writing.connection = None

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (sa.exc.IntegrityError, sa.exc.ProgrammingError):
            raise
        except sa.exc.DBAPIError as error:
            cause = str(error.orig).partition("\n")[0]
            raise ServiceError(f"The database failed: {cause}. Check it and its disk, then ask again.") from error
        except sa.exc.TimeoutError as error:
            raise ServiceError("Every connection to the database is in use. Ask again in a minute.") from error


_opened: dict[str, Database] = {}
_opening = threading.Lock()


def open_database(url: str) -> Database:
    """The database at `url`, migrated. A process has one of each."""
    with _opening:
        if url not in _opened:
            _opened[url] = Database(url)
        return _opened[url]


@atexit.register
def close_databases() -> None:
    while _opened:
        _opened.popitem()[1].close()


def all_tables() -> list[sa.Table]:
    """Each after those that it refers to. Every module here defines its own."""
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        import_module(f"{__package__}.{module.name}")
    return metadata.sorted_tables


def upsert(connection: sa.Connection, table: sa.Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """Insert rows, or update the given columns of those that exist."""
    if not rows:
        return
    insert = import_module(f"sqlalchemy.dialects.{connection.dialect.name}").insert(table)
    keys = table.primary_key.columns.keys()
    changes = {name: insert.excluded[name] for name in rows[0] if name not in keys}
    connection.execute(insert.on_conflict_do_update(index_elements=keys, set_=changes), rows)


def insert_many(connection: sa.Connection, table: sa.Table, rows: Sequence[Sequence[Any]]) -> None:
    """Insert whole rows, with dates as ISO text, by the driver's fastest way: ten times faster than `insert()`."""
    driver: Any = connection.connection.driver_connection
    names = ", ".join(f'"{column.name}"' for column in table.columns)
    if connection.dialect.name == "sqlite":
        slots = ", ".join("?" * len(table.columns))
        if rows:
            connection.exec_driver_sql(f"INSERT INTO {table.name} ({names}) VALUES ({slots})", [*map(tuple, rows)])
        return
    statement = f"COPY {table.name} ({names}) FROM STDIN"
    failure = connection.dialect.loaded_dbapi.Error
    try:
        with driver.cursor().copy(statement) as copy:
            for row in rows:
                copy.write_row(row)
    except failure as error:
        raise sa.exc.DBAPIError.instance(statement, None, error, failure) from error


def _engine(url: str) -> sa.Engine:
    try:
        address = sa.make_url(url)
    except (sa.exc.ArgumentError, ValueError):
        address = sa.make_url("unknown://")
    if address.get_backend_name() in ("postgres", "postgresql"):
        return sa.create_engine(
            address.set(drivername="postgresql+psycopg"),
            pool_pre_ping=True,
            max_overflow=25,
            connect_args=CONNECTING,
        )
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


# SQLite doesn't wait its turn to switch a new file to WAL, so processes that start together can collide.
@retry(
    retry=retry_if_exception_message("database is locked"),
    stop=stop_after_delay(10),
    wait=wait_random(0, 0.05),
    reraise=True,
)
def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON")
