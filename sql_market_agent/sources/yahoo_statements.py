"""Yahoo's statements: about four years and five quarters, on its own definitions, with no filing dates."""

import time
from datetime import date, timedelta
from typing import Any
from urllib.parse import quote

from dateutil.relativedelta import relativedelta

from sql_market_agent.evidence import Fact
from sql_market_agent.finance.catalogue import Metric, catalogue
from sql_market_agent.finance.reported import Reported
from sql_market_agent.settings import Settings
from sql_market_agent.sources import yahoo

# yfinance's own statement tables drop each value's currency and length, so its session is asked directly.
TIMESERIES = "https://query2.finance.yahoo.com/ws/fundamentals-timeseries/v1/finance/timeseries/"
SINCE = 1483142400  # the end of 2016, which is as far back as Yahoo answers


def fetch_statements(settings: Settings, symbol: str) -> list[Reported]:
    metrics = {field.lstrip("-"): metric for metric in catalogue().values() for field in metric.yahoo}
    source, reported = statements_source(symbol), []
    with yahoo.connect(settings, symbol) as yfinance:
        for length in ("annual", "quarterly"):
            fields = ",".join(length + field for field in metrics)
            query = {"symbol": symbol, "type": fields, "period1": SINCE, "period2": int(time.time())}
            body = yfinance.data.YfData().get_raw_json(TIMESERIES + quote(symbol, safe=""), params=query)
            for series in body["timeseries"]["result"] or ():
                name = series["meta"]["type"][0]
                field = name.removeprefix(length)
                points = [point for point in series.get(name, ()) if point and "raw" in point["reportedValue"]]
                reported += [_reported(field, metrics[field], point, source) for point in points if field in metrics]
    return reported


def statements_source(symbol: str) -> Fact:
    return Fact(provider=yahoo.PROVIDER, url=yahoo.page(symbol, "financials"))


def _reported(field: str, metric: Metric, point: Any, source: Fact) -> Reported:
    end = date.fromisoformat(point["asOfDate"])
    start = end + timedelta(days=1) - relativedelta(months=int(point["periodType"].removesuffix("M")))
    currency, parts = ("shares", 1) if metric.unit == "shares" else yahoo.major_unit(point.get("currencyCode"))
    value = float(point["reportedValue"]["raw"]) / parts
    return Reported(f"yahoo:{field}", None if metric.kind == "balance" else start, end, value, currency or "", source)
