"""Fiscal calendars, phrases and the catalogue, with no source behind them."""

import runpy
from contextlib import suppress
from datetime import date, timedelta
from itertools import accumulate
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sql_market_agent.errors import InputError, NoDataError
from sql_market_agent.evidence import Fact
from sql_market_agent.finance.catalogue import catalogue, find_metric
from sql_market_agent.finance.fiscal_phrases import parse_periods
from sql_market_agent.finance.formulas import read_metric
from sql_market_agent.finance.reported import Reported
from sql_market_agent.finance.statements import Statements
from sql_market_agent.sources.company_facts import read_company_facts
from tests.reports import Filer
from tests.world import TODAY

DOCS = Path(__file__).parent.parent / "docs"
ACME = Statements(read_company_facts(Filer(1, "Acme").body()), "Acme")
DAY = timedelta(days=1)


def labels(phrase, statements=ACME):
    return [period.label for period in parse_periods(phrase, TODAY).select(statements.calendar)]


def revenue(start, end, value=1):
    return Reported("revenue", start, end, value, "USD", Fact(provider="report.pdf"))


@pytest.mark.parametrize(
    ("expected", "phrases"),
    [
        (["FY2024"], "FY24; fiscal year 2024; 2024; last year; year ended December 31, 2024; calendar 2024"),
        (["FY2021", "FY2022"], "FY2021-22; from 2021 to 2022; between 2021 and 2022; 2021 vs 2022; 2021, 2022"),
        (["FY2023", "FY2024"], "last two years; since 2023; 2y; each of the last 2 fiscal years"),
        (["Q3 FY2023"], "Q3 2023; 3Q23; 2023Q3; third quarter of fiscal 2023; quarter ended September 2023"),
        (["Q4 FY2024", "Q1 FY2025"], "last 2 quarters; last 2 qtrs; last 6 months; Q4 2024 to Q1 2025; since Q4 2024"),
        (["Q2 FY2024", "Q3 FY2024"], "Q2-Q3 2024; Q2 and Q3; Q2 and Q3 2024; Q3 vs Q2 FY24"),
        (["Q2 FY2023", "Q2 FY2024"], "Q2 of each of the last two years"),
        (["9M FY2023"], "9M 2023; first nine months of 2023; nine months ended 2023-09-30"),
        (["TTM to 2025-03-31"], "TTM; trailing twelve months; March 2025; TTM to Q1 2025"),
    ],
)
def test_phrases(expected, phrases):
    for phrase in phrases.split("; "):
        assert labels(phrase) == expected, phrase


@given(
    st.dates(date(2005, 1, 1), date(2024, 1, 1)),
    st.sampled_from([(13, 13, 13, 13), (14, 13, 13, 13), (12, 12, 12, 16), (16, 12, 12, 13)]),
    st.lists(st.integers(-(10**12), 10**12), min_size=4, max_size=4),
)
def test_quarters_are_recovered_from_year_to_date_values(start, weeks, values):
    ends = [start + timedelta(weeks=count) - DAY for count in accumulate(weeks)]
    statements = Statements([revenue(start, *each) for each in zip(ends, accumulate(values), strict=True)], "Acme")
    quarters = statements.calendar.quarters
    assert [quarter.quarter for quarter in quarters] == [1, 2, 3, 4]
    assert [statements.figure(catalogue()["revenue"], quarter).value for quarter in quarters] == values


def test_a_change_of_year_end_leaves_a_transition_period_and_no_growth_across_it():
    spans = [("2020-07-01", "2021-06-30"), ("2021-07-01", "2021-12-31"), ("2022-01-01", "2022-12-31")]
    statements = Statements([revenue(*map(date.fromisoformat, span)) for span in spans], "Acme")
    assert labels("2021 to 2022", statements) == ["FY2021", "transition period to 2021-12-31", "FY2022"]
    with pytest.raises(NoDataError):
        statements.figure(catalogue()["revenue_growth"], statements.calendar.years[-1])


def test_one_mistagged_report_does_not_rename_a_year():
    filer = Filer(1, "Acme")
    for row in (row for rows in filer.rows.values() for row in rows if row["accn"].endswith("24-000004")):
        row["fy"] = 2023
    assert labels("last year", Statements(read_company_facts(filer.body()), "Acme")) == ["FY2024"]


@given(st.lists(st.sampled_from("last 3 years q2 fy 2023 - to since ttm , and 0000 march quarterly 99".split())))
def test_any_phrase_is_read_or_refused(words):
    with suppress(InputError, NoDataError):
        assert labels(" ".join(words))


@given(st.lists(st.sampled_from("revenue eps days avg( cagr( optional( round( ) , 3 0 - / ^ * % growth =".split())))
def test_any_formula_is_worked_out_or_refused(words):
    with suppress(InputError, NoDataError):
        assert ACME.figure(read_metric(" ".join(words)), ACME.calendar.years[-1]).source


def test_every_metric_is_found_by_each_of_its_names_and_its_formulas_are_sound():
    assert len(catalogue()) >= 100
    for metric in catalogue().values():
        assert {find_metric(words) for words in (metric.name, metric.label.upper(), *metric.aliases)} == {metric}
        assert all(read_metric(formula) for formula in metric.formulas)


def test_the_page_of_metrics_is_current():
    assert (DOCS / "metrics.md").read_text("utf-8") == runpy.run_path(str(DOCS / "metrics.py"))["page"]()
