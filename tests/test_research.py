import json
import re
import subprocess
import sys
from datetime import date

import pytest

from sql_market_agent import Assistant
from sql_market_agent.evidence.events import Draft, Planned
from sql_market_agent.evidence.layout import parts
from sql_market_agent.exports import export
from tests.scripted import call
from tests.test_any_model import lacking
from tests.test_guidance import grid, page
from tests.test_valuation import acme, each_period, listed, table  # noqa: F401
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


def review(world, assistant, guided, *reported):
    file_with_sec(
        world,
        ("8-K", "2025-04-24", "2025-04-24", release("First Quarter 2025", "March 31, 2025", 610, 510, *reported)),
        ("8-K", "2025-01-30", "2025-01-30", release("Fourth Quarter 2024", "December 31, 2024", 540, 440, *guided)),
    )
    return assistant.ask("/research earnings ACME")


def test_an_earnings_review_gives_low_high_actual_and_beat(acme, world, assistant):  # noqa: F811
    guided = [
        "#Outlook",
        "For the first quarter of 2025, we expect:",
        "Revenue of $580 million, plus or minus 2%",
        "GAAP gross margin between 41% and 42%",
        "GAAP operating expenses of approximately $62 million",
        "Non-GAAP diluted EPS of $1.60 to $1.70",
        "For the full year 2025, we expect revenue between $2.40 billion and $2.50 billion.",
    ]
    reported = ["Non-GAAP diluted EPS was $1.68.", "We now expect full year 2025 revenue of $2.5 to $2.6 billion."]
    answer = review(world, assistant, guided, *reported)
    assert table(answer, "Against the year before").values()[0] == ["Revenue", 610 * M, 510 * M, pytest.approx(10 / 51)]
    assert table(answer, "Results against guidance").values() == [
        pytest.approx(["Revenue (GAAP), Q1 FY2025", 568.4 * M, 591.6 * M, 610 * M, 30 * M, 30 / 580]),
        pytest.approx(["Gross margin (GAAP), Q1 FY2025", 0.41, 0.42, 0.4, -0.015, None]),
        pytest.approx(["Operating expenses (GAAP), Q1 FY2025", 62 * M, 62 * M, 61 * M, M, 1 / 62]),
        pytest.approx(["Diluted EPS (adjusted), Q1 FY2025", 1.6, 1.7, 1.68, 0.03, 0.03 / 1.65]),
    ]
    assert all(
        words in answer.text for words in ("$610.0M, above", "40.00%, below", "$1.68, within", "raised to $2,500M")
    )
    low = table(answer, "Results against guidance").rows[3][1]
    assert low.source.passage.text == "Non-GAAP diluted EPS of $1.60 to $1.70"


def test_an_adjusted_result_is_read_from_a_table_and_never_replaced_by_the_gaap_one(acme, world, assistant):  # noqa: F811
    guided = ["We expect first quarter adjusted EPS of $1.60 to $1.70 and adjusted EBITDA of $200 million."]
    rows = [["", ("Three Months Ended March 31,", 2)], ["", "2025", "2024"], ["Net income", "$152.5", "$127.5"]]
    reconciled = grid(*rows, ["Stock compensation", "9.0", "8.0"], ["Adjusted EBITDA", "$214.0", "$180.0"])
    answer = review(world, assistant, guided, "#Reconciliation", "(in millions)", reconciled)
    assert [row[3] for row in table(answer, "Results against guidance").values()] == [None, 214 * M]


def test_a_fourth_quarter_is_also_set_against_the_years_guidance(acme, world):  # noqa: F811
    heads = [["", ("Three Months Ended December 31,", 2), ("Year Ended December 31,", 2)], ["", *["2024", "2023"] * 2]]
    lines = {"Revenue": 1, "Costs and expenses": 0.7, "Operating income": 0.3, "Income taxes": 0.05, "Net income": 0.25}
    rows = [[name, *(f"${sales * part:,.1f}" for sales in (540, 440, 2100, 1700))] for name, part in lines.items()]
    latest = page(
        "#Acme Robotics Reports Fourth Quarter and Full Year 2024 Results",
        "Adjusted EPS was $9.99.",
        "Full year 2024 adjusted EPS was $5.60, and fourth quarter adjusted EPS was $1.50.",
        "#Consolidated Statements of Operations",
        "(in millions)",
        grid(*heads, *rows),
    )
    guided = page(
        "For the full year 2024, we expect revenue of $2.0 to $2.08 billion and adjusted EPS of $5.70 to $5.80."
    )
    file_with_sec(world, ("8-K", "2025-01-30", "2025-01-30", latest), ("8-K", "2024-10-24", "2024-10-24", guided))
    answer = Assistant(as_of=date(2025, 2, 10)).ask("/research earnings ACME")
    assert [(row[0], row[3]) for row in table(answer, "Results against guidance").values()] == [
        ("Revenue (GAAP), FY2024", 2100 * M),
        ("Diluted EPS (adjusted), FY2024", 5.6),
    ]


def test_guidance_of_an_unclear_basis_gets_no_beat(acme, world, assistant):  # noqa: F811
    guided = ["Adjusted EPS was $1.50.", "We expect first quarter EPS of $1.60 to $1.70."]
    answer = review(world, assistant, guided)
    assert "doesn't say whether that is GAAP or adjusted" in answer.text
    assert table(answer, "Results against guidance").values()[0][3:] == [None] * 3


def test_an_older_quarter_does_not_pass_for_a_release_that_cannot_be_read(acme, world):  # noqa: F811
    file_with_sec(world, ("8-K", "2025-07-24", "2025-07-24", ""))
    world.fail(404, "Archives")
    assert "These are not the latest results" in Assistant(as_of=date(2025, 7, 25)).ask("/research earnings ACME").text


@pytest.mark.parametrize(("today", "found"), [("2025-04-15", "2025-01-30"), ("2025-06-02", "2025-04-24")])
def test_deliveries_a_warning_and_a_transcript_are_not_the_release(acme, world, today, found):  # noqa: F811
    announced = [
        ("8-K", day, day, "") for day in ("2025-04-25", "2025-04-24", "2025-04-11", "2025-04-02", "2025-01-30")
    ]
    reports = [("10-Q", "2025-04-30", "2025-03-31", ""), ("10-K", "2025-02-19", "2024-12-31", "")]
    file_with_sec(world, *sorted([*announced, *reports], key=lambda filing: filing[1], reverse=True))
    log = Assistant(as_of=date.fromisoformat(today)).ask("/research earnings ACME").results[0].log
    assert log[1].detail.startswith(f"Filed on {found}")


def test_a_jump_in_net_income_that_operations_do_not_explain_is_pointed_out(reports, assistant):
    assert "differs mainly" not in assistant.ask("/research memo ACME").text
    for row in reports.rows["NetIncomeLoss", "USD"]:
        row["val"] *= 2 if row["end"] > "2024-06" else 1
    assistant.call("sync", companies=["ACME"], financials=True)
    assert "net income differs mainly through" in section(assistant.ask("/research memo ACME"), "Summary")


def formula(expression, label="Share"):
    return step("result", "calculate", expression=expression, label=label, is_percent=True)


def step(name, tool, extract=None, **args):
    return {"name": name, "tool": tool, "args": args, "extract": extract}


def item(metric, period="FY2024"):
    return step(metric, "financials", companies=["ACME"], metrics=[metric], period=period)


def play(model, plan, drafts, faults=(), found=lambda passages: [], kind="money"):
    """Each role answers by its prompt, since extractors call in any order."""
    drafts = iter(drafts)

    def reply(request):
        prompt, last = request["messages"][0]["content"], request["messages"][-1]["content"]
        if prompt.startswith("You plan"):
            return f"```json\n{json.dumps(plan)}\n```"
        if prompt.startswith("Find one value"):
            return json.dumps({"kind": kind, "found": found(last.split("<passage ")[1:])})
        return json.dumps({"faults": faults}) if prompt.startswith("You check") else next(drafts)

    model.play(reply)


def roles(answer):
    return [task.role for task in answer.results[0].log]


def test_code_calculates_and_the_critic_sends_the_draft_back_once(reports, model, monkeypatch):
    monkeypatch.setenv("MARKET_AGENT_CRITIC_MODEL", "openai:stern")
    plan = {"steps": [item("capex"), item("revenue"), formula("capex / revenue")]}
    play(
        model,
        plan,
        ["It was high.", "ACME's capex was $210 million in FY2024, not $999 million."],
        ["Give the number."],
    )
    answer = Assistant(as_of=TODAY).ask("/research how much of revenue did ACME invest in FY2024?")
    assert roles(answer) == ["planner", "fundamentals", "fundamentals", "code", "writer", "critic", "writer"]
    assert [request["model"] for request in model.requests] == ["scripted", "scripted", "stern", "scripted"]
    assert "=10.00%, as capex / revenue" in model.requests[1]["messages"][-1]["content"]
    assert "Give the number." in model.requests[-1]["messages"][-1]["content"]
    assert ([figure.value for figure in answer.figures], answer.unverified) == ([210 * M], ["$999 million"])
    assert (len(answer.steps), answer.usage.model_calls) == (1, 4)


def test_at_the_cap_the_findings_stand_without_a_draft(reports, model, monkeypatch):
    monkeypatch.setenv("MARKET_AGENT_MAX_MODEL_CALLS", "1")
    plan = {"steps": [item("capex"), item("revenue", "last 2 years"), formula("capex / revenue")]}
    play(model, plan, [])
    answer = Assistant(as_of=TODAY).ask("/research how much of revenue did ACME invest?")
    assert answer.figures[0].value == 210 * M
    assert "limit of 1 model calls" in answer.text
    assert "needs one value of revenue" in answer.text


def test_a_planners_own_number_supports_nothing(reports, model, assistant):
    play(model, {"steps": [item("capex"), formula("capex / 7351")]}, ["", ""])
    assert "7351" in assistant.ask("/research what is ACME's capex for each employee?").unverified


def test_a_malformed_plan_gets_one_more_try(model, assistant):
    model.play('{"steps": [{"name": "x", "tool": "python", "args": {}}]}')
    assert "did not reply in the form" in assistant.ask("/research what is going on?").error
    assert len(model.requests) == 2


def test_a_formula_may_name_the_metrics_of_one_step(reports, model, assistant):
    both = step("lines", "financials", companies=["ACME"], metrics=["capex", "revenue"], period="FY2024")
    plan = json.dumps({"steps": [both, formula("capex / revenue")]})
    model.play("<think>I will send {}.</think>" + plan, "")
    assert 0.1 in [figure.value for figure in assistant.ask("/research how much of revenue did ACME invest?").figures]


def test_a_server_is_asked_to_enforce_the_form_and_may_refuse(reports, world, model, assistant):
    plan = {"steps": [step("memo", "report", plan="memo", companies=["ACME"])]}
    model.play(json.dumps(plan))
    lacking(world, model, response_format="response_format is not supported")
    assert "## Bear case" in assistant.ask("/research write me a memo on Acme").text
    assert ["response_format" in json.loads(request.body) for request in world.asked("^model")] == [True, False]


def test_a_planners_label_cannot_state_a_number(reports, model, assistant):
    model.play(json.dumps({"steps": [item("capex"), formula("capex / capex", "Capex of $74.5 billion")]}))
    assert "did not reply in the form" in assistant.ask("/research what did ACME invest?").error


def backlog(world, model, assistant, blocks, printed):
    spread = [block for text in blocks for block in ('<hr style="page-break-after:always"/>', "#Orders", *text)]
    file_with_sec(world, ("10-K", "2025-02-19", "2024-12-31", annual_report(RISKS, *spread)))

    def found(passages):
        held = [(n, digits) for n, text in enumerate(passages, 1) for digits in printed if digits in text]
        return [{"passage": n, "printed": digits} for n, digits in [*held, (1, "777")]]

    play(
        model,
        {"steps": [step("orders", "filing", "order backlog", source="ACME", query='"backlog"')]},
        [""],
        found=found,
    )
    return assistant.ask("/research what is ACME's order backlog?")


@pytest.mark.usefixtures("no_embedding")
def test_extracted_values_are_scaled_by_code_and_must_be_in_their_passage(world, model, assistant):
    tabled = ["Backlog (in thousands)", grid(["", "2024", "2023"], ["Backlog", "$1,234,500", "$900,000"])]
    answer = backlog(world, model, assistant, [["Our backlog was $1.2 billion."], tabled], ["1.2", "1,234,500"])
    assert "order backlog: $1,234M (the passages that state it agree)" in answer.text
    assert any('refused "777"' in task.detail for task in answer.results[0].log)


@pytest.mark.usefixtures("no_embedding")
def test_disagreement_is_shown_and_never_averaged(world, model, assistant):
    blocks = [["Our backlog was $1.2 billion."], ["The backlog stood at $1.8 billion."]]
    answer = backlog(world, model, assistant, blocks, ["1.2", "1.8"])
    assert "disagree. None is used" in answer.text
    assert sorted(figure.value for figure in answer.figures) == [1200 * M, 1800 * M]


def test_an_analyst_that_calls_for_a_memo_hands_it_over_whole(reports, model, assistant):
    model.play(call("research", plan="memo", companies=["ACME"]), "A short summary.")
    answer = assistant.ask("Write me a memo on Acme")
    assert "## Bear case" in answer.text
    assert (answer.usage.model_calls, answer.unverified) == (1, [])


def test_the_teams_own_replies_are_not_shown_as_the_analysts_draft(reports, model, assistant):
    plan, question = json.dumps({"steps": [item("capex")]}), "What did Acme invest?"
    model.play(call("research", question=question), plan, "ACME's capex was $210 million.", '{"faults": []}')
    events = []
    answer = assistant.ask(question, on_event=events.append)
    assert (answer.text, answer.usage.model_calls) == ("ACME's capex was $210 million.", 4)
    assert not [event for event in events if isinstance(event, Draft)]


@pytest.mark.usefixtures("no_embedding")
def test_a_value_that_no_statement_has_goes_to_the_extractors(acme, world, model, assistant):  # noqa: F811
    file_with_sec(world, ("10-K", "2025-02-19", "2024-12-31", annual_report(RISKS, "We had 4,200 employees.")))
    plan = {"steps": [item("revenue"), item("employees"), formula("revenue / employees", "Revenue a head")]}

    def found(passages):
        return [{"passage": n, "printed": "4,200"} for n, text in enumerate(passages, 1) if "4,200" in text]

    play(model, plan, [""], found=found, kind="count")
    assert "Revenue a head: $500,000" in assistant.ask("/research what was ACME's revenue per employee in FY2024?").text


@pytest.mark.usefixtures("no_embedding")
def test_a_number_from_a_sentence_about_something_else_is_refused(world, model, assistant):
    blocks = [["Our backlog was $1.2 billion."], ["The backlog is firm. We paid $1.8 billion in tax."]]
    assert "$1,200M (one passage states it)" in backlog(world, model, assistant, blocks, ["1.2", "1.8"]).text


def test_a_writer_that_copies_a_mark_with_its_value_states_it_once(reports, model, assistant):
    def reply(request):
        prompt, evidence = request["messages"][0]["content"], request["messages"][-1]["content"]
        if prompt.startswith("You write"):
            return f"Capex was {re.search(r'{{.{7}}}=[$0-9.]+M', evidence)[0]}."
        return json.dumps({"steps": [item("capex")], "faults": []})

    model.play(reply)
    assert assistant.ask("/research what did ACME invest in FY2024?").text == "Capex was $210.0M."
