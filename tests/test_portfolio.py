from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sql_market_agent import Assistant
from sql_market_agent.finance.portfolio import growth, return_contributions, risk_shares, tail_losses
from sql_market_agent.settings import read_settings
from tests.scripted import call
from tests.test_uploads import ask, workbook
from tests.world import TODAY, Stock, walk

EXAMPLES = Path(__file__).parent.parent / "data" / "holdings"


@pytest.fixture
def close(world):
    """A close as it traded."""
    return lambda symbol, day=TODAY: float(world.stocks[symbol].closes[: str(day)].iloc[-1])


def adjusted(world, *symbols):
    return pd.DataFrame({symbol: world.stocks[symbol].shown_on(TODAY)["adj_close"] for symbol in symbols})


def figure(answer, words):
    return next(one.value for one in answer.figures if words in one.label)


def table(answer, words):
    return next(one for one in answer.tables if words in one.title).to_frame().set_index("Holding")


def test_return_and_risk_agree_with_a_plain_calculation(assistant, world):
    answer = assistant.ask("/portfolio ACME 50% BOLT 40% cash 10% 2024 return risk sectors contributions stress")
    daily = adjusted(world, "ACME", "BOLT", "SPY")["2023-12-29":"2024-12-31"].pct_change().dropna()
    mine = 0.5 * daily["ACME"] + 0.4 * daily["BOLT"]
    index, worst = (1 + mine).cumprod(), mine.sort_values()
    expected = {
        "Portfolio total return": index.iloc[-1] - 1,
        "SPY total return": (1 + daily["SPY"]).prod() - 1,
        "Portfolio annualised volatility": mine.std() * 252**0.5,
        "Portfolio maximum drawdown": (index / index.cummax().clip(lower=1) - 1).min(),
        "Portfolio beta": mine.cov(daily["SPY"]) / daily["SPY"].var(),
        "Portfolio one-day 95% VaR": -worst.iloc[13],  # 5% of 262 days is 13.1
        "Portfolio one-day 95% CVaR": -(worst.iloc[:13].sum() + 0.1 * worst.iloc[13]) / 13.1,
        "Technology": 0.9,
    }
    assert {words: figure(answer, words) for words in expected} == pytest.approx(expected)
    assert table(answer, "Each holding")["Contribution to return"].sum() == pytest.approx(index.iloc[-1] - 1)
    covid = adjusted(world, "ACME", "BOLT").loc[["2020-02-19", "2020-03-23"]].pct_change().iloc[1]
    assert figure(answer, "Covid") == pytest.approx(0.5 * covid["ACME"] + 0.4 * covid["BOLT"])


def test_other_weights_meet_their_definitions(assistant, world):
    answer = assistant.ask("/portfolio ACME BOLT CRUD optimize correlations 2024")
    daily = adjusted(world, "ACME", "BOLT", "CRUD")["2023-12-29":"2024-12-31"].pct_change().dropna()
    weights, covariance = table(answer, "Weights among"), daily.cov()
    least = np.linalg.solve(covariance, np.ones(3))
    assert weights["Minimum-variance"].tolist() == pytest.approx(least / least.sum(), abs=1e-3)
    risks = weights["Risk-parity"] * (covariance @ weights["Risk-parity"])
    assert (risks / risks.sum()).tolist() == pytest.approx([1 / 3] * 3, abs=1e-3)
    assert table(answer, "Correlation").to_numpy() == pytest.approx(daily.corr().to_numpy(), abs=1e-4)


@pytest.mark.parametrize(
    "weights",
    [
        ["ACME 60%", "CRUD 40%"],
        "60% acme, 40% crude brothers",
        "ACME=0.6 CRUD=0.4",
        {"ACME": 60, "CRUD": 40},
        "ACME $600 CRUD $400",
    ],
)
def test_weights_are_read_as_people_write_them(assistant, weights):
    answer = assistant.call("portfolio", weights=weights, metrics="concentration")
    assert table(answer, "Holdings")["Weight"].to_dict() == pytest.approx({"ACME": 0.6, "CRUD": 0.4})


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "Attach a holdings file"),
        ("ACME 60% CRUD 30%", "add up to 90.00%"),
        ("ACME 10 CRUD 20", "weights, shares or money"),
        ("ACME 60% CRUD", "one size"),
        ("ACME 60% CRUD 5 shares", "every holding a weight"),
        ("ACME metrics=luck", "not a portfolio metric"),
        ("ACME currency=beads", "not a currency"),
        ("lost.csv", "No file is attached"),
        ("NOPE 10 shares", "None of the holdings can be valued"),
    ],
)
def test_bad_requests_name_their_cause(assistant, words, cause):
    assert cause in assistant.ask(f"/portfolio {words}").error


def test_every_row_of_a_statement_is_accounted_for(assistant, close):
    price = close("ACME", "2025-03-14")
    heading = "Symbol,Description,Qty (Quantity),Price,Mkt Val (Market Value)"
    content = f"""Positions as of 03/14/2025\n\nFirst account\n{heading}
ACME,ACME ROBOTICS,10,${price},"${10 * price:,.2f}"
000000AA0,US TREASURY NOTE 4% DUE 2030,"2,000",$99.00,"$1,980.00"
ACME 06/20/2025 150.00 C,CALL ACME,-1,$2.00,($200.00)
Account Total,--,--,--,$1.00\n\nSecond account\n{heading}
ACME,ACME ROBOTICS,5,${price},"${5 * price:,.2f}"
GONE,GONE FISHING INC,3,$100.00,$300.00
SWEXX**,MONEY FUND,--,--,$500.00
CASH,25,1,$25.00
\nDate,Action,Symbol,Quantity,Amount\n01/15/2025,Buy,CRUD,99,-$900.00
"""
    answer = ask(assistant, "/portfolio", content)
    others = 1980 - 200 + 300 + 525
    today = 15 * close("ACME") + others
    assert [one.value for one in answer.figures[:2]] == pytest.approx([15 * price + others, today])
    shares = {"Cash,": 525, "Bonds": 1980, "Options": -200, "No price": 300}
    assert {words: figure(answer, words) * today for words in shares} == pytest.approx(shares)
    assert table(answer, "Holdings").loc["ACME", "File rows"] == "5, 12"
    assert figure(answer, "figures for return and risk") == pytest.approx((15 * close("ACME") + 525) / today)
    assert "own total is $1.00" in answer.text
    assert "transactions in row 18" in answer.text


def test_a_total_is_told_from_a_fund_called_total(assistant):
    content = "Holding,Value\nTotal Market Fund,100\nACME,200\nTotal equities,300\nCash,50\n,350\n"
    assert ask(assistant, "/portfolio value", content).figures[0].value == 350


@pytest.mark.parametrize(
    ("dated", "priced", "as_of", "shares"),
    [
        ("2024-03-28", 1, TODAY, 40),  # the 4-for-1 split came between
        ("2024-03-28", 1 / 4, TODAY, 10),  # the file's price shows that it already allows for it
        ("2024-03-28", 1, date(2024, 5, 1), 10),
        ("2024-09-30", 1, TODAY, 10),
        ("2024-09-30", 1, date(2024, 5, 1), 2.5),
    ],
)
def test_quantities_follow_splits_between_the_file_and_today(close, dated, priced, as_of, shares):
    content = f"Date,Symbol,Quantity,Price\n{dated},BOLT,10,{close('BOLT', dated) * priced:.2f}\n"
    answer = ask(Assistant(as_of=as_of), "/portfolio value", content)
    assert answer.figures[1].value == pytest.approx(shares * close("BOLT", as_of))


def test_an_undated_price_from_before_a_split_is_not_valued_until_it_is_dated(assistant, close):
    first = ask(assistant, "/portfolio value", f"Symbol,Shares,Price\nBOLT,10,{close('BOLT', '2024-06-07')}\n")
    assert "before the split of 2024-06-10" in first.text
    answer = assistant.call("portfolio", thread=first.thread, read_as="dated 2024-06-07", metrics="value")
    assert answer.figures[1].value == pytest.approx(40 * close("BOLT"))


@pytest.mark.parametrize(("as_of", "shares"), [(TODAY, 7), (date(2025, 2, 14), 5)])
def test_of_several_snapshots_the_latest_by_today_counts(close, as_of, shares):
    content = "date,symbol,quantity\n2025-01-31,ACME,5\n2025-02-28,ACME,7\n"
    assert ask(Assistant(as_of=as_of), "/portfolio value", content).figures[0].value == pytest.approx(
        shares * close("ACME", as_of)
    )


def test_dated_rows_that_may_be_purchases_are_asked_about(assistant, close):
    first = ask(assistant, "/portfolio", "date,symbol,quantity\n2024-01-17,BOLT,5\n2024-08-20,BOLT,7\n")
    assert "purchases" in first.error
    answer = assistant.call("portfolio", thread=first.thread, read_as="purchases", metrics="value")
    assert answer.figures[0].value == pytest.approx((5 * 4 + 7) * close("BOLT"))


@pytest.mark.parametrize(
    "content",
    [
        "Date,Action,Symbol,Quantity,Price\n2024-01-15,Buy,ACME,10,100\n",
        "Symbol,Type,Shares\nACME,Buy,10\nACME,Sell,4\n",
        "Trade Date,Ticker,Quantity,Price\n2024-01-15,ACME,10,100\n",
        "Date,Description,Symbol,Quantity,Value\n2024-01-15,You bought Acme,ACME,10,100\n",
        'Datum,Product,ISIN,Mutatie,,Saldo,\n19-12-2022,Acme,US0000000001,EUR,"1,50",EUR,"2,50"\n',
    ],
)
def test_transactions_are_never_taken_for_holdings(assistant, content):
    assert "list of transactions" in ask(assistant, "/portfolio", content).error


def test_other_currencies_convert_at_a_stated_rate(assistant, world, close):
    world.stocks["GBPUSD=X"] = Stock("GBP/USD", walk(9, first=125) / 100, kind="CURRENCY")
    content = "Symbol,Quantity,Currency\nACME,10,USD\nTEA,1000,GBX\nCash,200,GBP\n"
    answer = ask(assistant, "/portfolio value contributions 2024", content)
    rate = close("GBPUSD=X")
    assert answer.figures[0].value == pytest.approx(10 * close("ACME") + (10 * close("TEA.L") + 200) * rate)
    assert figure(answer, "USD per GBP") == pytest.approx(rate)
    dollars = [close("TEA.L", day) * close("GBPUSD=X", day) for day in ("2023-12-31", "2024-12-31")]
    assert table(answer, "Each holding").loc["TEA.L", "Own return"] == pytest.approx(dollars[1] / dollars[0] - 1)


def test_with_no_rate_currencies_are_never_added(assistant, close):
    answer = ask(assistant, "/portfolio value", "Symbol,Quantity,Currency\nACME,10,USD\nCash,200,GBP\n")
    assert figure(answer, "Portfolio value") == pytest.approx(10 * close("ACME"))
    assert "no rate from GBP to USD: Cash (£200.00)" in answer.text


@pytest.mark.parametrize("heading", ["Code,Units,Price (pence),Value (£)", "Symbol,Units,Price,Value"])
def test_pence_are_not_pounds(assistant, close, heading):
    pence = close("TEA.L")
    answer = ask(assistant, "/portfolio value", f"{heading}\nTEA.L,100,{pence},{pence}\n")
    assert [(one.value, one.unit) for one in answer.figures] == [(pytest.approx(pence), "GBP")] * 2


def test_a_foreign_ticker_is_not_priced_as_the_american_one(assistant, close):
    answer = ask(assistant, "/portfolio value", "Symbol,Quantity,Currency\nACME,10,USD\nCRUD,100,CAD\n")
    assert answer.figures[0].value == pytest.approx(10 * close("ACME"))
    assert "It is in CAD" in answer.text


@pytest.mark.parametrize(
    ("row", "said"),
    [("CRUD,2000,99,1980", "Bonds: "), ("CRUD,2,99,19800", "Options: "), ("CRUD,1,90000,90000", "far from")],
)
def test_what_only_shares_a_ticker_with_a_stock_keeps_its_written_value(assistant, row, said):
    answer = ask(assistant, "/portfolio value", f"Symbol,Quantity,Price,Value\n{row}\n")
    assert answer.figures[0].value == answer.figures[1].value
    assert said in answer.text


def test_worksheets_are_added_up_only_when_asked(assistant, close):
    content = workbook(Mine=[["Symbol", "Shares"], ["ACME", 1.234]], Yours=[["Symbol", "Shares"], ["ACME", 2]])
    first = ask(assistant, "/portfolio", content, "both.xlsx")
    assert "Mine and Yours" in first.error
    for reply, shares in (("sheet yours", 2), ("all sheets", 3.234)):
        answer = assistant.call("portfolio", thread=first.thread, read_as=reply, metrics="value")
        assert answer.figures[0].value == pytest.approx(shares * close("ACME"))


@pytest.mark.parametrize(
    ("weights", "said"), [("95% NEWC 5%", "Left out of return and risk"), ("50% NEWC 50%", "cover only 2024-03-15")]
)
def test_a_short_history_is_left_out_or_shortens_the_period(assistant, weights, said):
    assert said in assistant.ask(f"/portfolio ACME {weights} return since 2021").text


def test_a_failed_service_leaves_the_written_values_and_is_not_remembered(assistant, world, close):
    restore = world.fail(500, "chart")
    first = ask(assistant, "/portfolio value", "Symbol,Shares,Value\nACME,10,900\n")
    assert first.figures[-1].label.startswith("No price")
    restore()
    assert assistant.ask(first.question, thread=first.thread).figures[1].value == pytest.approx(10 * close("ACME"))


def test_a_model_cannot_send_a_files_words_out_as_holdings(assistant, model, world):
    model.play(call("portfolio", weights=["Hunter2secret 100%"]), "Done.")
    ask(assistant, "What do I hold?", "Symbol,Shares\nACME,1\n")
    assert not [request for request in world.asked("yahoo") if "hunter" in str(request).lower()]


@pytest.mark.parametrize("name", ["brokerage.csv", "weights.csv"])
def test_the_examples_run_on_the_sample(name):
    answer = Assistant(settings=read_settings(sample=True)).call("portfolio", file=EXAMPLES / name, metrics="all")
    assert len(answer.tables) == 7
    assert "No price" not in answer.text
    assert "own total" not in answer.text


@given(st.integers(0, 10_000), st.lists(st.floats(-0.3, 1), min_size=1, max_size=5))
def test_the_parts_add_up_to_the_whole(seed, some):
    weights = np.array([*some, 1 - sum(some)])
    returns = np.random.default_rng(seed).normal(0, 0.01, (50, len(weights)))
    assert return_contributions(returns, weights).sum() == pytest.approx(growth(returns, weights)[-1] - 1)
    covariance = np.cov(returns, rowvar=False)
    assert risk_shares(returns, weights) == pytest.approx(
        weights * (covariance @ weights) / (weights @ covariance @ weights)
    )


@pytest.mark.parametrize("days", [60, 61, 100, 251, 1259])
def test_tail_losses_agree_with_skfolio(days):
    from skfolio.measures import cvar, value_at_risk

    returns = np.random.default_rng(days).standard_t(4, days) / 100
    assert tail_losses(returns) == pytest.approx((value_at_risk(returns), cvar(returns)))
