"""Measured figures as sentences and tables."""

from collections.abc import Sequence

from sql_market_agent.evidence import Cell, Column, Figure, Table, escape
from sql_market_agent.evidence.markup import capital, listing
from sql_market_agent.evidence.table import plain_rows
from sql_market_agent.tools.prices.measures import outlying
from sql_market_agent.tools.prices.metrics import Metric
from sql_market_agent.tools.prices.subject import Subject

Measured = list[tuple[Subject, dict[Metric, Figure]]]
Pairs = dict[tuple[str, str], Figure]  # correlations, by the two symbols

MOST_STATED = 24
_ON_THEIR_DAY = {"close", "open", "high", "low", "min", "max", "best_day", "worst_day"}


def sentences(measured: Measured) -> str:
    """One for each company, as far as they stay readable; the table has the rest."""
    if not measured:
        return ""
    stated = measured[: max(MOST_STATED // max(len(figures) for _, figures in measured), 1)]
    lines = [_sentence(subject, figures) for subject, figures in stated]
    if len(measured) == 1:
        return lines[0]
    rest = "\n\nThe table has the others." if len(stated) < len(measured) else ""
    return "\n".join(f"- {line}" for line in lines) + rest


def tables(measured: Measured, metrics: Sequence[Metric]) -> list[Table]:
    found = []
    if len(measured) > 1:
        columns = [Column(name=capital(metric.name_for(measured[0][0]))) for metric in metrics]
        rows: list[tuple[Cell, ...]] = [
            (subject.history.symbol, subject.history.name, *map(figures.get, metrics)) for subject, figures in measured
        ]
        heads = (Column(name="Symbol"), Column(name="Name"))
        found.append(Table(title=capital(measured[0][0].window.label), columns=(*heads, *columns), rows=tuple(rows)))
    names = {metric.name for metric in metrics}
    for subject, _ in measured[:MOST_STATED]:
        days, symbol = subject.window.days, subject.history.symbol
        listed = {"outliers": (outlying(days), "close"), "dividends": (days[days["dividend"] > 0], "dividend")}
        for name, (bars, column) in listed.items():
            if name in names and not bars.empty:
                found.append(
                    Table(
                        title=f"{symbol} {name}",
                        columns=(Column(name="date"), Column(name=column, unit=subject.history.unit)),
                        rows=plain_rows(bars[[column]].reset_index()),
                        source=subject.source(f"the period's {name}", bars, [column]),
                    )
                )
    return found


def correlation_sentence(pairs: Pairs) -> str:
    if not pairs:
        return ""
    ranked = sorted(pairs.items(), key=lambda pair: -pair[1].value)
    worded = [f"{figure.mark} for {escape(listing(symbols))}" for symbols, figure in ranked]
    spread = listing(worded) if len(worded) <= 3 else f"highest, {worded[0]}, and lowest, {worded[-1]}"
    return f"{capital(when(ranked[0][1].period or ''))}, the correlation of daily returns was {spread}."


def correlation_matrix(pairs: Pairs) -> list[Table]:
    symbols = list(dict.fromkeys(symbol for pair in pairs for symbol in pair))
    rows = tuple(
        (row, *(pairs.get((row, column)) or pairs.get((column, row)) for column in symbols)) for row in symbols
    )
    columns = tuple(Column(name=name) for name in ("Symbol", *symbols))
    return [Table(title="Correlation of daily returns", columns=columns, rows=rows)] if len(symbols) > 2 else []


def _sentence(subject: Subject, figures: dict[Metric, Figure]) -> str:
    symbol, window = escape(subject.history.symbol), subject.window
    (first, figure), *others = figures.items()
    if first.name == "close" and not others:
        return f"{symbol} closed at {figure.mark} on {figure.end}."
    is_day = len(window.days) == 1
    during = f"on {window.end}" if is_day else when(window.label)
    if first.name == "growth" and not others:
        return f"{capital(during)}, {subject.amount} in {symbol} became {figure.mark}, with dividends reinvested."
    parts = []
    for metric, figure in figures.items():
        dated = f" on {figure.end}" if metric.name in _ON_THEIR_DAY and not is_day else ""
        name = "volume" if metric.name == "volume" and is_day else escape(metric.name_for(subject))
        parts.append(f"{name} {'was ' * (not others)}{figure.mark}{dated}")
    return f"{symbol}, {during}: {listing(parts)}." if others else f"{capital(during)}, {symbol}'s {parts[0]}."


def when(label: str) -> str:
    if label.startswith("since"):
        return label
    if label.startswith(("the ", "all ")):
        return f"over {label}"
    return f"from {label}" if " to " in label.removesuffix(" to date") else f"in {label}"
