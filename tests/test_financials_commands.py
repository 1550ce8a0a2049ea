"""/financials as people type it: stray words, groups of metrics, and the shape of the answer."""

from datetime import date

import pytest

from tests.edgar import Edgar
from tests.reports import MILLION, SHARES, Filer
from tests.test_inline_xbrl import TAGGED

DILUTED = "WeightedAverageNumberOfDilutedSharesOutstanding"


@pytest.fixture(autouse=True)
def acme(world):
    Filer(1003, "CRUDE BROTHERS CO").serve(world)
    return Filer(1001, "ACME ROBOTICS INC").serve(world)


@pytest.mark.parametrize(
    ("words", "step"),
    [
        ("ACME gizmo revenue", "try /filing ACME gizmo revenue"),
        ("ACME adjusted ebitda", '"adjusted"'),
        ("acme net interest margin", "/filing"),
        ("ACME Forward PE", '"Forward"'),
        ("ACME FFO", '"FFO"'),
        ("ACME total shareholder return", '"total"'),
        ("ACME revenue next year", '"next'),
        ("ACME revnue", "Did you mean revenue?"),
    ],
)
def test_a_stray_word_gets_no_answer_to_another_question(assistant, words, step):
    assert step in assistant.ask(f"/financials {words}").error


@pytest.mark.parametrize("words", ["what was acme revenue in 2023?", "show me revenue of ACME and crude brothers 2023"])
def test_the_words_of_a_question_change_nothing(assistant, words):
    answer = assistant.ask(f"/financials {words}")
    assert answer.text.startswith("Acme")
    assert (answer.figures[0].period, answer.figures[0].value) == ("FY2023", 1700 * MILLION)


def test_fewer_years_than_were_asked_for_are_pointed_out(assistant):
    assert "only 6 of the 10 periods" in assistant.ask("/financials ACME revenue last 10 years").text
    assert "asked for" not in assistant.ask("/financials ACME revenue last 6 years").text


def test_a_company_that_is_left_out_is_said_first(assistant):
    answer = assistant.call("financials", companies=["ACME", "Zorblax"], metrics="revenue")
    assert answer.text.startswith('No company matches "Zorblax"')
    assert "ZZZZ" in assistant.ask("/financials ACME CRUD ZZZZ revenue").text.splitlines()[0]


@pytest.mark.parametrize(
    ("words", "millions"),
    [
        ("ACME Cloud revenue FY2023", [3100]),
        ("ACME QCS revenue", [3100]),
        ("acme sales in Germany 2023", [1400]),
        ("ACME revenue from retail", [2200]),
        ("Hinges West revenue for ACME", [800]),
        ("ACME revenue by region", [1400, 3900]),
    ],
)
def test_a_segment_is_read_from_the_filing(assistant, world, words, millions):
    Edgar(world).file("10-K", "2023-12-31", TAGGED)
    assert [figure.value / MILLION for figure in assistant.ask(f"/financials {words}").figures] == millions


@pytest.mark.parametrize(
    "words",
    [
        "ACME Data Center revenue",
        "ACME EMEA revenue",
        "ACME XYZW revenue",
        "ACME Goods revenue",
        "ACME Zorblax eps",
        "ACME CRUD China revenue",
    ],
)
def test_a_segment_that_is_not_found_never_gets_the_whole_companys_figure(assistant, world, words):
    Edgar(world).file("10-K", "2023-12-31", TAGGED)
    answer = assistant.ask(f"/financials {words}")
    assert (answer.figures, f"/filing {words}" in answer.error) == ([], True)


@pytest.mark.parametrize(
    ("filed", "written"),
    [
        ("CRATE WHOLESALE CORP /NEW", "Crate Wholesale Corp"),
        ("BANK OF ACME CORP \\DE\\", "Bank of Acme Corp"),
        ("McTavish eMotors Inc/ADR", "McTavish eMotors Inc"),
        ("MCTAVISH & O'LEARY Co", "McTavish & O'Leary Co"),
        ("QRS OIL HOLDINGS PLC /FI/", "QRS Oil Holdings PLC"),
        ("HJBC A&B A/S", "HJBC A&B A/S"),
    ],
)
def test_a_name_is_written_as_people_write_it(world, assistant, filed, written):
    Filer(2001, filed).serve(world)
    assert assistant.ask("/financials CIK 2001 revenue").figures[0].company_name == written


def test_sql_counts_only_the_filers_that_have_a_year(assistant, world):
    Filer(1002, "BOLT MOTORS CORP", last=(2021, 3)).serve(world)
    assistant.ask("/sync ACME CRUD BOLT financials")
    answer = assistant.ask("/sql SELECT DISTINCT symbol FROM financials")
    assert (len(answer.tables[0].rows), "statements of 2 filers" in answer.text) == (2, True)


def test_a_group_stands_for_its_metrics(assistant):
    margins = assistant.ask("/financials ACME margins 2023").figures
    assert [figure.value for figure in margins] == pytest.approx([0.4, 0.3, 0.25, 0.3])
    dupont = assistant.ask("/financials ACME dupont analysis").figures
    equity_return, margin, turnover, leverage = (figure.value for figure in dupont)
    assert equity_return == pytest.approx(margin * turnover * leverage)


def test_quarterly_or_annual_before_a_metric_is_its_period(assistant):
    assert assistant.ask("/financials ACME quarterly revenue").figures[0].period == "Q1 FY2025"
    assert assistant.ask("/financials ACME quarterly revenue 2023").figures[0].period == "Q4 FY2023"
    assert assistant.ask("/financials ACME annual revenue").figures[0].period == "FY2024"
    assert assistant.call("financials", companies="ACME", metrics="quarterly sales").figures[0].period == "Q1 FY2025"


def test_growth_over_the_quarter_before(assistant):
    figure = assistant.ask("/financials ACME revenue qoq").figures[0]
    assert figure.label == "ACME quarter-on-quarter revenue growth, Q1 FY2025"
    assert figure.value == pytest.approx(610 / 540 - 1)
    assert "compares quarters" in assistant.ask("/financials ACME revenue qoq 2023").error


def test_a_table_is_shown_only_where_it_adds_to_the_text(assistant):
    assert assistant.ask("/financials ACME revenue 2023").tables == []
    assert assistant.ask("/financials ACME revenue last 3 years").tables[0].detail
    (grid,) = assistant.ask("/financials ACME CRUD net margin last 2 years").tables
    assert not grid.detail
    assert grid.values() == [["ACME", 0.25, 0.25], ["CRUD", 0.25, 0.25]]


def test_the_latest_years_are_compared_by_their_dates_and_named_ones_by_their_names(assistant, world):
    Filer(1002, "BOLT MOTORS CORP", year_end=date(2019, 1, 31), last=(2025, 4)).serve(world)
    latest = assistant.ask("/financials ACME BOLT revenue last 2 years")
    assert [column.name for column in latest.tables[0].columns] == ["Company", "2023", "2024"]
    assert [cell.period for cell in latest.tables[0].rows[1][1:]] == ["FY2024", "FY2025"]
    assert latest.charts[0].series[1].x == ("2023", "2024")
    named = assistant.ask("/financials ACME BOLT revenue 2023 to 2024")
    assert [cell.period for cell in named.tables[0].rows[1][1:]] == ["FY2023", "FY2024"]


def test_peers_are_worded_in_a_line_for_each_metric(assistant, world):
    Filer(1002, "BOLT MOTORS CORP", last=(2024, 4)).serve(world)
    lines = assistant.ask("/financials ACME BOLT CRUD net margin, total assets").text.splitlines()
    assert lines[0] == "- Net margin in each one's latest twelve months: ACME 25.00%, BOLT 25.00% and CRUD 25.00%."
    assert lines[1].startswith("- Total assets on each one's latest balance sheet: ACME")
    assert "BOLT on 2024-12-31" in lines[3]


def test_many_series_are_stated_by_their_latest_values_and_tabled_side_by_side(assistant, world):
    Filer(1002, "BOLT MOTORS CORP").serve(world)
    answer = assistant.ask("/financials ACME BOLT CRUD revenue, net income, fcf last 3 years")
    assert [figure.period for figure in answer.figures] == ["FY2024"] * 9
    assert [[row[0] for row in table.rows] for table in answer.tables] == [["ACME", "BOLT", "CRUD"]] * 3


def test_periods_of_unequal_length_are_not_charted_together(assistant, world):
    Filer(1002, "BOLT MOTORS CORP", last=(2024, 3)).serve(world)
    answer = assistant.ask("/financials ACME BOLT revenue YTD")
    assert "can't be compared" in answer.text
    assert answer.charts == []


def test_a_report_that_tagged_shares_in_thousands_is_passed_over(assistant, acme):
    acme.rows[DILUTED, "shares"] = []
    for year in range(2021, 2025):
        for shown in (year - 1, year):
            acme.add(DILUTED, SHARES / 1000 if year == 2024 else SHARES, (shown, 1, 4), (year, 4), "shares")
    assert assistant.ask("/financials ACME diluted shares 2023").figures[0].value == SHARES
    assert assistant.ask("/financials ACME diluted shares 2024").error


def test_statements_kept_in_memory_follow_a_sync(assistant, acme, database):
    assert assistant.ask("/financials ACME revenue 2023").figures[0].value == 1700 * MILLION
    acme.restate("Revenues", 2, 2023, (2024, 4))
    assistant.ask("/sync ACME financials")
    assert assistant.ask("/financials ACME revenue 2023").figures[0].value == 3400 * MILLION
    assert assistant.ask("/financials ACME revenue 2023 as first reported").figures[0].value == 1700 * MILLION
    assert assistant.ask("/financials ACME sales 2023").figures[0].value == 3400 * MILLION
