import socket
from datetime import date

import ffn
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sql_market_agent import Assistant
from sql_market_agent.evidence import Candles
from sql_market_agent.finance import returns
from sql_market_agent.market import prices as market_prices
from sql_market_agent.tools.screen_prices import Span
from tests.world import TODAY, Stock, walk


def value(assistant, metric, period="2024", company="ACME", **more):
    answer = assistant.call("prices", companies=[company], period=period, metrics=[metric], **more)
    assert answer.error is None
    return answer.figures[0].value


@pytest.fixture
def acme(world):
    return world.stocks["ACME"].shown_on(TODAY)


def test_returns_and_risk_run_from_the_close_before_the_period(assistant, database, acme, world):
    run = acme["2023-12-29":"2024-12-31"]
    daily = run["adj_close"].pct_change().dropna()
    market = world.stocks["SPY"].closes["2023-12-29":"2024-12-31"].pct_change().dropna()
    expected = {
        "total_return": ffn.calc_total_return(run["adj_close"]),
        "price_return": ffn.calc_total_return(run["close"]),
        "annual_return": ffn.calc_cagr(run["adj_close"]),
        "max_drawdown": ffn.calc_max_drawdown(run["adj_close"]),
        "volatility": daily.std() * 252**0.5,
        "beta": daily.cov(market) / market.var(),
        "correlation": daily.corr(market),
        "best day": daily.max(),
        "worst day": daily.min(),
        "dividends": 2.0,
        "dividend yield": 2.0 / run["close"].iloc[-1],
        "50-day moving average": run["close"].tail(50).mean(),
        "high": run["close"][1:].max() * 1.01,
        "volume": 1e6,
    }
    assert {metric: value(assistant, metric) for metric in expected} == pytest.approx(expected)
    assert value(assistant, "growth", amount="$2.5k") == pytest.approx(2500 * (1 + expected["total_return"]))


def test_analyze_gives_statistics_outliers_and_a_chart(assistant, world):
    closes = world.stocks["DUO-B"].closes
    closes.iloc[-30] *= 1.8
    last = closes.tail(100)
    answer = assistant.ask("/prices duo.b analyze last 100 days")
    found = {figure.metric: figure.value for figure in answer.figures}
    assert found["mean"] == pytest.approx(last.mean())
    assert found["std"] == pytest.approx(last.std(ddof=0))
    assert found["p90"] == pytest.approx(last.quantile(0.9))
    assert answer.tables[-1].values()[-1] == [str(last.idxmax().date()), last.max()]
    assert found["outliers"] == len(answer.tables[-1].rows)
    assert [series.dots for series in answer.charts[0].series] == [False, True]


def test_a_comparison_is_rebased_and_every_figure_has_its_rows(assistant):
    answer = assistant.ask("/prices acme vs crude brothers since 2023")
    assert [series.y[0] for series in answer.charts[0].series] == [100, 100]
    start = answer.figures[0].source.inputs["start"]
    assert (start.end, start.source.provider) == (date(2022, 12, 30), "Yahoo Finance")
    rows = assistant.call("sql", query=start.source.query).tables[0].to_frame()
    assert rows["adj_close"].tolist() == [pytest.approx(start.value)]


def test_correlations_among_several_companies(assistant, world):
    answer = assistant.ask("/prices DUO-B SPY NEWC correlation Q1 2025")
    daily = pd.DataFrame({s: world.stocks[s].closes["2024-12-31":"2025-03-31"] for s in ("DUO-B", "SPY")}).pct_change()
    assert answer.tables[-1].values()[1][1] == pytest.approx(daily.corr().iloc[0, 1])


def test_long_candlestick_charts_are_weekly(assistant, acme):
    (chart,) = assistant.ask("/prices ACME candlestick 2022 to 2024").charts
    assert isinstance(chart, Candles)
    assert "weekly" in chart.title
    assert max(chart.high) == pytest.approx(acme.loc["2022":"2024", "close"].max() * 1.01)


def test_a_day_with_no_trading_gives_the_close_before_and_says_so(assistant, acme):
    answer = assistant.ask("/prices ACME March 17, 2024")
    assert answer.figures[0].value == acme.loc["2024-03-15", "close"]
    assert "no close on 2024-03-17" in answer.text


def test_as_of_gives_the_price_as_it_stood_before_a_later_split(database, world):
    traded = world.stocks["BOLT"].closes["2024-05-31"]
    assert value(Assistant(as_of="2024-06-01"), "close", "2024-05-31", "BOLT") == pytest.approx(traded)
    assert value(Assistant(as_of="2024-06-10"), "close", "2024-05-31", "BOLT") == pytest.approx(traded / 4)


def test_a_price_from_before_a_split_says_that_it_is_adjusted(assistant):
    assert "adjusted for the split of 2024-06-10" in assistant.ask("/prices BOLT close 2024-05-31").text
    assert "adjusted" not in assistant.ask("/prices BOLT 2024").text


@pytest.mark.parametrize("day", ["2024-05-10", "2024-08-09", "2024-12-31"])
def test_a_trailing_yield_counts_each_of_a_years_dividends_once(assistant, database, world, day):
    stock = world.stocks["ACME"]
    days = "2023-02-10 2023-05-12 2023-08-04 2023-11-10 2024-02-09 2024-05-10 2024-08-12 2024-11-08".split()
    stock.dividends = dict.fromkeys(days, 0.5) | {"2023-12-27": 5}
    expected = (2 if day == "2024-12-31" else 7) / stock.closes[day]
    assert value(assistant, "dividend yield", day) == pytest.approx(expected)
    end = date.fromisoformat(day)
    priced = Span(end, end, day, None).tables(["dividend_yield"], "c.symbol = 'ACME'")
    screened = assistant.call("sql", query=f"WITH {priced} SELECT dividend_yield FROM priced")
    assert screened.figures[0].value == pytest.approx(expected)


def test_part_of_a_years_dividends_is_no_yield(assistant, world):
    world.stocks["NEWC"].dividends = {"2024-05-10": 0.5}
    assert "needs a year of dividends" in assistant.ask("/prices NEWC dividend yield 2024-06-28").error


def test_pence_are_given_as_pounds(assistant, world):
    answer = assistant.ask("/prices tea.l close")
    assert (answer.figures[0].value, answer.figures[0].unit) == (world.stocks["TEA.L"].closes.iloc[-1] / 100, "GBP")
    assert "exchange rates aren't applied" in assistant.ask("/prices TEA.L $100 2024").error


def test_a_late_listing_and_a_missing_company_are_said(assistant):
    answer = assistant.ask("/prices NEWC NOPEX 2024")
    assert answer.error is None
    assert "NEWC has no close before 2024-03-15" in answer.text
    assert 'no data for "NOPEX"' in answer.text


def test_a_bar_that_is_still_moving_is_not_a_close_and_its_split_waits_with_it(world):
    world.today, world.is_trading = date(2024, 6, 10), True
    (close,) = Assistant().ask("/prices BOLT close").figures
    assert (close.value, close.end) == (pytest.approx(world.stocks["BOLT"].closes["2024-06-07"]), date(2024, 6, 7))


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("/prices NOPEX", 'no data for "NOPEX"'),
        ("/prices Zorblax Industries", 'No company matches "Zorblax Industries"'),
        ("/prices ACME 2031", "after today"),
        ("/prices ACME 2010", "run from 2019-01-02"),
        ("/prices ACME FY2023", "fiscal period"),
        ("/prices ACME sharpe 2024", 'read "sharpe" as a company'),
        ("/prices ACME monthly last 9 days", "can't be split"),
        ("/prices ACME metrics=sharpness", "not a price metric"),
        ("/prices ACME period=03/04/2024", "day first or month first"),
        ("/prices ACME volatility 2024-03-15", "at least 3 closes"),
        ("/prices", "Try /prices"),
    ],
)
def test_bad_input_gets_its_cause(assistant, command, cause):
    answer = assistant.ask(command)
    assert cause in answer.error
    assert answer.text
    assert answer.figures == []


@pytest.mark.parametrize("status", [429, 500])
def test_a_failing_source_is_not_called_missing_data(assistant, world, status):
    mend = world.fail(status)
    assert f"HTTP {status}" in assistant.ask("/prices ACME").error
    mend()
    assert assistant.ask("/prices ACME").error is None


def test_no_network(monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("MARKET_AGENT_MIRROR", f"http://127.0.0.1:{closed.getsockname()[1]}")
        assert "can't be reached" in Assistant().ask("/prices acme").error


def test_stored_prices_are_served_with_their_date_when_a_refresh_fails(assistant, world, monkeypatch):
    world.today = date(2025, 3, 31)
    assistant.call("sync", companies=["ACME"])
    monkeypatch.setattr(market_prices, "MAX_AGE", pd.Timedelta(milliseconds=1))
    world.fail(429)
    answer = assistant.ask("/prices ACME YTD")
    assert answer.figures
    assert f"stored on {date.today()}" in answer.text
    assert "end on 2025-03-31" in answer.text


def test_a_repeat_asks_no_service_and_new_data_ends_its_reuse(assistant, world):
    world.today = date(2025, 3, 31)
    first = assistant.ask("/prices ACME YTD")
    world.requests.clear()
    assert assistant.ask("/prices ACME YTD").results == first.results
    assert world.requests == []
    world.today = TODAY
    assistant.call("sync", companies=["ACME"])
    assert assistant.ask("/prices ACME YTD").figures[0].end == TODAY


def test_the_sample_needs_no_network_and_has_its_own_database(world, monkeypatch, tmp_path):
    monkeypatch.setenv("MARKET_AGENT_SAMPLE", "1")
    answer = Assistant().ask("/prices coca cola beta return last year")
    assert [figure.period for figure in answer.figures] == ["2021", "2021"]
    assert "sample prices" in answer.text
    assert "only closes adjusted" in Assistant().ask("/prices KO price return 2020").error
    assert world.requests == []
    assert not (tmp_path / "home/market.db").exists()


@pytest.mark.parametrize(
    ("typed", "symbol"),
    [
        ("ford", "F"),
        ("FORD", "FORD"),
        ("$f", "F"),
        ("Google", "GOOGL"),
        ("alphabet inc.", "GOOGL"),
        ("brk.b", "BRK-B"),
        ("Berkshire's", "BRK-B"),
        ("ACME ROBOTICS", "ACME"),
        ("acme robotcs", "ACME"),
        ("teapot", "TEA.L"),
        ("S&P 500", "^GSPC"),
    ],
)
def test_names_resolve_to_symbols(assistant, world, typed, symbol):
    listed = {"F": "FORD MOTOR CO", "GOOGL": "Alphabet Inc.", "BRK-B": "BERKSHIRE HATHAWAY INC", "FORD": "Forward Inc"}
    world.stocks |= {s: Stock(name, walk(n, "2025-01-02"), cik=n) for n, (s, name) in enumerate(listed.items(), 1)}
    assert assistant.call("prices", companies=[typed], metrics=["close"]).figures[0].company == symbol


def test_an_ambiguous_name_comes_back_as_a_question(assistant, world):
    world.stocks["ACMF"] = Stock("Acme Foods Inc", walk(9), cik=2001)
    world.stocks["ACMR"] = world.stocks.pop("ACME")
    error = assistant.ask("/prices acme").error
    assert "Acme Foods Inc (ACMF)" in error
    assert "Acme Robotics Inc. (ACMR)" in error


@given(st.lists(st.floats(0.5, 1.5), min_size=3, max_size=80), st.floats(0.01, 1e4))
def test_risk_agrees_with_ffn_at_any_price_level(steps, level):
    closes = pd.Series(level * np.cumprod(steps), pd.bdate_range("2020-01-01", periods=len(steps)))
    assert returns.drawdowns(closes).min() == pytest.approx(ffn.calc_max_drawdown(closes), abs=1e-12)
    assert returns.volatility(closes) == pytest.approx(ffn.to_returns(closes).std() * 252**0.5, abs=1e-9)


@pytest.mark.parametrize("words", ["2022 2023 2024", "returns by year 2022 to 2024", "annual returns 2022-24"])
def test_several_periods_are_each_measured_alone(assistant, words):
    answer = assistant.ask(f"/prices ACME CRUD {words}")
    expected = [
        [year, value(assistant, "return", year), value(assistant, "return", year, "CRUD")]
        for year in ("2022", "2023", "2024")
    ]
    assert answer.tables[0].values() == expected
    assert answer.charts[0].series[0].x == ("2022", "2023", "2024")


def test_a_period_that_the_prices_fall_short_of_is_named_by_their_dates(assistant):
    assert assistant.ask("/prices NEWC last 5 years").figures[0].period == f"2024-03-15 to {TODAY}"


def test_beta_against_a_named_benchmark(assistant):
    (beta,) = assistant.ask("/prices ACME beta vs CRUD 2024").figures
    assert beta.value == value(assistant, "beta", benchmark="CRUD")


def test_a_company_that_is_left_out_is_said_first_and_once(assistant):
    answer = assistant.ask("/prices how did ACME and Zorblax do in 2024?")
    assert answer.text.startswith('No company matches "Zorblax"')
    assert answer.text.count("Zorblax") == 1
    assert answer.figures[0].value == value(assistant, "return")


def test_a_ticker_in_capitals_is_no_month(assistant, world):
    world.stocks["OCT"] = Stock("Octagon Mills Inc", walk(9), cik=1009)
    assert assistant.ask("/prices OCT 2024").figures[0].label == "OCT total return, 2024"
    assert assistant.ask("/prices ACME Oct 2024").figures[0].period == "October 2024"
