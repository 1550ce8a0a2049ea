"""Per-share values across splits, and multiples on the price as it traded."""

import pytest

from sql_market_agent import Assistant
from tests.edgar import Edgar
from tests.printed import as_inline_xbrl, context, fact
from tests.reports import MILLION, SHARES, Filer, quarter_revenue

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


def by_class(filer, year, quarter):
    """A report with EPS only by class. Class A's basic count leaves out class B, and its diluted one takes it in."""
    contexts, body = [], ""
    for shown in (year - 1, year):
        span = (f"{shown}-01-01", str(filer.end(shown, quarter)))
        income = sum(quarter_revenue(shown, each) for each in range(1, quarter + 1)) / 4 / MILLION
        contexts.append(context(f"y{shown}", *span))
        body += fact("NetIncomeLoss", f"{income}", f"y{shown}")
        for letter, shares, times in (("B", 10, 2), ("A", 80, 1)):
            name = f"{letter}{shown}"
            contexts.append(context(name, *span, StatementClassOfStockAxis=f"us-gaap:CommonClass{letter}Member"))
            body += fact("WeightedAverageNumberOfSharesOutstandingBasic", shares, name, "shares")
            body += fact("WeightedAverageNumberOfDilutedSharesOutstanding", 100 if times == 1 else 10, name, "shares")
            for kind in ("Basic", "Diluted"):
                body += fact(f"EarningsPerShare{kind}", f"{income / 100 * times}", name, "per_share", 0)
    cover = {"TradingSymbol": "ACME", "Security12bTitle": "Class A Common Stock"}
    body += "".join(f'<ix:nonNumeric name="dei:{k}" contextRef="year">{v}</ix:nonNumeric>' for k, v in cover.items())
    unit = '<xbrli:unit id="shares"><xbrli:measure>xbrli:shares</xbrli:measure></xbrli:unit>'
    page = as_inline_xbrl(body, *contexts, unit).replace(b"2023-01-01", b"%d-01-01" % year, 1)
    return page.replace(b"2023-12-31", span[1].encode(), 1).replace(b">2023<", b">%d<" % year)


def test_a_company_with_eps_only_by_class_gets_the_traded_classs_from_its_reports(world):
    filer, edgar = listed(world, "ACME"), Edgar(world)
    filer.drop("WeightedAverageNumberOfSharesOutstandingBasic", "EarningsPerShareDiluted")
    for year, quarter in ((2025, 1), (2024, 4)):
        accession = f"{filer.cik:010}-{year % 100}-{quarter:06}"
        form = "10-K" if quarter == 4 else "10-Q"
        page, days = by_class(filer, year, quarter), 50 if quarter == 4 else 30
        edgar.file(form, str(filer.end(year, quarter)), page, days=days, accession=accession)
    close = world.stocks["ACME"].closes.iloc[-1]
    assert value("ACME", "eps", "FY2024") == 5.25
    assert value("ACME", "pe") == close / 5.5
    assert value("ACME", "market cap") == close * SHARES
    assert Assistant().ask("/filing ACME FY2024 eps").figures[0].value == 5.25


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
