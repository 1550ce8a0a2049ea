"""What the pages beside the chat are made of: their tools, and what they store."""

from datetime import date

import pytest

from sql_market_agent import Assistant
from sql_market_agent.errors import InputError
from sql_market_agent.store.multiples import MEASURES as MULTIPLES
from sql_market_agent.store.screens import delete_screen, load_screens, save_screen
from sql_market_agent.store.threads import answers, search_threads, threads
from sql_market_agent.store.watchlists import delete_watchlist, load_watchlists, record_visit, save_watchlist
from sql_market_agent.tools.desk.new_filings import new_filings
from sql_market_agent.tools.desk.price_moves import price_moves
from sql_market_agent.tools.desk.screen import MEASURES, screen
from sql_market_agent.tools.desk.stored_data import stored_data
from sql_market_agent.tools.desk.symbols import read_symbols
from sql_market_agent.tools.desk.trace import trace
from sql_market_agent.tools.screen_sql import PRICE_MEASURES
from tests.dockets import Docket
from tests.reports import Filer

STOCKS = ["ACME", "BOLT", "CRUD", "NEWC"]


def screened(assistant, *tests, **criteria):
    tests = [dict(zip(("measure", "side", "number"), test, strict=True)) for test in tests]
    return assistant.view(screen, {"criteria": criteria | {"filters": tests}})


def test_viewing_stores_no_answers_and_one_unlisted_thread(assistant, database):
    for _ in range(3):
        assert assistant.view("calculator", {"expression": "2 + 2"}).figures[0].value == 4
    with assistant.market().database.read() as connection:
        assert [len(connection.execute(table.select()).all()) for table in (threads, answers)] == [1, 0]
    assert assistant.threads() == []


def test_threads_are_found_by_what_was_said_and_only_by_their_owner(assistant, database):
    first = assistant.ask("/calculator 6 * 7").thread
    assistant.ask("/prices ACME 2024", thread=first)
    second = assistant.ask("/calculator 1 + 1").thread
    assistant.thread(second).rename("Ørsted")
    Assistant(owner="someone else").ask("/calculator 6 * 7")
    wanted = {"42": {first}, "ROBOTICS calculator": {first}, "ørsted": {second}, "marked": set(), "_": set()}
    assert {words: search_threads(assistant.market().database, "local", words) for words in wanted} == wanted


def test_a_watchlist_keeps_its_last_visit_through_reloads_and_renaming(assistant, database):
    store, monday, friday = assistant.market().database, date(2025, 6, 2), date(2025, 6, 6)
    save_watchlist(store, "me", "Cars", ["BOLT"])
    for day in (monday, friday, friday):
        record_visit(store, "me", "Cars", day)
    save_watchlist(store, "me", "Autos", ["BOLT", "ACME"], was="Cars")
    (autos,) = load_watchlists(store, "me").values()
    assert [autos.last_visit(day) for day in (monday, friday, date(2025, 6, 9))] == [None, monday, friday]
    with pytest.raises(InputError, match="already have"):
        save_watchlist(store, "me", "Autos", ["CRUD"])

    save_screen(store, "me", "Cheap", "{}")
    delete_watchlist(store, "you", "Autos")
    delete_screen(store, "you", "Cheap")
    assert (load_watchlists(store, "you"), load_screens(store, "you")) == ({}, {})
    assert (list(load_watchlists(store, "me")), list(load_screens(store, "me"))) == (["Autos"], ["Cheap"])


@pytest.mark.parametrize(
    "content",
    [
        "ACME\nBOLT\n",
        "acme, bolt",
        "My list\n\nTicker\nACME\nBOLT",
        "###Robots,NASDAQ:ACME,NYSE:BOLT",
        "# robots\n- ACME US Equity\n2. BOLT  # cars",
        "ACME,Crude Brothers,10\nBOLT,,20",
        "Acme Robotics, Inc.\nBolt Motors",
        "Ticker\nACME\nBOLT\nACME",
        "Company;Note\nAcme Robotics;x\nBolt Motors;y",
        "My positions\n\nSymbol,Description,Quantity\nACME,Acme,5\nBOLT,Bolt,3\nCash & Cash Investments,,\n",
    ],
)
def test_a_list_is_read_from_any_ordinary_file(assistant, content):
    read = read_symbols(assistant.market(), "", ("list.csv", content.encode()))
    assert (read.found, read.problems) == (["ACME", "BOLT"], [])


def test_typed_names_that_match_nothing_are_reported_but_an_outage_drops_none(assistant, world):
    read = read_symbols(assistant.market(), "crude brothers duo.b\nZZZZ")
    assert read.found == ["CRUD", "DUO-B"]
    assert "ZZZZ" in read.problems[0]
    world.fail(500, "chart")
    assert read_symbols(assistant.market(), "BOLT").found == ["BOLT"]


def test_price_moves_agree_with_the_prices_tool_across_a_split(assistant):
    answer = assistant.view(price_moves, {"companies": ["BOLT", "ZZZZ", "ACME"], "since": "2024-06-01"})
    expected = assistant.call("prices", companies=["ACME", "BOLT"], period="since 2024-06-01", metrics="total_return")
    moves = [row[1] for row in answer.tables[0].values()]
    assert moves == [*sorted((figure.value for figure in expected.figures), reverse=True), None]
    assert "ZZZZ" in answer.text


def test_a_weekend_has_closes_and_no_moves():
    answer = Assistant("2025-06-29").view(price_moves, {"companies": ["ACME"], "since": "2025-06-28"})
    assert answer.text == "There is no close on or after 2025-06-28."
    assert answer.tables[0].values()[0][1::2] == [None, "2025-06-27"]


def test_new_filings_are_those_from_the_last_visit_to_the_day_and_an_outage_is_not_no_news(assistant, world):
    docket = Docket(world)
    for form, day in (("10-Q", "05-01"), ("8-K", "06-10"), ("4", "06-11"), ("144", "06-11"), ("10-Q", "07-30")):
        docket.file(form, f"2025-{day}", "5.02")
    world.fail(503, "CIK0000001002")
    answer = assistant.view(new_filings, {"companies": ["ACME", "BOLT", "SPY"], "since": "2025-06-10"})
    assert [row[:3] for row in answer.tables[0].rows] == [
        ("ACME", "2025-06-10", "8-K (directors, officers or their pay)")
    ]
    for said in ("1 Form 4 by insiders (ACME 1) and 1 routine form", "no filings for SPY", "Not checked: BOLT"):
        assert said in answer.text
    assert answer.results[0].partial


def test_a_screen_states_its_universe_and_what_lacked_data(assistant, world, database):
    assert "No stocks are stored" in screened(assistant).error
    Filer(1001, "ACME").serve(world)
    assistant.call("sync", companies=[*STOCKS, "SPY"], financials=True)
    answer = screened(assistant, ("net_margin", "above", "20%"), ("revenue", "above", "$1B"))
    assert answer.text.startswith("1 of the 4 stored stocks matches, and 3 lacked the data")
    total_return = assistant.call("prices", companies="ACME").figures[0].value
    assert answer.tables[0].values()[0][2:] == [pytest.approx(total_return), 0.25, 2.2e9, "2025-03-31"]
    assert screened(assistant, ("net_margin", "above", "30%")).text.startswith("0 of the 4 stored stocks match, and 3")

    answer = screened(assistant, period="2024", sectors=["Technology"])
    assert answer.text.startswith("2 of the 3 stored stocks in Technology match, and 1 lacked")
    assert answer.tables[1].rows[0][0] == "NEWC"
    figure = answer.tables[0].rows[0][2]
    assert assistant.call("sql", query=figure.source.query).tables[0].rows[0][2] == figure.value


def test_each_screened_value_is_the_one_that_prices_or_financials_gives(assistant, world):
    Filer(1001, "ACME").serve(world)
    assistant.call("sync", companies="ACME", financials=True)
    agreed = []
    for measure in MEASURES:
        fiscal_period = "TTM" if measure in MULTIPLES else "latest year"
        answer = screened(assistant, rank_by=measure, period="2024", fiscal_period=fiscal_period)
        assert not answer.error
        for figure in answer.tables[0].figures():
            (traced,) = assistant.view(trace, {"screened": figure, **answer.steps[0].args}).figures
            assert (traced.value, traced.unit) == (pytest.approx(figure.value), figure.unit)
            agreed.append(measure)
    assert {*PRICE_MEASURES, "free_cash_flow", "return_on_equity"} <= set(agreed)


@pytest.mark.parametrize(
    ("measure", "number", "cause"),
    [("net_margin", "20", "% sign"), ("revenue", "€5B", "not in the unit"), ("revenue", "1 OR 1=1", "not a number")],
)
def test_a_bound_that_could_be_misread_is_refused(assistant, measure, number, cause):
    assert cause in screened(assistant, (measure, "above", number)).error


def test_the_inventory_shows_a_failure_until_it_is_mended(assistant, world, database):
    Filer(1001, "ACME").serve(world)
    assistant.call("sync", companies="ACME", financials=True)
    mend = world.fail(429, "chart")
    assistant.call("sync")
    failed, prices, statements, _ = assistant.view(stored_data, {}).tables
    assert failed.rows[0][0] == "prices of ACME"
    assert prices.rows[0][2:4] == ("2019-01-02", "2025-06-30")
    assert statements.rows[0][2:4] == ("SEC", "2025-03-31")
    assert all([*prices.rows[0], *statements.rows[0], *failed.rows[0]])
    mend()
    assistant.call("sync")
    assert Assistant(owner="someone else").call("trends", keywords=["a private idea"]).error
    assert "Nothing has failed" in assistant.view(stored_data, {}).text
