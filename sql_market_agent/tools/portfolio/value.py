"""What a portfolio is worth, in its file and today, with every holding listed."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from sql_market_agent.errors import NoDataError
from sql_market_agent.evidence import Fact, Figure, Result, Rows, escape
from sql_market_agent.evidence.markup import listing
from sql_market_agent.evidence.units import NUMBER, format_value
from sql_market_agent.finance.arithmetic import derive
from sql_market_agent.finance.window import day_of
from sql_market_agent.market.positions import Portfolio, Position
from sql_market_agent.tools.portfolio.holdings import (
    MOST_SOURCE_ROWS,
    UNPRICED,
    holdings_source,
    holdings_table,
    share_of,
)

MOST_NAMED = 8
LONGEST_LABEL = 28


def value_part(portfolio: Portfolio, today: date) -> Result:
    positions = portfolio.positions
    said, figures = _in_the_file(portfolio, today)
    if not portfolio.holdings.are_weights and any(position.value is not None for position in positions):
        sentence, total = _today(portfolio)
        said, figures = [*said, sentence], [*figures, total]
    if not said and not portfolio.holdings.are_weights:
        raise NoDataError(
            " ".join(["None of the holdings can be valued.", *_gaps(portfolio)[:2], *_reasons(positions)[:3]])
        )
    unpriced, shares = _unpriced(portfolio)
    rates, rate_figures = _rates(portfolio, today)
    notes = [*portfolio.holdings.notes, *_gaps(portfolio), *_reasons(positions), *(p.note for p in positions if p.note)]
    notes += [p.history.caveat for p in positions if p.history and p.history.caveat][:MOST_NAMED]
    return Result(
        text=" ".join(said),
        notes=(*unpriced, *rates, *map(escape, dict.fromkeys(notes))),
        figures=(*figures, *shares, *rate_figures),
        tables=(holdings_table(portfolio),),
    )


def _in_the_file(portfolio: Portfolio, today: date) -> tuple[list[str], list[Figure]]:
    """One sum for each currency, and all of them in one where the day's rates are known."""
    file, day = portfolio.holdings.file, portfolio.holdings.day
    groups = defaultdict(list)
    for holding in (position.holding for position in portfolio.positions if position.holding.value is not None):
        groups[holding.currency or portfolio.currency].append(holding)
    lacking = [
        position for position in portfolio.positions if position.holding.value is None and position.quantity != 0
    ]
    if not file or not groups or (lacking and all(one.kind == "cash" for group in groups.values() for one in group)):
        return [], []
    sums = {}
    for currency, holdings in groups.items():
        rows = tuple((holding.label, holding.value) for holding in holdings)
        method = "the sum of the rows' values, or of quantity × price where a row has no value"
        source = Rows(
            provider=file, method=method, count=len(rows), columns=("holding", "value"), rows=rows[:MOST_SOURCE_ROWS]
        )
        value = round(sum(holding.value or 0 for holding in holdings), 6)
        label = f"Value of the {currency} rows of {file}"
        sums[currency] = Figure(label=label, value=value, unit=currency, source=source, metric="value", end=day)
    which = (f", dated {day}," if day else "") + (" that have a value" if lacking else "")
    said = f"The rows of {escape(file)}{which} add up to "
    parts = listing(figure.mark for figure in sums.values())
    on = min(day or today, today)
    rates = {currency: _rate(portfolio, currency, on) for currency in sums if currency != portfolio.currency}
    if not rates or not all(rates.values()):
        return [f"{said}{parts}."], [*sums.values()]
    inputs = {name.lower() + "_rows": figure for name, figure in sums.items()}
    inputs |= {name.lower() + "_rate": rate for name, rate in rates.items() if rate}
    terms = [f"{name}_rows * {name}_rate".lower() if name in rates else f"{name}_rows".lower() for name in sums]
    total = derive(" + ".join(terms), inputs, label=f"Value of the rows of {file}", unit=portfolio.currency, end=day)
    return [f"{said}{total.mark}: {parts} at the rates of {on}."], [total, *sums.values()]


def _today(portfolio: Portfolio) -> tuple[str, Figure]:
    counted = [position for position in portfolio.positions if position.value is not None]
    days = [day_of(position.history.bars, -1) for position in counted if position.history]
    carried = [
        position for position in counted if not position.history and position.holding.kind != "cash" and position.value
    ]
    method = "the sum of quantity × last close × exchange rate, with the written value of what has no price"
    total = Figure(
        label=f"Portfolio value{f', {max(days)}' if days else ''}",
        value=round(portfolio.total, 6),
        unit=portfolio.currency,
        source=holdings_source(portfolio, method, counted),
        metric="value",
        end=max(days, default=None),
    )
    what = "the portfolio is" if len(counted) == len(portfolio.positions) else "the holdings that can be valued are"
    if not days:
        return f"None of it has a market price here, so the weights are shares of {total.mark} as written.", total
    rest = ", counting what has no price at its written value" if carried else ""
    return f"At the closes of {max(days)}, {what} worth {total.mark}{rest}.", total


def _names(positions: Sequence[Position]) -> str:
    more = [f"{len(positions) - MOST_NAMED} more"] if len(positions) > MOST_NAMED else []
    return listing([*dict.fromkeys(_short(position.label) for position in positions[:MOST_NAMED]), *more])


def _short(label: str) -> str:
    return label if len(label) <= LONGEST_LABEL else f"{label[:LONGEST_LABEL].rstrip()}…"


def _unpriced(portfolio: Portfolio) -> tuple[list[str], list[Figure]]:
    parts, figures = [], []
    for kind, label in UNPRICED.items():
        group = [p for p in portfolio.positions if not p.history and p.holding.kind == kind and portfolio.weight(p)]
        if group:
            figures.append(share_of(portfolio, label, group))
            names = "" if _names(group).lower() == label.lower() else f" ({escape(_names(group))})"
            parts.append(f"{label}: {figures[-1].mark}{names}.")
    return [" ".join(parts)] if parts else [], figures


def _rate(portfolio: Portfolio, currency: str, day: date) -> Figure | None:
    history = portfolio.rates.history(currency, portfolio.currency)
    value = portfolio.rates.on(day, currency, portfolio.currency)
    if not history or not value:
        return None
    end = day_of(history.bars.loc[: str(day)], -1)
    source = Fact(provider=history.provider, tag=history.symbol, end=end, url=history.url)
    return Figure(label=f"{portfolio.currency} per {currency}, {end}", value=value, unit=NUMBER, source=source, end=end)


def _rates(portfolio: Portfolio, today: date) -> tuple[list[str], list[Figure]]:
    foreign = sorted({p.currency for p in portfolio.positions if p.local and p.currency} - {portfolio.currency})
    rates = {currency: rate for currency in foreign if (rate := _rate(portfolio, currency, today))}
    parts = [f"{rate.mark} {portfolio.currency} per {currency} on {rate.end}" for currency, rate in rates.items()]
    return [f"Converted at {listing(parts)}."] if parts else [], [*rates.values()]


def _gaps(portfolio: Portfolio) -> list[str]:
    holdings, notes = portfolio.holdings, []
    left_out = [position for position in portfolio.positions if position.value is None]
    if valueless := [position for position in left_out if position.local is None]:
        notes.append(f"Left out of the value and the weights, having no value or no price: {_names(valueless)}.")
    for currency in sorted({position.currency or "" for position in left_out if position.local is not None}):
        group = [position for position in left_out if position.local is not None and position.currency == currency]
        amount = format_value(sum(position.local or 0 for position in group), currency)
        notes.append(
            f"Left out of today's value and the weights, with no rate from {currency} to {portfolio.currency}: "
            f"{_names(group)} ({amount})."
        )
    if holdings.file and not holdings.are_weights:
        if not holdings.day and not any(holding.day for holding in holdings.positions):
            notes.append(
                "The file has no date, so its quantities are taken as today's. To give one: /table dated YYYY-MM-DD"
            )
        if not any(holding.currency for holding in holdings.positions) and any(h.value for h in holdings.positions):
            notes.append("The file names no currency, so each holding is taken to be in its listing's, or else in "
                         f"{portfolio.positions[0].holding.currency}. To say otherwise: /table in EUR")  # fmt: skip
    return notes


def _reasons(positions: Sequence[Position]) -> list[str]:
    """Why securities have no price, with those that fail alike named together."""
    alike = defaultdict(list)
    for position in positions:
        if position.reason:
            alike[position.reason.replace(f'"{position.holding.symbol}"', "these")].append(position)
    return [
        f"{_names(group)}: {group[0].reason if len(group) == 1 else reason}"
        for reason, group in [*alike.items()][:MOST_NAMED]
    ]
