"""Which words of a chatty question count. The embedded model is scripted."""

import pytest

from tests.reports import Filer
from tests.small import calls


@pytest.mark.parametrize(
    ("question", "line", "args"),
    [
        ("They call ACME a sleepy utility. What was its volatility in 2023?", "stock", {"period": "2023"}),
        ("I've owned BOLT for twenty years. What did it return in 2023?", "stock: return", {"period": "2023"}),
        ("Confirm ACME's 2023 revenue before I put it in the deck.", "accounts", {"metrics": ["revenue"]}),
        ("ACME capex in 2023? Expecting a question on AI spending.", "accounts", {"metrics": ["capex"]}),
        ("For the trustees' binder, ACME's revenue in 2023", "accounts", {"metrics": ["revenue"]}),
        ("ACME sales in 2023 for a story on oil profits", "accounts", {"metrics": ["revenue"]}),
        ("Volatility of the carmaker BOLT in 2023", "stock", {"companies": ["BOLT"]}),
        ("ACME v BOLT revenue 2023", "accounts", {"companies": ["ACME", "BOLT"]}),
        ("ACME volume in September 2023, not August", "stock", {"period": "September 2023"}),
        ("ACME closing price on Jan. 26, 2024", "stock", {"period": "Jan 26, 2024"}),
        ("ACME free cash glow 2023", "accounts", {"metrics": ["free_cash_flow"]}),
        ("Forget dividends, how much was BOLT up in 2023?", "stock: return", {"metrics": ["price_return"]}),
        ("Had I held $900 of BOLT through 2023, what was it worth at year end?", "stock", {"period": "2023"}),
        ("Did ACME earn more per share than BOLT in 2023?", "accounts: net income", {"metrics": ["eps_diluted"]}),
        (
            "I want to compare the return of ACME, BOLT and CRUD",
            "stock: return",
            {"companies": ["ACME", "BOLT", "CRUD"]},
        ),
        ("I need revenue, net income and capex for ACME", "accounts", {"metrics": ["revenue", "net_income", "capex"]}),
        ("ACME's 2023 revenue? I also need net income.", "accounts", {"metrics": ["revenue", "net_income"]}),
        ("how did BOLT do in twenty twenty three", "stock: return", {"period": "2023"}),
        ("ACME closing price on June twenty eighth 2024", "stock", {"period": "June 28 2024"}),
        ("ACME's high and the low on 16 January 2024", "stock", {"metrics": ["high", "low"]}),
    ],
)
def test_background_is_passed_over(ask, question, line, args):
    ((_, given),) = calls(ask(question, line))
    assert args.items() <= given.items()
    assert "segment" not in given


@pytest.mark.parametrize(
    ("question", "segment"),
    [
        ("What was ACME's revenue in 2023? I mean from gaming.", "gaming"),
        ("I'm interested in the cloud business. What was ACME's revenue in 2023?", "cloud"),
        ("cloud: ACME revenue 2023", "cloud"),
        ("ACME revenue 2023. Europe only.", "Europe"),
        ("What was ACME's revenue in 2023 for the RoboArm?", "RoboArm"),
        ("How much revenue did Zephyr bring in for ACME in 2023?", "Zephyr"),
    ],
)
def test_what_narrows_a_figure_counts_wherever_it_stands(ask, question, segment):
    assert [args["segment"] for _, args in calls(ask(question, "accounts"))] == [segment]


@pytest.mark.parametrize(
    ("question", "line"),
    [
        ("I only buy green companies. Which stock returned most in 2023?", "screen: highest return"),
        ("I don't like tech. Which stock returned most in 2023?", "screen: highest return"),
        ("Who was the dog of the energy sector in 2023?", "screen: highest return"),
        ("ACME volatility in nineteen eighty seven", "stock"),
        ("ACME's volatility that same year", "stock"),
        ("Number of days ACME fell more than 5% in 2023", "stock: return"),
        ("ACME's real return in 2023", "stock: return"),
        ("In which year did ACME have its best return?", "stock: return"),
        ("ACME's gross profit in 2023, in percent", "accounts"),
        ("Is ACME as steady as Vexlorn? Show both betas for 2023.", "stock"),
    ],
)
def test_a_nearby_figure_is_not_given(ask, question, line):
    answer = ask(question, line)
    assert answer.error
    assert not answer.steps


@pytest.mark.parametrize(
    ("question", "offered"),
    [
        ("How many stocks fell more than 30% in 2023?", '(" below -30%")'),
        ("How many stocks had a drawdown worse than 30% in 2023?", '(" above 30%")'),
        ("Stocks with volatility of 20% or less in 2023", '(" below 20%")'),
        ("Which energy stock lagged the most in 2023?", '" screen" ": " ("lowest return")'),
        ("How many stocks were down more than 25% in 2023?", '(" below -25%")'),
        ("3 deepest drawdowns of 2023", '" screen" ": " ("highest drawdown")'),
        ("Rank stocks by 2023 return, best to worst", '" screen" ": " ("highest return")'),
        ("Which stocks returned over 15% with volatility under 20%?", '("return") (" above 15%")'),
        ("How many stocks breached 40% annualised volatility in 2023?", '(" above 40%")'),
    ],
)
def test_a_screen_follows_its_words(ask, engine, question, offered):
    ask(question, "decline: other")
    assert offered in engine.grammars[0]


def test_a_follow_up_to_an_unanswered_question_is_of_its_company(ask):
    ask("BOLT revenue 2022", "accounts")
    assert ask("ACME's adjusted EBITDA in 2023", "accounts").error
    ((_, args),) = calls(ask("and its net income that year?", "accounts"))
    assert (args["companies"], args["period"]) == (["ACME"], "2023")
    assert ask("ACME's adjusted EBITDA in 2023", "accounts").error
    assert "in full" in ask("same for BOLT", "same: instead").error


def test_a_follow_up_changes_the_figure_or_asks_back(ask, world):
    Filer(1001, "ACME ROBOTICS INC").serve(world)
    ask("ACME's best day in 2023", "stock")
    assert calls(ask("Ouch. And the worst one?", "same"))[0][1]["metrics"] == ["worst_day"]
    assert "in full" in ask("and that?", "same").error
    ask("ACME gross profit FY2024", "accounts")
    margin = ask("and the margin on that", "same")
    assert margin.figures[0].value == ask("/financials ACME gross_margin FY2024").figures[0].value


def test_that_sector_is_the_one_just_named(ask):
    answer = ask("Take energy: which stock in that sector did best in 2023?", "screen: highest return")
    assert "Energy" in answer.steps[0].args["query"]
