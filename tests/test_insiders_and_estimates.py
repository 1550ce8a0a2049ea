"""Insiders' trades from Form 4, and analysts' estimates."""

from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sql_market_agent import Assistant
from sql_market_agent.errors import NoDataError
from sql_market_agent.sources.insider_forms import read_trades
from sql_market_agent.sources.sec_filings import Filing
from tests.dockets import Docket, serve_estimates, trade


@pytest.fixture
def docket(world):
    docket = Docket(world)
    docket.form4("2025-06-02", trade("M", 900, 2), trade("S", 100, 50.5), trade("S", 200, 51), trade("F", 40, 50))
    docket.form4("2025-05-05", trade("P", 1000, 40), owner="Roe Sam")
    return docket


def totals(answer):
    return [figure.value for figure in answer.figures]


def test_only_purchases_and_sales_are_totalled_and_each_number_opens_its_form(assistant, docket, world, database):
    answer = assistant.ask("/insiders acme")
    assert totals(answer) == [100 * 50.5 + 200 * 51, 40_000]
    day, who, kind, shares, _, value, _ = answer.tables[0].rows[1]
    assert (day, who, kind, value.value) == ("2025-06-02", "Doe Jane (CEO, Director)", "Sale", 5050)
    assert shares.source.url.endswith("xslF345X05/form4.xml")
    assert totals(assistant.ask("/insiders ACME May 2025")) == [40_000]
    assert len(world.asked("form4.xml")) == 2


def test_a_past_day_sees_only_what_had_been_filed(docket):
    answer = Assistant("2025-06-01").call("insiders", company="ACME")
    assert totals(answer) == [40_000]
    assert "reported no priced sales" in answer.text


def test_no_trade_counts_twice_or_in_another_currency_or_company(assistant, docket):
    docket.form4("2025-06-03", trade("S", 7, 1000), issuer=4242)
    docket.form4("2025-06-04", trade("S", 100, 50.5), form="4/A")
    docket.form4("2025-06-05", trade("S", 10, 70), footnote="The price is in Canadian dollars.")
    docket.form4("2025-05-05", trade("P", 1000, 40, ownership="I"), owner="Roe's partner")
    docket.form4("2025-05-06", trade("P", 10, 40), owner="One director")
    docket.form4("2025-05-06", trade("P", 10, 40), owner="Another director")
    answer = assistant.call("insiders", company="ACME")
    assert totals(answer) == [15_250, 40_800]
    for reason in ("in amendments", "also reported by another holder", "with no price in dollars"):
        assert f"leave out 1 trade {reason}" in answer.text


def test_a_form_that_cannot_be_read_withholds_the_totals(assistant, docket, world):
    docket.form4("2025-06-03", trade("S", "many", 10))
    answer = assistant.call("insiders", company="ACME")
    assert "1 of the 3 Form 4s" in answer.text
    assert (answer.figures, len(answer.tables[0].rows)) == ([], 5)
    world.fail(429, "form4.xml")
    assert "limiting our requests" in assistant.call("insiders", company="ACME").error


@pytest.mark.parametrize(
    ("words", "cause"), [("ACME 2021", "no Form 4"), ("ACME BOLT", "one company"), ("SPY", "not on the SEC's list")]
)
def test_insiders_says_why_it_has_nothing(assistant, docket, words, cause):
    assert cause in assistant.ask(f"/insiders {words}").error


@given(st.text("0123456789.,-eENaInf ", max_size=8))
def test_a_share_count_is_read_exactly_or_refused(written):
    form = f"<a><issuer><issuerCik>1</issuerCik></issuer><nonDerivativeTable>{trade('S', written, 1)}"
    content = f"{form}</nonDerivativeTable></a>".replace("DAY", "2025-01-02").encode()
    try:
        (found,) = read_trades(Filing(1, "1", "4", date(2025, 1, 3)), content)
    except NoDataError:
        return
    assert 0 <= found.shares == float(written) < 1e15


def test_estimates_keep_each_currency_and_skip_periods_that_nobody_covers(world):
    serve_estimates(world, quoted_in="GBp")
    answer = Assistant().ask("/estimates acme")
    assert f"next reports earnings on {date.today() + timedelta(20)}" in answer.text
    assert [(figure.value, figure.unit) for figure in answer.figures] == [(1.5, "USD"), (2e9, "EUR"), (4.4, "GBP")]
    expected, past, ratings = (table.values() for table in answer.tables)
    assert len(expected) == 4
    assert past == [["2025-03-31", -0.5, -0.4, pytest.approx(0.2)]]
    assert ratings == [[0, 7, 0, 2, 0]]


@pytest.mark.parametrize(("days", "said"), [((5, 9), "has not confirmed"), ((-3,), "no coming"), ((), "no earnings")])
def test_an_earnings_day_is_called_next_only_if_it_is_confirmed_and_still_to_come(world, days, said):
    serve_estimates(world, days, eps_in=None)
    answer = Assistant().call("estimates", company="ACME")
    assert said in answer.text
    assert answer.figures[0].unit == "EUR"  # the EPS has no currency, so it is left out


def test_a_quarter_that_exceeds_its_year_is_left_out(world):
    serve_estimates(world, year=1e8)
    answer = Assistant().call("estimates", company="ACME")
    assert "revenue in the quarter to 2031-03-31 is left out" in answer.text
    assert 2e9 not in [figure.value for figure in answer.tables[0].figures()]


def test_estimates_are_withheld_on_a_past_day_and_absent_for_a_fund(assistant, world):
    serve_estimates(world)
    assert "withheld" in assistant.call("estimates", company="ACME").error
    assert not world.asked("quoteSummary")
    assert "no earnings date or estimates" in Assistant().call("estimates", company="SPY").error
