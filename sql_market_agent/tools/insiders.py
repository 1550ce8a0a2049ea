from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any

from sql_market_agent.errors import InputError, NoDataError
from sql_market_agent.evidence import Cell, Fact, Figure, Result, Rows, Table, escape
from sql_market_agent.evidence.provenance import counted
from sql_market_agent.evidence.table import headed
from sql_market_agent.evidence.units import SHARES
from sql_market_agent.finance.arithmetic import derive
from sql_market_agent.finance.periods import finance_period, parse_period
from sql_market_agent.market.filers import Filer, find_filer
from sql_market_agent.market.insiders import insider_trades
from sql_market_agent.sources.insider_forms import Trade
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.definition import define
from sql_market_agent.tools.slash import one_period, sort_words

# Only the first two are a choice to buy or sell at a market price.
CODES = {
    "P": "Purchase",
    "S": "Sale",
    "A": "Award",
    "M": "Exercise",
    "X": "Exercise",
    "O": "Exercise",
    "C": "Conversion",
    "F": "Withheld for tax or exercise",
    "D": "Returned to the company",
    "G": "Gift",
    "W": "Inheritance",
    "U": "Tendered",
}
SIDES = {"S": "sold", "P": "bought"}
COLUMNS = ("Date", "Insider", "Trade", "Shares", "Price", "Value", "Held after")
MOST_ROWS = 500


def _read_words(context: Context, words: str) -> dict[str, Any]:
    found = sort_words(context.market, words, period=lambda phrase: finance_period(phrase, context.market.today))
    if len(found["companies"]) != 1:
        raise InputError(f"Give one company. {insiders.usage}")
    return {"company": found["companies"][0], "period": one_period(found["period"])}


@define("/insiders NVDA", "/insiders Tesla 2024", read_words=_read_words)
def insiders(context: Context, company: str, period: Annotated[str, "when filed"] = "last 3 months") -> Result:
    """Insiders' purchases and sales (Form 4)."""
    market = context.market
    filer, span = find_filer(market, company), parse_period(period, market.today)
    if span.trading_days or span.start > market.today:
        raise InputError(f"Give a period of the calendar up to {market.today}, such as last 3 months or 2024.")
    when = f"{span.start} to {min(span.end, market.today)}"
    reported = insider_trades(market, filer, span.start, span.end)
    if not reported.forms:
        raise NoDataError(f"The SEC lists no Form 4 for {filer} filed from {when}. Try a longer period.")
    unread = f"{len(reported.unread)} of the {counted(reported.forms, 'Form 4')} filed from {when} could not be read"
    cause = next(iter(reported.unread.values()), "")
    if not reported.trades:
        raise NoDataError(f"{unread}. {cause}" if cause else f"No Form 4 filed from {when} has a trade in {filer}.")

    totalled, notes = _totalled(reported.trades)
    totals = {} if cause else {code: _total(filer, code, totalled, when) for code in SIDES}
    return Result(
        text=escape(f"{unread}, so no totals are given. {cause}") if cause else _sentence(filer, totals, when),
        reading=f"{filer} · Form 4 · filed {when}",
        notes=tuple(notes),
        figures=tuple(filter(None, totals.values())),
        tables=(_table(filer, reported.trades),),
        partial=bool(cause),
    )


def _totalled(trades: Sequence[Trade]) -> tuple[list[Trade], list[str]]:
    """The purchases and sales that count, with a note on each kind that doesn't."""
    counting: list[Trade] = []
    left_out: Counter[str] = Counter()
    for trade in (trade for trade in trades if trade.code in SIDES):
        if trade.filing.form != "4":
            left_out["in amendments, which may repeat or correct others"] += 1
        elif not trade.price:
            left_out["with no price in dollars"] += 1
        elif any(_is_repeat(trade, other) for other in counting):
            left_out["also reported by another holder"] += 1
        else:
            counting.append(trade)
    return counting, [f"The totals leave out {counted(count, 'trade')} {why}." for why, count in left_out.items()]


def _is_repeat(one: Trade, other: Trade) -> bool:
    """A fund and the director who runs it each report the fund's trade."""
    same = all(getattr(one, name) == getattr(other, name) for name in ("shares", "day", "code", "price", "held_after"))
    return same and one.filing != other.filing and (one.insider == other.insider or not (one.direct and other.direct))


def _total(filer: Filer, code: str, trades: Sequence[Trade], when: str) -> Figure | None:
    if not (side := [trade for trade in trades if trade.code == code]):
        return None
    source = Rows(
        provider="SEC Form 4",
        method=f"sum of shares × price over the trades coded {code}",
        start=min(trade.day for trade in side),
        end=max(trade.day for trade in side),
        count=len(side),
        columns=("date", "insider", "shares", "price"),
        rows=tuple((str(trade.day), trade.insider, trade.shares, trade.price) for trade in side[:MOST_ROWS]),
        url=f"https://www.sec.gov/cgi-bin/own-disp?action=getissuer&CIK={filer.cik:010}",
    )
    value = sum(trade.shares * (trade.price or 0) for trade in side)
    label = f"{filer.symbol or filer.name} shares {SIDES[code]} by insiders, {when}"
    return Figure(label=label, value=value, unit="USD", source=source, period=when, **_names(filer))


def _sentence(filer: Filer, totals: dict[str, Figure | None], when: str) -> str:
    said = [f"{SIDES[code]} {total.mark} of shares" for code, total in totals.items() if total]
    absent = [CODES[code].lower() + "s" for code, total in totals.items() if not total]
    said += [f"reported no priced {' or '.join(absent)}"] if absent else []
    return (
        f"In forms filed from {when}, insiders of {escape(str(filer))} {' and '.join(said)}. "
        "Awards, exercises, gifts and shares withheld for tax are listed, but are not purchases or sales."
    )


def _table(filer: Filer, trades: Sequence[Trade]) -> Table:
    newest = sorted(trades, key=lambda trade: trade.day, reverse=True)[:MOST_ROWS]
    cut = f", the newest {MOST_ROWS} of {len(trades):,}" if len(trades) > MOST_ROWS else ""
    return headed(f"Trades as filed, not adjusted for later splits{cut}", COLUMNS, [_row(filer, one) for one in newest])


def _row(filer: Filer, trade: Trade) -> tuple[Cell, ...]:
    filing = trade.filing

    def about(what: str) -> dict[str, Any]:
        return {"label": f"{trade.insider}, {trade.security}: {what}, {trade.day}", "end": trade.day, **_names(filer)}

    def fact(what: str, tag: str, value: float | None, unit: str) -> Figure | None:
        form = f"Form {filing.form}"
        source = Fact(provider="SEC", form=form, tag=tag, end=trade.day, filed=filing.filed, url=filing.url)
        return None if value is None else Figure(value=value, unit=unit, source=source, **about(what))

    shares = fact(
        "shares acquired" if trade.acquired else "shares disposed of", "transactionShares", trade.shares, SHARES
    )
    price = fact("price", "transactionPricePerShare", trade.price or None, "USD")
    held = fact("shares held after", "sharesOwnedFollowingTransaction", trade.held_after, SHARES)
    value = (
        shares and price and derive("shares * price", {"shares": shares, "price": price}, unit="USD", **about("value"))
    )
    kind = CODES.get(trade.code, "Acquired" if trade.acquired else "Disposed of")
    marks = {"10b5-1 plan": trade.planned, "indirect": not trade.direct, "amendment": filing.form != "4"}
    who = f"{trade.insider} ({trade.role})" if trade.role else trade.insider
    return str(trade.day), who, ", ".join([kind, *filter(marks.get, marks)]), shares, price, value, held


def _names(filer: Filer) -> dict[str, Any]:
    return {"company": filer.symbol or filer.name, "company_name": filer.name}
