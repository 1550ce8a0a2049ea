import threading

import pytest
import sqlglot

from sql_market_agent import Assistant
from sql_market_agent.errors import InputError
from sql_market_agent.store import query as store_query
from sql_market_agent.store.parsed_query import Query
from sql_market_agent.store.query_guard import dialect
from tests.scripted import call

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"


@pytest.fixture
def sql(assistant, database):
    assistant.call("sync", companies=["ACME", "BOLT", "NEWC"])
    return lambda query: assistant.call("sql", query=query)


def test_a_single_number_is_a_figure_with_its_query_and_unit(sql, world):
    query = "SELECT max(close) FROM prices WHERE symbol = 'ACME';"
    (figure,) = sql(query).figures
    assert (figure.value, figure.unit, figure.source.code) == (world.stocks["ACME"].closes.max(), "USD", query)
    assert sql("SELECT total_return * 100 AS total_return FROM yearly LIMIT 1").figures[0].unit == "number"
    assert ": 2020." in sql("SELECT min(year) FROM yearly").text


def test_a_ranking_names_its_tickers_and_its_universe_and_agrees_with_prices(sql, assistant):
    answer = sql("SELECT symbol, total_return, volatility, max_drawdown FROM yearly WHERE year = 2024 ORDER BY symbol")
    assert answer.text.startswith("1. ACME: total return ")
    assert "the 3 symbols stored today" in answer.text
    assert "1 of them lacked" in answer.text
    direct = assistant.ask("/prices ACME BOLT return volatility drawdown 2024")
    assert [f.value for f in answer.figures] == pytest.approx([f.value for f in direct.figures])


def test_symbols_and_sectors_are_loaded_when_a_query_needs_them(sql):
    assert sql("SELECT count(*) FROM prices WHERE symbol = 'CRUD' AND date > '2025-06-25'").figures[0].value == 3
    assert sql("SELECT c.symbol FROM companies c WHERE sector = 'Energy'").tables[0].rows == (("CRUD",),)


def test_as_of_hides_later_rows_open_years_and_the_real_clock(sql, world):
    past = Assistant(as_of="2024-06-01")
    last = past.call("sql", query="SELECT date, close FROM prices WHERE symbol = 'BOLT' ORDER BY date DESC LIMIT 1")
    assert last.tables[0].rows == (("2024-05-31", pytest.approx(world.stocks["BOLT"].closes["2024-05-31"])),)
    assert past.call("sql", query="SELECT max(year) FROM yearly").tables[0].rows == ((2023,),)
    assert past.call("sql", query="SELECT CURRENT_DATE").tables[0].rows == (("2024-06-01",),)
    shadowed = "WITH prices AS (SELECT * FROM prices), price_bases AS (SELECT 1) SELECT max(date) FROM prices"
    assert past.call("sql", query=shadowed).tables[0].rows == (("2024-05-31",),)


def test_statistics_are_the_same_on_both_databases(sql, world):
    answer = sql("SELECT stddev(close), corr(close, high) FROM prices WHERE symbol = 'ACME'")
    assert [figure.value for figure in answer.figures] == pytest.approx([world.stocks["ACME"].closes.std(), 1])


def test_refusals_name_their_cause(sql):
    refusals = {
        "DELETE FROM prices": "read-only",
        "SELECT 1; DROP TABLE prices": "read-only",
        "WITH gone AS (DELETE FROM prices RETURNING *) SELECT * FROM gone": "read-only",
        "SELECT * INTO copy FROM prices": "read-only",
        "PRAGMA table_info(threads)": "SELECT",
        "SELECT * FROM threads": "no table threads",
        "WITH threads AS (SELECT * FROM threads) SELECT * FROM threads": "no table threads",
        "SELECT (SELECT body FROM answers LIMIT 1)": "no table answers",
        "SELECT * FROM public.prices": "no table public.prices",
        "SELECT * FROM sqlite_master": "no table",
        "SELECT * FROM pragma_table_info('threads')": "not available",
        "SELECT query_to_xml('SELECT * FROM threads', true, true, '')": "not available",
        "SELECT set_config('role', 'postgres', true)": "not available",
        "SELECT pg_sleep(1)": "not available",
        "SELECT count(*) FROM prices WHERE date >= 2024-01-01": "not a date",
        "SELECT count(*) FROM prices WHERE date BETWEEN '2024' AND '2025'": "not a date",
        "SELECT count(*) FROM prices WHERE substr(date, 1, 4) = 2024": "in quotes",
        'SELECT "clsoe" FROM prices': "clsoe",
        "SELECT FROM WHERE (": "not valid SQL",
        "SELECT " + "(" * 3000 + "1" + ")" * 3000: "not valid SQL",
    }
    assert {query: error for query, cause in refusals.items() if cause not in (error := sql(query).error or "")} == {}
    assert sql("SELECT count(*) FROM prices").figures[0].value > 3000


@pytest.mark.parametrize("statement", ["DELETE FROM prices RETURNING 1", "SELECT id FROM threads", "SELECT 1; COMMIT"])
def test_the_database_itself_refuses_what_gets_past_the_guard(sql, assistant, statement, monkeypatch):
    database = assistant.market().database
    monkeypatch.setattr(store_query, "rewrite", lambda *_: statement)
    unguarded = Query(sqlglot.parse_one("SELECT 1", dialect(database)), ())
    with pytest.raises(InputError, match="The database refused"):
        store_query.run_query(database, unguarded, None, threading.Event())


def test_time_and_row_limits_hold(sql, monkeypatch):
    many = sql("SELECT a.close FROM prices a, prices b")
    assert len(many.tables[0].rows) == store_query.MOST_ROWS
    assert "Only the first 10,000 rows" in many.text
    monkeypatch.setattr(store_query, "SECONDS", 0.2)
    assert "ran past its limit" in sql(ENDLESS).error


def test_stopping_ends_a_running_query(assistant, database):
    stop = threading.Event()
    threading.Timer(0.5, stop.set).start()
    assert "Stopped" in assistant.ask(f"/sql {ENDLESS}", stop=stop).error


@pytest.mark.parametrize("typed", ["selct 1", "SLECT * FROM prices", "seelct symbol", "select1", "(selectt 1)"])
def test_a_mistyped_select_is_a_parse_error_and_asks_no_model(model, assistant, typed):
    assert "not valid SQL" in assistant.ask(f"/sql {typed}").error
    assert not model.requests


def test_a_good_query_takes_one_model_call(model, sql, assistant):
    model.play(call("run_query", sql="SELECT count(*) AS stocks FROM companies"))
    answer = assistant.ask("/sql how many stocks are there?")
    assert (answer.figures[0].value, answer.usage.model_calls) == (3, 1)
    assert "daily_return" in model.requests[0]["messages"][0]["content"]


def test_the_agent_repairs_its_own_error(model, sql, assistant):
    model.play(call("run_query", sql="SELECT tally FROM companies"), "```sql\nSELECT count(*) FROM companies\n```")
    answer = assistant.ask("/sql how many stocks are there?")
    assert (answer.figures[0].value, answer.usage.model_calls) == (3, 2)
    assert "tally" in model.requests[1]["messages"][-1]["content"]


def test_the_agent_gives_up_with_the_last_error(model, assistant):
    model.play(call("run_query", sql="DROP TABLE prices"))
    answer = assistant.ask("/sql get rid of the prices")
    assert "read-only" in answer.error
    assert answer.usage.model_calls == 3


def test_what_has_no_value_never_heads_a_ranking(sql):
    for order in ("daily_return", "daily_return DESC"):
        assert sql(f"SELECT daily_return FROM prices ORDER BY {order} LIMIT 1").tables[0].rows != ((None,),)
    assert sql("SELECT daily_return FROM prices ORDER BY 1 NULLS FIRST LIMIT 1").tables[0].rows == ((None,),)


@pytest.mark.parametrize("limit", [2, 5])
def test_the_short_cut_to_extreme_days_changes_no_row(assistant, database, world, limit):
    for day, factor in (("2021-03-01", 0.8), ("2022-03-01", 0.9), ("2023-03-01", 0.7), ("2024-03-01", 1.2)):
        world.stocks["DUO-B"].closes[day] *= factor
    assistant.call("sync", companies=["DUO-B", "ACME"])
    for query in (
        "SELECT date, daily_return FROM prices ORDER BY daily_return",
        "SELECT date, p.daily_return AS move FROM prices p JOIN companies USING (symbol) ORDER BY move DESC",
        "SELECT date, daily_return FROM prices WHERE date > '2022-01-01' OR close < 0 ORDER BY 2",
        "SELECT date, -daily_return AS daily_return FROM prices ORDER BY daily_return",
        "SELECT date, daily_return, count(*) OVER () FROM prices ORDER BY daily_return",
    ):
        every = assistant.call("sql", query=query).tables[0].rows
        assert assistant.call("sql", query=f"{query} LIMIT {limit}").tables[0].rows == every[:limit]
        assert assistant.call("sql", query=f"{query} LIMIT {limit} OFFSET 3").tables[0].rows == every[3 : limit + 3]
