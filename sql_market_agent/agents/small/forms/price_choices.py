"""Which measure of prices the model may choose, when the question names none outright."""

import re

from sql_market_agent.agents.small.forms.fit import IN_PERCENT
from sql_market_agent.agents.small.forms.form import one_of
from sql_market_agent.agents.small.reading.question import Question, spelt

# What the model may say when no measure is named: the tool's name for it, and words of which one must be there.
UNNAMED = {
    "return": ("total_return", ""),
    "price": ("close", ""),
    "volatility": (
        "volatility",
        "risk risky riskier swing swings choppy bumpy wild calm stable steady safe move moves",
    ),
    "drawdown": ("max_drawdown", "peak worst biggest largest deepest max maximum top highs"),
    "opening price": ("open", "open opened opening"),
    "volume": ("volume", "many heavily actively liquid"),
    "total volume": ("total_volume", "many number"),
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
# The measures that account for a cue.
ACCOUNTS_FOR = {
    "highest": {"max", "high", "best_day", "worst_day", "max_drawdown"},
    "lowest": {"min", "low", "worst_day", "max_drawdown"},
    "average": {"mean", "volume", "annual_return", "analyze"},
    "cagr": {"annual_return", "volatility"},
    "yearly": {"annual_return", "volatility"},
    "daily": {"volume", "best_day", "worst_day", "volatility"},
}
PRICE_WORDS = "price prices close closed finish finished where level cost worth"
MOVING = "up down gain gained lose lost fall fell rise rose drop dropped done perform performed beat move moved fare"


def measures(question: Question) -> str:
    """Those that the question's words allow."""
    words = set(re.findall(r"\w+", spelt(question.parts).lower())) | ({"yearly"} & {*question.values("cue")})
    options = {said: name for said, (name, needs) in UNNAMED.items() if not needs or words & set(needs.split())}
    if question.has("from the peak"):
        return one_of(["drawdown"])
    is_of_dividends = any("dividend" in part.word and "cue" not in part.means for part in question.parts)
    if question.has("pa(?:y|ys|id) (?:out )?(?:on|per|for) (?:one|a|each) share") and not question.says("i we"):
        return one_of(["dividends"])
    if is_of_dividends and not question.says("percent grew return returned performed"):
        options = {said: name for said, name in options.items() if "dividend" in name}
    elif {"with_dividends", "without_dividends"} & set(question.values("cue")):
        options = {said: name for said, name in options.items() if "return" in name}
    elif question.says("many number") and question.says("shares"):
        options = {said: name for said, name in options.items() if "volume" in name}
    elif (
        question.says(f"{IN_PERCENT} return returns returned")
        or _is_over_a_span(question)
        or (question.has(*MOVING.split()) and not question.says("at where"))
    ):
        del options["price"]
    extremes = [] if words & {"return", "returns"} else [f"{word}est" for word in words & {"high", "low"}]
    wanted = [ACCOUNTS_FOR[cue] for cue in (*question.values("cue"), *extremes) if cue in ACCOUNTS_FOR]
    return one_of([said for said, name in options.items() if all(name in names for names in wanted)] or options)


def _is_over_a_span(question: Question) -> bool:
    """And with no word for a price."""
    is_span = any(re.search(r"(?i)ytd|since|so far|\bto\b", phrase) for phrase in question.values("period"))
    return is_span and not question.has(*PRICE_WORDS.split(), "chart|plot|graph|candle\\w*|quot\\w+")
