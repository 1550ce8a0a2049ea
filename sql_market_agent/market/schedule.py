"""Keeping stored data fresh after each close.

What is due is worked out from the record of fetches alone, so a restart catches up and loses nothing.
"""

import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from zoneinfo import ZoneInfo

from sql_market_agent.errors import ServiceError
from sql_market_agent.finance.sessions import sessions
from sql_market_agent.market.directory import Company
from sql_market_agent.market.filers import Filer
from sql_market_agent.market.filings import submissions
from sql_market_agent.market.indicators import catalogue, indicator
from sql_market_agent.market.macro import ensure_series
from sql_market_agent.market.market import Market
from sql_market_agent.market.opening import open_market
from sql_market_agent.market.prices import sync_prices
from sql_market_agent.market.statements import sync_statements
from sql_market_agent.settings import Settings
from sql_market_agent.sources.sec import require_contact
from sql_market_agent.store.facts import load_reporter
from sql_market_agent.store.fetches import Fetch, all_fetches
from sql_market_agent.store.preferences import load_preferences
from sql_market_agent.store.threads import LOCAL

NEW_YORK = ZoneInfo("America/New_York")
EVENING = 18  # by this hour of a trading day, its closes are final and its filings and yields are out

MINUTE = 60
TICK = MINUTE
MOST_SILENCE = 5 * MINUTE
SHORTEST_REST, LONGEST_REST = 15 * MINUTE, 120 * MINUTE  # the SEC blocks for ten minutes
MOST_FAILURES = 10  # so many, and a service is left alone for the shortest rest


@dataclass(frozen=True)
class Kind:
    noun: str
    name: str  # a pattern for the names of its fetches, whose group `refresh` takes
    refresh: Callable[[Market, str, timedelta], object]
    needs_contact: bool = False


def _statements(market: Market, id: str, max_age: timedelta) -> None:
    stored = load_reporter(market.database, id)
    company = Filer(stored.cik, stored.name, stored.symbol) if stored.cik else Company(id, stored.name)
    sync_statements(market, company, max_age)


def _filings(market: Market, cik: str, max_age: timedelta) -> None:
    submissions(market, int(cik), max_age)


def _series(market: Market, id: str, max_age: timedelta) -> None:
    key = next((key for key, listed in catalogue().items() if listed.fred == id), id)
    ensure_series(market, indicator(key), max_age)


KINDS = (
    Kind("Prices", r"prices of (.+)", sync_prices),
    Kind("Yahoo's statements", r"Yahoo Finance statements of (.+)", _statements),
    Kind("SEC statements", r"SEC statements of .+ \((CIK \d+)\)", _statements, needs_contact=True),
    Kind("Filing lists", r"list of filings of CIK (\d+)", _filings, needs_contact=True),
    Kind("Macro series", r"FRED series (.+)", _series),
)


def keep_fresh(settings: Settings, say: Callable[[str], None], wait: Callable[[float], None] = time.sleep) -> None:
    """Refresh what is due, for as long as `wait` returns."""
    said: list[str] = []
    while True:
        try:
            lines = list(_refresh_due(_open(settings)))
        except ServiceError as error:  # the database's
            lines = [str(error)]
        for line in lines:
            if line not in said:
                say(line)
        said = lines
        wait(TICK)


def is_alive(settings: Settings) -> bool:
    """Whether a scheduler with this data folder has lately reached its database."""
    pulse = _pulse(settings)
    return pulse.exists() and time.time() - pulse.stat().st_mtime < MOST_SILENCE


def last_evening(now: float) -> float:
    """When the latest trading day's data became complete."""
    today = datetime.fromtimestamp(now, NEW_YORK).date()
    days = sessions(today - timedelta(days=14), today)
    evenings = (datetime(day.year, day.month, day.day, EVENING, tzinfo=NEW_YORK).timestamp() for day in days)
    return max(evening for evening in evenings if evening <= now)


def _open(settings: Settings) -> Market:
    """Someone who runs the app alone may have given the SEC's contact there."""
    market = open_market(settings, None, lambda _: None)
    saved = load_preferences(market.database, LOCAL).get("contact")
    return replace(market, settings=settings.model_copy(update={"contact": settings.contact or saved}))


def _refresh_due(market: Market) -> Iterator[str]:
    fetches, evening = all_fetches(market.database), last_evening(time.time())
    _beat(market.settings)
    for kind in KINDS:
        stored = [fetch for fetch in fetches if fetch.fetched and re.fullmatch(kind.name, fetch.name)]
        failing = sum(time.time() - (fetch.failed or 0) < SHORTEST_REST for fetch in stored)
        # Those that failed come last, so that a few delisted symbols can't keep the rest waiting.
        due = sorted((fetch for fetch in stored if _is_due(fetch, evening)), key=lambda fetch: fetch.failed or 0)
        if due and failing < MOST_FAILURES:
            yield f"{kind.noun}: {_refresh_all(market, kind, due, evening)}"


def _is_due(fetch: Fetch, evening: float) -> bool:
    """After a failure it rests for as long as it has been due, so tries grow ever further apart."""
    failed = fetch.failed or 0
    rest = min(max(failed - evening, SHORTEST_REST), LONGEST_REST)
    return (fetch.fetched or 0) < evening and time.time() >= failed + rest


def _refresh_all(market: Market, kind: Kind, due: Sequence[Fetch], evening: float) -> str:
    done, failures = 0, []
    for _, failure in market.each(kind.noun, partial(_refresh, market, kind, evening), due):
        _beat(market.settings)
        if not failure:
            done += 1
            continue
        failures.append(failure)
        if len(failures) == MOST_FAILURES:
            break
    return f"refreshed {done:,} of {len(due):,}." + (f" {failures[0]}" if failures else "")


def _refresh(market: Market, kind: Kind, evening: float, fetch: Fetch) -> str | None:
    """What went wrong, if anything did."""
    if kind.needs_contact:
        require_contact(market.settings)
    own = replace(market, notes=[])
    kind.refresh(own, re.sub(kind.name, r"\1", fetch.name), timedelta(seconds=time.time() - evening))
    return next(iter(own.notes), None)


def _beat(settings: Settings) -> None:
    pulse = _pulse(settings)
    pulse.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    pulse.touch()
    os.utime(pulse, (time.time(), time.time()))


def _pulse(settings: Settings) -> Path:
    return settings.home.expanduser() / "scheduler-pulse"
