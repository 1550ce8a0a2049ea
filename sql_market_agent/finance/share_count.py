"""How many shares a company has, over every class."""

from contextlib import suppress
from datetime import date, timedelta

from sql_market_agent.errors import NoDataError
from sql_market_agent.evidence import Figure
from sql_market_agent.finance.catalogue import catalogue
from sql_market_agent.finance.line_item import Version
from sql_market_agent.finance.reported import COVER_SHARES
from sql_market_agent.finance.splits import later_splits
from sql_market_agent.finance.statements import Statements
from sql_market_agent.finance.value import Value

COVER_WITHIN = timedelta(days=100)
RECENT = timedelta(days=400)
# A count well under the weighted average leaves out a class, and one far over it is mis-scaled.
OF_WEIGHTED = (0.88, 5)


def share_count(statements: Statements, end: date) -> Figure | None:
    """From the report for the period ending then: its cover, its balance sheet, or else its weighted average."""
    weighted = weighted_shares(statements, end)
    period = statements.calendar.to_date(end)
    if not period:
        return None
    metric, counts = catalogue()["shares_outstanding"], []
    covers = [fact for fact in statements.by_tag.get(COVER_SHARES, ()) if end <= fact.end <= end + COVER_WITHIN]
    if cover := min(covers, key=lambda fact: (fact.end, -fact.value), default=None):
        filed = cover.source.filed or date.min
        split = later_splits(statements.splits, filed)
        version = Version(filed, (cover.end, cover.end), cover.value * split, 0, 1, split, cover)
        counts.append(Value(metric, period, version.value, version))
    with suppress(NoDataError):
        counts.append(statements.value(metric, period))
    if weighted:
        counts = [count for count in counts if OF_WEIGHTED[0] < count.number / weighted.number < OF_WEIGHTED[1]]
        counts += [weighted] if weighted.period.end == end else []
    return statements.as_figure(counts[0]) if counts else None


def weighted_shares(statements: Statements, day: date) -> Value | None:
    """The basic weighted average for the newest and shortest period that had ended by a day. EPS counts every class."""
    for name in ("shares_basic", "shares_diluted"):
        versions = statements.item(catalogue()[name]).versions
        if spans := [span for span in versions if day - RECENT <= span[1] <= day and versions[span][-1].value > 0]:
            return statements.value(catalogue()[name], statements.calendar.between(*max(spans, key=lambda s: s[::-1])))
    return None
