"""Rankings, filters and counts. The model fills in a screen, such as "highest return where net margin above 20%"."""

import re
from dataclasses import replace
from functools import partial

from sql_market_agent.agents.small.forms.fit import COMPARING, check_fit
from sql_market_agent.agents.small.forms.form import Form, one_of
from sql_market_agent.agents.small.reading.question import Call, Part, Question
from sql_market_agent.agents.small.reading.subjects import MANY, earlier_companies
from sql_market_agent.errors import InputError
from sql_market_agent.finance.catalogue import catalogue
from sql_market_agent.market.companies import as_symbol
from sql_market_agent.market.market import Market
from sql_market_agent.tools.prices.metrics import find_metrics
from sql_market_agent.tools.screen_sql import Screen, read_condition, screen_sql

# What the model may say when no measure is named.
UNNAMED = {
    "return": "total_return",
    "volatility": "volatility",
    "drawdown": "max_drawdown",
    "volume": "avg_volume",
    "price": "close",
    "revenue growth": "revenue_growth",
    "net margin": "net_margin",
}
# Where the name of a measure across stocks differs from that over one stock's days.
COLUMNS = {"volume": "avg_volume", "dividends": "dividend", "max": "close", "min": "close"}
COVERAGE = (
    "SELECT COUNT(*) AS price_rows, COUNT(DISTINCT symbol) AS symbols, "
    "MIN(date) AS first_date, MAX(date) AS last_date FROM prices"
)
MOVES = ("fell", "rose", "gained", "lost", "dropped", "declined", "up", "down")
MOVED = "lost lose losers loser fell fall dropped declined gained gainers rose"
FROM_A_PEAK = "peak peaks high highs deepest trough"
LEAST = "lowest least smallest fewest calmest steadiest safest cheapest slowest"
BAD = "worst lost lose losers loser losses fell fall dropped declined down"
OF_STOCKS = (
    "stock company sector performer performers gainers losers winners many list database data rows stored tickers"
)
SHAPES = ("highest", "lowest", "average")
DEFAULT_LIMIT = 5


def _named(question: Question) -> dict[str, str]:
    """The measures that the question names, as the model may say them, with their columns."""
    metrics = [catalogue()[part.means["metric"]] for part in question.named("metric") if "measure" not in part.means]
    measures = [
        metric.name for part in question.named("measure") for metric in find_metrics(part.means["measure"]) or ()
    ]
    said = {column: words for words, column in UNNAMED.items()}
    columns = [COLUMNS.get(name, name) for name in measures]
    return {metric.label: metric.name for metric in metrics} | {
        said.get(name, name.replace("_", " ")): name for name in columns
    }


def _measures(question: Question) -> dict[str, str]:
    """The model may add a measure of its own only where the named ones are too few."""
    named = _named(question)
    by_return = question.says("performers performer performing return returns")
    if not named and question.says(MOVED) and not question.says(FROM_A_PEAK):  # a gain or a loss is a return
        return {"return": UNNAMED["return"]}
    return named if named and len(named) >= len(_bounds(question)) + by_return else UNNAMED | named


def _bounds(question: Question) -> list[Part]:
    """The numbers that something is compared with. Any other is how many to list."""
    numbers = [
        part
        for part in question.having("number")
        if "period" not in part.means
        and (not part.means["number"].isdigit() or question.beside(part, -1).word in COMPARING)
    ]
    moves = [replace(part, means={"bound": "0"}) for part in question.parts if part.word in MOVES and _counts(question)]
    return numbers or question.having("bound") or moves[:1]


def _counts(question: Question) -> bool:
    return question.says("many count number") and not question.says("most fewest least highest lowest")


def _offer(question: Question) -> str | None:
    if question.document or question.having("series") or question.having("statement") or question.having("form"):
        return None
    goes_on = earlier_companies(question) and not question.says(f"{MANY} many list database")
    is_of_many = _named(question) or question.says(f"{MANY} {OF_STOCKS}")
    return None if question.having("company") or goes_on or not is_of_many else _grammar(question)


def _grammar(question: Question) -> str:
    if question.says("rows records date dates back") and not any(map(question.having, ("period", "company", "sector"))):
        return '"coverage"'
    measure, bounds = one_of(_measures(question)), _bounds(question)
    tests = []
    for value in (part.means.get("number") or part.means["bound"] for part in bounds):
        signed = [value, f"-{value}"] if value.endswith("%") else [value]
        tests.append(f'{measure} (" above " | " below ") {one_of(signed)}')
    ranked = (f"{shape} {said}" for said in _measures(question) for shape in _shapes(question, said))
    shapes = [one_of(ranked)]
    if bounds or not (_named(question) or question.having("period")):
        shapes = ['"count"'] if _counts(question) else [*shapes, '"list"']
    where = ' " where " ' + ' " and " '.join(tests) if tests else ""
    return f"({' | '.join(shapes)}){where}"


def _shapes(question: Question, measure: str) -> list[str]:
    """Those that the question's words allow: "lost the most" is the lowest return, but the highest drawdown."""
    averages = ["average"] * ("average" in question.values("cue"))
    is_least, is_bad = question.says(LEAST), question.says(BAD)
    if _bounds(question) or not (is_least or is_bad):
        return [*SHAPES[:2], *averages]
    is_lowest = is_least != (is_bad and measure not in ("drawdown", "volatility"))
    return ["lowest" if is_lowest else "highest"]


def _screen(question: Question, said: str) -> Screen:
    head, _, tests = said.partition(" where ")
    shape, _, measure = head.partition(" ")
    columns = _measures(question)
    found = re.findall(r"(?:^| and )(.+?) (above|below) (-?)(.+?)(?= and |$)", tests)
    conditions = tuple(read_condition(columns[name], side, sign + number) for name, side, sign, number in found)
    counts = [
        part for part in question.having("number") if part not in _bounds(question) and "period" not in part.means
    ]
    periods = question.values("period")
    screen = Screen(
        shape,
        columns.get(measure),
        conditions,
        period=periods[-1] if periods else None,
        limit=int(counts[-1].means["number"]) if counts else DEFAULT_LIMIT if shape in SHAPES[:2] else None,
        sectors=tuple(question.values("sector")),
        industries=tuple(question.values("industry")),
        by_sector=question.says("sector sectors") and not question.having("sector"),
    )
    cues = "highest lowest average daily change growth" if screen.measure != "close" else "highest lowest"
    check_fit(question, "company period number sector industry metric measure", cues=cues, strict=True)
    unused = set(_named(question).values()) - set(screen.measures)
    grows = "growth" in question.values("cue") and not any(re.search("growth|return", name) for name in screen.measures)
    if unused or grows or len(periods) > 1 or (periods and not screen.measures):
        raise InputError(
            'I couldn\'t fit all of that into one screen. Ask like this: "top 5 by revenue growth in 2024".'
        )
    return screen


def _fill(symbols: tuple[str, ...], question: Question, said: str) -> list[Call]:
    if said == "coverage":
        return [Call("sql", {"query": COVERAGE})]
    screen = _screen(question, said)
    screen = replace(screen, symbols=symbols, limit=None) if symbols else screen
    return [Call("sql", {"question": question.text, "query": screen_sql(screen, question.today)})]


def screen_among(market: Market, question: Question) -> Form:
    """For a question that is put to the database itself, and may name its companies."""
    symbols = tuple(as_symbol(market, name) for name in question.values("company"))
    return Form(SCREEN.word, SCREEN.tool, _grammar, partial(_fill, symbols))


SCREEN = Form("screen", "sql", _offer, partial(_fill, ()))
