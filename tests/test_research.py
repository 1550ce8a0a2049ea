import subprocess
import sys

import pytest

from sql_market_agent import Assistant
from sql_market_agent.evidence.events import Planned
from sql_market_agent.evidence.layout import parts
from sql_market_agent.exports import export
from tests.test_guidance import grid, page
from tests.test_valuation import (
    acme,  # noqa: F401
    each_period,
    listed,
    table,
)
from tests.world import TODAY

M = 10**6
SUPPLY = "We depend on one supplier of gearboxes, and could not soon replace it."
RISKS = [
    SUPPLY,
    "Our customers may put off buying robots when interest rates are high.",
    "Rivals with more money than we have may cut their prices sharply.",
]
TARIFFS = "New tariffs on imported steel could raise the cost of every robot."


def annual_report(risks, *more):
    explained = [block for risk in risks for block in (f"#{risk}", f"{risk[:-1]}, which could harm our results. " * 6)]
    return page(
        "#Item 1. Business",
        "Acme Robotics designs and sells welding robots for shipyards.",
        *more,
        "#Item 1A. Risk Factors",
        *explained,
        "#Item 2. Properties",
        "We own one factory.",
    )


def release(quarter, ended, now, before, *blocks):
    lines = {"Revenue": 1, "Cost of revenue": 0.6, "Gross profit": 0.4, "Operating expenses": 0.1}
    lines |= {"Operating income": 0.3, "Income before income taxes": 0.3, "Provision for income taxes": 0.05}
    rows = [
        [name, f"${now * part:,.1f}", f"${before * part:,.1f}"] for name, part in (lines | {"Net income": 0.25}).items()
    ]
    rows.append(["Diluted earnings per share", f"${now / 400:.2f}", f"${before / 400:.2f}"])
    heads = [["", (f"Three Months Ended {ended[:-6]},", 2)], ["", ended[-4:], str(int(ended[-4:]) - 1)]]
    return page(
        f"#Acme Robotics Reports {quarter} Results",
        *blocks,
        "#Condensed Consolidated Statements of Operations",
        "(in millions, except per share data)",
        grid(*heads, *rows),
    )


def file_with_sec(world, *filings):
    """Each is a form, the day it was filed, the end of its period, and its text. An 8-K's is its exhibit."""
    rows = []
    for number, (form, filed, end, text) in enumerate(filings):
        accession = f"0000001001-{filed[2:4]}-{number:06}"
        folder = f"Archives/edgar/data/1001/{accession.replace('-', '')}"
        rows.append((accession, form, filed, end, "main.htm", "2.02" if form == "8-K" else ""))
        world.serve(f"{folder}/main.htm", page(f"See the exhibit of {filed}.") if form == "8-K" else text)
        world.serve(f"{folder}/release.htm", text)
        index = grid(["1", "Release", f'<a href="/{folder}/release.htm">release</a>', "EX-99.1", "1"])
        world.serve(f"{folder}/.*index.htm", index)
    names = ("accessionNumber", "form", "filingDate", "reportDate", "primaryDocument", "items")
    recent = dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))
    world.serve(
        r"submissions/CIK0000001001", {"name": "Acme Robotics Inc.", "tickers": ["ACME"], "filings": {"recent": recent}}
    )


@pytest.fixture
def reports(acme, world):  # noqa: F811
    file_with_sec(
        world,
        ("10-K", "2025-02-19", "2024-12-31", annual_report([*RISKS, TARIFFS])),
        ("10-K", "2024-02-19", "2023-12-31", annual_report(RISKS)),
    )
    return acme


def section(answer, heading):
    return answer.text.split(f"## {heading}\n")[1].split("\n## ")[0]


def test_a_memo_is_a_document_with_each_exhibit_in_its_section(reports, assistant):
    events = []
    answer = assistant.ask("/research memo ACME", on_event=events.append)
    assert (answer.error, answer.unverified, answer.usage.model_calls) == (None, [], 0)
    assert "welding robots for shipyards" in section(answer, "Business")
    assert f"**Added:** “{TARIFFS}”" in section(answer, "What changed")
    assert "Not available: press coverage" in section(answer, "News")
    ending = {part.words.marked.rsplit("## ", 1)[1].split("\n")[0]: part for part in parts(answer)}
    assert [one.title for one in ending["Financials"].tables] == ["Financial record"]
    assert table(answer, "Financial record").values()[0][-2:] == [2100 * M, 2200 * M]
    text = export([answer], "md").decode()
    assert text.startswith("# Acme Robotics Inc. (ACME): company memo")
    assert text.index("## Financials") < text.index("**Financial record**") < text.index("## Share price")
    assert export([answer], "pdf").startswith(b"%PDF")
    plans = [event.tasks for event in events if isinstance(event, Planned)]
    assert {task.state for plan in plans for task in plan} == {"waiting", "running", "done", "failed"}
    assert plans[-1] == answer.results[0].log


def test_the_cases_follow_from_the_figures(reports, world):
    healthy = Assistant(as_of=TODAY).ask("/research memo ACME")
    assert "It is growing fast" in section(healthy, "Bull case")
    assert "exceeds operating cash flow" not in healthy.text
    burning = listed(world, "BOLT")
    each_period(burning, "PaymentsToAcquirePropertyPlantAndEquipment", 0.7)
    answer = Assistant(as_of=TODAY).ask("/research memo BOLT")
    assert "Capex of $1.54B exceeds operating cash flow of $880.0M" in section(answer, "Bear case")
    assert "No DCF is given" in section(answer, "Valuation")
    assert "Not available: its risk factors" in section(answer, "Risks")


def test_a_banks_memo_has_a_banks_measures(reports, assistant):
    reports.retag("AssetsCurrent", "Deposits")
    answer = assistant.ask("/research memo ACME")
    assert "Deposits" in [row[0] for row in table(answer, "Financial record").rows]
    assert "it is a bank" in section(answer, "Valuation")
    assert "free cash flow" not in answer.text.lower()


def test_a_peer_comparison_ranks_them(reports, assistant, world):
    listed(world, "CRUD", 50)
    answer = assistant.ask("/research peers ACME CRUD")
    assert "**Cheapest on earnings (P/E):** CRUD at 9.1x, then ACME at 18.2x" in answer.text
    assert [column.name for column in table(answer, "Returns and risk").columns[1:]] == ["ACME", "CRUD", "SPY"]


def test_a_ready_plan_loads_no_langchain(reports):
    code = f"""import sys; from sql_market_agent import Assistant
assert not Assistant(as_of="{TODAY}").ask("/research memo ACME").error
assert not [name for name in sys.modules if name.startswith("langchain")]"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("", "Give a plan and a company"),
        ("memo", "Name a company"),
        ("earnings ACME BOLT", "of one company"),
        ("why did margins fall at Acme?", "/research memo AAPL"),
    ],
)
def test_what_cannot_be_done_gets_a_pointer(assistant, words, said):
    assert said in assistant.ask(f"/research {words}").error


def test_a_jump_in_net_income_that_operations_do_not_explain_is_pointed_out(reports, assistant):
    assert "differs mainly" not in assistant.ask("/research memo ACME").text
    for row in reports.rows["NetIncomeLoss", "USD"]:
        row["val"] *= 2 if row["end"] > "2024-06" else 1
    assistant.call("sync", companies=["ACME"], financials=True)
    assert "net income differs mainly through" in section(assistant.ask("/research memo ACME"), "Summary")


def test_payouts_beyond_free_cash_flow_count_against_it(reports, world):
    each_period(listed(world, "BOLT"), "PaymentsForRepurchaseOfCommonStock", 0.9)
    assistant = Assistant(as_of=TODAY)
    assert "pays out more than its free cash flow" in section(assistant.ask("/research memo BOLT"), "Bear case")
    assert "pays out more" not in assistant.ask("/research memo ACME").text
