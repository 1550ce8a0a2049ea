"""Every example in the manual and the notebooks, run on made-up data with a scripted model."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import nbformat
import pytest
from markdown_it import MarkdownIt
from nbclient import NotebookClient

from sql_market_agent import Assistant
from sql_market_agent.cli import main
from sql_market_agent.settings import Settings
from tests.namesakes import LAST_FILED, annual_report, serve_namesakes
from tests.scripted import call
from tests.test_cli import run

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

# Any other line of a code block must run here, and succeed.
RUN_ELSEWHERE = {
    "make run": "test_app.py starts the app",
    "make test": ".ci/run",
    "docker compose up": "test_compose.py starts each service, and the workflow starts the stack",
}
# Slash commands in running text that are patterns, not examples.
PATTERNS = {"/table ANSWER", "/filing https://www.sec.gov/Archives/…"}
LIVE_ONLY = ("/trends", "/estimates", "/overview")
FILES = {
    "history.csv": "Date,Last\n2023-12-29,10\n2024-01-02,11\n2024-01-03,12\n2024-01-04,11\n",
    "trades.csv": "Date,Action,Symbol,Quantity,Amount\n2024-01-02,Buy,KO,10,-600\n",
    "report.htm": annual_report("Quillon Works, Inc.", 2023),
}


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


def blocks(page, language):
    return [token.content for token in tokens(page) if token.type == "fence" and token.info == language]


def inline(page, kind):
    return [child for token in tokens(page) for child in token.children or () if child.type == kind]


def spans(page, start):
    return [span.content for span in inline(page, "code_inline") if re.match(start, span.content)]


def lines(block):
    return [line.partition("  #")[0].strip() for line in block.splitlines() if line]


def slash_commands(page):
    written = [line for block in blocks(page, "") for line in lines(block)] + spans(page, r"/\w+ ")
    return [command for command in written if command not in PATTERNS]


def pages_with(examples):
    return pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.stem)


def reply(request):
    """Plays each role just well enough for a question to be answered."""
    prompt, tools = request["messages"][0]["content"], json.dumps(request.get("tools", []))
    if prompt.startswith("You plan"):
        margins = {"companies": ["NKE"], "metrics": ["operating_margin"]}
        return json.dumps({"steps": [{"name": "margins", "tool": "financials", "args": margins}]})
    if prompt.startswith("You check"):
        return json.dumps({"faults": []})
    if "run_query" in tools:
        return call("run_query", sql="SELECT symbol FROM yearly WHERE year = 2022 ORDER BY total_return")
    if "prices" in tools and request["messages"][-1]["role"] == "user":
        return call("prices", companies=["NFLX"], metrics=["total_return"], period="2023")
    return "Here is what was found."


@pytest.fixture
def reader(world, model, no_embedding):
    """Someone in a clone, with a model and a few files of their own."""
    serve_namesakes(world)
    model.play(reply)
    for folder in ("data", "benchmarks"):
        Path(folder).symlink_to(ROOT / folder)
    for name, text in FILES.items():
        Path(name).write_text(text, "utf-8")


@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_runs(reader, path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    notebook = nbformat.read(path, as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell("[a.error for a in Out.values() if getattr(a, 'error', None)]"))
    NotebookClient(notebook).execute()
    assert notebook.cells[-1].outputs[0].data["text/plain"] == "[]"
    assert "<svg" in str(notebook.cells) or "data:image/png" in str(notebook.cells)


@pages_with(slash_commands)
def test_slash_commands_succeed(reader, page):
    thread = Assistant().ask("/prices AAPL MSFT 2024", files=["history.csv", "report.htm"]).thread
    errors = {
        command: Assistant(as_of=None if command.startswith(LIVE_ONLY) else LAST_FILED).ask(command, (), thread).error
        for command in slash_commands(page)
    }
    assert not any(errors.values()), "\n".join(f"{command}: {error}" for command, error in errors.items() if error)


@pages_with(lambda page: blocks(page, "sql"))
def test_queries_run(reader, page):
    assistant = Assistant(as_of=LAST_FILED)
    assistant.call("sync", companies=["AAPL", "MSFT"], financials=True)
    assert not any(assistant.call("sql", query=query).error for query in blocks(page, "sql"))


@pages_with(lambda page: blocks(page, "python"))
def test_python_runs_and_each_answer_succeeds(reader, page, monkeypatch):
    answers = []

    def recorded(method):
        def record(*arguments, **named):
            answers.append(method(*arguments, **named))
            return answers[-1]

        return record

    for name in ("ask", "call"):
        monkeypatch.setattr(Assistant, name, recorded(getattr(Assistant, name)))
    names = {"assistant": Assistant(as_of=LAST_FILED)}
    for code in blocks(page, "python"):
        exec(code, names)
    assert {answer.error for answer in answers} == {None}


def outside_docker(line):
    """What the line does in the app's container, with a folder for its volume."""
    line = re.sub(r"^docker compose (exec (-T )?app )?", "", line)
    return re.sub(r"(app:| )/data/", " volume/", line)


@pages_with(lambda page: blocks(page, "sh"))
def test_shell_commands_succeed(reader, page, monkeypatch):
    Path("volume").mkdir()
    Path("mine.jsonl").write_text("".join(blocks(page, "json")), "utf-8")
    for number, block in enumerate(blocks(page, "sh")):
        monkeypatch.setenv("MARKET_AGENT_HOME", f"home{number}")
        for line in [outside_docker(line) for line in lines(block) if line not in RUN_ELSEWHERE]:
            program, *arguments = shlex.split(line)
            if program == "market-agent":
                outcome = run(*arguments, "--limit=3") if arguments[0] == "eval" else run(*arguments)
                assert outcome.exit_code == 0, f"{line}: {outcome.output}"
                assert "0 of 0 right" not in outcome.output, f"{line} skipped every question"
            else:
                assert program in ("cp", "rm", "sh"), f"Nothing runs {line}"
                subprocess.run(line, shell=True, check=True)


@pages_with(lambda page: blocks(page, "dotenv"))
def test_settings_are_read(page):
    for block in blocks(page, "dotenv"):
        Path(".env").write_text(block, "utf-8")
        assert {line.partition("=")[2] for line in lines(block)} <= set(Settings().model_dump().values())


def test_no_example_is_passed_over():
    languages = {token.info for page in PAGES for token in tokens(page) if token.type == "fence"}
    assert languages == {"", "sh", "python", "sql", "json", "dotenv"}
    assert RUN_ELSEWHERE.keys() <= {line for page in PAGES for block in blocks(page, "sh") for line in lines(block)}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_commands_that_a_page_mentions_exist(page):
    commands = spans(page, "") + [line for block in blocks(page, "sh") for line in lines(block)]
    for command in commands:
        if target := re.match(r"make (\w+)", command):
            assert f"\n{target[1]}:" in (ROOT / "Makefile").read_text("utf-8")
        if script := re.search(r"python (?:-m )?([\w./]+?)(?:\.py)?(?: |$)", command):
            path = ROOT / script[1].replace(".", "/")
            assert path.with_suffix(".py").exists() or (path / "__main__.py").exists(), command
        if usage := re.match(r"market-agent ([a-z]+)?", command):
            options = (main.commands[usage[1]] if usage[1] else main).params
            assert set(re.findall(r"--[a-z-]+", command)) <= {name for option in options for name in option.opts}


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for address in [link.attrs["href"] for link in inline(page, "link_open") if "://" not in link.attrs["href"]]:
        name, _, anchor = address.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), address
        assert not anchor or anchor in anchors(target), address
