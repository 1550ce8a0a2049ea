from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from sql_market_agent.errors import NoDataError
from sql_market_agent.evidence import Figure
from sql_market_agent.finance.catalogue import Metric
from sql_market_agent.finance.fiscal import FiscalPeriod
from sql_market_agent.finance.line_item import Version


class NotReportedError(NoDataError):
    """The company gives no such value for the period."""


class NotMeaningfulError(NoDataError):
    """The value would mean nothing: a ratio to a loss, or a bank's free cash flow."""


@dataclass(frozen=True, slots=True)
class Value:
    """A number while it is worked out. It is far cheaper than a Figure, which is made only of those that are shown."""

    metric: Metric
    period: FiscalPeriod
    number: float
    # It is one of: a reported value, a figure from the market, or an expression over other values.
    origin: Version | Figure | str
    inputs: Mapping[str, Value] = field(default_factory=dict)
    note: str = ""

    @property
    def is_sum_of_periods(self) -> bool:
        """Whether it is a quarter or twelve months made from the same item's other periods."""
        return bool(self.inputs) and all(value.metric is self.metric for value in self.inputs.values())

    @property
    def is_at_a_day(self) -> bool:
        """Whether it rests only on balances and prices at the period's end."""
        leaves = (value for value in self.lineage() if not value.inputs)
        return all(leaf.metric.kind in ("balance", "market") and leaf.period.end == self.period.end for leaf in leaves)

    def lineage(self) -> Iterator[Value]:
        yield self
        for value in self.inputs.values():
            yield from value.lineage()
