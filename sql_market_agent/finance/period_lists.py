"""Several calendar periods in one phrase: "2022, 2023 and 2024", "1m, 3m, YTD" or "by year since 2021"."""

import re
from datetime import date, timedelta

from sql_market_agent.errors import InputError
from sql_market_agent.finance.periods import Period, calendar_span, finance_period, parse_period

MOST_PERIODS = 120
STEP = re.compile(r"(?i)\b(?:(?:by|each|every|per) (year|quarter|month)|(year|quarter|month)ly)\b")
_USUAL = {"year": "last 5 years", "quarter": "last 2 years", "month": "past year"}


def parse_period_list(phrase: str, today: date) -> list[Period]:
    if step := STEP.search(phrase):
        span = (step[1] or step[2]).lower()
        return _steps(parse_period(STEP.sub("", phrase).strip(" ,") or _USUAL[span], today), span, today)
    parts = re.split(r",? (?:and|vs) |[,;] ?", phrase)
    if len(parts) > 1 and not finance_period(phrase, today):
        periods = [finance_period(part, today) for part in parts[:MOST_PERIODS]]
        if all(periods):
            return [*dict.fromkeys(filter(None, periods))]
    return [parse_period(phrase, today)]


def _steps(whole: Period, span: str, today: date) -> list[Period]:
    """The latest calendar years, quarters or months that begin within a period, oldest first."""
    if whole.trading_days:
        raise InputError(f"Trading days can't be split by {span}. Give months or years, such as last 6 months.")
    periods: list[Period] = []
    period = calendar_span(span, min(whole.end, today))
    while period.start >= whole.start and len(periods) < MOST_PERIODS:
        periods.insert(0, period)
        period = calendar_span(span, period.start - timedelta(days=1))
    if not periods:
        raise InputError(f"No {span} up to today begins in {whole.label}. Give a longer period.")
    return periods
