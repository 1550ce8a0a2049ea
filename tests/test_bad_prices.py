"""Bad rows from Yahoo are repaired with a note, or flagged in any answer that uses them."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sql_market_agent import Assistant
from sql_market_agent.finance.flaws import repair
from tests.world import TODAY, Stock, walk

PRICES = ["close", "adj_close"]


@pytest.fixture
def spoil(world, database):
    """Serves a symbol's bars after `change` has damaged them, and gives the sound ones."""

    def spoil(symbol, change):
        stock = world.stocks[symbol]
        sound, bad = stock.shown_on(TODAY), stock.shown_on(TODAY)
        change(bad)
        stock.shown_on = lambda _: bad.copy()
        return sound

    return spoil


def scale(rows, columns, factor):
    def change(bars):
        bars.loc[rows, columns] *= factor

    return change


def uncount_dividend(bars):
    bars.loc[:"2024-04-30", "adj_close"] /= 1 - 0.5 / bars.loc["2024-04-30", "close"]


@pytest.mark.parametrize(
    ("symbol", "change", "note"),
    [
        ("ACME", scale(slice("2024-03-04", "2024-03-08"), PRICES, 100), "100 times off"),
        ("TEA.L", scale("2024-12-31", PRICES, 0.01), "100 times off"),
        ("BOLT", scale(slice("2024-06-06"), PRICES, 4), "split of 2024-06-10"),
        ("BOLT", scale(slice("2024-06-07"), PRICES, 1 / 4), "split of 2024-06-10"),
        ("ACME", scale("2024-05-01", "dividend", 100), "dividend on 2024-05-01"),
        ("ACME", uncount_dividend, "dividend on 2024-05-01"),
    ],
)
def test_what_can_be_repaired_is_with_a_note(assistant, spoil, symbol, change, note):
    sound = spoil(symbol, change).loc["2023-12-29":"2024-12-31", "adj_close"]
    answer = assistant.ask(f"/prices {symbol} return volatility 2024")
    expected = [sound.iloc[-1] / sound.iloc[0] - 1, sound.pct_change().std() * 252**0.5]
    assert note in answer.text
    assert note in assistant.ask(f"/sql SELECT total_return FROM yearly WHERE symbol = '{symbol}'").text
    assert note not in assistant.ask(f"/prices {symbol} Q2 2025").text
    assert [figure.value for figure in answer.figures] == pytest.approx(expected)


def test_null_rows_are_left_out_and_said(assistant, spoil):
    sound = spoil("DUO-B", scale("2024-12-31", PRICES, np.nan))
    answer = assistant.ask("/prices DUO-B close 2024")
    assert answer.figures[0].value == sound.loc["2024-12-30", "close"]
    assert "no close at Yahoo on 2024-12-31" in answer.text


def test_a_split_that_yahoo_never_listed_is_flagged(assistant, spoil):
    spoil("DUO-B", scale(slice("2024-06-07"), PRICES, 10))
    assert "a split that Yahoo missed" in assistant.ask("/prices DUO-B 2024").text


def test_a_repeated_day_counts_once_and_a_copied_one_is_flagged(assistant, world):
    stock = world.stocks["DUO-B"]
    bars = stock.shown_on(TODAY)
    bars.loc["2024-03-04":"2024-03-05", [*PRICES, "volume"]] = [150, 150, 123_456]
    stock.shown_on = lambda _: pd.concat([bars, bars.loc["2024-07-01":"2024-07-01"]]).sort_index()
    answer = assistant.ask("/prices DUO-B 2024")
    assert len(answer.tables[0].rows) == len(bars.loc["2024"])
    assert "same prices and volume on 2024-03-05" in answer.text


@given(st.integers(0, 10_000), st.sampled_from([0.1, 1.5, 2, 10]))
def test_sound_histories_are_left_alone(seed, ratio):
    split = {"2025-03-03": ratio}
    bars = Stock("", walk(seed, "2024-06-03", splits=split), {"2024-09-03": 0.7}, split).shown_on(TODAY)
    bars = bars.assign(open=bars["close"], high=bars["close"], low=bars["close"])
    mended, flaws = repair(bars)
    assert flaws == []
    assert mended.equals(bars)


def test_a_split_on_a_day_with_no_close_still_counts(spoil, world):
    spoil("BOLT", scale("2024-06-10", PRICES, np.nan))
    before = Assistant(as_of="2024-06-07").ask("/prices BOLT close")
    assert before.figures[0].value == pytest.approx(world.stocks["BOLT"].closes["2024-06-07"])


def test_a_split_on_a_day_that_is_still_open_is_not_yet_applied(assistant, world):
    world.today, world.is_trading = date(2024, 6, 10), True
    close = assistant.ask("/prices BOLT close 2024-06-07").figures[0].value
    assert close == pytest.approx(world.stocks["BOLT"].closes["2024-06-07"])


def test_each_bar_is_dated_as_at_its_exchange_and_the_final_quote_wins(assistant, world):
    def reply(request):
        body = world.chart(request)
        chart = body["chart"]["result"][0]
        moments = ["2025-06-25 10:00", "2025-06-25 23:00", "2025-06-27 09:00", "2025-06-27 16:10"]
        chart["timestamp"] = [int(pd.Timestamp(moment, tz="Australia/Sydney").timestamp()) for moment in moments]
        chart["meta"]["exchangeTimezoneName"] = "Australia/Sydney"
        chart["indicators"] = {"quote": [dict.fromkeys(("open", "high", "low", "close", "volume"), (20, 21, 22, 23))]}
        return body

    world.serve("chart/DUO-B", reply)
    rows = assistant.ask("/sql SELECT date, adj_close FROM prices WHERE symbol = 'DUO-B' ORDER BY date").tables[0].rows
    assert rows == (("2025-06-25", 20), ("2025-06-26", 21), ("2025-06-27", 23))


@pytest.mark.parametrize(("paid", "is_flagged"), [(0.52, True), (0.52 / 1.317, False)])
def test_dividends_that_were_not_adjusted_for_a_spin_off_are_flagged(paid, is_flagged):
    spin_off = {"2024-06-10": 1.317}
    dividends = dict.fromkeys(["2024-01-08", "2024-04-08"], paid * 1.317)
    bars = Stock("Parent Co", walk(1, splits=spin_off), dividends, spin_off).shown_on(TODAY)
    _, flaws = repair(bars.assign(open=bars["close"], high=bars["close"], low=bars["close"]))
    assert ["spin-off" in flaw.note for flaw in flaws] == [True] * is_flagged
