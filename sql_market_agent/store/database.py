"""Opening SQLite or Postgres, and the few operations that differ between them."""

import atexit
import pkgutil
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from functools import cache
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from sql_market_agent.errors import ServiceError
from sql_market_agent.store.engines import open_engine
from sql_market_agent.store.locks import Locks
from sql_market_agent.store.migrate import migrate

metadata = sa.MetaData()

ROWS_AT_ONCE = 250


class Database:
    def __init__(self, url: str) -> None:
        self.engine = open_engine(url)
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
    def write_each(self) -> Iterator[sa.Connection]:
        """For statements that need not be stored together. It saves Postgres two round trips."""
        with self.write() if self.is_sqlite else self.read() as connection:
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
            # A plain BEGIN on SQLite would not wait its turn to write after a read.
            connection.exec_driver_sql("BEGIN IMMEDIATE" if self.is_sqlite else "BEGIN")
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
    if rows:
        connection.execute(_upserting(table, tuple(rows[0])), rows)


@cache
def _upserting(table: sa.Table, columns: tuple[str, ...]) -> sa.TextClause:
    """Both databases spell it alike."""
    keys = table.primary_key.columns.keys()
    changes = ", ".join(f'"{name}" = excluded."{name}"' for name in columns if name not in keys)
    statement = (
        f"INSERT INTO {table.name} ({_quoted(columns)}) VALUES ({', '.join(f':{name}' for name in columns)}) "
        f"ON CONFLICT ({_quoted(keys)}) DO UPDATE SET {changes}"
    )
    return sa.text(statement).bindparams(*(sa.bindparam(name, type_=table.c[name].type) for name in columns))


def insert_many(connection: sa.Connection, table: sa.Table, rows: Sequence[Sequence[Any]]) -> None:
    """Insert whole rows, with dates as ISO text, by the driver's fastest way: ten times faster than `insert()`."""
    target = f"{table.name} ({_quoted(table.columns.keys())})"
    if connection.dialect.name == "sqlite":
        # Many rows in each statement, since the driver lets go of the GIL, and then waits for it, at every one.
        slots = f"({', '.join('?' * len(table.columns))})"
        for start in range(0, len(rows), ROWS_AT_ONCE):
            batch = rows[start : start + ROWS_AT_ONCE]
            statement = f"INSERT INTO {target} VALUES {', '.join([slots] * len(batch))}"
            connection.exec_driver_sql(statement, tuple(chain.from_iterable(batch)))
        return
    driver: Any = connection.connection.driver_connection
    statement, failure = f"COPY {target} FROM STDIN", connection.dialect.loaded_dbapi.Error
    try:
        with driver.cursor().copy(statement) as copy:
            for row in rows:
                copy.write_row(row)
    except failure as error:
        raise sa.exc.DBAPIError.instance(statement, None, error, failure) from error


def _quoted(names: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)
