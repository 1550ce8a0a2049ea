"""Positions as evidence: their table, their share of the whole, and the rows behind a figure."""

from collections.abc import Sequence

from sql_market_agent.evidence import Cell, Column, Figure, Rows, Table
from sql_market_agent.evidence.markup import listing
from sql_market_agent.evidence.units import FRACTION, NUMBER, format_value
from sql_market_agent.finance.window import day_of
from sql_market_agent.market.positions import Portfolio, Position

MOST_SOURCE_ROWS = 40
MOST_LINES = 6

UNPRICED = {"cash": "Cash", "bond": "Bonds", "option": "Options", "security": "No price", "other": "Other"}


def holdings_source(portfolio: Portfolio, method: str, positions: Sequence[Position]) -> Rows:
    providers = [portfolio.holdings.file or "The holdings given", *(p.history.provider for p in positions if p.history)]
    return Rows(
        provider=listing(dict.fromkeys(providers)),
        method=method,
        count=len(positions),
        columns=("holding", "quantity", "close", "currency", "weight" if portfolio.holdings.are_weights else "value"),
        rows=tuple((p.label, p.quantity, _close(p), p.currency, p.value) for p in positions[:MOST_SOURCE_ROWS]),
    )


def share_of(portfolio: Portfolio, label: str, positions: Sequence[Position]) -> Figure:
    value = sum(portfolio.weight(position) or 0 for position in positions)
    source = holdings_source(portfolio, "these holdings' value / the portfolio's", positions)
    return Figure(label=f"{label}, share of the portfolio", value=value, unit=FRACTION, source=source, metric="weight")


def _close(position: Position) -> float | None:
    return float(position.history.bars["close"].iloc[-1]) if position.history else None


def holdings_table(portfolio: Portfolio) -> Table:
    def lines(position: Position) -> str:
        numbers = position.holding.lines
        return ", ".join(map(str, sorted(numbers)[:MOST_LINES])) + (", …" if numbers[MOST_LINES:] else "")

    def basis(position: Position) -> str:
        if position.history:
            return f"Close of {day_of(position.history.bars, -1)}"
        return "None held" if position.quantity == 0 else UNPRICED[position.holding.kind]

    def money(value: float | None, currency: str | None) -> Cell:
        return None if value is None else format_value(value, currency or NUMBER)

    positions = portfolio.positions
    is_one_currency = {p.holding.currency for p in positions} == {portfolio.currency}
    cells: dict[Column, list[Cell]] = {
        Column(name="Holding"): [p.label for p in positions],
        Column(name="Name"): [
            p.history.name if p.history else p.holding.name if p.holding.name not in ("", p.label) else None
            for p in positions
        ],
        Column(name="Weight", unit=FRACTION): [*map(portfolio.weight, positions)],
        Column(name="Value", unit=portfolio.currency): [
            None if p.holding.weight is not None else p.value for p in positions
        ],
        Column(name="As written", unit=portfolio.currency): [
            p.holding.value if is_one_currency else money(p.holding.value, p.holding.currency) for p in positions
        ],
        Column(name="Quantity", unit=NUMBER): [p.quantity for p in positions],
        Column(name="Basis"): [*map(basis, positions)],
        Column(name="File rows"): [lines(p) or None for p in positions],
    }
    filled = {column: values for column, values in cells.items() if any(value is not None for value in values)}
    source = holdings_source(portfolio, "each holding at its last close, or as written if it has no price", positions)
    return Table(title="Holdings", columns=tuple(filled), rows=tuple(zip(*filled.values(), strict=True)), source=source)
