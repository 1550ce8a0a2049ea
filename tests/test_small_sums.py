"""Worded arithmetic for the embedded model, which is scripted here."""

import pytest

from sql_market_agent.agents.small.reading.numbers import read_numbers
from sql_market_agent.agents.small.sum_kinds import kinds


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("What is three quarters of 2 million?", 1.5e6),
        ("After a 20% loss, what gain gets me back to even?", 0.25),
        ("CAGR from 100 in 2020 to 121 in 2022", 0.1),
        ("twelve thousand dollars up 5 precent", 12600),
        ("EBITDA is 4 million and debt is 9 million. Leverage?", 2.25),
        ("Equity 80B, net income 12B. ROE?", 0.15),
        ("My 50 shares pay $0.30 a quarter. How much a year?", 60),
        ("I earn $60,000 and put 5% in my 403b. How much is that a month?", 250),
        ("I earn $4,000 a month and save 10%. How much do I save?", 400),
        ("Simple interest on $1,000 at 8% for 18 months?", 120),
        ("I invest $1,000 at age 30 at 10% a year. What is it worth at age 32?", 1210),
        ("Guidance is $105M to $115M, against $100M last year. What growth is the midpoint?", 0.1),
        ("cagr 100 -> 121, 2y", 0.1),
        ("I paid 200 dollar and sold at 250 dollar. Percent gain?", 0.25),
        ("75% of my fund made 8% and the other 25% lost 4%. Overall return?", 0.05),
        ("A 20% drop followed by a 20% bounce is what net return?", -0.04),
        ("Convert 200 euros to dollars at 1.25 dollars per euro", 250),
        ("cagr from a hundred to 121 over two years", 0.1),
        ("A firm has 4,2 million of profit and 35 million of sales. Margin?", 0.12),
        ("A $1,000 budget is cut by 10% each year for two years. Where does it end up?", 810),
        ("paid 900 for 60 shares whats that each", 15),
        ("it went 80 to 60 whats that in %", -0.25),
        ("rent going from 1000 to 1100 % increase?", 0.1),
        ("How many euros is $250 if 1 euro is 1.25 dollars?", 200),
    ],
)
def test_a_worded_sum_is_computed_from_its_kind(ask, question, value):
    answer = ask(question, "math")
    assert (answer.figures[0].value, answer.unverified) == (pytest.approx(value), [])


@pytest.mark.parametrize(
    "question",
    [
        "A firm makes $9 billion a year from 40 plants. How much is that per second?",
        "I pay $200 biweekly on a $9,000 loan. How long will it take?",
        "A $1,000 bond with a 5% coupon costs $950. What is its yield to maturity?",
        "We paid $9m for net assets of $6m. Goodwill?",
        "I have $900 and 14 llamas. What now?",
    ],
)
def test_a_sum_of_no_known_kind_is_asked_back(ask, question):
    assert "which sum" in ask(question, "math").error


@pytest.mark.parametrize(
    "question", ["count stocks with 2024 vol under 20%", "Where was the 10 year treasury on Sept 30, 2024?"]
)
def test_a_date_is_no_part_of_a_sum(ask, engine, question):
    ask(question, "decline: other")
    assert '" math"' not in "".join(engine.grammars)


def test_a_count_is_not_given_as_money(ask):
    (figure,) = ask("How many shares can I buy with $900 at 45 each?", "math").figures
    assert str(figure) == "20"


@pytest.mark.parametrize("kind", kinds(), ids=lambda kind: kind.name)
def test_each_kind_of_sum_takes_its_own_examples(assistant, kind):
    for question, roles in kind.examples():
        given = read_numbers(question)
        castings = kind.castings(given)
        assert kind.suits(question), question
        assert castings[roles] == max(castings.values()), question
        assert assistant.call("calculator", expression=kind.written(given, roles, question)).figures


def test_a_sum_is_followed_up_with_one_number_changed(ask):
    ask("What does $100 grow to at 10% for 2 years?", "math")
    assert ask("and at 20%?", "same").figures[0].value == pytest.approx(144)
    assert "in full" in ask("now divide by 3", "same").error
