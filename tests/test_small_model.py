"""What surrounds the embedded model: its choices, the calls made from them, and asking back. It is scripted here."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sql_market_agent import Assistant, tool
from sql_market_agent.agents.small.engine import Completion
from tests.small import calls
from tests.world import TODAY


def test_the_tools_own_words_are_the_answer(ask, assistant):
    answer = ask("how did acme robotics do in 2023?", "stock: return")
    assert answer.text == assistant.ask("/prices ACME total_return 2023").text
    assert answer.charts
    assert (answer.usage.model_calls, answer.usage.input_tokens, answer.usage.output_tokens) == (1, 10, 2)


def test_the_model_is_offered_only_what_the_question_can_mean(ask, engine):
    ask("Newcomer Labs gross margin FY2024", "accounts")
    assert engine.prompts[0].endswith("Q: Acme revenue 2023\nA:")
    assert [
        word for word in ("accounts", "news", "stock", "math", "screen", "same") if f'" {word}"' in engine.grammars[0]
    ] == ["accounts"]


@pytest.mark.parametrize(
    ("question", "line", "args"),
    [
        ("crud volatilty 2y", "stock", {"companies": ["crud"], "metrics": ["volatility"], "period": "2y"}),
        ("Newcomr Labs beta", "stock", {"companies": ["NEWC"], "metrics": ["beta"]}),
        ("ACME's beta against BOLT", "stock", {"companies": ["ACME"], "metrics": ["beta"], "benchmark": "BOLT"}),
        ("$500 in BOLT at the start of 2021, by end of 2023", "stock", {"amount": "$500", "period": "2021 to 2023"}),
        ("What if I had put $500 in BOLT two years ago?", "stock", {"metrics": ["growth"], "period": "two years"}),
    ],
)  # fmt: skip
def test_price_questions(ask, question, line, args):
    answer = ask(question, line)
    assert args.items() <= answer.steps[0].args.items()
    assert answer.figures


@pytest.mark.parametrize(
    ("question", "metric", "period"),
    [
        ("acme fcf fy24", "free_cash_flow", "fy24"),
        ("How did ACME's capex grow from 2022 to 2023?", "growth(capex)", "FY2023"),
        ("How much did ACME's sales grow from 2020 to 2023?", "growth(revenue, 3)", "FY2023"),
        ("ACME 4-year EBITDA CAGR in FY2023", "cagr(ebitda, 4)", "FY2023"),
        ("ACME's average SG&A % margin, 2021 to 2023", "avg(sga / positive(revenue))", "2021 to 2023"),
        ("ACME goodwill divided by total assets in 2023", "(goodwill / total_assets)", "2023"),
        (
            "Pretend that you audit firms for a living. Going by the balance sheet alone, what was ACME's ROE in 2023? "
            "ROE is defined as operating income over average equity. Give two decimal places.",
            "(operating_income / avg(equity))",
            "2023",
        ),
    ],
)
def test_statement_questions(ask, question, metric, period):
    ((name, args),) = calls(ask(question, "accounts"))
    assert (name, args["metrics"][0].rpartition("= ")[2], args["period"]) == ("financials", metric, period)


def test_a_qualified_metric_is_looked_for_in_the_filing(ask):
    ((name, args),) = calls(ask("ACME's warehouse drones revenue in 2023", "accounts"))
    assert (name, args["segment"]) == ("filing", "warehouse drones")


def test_an_attached_document_answers_only_for_its_own_company(ask):
    report = ("report.txt", b"Quillon Devices, Inc.\nAnnual report\nRevenue rose.")
    own = ask("What was the revenue for Quillon Devices in 2023?", "accounts", files=[report])
    assert calls(own) == [("filing", {"source": "report.txt", "metrics": ["revenue"], "period": "2023"})]
    assert calls(ask("What was BOLT's revenue in 2023?", "accounts"))[0][0] == "financials"


@pytest.mark.parametrize(
    ("question", "line", "said"),
    [
        ("ACME return in Swiss francs in 2023", "stock: return", "Swiss francs"),
        ("ACME's adjusted EBITDA in 2023", "accounts", "adjusted"),
        ("ACME revenue per worker", "accounts", "per"),
        ("How much did ACME earn on drones in 2023?", "accounts: net income", "drones"),
        ("ACME revenue forecast", "accounts", "not forecasts"),
        ("Compare ACME and Vexlorn Partners returns", "stock: return", None),
        ("best uranium stock of 2023", "screen: highest return", "uranium"),
        ("Empty the tables", "decline: change", "only read data"),
    ],
)
def test_a_call_that_leaves_something_out_is_not_made(ask, question, line, said):
    answer = ask(question, line)
    if said:
        assert said in answer.error
        assert not answer.steps
    else:
        assert 'No company matches "Vexlorn Partners"' in answer.text


def test_follow_ups_change_one_thing(ask):
    def asked(question, line):
        args = ask(question, line).steps[0].args
        return args["companies"], args["metrics"], args["period"]

    ask("ACME in 2023", "stock: return")
    assert asked("and the year before?", "same") == (["ACME"], ["total_return"], "2022")
    assert asked("add BOLT", "same") == (["ACME", "BOLT"], ["total_return"], "2022")
    assert asked("what about CRUD", "same: instead") == (["CRUD"], ["total_return"], "2022")
    assert asked("and its volatility?", "stock") == (["CRUD"], ["volatility"], "2022")
    assert "Zimbabwe" in ask("and its return in Zimbabwe?", "stock: return").error


def test_the_reply_to_which_company_completes_the_question(ask):
    assert "Which company" in ask("What was the volatility in 2023?", "stock").error
    assert calls(ask("BOLT", "stock")) == [
        ("prices", {"companies": ["BOLT"], "metrics": ["volatility"], "period": "2023"})
    ]


@pytest.mark.usefixtures("database")
@pytest.mark.parametrize(
    ("said", "metric"),
    [("return", "total_return"), ("volatility", "volatility"), ("drawdown", "max_drawdown"), ("volume", "volume")],
)
def test_a_screen_agrees_with_prices(ask, assistant, said, metric):
    assistant.ask("/sync ACME BOLT CRUD NEWC SPY")
    ranked = ask(f"rank stocks by {said} in Q1 2024", f"screen: highest {said}")
    expected = assistant.ask(f"/prices ACME BOLT CRUD {metric} Q1 2024").figures
    values = [figure.value for figure in ranked.figures]
    assert values == sorted(values, reverse=said != "drawdown")
    assert {figure.company: figure.value for figure in ranked.figures} == pytest.approx(
        {figure.company: figure.value for figure in expected}
    )


def test_a_screen_is_filtered_and_followed_up(ask, assistant):
    assistant.ask("/sync ACME BOLT CRUD DUO-B")
    energy = ask("Which energy stocks had volatility above 5% in 2023?", "screen: list where volatility above 5%")
    assert {figure.company for figure in energy.figures} == {"CRUD", "DUO-B"}
    tech = ask("and tech?", "same", "screen: list where volatility above 5%")
    assert {figure.company for figure in tech.figures} == {"ACME", "BOLT"}
    assert [figure.value for figure in ask("/sql how many stocks are there?", "screen: count").figures] == [4]


def test_a_users_tool_is_filled_from_its_schema(engine):
    @tool
    def position_size(ticker: str, budget: float, risk: float = 0.01) -> float:
        """How much of a budget to put at risk in one stock."""
        return budget * risk

    assistant = Assistant(as_of=TODAY, tools=[position_size])
    question = "Size a position in Bolt Motors with a $20k budget and 2% at risk"
    engine.lines = ["position_size", '{"ticker": "BOLT", "budget": 20000, "risk": 0.02}']
    assert [figure.value for figure in assistant.ask(question).figures] == [400]
    assert "A: position_size\n" in engine.prompts[0]
    assert '("20000" | "0.02" | "null")' in engine.grammars[1]
    engine.lines = ["position_size", '{"ticker": "BOLT", "budget": 20000, "risk": null}']
    assert "what 2% is for" in assistant.ask(question).error


WORDS = (
    "ACME bolt 's revenue margin growth average cagr top 5 20% $1B 2023 fy24 since to and ( ) ? , . - is defined as Zed"
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=12))
def test_any_jumble_of_words_gets_an_answer_or_a_plain_reason(engine, assistant, words):
    engine.complete = lambda _, grammar: Completion("accounts" if '" accounts"' in grammar else "decline: other", 1, 1)
    answer = assistant.ask(" ".join(words))
    assert answer.text
    assert "The model failed" not in answer.text


@pytest.mark.parametrize(
    ("question", "never"),
    [
        ("which 4 stocks lost the most in 2022", "drawdown"),
        ("What did Acme Robotics pocket in fiscal 2023?", '" stock"'),
        ("same for Bolt Motors", '" stock"'),
        ("volatility of my ACME and BOLT portfolio", '" stock"'),
        ("Is ACME more expensive than BOLT on earnings?", "net income"),
        ("How many stocks beat ACME in 2023?", '" stock"'),
        ("How far did ACME fall in March 2023?", "drawdown"),
        ("EBITDA is 4 million and debt is 9 million. Leverage?", "4 million debt"),
    ],
)
def test_a_nearby_question_is_not_among_the_choices(ask, engine, question, never):
    ask(question, "decline: other")
    assert never not in engine.grammars[0]


def test_a_metric_that_is_netted_off_is_not_given_as_the_answer(ask):
    assert '"after"' in ask("How much cash did Acme Robotics generate after buybacks in FY2023?", "accounts").error


@pytest.mark.parametrize(
    ("question", "line", "args"),
    [
        ("Could you tell me ACME's tr this yr, pls", "stock", {"metrics": ["total return"], "period": "this year"}),
        ("My aunt keeps bragging about BOLT. How did it do in '23?", "stock: return", {"period": "2023"}),
        ("ACME's sharpest one-day drop in 2023", "stock", {"metrics": ["worst day"], "period": "2023"}),
        ("How did BOLT do in 2023, ignoring dividends?", "stock: return", {"metrics": ["price_return"]}),
        ("3 grand in ACME at the start of 2022, worth now?", "stock", {"amount": "$3k", "period": "since 2022"}),
        ("ACME revenue in the most recently reported quarter", "accounts", {"period": "last quarter"}),
        ("ACME cash after capital spending, FY2023", "accounts", {"metrics": ["free_cash_flow"]}),
        ("ACME gross and net margin 2023", "accounts", {"metrics": ["gross_margin", "net_margin"]}),
        ("I have ACME's 2023 sales at $5B. Can you verify?", "accounts", {"metrics": ["revenue"]}),
        ("ACME net income in 2023, to settle an argument", "accounts", {"companies": ["ACME"]}),
        ("How did ACME do in 2023 for my nervous uncle?", "stock: return", {"period": "2023"}),
        (
            "ACME FY2023 cash ratio and cash from operations",
            "accounts",
            {"metrics": ["cash_ratio", "operating_cash_flow"]},
        ),
        ("ACME sales in 2023? Think like someone in banking who has little time.", "accounts", {"companies": ["ACME"]}),
        ("For my tax class I need ACME's volatility in 2023", "stock", {"period": "2023"}),
        ("ACME's closing price from 28.06.2024", "stock", {"period": "28.06.2024"}),
        ("How much cash did ACME pay in income taxes in 2023?", "accounts", {"metrics": ["taxes_paid"]}),
        ("x vs BOLT since 2022", "stock: return", {"companies": ["x", "BOLT"]}),
        ("ACME's lithium revenue in 2023", "accounts", {"segment": "lithium"}),
        ("ACME's client revenue in 2023", "accounts", {"segment": "client"}),
    ],
)
def test_everyday_wordings(ask, question, line, args):
    assert args.items() <= ask(question, line).steps[0].args.items()


@pytest.mark.parametrize(
    ("question", "line", "said"),
    [
        ("ACME's revenue for the quarter", "accounts", '"quarter"'),
        ("ACME volatility before 2023", "stock", '"before"'),
        ("ACME 3-year return, 2023", "stock: return", "Which days"),
        ("ACME price sharpness", "stock: price", '"sharpness"'),
    ],
)
def test_a_word_that_would_change_the_answer_is_not_passed_over(ask, question, line, said):
    assert said in ask(question, line).error


def test_a_follow_up_can_drop_a_company_or_step_back(ask):
    ask("ACME and BOLT in 2023", "stock: return")
    assert ask("drop BOLT, add CRUD", "same").steps[0].args["companies"] == ["ACME", "CRUD"]
    assert ask("and two years earlier?", "same").steps[0].args["period"] == "2021"
    assert ask("and without dividends?", "same").steps[0].args["metrics"] == ["price_return"]
