"""Search interest from the store, asking Google as seldom as we can."""

import json
from collections.abc import Sequence
from datetime import date, timedelta
from functools import partial

from sql_market_agent.errors import NoDataError
from sql_market_agent.finance.periods import Period
from sql_market_agent.market.market import RETRY_AFTER, Market, Save
from sql_market_agent.sources.trends import Report, fetch_report
from sql_market_agent.store.trends import load_report, save_report

MAX_AGE = timedelta(hours=12)
FIRST_DAY = date(2004, 1, 1)


def search_interest(market: Market, keywords: Sequence[str], period: Period, region: str) -> Report:
    start = market.today - timedelta(days=min(period.trading_days, 10**5)) if period.trading_days else period.start
    start, end = max(start, FIRST_DAY), min(period.end, market.today)
    if start >= end:
        raise NoDataError(f"Google Trends needs a period of several days, from {FIRST_DAY} to today. Try 2024.")
    # By the period's label, not its dates, so that yesterday's report can stand in while Google refuses us.
    quoted = json.dumps([keyword.casefold() for keyword in keywords], ensure_ascii=False)[1:-1]
    name = f"Google Trends report on {quoted} ({period.label}, {region or 'worldwide'})"

    def fetch() -> Save:
        report = fetch_report(market.settings, keywords, start, end, region)
        return partial(save_report, market.database, name, report.model_dump_json())

    stored = load_report(market.database, name)
    market.refresh(name, RETRY_AFTER if stored and Report.model_validate_json(stored).failure else MAX_AGE, fetch)
    return Report.model_validate_json(load_report(market.database, name) or "")
