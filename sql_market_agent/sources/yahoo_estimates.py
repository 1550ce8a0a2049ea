"""What analysts expect of a company, and when it next reports, as Yahoo Finance has it today."""

import math
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Any
from urllib.parse import quote
from zoneinfo import ZoneInfo

from sql_market_agent.settings import Settings
from sql_market_agent.sources import yahoo
from sql_market_agent.sources.web import TIMEOUT

URL = "https://query2.finance.yahoo.com/v10/finance/quoteSummary/"
MODULES = "quoteType,price,calendarEvents,earningsTrend,earningsHistory,financialData,recommendationTrend"
SPANS = {"0q": "quarter", "+1q": "quarter", "0y": "year", "+1y": "year"}
ITEMS = {"EPS": ("earningsEstimate", "earningsCurrency"), "revenue": ("revenueEstimate", "revenueCurrency")}
RATINGS = {"strongBuy": "strong buy", "buy": "buy", "hold": "hold", "sell": "sell", "strongSell": "strong sell"}
LEEWAY = 1.2  # different analysts cover a quarter and its year, so the two needn't quite agree

Reply = dict[str, Any]


@dataclass(frozen=True)
class Estimate:
    """Amounts are in the currency's major unit, under Yahoo's name for each."""

    item: str  # EPS, revenue or price target
    span: str  # quarter or year, or "" for a target
    end: str  # an ISO date, or "" for a target
    currency: str
    values: dict[str, tuple[str, float]]  # by what each is: mean, low, high, reported
    analysts: int | None = None


@dataclass(frozen=True)
class Outlook:
    name: str
    earnings_days: tuple[date, ...]  # one day, or the two ends of a range
    is_confirmed: bool
    expected: tuple[Estimate, ...]
    past: tuple[Estimate, ...]
    ratings: dict[str, int]  # by Yahoo's name for each
    impossible: tuple[Estimate, ...]  # left out of `expected`


def fetch_outlook(settings: Settings, symbol: str) -> Outlook:
    """Read from the reply itself, since yfinance's own tables drop each period's end."""
    with yahoo.connect(settings, symbol) as yfinance:
        asked = {"modules": MODULES, "formatted": "false"}
        body = yfinance.data.YfData().get_raw_json(URL + quote(symbol, safe=""), asked, TIMEOUT)
        return _read(symbol, body["quoteSummary"]["result"][0])


def _read(symbol: str, reply: Reply) -> Outlook:
    about, calendar = reply.get("quoteType", {}), reply.get("calendarEvents", {}).get("earnings", {})
    zone = ZoneInfo(about["timeZoneFullName"]) if about.get("timeZoneFullName") else UTC
    days = {datetime.fromtimestamp(_number(moment) or 0, zone).date() for moment in calendar.get("earningsDate", ())}
    trends = [row for row in reply.get("earningsTrend", {}).get("trend", ()) if row["period"] in SPANS]
    found = [*(_expected(item, row) for item in ITEMS for row in trends if row.get("endDate")), _target(reply)]
    expected = [estimate for estimate in found if estimate and estimate.analysts]  # Yahoo writes 0 for what it lacks
    impossible = tuple(estimate for estimate in expected if _exceeds_its_year(estimate, expected))
    past = map(_past, reversed(reply.get("earningsHistory", {}).get("history", ())))
    ratings: Reply = next((r for r in reply.get("recommendationTrend", {}).get("trend", ()) if r["period"] == "0m"), {})
    return Outlook(
        about.get("longName") or symbol,
        tuple(sorted(days)),
        calendar.get("isEarningsDateEstimate") is False and len(days) == 1,
        tuple(estimate for estimate in expected if estimate not in impossible),
        tuple(estimate for estimate in past if estimate and "reported" in estimate.values),
        {name: ratings.get(name, 0) for name in RATINGS} if any(map(ratings.get, RATINGS)) else {},
        impossible,
    )


def _exceeds_its_year(estimate: Estimate, expected: list[Estimate]) -> bool:
    """Yahoo sometimes converts a quarter's revenue to the local currency twice."""
    if (estimate.item, estimate.span) != ("revenue", "quarter"):
        return False
    years = (one for one in expected if (one.item, one.span, one.currency) == ("revenue", "year", estimate.currency))
    year = next((one for one in years if one.end >= estimate.end), None)
    return year is not None and estimate.values["mean"][1] > year.values["mean"][1] * LEEWAY


def _expected(item: str, row: Reply) -> Estimate | None:
    module, currency = ITEMS[item]
    found, fields = row.get(module, {}), {"mean": "avg", "low": "low", "high": "high"}
    period = SPANS[row["period"]], row["endDate"]
    return _estimate(item, period, found.get(currency), found, fields, "numberOfAnalysts")


def _target(reply: Reply) -> Estimate | None:
    fields = {"mean": "targetMeanPrice", "low": "targetLowPrice", "high": "targetHighPrice"}
    currency = reply.get("price", {}).get("currency")
    return _estimate(
        "price target", ("", ""), currency, reply.get("financialData", {}), fields, "numberOfAnalystOpinions"
    )


def _past(row: Reply) -> Estimate | None:
    end = datetime.fromtimestamp(_number(row["quarter"]) or 0, UTC).date()
    fields = {"mean": "epsEstimate", "reported": "epsActual"}
    return _estimate("EPS", ("quarter", str(end)), row.get("currency"), row, fields, "")


def _estimate(
    item: str, period: tuple[str, str], quoted_in: str | None, found: Reply, fields: dict[str, str], count: str
) -> Estimate | None:
    """None without a currency, which may be neither that of the shares nor that of the statements."""
    currency, parts = yahoo.major_unit(quoted_in)
    numbers = {what: (field, _number(found.get(field))) for what, field in fields.items()}
    values = {what: (field, number / parts) for what, (field, number) in numbers.items() if number is not None}
    if not currency or "mean" not in values:
        return None
    return Estimate(item, *period, currency, values, int(_number(found.get(count)) or 0) or None)


def _number(field: Any) -> float | None:
    """Some modules wrap a number with its printed form."""
    value = field.get("raw") if isinstance(field, dict) else field
    return float(value) if isinstance(value, int | float) and math.isfinite(value) else None
