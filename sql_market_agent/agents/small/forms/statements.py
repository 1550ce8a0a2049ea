"""Questions about figures in financial statements."""

from dataclasses import replace

from sql_market_agent.agents.small.forms.fit import IN_PERCENT, check_fit
from sql_market_agent.agents.small.forms.form import FILLED, Form, one_of
from sql_market_agent.agents.small.reading.formulas import (
    Expression,
    expressions,
    named_metric,
    own_ratio,
    without_asides,
)
from sql_market_agent.agents.small.reading.gist import gist
from sql_market_agent.agents.small.reading.question import Call, Part, Question, call, spelt
from sql_market_agent.agents.small.reading.subjects import (
    MANY,
    companies,
    has_subject,
    is_bare_follow_up,
    is_margin_follow_up,
    with_unlisted,
)
from sql_market_agent.agents.small.reading.transforms import difference, span, transformed
from sql_market_agent.errors import InputError
from sql_market_agent.finance.catalogue import catalogue, find_metric
from sql_market_agent.finance.formulas import read_metric

# What the model may say when no metric is named outright, and the words of which one must be there.
UNNAMED = {
    "revenue": r"sells?|sold|t(?:akes?|ook) in|br(?:ings?|ought)|ma[dk]e"
    r"|(?:pull|rak)\w* in|bigger|how big|from|gr[oe]w\w*",
    "net income": r"ma[dk]e|making|earn\w*|los[et]|loss|losing|profitab\w+|income|pocket\w*|clear\w*|net",
    "net margin": r"ke(?:ep|pt)|profitab\w+",
    "cash": "cash",
    "operating cash flow": r"operations?|cash.* (?:generat|br[io]|ma[dk]e)\w*|generat\w+.* cash",
    "dividends paid": "dividends?",
    "dividend per share": "dividends?",
    "acquisitions": "acquisitions?",
    "research": "research",
    "total debt": "owe[sd]?|borrow\\w*",
    "shares outstanding": "(?:many|number of) (?:\\w+ )?shares",
    "market cap": r"worth|bigg\w*|how (?:big|large)|larger|size|valued?",
    "price to earnings": r"expensive|cheap\w*|pric(?:ey|ier)",
    "summary": r"financials|results|numbers|figures|summary|(?:do|perform)\w* in (?:fy"
    r"|fiscal)\w*|^\S+ (?:fy|fiscal|q\d)[\w ]{0,8}$",
}
# A loose name for a metric rules out those that are only guessed from a verb.
HINTS = "expensive cheaper operation profitable cash dividend acquisition income earning research share"
OF_THE_STOCK = r"stock (?:d[io]\w*|perform\w*|fare\w*)"
OF_ITS_WORDS = r"says?|discuss\w*|mention\w*|describ\w+|explain\w*|warn\w*|language|method|policy"
OF_RETURNS = "return returns outperform outperformed underperform underperformed"
IN_MONEY = "dollar dollars $ absolute"


def _is_about_something_else(question: Question, asked: Question) -> bool:
    """A sum, a screen, the stock, or a filing's text."""
    if question.amounts and not (question.having("company") or question.document):
        return True
    if (question.earlier.screen or question.says(MANY)) and not has_subject(question):
        return True
    if asked.values("metric") == ["dividends_per_share"]:  # what was paid in a calendar period is among the prices
        return not (asked.is_fiscal or asked.document or asked.having("form") or asked.follows("financials"))
    is_of_holders = asked.says(IN_PERCENT) and not asked.having("cue") and not asked.says("keep kept")
    if not asked.named("metric") and (
        "with_dividends" in asked.values("cue") or asked.has(OF_THE_STOCK) or is_of_holders
    ):
        return True
    if is_margin_follow_up(asked):
        return True
    units = {catalogue()[part.means["metric"]].unit for part in asked.named("metric")}
    is_a_count = asked.has("many(?! the)") and units == {"money"}
    return is_a_count or bool(asked.having("form") and _is_in_words(asked))


def _is_in_words(asked: Question) -> bool:
    return asked.has(OF_ITS_WORDS) and bool(
        asked.having("unknown") or asked.has("says? about") or not asked.named("metric")
    )


def _offer(question: Question) -> str | None:
    asked = without_asides(gist(question))
    cues = asked.values("cue")
    if _is_about_something_else(question, asked):
        return None
    if asked.named("metric"):
        is_open = "change" in cues and not {"growth", "cagr"} & set(cues)
        return one_of(["revenue", "revenue growth"]) if is_open else FILLED
    if asked.having("statement") or own_ratio(question):
        return FILLED
    is_about_text = (asked.says("many") and not asked.says("shares")) or (
        question.having("unknown") and question.having("form")
    )
    if asked.named("measure") or asked.says(OF_RETURNS) or question.having("series") or asked.amounts or is_about_text:
        return None
    if not has_subject(question) or is_bare_follow_up(asked):
        return None
    guesses = [name for name, words in UNNAMED.items() if asked.has(words)]
    hints = replace(asked, parts=tuple(filter(_is_hint, asked.parts)))
    hinted = [name for name in guesses if hints.has(UNNAMED[name]) or (name.endswith("flow") and hints.says("cash"))]
    if asked.has(UNNAMED["price to earnings"]):
        return one_of(["price to earnings"])
    return one_of(hinted or guesses) if guesses else None


def _fill(whole: Question, said: str) -> list[Call]:
    asked, segment = without_asides(gist(whole)), []
    if not (named := own_ratio(whole)):
        asked = with_unlisted(_with_product_lines(asked))
        named = expressions(asked, whole)
        segment = _segment(asked)
        if not named:  # "what did it make from drones" is their revenue
            segment = [part for part in segment if _is_a_source(asked, part, said)]
            named = [named_metric("revenue")] if segment else []
        _check(asked, segment)
    metrics, period = _metrics(asked, named, said)
    if asked.document:
        return [call("filing", source=asked.document, segment=spelt(segment), metrics=metrics, period=period)]
    about = companies(asked if asked.having("company") else whole)
    if segment:
        return [call("filing", source=name, segment=spelt(segment), metrics=metrics, period=period) for name in about]
    return [
        call("financials", companies=about, metrics=metrics, period=period, first_reported=bool(asked.having("form")))
    ]


def _metrics(asked: Question, named: list[Expression], said: str) -> tuple[list[str], str | None]:
    """The tool's `metrics` and `period`."""
    guess = None if named else find_metric(said)
    wanted = [named_metric(guess.name)] if guess else named
    grows = "growth" in asked.values("cue") or said.endswith(" growth")
    period, years = span(asked, grows or any(metric.formula.endswith("_growth") for metric in wanted))
    # "How did it change" may want the values or their growth. The model's pick comes first, and the other after it.
    moves = bool(said) and "change" in asked.values("cue")
    metrics = [
        transformed(metric, asked, way, years)
        for way in ([grows, not grows] if moves else [grows])
        for metric in wanted
    ]
    if asked.says(IN_PERCENT) and not asked.amounts and {read_metric(str(one)).unit for one in metrics} == {"money"}:
        raise InputError("A percentage of what? Ask for its growth, or for it as a % of revenue.")
    if (moves or grows) and asked.says(IN_MONEY):
        metrics = [*(difference(metric, years) for metric in wanted), *metrics]
    return list(dict.fromkeys(map(str, metrics))) or asked.values("statement"), period


def _check(asked: Question, segment: list[Part]) -> None:
    cues = "growth change margin average cagr quarterly yearly per_share earlier later"
    if len(asked.values("company")) > 1:
        cues += " highest lowest"
    check_fit(asked, "company period metric", [*segment, *filter(_is_hint, asked.parts)], cues)


def _is_a_source(asked: Question, part: Part, said: str) -> bool:
    before = asked.beside(part, -1).word
    return not _is_hint(part) and (before == "from" or (before in ("'s", "’s", "in", "of") and said == "revenue"))


def _is_hint(part: Part) -> bool:
    return part.word.removesuffix("s") in HINTS.split()


def _with_product_lines(asked: Question) -> Question:
    """In "advertising revenue" the first word is a line of business, though it is a metric too."""

    def reread(part: Part) -> Part:
        after = asked.beside(part, 1)
        is_line = (
            part.word in ("advertising", "research", "interest", "lease") and after.means.get("metric") == "revenue"
        )
        return replace(part, means={"unknown": part.text}) if is_line else part

    return replace(asked, parts=tuple(map(reread, asked.parts)))


def _segment(asked: Question) -> list[Part]:
    """One phrase that narrows a metric may be a segment, product or region. Only the filing can tell."""
    found = [*asked.having("unknown"), *asked.having("sector"), *asked.having("industry")]
    found = [part for part in found if part.word not in ("segment", "division", "region")]
    return found if len(found) == 1 else []


STATEMENTS = Form("accounts", "financials", _offer, _fill)
