"""The financials tool on the SEC's company facts: periods, restatements, formulas and what it refuses."""

from datetime import date

import pytest

from sql_market_agent import Assistant
from tests.reports import MILLION, Filer

OCF = "NetCashProvidedByUsedInOperatingActivities"
DIVIDEND = "CommonStockDividendsPerShareDeclared"
CAPEX = "PaymentsToAcquirePropertyPlantAndEquipment"


@pytest.fixture
def acme(world):
    return Filer(1001, "ACME ROBOTICS INC").serve(world)


def ask(assistant, metric, period=None, company="ACME", **args):
    return assistant.call("financials", companies=[company], metrics=[metric], period=period, **args)


def millions(answer):
    assert not answer.error
    return pytest.approx(answer.figures[0].value / MILLION)


def test_free_cash_flow_opens_its_two_facts_in_the_filing(assistant, acme, database):
    answer = ask(assistant, "fcf", "FY2024")
    flow, cash, capex = answer.figures
    assert [figure.value / MILLION for figure in answer.figures] == [630, 840, 210]
    assert (flow.company, flow.metric, flow.period, flow.unit) == ("ACME", "free_cash_flow", "FY2024", "USD")
    assert flow.source.expression == "operating_cash_flow - capex"
    assert (capex.source.tag, capex.source.form, capex.source.filed) == (f"us-gaap:{CAPEX}", "10-K", date(2025, 2, 19))
    assert cash.source.url.startswith("https://www.sec.gov/Archives/edgar/data/1001/000000100124000004/")
    assert answer.results[0].reading == "Acme Robotics Inc. (ACME) · free cash flow · FY2024, to 2024-12-31"


def test_each_kind_of_period(assistant, acme):
    revenue = {"2022": 1300, "Q2 FY2023": 420, "Q4 2023": 440, "H2 2023": 870, "TTM": 2200, None: 2200}
    for period, expected in revenue.items():
        assert millions(ask(assistant, "revenue", period)) == expected, period
    quarter = ask(assistant, "operating cash flow", "Q3 2023")
    assert millions(quarter) == 430 * 0.4
    assert "derived" in quarter.text
    assert ask(assistant, "total assets").figures[0].period == "Q1 FY2025"


def test_formulas_and_their_everyday_wordings(assistant, acme):
    expected = {
        "net margin": 0.25,
        "top line growth": 1700 / 1300 - 1,
        "roe": 425 / (6 * (340 + 440) / 2),
        "dpo": 365 * 0.3 * 390 / (1020 + 50),
        "365 * average accounts payable / (COGS + change in inventory)": 365 * 0.3 * 390 / (1020 + 50),
        "3-year average of capex as % of revenue": 0.1,
        "2-year revenue CAGR": (1700 / 900) ** 0.5 - 1,
        "unadjusted EBITDA less capex": 1700 * 0.25 * MILLION,
        "retention ratio": 0.8,
        "total liabilities": 4 * 440 * MILLION,
        "Burn = -fcf": -510 * MILLION,
        "revenue - prior(revenue, 2)": 800 * MILLION,
    }
    for metric, value in expected.items():
        assert ask(assistant, metric, "FY2023").figures[0].value == pytest.approx(value), metric
    assert ask(assistant, "revenue cagr", "2020-2023").figures[0].value == pytest.approx((1700 / 500) ** (1 / 3) - 1)


def test_bad_requests_get_one_plain_reason(assistant, acme):
    for metric, period, reason in [
        ("widgets", "2023", "not a metric that I know"),
        ("revenue + eps", "2023", "different units"),
        ("__import__('os')", "2023", "no function"),
        ("avg(avg(revenue, 30), 30)", "2023", "over 500 values"),
        ("revenue / 0", "2023", "n/m"),
        ("revenue", "whenever", "not a fiscal period"),
        ("revenue", "FY2031", "years run from FY2019 to FY2024"),
        ("goodwill", "2023", "goodwill is not reported for FY2023"),
        ("eps", "Q4 2023", "own share count"),
    ]:
        answer = ask(assistant, metric, period)
        assert reason in answer.error
        assert not answer.figures


def test_a_missing_item_is_never_zero_and_the_rest_is_still_given(assistant, acme):
    acme.drop(CAPEX)
    answer = assistant.ask("/financials ACME fcf, revenue 2023")
    assert [figure.metric for figure in answer.figures] == ["revenue"]
    assert "capex is not reported for FY2023" in answer.text


def test_a_banks_free_cash_flow_is_not_meaningful_and_its_fees_are_not_its_revenue(assistant, acme):
    acme.retag("AssetsCurrent", "Deposits")
    acme.retag("Revenues", "InterestIncomeExpenseNet")
    acme.retag("CostOfRevenue", "NoninterestIncome")
    acme.retag("OperatingIncomeLoss", "RevenueFromContractWithCustomerExcludingAssessedTax")
    assert "not meaningful for a bank" in ask(assistant, "fcf", "2023").error
    assert millions(ask(assistant, "revenue", "2023")) == 1700 * 1.6


def test_the_latest_version_is_given_with_the_first_beside_it(assistant, acme):
    acme.restate("NetIncomeLoss", 0.8, 2022, since=(2023, 4))
    acme.add("NetIncomeLoss", 1, (2022, 1, 4), (2025, 1), form="DEF 14A")
    answer = ask(assistant, "net income", "2022")
    assert [figure.value / MILLION for figure in answer.figures] == [260, 325]
    assert millions(ask(assistant, "net income", "2022", first_reported=True)) == 325
    assert millions(ask(Assistant(as_of="2023-12-31"), "net income", "2022")) == 325


def test_growth_and_derived_quarters_keep_to_one_basis(assistant, acme):
    acme.restate("Revenues", 0.5, 2022, since=(2024, 4))
    acme.restate("Revenues", 0.5, 2023, since=(2024, 4))
    assert millions(ask(assistant, "revenue", "2022")) == 650
    growth, quarter = ask(assistant, "revenue growth", "2022"), ask(assistant, "revenue", "Q4 2022")
    assert growth.figures[0].value == pytest.approx(1300 / 900 - 1)
    assert millions(quarter) == 340
    assert "before a restatement" in growth.text
    assert "before a restatement" in quarter.text


def test_twelve_months_are_withheld_while_only_a_part_is_recast(assistant, acme):
    acme.restate("Revenues", 0.5, 2024, since=(2025, 1))
    assert "mixing restated and unrestated" in ask(assistant, "revenue", "TTM").error


def test_tags_are_chosen_for_each_period_and_the_total_wins(assistant, acme):
    contract = "RevenueFromContractWithCustomerExcludingAssessedTax"
    acme.add(contract, 1200 * MILLION, (2022, 1, 4), (2024, 4))
    acme.add(contract, 1200 * MILLION, (2022, 1, 4), (2025, 1))
    acme.add("SalesRevenueNet", 77 * MILLION, (2018, 1, 4), (2021, 4))
    assert millions(ask(assistant, "revenue", "2022")) == 1300
    assert millions(ask(assistant, "revenue", "2018")) == 77


def test_debt_is_not_taken_as_zero_when_interest_is_paid(assistant, acme):
    acme.drop("LongTermDebtNoncurrent")
    acme.add("InterestExpense", 9 * MILLION, (2023, 1, 4), (2023, 4))
    assert "total debt is not reported" in ask(assistant, "net debt", "2023").error
    assert millions(ask(assistant, "net debt", "2022")) == -340


def test_years_are_named_as_the_company_names_them(assistant, acme, world):
    ends = {(2022, 4): date(2023, 1, 28), (2023, 4): date(2024, 2, 3)}
    Filer(1003, "CRUDE", year_end=date(2020, 1, 31), ends=ends).serve(world)
    Filer(1004, "DUO", year_end=date(2019, 6, 30)).serve(world)
    answer = assistant.ask("/financials CRUD DUO-B revenue FY2023")
    assert [figure.end for figure in answer.figures] == [date(2024, 2, 3), date(2023, 6, 30)]
    assert "FY2023 had 53 weeks" in answer.text
    assert "end on different dates" in answer.text
    assert answer.charts[0].series[0].x == ("CRUD", "DUO-B")


def test_ifrs_values_keep_the_reporting_currency(assistant, world):
    filer = Filer(1003, "CRUDE", last=(0, 0)).serve(world)
    for tag in ("Revenue", "Assets"):
        filer.add(
            f"ifrs-full:{tag}",
            3000 * MILLION,
            (2023, 1, 4) if tag == "Revenue" else (2023, 4),
            (2023, 4),
            "TWD",
            "20-F",
        )
    filer.add("ifrs-full:Revenue", 100 * MILLION, (2023, 1, 4), (2023, 4), "USD", "20-F")
    figure = ask(assistant, "revenue", company="CRUD").figures[0]
    assert (figure.value, figure.unit) == (3000 * MILLION, "TWD")


def test_as_of_hides_later_reports_and_points_to_a_newer_release(acme, world):
    recent = {
        "accessionNumber": ["0000001001-24-000099"],
        "form": ["8-K"],
        "filingDate": ["2024-01-25"],
        "items": ["2.02"],
    }
    world.serve("submissions/CIK0000001001", {"name": "ACME", "filings": {"recent": recent}})
    then = Assistant(as_of="2024-02-01")
    assert "newer earnings release on 2024-01-25" in ask(then, "revenue", "FY2023").error
    answer = ask(then, "revenue", "last quarter")
    assert answer.figures[0].period == "Q3 FY2023"
    assert "newer earnings release" in answer.text


def test_a_whole_statement_is_a_table_with_a_few_stated_lines(assistant, acme):
    answer = assistant.ask("/financials acme income statement last 2 years")
    [table] = answer.tables
    assert [column.name for column in table.columns] == ["Metric", "FY2023", "FY2024"]
    assert ["Gross profit", 680 * MILLION, 840 * MILLION] in table.values()
    assert [figure.metric for figure in answer.figures] == ["revenue", "operating_income", "net_income", "eps_diluted"]


def test_delisted_and_renamed_companies_are_found_by_name(assistant, acme, world, database):
    names = "GONE FLOORS, INC.:0000002001:\nOLD ANVIL CO:0000001001:\nTWIN A:0000002002:\nTWIN B:0000002003:\n"
    world.serve("cik-lookup-data", names)
    Filer(2001, "Gone Floors, Inc.", last=(2022, 4)).serve(world)
    assert millions(assistant.ask("/financials Gone Floors revenue 2022")) == 1300
    assert ask(assistant, "revenue", "2022", "Old Anvil").figures[0].company == "ACME"
    assert "not listed" in ask(assistant, "pe", "2022", "CIK 2001").error
    assert "Give its CIK" in ask(assistant, "revenue", "2022", "twin").error


def test_the_secs_own_cik_wins_over_another_lists(assistant, acme, world):
    world.serve("constituents", "Symbol,Security,CIK\nACME,Acme Robotics,9009")
    assert millions(ask(assistant, "revenue", "2022")) == 1300


def test_a_failing_sec_is_not_missing_data_and_stored_facts_are_kept(assistant, acme, world):
    restore = world.fail(503, "companyfacts")
    assert "The SEC failed (HTTP 503)" in ask(assistant, "revenue", "2022").error
    restore()
    assert millions(ask(assistant, "revenue", "2022")) == 1300
    world.serve("companyfacts", {"facts": []})
    assert "Statements not loaded: ACME" in assistant.ask("/sync ACME financials").text
    assert millions(ask(assistant, "revenue", "2023")) == 1700


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ({"LongTermDebtCurrent": 70, "ShortTermBorrowings": 70}, 1150),  # one amount, tagged twice
        ({"LongTermDebtCurrent": 70, "CommercialPaper": 70, "OtherShortTermBorrowings": 5}, 1225),
        ({"LongTermDebtCurrent": 70, "CommercialPaper": 30, "ShortTermBorrowings": 100}, 1180),  # a line and its parts
        ({"CommercialPaper": 60, "OtherShortTermBorrowings": 60}, 1140),
        ({"ShortTermBorrowings": 20, "DebtLongtermAndShorttermCombinedAmount": 1080}, 1100),
        ({"NotesPayableCurrent": 90}, 1170),
        ({"LongTermDebtCurrent": 70, "ShortTermBorrowings": 20, "DebtLongtermAndShorttermCombinedAmount": 1150}, 1170),
        ({"LongTermDebtCurrent": 70, "DebtLongtermAndShorttermCombinedAmount": 1400}, 1400),
    ],
)
def test_total_debt_counts_each_borrowing_once(assistant, acme, tags, expected):
    for tag, value in tags.items():
        acme.add(tag, value * MILLION, (2024, 4), (2024, 4))
    assert millions(ask(assistant, "total debt", "FY2024")) == expected  # 1,080 of it is long-term


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ({"SeniorNotes": 1500, "SecuredDebt": 200, "UnsecuredDebt": 100, "LineOfCredit": 50}, 1850),
        ({"SeniorNotes": 1600, "UnsecuredDebt": 1650, "LineOfCredit": 50}, 1650),  # a line and its parts
        ({"SeniorNotes": 1500, "UnsecuredDebt": 1700, "LineOfCredit": 50}, None),  # more than the liabilities
        ({"SecuredDebt": 200, "LineOfCredit": 50}, None),  # its notes are under a tag of its own
        ({"SeniorNotes": 1800}, None),
    ],
)
def test_debt_with_no_total_is_summed_by_kind_only_if_it_accounts_for_the_liabilities(assistant, acme, tags, expected):
    acme.drop("LongTermDebtNoncurrent")
    for tag, value in tags.items():
        acme.add(tag, value * MILLION, (2024, 4), (2024, 4))
    figures = ask(assistant, "total debt", "FY2024").figures  # liabilities are 2,160
    assert (figures[0].value / MILLION if figures else None) == expected


@pytest.mark.parametrize(
    ("depreciation", "amortization", "expected"), [(65, 40, 105), (100, 40, 145), (0, 300, 405), (0, 40, 105)]
)
def test_amortization_on_a_line_of_its_own_is_added_to_d_and_a(assistant, acme, depreciation, amortization, expected):
    acme.add("Depreciation", depreciation * MILLION, (2024, 1, 4), (2024, 4))
    acme.add("AmortizationOfIntangibleAssets", amortization * MILLION, (2024, 1, 4), (2024, 4))
    assert millions(ask(assistant, "d&a", "FY2024")) == expected  # its line has 105
    assert bool(ask(assistant, "d&a", "Q1 FY2025").error) == (expected != 105)


@pytest.mark.parametrize(("intangibles", "expected"), [(900, None), (10, 85)])
def test_d_and_a_that_leaves_out_untagged_amortization_is_not_given(assistant, acme, intangibles, expected):
    acme.add("Depreciation", 100 * MILLION, (2024, 1, 4), (2024, 4))
    acme.add("AmortizationOfIntangibleAssets", 40 * MILLION, (2024, 1, 4), (2024, 4))
    acme.add("Depreciation", 80 * MILLION, (2023, 1, 4), (2023, 4))
    acme.add("FiniteLivedIntangibleAssetsNet", intangibles * MILLION, (2023, 4), (2023, 4))
    answer = ask(assistant, "d&a", "FY2023")
    assert millions(answer) == expected if expected else "leaves out amortization" in answer.error


def balances(filer, year, **tags):
    for tag, value in tags.items():
        filer.add(tag, value * MILLION, (year, 4), (year, 4))


# Current assets are 2,160 at the end of 2024, of which cash is 540 and inventory 270. That leaves 1,350.
@pytest.mark.parametrize(
    ("tags", "expected", "is_doubted"),
    [
        ({"OtherAssetsCurrent": 1350}, 540, False),
        ({"OtherAssetsCurrent": 1350, "MarketableSecurities": 300}, 540, False),
        ({"OtherAssetsCurrent": 1050, "MarketableSecurities": 300}, 840, False),
        ({"OtherAssetsCurrent": 1000, "PrepaidTaxes": 50, "MarketableSecurities": 300}, 840, False),
        ({"OtherAssetsCurrent": 850, "DebtSecuritiesCurrent": 200, "EquitySecuritiesFvNi": 300}, 1040, False),
        (
            {"OtherAssetsCurrent": 850, "CashCashEquivalentsAndShortTermInvestments": 740, "MarketableSecurities": 300},
            1040,
            False,
        ),
        ({"OtherAssetsCurrent": 900, "ifrs-full:CurrentFinancialAssetsAtAmortisedCost": 300}, 840, False),
        ({"OtherAssetsCurrent": 900, "MarketableSecurities": 300}, 540, True),
        ({"OtherAssetsCurrent": 900}, 540, True),
    ],
)
def test_securities_count_as_cash_where_current_assets_show_them(assistant, acme, tags, expected, is_doubted):
    balances(acme, 2024, **tags)
    assert millions(ask(assistant, "total cash", "FY2024")) == expected
    debt = ask(assistant, "net debt", "FY2024")
    assert (millions(debt), "incomplete" in debt.text) == (1080 - expected, is_doubted)


def test_a_loose_tag_that_has_stood_for_short_term_investments_still_does(assistant, acme):
    balances(acme, 2022, ShortTermInvestments=200, Investments=205)
    balances(acme, 2024, Investments=300)
    assert millions(ask(assistant, "short-term investments", "FY2024")) == 300


def test_cash_without_the_investments_of_a_year_earlier_is_incomplete(assistant, acme):
    balances(acme, 2023, ShortTermInvestments=200)
    assert "are incomplete for FY2024" in ask(assistant, "total cash", "FY2024").text
    screened = assistant.call("sql", query="SELECT cash_and_investments FROM financials WHERE fiscal_year = 2024")
    assert not screened.error
    assert not screened.figures


def test_a_quarter_under_a_narrower_tag_is_derived_from_the_year_to_date(assistant, acme):
    for span, value in (((2024, 2, 2), 20), ((2024, 1, 2), 39)):
        acme.add("DepreciationAndAmortization", value * MILLION, span, (2024, 2))
    assert millions(ask(assistant, "d&a", "Q2 FY2024")) == 26


def test_a_quarterly_dividend_that_is_tagged_as_the_years_is_not_the_years(assistant, acme):
    for year, yearly in ((2023, 2), (2024, 0.5)):
        for quarter in (1, 2, 3):
            acme.add(DIVIDEND, 0.5, (year, quarter, quarter), (year, quarter), "USD/shares")
        acme.add(DIVIDEND, yearly, (year, 1, 4), (year, 4), "USD/shares")
    assert ask(assistant, "dps", "Q4 FY2023").figures[0].value == 0.5
    assert ask(assistant, "dps", "FY2024").figures == []


def test_shares_that_every_report_tagged_in_thousands_are_not_given(assistant, acme):
    for row in acme.rows["WeightedAverageNumberOfSharesOutstandingBasic", "shares"]:
        row["val"] /= 1000
    assert ask(assistant, "basic shares", "FY2023").figures == []


def test_other_depreciation_is_not_the_whole(assistant, acme):
    acme.retag("DepreciationDepletionAndAmortization", "OtherDepreciationAndAmortization")
    acme.add("Depreciation", 700 * MILLION, (2024, 1, 4), (2024, 4))
    acme.add("Depreciation", 70 * MILLION, (2023, 1, 4), (2023, 4))
    assert millions(ask(assistant, "d&a", "FY2024")) == 700
    assert millions(ask(assistant, "d&a", "FY2023")) == 85


def test_an_insurers_gross_profit_is_after_its_claims(assistant, acme):
    acme.add("PolicyholderBenefitsAndClaimsIncurredNet", 600 * MILLION, (2024, 1, 4), (2024, 4))
    assert millions(ask(assistant, "gross profit", "FY2024")) == 2100 - 1260 - 600


def test_long_term_debt_is_never_negative(assistant, acme):
    acme.drop("LongTermDebtNoncurrent")
    acme.add("LongTermDebt", 0, (2024, 4), (2024, 4))
    acme.add("LongTermDebtCurrent", 70 * MILLION, (2024, 4), (2024, 4))
    assert millions(ask(assistant, "total debt", "FY2024")) == 70


def test_total_debt_says_what_it_leaves_out(assistant, acme):
    assert "left out of total debt: current debt" in ask(assistant, "debt to equity", "FY2024").text


def test_short_term_investments_are_the_whole_line(assistant, acme):
    acme.add("OtherShortTermInvestments", 400 * MILLION, (2024, 4), (2024, 4))
    acme.add("AvailableForSaleSecuritiesDebtSecuritiesCurrent", 250 * MILLION, (2024, 4), (2024, 4))
    acme.add("OtherShortTermInvestments", 9 * MILLION, (2023, 4), (2023, 4))
    acme.add("DebtSecuritiesAvailableForSaleExcludingAccruedInterestCurrent", 300 * MILLION, (2023, 4), (2023, 4))
    assert millions(ask(assistant, "total cash", "FY2024")) == 540 + 400
    assert millions(ask(assistant, "total cash", "FY2023")) == 440 + 300


def test_sql_loads_the_statements_it_names_and_says_whose_it_saw(assistant, acme, world, database):
    def sql(where):
        return assistant.call("sql", query=f"SELECT revenue FROM financials WHERE fiscal_year = 2023 {where}")

    assistant.call("sync", companies=["ACME", "BOLT", "NEWC"])
    assert "No statements are stored" in sql("").error
    [figure] = sql("AND symbol = 'ACME'").figures
    assert (figure.value, figure.unit) == (1700 * MILLION, "USD")
    assert "covers the statements of 1 filer stored today" in sql("").text

    abroad = Filer(1002, "BOLT MOTORS CORP").serve(world)
    abroad.rows = {(tag, unit.replace("USD", "EUR")): rows for (tag, unit), rows in abroad.rows.items()}
    assert sql("AND symbol = 'BOLT'").figures[0].unit == "EUR"
    assert "own currency, and these have EUR and USD" in sql("").text


def test_sql_sees_the_statements_as_they_were_known(assistant, acme, world, database):
    acme.restate("Revenues", 0.5, 2022, since=(2024, 4))
    assert "statements of ACME" in assistant.ask("/sync ACME SPY financials").text

    def rows(as_of, query):
        return Assistant(as_of=as_of).call("sql", query=query).tables[0].values()

    year = "SELECT f.symbol, revenue FROM financials f JOIN yearly y ON y.symbol = f.symbol AND year = fiscal_year"
    assert rows(None, f"{year} WHERE year = 2022") == [["ACME", 650 * MILLION]]
    assert rows("2024-06-30", f"{year} WHERE year = 2022") == [["ACME", 1300 * MILLION]]
    assert rows("2024-02-01", "SELECT symbol, max(fiscal_year) FROM financials GROUP BY 1") == [["ACME", 2022]]
    assert rows("2024-06-30", "SELECT period_end, revenue FROM financials_ttm") == [["2024-03-31", 1800 * MILLION]]


def yahoo_series(request):
    ends = {"annual": ("12M", ["2023-03-31", "2024-03-31", "2025-03-31"]), "quarterly": ("3M", ["2024-06-30"])}
    values = {"TotalRevenue": 500, "OperatingCashFlow": 90, "CapitalExpenditure": -20}
    result = [
        {
            "meta": {"type": [length + field]},
            length + field: [
                {
                    "asOfDate": end,
                    "periodType": months,
                    "currencyCode": "GBP",
                    "reportedValue": {"raw": value * MILLION},
                }
                for end in days
            ],
        }
        for length, (months, days) in ends.items()
        for field, value in values.items()
        if length + field in request.query["type"].split(",")
    ]
    return {"timeseries": {"result": result}}


def test_yahoo_is_the_labelled_fallback(assistant, acme, world, monkeypatch):
    assert "No statements were found for SPY" in ask(assistant, "revenue", company="SPY").error
    world.serve("fundamentals-timeseries", yahoo_series)
    answer = ask(assistant, "fcf", "FY2024", "TEA.L")
    assert (millions(answer), answer.figures[0].unit) == (70, "GBP")
    assert answer.figures[1].source.provider == "Yahoo Finance"
    assert "from Yahoo Finance" in answer.text
    assert ask(assistant, "revenue", "last quarter", "TEA.L").figures[0].period == "Q1 FY2025"
    assert "Nothing is reported for FY2025" in ask(Assistant(as_of="2025-04-15"), "revenue", "FY2025", "TEA.L").error
    monkeypatch.delenv("MARKET_AGENT_CONTACT")
    assert "no contact is set" in ask(Assistant(), "revenue", "FY2024").text
    assert not world.asked("companyfacts")
