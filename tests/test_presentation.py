"""Answers as footnotes, as HTML and as charts."""

import re
from datetime import date

import lxml.html
import pytest
import vl_convert
from hypothesis import given
from hypothesis import strategies as some

from sql_market_agent.evidence import Answer, Candles, Column, Fact, Figure, Passage, Plot, Series, Table, Usage
from sql_market_agent.evidence.cells import printed_rows
from sql_market_agent.evidence.html import draft_html, passage_html, table_html, text_html
from sql_market_agent.evidence.provenance import summary, with_footnotes
from sql_market_agent.evidence.vega import chart_spec
from sql_market_agent.finance.arithmetic import derive


def reported(label, value):
    fact = Fact(provider="SEC", form="10-K", tag=label.title(), end=date(2024, 12, 31), url="https://sec.example/a")
    return Figure(label=label, value=value, unit="USD", source=fact)


SALES, COSTS = reported("sales", 9e9), reported("costs", 4e9)
PROFIT = derive("sales - costs", {"sales": SALES, "costs": COSTS}, label="profit", unit="USD")
MARGIN = derive("profit / sales", {"profit": PROFIT, "sales": SALES}, label="margin", unit="fraction")

HOSTILE = some.lists(
    some.sampled_from(
        [
            *"<>\"'`*|[]()!\\\n ",
            *("<script>", "<img src=x onerror=y>", "![a](https://x.example/p)", "[a](javascript:x)", "&lt;b&gt;"),
            *("](https://x.example/", '[a](https://x.example "', "```", "\n|a|\n|-|\n", "<https://x.example/"),
            *(SALES.mark, '{{?|"><img src=x>}}', "{{" + SALES.id + "|<b onclick=x>}}"),
        ]
    ),
    max_size=25,
).map("".join)


def answer(marked, **fields):
    cited = {figure.id: figure for figure in MARGIN.lineage()}
    return Answer(question="", marked=marked, cited=cited, thread="", **fields)


def labels(chart):
    return re.findall(r">([^<>]+)</text>", vl_convert.vegalite_to_svg(chart_spec(chart) | {"width": 600}))


def test_footnotes_follow_a_formula_down_to_its_facts_and_give_each_once():
    assert with_footnotes(answer(f"{MARGIN.mark} of {SALES.mark}.")).splitlines() == [
        r"55.56% \[1\] of $9,000M \[2\].",
        "",
        "**Sources**",
        "",
        r"1. margin: 55.56% = $5,000M \[3\] ÷ $9,000M \[2\]",
        "2. sales: $9,000M · SEC 10-K · Sales · 2024-12-31 · [source](https://sec.example/a)",
        r"3. profit: $5,000M = $9,000M \[2\] − $4,000M \[4\]",
        "4. costs: $4,000M · SEC 10-K · Costs · 2024-12-31 · [source](https://sec.example/a)",
    ]


def test_amounts_that_are_read_against_each_other_share_a_scale():
    rows = [
        [reported(metric, value).model_copy(update={"metric": metric}) for value in values]
        for metric, values in {"sales": (992.9e9, 1158.4e9), "capex": (510.2e6, 2343e6), "cap": (2e12, 3e12)}.items()
    ]
    assert printed_rows(Table(title="", columns=[Column(name="A"), Column(name="B")], rows=rows)) == [
        ("$992,900M", "$1,158,400M"),
        ("$510M", "$2,343M"),
        ("$2,000.0B", "$3,000.0B"),
    ]


def test_the_summary_says_all_traced_only_when_all_are():
    traced = answer(f"{MARGIN.mark} {SALES.mark} {SALES.mark}", usage=Usage(model_calls=2), seconds=3.14)
    assert summary(traced) == "2 figures, all traced · data to 2024-12-31 · 2 model calls · 3.1 s"
    assert summary(answer(SALES.mark + " {{?|12%}}")).startswith("2 figures, 1 unverified")
    assert summary(answer("Hello.")) == "no model · 0.0 s"


def test_a_number_in_a_models_table_keeps_its_cell_and_its_words():
    page = lxml.html.fromstring(text_html(answer("|a|b|\n|-|-|\n|{{" + SALES.id + "|$9 billion}}|{{?|7%}}|")))
    assert [cell.text_content() for cell in page.iter("td")] == ["$9 billion", "7% unverified"]
    assert page.find_class("figure")[0].get("title").startswith("sales\nSEC 10-K")


def test_a_draft_has_no_checked_number_no_link_and_no_half_mark():
    draft = draft_html("It is {{" + SALES.id + "|$9B}} [here](https://x.example) and {{f3k")
    assert "$9B" in draft
    assert "<a" not in draft
    assert "{" not in draft


@given(HOSTILE)
def test_no_text_becomes_markup_that_runs_or_loads(text):
    table = Table(title=text, columns=(Column(name=text),), rows=((text,), (reported(text, 1),)))
    passage = Passage(text=text, title=text, url=text)
    for html in (text_html(answer(text)), draft_html(text), table_html(table), passage_html(passage)):
        for element in lxml.html.fromstring(f"<div>{html}</div>").iter():
            assert element.tag not in ("img", "script", "b")
            assert set(element.attrib) <= {"class", "href", "title", "target", "rel", "data-opens", "data-value"}
            assert element.get("href", "#").startswith(("#", "https://"))


def test_cells_are_printed_by_their_column():
    units = {"year": None, "count": None, "price": None, "return": "fraction", "sales": "EUR"}
    columns = tuple(Column(name=name, unit=unit) for name, unit in units.items())
    table = Table(title="", columns=columns, rows=((2024, 2024, 12.5, 0.125, 2.5e9), (2025, 7, 3.25, None, SALES)))
    assert printed_rows(table) == [
        ("2024", "2,024", "12.50", "12.50%", "€2,500M"),
        ("2025", "7", "3.25", "–", "$9,000M"),
    ]


def test_a_notebook_shows_the_chart_and_a_footnote_for_each_number(assistant):
    page = lxml.html.fromstring(assistant.ask("/prices ACME 2024")._repr_html_())
    assert page.xpath("//img/@src")[0].startswith("data:image/png;base64,iVBOR")
    targets = page.xpath("//p/a[@class='figure']/@href")
    assert targets
    assert all("ACME" in page.get_element_by_id(target[1:]).text_content() for target in targets)


@pytest.mark.parametrize("kind", ["bar", "line"])
@pytest.mark.parametrize(
    ("unit", "top", "label"), [("USD", 4e9, "$2B"), ("fraction", 0.4, "20%"), ("multiple", 40, "20x")]
)
def test_charts_keep_their_order_and_label_their_unit(kind, unit, top, label):
    periods = ("Q4 2023", "Q1 2024", "Q2 2024")
    series = Series(name="BRK.B", x=periods, y=(top, None, 0))
    drawn = labels(Plot(kind=kind, title="", unit=unit, series=(series,)))
    assert tuple(text for text in drawn if text in periods) == periods
    assert label in drawn


def test_candles_are_drawn_over_dates():
    prices = {"open": (10, 12), "high": (13, 14), "low": (9, 10), "close": (12, 11)}
    assert {"Mar 5", "£12"} <= set(labels(Candles(title="", unit="GBP", x=("2024-03-04", "2024-03-06"), **prices)))
