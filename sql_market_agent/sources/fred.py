"""Economic series from FRED, the St. Louis Fed's database. Its CSV download needs no key."""

import csv
import math
from datetime import date
from decimal import Decimal

from sql_market_agent.errors import NoDataError
from sql_market_agent.settings import Settings
from sql_market_agent.sources.web import download, reading, unreadable

SERVICE = "FRED"
BLANK = ("", ".")  # a holiday, or a month that was never measured


def page(id: str) -> str:
    return f"https://fred.stlouisfed.org/series/{id}"


def observations(settings: Settings, id: str, scale: float) -> dict[date, float]:
    """A series' whole history in today's vintage, times `scale`. A month, quarter or year is dated by its first day."""
    try:
        body = download(settings, SERVICE, f"https://fred.stlouisfed.org/graph/fredgraph.csv?id={id}")
    except NoDataError:
        raise NoDataError(f"FRED has no series {id}. Look up its id at fred.stlouisfed.org.") from None
    with reading(SERVICE):
        (_, column), *rows = filter(None, csv.reader(body.decode().splitlines()))
        factor = Decimal(repr(scale))
        values = {date.fromisoformat(day): float(Decimal(text) * factor) for day, text in rows if text not in BLANK}
    if column != id or not values or not all(map(math.isfinite, values.values())):
        raise unreadable(SERVICE)
    return dict(sorted(values.items()))
