"""Questions about prices, returns and risk."""

import re

from sql_market_agent.agents.small.forms.fit import COMPARING, check_fit, qualifiers
from sql_market_agent.agents.small.forms.form import FILLED, Form, one_of
from sql_market_agent.agents.small.reading.question import Call, Part, Question, call, spelt
from sql_market_agent.agents.small.reading.subjects import SHIFTS, carried_period, companies, has_subject, with_unlisted
from sql_market_agent.errors import InputError
from sql_market_agent.tools.prices.metrics import find_metrics

# What the model may say when no measure is named: the tool's name for it, and words of which one must be there.
UNNAMED = {
    "return": ("total_return", ""),
    "price": ("close", ""),
    "volatility": (
        "volatility",
        "risk risky riskier swing swings choppy bumpy wild calm stable steady safe move moves",
    ),
    "drawdown": ("max_drawdown", "far peak worst biggest largest deepest max maximum top high"),
    "opening price": ("open", "open opened opening"),
    "volume": ("volume", "many heavily actively liquid"),
    "total volume": ("total_volume", "many"),
    "dividends": ("dividends", "dividend dividends"),
    "dividend yield": ("dividend_yield", "yield"),
    "highest price": ("max", "high highest peak max maximum top"),
    "lowest price": ("min", "low lowest min minimum bottom trough cheapest"),
    "average price": ("mean", "average avg mean averaged typical"),
    "best day": ("best_day", "day daily session"),
    "worst day": ("worst_day", "day daily session"),
    "yearly return": ("annual_return", "average avg cagr annual annually yearly annualized annualised compound"),
    "beta": ("beta", "sensitive sensitivity"),
    "correlation": ("correlation", "together"),
    "analyze": ("analyze", "stat stats describe summary summarise summarize distribution"),
}
# The measures that account for a cue. Any measure accounts for those in PLAIN_CUES.
ACCOUNTS_FOR = {
    "highest": {"max", "high", "best_day", "worst_day", "max_drawdown"},
    "lowest": {"min", "low", "worst_day", "max_drawdown"},
    "average": {"mean", "volume", "annual_return", "analyze"},
    "cagr": {"annual_return", "volatility"},
    "yearly": {"annual_return", "volatility"},
    "daily": {"volume", "best_day", "worst_day", "volatility"},
}
ACCOUNT_WORDS = "profitable profitability owe owes spend spent"
PRICE_WORDS = "price prices close closed finish finished where level cost worth"
PLAIN_CUES = "growth change year_end per_share"
AT_A_POINT = {"close", "open", "dividend_yield"}
_OPENING = re.compile(r"(?i)^(?:start|beginning)(?: of)? ")
_CLOSING = re.compile(r"(?i)^(?:year )?(?:end|close)(?: of)? ")


def _offer(question: Question) -> str | None:
    if any("metric" not in part.means for part in question.named("measure")):
        return FILLED
    if _is_about_accounts(question) or question.having("series"):
        return None
    if question.named("measure") or (_amounts(question) and has_subject(question)):
        return FILLED
    if question.says("same") and not question.earlier:  # it refers to a question that had no answer
        return None
    if question.having("measure"):
        is_possible = has_subject(question) or not question.having("unknown")
    else:
        is_possible = has_subject(question) and not qualifiers(with_unlisted(question))
    return _measures(question) if is_possible else None


def _is_about_accounts(question: Question) -> bool:
    lines = [part for part in question.having("metric") if "measure" not in part.means and "share" not in part.word]
    reports = question.document or question.having("statement") or question.having("form")
    is_fiscal = any(re.search(r"(?i)\bfy|fiscal", part.text) for part in question.having("period"))
    return bool(lines or reports or question.says(ACCOUNT_WORDS) or (is_fiscal and not question.having("measure")))


def _measures(question: Question) -> str:
    """Those that the question's words allow."""
    words = set(re.findall(r"\w+", spelt(question.parts).lower())) | ({"yearly"} & {*question.values("cue")})
    options = {said: name for said, (name, needs) in UNNAMED.items() if not needs or words & set(needs.split())}
    extremes = [] if words & {"return", "returns"} else [f"{word}est" for word in words & {"high", "low"}]
    wanted = [ACCOUNTS_FOR[cue] for cue in (*question.values("cue"), *extremes) if cue in ACCOUNTS_FOR]
    return one_of([said for said, name in options.items() if all(name in names for names in wanted)] or options)


def _fill(question: Question, said: str) -> list[Call]:
    question = question if question.sheet else with_unlisted(question)
    named, amounts = question.named("measure"), _amounts(question)[:1]
    metrics = [part.means["measure"] for part in named] or [UNNAMED[said][0] if said else "growth"]
    if said == "return" and question.says(PRICE_WORDS):
        metrics.append("close")
    chosen = {*metrics, *(metric.name for words in metrics for metric in find_metrics(words) or ())}
    if question.says("return returns") and chosen & {"mean", "median", "std", "iqr"}:
        raise InputError("That statistic is of closing prices, not of returns. For returns, ask for the volatility.")
    file = None if question.having("company") else question.sheet
    asked = [] if file else companies(question)
    cues = [cue for cue, names in ACCOUNTS_FOR.items() if names & chosen or (len(asked) > 1 and cue.endswith("est"))]
    cues += [] if question.having("period") else SHIFTS
    used = [*named, *amounts]
    check_fit(
        question, "company period", used, " ".join([PLAIN_CUES, *cues]), strict=not (question.having("company") or file)
    )

    benchmark = asked.pop() if chosen == {"beta"} and len(asked) == 2 and question.says("against to relative") else None
    args = {"benchmark": benchmark, "amount": amounts and amounts[0].text, "chart": question.value("chart")}
    periods = _periods(question, chosen <= AT_A_POINT, bool(amounts)) or [carried_period(question)]
    return [call("prices", companies=asked, file=file, metrics=metrics, period=period, **args) for period in periods]


def _amounts(question: Question) -> list[Part]:
    """Sums of money that could have been invested."""
    if any("return" not in part.word and "value" not in part.word for part in question.named("measure")):
        return []
    return [
        part
        for part in question.having("number")
        if not part.text.endswith("%")
        and question.beside(part, 1).word not in ("shares", "share", "-", "day", "days")
        and question.beside(part, -1).word not in (*COMPARING, "hit", "reach")
        and ("period" not in part.means or question.beside(part, -1).word in ("invested", "invest", "put"))
    ]


def _periods(question: Question, at_a_point: bool, invested: bool) -> list[str | None]:
    """A return runs over a span, so the days on which it starts and ends are joined into one."""
    phrases = [part.means["period"] for part in question.having("period") if part not in _amounts(question)]
    if at_a_point or not phrases:
        return [*phrases]
    first, last = _OPENING.sub("", phrases[0]), _CLOSING.sub("", phrases[-1])
    if (ago := re.fullmatch(r"(?i)(?:since )?(.+) ago", first)) and phrases[1:] in ([], ["today"]):
        return [re.sub(r"^an? ", "1 ", ago[1])]
    if len(phrases) == 2 and (invested or first != phrases[0] or last != phrases[-1] or last == "today"):
        return [f"{first.removeprefix('since ')} to {last}"]
    if len(phrases) > 1:
        return [*phrases]
    if "year_end" in question.values("cue"):
        if not (year := re.search(r"\d{4}", first)):
            raise InputError("Which year's end do you mean? Give the period, such as 2020 to 2024.")
        return [first if first == year[0] else f"{first} to {year[0]}"]
    is_span = re.search(r"(?i)\b(?:since|from|to|through|between|last|past|this|ytd)\b|\d{4} ?-\D*\d{4}", first)
    runs_on = first != phrases[0] or question.says("now") or (invested and not question.says("during over"))
    return [f"since {first}" if runs_on and not is_span else first]


PRICES = Form("stock", "prices", _offer, _fill)
