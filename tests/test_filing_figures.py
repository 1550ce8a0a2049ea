"""Numbers out of one document: printed statements, segments and other tables."""

from datetime import date
from decimal import Decimal
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sql_market_agent.documents.figures.lookup import rows_named
from sql_market_agent.documents.figures.numbers import read_number
from sql_market_agent.documents.figures.report import Report
from sql_market_agent.documents.reading import read_document
from tests.printed import (
    ANNUAL_REPORT,
    ASSETS,
    CASH_FLOW,
    COVER,
    INCOME,
    LIABILITIES,
    as_html,
    as_pdf,
    as_text,
    ask_about,
    values,
)

M = 1_000_000
FORMATS = {"html": as_html, "pdf": as_pdf, "text": as_text, "sideways": lambda pages: as_pdf(pages, sideways=True)}


@pytest.fixture
def ask(assistant):
    return partial(ask_about, assistant)


def changed(old, new):
    assert any(old in page for page in ANNUAL_REPORT)
    return [page.replace(old, new) for page in ANNUAL_REPORT]


@pytest.mark.parametrize("form", FORMATS)
def test_printed_statements_are_read_with_their_scales_and_signs(ask, form):
    expected = {
        "revenue": 5300 * M,  # an unlabelled total
        "cost_of_revenue": 3150 * M,  # printed in brackets
        "income_tax": 190 * M,
        "net_income": 700 * M,  # the parent's
        "eps_diluted": 3.41,
        "shares_diluted": 205_300_000,
        "receivables": 720 * M,  # a caption that wraps
        "inventory": 540 * M,  # parts with no total
        "ppe": 2100 * M,
        "total_assets": 4760 * M,
        "payables": 530 * M,  # from the note that breaks the line down
        "total_debt": 1350 * M,  # on a second page with no headings
        "equity": 2480 * M,
        "free_cash_flow": 540 * M,
        "dividends_paid": 180 * M,
    }
    assert values(ask(FORMATS[form](ANNUAL_REPORT), *expected)) == expected


def test_securities_on_two_printed_lines_are_both_counted(ask):
    lines = "equivalents|$ 600|$ 400\nShort-term investments|200|150\nMarketable securities|100|90"
    answer = ask(as_html(changed("equivalents|$ 900|$ 640\nAcc", f"{lines}\nAcc")), "cash_and_investments", "net_debt")
    assert (values(answer)["cash_and_investments"], values(answer)["net_debt"]) == (900 * M, 450 * M)


def test_an_earlier_column_keeps_its_losses_and_tax_benefit(ask):
    answer = ask(as_html(ANNUAL_REPORT), "net_income", "income_tax", "eps_basic", period="FY2022")
    assert values(answer) == {"net_income": -250 * M, "income_tax": -55 * M, "eps_basic": -1.25}


def test_a_figure_cites_its_page_row_column_and_scale(ask):
    [figure] = ask(as_pdf(ANNUAL_REPORT), "capex").figures
    source = figure.source
    assert (source.page, source.row, source.scale) == (5, "Purchases of property and equipment", M)
    assert (source.column, source.start, source.end) == (
        "Year Ended December 31, 2023",
        date(2023, 1, 1),
        date(2023, 12, 31),
    )
    assert figure.company_name == "Quillon Works, Inc."


def test_formulas_reach_earlier_columns(ask):
    answer = ask(as_pdf(ANNUAL_REPORT), "revenue / avg(ppe)", period="FY2023")
    assert answer.figures[0].value == pytest.approx(5300 / 2025)


@pytest.mark.parametrize("form", ["html", "pdf"])
def test_a_column_that_does_not_add_up_gives_no_number(ask, form):
    content = FORMATS[form](changed("equipment|(300)", "equipment|(800)"))
    answer = ask(content, "capex")
    assert not answer.figures
    assert "don't add up" in answer.error
    assert values(ask(content, "capex", period="FY2022")) == {"capex": 260 * M}


def test_a_balance_sheet_that_does_not_balance_gives_no_total(ask):
    assets = ASSETS.replace("Goodwill|500", "Goodwill|900").replace("|$ 4,760", "Total assets|$ 5,160")
    assert "don't add up" in ask(as_html([COVER, INCOME, assets, LIABILITIES]), "total_assets").error


def test_a_scale_left_out_is_taken_from_a_statement_that_shares_a_number(ask):
    pages = [COVER, INCOME, CASH_FLOW.replace("(In millions)\n", "")]
    assert values(ask(as_html(pages), "capex")) == {"capex": 300 * M}


def test_a_title_stranded_on_the_page_before_still_heads_its_table(ask):
    heading, table = CASH_FLOW.split("\n|", 1)
    assert values(ask(as_pdf([COVER, INCOME, heading, f"|{table}"]), "capex")) == {"capex": 300 * M}


def test_a_parents_own_statements_are_not_the_companys(ask):
    parent = "Parent Company Only\n" + CASH_FLOW.replace("Consolidated ", "")
    assert "not reported" in ask(as_html([COVER, INCOME, parent]), "capex").error


def test_a_document_without_statements_says_where_they_may_be(ask):
    contents = "Consolidated Statements of Operations|41\nConsolidated Balance Sheets|42"
    assert "exhibit" in ask(as_html([COVER, contents]), "revenue").error


RELEASE = """Tarn Outfitters reports results for the third quarter of fiscal 2023, against those of fiscal 2022.
Statements of Income
(Amounts in thousands, except per share amounts)
|Thirteen Weeks Ended>2|Thirty-Nine Weeks Ended>2
|October 29, 2022|October 28, 2023|October 29, 2022|October 28, 2023
Net sales|$ 91,200|$ 98,400|$ 260,100|$ 281,700
Cost of goods sold|55,000|58,100|158,000|167,200
Gross profit|36,200|40,300|102,100|114,500
Selling, general and administrative expenses|38,000|44,100|110,300|121,000
Net loss|$ 1,800|$ 3,800|$ 8,200|$ 6,500"""


@pytest.mark.parametrize("form", ["html", "pdf", "text"])
@pytest.mark.parametrize(
    ("period", "revenue", "loss"),
    [(None, 98_400, 3800), ("Q3 FY2023", 98_400, 3800), ("Q3 FY2022", 91_200, 1800), ("9M FY2023", 281_700, 6500)],
)
def test_a_release_has_quarters_beside_the_year_to_date_with_the_oldest_first(ask, form, period, revenue, loss):
    answer = ask(FORMATS[form]([RELEASE]), "revenue", "net_income", period=period)
    assert values(answer) == {"revenue": revenue * 1000, "net_income": -loss * 1000}


def test_columns_named_only_by_year_take_their_dates_from_the_cover(ask):
    cover = COVER.replace("December 31, 2023", "February 3, 2024") + "\nThe year before ended on January 28, 2023."
    answer = ask(as_html([cover, INCOME.replace("Year Ended December 31,", "Fiscal Year")]), "revenue", period="FY2023")
    assert (answer.figures[0].source.start, answer.figures[0].end) == (date(2023, 1, 29), date(2024, 2, 3))
    assert "53 weeks" in answer.text


IFRS = [
    """Consolidated income statement
for the year ended 31 March 2024
|Note|2024|2023
||£m|£m
Revenue|3|1,840.5|1,702.0
Operating costs|4|(1,510.2)|(1,431.9)
Operating profit||330.3|270.1
Finance costs|6|(21.0)|(18.4)
Profit before tax||309.3|251.7
Taxation|7|(70.1)|(55.2)
Profit for the year||239.2|196.5
Attributable to:
Owners of the parent||230.0|190.1
Non-controlling interests||9.2|6.4
Earnings per share (pence):
Basic|8|46.0|38.1
Diluted|8|45.7|37.9""",
    """Consolidated statement of financial position
at 31 March 2024
|Note|2024|2023
||£m|£m
Current assets
Inventories|12|140.0|131.5
Cash and cash equivalents|14|310.4|220.9
||450.4|352.4
Property, plant and equipment|10|900.0|870.0
Total assets||1,350.4|1,222.4
Current liabilities
Trade and other payables|15|(260.3)|(240.0)
Borrowings|16|(40.0)|(55.0)
||(300.3)|(295.0)
Net assets||1,050.1|927.4
Total equity||1,050.1|927.4""",
]


@pytest.mark.parametrize("form", ["html", "pdf"])
def test_ifrs_statements_with_notes_pounds_and_pence(ask, form):
    answer = ask(FORMATS[form](IFRS), "revenue", "net_income", "eps", "payables", "current_liabilities")
    assert list(values(answer).values()) == [1840.5 * M, 230 * M, 0.457, 260_300_000, 300_300_000]
    assert {figure.unit for figure in answer.figures} == {"GBP"}


def test_a_convenience_translation_is_not_taken_for_the_amount(ask):
    page = """Consolidated Statements of Operations
(In thousands)
|Year ended December 31,>3
|2022|2023|2023
|RMB|RMB|US$
Revenues|7,100|8,520|1,200
Cost of revenues|(4,260)|(4,970)|(700)
Gross profit|2,840|3,550|500
Operating expenses|(1,420)|(2,130)|(300)
Net income|1,420|1,420|200"""
    [figure] = ask(as_html([page]), "revenue").figures
    assert (figure.value, figure.unit) == (8_520_000, "CNY")


def test_a_measure_outside_the_catalogue_is_found_by_its_row(ask):
    answer = ask(as_pdf(ANNUAL_REPORT), "adjusted EBITDA", "adjusted earnings per share", "adjusted EBITDA margin")
    assert [(one.value, one.unit) for one in answer.figures] == [(1245 * M, "USD"), (4.1, "USD"), (0.235, "fraction")]
    assert ask(as_pdf(ANNUAL_REPORT), "adjusted EBITDA", period="FY2022").figures[0].value == 1010 * M
    assert "No table" in ask(as_pdf(ANNUAL_REPORT), "hinge yield per gate").error


@pytest.mark.parametrize(
    "cells", ["<td>245<sup>1</sup></td>", '<td>245</td><td><span style="position:relative;top:-3pt">(1)</span></td>']
)
def test_a_raised_footnote_number_is_no_part_of_an_amount(assistant, cells):
    rows = f'<tr><td></td><td colspan="2">Year ended December 31, 2023</td></tr><tr><td>Bookings</td>{cells}</tr>'
    page = f"<html><p>(Dollars in millions)</p><table>{rows}</table>"
    answer = assistant.ask("/filing metrics=bookings", [("release.htm", page.encode())])
    assert [figure.value for figure in answer.figures] == [245 * M]


def test_money_in_a_row_about_shares_is_not_a_count_of_shares():
    pages = changed("Number of employees|8,400|8,150", "Repurchase of shares|40|30")
    pages[-1] = pages[-1].replace("Dollars in millions", "In millions").replace("margin|23.5 %|21.3 %", "costs|9|8")
    document = read_document(as_html(pages), "report.htm")
    assert not rows_named(document, "repurchase of shares", "")
    assert rows_named(document, "adjusted EBITDA costs", "")


@pytest.mark.parametrize("heading", ["01.04.2023", "2023-04-01", "4/1/23"])
def test_a_column_may_be_dated_in_digits(ask, heading):
    answer = ask(as_html([f"Orders\n(Dollars in millions)\n|{heading}\nBookings|$ 245"]), "bookings")
    assert answer.figures[0].end == date(2023, 4, 1)


@pytest.mark.usefixtures("no_embedding")
@pytest.mark.parametrize(
    ("words", "millions"), [("doors revenue", [3100]), ("adjusted EBITDA", [1245]), ("accrued wages revenue", [])]
)
def test_a_command_that_names_a_segment_or_a_row_gives_its_figure_beside_the_search(assistant, words, millions):
    answer = assistant.ask(f"/filing {words}", [("report.htm", as_html(ANNUAL_REPORT))])
    assert [figure.value / M for figure in answer.figures[:1]] == millions
    assert answer.passages
    assert "no one clear" not in answer.text


def test_a_segment_is_found_in_tables_when_there_is_no_xbrl(ask):
    assert values(ask(as_pdf(ANNUAL_REPORT), "revenue", segment="gates")) == {"revenue": 2200 * M}
    assert "no one clear" in ask(as_pdf(ANNUAL_REPORT), "revenue", segment="windows").error


def test_a_quoted_table_has_figures_except_where_the_scale_is_unsure(ask):
    answer = ask(as_html(ANNUAL_REPORT), query="adjusted EBITDA margin")
    table = next(table for table in answer.tables if "page 7" in table.title)
    rows = {caption: cell for caption, cell, _ in table.rows}
    assert (rows["Adjusted EBITDA"].value, rows["Adjusted EBITDA"].source.row) == (1245 * M, "Adjusted EBITDA")
    assert rows["Number of employees"] == "8,400"


@pytest.mark.parametrize(
    ("table", "text"),
    [
        ("(dollars in thousands)\n|Amount|Qty\nRepossessed cranes|$ 910|14\nRepossessed hoists|320|6", "14"),
        ("(shares in 000s)\n|2023|2022\nRepossessed cranes|$ 910|$ 870\nBasic shares|4,100|4,050", "$ 870"),
        ("Cranes by series\n|2023|2022\nRepossessed cranes, Series MM|910|870\nOther cranes|320|300", "870"),
    ],
)
def test_a_scale_is_not_taken_from_words_about_something_else(ask, table, text):
    answer = ask(as_html([*ANNUAL_REPORT, f"Repossessed cranes\n{table}"]), query="repossessed cranes")
    rows = [row for found in answer.tables for row in found.rows if str(row[0]).startswith("Repossessed cranes")]
    assert text.removeprefix("$ ") in answer.passages[0].text
    assert all(row[-1] == text for row in rows)  # a table with no figure is only quoted


@given(
    st.decimals(-(10**12), 10**12, places=2),
    st.sampled_from(["{}", "$ {}", "€{}", "{}(a)"]),
    st.sampled_from(["({})", "-{}", "−{}", "( {} )"]),
)
def test_any_printed_number_is_read_back(value, dress, negative):
    digits = f"{abs(value):,}"
    assert read_number(dress.format(negative.format(digits) if value < 0 else digits)).value == Decimal(value)


AMOUNTS = st.tuples(st.integers(1000, 10**7), st.integers(1000, 10**7))


@given(
    AMOUNTS,
    AMOUNTS,
    st.tuples(st.integers(-900, 900), st.integers(100, 900)),
    st.booleans(),
    st.sampled_from(list(FORMATS)),
)
def test_any_income_statement_is_read_whichever_way_it_prints_costs(sales, costs, tax, bracketed, form):
    def line(caption, amounts, is_cost=False):
        signed = [-amount if is_cost and bracketed else amount for amount in amounts]
        return "|".join([caption, *(f"({-amount:,})" if amount < 0 else f"{amount:,}" for amount in signed)])

    pretax = [one - other for one, other in zip(sales, costs, strict=True)]
    net = [one - other for one, other in zip(pretax, tax, strict=True)]
    rows = [line("Net sales", sales), line("Cost of sales", costs, True), line("Income (loss) before taxes", pretax)]
    rows += [line("Income taxes", tax, True), line("Net income (loss)", net)]
    page = "\n".join(["Statements of Income", "($ in thousands)", "|Year ended June 30,>2", "|2021|2020", *rows])
    read = Report(read_document(FORMATS[form]([page]), "report")).values
    latest = {value.tag: value.value / 1000 for value in read if value.end == date(2021, 6, 30)}
    assert [latest[item] for item in ("revenue", "cost_of_revenue", "income_tax", "net_income")] == [
        amounts[0] for amounts in (sales, costs, tax, net)
    ]


@given(
    st.lists(
        st.tuples(st.integers(0, 3000), st.sampled_from(["", "|", "\n", "(", "0", "—", "9" * 30, " 0000", "%"])),
        max_size=25,
    ),
    st.sampled_from(["html", "text"]),
)
def test_a_garbled_report_gives_only_numbers_that_it_prints(edits, form):
    text = "\f".join(ANNUAL_REPORT).replace(">2", "")
    for at, piece in edits:
        text = text[:at] + piece + text[at + 1 :]
    document = read_document(FORMATS[form](text.split("\f")), "report")
    digits = "".join(filter(str.isdigit, text))
    for value in Report(document).values:
        assert f"{abs(value.value) / value.source.scale:.2f}".replace(".", "").strip("0") in digits
