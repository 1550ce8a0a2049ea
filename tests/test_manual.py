"""The notebooks and the manual's examples, run against recordings of the real services."""

import re
import shlex
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from sql_market_agent import Assistant
from tests.test_cli import run

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

RECORDED_TO = "2025-10-31"
LIVE_ONLY = ("/trends", "/estimates")
# These examples are read and run up to the service, but the recordings lack their data, or they need a large model.
OUT_OF_REACH = "FRED has no series|Form 4s .* could not be read|openai:none needs a key"

pytestmark = pytest.mark.usefixtures("replay")


@pytest.mark.model
@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_runs(path):
    notebook = nbformat.read(path, as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell("[a.error for a in Out.values() if getattr(a, 'error', None)]"))
    NotebookClient(notebook).execute()
    assert notebook.cells[-1].outputs[0].data["text/plain"] == "[]"
    assert "<svg" in str(notebook.cells) or "data:image/png" in str(notebook.cells)


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.stem)
def test_a_pages_examples_run(page, monkeypatch):
    monkeypatch.setenv("MARKET_AGENT_MODEL", "openai:none")
    Path("data").symlink_to(ROOT / "data")
    Path("history.csv").write_text("Date,Last\n2023-12-29,10\n2024-01-02,11\n2024-01-03,12\n2024-01-04,11\n")
    Path("trades.csv").write_text("Date,Action,Symbol,Quantity,Amount\n2024-01-02,Buy,KO,10,-600\n")
    assistant = Assistant()
    thread = assistant.ask("/prices AAPL MSFT 2024", files=["history.csv"]).thread
    answers, names = [], {"assistant": assistant}
    for language, code in blocks(page):
        if language == "python":
            exec(code, names)
        elif language == "sql":
            assistant.call("sync", companies=["AAPL", "MSFT"], financials=True)
            answers.append(assistant.call("sql", query=code))
        for line in code.splitlines():
            if line.startswith("market-agent ask "):
                assert run(*shlex.split(line, comments=True)[1:]).exit_code == 0, line
            elif line.startswith("/"):
                on_the_day = assistant if line.startswith(LIVE_ONLY) else Assistant(as_of=RECORDED_TO)
                answers.append(on_the_day.ask(line, thread=thread if line.startswith(("/python", "/table")) else None))
    errors = {answer.question: answer.error for answer in answers if answer.error}
    assert {question: error for question, error in errors.items() if not re.search(OUT_OF_REACH, error)} == {}
