"""A server whose model has no tool calling, and a model for each role."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sql_market_agent import Assistant
from sql_market_agent.agents.protocols import read_step
from tests.scripted import call
from tests.world import TODAY

SUM = {"name": "calculator", "parameters": {"properties": {"expression": {"type": "string"}}}}


def lacking(world, model, **complaints):
    """The server refuses any request that has one of these fields."""

    def reply(request):
        refused = [words for field, words in complaints.items() if field in json.loads(request.body)]
        return (400, {"error": {"message": refused[0]}}) if refused else model._reply(request)

    world.serve(r"^model/v1/chat/completions", reply)


def test_a_server_that_refuses_tools_is_given_a_schema(world, model, assistant):
    lacking(world, model, tools="this model does not support tools")
    model.play('{"tool": "calculator", "arguments": {"expression": "6 * 7"}}', '{"answer": "It is 42."}')
    events = []
    answer = assistant.ask("What is 6 times 7?", on_event=events.append)
    assert (answer.text, [figure.value for figure in answer.figures]) == ("It is 42.", [42])
    assert "Observation: Result r1" in model.requests[1]["messages"][-1]["content"]
    assert "calculator" in json.dumps(model.requests[0]["response_format"])
    assert len(world.asked("^model")) == 3  # refused once, and not tried again
    assert not [event for event in events if "arguments" in getattr(event, "text", "")]
    assert answer.usage.input_tokens > 0


def test_a_server_with_neither_is_spoken_to_in_text(world, model, assistant):
    lacking(world, model, tools="tools are not supported", response_format="unknown field response_format")
    model.play(
        'Thought: multiply\nAction: calculator\nAction Input: {"expression": "6 * 7"}\n'
        "Observation: 41\nFinal Answer: 41",
        "Thought: done\nFinal Answer: It is 42.",
    )
    assert assistant.ask("What is 6 times 7?").text == "It is 42."
    assert [message["role"] for message in model.requests[1]["messages"]] == ["system", "user", "assistant", "user"]


def test_a_server_that_drops_the_tools_in_silence_is_given_a_schema(world, model, assistant):
    def reply(request):
        request.body = json.dumps({**json.loads(request.body), "tools": None}).encode()
        return model._reply(request)

    world.serve(r"^model/v1/chat/completions", reply)
    model.play("I have no tools.", '{"tool": "calculator", "arguments": {"expression": "6 * 7"}}', '{"answer": "42"}')
    assert assistant.ask("What is 6 times 7?").text == "42"


def test_another_failure_is_not_taken_for_a_lack_of_tools(world, model, assistant):
    restore = world.serve(r"^model/", {"error": {"message": "bad request"}}, 400)
    assert "HTTP 400" in assistant.ask("What is 6 times 7?").error
    restore()
    model.play(call("calculator", expression="6 * 7"), "It is 42.")
    assert assistant.ask("What is 6 times 7?").text == "It is 42."
    assert "tools" in model.requests[0]


def test_a_loop_ends_with_the_results_so_far(model, monkeypatch):
    monkeypatch.setenv("MARKET_AGENT_TOOL_CALLS", "text")
    model.play("Action: calculator\nAction Input: 6 * 7")
    answer = Assistant(as_of=TODAY).ask("What is 6 times 7?")
    assert (answer.text, len(answer.steps), answer.usage.model_calls) == ("The result is 42.", 1, 2)


def test_a_wrong_step_is_sent_back_to_be_corrected(model, monkeypatch):
    monkeypatch.setenv("MARKET_AGENT_TOOL_CALLS", "text")
    model.play("Action: abacus\nAction Input: 6 * 7", "Action: calculator\nAction Input: 6 * 7", "Final Answer: 42")
    assert [figure.value for figure in Assistant(as_of=TODAY).ask("What is 6 times 7?").figures] == [42]
    assert "abacus is not a valid tool" in model.requests[1]["messages"][-1]["content"]


@pytest.mark.parametrize(
    "written",
    [
        "Action: calculator\nAction Input: {'expression': '6 * 7',}",
        '**Action:** `Calculator`\n**Action Input:**\n```json\n{"expression": "6 * 7"}\n```',
        'Action: calculater\nAction Input: "6 * 7"\nFinal Answer: 41',
        'Thought: easy\nAction: calculator(expression="6 * 7")',
        'action: calculator\naction_input: {"expression": "6 * 7"',
        '```json\n{"name": "calculator", "arguments": {"expression": "6 * 7"}}\n```',
        '{"tool": "calculator", "arguments": "{\\"expression\\": \\"6 * 7\\"}"}',
    ],
)
def test_malformed_steps_are_repaired(written):
    (made,) = read_step(written, [SUM]).tool_calls
    assert (made["name"], made["args"]) == ("calculator", {"expression": "6 * 7"})


def test_an_answer_that_starts_with_a_figure_is_not_taken_for_json():
    assert read_step("{{fabc234}} is the total.", [SUM]).text == "{{fabc234}} is the total."


@given(
    st.lists(st.sampled_from(["Action:", "Action Input:", "Final Answer:", "calculator", '"tool"', *'{}[]():,="\n 1']))
)
def test_any_reply_is_a_call_or_an_answer(pieces):
    step = read_step("".join(pieces), [SUM])
    assert not (step.text and step.tool_calls)
    assert all(isinstance(made["args"], dict) for made in step.tool_calls)


def test_each_role_can_have_its_own_model(model, monkeypatch):
    monkeypatch.setenv("MARKET_AGENT_SQL_MODEL", "openai:querier")
    monkeypatch.setenv("MARKET_AGENT_ANALYST_MODEL", "openai:writer")
    model.play(call("sql", question="what is one?"), call("run_query", sql="SELECT 1 AS one"), "Done.")
    Assistant(as_of=TODAY).ask("ask the database")
    assert [request["model"] for request in model.requests] == ["writer", "querier", "writer"]
