import json
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from sql_market_agent.cli import main


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def test_ask_prints_the_answer_with_footnotes():
    output = " ".join(run("ask", "/prices ACME return 2024").output.split())
    assert "ACME's total return was" in output
    assert re.search(r"ACME adjusted close, 2023-12-29: \S+ · 1 row from Yahoo", output)
    assert "1 figure, traced" in output


def test_json_is_the_answers_dict(assistant):
    printed = json.loads(run("--as-of", "2025-06-30", "ask", "--json", "/prices", "ACME", "YTD").output)
    expected = assistant.ask("/prices ACME YTD").to_dict()
    assert printed.keys() == expected.keys()
    assert all(printed[key] == expected[key] for key in ("text", "figures", "tables", "charts", "error"))


def test_an_answer_is_exported_beside_its_json():
    printed = json.loads(run("ask", "--json", "--export", "sum.md", "/calculator 6 * 7").output)
    assert printed["figures"][0]["value"] == 42
    assert "42" in Path("sum.md").read_text("utf-8")


def test_an_answer_is_exported_though_nobody_reads_the_output():
    command = [Path(sys.executable).with_name("market-agent"), "ask", "--export", "sum.md", "/calculator 6 * 7"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert "42" in Path("sum.md").read_text("utf-8")


def test_the_list_of_commands_cuts_no_description_short():
    assert "..." not in run("--help").output.partition("Commands:")[2]


def test_help_lists_every_command_with_its_examples(assistant):
    text = assistant.ask("/help").text
    assert all(example in text for tool in assistant.toolbox.values() for example in tool.examples)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("ask", "/prices NOPEX"), "NOPEX"),
        (("ask", "/date", "--file", "absent.csv"), "Can't read absent.csv"),
        (("ask", "/teleport"), "/prices"),
        (("sync",), "Nothing is stored yet"),
    ],
)
def test_a_failure_is_one_sentence_and_a_status(arguments, cause):
    outcome = run(*arguments)
    assert (outcome.exit_code, outcome.output.count("\n")) == (1, 1)
    assert cause in outcome.output


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [("MAX_TOKENS", "many", "MARKET_AGENT_MAX_TOKENS is not valid"), ("DATABASE_URL", "mysql://x", "must look like")],
)
def test_a_bad_setting_is_named(monkeypatch, name, value, cause):
    monkeypatch.setenv(f"MARKET_AGENT_{name}", value)
    assert cause in run("ask", "/date").output


def test_sync_fails_its_status_when_a_symbol_does():
    assert run("sync", "ACME", "--list", "sp500").exit_code == 0
    assert run("sync", "ACME", "NOPEX").exit_code == 1


def test_doctor_reports_each_part(world, model):
    world.fail(429, "tavily")
    outcome = run("doctor")
    lines = {line[5:19].strip(): line for line in outcome.output.splitlines()}
    assert all(lines[part].startswith("ok") for part in ("Database", "Yahoo Finance", "SEC", "Model"))
    assert lines["Tavily"].startswith("FAIL")
    assert "Python sandbox" in lines
    assert outcome.exit_code == 1


def test_doctor_fails_a_model_that_is_neither_stored_nor_within_reach(world, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", world.url)
    world.fail(503, "^api/models")
    assert re.search(r"FAIL Model .* can't be downloaded", run("doctor").output)


def test_a_slash_command_loads_neither_langchain_nor_streamlit():
    program = (
        "import sys; from sql_market_agent import Assistant; "
        "assert not Assistant().ask('/sql SELECT max(close) FROM prices WHERE symbol = \\'ACME\\'').error; "
        "print([name for name in ('langchain_core', 'streamlit') if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "[]\n"


@pytest.mark.parametrize(
    ("program", "unwanted"),
    [
        ("from sql_market_agent import Assistant; assert not Assistant().ask('/calculator 1 + 1').error", "pandas"),
        ("import sql_market_agent.tools.query, sql_market_agent.tools.financials.tool", "pandas"),
        ("import sql_market_agent.ui.launch", "sqlalchemy"),
        ("import sql_market_agent.ui.frame", "pandas"),
    ],
)
def test_what_must_start_quickly_leaves_slow_libraries_for_later(program, unwanted):
    subprocess.run([sys.executable, "-c", f"import sys; {program}; assert {unwanted!r} not in sys.modules"], check=True)


def test_the_tool_reference_is_current():
    script = Path(__file__).parent.parent / "docs" / "tools.py"
    assert script.with_suffix(".md").read_text("utf-8") == runpy.run_path(str(script))["page"]()
