"""Holdings as people type them: AAPL 60% MSFT 40%, 100 shares KO, $5,000 home depot, or names alone."""

import re
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from sql_market_agent.errors import InputError
from sql_market_agent.evidence.units import FRACTION, NUMBER, SHARES, is_money
from sql_market_agent.finance.amounts import AMOUNT, read_amount
from sql_market_agent.finance.holdings import MOST_HOLDINGS, Holding, Holdings, as_fractions
from sql_market_agent.market.companies import as_symbol
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.slash import sort_words

EXAMPLE = "Write them like AAPL 60% MSFT 40%, AAPL 100 shares, or AAPL $5,000."


def read_size(phrase: str) -> tuple[float, str] | None:
    """A value and its unit. 3M is a company, though $3M is money."""
    words, is_shares = re.subn(r"(?i) shares?$", "", phrase)
    if not (match := AMOUNT.fullmatch(words.removeprefix("-"))):
        return None
    amount = read_amount(match)
    if not is_money(amount.unit) and (match["scale"] or amount.unit not in (FRACTION, NUMBER)):
        return None
    return float(amount.value) * (-1 if words.startswith("-") else 1), SHARES if is_shares else amount.unit


def spaced(words: str) -> str:
    """AAPL=60% and AAPL:60% as two words. EURUSD=X stays one."""
    return re.sub(r"[=:](?=[-$€£.\d\s])|[;()]", " ", words)


def pair_up(names: Sequence[str], sizes: Sequence[str]) -> list[str]:
    if sizes and len(sizes) != len(names):
        raise InputError(f"Give each holding one size, or none of them any. {EXAMPLE}")
    return [
        f'"{name}" {size}' if " " in name else f"{name} {size}".strip()
        for name, size in zip(names, sizes or [""] * len(names), strict=True)
    ]


def typed_holdings(context: Context, entries: Sequence[str]) -> Holdings:
    market, words = context.market, spaced(" , ".join(entries))
    if len(words.split()) > 5 * MOST_HOLDINGS:
        raise InputError(f"Name up to {MOST_HOLDINGS} holdings.")
    found = sort_words(market, words, size=read_size)
    pair_up(found["companies"], found["size"])
    if context.by == "model":
        from sql_market_agent.tools.guards import keep_files_private  # it brings the number check

        keep_files_private(context, "portfolio", {"companies": found["companies"]})
    holdings = [
        Holding("Cash", kind="cash") if name.lower() == "cash" else Holding(name, symbol=as_symbol(market, name))
        for name in found["companies"]
    ]
    if not holdings:
        raise InputError(f"Name the holdings. {EXAMPLE}")
    sizes = [size for phrase in found["size"] if (size := read_size(phrase))]
    if not sizes:
        equal = tuple(replace(holding, weight=1 / len(holdings)) for holding in holdings)
        return Holdings(None, equal, notes=("No weights were given, so they are equal.",))
    return Holdings(None, tuple(_sized(holdings, sizes)))


def _sized(holdings: list[Holding], sizes: list[tuple[float, str]]) -> list[Holding]:
    units = {unit for _, unit in sizes}
    if units in ({FRACTION}, {NUMBER}):
        try:
            weights = as_fractions(pd.Series([value for value, _ in sizes]), units == {FRACTION})
        except InputError as error:
            raise (
                error if units == {FRACTION} else InputError(f"Are those weights, shares or money? {EXAMPLE}")
            ) from None
        return [replace(holding, weight=weight) for holding, weight in zip(holdings, weights, strict=True)]
    if units & {FRACTION, NUMBER}:
        raise InputError(f"Give every holding a weight, or else every one shares or money. {EXAMPLE}")
    return [
        replace(holding, quantity=value) if unit == SHARES else replace(holding, value=value, currency=unit)
        for holding, (value, unit) in zip(holdings, sizes, strict=True)
    ]
