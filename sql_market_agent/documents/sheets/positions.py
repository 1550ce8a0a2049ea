"""Rows of holdings as positions: one for each instrument, whatever its lots and accounts."""

import re
from dataclasses import replace
from datetime import date
from typing import Any

import pandas as pd

from sql_market_agent.documents.currencies import currency_code
from sql_market_agent.documents.sheets.instruments import classify
from sql_market_agent.errors import InputError
from sql_market_agent.finance.holdings import MOST_HOLDINGS, Holding

TEXTS = ("symbol", "isin", "name", "type", "section")
_IDENTITY = [*TEXTS, "price_currency", "currency", "day"]


def positions(frame: pd.DataFrame, file: str) -> list[Holding]:
    merged: dict[tuple[object, ...], Holding] = {}
    for holding in map(_holding, _alike_rows_summed(frame, file)):
        lacks = (holding.quantity is None, holding.value is None)
        key = (holding.label, holding.kind, holding.currency, holding.day, lacks)
        merged[key] = merged[key].plus(holding) if key in merged else holding
    if len(merged) > MOST_HOLDINGS:
        raise _too_many(file)
    return list(merged.values())


def _alike_rows_summed(frame: pd.DataFrame, file: str) -> list[dict[str, Any]]:
    """A file may have 100,000 lots, too many to look at one by one."""
    gaps = {f"lacks_{name}": frame[name].isna() for name in ("quantity", "value", "price")}
    at_one = (frame["price"] - 1).abs().fillna(0) < 0.01
    frame = frame.assign(line=frame.index, worth=frame["quantity"] * frame["price"], at_one=at_one, **gaps)
    # Rows with nothing to name them can't be told to be the same instrument.
    frame["unnamed"] = frame["line"].where(frame["symbol"] + frame["isin"] + frame["name"] == "", 0)
    groups = frame.groupby([*_IDENTITY, "at_one", "unnamed", *gaps], sort=False)
    if groups.ngroups > 10 * MOST_HOLDINGS:
        raise _too_many(file)
    sums = groups[["quantity", "value", "weight", "worth"]].sum(min_count=1)
    rows = sums.assign(price=groups["price"].last(), lines=groups["line"].agg(tuple)).reset_index().to_dict("records")
    return [{str(name): None if pd.isna(cell) is True else cell for name, cell in row.items()} for row in rows]


def _too_many(file: str) -> InputError:
    return InputError(f"{file} is over the limit of {MOST_HOLDINGS} different holdings. Ask about it with /sql.")


def _holding(row: dict[str, Any]) -> Holding:
    kind, symbol = classify(row["symbol"], row["isin"], row["name"], f"{row['type']} {row['section']}", row["at_one"])
    multiple = row["worth"] / row["value"] if row["worth"] and row["value"] else 1
    if kind == "security" and "." not in row["symbol"] and (95 < multiple < 105 or 95 < 1 / multiple < 105):
        kind, symbol = "bond" if multiple > 1 else "option", None  # under the ticker of its issuer or its share
    holding = Holding(
        label=re.sub(r"\*+$", "", row["symbol"]) or row["name"] or row["isin"] or f"row {row['lines'][0]}",
        name=row["name"],
        kind=kind,
        symbol=symbol,
        quantity=row["quantity"],
        price=row["price"],
        price_currency=row["price_currency"] or row["currency"] or None,
        value=row["value"],
        currency=row["currency"] or row["price_currency"] or None,
        weight=row["weight"],
        day=date.fromisoformat(row["day"]) if row["day"] else None,
        lines=row["lines"],
    )
    if kind == "cash":
        value = holding.quantity if holding.value is None else holding.value
        currency = holding.currency or currency_code(row["symbol"].removeprefix("$CASH-"))
        return replace(holding, value=value, currency=currency)
    # A bond is priced per 100 of face value, and an option per share of a contract, so theirs don't multiply out.
    if holding.value is None and kind in ("security", "other"):
        return replace(holding, value=row["worth"])
    return holding
