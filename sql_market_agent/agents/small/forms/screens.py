"""Rankings, filters and counts. The model fills in a screen, such as "highest return where net margin above 20%"."""

import re
from dataclasses import replace
from functools import partial

from sql_market_agent.agents.small.forms.fit import COMPARING, IN_FULL, check_fit
from sql_market_agent.agents.small.forms.form import Form
from sql_market_agent.agents.small.forms.screen_choices import (
    RANKINGS,
    bounds,
    grammar,
    is_plain_ranking,
    is_same_screen,
    measures,
    named_measures,
    ranks,
)
from sql_market_agent.agents.small.reading.question import Call, Question, spelt
from sql_market_agent.agents.small.reading.subjects import MANY, SAME_PERIOD, carried_period, earlier_companies
from sql_market_agent.errors import InputError
from sql_market_agent.market.companies import as_symbol
from sql_market_agent.market.market import Market
from sql_market_agent.tools.screen_sql import Screen, read_condition, screen_sql

COVERAGE = (
    "SELECT COUNT(*) AS price_rows, COUNT(DISTINCT symbol) AS symbols, "
    "MIN(date) AS first_date, MAX(date) AS last_date FROM prices"
)
OF_STOCKS = "sector performer performers gainers losers winners many list database data rows stored tickers"
DEFAULT_LIMIT = 5
WHOLE_LIST = 25


def _offer(question: Question) -> str | None:
    if question.document or question.having("series") or question.having("statement") or question.having("form"):
        return None
    last = earlier_companies(question)
    anew = "stock stocks companies names all" if len(last) > 1 else MANY  # "which one?" is of the last ones
    goes_on = last and not question.says(f"{anew} many list database")
    is_of_many = question.says(f"{MANY} {OF_STOCKS} who sort") or any(map(question.having, ("sector", "industry")))
    is_of_many |= question.has(r"(?:what|any|\w+est) (?:\w+ )?(?:stock|company)") or ranks(question)
    is_of_many |= bool(named_measures(question) and (question.says(" ".join(COMPARING)) or question.earlier.screen))
    if question.earlier.screen and not question.says("which who many") and not question.having("period"):
        return None
    if is_same_screen(question):
        return None
    return None if question.having("company") or goes_on or not is_of_many else grammar(question)


def _screen(question: Question, said: str) -> Screen:
    head, _, tests = said.partition(" where ")
    shape, _, measure = head.partition(" ")
    columns = measures(question)
    found = re.findall(r"(?:^| and )(.+?) (above|below) (-?)(.+?)(?= and |$)", tests)
    conditions = tuple(read_condition(columns[name], side, sign + number) for name, side, sign, number in found)
    counts = [part for part in question.amounts if part not in bounds(question)]
    goes_on = question.earlier.screen or question.has(SAME_PERIOD)
    carried = (
        carried_period(question) if goes_on and (measure or conditions) and not question.having("period") else None
    )
    periods = question.values("period") or ([carried] if carried else [])
    names_a_group = question.having("sector") or question.having("industry")
    is_same_group = question.has("(?:that|this|same) (?:sector|industry|group)") and not names_a_group
    if is_same_group and not question.earlier.screen:
        raise InputError(IN_FULL)
    grouped = replace(question, parts=question.earlier.screen) if is_same_group else question
    screen = Screen(
        shape,
        columns.get(measure),
        conditions,
        period=periods[-1] if periods else None,
        limit=int(counts[-1].means["number"]) if counts else _limit(question) if shape in RANKINGS else None,
        sectors=tuple(grouped.values("sector")),
        industries=tuple(grouped.values("industry")),
        by_sector=question.says("sector sectors") and not (grouped.having("sector") or grouped.having("industry")),
    )
    cues = "highest lowest with_dividends without_dividends earlier later"
    cues += " per_share" if screen.measure == "close" else " average daily change growth"
    cues += " cagr yearly" * (screen.measures == ["volatility"])
    check_fit(question, "company period number sector industry metric measure", cues=cues)
    unused = set(named_measures(question).values()) - set(screen.measures)
    grows = "growth" in question.values("cue") and not any(re.search("growth|return", name) for name in screen.measures)
    miscounts = question.has("how many (?!shares)") and shape != "count"
    if shape in RANKINGS and question.having("idle") and not is_plain_ranking(question, measure):
        raise InputError('Do you want the highest or the lowest, and by what? Ask like this: "worst return in 2024".')
    if (
        unused
        or grows
        or miscounts
        or len({part.means["number"] for part in counts}) > 1
        or len(periods) > 1
        or (periods and not screen.measures)
    ):
        raise InputError(
            'I couldn\'t fit all of that into one screen. Ask like this: "top 5 by revenue growth in 2024".'
        )
    return screen


def _limit(question: Question) -> int:
    return (
        WHOLE_LIST
        if question.says("rank ranked ranking sort sorted screen order") or bounds(question)
        else DEFAULT_LIMIT
    )


def _fill(symbols: tuple[str, ...], question: Question, said: str) -> list[Call]:
    if said == "coverage":
        return [Call("sql", {"query": COVERAGE})]
    screen = _screen(question, said)
    screen = replace(screen, symbols=symbols, limit=None) if symbols else screen
    return [Call("sql", {"question": spelt(question.parts), "query": screen_sql(screen, question.today)})]


def screen_among(market: Market, question: Question) -> Form:
    """For a question that is put to the database itself, and may name its companies."""
    symbols = tuple(as_symbol(market, name) for name in question.values("company"))
    return Form(SCREEN.word, SCREEN.tool, grammar, partial(_fill, symbols))


SCREEN = Form("screen", "sql", _offer, partial(_fill, ()))
