"""A discounted cash flow in which every step is a formula over figures, so that its workbook is a live model.

Revenue grows at one rate for some years, then eases to the terminal rate in four equal steps. Cash flow is a fixed part
of revenue, and arrives at each year's end. The terminal value is the next year's cash flow / (rate − terminal growth).
"""

from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from sql_market_agent.evidence import Figure, Stated
from sql_market_agent.evidence.units import FRACTION, NUMBER
from sql_market_agent.finance.arithmetic import derive, evaluate

FADE = ("growth - (growth - terminal) / 4", "(growth + terminal) / 2", "terminal + (growth - terminal) / 4", "terminal")
# In a workbook, terminal growth at or above the rate must divide by zero, and not give a negative value.
SPREAD = "max(rate - terminal, 0)"
TRIAL_RATES = range(-500, 1001)  # in tenths of a percent


@dataclass(frozen=True)
class Year:
    growth: Figure
    revenue: Figure
    cash_flow: Figure
    factor: Figure
    present_value: Figure


@dataclass(frozen=True)
class Dcf:
    revenue: Figure  # of the last twelve months
    claims: Figure  # ahead of the common shares, less cash
    shares: Figure | None  # with none, the value is that of all the equity
    growth: Figure
    margin: Figure
    rate: Figure
    terminal: Figure
    years: int  # of full growth

    @cached_property
    def forecast(self) -> list[Year]:
        years: list[Year] = []
        for number, expression in enumerate(self._growths, 1):
            rates = {"growth": self.growth, "terminal": self.terminal}
            growth = rates.get(expression) or self._step(f"growth, year {number}", expression, FRACTION, **rates)
            before = years[-1].revenue if years else self.revenue
            revenue = self._step(f"revenue, year {number}", "before * (1 + growth)", before=before, growth=growth)
            flow = self._step(f"cash flow, year {number}", "revenue * margin", revenue=revenue, margin=self.margin)
            earlier = {"before": years[-1].factor} if years else {}
            discounted = f"{'before' if years else 1} / (1 + rate)"
            factor = self._step(f"discount factor, year {number}", discounted, NUMBER, rate=self.rate, **earlier)
            present = self._step(f"present value, year {number}", "flow * factor", flow=flow, factor=factor)
            years.append(Year(growth, revenue, flow, factor, present))
        return years

    @cached_property
    def forecast_value(self) -> Figure:
        parts = {f"year_{number}": year.present_value for number, year in enumerate(self.forecast, 1)}
        return self._step("present value of the forecast", " + ".join(parts), **parts)

    @cached_property
    def terminal_value(self) -> Figure:
        """Discounted to today."""
        last = self.forecast[-1]
        parts = {"flow": last.cash_flow, "terminal": self.terminal, "rate": self.rate, "factor": last.factor}
        return self._step("present terminal value", f"flow * (1 + terminal) / {SPREAD} * factor", **parts)

    @cached_property
    def enterprise_value(self) -> Figure:
        parts = {"forecast": self.forecast_value, "terminal_value": self.terminal_value}
        return self._step("value of operations", "forecast + terminal_value", **parts)

    @cached_property
    def terminal_share(self) -> Figure:
        parts = {"terminal_value": self.terminal_value, "operations": self.enterprise_value}
        return self._step("terminal share", "terminal_value / operations", FRACTION, **parts)

    @cached_property
    def equity_value(self) -> Figure:
        return self._step("equity value", "operations - claims", operations=self.enterprise_value, claims=self.claims)

    @cached_property
    def value(self) -> Figure:
        if not self.shares:
            return self.equity_value
        return self._step("value per share", "equity / shares", equity=self.equity_value, shares=self.shares)

    def against(self, price: Figure) -> Figure:
        return self._step("gap to the price", "value / price - 1", FRACTION, value=self.value, price=price)

    def value_if(self, **changed: Figure) -> Figure | None:
        """`value` with other assumptions, as one formula: a table of whole forecasts would be megabytes."""
        other = replace(self, **changed)  # type: ignore[arg-type]
        if other.rate.value <= other.terminal.value:
            return None
        about = " and ".join(figure.label.removeprefix(f"{self.revenue.company} ") for figure in changed.values())
        return derive(self._formula, other._inputs, **self._fields(f"value at {about}", self.revenue.unit, "value_if"))

    def implied_growth(self, price: Figure) -> Figure | None:
        """The growth at which `value` is the price, read between the two nearest tenths of a percent."""
        values = {name: figure.value for name, figure in self._inputs.items()}

        def is_over(tenths: int) -> bool:
            return evaluate(self._formula, values | {"growth": tenths / 1000}) > price.value

        place = bisect_left(TRIAL_RATES, True, key=is_over)
        if not 0 < place < len(TRIAL_RATES):
            return None
        words = "found by search. After changing another input, move the two until their values straddle the price"
        parts = {"price": price}
        for name, tenths in (("low", TRIAL_RATES[place - 1]), ("high", TRIAL_RATES[place])):
            fields = self._fields(f"{name} trial growth", FRACTION)
            parts[name] = Figure(value=tenths / 1000, source=Stated(by="assumption", words=words), **fields)
            at = self._fields(f"value at the {name} trial growth", self.revenue.unit)
            parts[f"at_{name}"] = derive(self._formula, self._inputs | {"growth": parts[name]}, **at)
        between = "low + (high - low) * (price - at_low) / (at_high - at_low)"
        return self._step("implied growth", between, FRACTION, **parts)

    @property
    def _growths(self) -> list[str]:
        return ["growth"] * self.years + list(FADE)

    @property
    def _inputs(self) -> dict[str, Figure]:
        names = ("revenue", "margin", "growth", "rate", "terminal", "claims", "shares")
        return {name: figure for name in names if (figure := getattr(self, name))}

    @cached_property
    def _formula(self) -> str:
        """Each year's cash flow is factored out of all the later ones."""
        later = f"(1 + terminal) / {SPREAD}"
        for growth in reversed(self._growths):
            later = f"(1 + {growth}) / (1 + rate) * (1 + {later})"
        equity = f"revenue * margin * {later} - claims"
        return f"({equity}) / shares" if self.shares else equity

    def _step(self, name: str, expression: str, unit: str | None = None, /, **inputs: Figure) -> Figure:
        return derive(expression, inputs, **self._fields(name, unit or self.revenue.unit))

    def _fields(self, name: str, unit: str, metric: str | None = None) -> dict[str, Any]:
        company = {"company": self.revenue.company, "company_name": self.revenue.company_name}
        metric = metric or name.partition(",")[0].replace(" ", "_")
        return {"label": f"{self.revenue.company} DCF {name}", "unit": unit, "metric": f"dcf_{metric}"} | company
