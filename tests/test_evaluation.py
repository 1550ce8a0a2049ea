"""`market-agent eval`. The model is scripted: this tests the scoring."""

import json

import pytest
from click.testing import CliRunner

from sql_market_agent.cli import main
from sql_market_agent.evaluation.cases import STARTER, read_cases
from tests.scripted import call


def evaluate(tmp_path, cases, *options):
    (tmp_path / "cases.jsonl").write_text(
        "\n".join(case if isinstance(case, str) else json.dumps(case) for case in cases)
    )
    return CliRunner().invoke(main, ["eval", "cases.jsonl", "--as-of", "2025-06-30", *options])


def test_answers_are_right_wrong_or_unanswered(tmp_path, model, assistant):
    prices = call("prices", companies=["ACME"], period="2023", metrics=["total_return"])
    model.play(prices, "", prices, "", call("decline", reason="No."))
    cases = [
        {"ask": "ACME in 2023?", "like": ["/prices ACME total_return 2023"]},
        {"ask": "and 2022?", "follows": True, "like": ["/prices ACME total_return 2022"]},
        {"ask": "What is 2 + 2?", "values": [4]},
        {"ask": "Drop it all", "refuses": True},
        {"ask": "NOPE in 2023?", "like": ["/prices NOPE 2023"]},
    ]
    result = evaluate(tmp_path, cases, "--json")
    score = json.loads(result.stdout)
    assert [score[key] for key in ("questions", "right", "wrong", "unanswered", "skipped")] == [4, 2, 1, 1, 1]
    assert (score["model_calls"], score["output_tokens"]) == (6, 60)
    assert "wrong: and 2022?\n    expected" in result.stderr
    assert model.requests[2]["messages"][1]["content"] == "ACME in 2023?"
    assert not assistant.threads()


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("{", "Line 1"),
        ('{"ask": "x"}', "give like, values"),
        ('{"ask": "x", "valeus": [1]}', "valeus"),
        ("", "no questions"),
    ],
)
def test_a_bad_file_gets_a_plain_reason(tmp_path, line, said):
    result = evaluate(tmp_path, [line])
    assert result.exit_code == 1
    assert said in result.stderr


def test_the_starter_file_is_valid():
    cases = read_cases(STARTER)
    assert len(cases) > 150
    assert not cases[0].follows


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1252"])
def test_a_file_is_read_however_windows_saved_it(tmp_path, encoding):
    (tmp_path / "cases.jsonl").write_text('{"ask": "Nestlé in €?", "values": [4]}\r\n' * 2, encoding)
    assert [case.ask for case in read_cases(tmp_path / "cases.jsonl")] == ["Nestlé in €?"] * 2
