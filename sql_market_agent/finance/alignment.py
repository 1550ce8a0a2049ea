"""Several companies' periods on one axis.

Walmart's FY2025 and Home Depot's FY2024 both end in early 2025, so unless a year was named they belong side by side.
"""

from collections.abc import Sequence
from datetime import timedelta

from sql_market_agent.finance.fiscal import FiscalPeriod

# A period is taken for the calendar one that holds the day this long before its end. A year to June is that year's.
_BEFORE_END = {"year": timedelta(days=165), "quarter": timedelta(days=45)}


def calendar_labels(companies: Sequence[Sequence[FiscalPeriod]]) -> list[dict[FiscalPeriod, str]] | None:
    """For each company, the calendar year or quarter nearest to each period. None if their own names already agree."""
    kinds = {period.kind for periods in companies for period in periods}
    if kinds not in ({"year"}, {"quarter"}):
        return None
    # The latest period decides for all, so that a year of 53 weeks can't share a label with the next.
    shifts = [_calendar_place(periods[-1]) - _place(periods[-1]) for periods in companies]
    if len(set(shifts)) == 1:
        return None
    return [
        {period: _label(period.kind, _place(period) + shift) for period in periods}
        for periods, shift in zip(companies, shifts, strict=True)
    ]


def _place(period: FiscalPeriod) -> int:
    """A count of years, or of quarters."""
    return period.year if period.kind == "year" else period.year * 4 + period.quarter - 1


def _calendar_place(period: FiscalPeriod) -> int:
    day = period.end - _BEFORE_END[period.kind]
    return day.year if period.kind == "year" else day.year * 4 + (day.month - 1) // 3


def _label(kind: str, place: int) -> str:
    return str(place) if kind == "year" else f"{place // 4} Q{place % 4 + 1}"
