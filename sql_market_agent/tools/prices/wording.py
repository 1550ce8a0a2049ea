"""Measured figures as sentences and tables."""

import re
from collections.abc import Sequence

from sql_market_agent.evidence import Column, Figure, Table, escape
from sql_market_agent.evidence.markup import capital, listing
from sql_market_agent.evidence.table import headed
from sql_market_agent.finance.history import dated_rows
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
    return (_comparison(stated) or "\n".join(f"- {line}" for line in lines)) + rest


def _comparison(measured: Measured) -> str | None:
    """One sentence for them all, where they have the same one metric over the same period."""
    kinds = {(metric, subject.window.label) for subject, figures in measured for metric in figures}
    (metric, label), first = next(iter(kinds)), measured[0][0]
    if len(kinds) > 1 or metric.name in _ON_THEIR_DAY or metric.name == "growth":
        return None
    values = listing(f"{figures[metric].mark} for {escape(subject.history.symbol)}" for subject, figures in measured)
    return f"{capital(when(label))}, {escape(metric.name_for(first))} {was(metric.name)} {values}."


def tables(measured: Measured, metrics: Sequence[Metric]) -> list[Table]:
    found = []
    if len(measured) > 1:
        heads = ["Symbol", "Name", *(capital(metric.name_for(measured[0][0])) for metric in metrics)]
        rows = [(one.history.symbol, one.history.name, *map(figures.get, metrics)) for one, figures in measured]
        title = min((subject.window for subject, _ in measured), key=lambda window: window.start).label
        found.append(headed(capital(title), heads, rows))
    listed = [metric.name for metric in metrics if metric.name in ("outliers", "dividends")]
    return found + [table for one, _ in measured[:MOST_STATED] for name in listed if (table := _days_of(one, name))]


def _days_of(subject: Subject, name: str) -> Table | None:
    """The days of a period's outliers or dividends."""
    days = subject.window.days
    bars, column = (outlying(days), "close") if name == "outliers" else (days[days["dividend"] > 0], "dividend")
    if bars.empty:
        return None
    return Table(
        title=f"{subject.history.symbol} {name}",
        columns=(Column(name="date"), Column(name=column, unit=subject.history.unit)),
        rows=dated_rows(bars.index, bars[[column]].to_numpy(float)),
        source=subject.source(f"the period's {name}", bars, [column]),
    )


def correlation_sentence(pairs: Pairs) -> str:
    if not pairs:
        return ""
    ranked = sorted(pairs.items(), key=lambda pair: -pair[1].value)
    worded = [f"{figure.mark} for {escape(listing(symbols))}" for symbols, figure in ranked]
    spread = listing(worded) if len(worded) <= 3 else f"highest at {worded[0]}, and lowest at {worded[-1]}"
    return f"{capital(when(ranked[0][1].period or ''))}, the correlation of daily returns was {spread}."


def correlation_matrix(pairs: Pairs) -> list[Table]:
    symbols = list(dict.fromkeys(symbol for pair in pairs for symbol in pair))
    rows = [(row, *(pairs.get((row, column)) or pairs.get((column, row)) for column in symbols)) for row in symbols]
    return [headed("Correlation of daily returns", ["Symbol", *symbols], rows)] if len(symbols) > 2 else []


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
        verb = "" if others else f"{was(metric.name)} "
        parts.append(f"{escape(metric.name_for(subject))} {verb}{figure.mark}{dated}")
    return f"{symbol}, {during}: {listing(parts)}." if others else f"{capital(during)}, {symbol}'s {parts[0]}."


def was(metric: str) -> str:
    return "were" if metric.startswith("dividends") else "was"


def when(label: str) -> str:
    if label.startswith("since"):
        return label
    if re.fullmatch(r"\d{4}-\d\d-\d\d", label):
        return f"on {label}"
    if label.startswith(("the ", "all ")):
        return f"over {label}"
    return f"from {label}" if " to " in label.removesuffix(" to date") else f"in {label}"
