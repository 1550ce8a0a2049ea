"""Named locks across the threads and processes that share a database. A process that dies lets go of its own."""

import hashlib
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from weakref import WeakValueDictionary

import sqlalchemy as sa

from sql_market_agent.errors import ServiceError

POLL_SECONDS = 0.05


class Locks:
    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine
        self._in_process: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._naming = threading.Lock()
        # One connection holds all of a process's locks, so that holding many can't drain the pool.
        self._holder: sa.Connection | None = None
        self._holding = threading.Lock()

    @contextmanager
    def hold(self, name: str) -> Iterator[None]:
        digest = hashlib.sha256(name.encode()).hexdigest()[:15]
        with self._naming:
            in_process = self._in_process.setdefault(name, threading.Lock())
        with in_process:
            if self._engine.dialect.name == "sqlite":
                with self._lock_file(digest):
                    yield
                return
            while not self._advise(sa.func.pg_try_advisory_lock, int(digest, 16)):
                time.sleep(POLL_SECONDS)
            try:
                yield
            finally:
                with suppress(sa.exc.DBAPIError):  # a lost connection has let go already
                    self._advise(sa.func.pg_advisory_unlock, int(digest, 16))

    def close(self) -> None:
        if self._holder:
            self._holder.invalidate()
            self._holder.close()
        self._holder = None

    def _lock_file(self, name: str) -> AbstractContextManager[object]:
        from filelock import FileLock  # a question on stored data seldom takes a lock

        try:
            return FileLock(Path(f"{self._engine.url.database}-locks") / name).acquire(poll_interval=POLL_SECONDS)
        except OSError as error:
            raise ServiceError(f"Can't write in the data folder: {error.strerror}. Check its disk.") from error

    def _advise(self, function: Callable[[object], sa.ColumnElement[bool]], key: int) -> bool:
        query = sa.select(function(sa.literal(key, sa.BigInteger)))
        with self._holding:
            if self._holder:
                try:
                    return bool(self._holder.scalar(query))
                except sa.exc.DBAPIError:  # Postgres has restarted since
                    self.close()
            self._holder = self._engine.connect()
            return bool(self._holder.scalar(query))
