"""Which 8-K under Item 2.02 is a quarter's release. Deliveries, warnings, transcripts and recasts use that item too."""

from collections.abc import Iterable
from datetime import timedelta

from sql_market_agent.market.forms import PERIODIC
from sql_market_agent.sources.sec_filings import Filing

NEARBY = timedelta(days=180)  # takes in the reports before and after a release
QUARTER = timedelta(weeks=13)
WEEK = timedelta(weeks=1)  # no books close sooner, and a transcript follows its release within it
PROMPT = timedelta(weeks=3)  # after a quarter's end. Any company may have its results by then


def is_full_release(filing: Filing, nearby: Iterable[Filing]) -> bool:
    """Judged by its timing among the company's other filings, so that no document has to be fetched."""
    listed = list(nearby)
    others = [one.filed for one in listed if one.is_earnings_release]
    reports = {one.period_end: one.filed for one in listed if one.period_end and PERIODIC.covers(one)}
    if not (end := max((day for day in reports if day < filing.filed), default=None)):
        return True
    if any(max(filing.filed - WEEK, end + WEEK) <= day < filing.filed for day in others):
        return False
    later = [day for day in others if day > filing.filed + WEEK]
    if filing.filed <= reports[end] + WEEK:
        return not any(day <= reports[end] + WEEK for day in later)
    # No report has followed it yet, so it is set against how long the last quarter's results took.
    took = filing.filed - (end + QUARTER)
    usual = max((day - end for day in others if day <= reports[end] + WEEK), default=WEEK)
    return not later and took >= max(WEEK, min(usual / 2, PROMPT))
