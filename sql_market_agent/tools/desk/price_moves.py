from datetime import date

from sql_market_agent.errors import AssistantError, NoDataError, ServiceError
from sql_market_agent.evidence import Cell, Column, Figure, Result, Table, escape
from sql_market_agent.finance.periods import Period
from sql_market_agent.finance.window import day_of, select
from sql_market_agent.market.market import Market
from sql_market_agent.market.prices import flag_flaws, price_history
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.definition import Names, define
from sql_market_agent.tools.prices.metrics import METRICS
from sql_market_agent.tools.prices.subject import Subject

_RETURN = next(metric for metric in METRICS if metric.name == "total_return")
MOST_NOTES = 6


@define()
def price_moves(context: Context, companies: Names, since: date) -> Result:
    """Each symbol's latest close, and its total return from the last close before a day."""
    market = context.market
    outcomes = dict(market.each("Loading prices", lambda symbol: _row(market, symbol, since), companies))
    failures = [error for error in outcomes.values() if isinstance(error, AssistantError)]
    if len(failures) == len(outcomes):
        raise failures[0]
    rows = [row if isinstance(row, tuple) else (symbol, None, None, None, None) for symbol, row in outcomes.items()]
    moves = sorted((row[1] for row in rows if isinstance(row[1], Figure)), key=lambda move: move.value, reverse=True)
    order = {move.company: place for place, move in enumerate(moves)}
    rows.sort(key=lambda row: order.get(str(row[0]), len(order)))
    stated = [*moves[:1], *moves[1:][-1:]]
    columns = (Column(name=name) for name in ("Total return", "Close", "On", "Name"))
    market.notes[:] = _shortened([*map(str, failures), *market.notes])
    return Result(
        text=_sentence(stated, since),
        figures=tuple(stated),
        tables=(Table(title="Prices", columns=(Column(name="Symbol", opens="company"), *columns), rows=tuple(rows)),),
        partial=any(isinstance(error, ServiceError) for error in failures),
    )


def _row(market: Market, symbol: str, since: date) -> tuple[Cell, ...]:
    history = price_history(market, symbol)
    last, move = day_of(history.bars, -1), None
    # With no close since then, the window is the last close alone.
    window = select(symbol, history.bars, Period(min(since, last), market.today, f"since {since}"), market.today)
    subject = Subject(history, window)
    market.notes.extend([*window.notes, *filter(None, [history.caveat])])
    flag_flaws(market, [symbol], day_of(window.run, 0), last)
    if last >= since:
        try:
            move = _RETURN.figure(subject)
        except NoDataError as error:
            market.notes.append(f"{symbol} has no return. {error}")
    return symbol, move, subject.price("close", history.bars, -1), str(last), history.name


def _sentence(stated: list[Figure], since: date) -> str:
    said = [f"{escape(str(move.company))} ({move.mark})" for move in stated]
    if not said:
        return f"There is no close on or after {since}."
    moved = f"the best was {said[0]} and the worst {said[1]}" if said[1:] else f"the only move was that of {said[0]}"
    return f"From the last close before {since}, {moved}."


def _shortened(notes: list[str]) -> list[str]:
    """An outage gives one for each symbol."""
    notes = list(dict.fromkeys(notes))
    return (
        notes
        if len(notes) <= MOST_NOTES
        else [*notes[:MOST_NOTES], f"There are {len(notes) - MOST_NOTES} more such notes."]
    )
