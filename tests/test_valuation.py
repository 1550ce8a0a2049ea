import io
import shutil
import subprocess

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sql_market_agent import Assistant
from sql_market_agent.evidence import Answer, Figure, Stated
from sql_market_agent.exports import export
from sql_market_agent.finance.dcf import Dcf
from tests.reports import MILLION, SHARES, Filer
from tests.scripted import call
from tests.world import TODAY

REVENUE = 2_200 * MILLION  # the twelve months to March 2025
NET_DEBT = 610 * MILLION
MEMBERS = """Symbol,Security,GICS Sector,GICS Sub-Industry,CIK
ACME,Acme Robotics Inc.,Industrials,Robots,1001
BOLT,Bolt Motors Corp,Industrials,Engines,1002
CRUD,Crude Brothers Co,Industrials,Robots,1003
DUO.B,Duo Holdings Inc,Industrials,Robots,1004"""


def listed(world, symbol, price=100.0):
    """A company at a steady price, with the public float that confirms its share count."""
    stock = world.stocks[symbol]
    stock.closes, stock.splits = (stock.closes / stock.closes.iloc[-1] * 0.02 + 0.98) * price, {}
    stock.closes = stock.closes.clip(upper=price * 1.1).round(2)
    filer = Filer(stock.cik, stock.name).serve(world)
    filer.add("dei:EntityPublicFloat", price * SHARES, (2024, 2), (2024, 4))
    return filer


def each_period(filer, tag, part_of_revenue):
    filer.rows[tag, "USD"] = [
        row | {"val": round(row["val"] / 0.4 * part_of_revenue)}
        for row in filer.rows["NetCashProvidedByUsedInOperatingActivities", "USD"]
    ]


@pytest.fixture
def acme(world):
    world.serve(r"constituents\.csv", MEMBERS)
    days = pd.bdate_range("2024-01-01", TODAY)
    world.serve(r"fredgraph", "observation_date,DGS10\n" + "\n".join(f"{day.date()},4.00" for day in days))
    return listed(world, "ACME")


def by_hand(growth, margin, rate, terminal, years=5):
    growths = [growth] * years + [growth + (terminal - growth) * step / 4 for step in (1, 2, 3, 4)]
    revenue, value = REVENUE, 0
    for year, each in enumerate(growths, 1):
        revenue *= 1 + each
        value += revenue * margin / (1 + rate) ** year
    value += revenue * margin * (1 + terminal) / (rate - terminal) / (1 + rate) ** len(growths)
    return (value - NET_DEBT) / SHARES


def table(answer, title):
    return next(table for table in answer.tables if table.title.startswith(title))


def figure(answer, metric):
    return next(figure for figure in answer.figures if figure.metric == metric)


def test_with_no_contact_it_values_from_yahoo_or_names_the_cause(acme, world, monkeypatch):
    flows = {"TotalRevenue": 500, "OperatingCashFlow": 90, "CapitalExpenditure": -20, "CashAndCashEquivalents": 30}
    years = [("2023-12-31", 1), ("2024-12-31", 1.1)]
    quarters = [(day, 0.3) for day in ("2024-06-30", "2024-09-30", "2024-12-31", "2025-03-31")]

    def series(request):
        length, months, ends = (
            ("annual", "12M", years) if "annual" in request.query["type"] else ("quarterly", "3M", quarters)
        )
        point = {"periodType": months, "currencyCode": "USD"}
        result = [
            {
                "meta": {"type": [length + field]},
                length + field: [
                    point | {"asOfDate": end, "reportedValue": {"raw": value * part * MILLION}} for end, part in ends
                ],
            }
            for field, value in flows.items()
        ]
        return {"timeseries": {"result": result}}

    world.serve("fundamentals-timeseries", series)
    monkeypatch.delenv("MARKET_AGENT_CONTACT")
    answer = Assistant(as_of="2025-06-30").ask("/valuation ACME")
    assert table(answer, "Assumptions").rows[0][1].value == 0.1
    assert "MARKET_AGENT_CONTACT" in answer.text
    flows = {"CashAndCashEquivalents": 30, "BasicAverageShares": 100}
    assert "MARKET_AGENT_CONTACT" in Assistant().ask("/valuation BOLT").error


def test_a_value_that_may_miss_securities_says_so(acme, assistant):
    acme.add("ShortTermInvestments", 200 * MILLION, (2024, 1), (2024, 1))
    text = assistant.ask("/valuation ACME").text
    assert "Cash and investments are incomplete" in text
    assert "Enterprise value may be too high for ACME" in text


def test_the_value_is_that_of_the_stated_assumptions(acme, assistant):
    answer = assistant.ask("/valuation ACME growth=8% margin=20% discount_rate=9% terminal_growth=2% years=7")
    assert answer.figures[0].value == pytest.approx(by_hand(0.08, 0.2, 0.09, 0.02, 7))
    assert [row[1].source.by for row in table(answer, "Assumptions").rows] == ["user"] * 4
    implied = figure(answer, "dcf_implied_growth").value
    assert by_hand(implied, 0.2, 0.09, 0.02, 7) == pytest.approx(100, rel=1e-4)
    growths, lowest_rate, *_ = table(answer, "Value by discount rate and revenue").values()
    assert (lowest_rate[0], growths[-1]) == (0.07, 0.14)
    assert lowest_rate[-1] == pytest.approx(by_hand(0.14, 0.2, 0.07, 0.02, 7))


def test_defaults_come_from_its_history_and_are_labelled_as_assumptions(acme, assistant):
    each_period(acme, "ShareBasedCompensation", 0.05)
    each_period(acme, "InterestExpense", 0.1)
    answer = assistant.ask("/valuation ACME")
    growth, margin, rate, terminal = (row[1] for row in table(answer, "Assumptions").rows)
    assert {each.source.by for each in (growth, margin, rate, terminal)} == {"assumption"}
    assert margin.value == 0.329  # 40% - 10% of capex - 5% of stock pay + 10% of interest after tax
    assert 0.2 < growth.value <= 0.25
    assert "10-year yield" in rate.source.words
    assert answer.figures[0].value == pytest.approx(by_hand(growth.value, 0.329, rate.value, terminal.value))


def test_twelve_months_that_lack_a_yearly_cost_do_not_set_the_margin(acme, assistant):
    each_period(acme, "ShareBasedCompensation", 0.05)
    rows = acme.rows["ShareBasedCompensation", "USD"]
    rows[:] = [row for row in rows if row["end"].endswith("12-31")]
    history = table(assistant.ask("/valuation ACME"), "Unlevered cash flow")
    assert history.values()[-1][1:] == [pytest.approx(0.25)] * (len(history.columns) - 1)


def test_without_the_yield_the_rate_is_a_round_figure_and_says_so(acme, assistant, world):
    world.fail(404, "fredgraph")
    assert "could not be had" in table(assistant.ask("/valuation ACME"), "Assumptions").rows[2][2]


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_the_workbook_is_a_live_model(acme, assistant, tmp_path):
    book = openpyxl.load_workbook(io.BytesIO(export([assistant.ask("/valuation ACME")], "xlsx")))
    changes = {"ACME assumed revenue growth": 0.06, "ACME assumed discount rate": 0.11}
    for label, value, *_ in book["Inputs"].iter_rows():
        if label.value in changes:
            value.value = changes.pop(label.value)
    assert not changes
    book.save(tmp_path / "changed.xlsx")
    command = ["soffice", f"-env:UserInstallation={tmp_path.as_uri()}/profile", "--headless", "--convert-to", "xlsx"]
    subprocess.run([*command, "--outdir", "out", "changed.xlsx"], check=True, capture_output=True)
    worked = openpyxl.load_workbook(tmp_path / "out" / "changed.xlsx", data_only=True)

    asked = assistant.ask("/valuation ACME growth=6% discount_rate=11%")
    sheets = {sheet["A1"].value: sheet for sheet in worked}
    for title in ("Forecast", "From cash flow to value", "Value by discount rate and revenue growth"):
        expected = table(asked, title).values()
        rows = list(sheets[title].iter_rows(values_only=True))[-len(expected) :]
        assert [list(row) for row in rows] == [pytest.approx(row) for row in expected]


def test_a_bank_gets_the_reason_and_a_banks_multiples(acme, assistant):
    acme.retag("AssetsCurrent", "Deposits")
    answer = assistant.ask("/valuation ACME")
    assert "No DCF is given for ACME: it is a bank" in answer.text
    assert "price to book" in answer.text
    assert not any(each.metric.startswith("dcf") for each in answer.figures)


def test_an_insurer_is_known_by_its_premiums_or_its_industry(acme, assistant, world):
    each_period(acme, "PremiumsEarnedNet", 0.8)
    listed(world, "BOLT")
    world.serve(r"constituents\.csv", MEMBERS.replace("Engines", "Reinsurance"))
    assert all("it is an insurer" in assistant.ask(f"/valuation {symbol}").text for symbol in ("ACME", "BOLT"))


def test_negative_cash_flow_needs_a_margin_from_the_user(acme, assistant):
    each_period(acme, "ShareBasedCompensation", 0.35)
    assert "No DCF is given" in assistant.ask("/valuation ACME").text
    answer = assistant.ask("/valuation ACME margin=10%")
    assert answer.figures[0].metric == "dcf_value_per_share"
    assert "far from the latest" in answer.text


def test_a_company_with_no_revenue_has_none_to_project(acme, assistant):
    acme.drop("Revenues")
    assert "reports no revenue for TTM" in assistant.ask("/valuation ACME margin=10% growth=5%").text


def test_debt_above_the_value_leaves_no_value_per_share(acme, assistant):
    answer = assistant.ask("/valuation ACME margin=0.2% growth=0%")
    assert "leaves nothing for the shares" in answer.text
    assert "a share" not in answer.text


def test_a_share_in_another_currency_is_not_set_against_the_value(acme, assistant, world):
    world.stocks["ACME"].currency = "EUR"
    answer = assistant.ask("/valuation ACME")
    assert answer.figures[0].metric == "dcf_equity_value"
    assert "trade in EUR" in answer.text


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("ACME discount_rate=3% terminal_growth=3%", "would be infinite"),
        ("ACME growth=8", "as a percentage"),
        ("ACME growth=fast", "as a percentage"),
        ("ACME growth=900%", "from -50% to 100%"),
        ("ACME wacc=9%", "is not an assumption"),
        ("ACME years=400", "from 1 to 15"),
        ("", "Try /valuation"),
    ],
)
def test_bad_assumptions_get_one_sentence(acme, assistant, words, said):
    assert said in assistant.ask(f"/valuation {words}").error


def test_a_case_with_no_finite_value_is_blank(acme, assistant):
    answer = assistant.ask("/valuation ACME discount_rate=5% terminal_growth=3%")
    assert table(answer, "Value by discount rate and revenue").values()[1][1:] == [None] * 5


def test_peers_are_those_of_its_sub_industry_or_those_named(acme, assistant, world):
    for symbol, price in (("BOLT", 500), ("CRUD", 50), ("DUO-B", 70)):
        listed(world, symbol, price)
    answer = assistant.ask("/valuation ACME")
    peers = table(answer, "Beside its peers")
    assert [column.name for column in peers.columns[1:]] == ["ACME", "Peer median", "CRUD", "DUO-B"]
    assert "GICS sub-industry, Robots" in answer.text
    assert next(row for row in peers.values() if row[0] == "P/E")[2] == pytest.approx(60 / 5.5, rel=0.01)
    named = assistant.ask("/valuation ACME peers=BOLT,NEWC")
    assert [column.name for column in table(named, "Beside its peers").columns[1:]] == ["ACME", "BOLT"]
    assert "NEWC" in named.text


def test_the_longest_model_is_small_enough_to_store_and_read_back(acme, assistant):
    stored = assistant.ask("/valuation ACME years=15").model_dump_json()
    assert len(stored) < 6_000_000
    assert Answer.model_validate_json(stored).figures[0].metric == "dcf_value_per_share"


def test_an_assumption_that_a_model_made_up_supports_nothing(acme, model, assistant):
    model.play(call("valuation", company="ACME", growth="17.3%"), "")
    assert assistant.ask("What is ACME worth?").unverified
    model.play(call("valuation", company="ACME", growth="17.3%"), "")
    assert not assistant.ask("What is ACME worth if it grows 17.3% a year?").unverified


@given(st.floats(-0.3, 0.6), st.floats(0.01, 0.6), st.floats(0.05, 0.2), st.floats(-0.02, 0.045), st.integers(1, 15))
def test_the_steps_and_the_single_formula_agree(growth, margin, rate, terminal, years):
    def stated(value):
        return Figure(label=str(value), value=value, source=Stated(by="user", words=""))

    dcf = Dcf(*map(stated, (REVENUE, NET_DEBT, SHARES, growth, margin, rate, terminal)), years)
    expected = pytest.approx(by_hand(growth, margin, rate, terminal, years), abs=1e-6)
    assert dcf.value.value == expected
    assert dcf.value_if().value == expected
