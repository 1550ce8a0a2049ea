from collections.abc import Callable
from datetime import date, datetime, timedelta
from functools import partial

from sql_market_agent.errors import InputError
from sql_market_agent.evidence.events import Event
from sql_market_agent.market.market import Market
from sql_market_agent.settings import Settings
from sql_market_agent.sources import sample, sec
from sql_market_agent.store.database import open_database
from sql_market_agent.store.paces import reserve_turn


def open_market(settings: Settings, as_of: date | str | None, report: Callable[[Event], None]) -> Market:
    """The market as of a day. The sample's last day is its today."""
    try:
        day = date.fromisoformat(as_of) if isinstance(as_of, str) else as_of
    except ValueError:
        raise InputError(f'The as-of date "{as_of}" must be written as YYYY-MM-DD.') from None
    if isinstance(day, datetime):
        day = day.date()
    if day and day > date.today() + timedelta(days=1):  # it is already tomorrow somewhere
        raise InputError(f"The as-of date {day} is in the future. Choose today or an earlier day.")
    if settings.sample:
        day = min(day or sample.LAST_DAY, sample.LAST_DAY)
    market = Market(settings, open_database(settings.database()), day, report)
    sec.turns[settings.database()] = partial(reserve_turn, market.database, "SEC")
    if settings.sample:
        from sql_market_agent.market.prices import load_sample  # it brings pandas, which many commands never need

        load_sample(market)
    return market
