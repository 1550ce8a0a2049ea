"""Per-share values across splits, and multiples on the price as it traded."""

import pytest

from sql_market_agent import Assistant
from tests.reports import MILLION, SHARES, Filer

SPLIT = {"2024-06-10": 4}


def listed(world, symbol, splits=None, float_share=0.9):
    """A filer whose public float is that part of its market cap."""
    stock = world.stocks[symbol]
    filer = Filer(stock.cik, stock.name, splits=splits).serve(world)
    public = stock.closes["2023-06-30"] * SHARES * float_share
    filer.add("dei:EntityPublicFloat", public, (2023, 2), (2023, 4))
    return filer


def ask(symbol, metric, period=None, as_of="2025-06-30"):
    return Assistant(as_of=as_of).call("financials", companies=[symbol], metrics=[metric], period=period)


def value(*args, **named):
    answer = ask(*args, **named)
    assert not answer.error
    return pytest.approx(answer.figures[0].value, rel=0.005)


def test_eps_is_on_one_share_basis_however_old_its_last_report(world):
    listed(world, "BOLT", SPLIT)
    answer = ask("BOLT", "eps", "2020 to 2024")
    assert [figure.value for figure in answer.figures] == pytest.approx([1.31, 1.06, 0.81, 2.25 / 4, 1.25 / 4])
    assert answer.figures[-1].source.expression == "as_filed / 4"
    assert value("BOLT", "eps", "2020", as_of="2024-06-07") == 1.25


def test_a_split_counts_from_the_day_it_trades_before_any_report_shows_it(world):
    listed(world, "BOLT", SPLIT)
    closes = world.stocks["BOLT"].closes
    assert value("BOLT", "pe", as_of="2024-06-07") == closes["2024-06-07"] / 4.5
    assert value("BOLT", "pe", as_of="2024-06-10") == closes["2024-06-10"] / (4.5 / 4)
    assert value("BOLT", "market cap", as_of="2024-06-10") == closes["2024-06-10"] * SHARES * 4
    assert value("BOLT", "pe", "2024-06-07") == closes["2024-06-07"] / 4.5


def test_a_spin_off_changes_neither_eps_nor_an_earlier_multiple(world):
    world.stocks["ACME"].splits = {"2025-06-02": 1.281}
    listed(world, "ACME")
    assert value("ACME", "eps", "2023") == 4.25
    assert value("ACME", "pe", "FY2023") == world.stocks["ACME"].closes["2023-12-29"] / 4.25


def test_market_cap_passes_over_a_cover_count_of_one_class(world):
    filer = listed(world, "DUO-B")
    filer.add("dei:EntityCommonStockSharesOutstanding", SHARES * 0.4, (2025, 1), (2025, 1), "shares")
    cap = world.stocks["DUO-B"].closes.iloc[-1] * SHARES
    assert value("DUO-B", "market cap") == cap
    assert value("DUO-B", "ev") == cap + 610 * MILLION
    assert "lease" in ask("DUO-B", "ev/ebitda").text


def test_a_depositary_receipt_or_another_currency_gets_no_multiple(world):
    listed(world, "ACME", float_share=0.1)
    assert "depositary receipt" in ask("ACME", "pe").error
    listed(world, "CRUD")
    world.stocks["CRUD"].currency = "EUR"
    assert "exchange rate" in ask("CRUD", "pe").error


def test_a_multiple_of_a_loss_is_not_meaningful(world):
    filer = listed(world, "ACME")
    for row in filer.rows["EarningsPerShareDiluted", "USD/shares"] + filer.rows["NetIncomeLoss", "USD"]:
        row["val"] *= -1
    assert "n/m" in ask("ACME", "pe").error


def test_statements_are_still_given_when_prices_fail(world):
    listed(world, "ACME")
    world.fail(500, "chart")
    answer = Assistant(as_of="2025-06-30").ask("/financials ACME eps, pe")
    assert [figure.metric for figure in answer.figures[:1]] == ["eps_diluted"]
    assert "no P/E: Yahoo Finance failed" in answer.text


def test_with_no_share_count_only_todays_market_cap_is_given_and_it_is_yahoos(world):
    listed(world, "ACME").drop("WeightedAverageNumberOfSharesOutstandingBasic", "EarningsPerShareDiluted")
    world.stocks["ACME"].profile = {"marketCap": 11_000 * MILLION}
    assert "no share count" in ask("ACME", "market cap").error
    answer = ask("ACME", "pe", as_of=None)
    assert answer.figures[0].value == 11_000 / 550
    assert "market cap is Yahoo Finance's" in answer.text
