"""Worded arithmetic for the embedded model, which is scripted here."""

import pytest

from sql_market_agent.agents.small.reading.numbers import read_numbers
from sql_market_agent.agents.small.sum_kinds import kinds


@pytest.mark.parametrize(
    ("question", "line", "value"),
    [
        ("What is three quarters of 2 million?", "math", 1.5e6),
        ("After a 20% loss, what gain gets me back to even?", "math: break even (20% rate)", 0.25),
        (
            "My 50 shares pay $0.30 a quarter. How much a year?",
            "math: a year of quarters (50 count, $0.30 payment)",
            60,
        ),
        ("CAGR from 100 in 2020 to 121 in 2022", "math: cagr (100 start, 121 end, (2022 - 2020) years)", 0.1),
        ("twelve thousand dollars up 5 precent", "math: raised by (12000 USD amount, 5% rate)", 12600),
    ],
)
def test_a_worded_sum_is_computed_from_its_kind(ask, engine, question, line, value):
    answer = ask(question, line)
    assert line.partition(": ")[2] in engine.grammars[0]
    assert (answer.figures[0].value, answer.unverified) == (pytest.approx(value), [])


@pytest.mark.parametrize("kind", kinds(), ids=lambda kind: kind.name)
def test_each_kind_of_sum_takes_its_own_examples(assistant, kind):
    for question, said in kind.examples():
        given = read_numbers(question.replace("rule of 72", "rule"))
        sums = {
            kind.said([one.text for one in given], roles): kind.written(given, roles) for roles in kind.castings(given)
        }
        assert kind.suits(question), question
        assert assistant.call("calculator", expression=sums[said]).figures


def test_a_sum_is_followed_up_with_one_number_changed(ask):
    ask("What does $100 grow to at 10% for 2 years?", "math: compound ($100 amount, 10% rate, 2 years)")
    assert ask("and at 20%?", "same").figures[0].value == pytest.approx(144)
    assert "in full" in ask("now divide by 3", "same").error
