import datetime
import re
from typing import Annotated

from sql_market_agent.evidence import Figure, Result, Rows, escape
from sql_market_agent.evidence.markup import capital
from sql_market_agent.evidence.units import COUNT
from sql_market_agent.finance.periods import EARLIEST, Period, parse_period
from sql_market_agent.finance.sessions import FIRST_YEAR, sessions, step
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.definition import define

_SESSION = r"(?:trading|business|market) (?:day|session)s?"
_STEPS = {
    rf"(?:the )?(?:last|previous|prior|latest|most recent) {_SESSION}(?: before (?P<day>.+))?": -1,
    rf"(?:the )?next {_SESSION}(?: after (?P<day>.+))?": 1,
    rf"(?P<count>[1-9]\d*) {_SESSION} (?:ago|before (?P<day>.+))": -1,
    rf"(?P<count>[1-9]\d*) {_SESSION} (?:ahead|(?:after|from) (?P<day>.+))": 1,
}


@define("/date last quarter", "/date last trading day", "/date trading days in 2024")
def date(
    context: Context,
    phrase: Annotated[str, "today, last trading day, YTD, Q3 2023, trading days in 2024"] = "today",
) -> Result:
    """Today's date, trading days, and the dates that a phrase means."""
    today, words = context.market.today, " ".join(phrase.lower().rstrip("?.").split()) or "today"
    reading = f"{words} · today is {today} · New York Stock Exchange calendar"
    if day := _trading_day(words, today):
        return Result(text=f"{escape(words.capitalize())}: {day:%A}, {day}.", reading=reading)
    period = parse_period(re.sub(rf"^(?:how many |number of )?{_SESSION} |^is | an? {_SESSION}$", "", words), today)
    if period.is_day:
        named = "Today" if period.end == today else "That"
        is_open = "a trading day" if sessions(period.end, period.end) else "not a trading day"
        return Result(text=f"{named} is {period.end:%A}, {period.end}, which is {is_open}.", reading=reading)
    start = _start(period)
    days = sessions(start, period.end)
    source = Rows(provider="exchange_calendars", method="NYSE sessions", start=start, end=period.end, count=len(days))
    count = Figure(label=f"Trading days, {period.label}", value=len(days), unit=COUNT, source=source)
    text = f"{capital(period.label)}: {start} to {period.end}, with {count.mark} trading days."
    return Result(text=text, reading=reading, figures=(count,))


def _trading_day(words: str, today: datetime.date) -> datetime.date | None:
    if edge := re.fullmatch(rf"(?:the )?(first|last) {_SESSION} (?:of|in) (.+)", words):
        period = parse_period(edge[2], today)
        days = sessions(_start(period), period.end)
        return days[0 if edge[1] == "first" else -1] if days else None
    for pattern, direction in _STEPS.items():
        if match := re.fullmatch(pattern, words):
            origin = parse_period(match["day"] or "today", today)
            return step(
                origin.end if direction > 0 else origin.start, direction * int(match.groupdict().get("count", 1))
            )
    return None


def _start(period: Period) -> datetime.date:
    if period.trading_days:
        return step(period.end + datetime.timedelta(days=1), -period.trading_days)
    return datetime.date(FIRST_YEAR, 1, 1) if period.start == EARLIEST else period.start
