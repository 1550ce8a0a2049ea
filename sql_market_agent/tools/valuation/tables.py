"""A DCF's tables. Every number in them is a figure, so each follows an assumption that is changed in the workbook."""

from collections.abc import Mapping, Sequence

from sql_market_agent.evidence import Cell, Figure, Stated, Table
from sql_market_agent.evidence.markup import capital
from sql_market_agent.evidence.table import headed
from sql_market_agent.evidence.units import FRACTION
from sql_market_agent.finance.arithmetic import derive
from sql_market_agent.finance.catalogue import catalogue
from sql_market_agent.finance.dcf import Dcf
from sql_market_agent.finance.unlevered import CashFlow
from sql_market_agent.tools.valuation.assumptions import RATES, Assumption, assumed

ASSUMPTIONS = "Assumptions"
GROWTH_SENSITIVITY = "Value by discount rate and revenue growth"
STEPS = {"discount rate": 0.01, "revenue growth": 0.03, "terminal growth": 0.005}
SHIFTS = {
    "Lowest": "base - 2 * step",
    "Lower": "base - step",
    "Base": "",
    "Higher": "base + step",
    "Highest": "base + 2 * step",
}
SIGNS = {"operating_cash_flow": "", "interest_expense": "Plus (1 − tax) × ", "interest_income": "Less (1 − tax) × "}


def tables(
    dcf: Dcf, chosen: Mapping[str, Assumption], flows: Sequence[CashFlow], price: Figure | None
) -> tuple[Table, ...]:
    basis = [(figure.label, figure) for name, each in chosen.items() if name != "margin" for figure in each.basis]
    made = (
        headed(ASSUMPTIONS, ["Assumption", "Value", "Basis"], [_assumption(*item) for item in chosen.items()]),
        _history(flows),
        _forecast(dcf),
        _bridge(dcf, price),
        _sensitivity(dcf, GROWTH_SENSITIVITY, "growth", "revenue growth"),
        _sensitivity(dcf, "Value by discount rate and terminal growth", "terminal", "terminal growth"),
        headed("What the defaults rest on", ["Measure", "Value"], basis, detail=True),
    )
    return tuple(table for table in made if table.rows)


def _assumption(name: str, assumption: Assumption) -> tuple[Cell, ...]:
    source = assumption.figure.source
    assert isinstance(source, Stated)
    basis = f"Default: {source.words}" if source.by == "assumption" else "As given"
    return RATES[name][0].capitalize(), assumption.figure, basis


def _history(flows: Sequence[CashFlow]) -> Table:
    names = dict.fromkeys(name for flow in flows for name in flow.parts)
    rows: list[tuple[Cell, ...]] = [
        *((_signed(name), *(flow.parts.get(name) for flow in flows)) for name in names),
        ("Unlevered cash flow", *(flow.unlevered for flow in flows)),
        ("Revenue", *(flow.revenue for flow in flows)),
        ("Margin", *(flow.margin for flow in flows)),
    ]
    return headed("Unlevered cash flow", ["Item", *(flow.period.label for flow in flows)], rows if flows else [])


def caption(name: str) -> str:
    return capital(catalogue()[name].label)


def _signed(name: str) -> str:
    return capital(SIGNS.get(name, "Less ") + catalogue()[name].label)


def _forecast(dcf: Dcf) -> Table:
    rows = [
        (f"Year {number}", year.growth, year.revenue, year.cash_flow, year.factor, year.present_value)
        for number, year in enumerate(dcf.forecast, 1)
    ]
    return headed("Forecast", ["Year", "Growth", "Revenue", "Cash flow", "Discount factor", "Present value"], rows)


def _bridge(dcf: Dcf, price: Figure | None) -> Table:
    steps = {
        "Present value of the forecast": dcf.forecast_value,
        "Present value of the terminal value": dcf.terminal_value,
        "Value of operations": dcf.enterprise_value,
        "Less net debt, preferred stock and minorities": dcf.claims,
        "Equity value": dcf.equity_value,
    }
    if dcf.shares and price and dcf.value.value > 0:
        steps |= {"Diluted shares": dcf.shares, "Value per share": dcf.value, f"Close on {price.end}": price}
    return headed("From cash flow to value", ["Step", "Value"], list(steps.items()))


def _sensitivity(dcf: Dcf, title: str, field: str, name: str) -> Table:
    """The rates are cells, since a heading would not follow a change."""
    across, down = _around(dcf, getattr(dcf, field), name), _around(dcf, dcf.rate, "discount rate")
    rows: list[tuple[Cell, ...]] = [(f"{name.capitalize()} →", *across)]
    rows += [(rate, *(dcf.value_if(rate=rate, **{field: other}) for other in across)) for rate in down]
    return headed(title, ["Discount rate ↓", *SHIFTS], rows)


def step_in(company: str, name: str) -> Figure:
    return assumed(company, f"step in {name}", STEPS[name], "between one case and the next")


def _around(dcf: Dcf, base: Figure, name: str) -> list[Figure]:
    company = str(dcf.revenue.company)
    parts = {"base": base, "step": step_in(company, name)}
    return [
        derive(shift, parts, label=f"{company} {side.lower()} {name} tried", unit=FRACTION) if shift else base
        for side, shift in SHIFTS.items()
    ]
