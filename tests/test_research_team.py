import json
import re

import pytest

from sql_market_agent import Assistant
from sql_market_agent.evidence.events import Draft
from tests.scripted import call
from tests.test_any_model import lacking
from tests.test_guidance import grid
from tests.test_research import (
    RISKS,
    M,
    annual_report,
    file_with_sec,
    reports,  # noqa: F401
)
from tests.test_valuation import (
    acme,  # noqa: F401
)
from tests.world import TODAY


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


def test_code_calculates_and_the_critic_sends_the_draft_back_once(reports, model, monkeypatch):  # noqa: F811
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


def test_at_the_cap_the_findings_stand_without_a_draft(reports, model, monkeypatch):  # noqa: F811
    monkeypatch.setenv("MARKET_AGENT_MAX_MODEL_CALLS", "1")
    plan = {"steps": [item("capex"), item("revenue", "last 2 years"), formula("capex / revenue")]}
    play(model, plan, [])
    answer = Assistant(as_of=TODAY).ask("/research how much of revenue did ACME invest?")
    assert answer.figures[0].value == 210 * M
    assert "limit of 1 model calls" in answer.text
    assert "needs one value of revenue" in answer.text


def test_a_planners_own_number_supports_nothing(reports, model, assistant):  # noqa: F811
    play(model, {"steps": [item("capex"), formula("capex / 7351")]}, ["", ""])
    assert "7351" in assistant.ask("/research what is ACME's capex for each employee?").unverified


def test_a_malformed_plan_gets_one_more_try(model, assistant):
    model.play('{"steps": [{"name": "x", "tool": "python", "args": {}}]}')
    assert "did not reply in the form" in assistant.ask("/research what is going on?").error
    assert len(model.requests) == 2


def test_a_formula_may_name_the_metrics_of_one_step(reports, model, assistant):  # noqa: F811
    both = step("lines", "financials", companies=["ACME"], metrics=["capex", "revenue"], period="FY2024")
    plan = json.dumps({"steps": [both, formula("capex / revenue")]})
    model.play("<think>I will send {}.</think>" + plan, "")
    assert 0.1 in [figure.value for figure in assistant.ask("/research how much of revenue did ACME invest?").figures]


def test_a_server_is_asked_to_enforce_the_form_and_may_refuse(reports, world, model, assistant):  # noqa: F811
    plan = {"steps": [step("memo", "report", plan="memo", companies=["ACME"])]}
    model.play(json.dumps(plan))
    lacking(world, model, response_format="response_format is not supported")
    assert "## Bear case" in assistant.ask("/research write me a memo on Acme").text
    assert ["response_format" in json.loads(request.body) for request in world.asked("^model")] == [True, False]


def test_a_planners_label_cannot_state_a_number(reports, model, assistant):  # noqa: F811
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


def test_an_analyst_that_calls_for_a_memo_hands_it_over_whole(reports, model, assistant):  # noqa: F811
    model.play(call("research", plan="memo", companies=["ACME"]), "A short summary.")
    answer = assistant.ask("Write me a memo on Acme")
    assert "## Bear case" in answer.text
    assert (answer.usage.model_calls, answer.unverified) == (1, [])


def test_the_teams_own_replies_are_not_shown_as_the_analysts_draft(reports, model, assistant):  # noqa: F811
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


def test_a_writer_that_copies_a_mark_with_its_value_states_it_once(reports, model, assistant):  # noqa: F811
    def reply(request):
        prompt, evidence = request["messages"][0]["content"], request["messages"][-1]["content"]
        if prompt.startswith("You write"):
            return f"Capex was {re.search(r'{{.{7}}}=[$0-9.]+M', evidence)[0]}."
        return json.dumps({"steps": [item("capex")], "faults": []})

    model.play(reply)
    assert assistant.ask("/research what did ACME invest in FY2024?").text == "Capex was $210.0M."
