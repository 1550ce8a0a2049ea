"""The macro tool, on made-up values of real series."""

from datetime import date, timedelta

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sql_market_agent import Assistant
from sql_market_agent.errors import InputError
from sql_market_agent.market import macro
from sql_market_agent.market.indicators import all_names, catalogue, find_series, known_series, mentioned_series
from sql_market_agent.tools import running

DAYS = pd.bdate_range("2023-01-02", "2025-07-31").strftime("%Y-%m-%d")
MONTHS = pd.date_range("2022-01-01", "2025-12-01", freq="MS").strftime("%Y-%m-%d")
QUARTERS = MONTHS[::3]


def daily(usual, **special):
    return dict.fromkeys(DAYS, usual) | {"2024-07-04": ""} | special


@pytest.fixture(autouse=True)
def fred(world):
    series = {
        "DGS10": daily(4.0, **{"2023-12-29": 3.5, "2024-07-03": 4.37, "2024-09-02": 3.0, "2024-12-31": 4.25}),
        "DGS2": daily(4.5),
        "DGS3MO": daily(5.0, **{"2024-07-03": "."}),
        "DFF": daily(5.25),
        "CPIAUCNS": {month: 200 + number for number, month in enumerate(MONTHS)} | {"2023-10-01": ""},
        "UNRATE": dict.fromkeys(MONTHS, 4.1),
        "PAYEMS": {month: 150_000 + 100 * number for number, month in enumerate(MONTHS)},
        "GDP": dict.fromkeys(QUARTERS, 25123.456),
        "A191RL1Q225SBEA": dict.fromkeys(QUARTERS, 1.5),
        "A191RL1A225NBEA": {"2023-01-01": 2.2, "2024-01-01": 2.6, "2025-01-01": 9.9},
        "WIDGETS1": dict.fromkeys(MONTHS, 7.5),
    }

    def reply(request):
        if (id := request.query["id"]) not in series:
            return 404, "Not Found"
        return "\n".join([f"observation_date,{id}", *(f"{day},{value}" for day, value in series[id].items())])

    world.serve(r"fred\.stlouisfed\.org/graph/fredgraph\.csv", reply)
    return series


@pytest.fixture
def always_stale(monkeypatch):
    monkeypatch.setattr(macro, "MAX_AGE", timedelta(microseconds=1))
    monkeypatch.setattr(running, "REUSE_SECONDS", -1)


def values(answer):
    assert not answer.error
    return [figure.value for figure in answer.figures]


def test_a_yield_is_a_fraction_with_its_source(database, assistant):
    answer = assistant.call("macro", series="10-year Treasury yield", period="2024-12-31")
    assert answer.text == "The 10-year Treasury yield was 4.25% on 2024-12-31, against 3.50% on 2023-12-29."
    figure = answer.figures[0]
    assert (figure.value, figure.unit, figure.source.tag) == (0.0425, "fraction", "DGS10")
    assert answer.charts[0].series[0].x[-1] == "2024-12-31"


def test_a_holiday_gives_the_day_before_and_says_so(assistant):
    answer = assistant.ask("/macro 10y July 4 2024")
    assert values(answer)[0] == 0.0437
    assert "no value for 2024-07-04, so this is the last before it, of 2024-07-03" in answer.text


def test_a_period_runs_from_the_last_value_before_it(assistant):
    last, first, difference, mean, low, high = values(assistant.ask("/macro 10 year yield 2024"))
    assert (last, first, difference, low, high) == (0.0425, 0.035, 0.0075, 0.03, 0.0437)
    assert mean == pytest.approx((258 * 4 + 4.37 + 3 + 4.25) / 261 / 100)


def test_inflation_compares_the_same_month_across_a_gap(assistant):
    figure = assistant.ask("/macro inflation March 2024").figures[0]
    assert figure.value == pytest.approx(226 / 214 - 1)
    assert [one.period for one in figure.source.inputs.values()] == ["March 2024", "March 2023"]
    assert "no published value for October 2024" in assistant.ask("/macro inflation October 2024").error
    assert "no value just before November 2024" in assistant.ask("/macro inflation 2024").text


def test_levels_are_in_whole_units_and_flows_add_up(assistant):
    gdp = assistant.ask("/macro gdp Q3 2024").figures[0]
    assert (gdp.value, gdp.unit, gdp.period) == (25_123_456_000_000, "USD", "Q3 2024")
    assert values(assistant.ask("/macro jobs added 2024"))[:2] == [1_200_000, 100_000]


def test_a_years_growth_is_the_annual_figure_once_it_is_out(assistant):
    assert values(assistant.ask("/macro gdp growth 2024"))[0] == 0.026
    unfinished = assistant.ask("/macro gdp growth 2025")
    assert (values(unfinished)[0], unfinished.figures[0].period) == (0.015, "Q1 2025")
    assert "only one published value in 2025" in unfinished.text


@pytest.mark.parametrize(
    ("series", "as_of", "latest"),
    [
        ("10y", "2024-07-03", "2024-07-03"),
        ("fed funds", "2024-07-04", "2024-07-02"),
        ("fed funds", "2024-07-07", "2024-07-03"),
        ("unemployment", "2024-07-02", "May 2024"),
        ("unemployment", "2024-07-10", "June 2024"),
        ("unemployment", "2025-10-31", "August 2025"),
        ("inflation", "2024-07-09", "May 2024"),
        ("inflation", "2024-07-15", "June 2024"),
        ("gdp", "2024-07-20", "Q1 2024"),
        ("WIDGETS1", "2024-07-20", "March 2024"),
    ],
)
def test_nothing_shows_before_it_was_published(series, as_of, latest):
    assert Assistant(as_of=as_of).call("macro", series=series).figures[0].period == latest


def test_revised_series_are_marked_only_when_rewound(assistant):
    assert "today's vintage" in assistant.ask("/macro unemployment").text
    assert "vintage" not in assistant.ask("/macro 10y").text
    assert "vintage" not in Assistant().ask("/macro unemployment").text


def test_the_curve_is_of_one_day(assistant):
    answer = assistant.ask("/macro yield curve 2024-07-04")
    assert values(answer) == [0.045, 0.0437, -0.0013]
    assert "inverted" in answer.text
    assert "no yields for 2024-07-04" in answer.text
    assert "maturities: 1-month, 3-month," in answer.text
    assert [(line.name, line.x) for line in answer.charts[0].series] == [
        ("2024-07-03", ("2-year", "10-year")),
        ("2023-07-03", ("2-year", "10-year")),
    ]


def test_rates_share_a_chart_and_one_failure_spares_the_rest(assistant):
    answer = assistant.ask("/macro unemployment fed funds, gdp and vix since 2024")
    assert [(chart.unit, len(chart.series)) for chart in answer.charts] == [("fraction", 2), ("USD", 1)]
    assert "FRED has no series VIXCLS" in answer.text
    assert answer.tables[0].values()[:2] == [
        ["2024-01-01", 0.041, 0.0525, 25123456e6],
        ["2024-01-02", None, 0.0525, None],
    ]


def test_any_fred_id_is_given_as_published(assistant):
    answer = assistant.ask("/macro WIDGETS1 May 2024")
    assert (values(answer)[0], answer.figures[0].unit) == (7.5, "number")
    assert "as FRED publishes it" in answer.text


def test_sql_loads_a_series_and_sees_what_was_published(database, assistant):
    answer = assistant.ask("/sql SELECT date, value FROM macro WHERE series = 'inflation' ORDER BY date DESC LIMIT 1")
    assert answer.tables[0].values() == [["2025-05-01", pytest.approx(240 / 228 - 1)]]
    assert answer.figures[0].unit == "fraction"
    assert "is called 'treasury_10y'" in assistant.ask("/sql SELECT * FROM macro WHERE series = 'DGS10'").error


def test_a_figures_query_gives_its_rows(assistant):
    mean = assistant.ask("/macro 2s10s 2024").figures[3]
    rows = assistant.call("sql", query=mean.source.query).tables[0].to_frame()
    assert (len(rows), rows["value"].mean()) == (mean.source.count, pytest.approx(mean.value))


def test_a_revision_reaches_computed_series(database, assistant, fred, always_stale):
    assert values(assistant.ask("/macro 2s10s"))[0] == -0.005
    fred["DGS2"]["2025-06-30"] = 3.0
    assistant.ask("/macro 2y")
    assert values(assistant.ask("/macro 2s10s"))[0] == 0.01


@pytest.mark.parametrize(
    ("status", "body", "said"),
    [
        (429, "", "limiting our requests"),
        (200, "<html>Sorry</html>", "can't be read"),
        (200, "observation_date,OTHER\n2024-01-02,1", "can't be read"),
        (200, "observation_date,DGS2\n2024-01-02,NaN", "can't be read"),
    ],
)
def test_a_failure_is_told_and_loses_nothing(assistant, world, always_stale, status, body, said):
    assistant.ask("/macro 10y")
    world.serve("fredgraph", body, status)
    assert said in assistant.ask("/macro 2y").error
    stale = assistant.ask("/macro 10y")
    assert values(stale)[0] == 0.04
    assert f"stored on {date.today()}" in stale.text


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("German inflation", "no US series"),
        ("youth unemployment", "no US series"),
        ("unemploymnet", "nearest names are unemployment"),
        ("A1&id=DGS10", "no US series"),
        ("NOSUCH1", "FRED has no series"),
        ("10y 2031", "after today"),
        ("10y 1999", "runs from 2023-01-02"),
        ("yield curve, gdp", "separately"),
    ],
)
def test_what_cannot_be_answered_gets_no_number(assistant, words, said):
    answer = assistant.ask(f"/macro {words}")
    assert said in answer.error
    assert not answer.figures


@pytest.mark.parametrize(
    ("words", "series", "period"),
    [
        ("10 year treasury 5 years", ["10 year treasury"], "5 years"),
        ("10y vs 2y", ["10y", "2y"], None),
        ("10y, 2y", ["10y", "2y"], None),
        ("10 year", ["10 year"], None),
        ("inflation for March 2024", ["inflation"], "for March 2024"),
        ("cpi fed funds 2022 to 2024", ["cpi", "fed funds"], "2022 to 2024"),
    ],
)
def test_the_slash_form(assistant, words, series, period):
    assert assistant.ask(f"/macro {words}").steps[0].args == {"series": series, "period": period}


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("U.S. ten-year note yield", "treasury_10y"),
        ("3 month T-bill rate", "treasury_3m"),
        ("dgs30", "treasury_30y"),
        ("10y-2y spread", "spread_10y_2y"),
        ("10 year minus 3 month", "spread_10y_3m"),
        ("Federal funds rate", "fed_funds"),
        ("CPI year-over-year", "inflation"),
        ("core inflation rate", "core_inflation"),
        ("30-year fixed mortgage rates", "mortgage_30y"),
        ("real GDP growth rate", "gdp_growth"),
        ("Treasury yields", "yield curve"),
    ],
)
def test_everyday_names(name, key):
    assert find_series(name) == (key,)


@pytest.mark.parametrize(
    ("question", "names"),
    [
        ("How do core inflation and the jobless rate compare?", ["core_inflation", "unemployment"]),
        ("chart 2-year, 5-year and 10-year Treasury yields", ["treasury_2y", "treasury_5y", "treasury_10y"]),
        ("spread between the 10 year and 2 year treasury", ["spread_10y_2y"]),
        ("where are interest rates", ["interest rates"]),
        ("Acme's 5 year dividend yield, interest expense and cost savings", []),
    ],
)
def test_series_mentioned_in_a_question(question, names):
    assert mentioned_series(question) == names


def test_the_catalogue_is_consistent():
    entries = catalogue()
    assert [name for name, keys in all_names() if known_series(name) != keys] == ["PCE"]  # people mean its inflation
    for entry in entries.values():
        assert all(part.fred and not part.formula for part in entry.fetched)
        assert entry.yearly is None or entries[entry.yearly].unit == entry.unit


@given(st.text() | st.lists(st.sampled_from(["10y", "2 year", "and", "cpi", "yield", "spread", ","])).map(" ".join))
def test_whatever_is_mentioned_can_be_asked_for(text):
    assert all(known_series(name) for name in mentioned_series(text))
    try:
        keys = find_series(text)
    except InputError:
        return
    assert all(key.replace("_", "").replace(" ", "").isalnum() for key in keys)
