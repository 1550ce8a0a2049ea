"""A screen's values are those that `prices` and `financials` give, on both databases."""

from dataclasses import replace
from datetime import date

import pytest

from sql_market_agent import Assistant
from sql_market_agent.errors import InputError
from sql_market_agent.tools.screen_sql import PRICE_MEASURES, Screen, read_condition, screen_sql
from tests.test_multiples import SPLIT, listed
from tests.world import TODAY

STOCKS = ["ACME", "BOLT", "CRUD"]


def ranked(assistant, measure, **rest):
    answer = assistant.call("sql", query=screen_sql(Screen("highest", measure, **rest), assistant.market().today))
    assert not answer.error
    return {row[0]: row[2] for row in answer.tables[0].rows}, answer


def given(assistant, tool, symbols, measure, period=None):
    figures = assistant.call(tool, companies=symbols, metrics=[measure], period=period).figures
    return pytest.approx({figure.company: figure.value for figure in figures[: len(symbols)]})


@pytest.mark.parametrize("period", ["2024", "2024-02-10 to 2024-08-01"])
def test_price_measures_agree_with_prices(assistant, database, period):
    assistant.call("sync", companies=[*STOCKS, "NEWC"])
    for measure in PRICE_MEASURES:
        values, answer = ranked(assistant, measure, period=period)
        assert values == given(assistant, "prices", STOCKS, measure, period), measure
        assert "symbols stored today" in answer.text


def test_only_a_year_that_has_ended_is_read_from_the_summary():
    screen = Screen("highest", "volatility", period="2024")
    assert "FROM yearly" in screen_sql(screen, TODAY)
    assert "FROM yearly" not in screen_sql(screen, date(2024, 12, 31))
    assert "FROM yearly" not in screen_sql(replace(screen, period="H1 2024"), TODAY)


def test_a_price_is_the_last_close_while_the_day_is_still_open(assistant, world):
    world.is_trading = True
    assistant.call("sync", companies=["ACME"])
    assert ranked(assistant, "close")[0] == {"ACME": world.stocks["ACME"].closes.iloc[-2]}


def test_there_is_no_beta_against_a_benchmark_that_stops_short(assistant, world):
    world.stocks["SPY"].closes = world.stocks["SPY"].closes[:"2024-06-28"]
    assistant.call("sync", companies=["ACME"])
    assert ranked(assistant, "beta", period="2024")[0] == {}


@pytest.mark.parametrize("as_of", ["2024-06-07", "2024-06-10", TODAY])
def test_multiples_agree_with_financials_across_a_split(world, database, as_of):
    listed(world, "ACME")
    listed(world, "BOLT", SPLIT)
    listed(world, "CRUD", float_share=0.05)  # so one share that trades may not be one in its statements
    assistant = Assistant(as_of)
    assistant.call("sync", companies=STOCKS, financials=True)
    for measure in ("market_cap", "pe_ratio", "price_to_sales"):
        values, answer = ranked(assistant, measure)
        assert values.keys() == {"ACME", "BOLT"}
        assert values == given(assistant, "financials", ["ACME", "BOLT"], measure)
    assert "1 of them lacked a value" in answer.text
    assert ranked(assistant, "market_cap")[1].figures[0].unit == "USD"


def test_multiples_follow_a_refresh_and_fetch_nothing_themselves(assistant, world):
    listed(world, "ACME")
    for world.today in (date(2025, 6, 26), TODAY):
        assistant.call("sync", companies=["ACME"], financials=True)
        world.requests.clear()
        values, _ = ranked(assistant, "pe_ratio", conditions=(read_condition("market_cap", "above", "$1M"),))
        assert not world.requests
    assert values == given(assistant, "financials", ["ACME"], "pe_ratio")


def test_a_multiple_is_not_passed_off_as_that_of_an_earlier_period():
    with pytest.raises(InputError, match="as-of date"):
        screen_sql(Screen("highest", "market_cap", period="2023"), TODAY)
    large = (read_condition("market_cap", "above", "$1B"),)
    assert "2023 and at the latest close" in screen_sql(Screen("highest", "total_return", large, "2023"), TODAY)
    assert screen_sql(Screen("highest", "market_cap", period="today"), TODAY)


def test_a_company_known_only_by_its_statements_is_screened_too(assistant, world):
    listed(world, "ACME")
    listed(world, "BOLT")
    assistant.call("financials", companies=["ACME", "BOLT"], metrics=["revenue"])
    world.fail(500, "chart/BOLT")
    values, answer = ranked(assistant, "revenue")
    assert [*values] == ["ACME"]
    assert "can't be loaded: BOLT" in answer.text


def test_a_query_that_compares_all_with_one_sees_all(assistant, world):
    listed(world, "ACME")
    listed(world, "CRUD")
    assistant.call("sync", companies=["CRUD"], financials=True)
    others = "SELECT count(*) FROM multiples WHERE pe_ratio <> (SELECT pe_ratio FROM multiples WHERE symbol = 'ACME')"
    answer = assistant.call("sql", query=others)
    assert answer.figures[0].value == 1
    assert "statements of 2 filers" in answer.text


def test_a_year_cut_short_by_a_halt_is_not_summarised(assistant, world):
    stock = world.stocks["DUO-B"]
    stock.closes = stock.closes.drop(stock.closes["2022-07-01":"2023-03-01"].index)
    years = assistant.call("sql", query="SELECT year FROM yearly WHERE symbol = 'DUO-B' ORDER BY year")
    assert years.tables[0].rows == ((2020,), (2021,), (2024,))
