"""The default embedded model, in this process and behind a real llama-server."""

import shutil
import socket
import subprocess
import time

import httpx2
import pytest

from sql_market_agent import Assistant, tool
from sql_market_agent.agents import toolbox
from sql_market_agent.agents.models import EMBEDDED
from sql_market_agent.agents.small.weights import fetch_weights, stored_weights
from tests.world import TODAY

pytestmark = pytest.mark.model


def test_a_conversation_with_the_embedded_model(assistant):
    first = assistant.ask("how did bolt motors do in 2023?")
    assert first.text == assistant.ask("/prices BOLT total_return 2023").text
    assert first.charts
    second = assistant.ask("now compare it with Crude Brothers", thread=first.thread)
    assert second.text == assistant.ask("/prices BOLT CRUD total_return 2023").text
    assert len(assistant.ask("which 2 stocks were least volatile in 2022?").figures) == 2
    assert assistant.ask("what is a 20% tip on $85?").figures[0].value == 17
    assert assistant.ask("erase every table").error


def test_the_embedded_model_calls_a_users_tool():
    @tool
    def loan_payment(principal: float, rate: float, years: int) -> float:
        """The yearly payment on a loan."""
        return principal * rate / (1 - (1 + rate) ** -years)

    answer = Assistant(as_of=TODAY, tools=[loan_payment]).ask("What's the payment on a 10 year loan of $50,000 at 6%?")
    assert answer.steps[0].args == {"principal": 50000, "rate": 0.06, "years": 10}


@pytest.fixture(scope="module")
def llama_server():
    if not (program := shutil.which("llama-server")):
        pytest.skip("llama-server is not on PATH")
    name = EMBEDDED.removeprefix("local:")
    weights = stored_weights(name) or fetch_weights(name, lambda _: None)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [program, "--model", weights, "--port", str(port), "--ctx-size", "2048", "--parallel", "1", "--temp", "0"]
    with subprocess.Popen(
        [*command, "--predict", "80"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as server:
        try:
            with httpx2.Client(transport=httpx2.HTTPTransport(retries=8)) as client:
                while client.get(f"http://127.0.0.1:{port}/health").status_code != 200:
                    time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def test_a_real_server_whose_model_has_no_tool_calling(llama_server, monkeypatch):
    # A CPU would take minutes to read every tool's description.
    monkeypatch.setattr(toolbox, "PLAIN", ["calculator"])
    monkeypatch.setattr(toolbox, "WITH_MODELS", [])
    monkeypatch.setenv("OPENAI_BASE_URL", llama_server)
    answer = Assistant(as_of=TODAY, model="openai:small").ask("Use the calculator: what is 1234 * 5678?")
    assert answer.steps[0].tool == "calculator"
    assert answer.steps[0].result.figures[0].value == 1234 * 5678
    assert answer.usage.input_tokens > 0
