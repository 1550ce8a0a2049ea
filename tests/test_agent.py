"""The loop around a capable model. The model is scripted, so these say nothing of how well a real one answers."""

import re
import threading

import pytest
from langchain_classic.agents import AgentExecutor, create_tool_calling_agent
from langchain_core.prompts import ChatPromptTemplate

from sql_market_agent import Assistant, tool
from sql_market_agent.evidence import Answer
from sql_market_agent.evidence.events import Draft, StepFinished, StepStarted
from tests.scripted import call

RETURN = call("prices", companies=["acme"], period="2024", metrics=["total_return"])


def cite(request):
    """A reply that states the first figure of the last result."""
    return "The answer is " + re.search(r"\{\{\w+\}\}", request["messages"][-1]["content"])[0] + ", all told."


def test_a_question_takes_two_calls_and_streams_its_steps_and_text(model, assistant):
    model.play(RETURN, cite)
    *events, answer = assistant.stream("How did Acme do in 2024?")
    assert answer.text == f"The answer is {answer.figures[0]}, all told."
    assert (answer.usage.model_calls, answer.usage.output_tokens, len(answer.charts)) == (2, 20, 1)
    kinds = [type(event) for event in events if isinstance(event, StepStarted | StepFinished | Draft)]
    assert kinds[:3] == [StepStarted, StepFinished, Draft]
    assert kinds.count(Draft) > 1


def test_tools_called_together_run_together(model):
    meeting = threading.Barrier(2, timeout=20)

    @tool
    def meet(name: str) -> str:
        """Wait for the other."""
        meeting.wait()
        return name

    model.play([call("meet", name="first"), call("meet", name="second")], "Both came.")
    assert [step.error for step in Assistant(tools=[meet]).ask("Meet.").steps] == [None, None]


def test_a_follow_up_sees_the_thread_after_a_restart_behind_the_same_prefix(model, database, assistant):
    model.play(RETURN, cite, "Yes.")
    first = assistant.ask("How did Acme do in 2024?")
    Assistant().ask("Are you sure?", thread=first.thread)
    opening, _, follow_up = model.requests
    assert first.figures[0].id in str(follow_up["messages"])
    assert (opening["messages"][0], opening["tools"]) == (follow_up["messages"][0], follow_up["tools"])
    assert assistant.thread(first.thread).answers()[0] == first


def test_the_model_hears_of_files_only_once_one_is_attached(model, assistant):
    model.play("Hello.", "Hello.")
    assistant.ask("Hello")
    assistant.ask("Hello", [("holdings.csv", b"symbol,quantity\nACME,1\n")])
    assert ["read_as" in str(request["tools"]) for request in model.requests] == [False, True]


def test_a_tools_error_goes_back_to_the_model(model, assistant):
    model.play(call("no_such_tool"), call("prices", companies=7), RETURN, cite)
    answer = assistant.ask("How did Acme do in 2024?")
    assert "companies: input should be a valid list" in model.requests[2]["messages"][-1]["content"]
    assert (answer.error, len(answer.figures)) == (None, 1)


def test_the_model_can_decline(model, assistant):
    model.play(call("decline", reason="I can't change stored data."))
    answer = assistant.ask("Delete everything")
    assert (answer.error, answer.usage.model_calls) == ("I can't change stored data.", 1)


@pytest.mark.parametrize(
    ("setting", "calls", "said"), [({}, 12, "12 model calls"), ({"MARKET_AGENT_MAX_TOKENS": "10"}, 1, "10 tokens")]
)
def test_at_a_cap_it_answers_with_what_it_has(model, monkeypatch, setting, calls, said):
    for name, value in setting.items():
        monkeypatch.setenv(name, value)
    model.play(RETURN)
    answer = Assistant().ask("Go round in circles.")
    assert (len(model.requests), answer.error, len(answer.figures), len(answer.charts)) == (calls, None, 1, 1)
    assert f"limit of {said}" in answer.text


@pytest.fixture
def hang():
    released = threading.Event()
    yield lambda _: released.wait(60) and "Too late."
    released.set()


def test_a_hanging_model_is_left_at_the_time_cap(model, monkeypatch, hang):
    monkeypatch.setenv("MARKET_AGENT_MAX_SECONDS", "1")
    model.play(hang)
    assert re.search("limit of 1 seconds|took too long", Assistant().ask("Hello").error)


def test_stopping_keeps_what_was_found(model, assistant, hang):
    stop = threading.Event()
    model.play(RETURN, lambda request: stop.set() or hang(request))
    answer = assistant.ask("How did Acme do in 2024?", stop=stop)
    assert answer.figures
    assert "Stopped" in answer.text


@pytest.mark.parametrize(
    ("status", "cause"), [(401, "refused the API key"), (404, "no such model"), (429, "HTTP 429"), (500, "HTTP 500")]
)
def test_a_failing_model_gets_one_sentence_without_the_key(model, world, monkeypatch, status, cause):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    world.serve("^model/", {"error": {"message": "Incorrect API key provided: sk-secret"}}, status)
    answer = Assistant().ask("Hello")
    assert cause in answer.error
    assert "sk-secret" not in answer.model_dump_json()


def test_an_empty_reply_is_never_an_empty_answer(model, assistant):
    model.play("")
    assert "empty reply" in assistant.ask("Hello").error
    model.play(RETURN, "")
    assert "ACME's total return was" in assistant.ask("How did Acme do in 2024?").text


def test_a_thread_is_its_owners(assistant):
    thread = assistant.ask("/date").thread
    assert "no such thread" in Assistant(owner="another").ask("/date", thread=thread).error
    assert Assistant(owner="another").threads() == []


def test_our_tools_run_in_a_classic_agent_executor(model, assistant):
    model.play(RETURN, "Done.")
    prompt = ChatPromptTemplate([("human", "{input}"), ("placeholder", "{agent_scratchpad}")])
    tools = assistant.tools
    agent = create_tool_calling_agent(assistant.models.chat, tools, prompt)
    outcome = AgentExecutor(agent=agent, tools=tools, return_intermediate_steps=True).invoke({"input": "Acme in 2024?"})
    expected: Answer = assistant.ask("/prices ACME return 2024")
    assert str(expected.figures[0]) in outcome["intermediate_steps"][0][1]
