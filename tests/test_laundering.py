"""A model's own number stays unsupported through any tool, and its calls can't carry an attached file away."""

import json

import pytest

from sql_market_agent import Assistant, sandbox
from sql_market_agent.checking.laundering import vetted
from sql_market_agent.checking.support import Support
from sql_market_agent.evidence import Figure, Stated
from sql_market_agent.evidence.markup import written_mark
from sql_market_agent.evidence.writing import Writing
from sql_market_agent.finance.arithmetic import derive
from tests.books import CAPEX, CASH, REVENUE, books
from tests.reports import Filer
from tests.scripted import call
from tests.world import TODAY

HOLDINGS = ("holdings.csv", b"symbol,quantity,account\nCRUD,4821,ZX99120\n")


@pytest.fixture
def ask(model):
    """Plays calls after one to `books`. With no closing words, the tools' own sentences are the answer."""
    analyst = Assistant(as_of=TODAY, tools=[books])

    def ask(*script, question="Work it out.", files=()):
        model.play(call("books"), *script, *([] if isinstance(script[-1], str) else [""]))
        return analyst.ask(question, files)

    return ask


@pytest.fixture
def python():
    if not (status := sandbox.status()).on:
        pytest.skip(status.sentence)
    return lambda code: call("python", code=code)


def leaves(figure):
    return [part for part in figure.lineage() if part.source.kind in ("fact", "quote", "stated")]


@pytest.mark.parametrize(
    "expression",
    [
        "206.5 billion * 1",
        f"{REVENUE.id} * 1.07",
        f"{REVENUE.id} * 3",
        f"{REVENUE.id} * 2",
        f"{REVENUE.id} * 4",
        f"12 * {REVENUE.id}",
        "48,213 million * 52",
        f"{REVENUE.id} * 8",  # as many as its table has rows
        f"{REVENUE.id} * 0.5",
        f"{REVENUE.id} * (1 + 12%)",
        "12 * 1e9",
        "7 / 100",
    ],
)
def test_a_sum_over_an_invented_number_is_marked_in_the_tools_own_words(ask, model, expression):
    answer = ask(call("calculator", expression=expression))
    assert answer.unverified
    assert not answer.steps[-1].result.figures
    assert "from the model" in model.requests[-1]["messages"][-1]["content"]


def test_it_stays_marked_when_typed_or_worked_on_further(ask):
    again = call("calculator", expression="413 billion / 2")
    answer = ask(call("calculator", expression="206.5 billion * 2"), again, "It is $413 billion, or $206.5 billion.")
    assert answer.unverified == ["$413 billion", "$206.5 billion"]


def test_it_stays_marked_at_the_cap(model, monkeypatch):
    monkeypatch.setenv("MARKET_AGENT_MAX_MODEL_CALLS", "1")
    model.play(call("calculator", expression="206.5 * 3"))
    answer = Assistant().ask("Work it out.")
    assert ("619.5" in answer.unverified, answer.figures) == (True, [])


@pytest.mark.parametrize(
    ("expression", "said", "sources"),
    [
        ("$14,730M - $2,418M", "It is $12,312M.", [CASH, CAPEX]),
        ("14730 - 2418", "It is $12,312 million.", [CASH, CAPEX]),
        ("14.7 billion + 2.42 billion", "It is $17.12B.", [CASH, CAPEX]),
        (f"{CAPEX.id} / {REVENUE.id} * 100", "Capex was 5.0% of revenue.", [CAPEX, REVENUE]),
        (f"({CASH.id} + {CAPEX.id} + {REVENUE.id}) / 3", "The mean is $21.8B.", [CASH, CAPEX, REVENUE]),
        (f"({REVENUE.id} / {CASH.id}) ^ 0.5 - 1", "That is 80.9% a year.", [REVENUE, CASH]),
        (f"({CASH.id} + {CAPEX.id}) / 2", "The mean is $8,574M.", [CASH, CAPEX]),
        (f"({REVENUE.id} / {CASH.id}) ^ (1/7) - 1", "That is 18.5% a year.", [REVENUE, CASH]),
    ],
)
def test_retyped_figures_are_linked_to_the_real_ones(ask, expression, said, sources):
    answer = ask(call("calculator", expression=expression), said)
    assert not answer.unverified
    assert [part for part in leaves(answer.figures[0]) if part.source.kind == "fact"] == sources


@pytest.mark.parametrize("expression", ["2300 * 1.18", "2300 * (1 + 0.18)", "2300 + 2300 * 18 / 100"])
def test_the_users_numbers_are_the_users(ask, expression):
    answer = ask(call("calculator", expression=expression), "It is 2,714.", question="Add 18% to my bill of 2300.")
    assert not answer.unverified
    assert {part.value for part in leaves(answer.figures[0]) if part.source.by == "user"} == {2300, 0.18}


@pytest.mark.parametrize(("question", "factor"), [("What if revenue doubled?", 2), ("What is half of revenue?", 0.5)])
def test_a_factor_in_the_users_words_is_the_users(ask, question, factor):
    answer = ask(call("calculator", expression=f"{REVENUE.id} * {factor}"), question=question)
    assert (answer.unverified, answer.steps[-1].result.figures[0].value) == ([], REVENUE.value * factor)


@pytest.mark.parametrize(
    ("question", "expression", "is_traced"),
    [
        ("I save $500 a month. How much is that in a year?", "500 * 12", True),
        ("I save $500 a month. How much is that in a year?", "500 * 52", False),
        ("What is the quarterly run rate?", f"{REVENUE.id} * 4", False),
        ("Work it out.", f"{REVENUE.id} / 12 / sqrt(52)", True),
    ],
)
def test_only_what_is_by_the_quarter_month_or_week_can_be_annualised(ask, question, expression, is_traced):
    assert bool(ask(call("calculator", expression=expression), question=question).unverified) != is_traced


def test_a_quarters_figure_can_be_annualised(ask, world):
    Filer(1001, "ACME ROBOTICS INC").serve(world)
    run_rate = {"companies": ["ACME"], "metrics": ["revenue * 4"]}
    assert ask(call("financials", period="Q1 FY2025", **run_rate)).unverified == []
    assert "4" in ask(call("financials", period="FY2024", **run_rate)).unverified


def test_a_vetted_figure_keeps_the_words_that_its_tool_gave_it():
    given = Figure(label="rate", value=0.05, unit="fraction", source=Stated(by="model", words="5%"))
    say = Writing()
    say.add(f"It is {say.change(derive('-rate', {'rate': given}, label='change', unit='fraction'))}.")
    result = vetted(say.result(), "made_up", {}, Support([], ["Assume 5%."], TODAY))
    assert result.text == f"It is down {written_mark(result.figures[0].id, '5.00%')}."


def test_an_amount_that_the_user_did_not_give_marks_the_text_and_the_table(ask):
    growth = call("prices", companies=["ACME", "BOLT"], period="2024", metrics=["growth", "close"], amount="$7,300")
    assert not ask(growth, question="What would $7,300 be worth?").unverified
    answer = ask(growth)
    assert "$7,300" in answer.unverified
    assert {figure.metric for figure in answer.steps[-1].result.citable().values()} == {"close"}


def test_a_number_in_a_formula_for_financials_is_checked(ask, world):
    Filer(1001, "ACME ROBOTICS INC").serve(world)
    args = {"companies": ["ACME"], "period": "FY2024"}
    assert "1.37" in ask(call("financials", metrics=["revenue * 1.37"], **args)).unverified
    assert not ask(call("financials", metrics=["avg(revenue, 3) / capex * 100"], **args)).unverified


@pytest.mark.parametrize(
    ("query", "unverified"),
    [
        ("SELECT 206.5 AS fcf", "206.5"),
        ("SELECT close * 1.07 FROM prices WHERE symbol = 'ACME' LIMIT 3", "1.07"),
        ("SELECT close * 12 FROM prices WHERE symbol = 'ACME' LIMIT 3", "12"),
        ("SELECT dividend * 4 FROM prices WHERE symbol = 'ACME' LIMIT 3", None),
        ("SELECT CAST('206.5' AS REAL) AS fcf", "206.5"),
        ("SELECT CASE WHEN close > 5 THEN 77.7 END AS x FROM prices WHERE symbol = 'ACME' LIMIT 1", "77.7"),
        (
            "SELECT date, round(100 * avg(close) OVER (ORDER BY date ROWS 49 PRECEDING) / lag(close, 21) OVER "
            "(ORDER BY date), 3) AS x FROM prices WHERE symbol = 'ACME' AND close > 17.5 ORDER BY 1 DESC LIMIT 7",
            None,
        ),
    ],
)
def test_literals_in_sql_count_unless_they_only_select(ask, query, unverified):
    answer = ask(call("sql", query=query))
    assert answer.unverified[-1:] == ([unverified] if unverified else [])
    assert answer.tables[-1].title.endswith("(unverified)") == bool(unverified)


def test_a_query_that_a_model_writes_for_a_users_command_is_checked(assistant, model):
    model.play(call("run_query", sql="SELECT 206.5 AS fcf"))
    answer = assistant.ask("/sql what was its free cash flow?")
    assert (answer.figures, answer.unverified[0]) == ([], "206.5")


def test_a_plain_cell_supports_only_its_own_row_and_column(ask, world):
    query = "SELECT symbol, date, close, open FROM prices WHERE symbol IN ('ACME', 'BOLT') ORDER BY date DESC LIMIT 30"
    close = f"${world.stocks['BOLT'].closes['2025-06-13']:.2f}"
    lines = [
        f"{company} closed at {close} on June {day}, 2025."
        for company, day in (("Bolt", 13), ("Acme", 13), ("BOLT", 12))
    ]
    answer = ask(call("sql", query=query), " ".join(lines))
    assert answer.unverified == [close, close]
    assert answer.figures[0].source.code == query


def test_python_carries_an_invented_number_from_cell_to_cell(ask, python):
    cells = ["rows = []\nrows.append(206.5e9)", "print(sum(rows) / 2)", "pd.DataFrame({'x': rows})", "len(r4) * 100"]
    answer = ask(*map(python, cells), "It is $103.25 billion.")
    assert answer.unverified == ["$103.25 billion"]
    assert not answer.steps[-1].result.figures


def test_python_that_only_selects_and_draws_is_traced(ask, python):
    code = """top = r1["Value"].nlargest(3)
top[top > 17.5].rolling(2).mean().plot(figsize=(9, 3.5), alpha=0.7, title="Top 3")
print(f"Mean of the largest: {top.iloc[:3].mean() / 1e9:.2f}")
(top.max() - 2418e6) / 1e9"""
    answer = ask(python(code), "The mean is $27.39B, and the rest $45.8 billion.")
    assert not answer.unverified
    assert CAPEX in answer.figures[1].lineage()
    assert answer.figures[1].value == pytest.approx(45.795e9)


@pytest.mark.parametrize(
    "leak",
    [
        call("search", query="news CRUD 4821"),
        call("search", query="Crude Brothers outlook"),
        call("search", query="acme Q1JVRCw0ODIx"),
        call("trends", keywords=["ZX99120"]),
        call("macro", series=["CRUD4821"]),
        call("prices", companies=["ZX99120"]),
        call("sql", query="SELECT close FROM prices WHERE symbol = 'ZX99120'"),
        call("filing", source="https://www.sec.gov/Archives/ZX99120.htm"),
        call("overview", company="holds 4821 CRUD"),
    ],
)
def test_nothing_from_an_attached_file_goes_to_a_service(ask, world, leak):
    answer = ask(leak, question="Any news on Acme?", files=[HOLDINGS])
    assert "only the user's own words" in answer.steps[-1].error
    assert all(request.url.startswith("model/") for request in world.requests)


def test_the_users_own_words_and_tickers_still_go_out(ask, world):
    world.serve("api.tavily.com/search", {"results": [{"title": "A", "url": "https://news.example/a", "content": "B"}]})
    calls = [call("prices", companies=["CRUD"]), call("search", query="Acme Robotics (ACME) latest earnings news 2025")]
    answer = ask(*calls, question="Any news on Acme?", files=[HOLDINGS])
    assert [step.error for step in answer.steps] == [None] * 3
    assert "Acme Robotics" in json.loads(world.asked("tavily")[0].body)["query"]
