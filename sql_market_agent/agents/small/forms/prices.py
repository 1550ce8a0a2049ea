"""Questions about prices, returns and risk."""

from sql_market_agent.agents.small.forms.analyses import is_weighted
from sql_market_agent.agents.small.forms.fit import check_fit
from sql_market_agent.agents.small.forms.form import FILLED, Form
from sql_market_agent.agents.small.forms.holding import holding_periods, invested
from sql_market_agent.agents.small.forms.price_choices import ACCOUNTS_FOR, MOVING, PRICE_WORDS, UNNAMED, measures
from sql_market_agent.agents.small.reading.idle import DETERMINERS
from sql_market_agent.agents.small.reading.question import Call, Part, Question, call
from sql_market_agent.agents.small.reading.subjects import (
    MANY,
    SHIFTS,
    carried_period,
    companies,
    has_subject,
    is_bare_follow_up,
    with_unlisted,
)
from sql_market_agent.errors import InputError
from sql_market_agent.tools.prices.metrics import find_metrics

ACCOUNT_WORDS = "profitable profitability owe owes owed spend spent spends"
OF_THE_STOCK = (
    "stock shares do done doing perform performed fare fared up down close closed finish finished "
    "beat better worse owned held outperform outperformed underperform underperformed returned"
)
OF_PRICES = "stock shares price return returns"
NARROWING = "in during after before since until against vs versus than to and or , beat from"
OF_A_STOCK = "|".join(f"{OF_THE_STOCK} {PRICE_WORDS} {MOVING} {OF_PRICES} at vs versus".split())
PLAIN_CUES = "growth change year_end per_share with_dividends without_dividends"  # any measure accounts for these
AT_A_POINT = {"close", "open", "dividend_yield"}


def _is_about_something_else(question: Question) -> bool:
    """A portfolio, a screen or a sum."""
    if is_weighted(question) or (question.says("portfolio") and len(question.values("company")) > 1):
        return True
    if question.has(r"(?:how many|number of) (?:\w+ ){0,2}(?:stocks|companies|names)"):
        return True
    return not has_subject(question) and bool(
        len(question.amounts) > 1 or question.earlier.screen or question.says(MANY)
    )


def _offer(question: Question) -> str | None:
    if _is_about_something_else(question) or (question.having("form") and not question.named("measure")):
        return None
    if any("metric" not in part.means for part in question.named("measure")):
        return FILLED
    if is_bare_follow_up(question) or _is_about_accounts(question) or question.having("series"):
        return None
    if question.named("measure") or (invested(question) and has_subject(question)):
        return FILLED
    if question.follows("financials", "filing") and not (question.having("company") or question.says(OF_PRICES)):
        return None
    if question.says("same add instead") and not question.earlier:  # it refers to a question that had no answer
        return None
    if question.having("measure"):
        is_possible = has_subject(question) or not question.having("unknown")
    else:
        strange = with_unlisted(question).having("unknown")
        is_aside = question.says(OF_THE_STOCK) and not any(_matters(question, part) for part in strange)
        is_possible = has_subject(question) and (is_aside or not strange)
    # With no word of a stock or a time, an idle word may be what is asked for.
    is_dated = question.having("period") and not question.says("much many")
    is_vague = question.having("idle") and not (is_dated or question.having("measure") or question.has(OF_A_STOCK))
    return measures(question) if is_possible and not is_vague else None


def _is_about_accounts(question: Question) -> bool:
    lines = [part for part in question.having("metric") if "measure" not in part.means and "share" not in part.word]
    is_selling = question.says("sold sell sells") and not question.says("i we stock shares share for")
    reports = question.document or question.having("statement") or question.having("form")
    return bool(lines or reports or question.says(ACCOUNT_WORDS) or question.is_fiscal or is_selling)


def _matters(question: Question, strange: Part) -> bool:
    """A stock has no segments, so a strange word can only be a name, another measure, a time or a currency."""
    before = question.beside(strange, -2 if question.beside(strange, -1).word in DETERMINERS.split() else -1)
    is_name = strange.text.istitle() and bool(before.text)
    return (
        is_name or before.word in NARROWING.split() or "measure" in {*before.means, *question.beside(strange, 1).means}
    )


def _metrics(question: Question, said: str) -> list[str]:
    metrics = [part.means["measure"] for part in question.named("measure")] or [UNNAMED[said][0] if said else "growth"]
    if question.has(r"(?:how many|number of) (?:trading )?(?:days|sessions|times)"):
        raise InputError("I can't count a stock's days. Ask with /sql, over the daily_return in prices.")
    if question.has("(?:which|best|worst) (?:calendar |single )?(?:year|month|quarter|week)"):
        raise InputError("I don't pick out a best or worst period. To see each year: /prices KO returns by year.")
    if "cagr" in question.values("cue") and metrics in (["total return"], ["total_return"]):
        return ["annual_return"]
    if "without_dividends" not in question.values("cue"):
        if said == "return" and question.has("price") and "with_dividends" not in question.values("cue"):
            return ["price_return", *metrics, "close"]
        return [*metrics, "close"] if said == "return" and question.says(PRICE_WORDS) else metrics
    if not {"total_return", "price_return"} & {metric.name for metric in find_metrics(metrics[0]) or ()}:
        raise InputError("Only a return can be given without dividends. Ask for the price return.")
    return ["price_return", *metrics[1:]]


def _fill(question: Question, said: str) -> list[Call]:
    question = question if question.sheet else with_unlisted(question)
    named, amounts, metrics = question.named("measure"), invested(question)[:1], _metrics(question, said)
    chosen = {metric.name for words in metrics for metric in find_metrics(words) or ()}
    if question.says("return returns") and chosen & {"mean", "median", "std", "iqr"}:
        raise InputError("That statistic is of closing prices, not of returns. For returns, ask for the volatility.")
    file = None if question.having("company") else question.sheet
    asked = [] if file else companies(question)
    cues = [cue for cue, names in ACCOUNTS_FOR.items() if names & chosen or (len(asked) > 1 and cue.endswith("est"))]
    cues += [] if question.having("period") else SHIFTS
    used = [*named, *(part for part in invested(question) if part.text == amounts[0].text)]
    is_guess = not (named or amounts or question.having("measure") or question.says(OF_THE_STOCK))
    is_carried = not (question.having("company") or file)
    if not (is_guess or is_carried):
        question = question.without([part for part in question.having("unknown") if not _matters(question, part)])
    check_fit(question, "company period", used, " ".join([PLAIN_CUES, *cues]))

    benchmark = asked.pop() if chosen == {"beta"} and len(asked) == 2 and question.says("against to relative") else None
    args = {
        "benchmark": None if benchmark == "the market" else benchmark,
        "amount": amounts and amounts[0].text,
        "chart": question.value("chart"),
    }
    periods = holding_periods(question, chosen <= AT_A_POINT) or [carried_period(question)]
    return [call("prices", companies=asked, file=file, metrics=metrics, period=period, **args) for period in periods]


PRICES = Form("stock", "prices", _offer, _fill)
