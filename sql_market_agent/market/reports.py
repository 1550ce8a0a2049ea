"""From a company, a form and a period to one filing."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import islice

from sql_market_agent.errors import InputError, NoDataError
from sql_market_agent.finance.fiscal import QUARTER_DAYS, nominal_year
from sql_market_agent.finance.fiscal_phrases import LAST, Periods, parse_periods
from sql_market_agent.finance.periods import Period, finance_period
from sql_market_agent.market.filers import Filer
from sql_market_agent.market.filings import YEAR, earnings_releases, filings
from sql_market_agent.market.forms import ANNUAL, CURRENT, EARNINGS, PERIODIC, QUARTERLY, Form
from sql_market_agent.market.market import Market
from sql_market_agent.sources.sec_filings import Filing

NEAR = timedelta(days=25)  # between a quarter's end and where thirteen-week steps put it
USUAL_DELAY = timedelta(days=75)  # from a period's end to its report
FIRST_RESULTS = timedelta(days=7)  # results sooner than this are only sales figures or warnings
LATEST = re.compile(r"(?i)\s*(?:the )?(?:latest|last|newest|most recent|recent|current)\s*")


def find_filing(market: Market, filer: Filer, form: Form | None, period: str | None) -> Filing:
    """With neither, the latest annual report. A report's period is fiscal; any other form's is when it was filed."""
    if not period or LATEST.fullmatch(period):
        wanted = [form] if form else [PERIODIC] if period else [ANNUAL, QUARTERLY]
        found = next((filing for one in wanted for filing in _of_form(market, filer, one)), None)
    elif is_fiscal(form, period, market.today):
        found = _for_fiscal_period(market, filer, form, parse_periods(period, market.today))
    else:
        found = next(matching(market, filer, form or PERIODIC, filing_days(period, market.today)), None)
    if found:
        return found
    name = (form or PERIODIC).name + (f" for {period[:60]}" if period else "")
    by_then = f" by {market.as_of}" if market.as_of else ""
    listing = f"/filing {filer.symbol or f'CIK {filer.cik}'} list"
    raise NoDataError(f"{filer} had filed no {name}{by_then}. See what there is with {listing}.")


def is_fiscal(form: Form | None, period: str, today: date) -> bool:
    """Whether the period is one that the filing reports on. An 8-K for a quarter is its earnings release."""
    if LATEST.fullmatch(period):
        return False
    if form in (None, ANNUAL, QUARTERLY):
        return True
    if form == EARNINGS:
        days = finance_period(period, today)
        return not days or (days.end - days.start).days > 31
    return form == CURRENT and bool(re.search(r"(?i)q[1-4]|[1-4]q|quarter|fy|fiscal", period))


def filing_days(period: str | None, today: date) -> Period | None:
    """The calendar days that a phrase gives for when something was filed."""
    if not period or LATEST.fullmatch(period):
        return None
    if days := finance_period(re.sub(r"(?i)\b(?:fy|fiscal(?: year)?) ?(?:20)?(\d\d)\b", r"20\1", period), today):
        return days
    raise InputError(f'"{period[:60]}" is not a time of filing that I know. Try 2024, May 2024 or 2024-05-02.')


def matching(market: Market, filer: Filer, form: Form, days: Period | None) -> Iterator[Filing]:
    """Those filed on some days, newest first. A single day may also be the day that one is dated."""
    if not days:
        return _of_form(market, filer, form)
    if not days.is_day:
        return _of_form(market, filer, form, days.start, days.end)
    soon_after = _of_form(market, filer, form, days.start, min(days.start, market.today) + YEAR / 3)
    return (filing for filing in soon_after if days.start in (filing.filed, filing.period_end))


def filing_before(market: Market, filer: Filer, filing: Filing) -> Filing:
    """The same kind of filing a year earlier."""
    form = next((one for one in (ANNUAL, QUARTERLY) if one.covers(filing)), None)
    if form and (found := _ending(market, filer, form, _end(filing) - YEAR, NEAR if form == QUARTERLY else YEAR / 2)):
        return found
    earlier = (one for one in filings(market, filer.cik, until=filing.filed - timedelta(1)) if one.form == filing.form)
    if not form and (found := next(earlier, None)):
        return found
    raise NoDataError(f"{filer} has no earlier {filing.form} to compare with. Attach one, or give its address.")


def _of_form(
    market: Market, filer: Filer, form: Form, since: date = date.min, until: date = date.max
) -> Iterator[Filing]:
    if form == EARNINGS:
        return earnings_releases(market, filer.cik, since, until)
    return filter(form.covers, filings(market, filer.cik, since, until))


def _for_fiscal_period(market: Market, filer: Filer, form: Form | None, periods: Periods) -> Filing | None:
    """Of several periods, the filing for the last, which also shows the ones before."""
    places = [part.last for part in (periods, *periods.also) if part.last]
    is_release = form in (EARNINGS, CURRENT)
    if not periods.day and (not places or max(places)[0] == LAST):
        usual = ANNUAL if periods.kind == "year" else PERIODIC
        return next(
            islice(_of_form(market, filer, EARNINGS if is_release else form or usual), periods.back, None), None
        )
    if periods.day:
        end: date | None = periods.day
    elif form == QUARTERLY and periods.kind == "year":
        ends = (_quarter_end(market, filer, max(places)[0], quarter) for quarter in (3, 2, 1))
        return next(filter(None, (_ending(market, filer, QUARTERLY, day) for day in ends if day)), None)
    else:
        end = _quarter_end(market, filer, max(places)[0], 4 if form == ANNUAL else max(places)[1])
    if not end:
        return None
    return _release(market, filer, end) if is_release else _ending(market, filer, form or PERIODIC, end)


def _ending(market: Market, filer: Filer, form: Form, end: date, near: timedelta = NEAR) -> Filing | None:
    """Look first where it usually is, since a bank's list runs to a page a month."""
    for since, until in ((end - near, end + 2 * USUAL_DELAY), (end + 2 * USUAL_DELAY, end + 2 * YEAR)):
        if found := next((f for f in _of_form(market, filer, form, since, until) if abs(_end(f) - end) <= near), None):
            return found
    return None


def _release(market: Market, filer: Filer, end: date) -> Filing | None:
    """The last before the quarter's report: one sooner may be a warning, and one later a recast."""
    report = _ending(market, filer, PERIODIC, end)
    until = min(report.filed + FIRST_RESULTS if report else date.max, end + timedelta(days=QUARTER_DAYS))
    return next(_of_form(market, filer, EARNINGS, end + FIRST_RESULTS, until), None)


def _quarter_end(market: Market, filer: Filer, year: int, quarter: int) -> date | None:
    """About when a fiscal quarter ended, counted from the nearest annual report."""
    if not (latest := next(_of_form(market, filer, ANNUAL), None)):
        return _first_year_quarter_end(market, filer, year, quarter)
    ending_in = year + _years_behind(market, filer, latest)
    for named, quarters_on in ((ending_in, quarter - 4), (ending_in - 1, quarter)):
        window = _of_form(market, filer, ANNUAL, date(named, 1, 1), date(named + 1, 12, 31))
        if annual := next((filing for filing in window if nominal_year(_end(filing) - YEAR) == named), None):
            return _end(annual) + timedelta(days=quarters_on * QUARTER_DAYS)
    return None


def _years_behind(market: Market, filer: Filer, annual: Filing) -> int:
    """1 for a company that names a year ending in January, or soon after, for the year that it began in."""
    from sql_market_agent.market.statements import load_statements

    end = _end(annual)
    if (end - NEAR / 2).month > 6:
        return 0
    try:
        years = load_statements(market, f"CIK {filer.cik}").statements.calendar.years
    except NoDataError:
        return 0
    return nominal_year(years[-1].span[0]) - years[-1].year if years else 0


def _first_year_quarter_end(market: Market, filer: Filer, year: int, quarter: int) -> date | None:
    """A newly listed company has no annual report to count from."""
    from sql_market_agent.market.statements import load_statements

    return load_statements(market, f"CIK {filer.cik}").statements.calendar.quarter_end(year, quarter)


def _end(filing: Filing) -> date:
    return filing.period_end or filing.filed - USUAL_DELAY
