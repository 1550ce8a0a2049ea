"""The embedded model, scripted."""

import pytest

from sql_market_agent.agents.models import Models
from sql_market_agent.agents.small.engine import Completion


class ScriptedEngine:
    def __init__(self):
        self.lines, self.prompts, self.grammars = [], [], []

    def complete(self, prompt, grammar):
        self.prompts.append(prompt)
        self.grammars.append(grammar)
        return Completion(self.lines.pop(0), 10, 2)


@pytest.fixture
def engine(monkeypatch):
    engine = ScriptedEngine()
    monkeypatch.setattr(Models, "engine", lambda *_: engine)
    return engine


@pytest.fixture
def ask(engine, assistant):
    """Ask in one thread, with the model saying these lines."""
    thread = None

    def ask(question, *lines, files=()):
        nonlocal thread
        engine.lines = list(lines)
        answer = assistant.ask(question, files, thread)
        thread = answer.thread
        return answer

    return ask


def calls(answer):
    return [(step.tool, step.args) for step in answer.steps]
