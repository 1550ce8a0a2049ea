"""The market as one question sees it, and the rule for keeping stored data fresh."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import TypeVar

from sql_market_agent.errors import AssistantError, NoDataError, ServiceError
from sql_market_agent.evidence.events import Event, Progress
from sql_market_agent.settings import Settings
from sql_market_agent.store.database import Database
from sql_market_agent.store.fetches import last_fetch, record_failure, record_success

T = TypeVar("T")
R = TypeVar("R")
Save = Callable[[], None]

AT_ONCE = 12
RETRY_AFTER = timedelta(minutes=1)


@dataclass(frozen=True)
class Market:
    settings: Settings
    database: Database
    as_of: date | None = None  # limits what is read, never what is fetched or stored
    report: Callable[[Event], None] = lambda _: None  # raises StoppedError once the user has stopped the answer
    notes: list[str] = field(default_factory=list)  # failed refreshes and flawed rows, for the result to carry
    loaded: list[str] = field(default_factory=list)  # the names of those that succeeded
    refreshes: bool = True  # or else whatever is stored serves, however old
    opened: float = field(default_factory=time.time)

    @property
    def today(self) -> date:
        return self.as_of or date.today()

    def refresh(self, name: str, max_age: timedelta, fetch: Callable[[], Save]) -> None:
        """Fetch and store `name` ("prices of AAPL"), unless that was done within `max_age`.

        `fetch` asks the service and gives back what saves its reply, which is run in one transaction with the record.
        A failure is raised if nothing was stored before, or if `max_age` is zero. Otherwise it is noted in `notes`.
        """
        if last_fetch(self.database, name).is_within(max_age if self.refreshes else timedelta.max):
            return
        with self.database.lock(name):
            last = last_fetch(self.database, name)
            if last.is_within(max_age):  # someone else fetched it while we waited
                return
            if not (last.fetched and max_age):
                self._load(name, fetch)
            elif error := last.failure_within(RETRY_AFTER) or self._failure_to_load(name, fetch):
                self.notes.append(f"Using the {name} stored on {date.fromtimestamp(last.fetched)}. {error}")

    def _load(self, name: str, fetch: Callable[[], Save]) -> None:
        self.report(Progress(f"Loading {name}"))
        try:
            save = fetch()
            with self.database.write(alone=name):  # the lock is gone if Postgres has restarted meanwhile
                save()
                record_success(self.database, name)
        except (NoDataError, ServiceError) as failure:
            record_failure(self.database, name, str(failure))
            raise
        self.loaded.append(name)

    def _failure_to_load(self, name: str, fetch: Callable[[], Save]) -> str | None:
        try:
            self._load(name, fetch)
        except (NoDataError, ServiceError) as failure:
            return str(failure)
        return None

    def each(self, doing: str, work: Callable[[T], R], items: Sequence[T]) -> Iterator[tuple[T, R | AssistantError]]:
        """Do `work` on several items at once, with progress. Yields each item, in order, with its outcome or error."""

        def attempt(item: T) -> R | AssistantError:
            try:
                return work(item)
            except AssistantError as error:
                return error

        pool = ThreadPoolExecutor(AT_ONCE)
        try:
            for done, (item, outcome) in enumerate(zip(items, pool.map(attempt, items), strict=True), 1):
                if len(items) > 1 and not isinstance(outcome, ServiceError):  # progress restarts the question's clock
                    self.report(Progress(f"{doing}: {done} of {len(items)}", done / len(items)))
                yield item, outcome
        finally:
            pool.shutdown(cancel_futures=True)
