"""Finding a company's filing, following its exhibits, listing and comparing."""

from datetime import date

import pytest

from sql_market_agent import Assistant
from tests.edgar import FOUNDER, HACKERS, PATENTS, SUPPLIERS, TARIFFS, Edgar, annual_report, attach, html
from tests.printed import ANNUAL_REPORT, as_html, as_pdf
from tests.reports import Filer

pytestmark = pytest.mark.usefixtures("no_embedding")

STEEPER_TARIFFS = (TARIFFS[0], TARIFFS[1].replace("twice", "three times"))


def note(words):
    return html(f"<p>{words}</p>")


@pytest.fixture
def edgar(world):
    edgar = Edgar(world)
    edgar.file("10-K", "2012-09-30", annual_report("95"), old=True)
    edgar.file("10-K", "2023-09-30", annual_report("3,800"))
    edgar.file("10-Q", "2023-12-31", note("The winter quarter."))
    edgar.file("10-Q", "2024-03-31", note("The spring quarter."))
    edgar.file("10-K", "2024-09-30", annual_report("4,210", (HACKERS, SUPPLIERS, STEEPER_TARIFFS, PATENTS)))
    edgar.file("10-Q", "2024-12-31", note("The next winter quarter."))
    edgar.file("DEF 14A", "2025-01-05", note("Please vote for our directors."), days=0)
    edgar.file("4", "2025-02-20", note("A director sold shares."), days=0)
    return edgar


@pytest.mark.usefixtures("database", "edgar")
def test_a_company_alone_means_its_latest_annual_report_which_is_fetched_once(assistant, world):
    answer = assistant.ask("/filing acme how many employees")
    assert "4,210 employees" in answer.text
    first = answer.passages[0]
    assert (first.section, first.page, first.published) == ("Item 1. Business", 2, date(2024, 11, 9))
    assert first.url.startswith("https://www.sec.gov/Archives/edgar/data/1001/")
    assistant.ask("/filing acme foundry")
    assert len(world.asked("main.htm")) == 1
    assert not world.asked("submissions-001")


@pytest.mark.usefixtures("edgar")
@pytest.mark.parametrize(
    ("words", "opened"),
    [
        ("FY2023", "10-K for 2023-09-30"),
        ("10k 2012", "10-K for 2012-09-30"),
        ("Q1 FY2024", "10-Q for 2023-12-31"),
        ("Q4 2024", "10-K for 2024-09-30"),
        ("Q1 FY25", "10-Q for 2024-12-31"),
        ("10-Q FY2024", "10-Q for 2024-03-31"),
        ("quarter ended March 2024", "10-Q for 2024-03-31"),
        ("last quarter", "10-Q for 2024-12-31"),
        ("latest 10-K", "10-K for 2024-09-30"),
        ("proxy 2025", "DEF 14A filed 2025-01-05"),
    ],
)
def test_a_form_and_a_fiscal_period_pick_the_filing(assistant, words, opened):
    assert opened in assistant.ask(f"/filing ACME {words}").to_dict()["readings"][0]


@pytest.mark.usefixtures("edgar")
@pytest.mark.parametrize("words", ["FY2018", "Q3 FY2024", "FY2025", "S-1"])
def test_a_missing_filing_is_never_replaced_by_a_near_one(assistant, words):
    assert "had filed no" in assistant.ask(f"/filing ACME {words}").error


def test_a_year_that_ends_in_january_has_the_name_that_the_company_gives_it(assistant, world):
    Filer(1001, "Acme Robotics Inc.", year_end=date(2020, 1, 31), last=(2024, 4)).serve(world)
    edgar = Edgar(world)
    edgar.file("10-K", "2023-01-31", annual_report())
    edgar.file("10-K", "2024-01-31", annual_report())
    assert "10-K for 2024-01-31" in assistant.ask("/filing ACME FY2023").text


def test_nothing_filed_after_the_as_of_date_is_opened_or_listed(edgar):
    later = edgar.file("8-K", "2024-10-20", note("We bought a rival."), days=0)
    then = Assistant(as_of="2024-10-15")
    assert "3,800" in then.ask("/filing ACME employees").text
    assert "had filed no" in then.ask("/filing ACME FY2024").error
    assert "after the as-of date" in then.call("filing", source=later).error
    assert max(row[0] for row in then.ask("/filing ACME list").tables[0].rows) == "2024-05-10"


@pytest.mark.usefixtures("edgar")
def test_a_list_reaches_older_pages_and_leaves_out_insiders_unless_asked(assistant):
    rows = assistant.ask("/filing ACME list").tables[0].rows
    assert [row[1] for row in rows] == ["10-Q", "DEF 14A (proxy statement)", "10-K", "10-Q", "10-Q", "10-K", "10-K"]
    assert [row[1] for row in assistant.call("filing", source="ACME", form="4", list=True).tables[0].rows] == ["4"]
    assert [row[2] for row in assistant.ask("/filing ACME 10-K filings 2023").tables[0].rows] == ["2023-09-30"]


def test_an_earnings_release_is_read_from_its_exhibit(assistant, edgar):
    cover = note("Item 2.02 Results of Operations. See the exhibit.")
    for day, news in (("2024-01-12", "We warn of weak orders."), ("2024-02-02", "Our outlook is for brisk orders.")):
        edgar.file("8-K", day, cover, days=0, items="2.02,9.01", exhibits=[("EX-99.1", note(news))])
    edgar.file("8-K", "2024-02-06", note("Item 5.02 A director left."), days=0, items="5.02")
    for words in ("earnings release orders", "8-K Q1 FY2024 guidance", "earnings"):
        answer = assistant.ask(f"/filing ACME {words}")
        assert "brisk orders" in answer.text
        assert answer.passages[0].title.endswith("8-K filed 2024-02-02, EX-99.1")
    assert "director left" in assistant.ask("/filing ACME 8-K 2024-02-06").passages[0].text


def test_statements_in_an_exhibit_are_followed(assistant, world):
    exhibits = [("EX-21", note("Our subsidiaries.")), ("EX-13", as_html(ANNUAL_REPORT))]
    address = Edgar(world).file("10-K", "2023-12-31", annual_report(), exhibits=exhibits)
    revenue = assistant.call("filing", source=address, metrics=["revenue"]).figures[0]
    assert (revenue.value, revenue.source.url) == (5_300e6, address.replace("main", "part1"))
    assert "Total current assets" in assistant.ask("/filing ACME is the current ratio healthy?").passages[0].text


def test_an_exhibit_that_cannot_be_fetched_is_said_to_be_missing(assistant, world):
    Edgar(world).file("10-K", "2023-12-31", annual_report())
    world.fail(503, "-index.htm")
    assert "could not be read" in assistant.ask("/filing ACME revenue").error
    assert "could not be read" in assistant.ask("/filing ACME employees").text


def test_an_amendment_is_pointed_out_but_not_opened(assistant, edgar):
    edgar.file("10-K/A", "2024-09-30", note("Part III."), days=100)
    text = assistant.ask("/filing ACME employees").text
    assert "4,210" in text
    assert "amended on 2025-01-08" in text


@pytest.mark.usefixtures("edgar")
@pytest.mark.parametrize("words", ["risk factors changes", "compare", "FY2023 risks vs FY2024"])
def test_risk_factors_are_compared_between_years(assistant, words):
    answer = assistant.ask(f"/filing ACME {words}")
    assert [figure.value for figure in answer.figures] == [1, 1, 1, 2]
    added, dropped, reworded = answer.tables[0].rows
    assert (added[:2], dropped[:2]) == (("added", HACKERS[0]), ("dropped", FOUNDER[0]))
    assert reworded[3:] == tuple(risk[1].partition(". ")[2] for risk in (STEEPER_TARIFFS, TARIFFS))
    assert [passage.published.year for passage in answer.passages] == [2024, 2023, 2024]


def test_two_attached_files_are_compared_by_paragraph_whatever_their_line_and_page_breaks(assistant):
    suit = "Gantry Systems has sued us over a wrist joint, and it seeks damages and a ban on sales of the older arms"
    start, end = "Item 3. Legal Proceedings\n" + suit[:60], suit[60:] + "."
    first = attach(assistant, as_pdf([f"{start}\n{end}"]), name="old.pdf")
    later = as_pdf([start, f"{end}\nA state agency is looking into our waste water."])
    answer = attach(assistant, later, "/filing item 3 vs old.pdf", "new.pdf", first.thread)
    assert [figure.value for figure in answer.figures] == [1, 0, 0, 1]


def test_a_garbled_list_is_a_service_failure(assistant, world):
    world.serve("submissions/", "<html>busy</html>")
    assert "can't be read" in assistant.ask("/filing ACME").error
