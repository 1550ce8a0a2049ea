"""Figures and segments from a filing's inline XBRL."""

from functools import partial

import pytest

from tests.printed import CASH_FLOW, as_html, as_inline_xbrl, ask_about, context, fact, values

M = 1_000_000


@pytest.fixture
def ask(assistant):
    return partial(ask_about, assistant)


def row(caption, *cells):
    return f"<tr><td>{caption}</td>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"


REVENUE = "RevenueFromContractWithCustomerExcludingAssessedTax"
SEGMENT, REGION, PRODUCT = "StatementBusinessSegmentsAxis", "StatementGeographicalAxis", "ProductOrServiceAxis"
PARTS = {
    "qcs": ("Cloud", "3,100", {SEGMENT: "q:QuillonCloudServicesSegmentMember"}),
    "retail": ("Retail", "2,200", {SEGMENT: "q:RetailMember", "ConsolidationItemsAxis": "q:OperatingSegmentsMember"}),
    "de": ("Germany", "1,400", {REGION: "country:DE"}),
    "rest": ("Elsewhere", "3,900", {REGION: "q:OtherCountriesMember"}),
    "east": ("East", "700", {PRODUCT: "q:HingesMember", REGION: "q:EastMember"}),
    "west": ("West", "800", {PRODUCT: "q:HingesMember", REGION: "q:WestMember"}),
    "investee": ("Investee", "999", {"EquityMethodInvestmentAxis": "q:LatchMember"}),
}
TAGGED = as_inline_xbrl(
    f"<p>Sales were {fact(REVENUE, '5.3', scale=9, decimals=-8)} billion.</p><table>"
    + row("", "2023")
    + row("Net sales", fact(REVENUE, "5,312", format="ixt:num-dot-decimal"))
    + row("Net loss", fact("NetIncomeLoss", fact("ProfitLoss", "<b>2</b>50", sign="-"), sign="-"))
    + row("Research", fact("ResearchAndDevelopmentExpense", "1.234,5", format="ixt:num-comma-decimal"))
    + row("Goodwill", fact("Goodwill", "—", "end", format="ixt:fixed-zero"))
    + row("Inventory", fact("InventoryNet", "", "end", **{"xsi:nil": "true"}))
    + row("Per share", fact("EarningsPerShareDiluted", "125", unit="per_share", scale=-2, sign="-"))
    + "".join(row(caption, fact(REVENUE, text, name)) for name, (caption, text, _) in PARTS.items())
    + "</table>",
    *(context(name, "2023-01-01", "2023-12-31", **members) for name, (_, _, members) in PARTS.items()),
    hidden=fact("AdvertisingExpense", "twenty-one", format="ixt-sec:numwordsen"),
)


def test_inline_xbrl_is_read_with_its_scales_signs_and_formats(ask):
    expected = {
        "revenue": 5312 * M,  # the most exact of the two
        "net_income": -250 * M,
        "consolidated_net_income": -250 * M,  # nested
        "research_and_development": 1234.5 * M,
        "goodwill": 0,
        "eps_diluted": -1.25,
        "advertising": 21 * M,  # hidden
    }
    answer = ask(TAGGED, *expected, "inventory")
    assert values(answer) == expected
    assert "inventory is not reported" in answer.text
    source = answer.figures[0].source
    assert (source.tag, source.row, source.column, source.page) == (f"us-gaap:{REVENUE}", "Net sales", "2023", 1)


@pytest.mark.parametrize(
    ("name", "millions"),
    [("QCS", 3100), ("cloud", 3100), ("the retail segment", 2200), ("Germany", 1400), ("hinges west", 800)],
)
def test_a_tagged_segment_is_found_by_its_everyday_name(ask, name, millions):
    assert values(ask(TAGGED, "revenue", segment=name)) == {"revenue": millions * M}


@pytest.mark.parametrize(("words", "millions"), [("all", [3100, 2200]), ("by region", [1400, 3900])])
def test_a_breakdown_gives_every_part(ask, words, millions):
    assert [figure.value / M for figure in ask(TAGGED, "revenue", segment=words).figures] == millions


def test_a_segment_that_is_ambiguous_or_absent_gets_the_choices(ask):
    assert "Hinges · East or Hinges · West" in ask(TAGGED, "revenue", segment="hinges").error
    assert "Retail" in ask(TAGGED, "revenue", segment="Latch").error


def test_a_tagged_filing_falls_back_on_captions_and_printed_signs(ask):
    tags = {
        "730": "NetIncomeLoss",
        "(300": "q:PaymentsForHingeWorks",
        "(350": "NetCashProvidedByUsedInInvestingActivities",
    }
    body = as_html([CASH_FLOW]).decode().removeprefix("<html><body>").removesuffix("</body></html>")
    for printed, tag in tags.items():
        body = body.replace(f">{printed}<", f">{printed[:-3]}{fact(tag, printed[-3:])}<")
    answer = ask(as_inline_xbrl(body), "capex", "investing_cash_flow")
    assert values(answer) == {"capex": 300 * M, "investing_cash_flow": -350 * M}
