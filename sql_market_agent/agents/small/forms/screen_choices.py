"""What a screen may say, given the words of its question: its measures, its conditions and its direction."""

from dataclasses import replace

from sql_market_agent.agents.small.forms.fit import COMPARING
from sql_market_agent.agents.small.forms.form import one_of
from sql_market_agent.agents.small.reading.question import Part, Question
from sql_market_agent.finance.catalogue import catalogue
from sql_market_agent.tools.prices.metrics import find_metrics

# What the model may say when no measure is named: its column, and a pattern that the question must hold.
UNNAMED = {
    "return": ("total_return", ""),
    "volatility": ("volatility", r"risk\w*|safe\w*|stead\w+|stable|calm\w*|swing\w*|wild|choppy|bumpy|mov\w+"),
    "drawdown": ("max_drawdown", "peaks?|highs?|deepest|trough"),
    "volume": ("avg_volume", r"trad\w+|active\w*|liquid|hands|popular"),
    "price": ("close", r"price\w*|expensive|cheap\w*|costs?|clos\w+|trad\w+ (?:at|above|below|over|under)"),
    "revenue growth": ("revenue_growth", r"grow\w*|grew"),
    "net margin": ("net_margin", r"profit\w*|margins?"),
    "market cap": ("market_cap", "biggest|largest|smallest|size|worth"),
}
# What a word that is as often a plain one stands for, in a screen that names nothing else.
LOOSE = {
    "dividend": {"dividends paid": "dividends_paid"},
    "cash": {"cash": "cash_and_investments"},
    "earning": {"net income": "net_income"},
    "income": {"net income": "net_income"},
    "research": {"research": "research_and_development"},
    "yield": {"dividend yield": "dividend_yield"},
    "profitable": {"net margin": "net_margin", "net income": "net_income"},
}
# Where the name of a measure across stocks differs from that over one stock's days.
COLUMNS = {"volume": "avg_volume", "dividends": "dividend", "max": "close", "min": "close"}
RANKINGS = ("highest", "lowest")
FELL = (
    "fell fall fallen lost lose losers loser drop dropped decline declined down tanked crashed plunged sank slumped "
    "tumbled losing hammered crushed hardest"
)
ROSE = "rose gained gainers up"
BAD = f"{FELL} worst losses laggards laggard lagged trailed underperformed"
MOST = (
    "highest most top best largest biggest greatest fastest strongest "
    "deepest steepest sharpest led leads leader leaders winner winners won"
)
LEAST = "bottom lowest least smallest fewest calmest steadiest safest cheapest slowest"
SIDES = {
    "above": "above over more greater higher exceed exceeding exceeded breached topped beat better bigger >",
    "below": "below under less lower smaller shallower milder worse <",
}
FROM_A_PEAK = "peak peaks high highs deepest trough"
COVERED = (
    r"rows|records|(?:dates?|back).*(?:data\w*|stored|prices|cover\w*|have|go)|(?:data\w*|prices).*(?:dates?|back)"
)
BY_RETURN = "performers performer performing performed return returns returned gain gains gainer gainers"


def grammar(question: Question) -> str:
    if question.has(COVERED) and not any(map(question.having, ("period", "company", "sector"))):
        return '"coverage"'
    tests = [f"{one_of(_beside(question, bound))} {one_of(_tests(question, bound))}" for bound in bounds(question)]
    where = ' " where " ' + ' " and " '.join(tests) if tests else ""
    return one_of(_heads(question)) + where


def _beside(question: Question, part: Part, steps: range = range(-1, -6, -1)) -> list[str]:
    """The measure that the nearest word names, or else any."""
    for step in steps if part in question.parts else ():
        other = question.beside(part, step)
        if other in question.amounts or other.text in (",", ";", "."):
            break
        said = ["return"] if other.word in BY_RETURN.split() else named_measures(replace(question, parts=(other,)))
        if found := [name for name in said if name in measures(question)]:
            return found
    return list(measures(question))


def _heads(question: Question) -> list[str]:
    superlative = next((part for part in question.parts if part.word in f"{MOST} {LEAST}".split()), None)
    by = next((part for part in question.parts if part.word == "by"), None)
    marked = [_beside(question, mark, range(1, 3)) for mark in (superlative, by) if mark]
    ranked = min(marked, key=len, default=list(measures(question)))
    rankings = [f"{shape} {said}" for said in ranked for shape in _shapes(question, said)]
    if not bounds(question) and (named_measures(question) or question.having("period")):
        return rankings
    if _counts(question):
        return ["count"]
    if ranks(question) or "average" in question.values("cue") or question.says("rank sort"):
        return rankings
    return ["list"] if bounds(question) else [*rankings, "list"]


def named_measures(question: Question) -> dict[str, str]:
    """The measures that the question names, as the model may say them, with their columns."""
    metrics = [catalogue()[part.means["metric"]] for part in question.named("metric") if "measure" not in part.means]
    priced = [metric.name for part in question.named("measure") for metric in find_metrics(part.means["measure"]) or ()]
    said = {column: words for words, (column, _) in UNNAMED.items()}
    columns = [COLUMNS.get(name, name) for name in priced]
    if "growth" in question.values("cue"):
        metrics = [catalogue().get(f"{metric.name}_growth", metric) for metric in metrics]
    return {metric.label: metric.name for metric in metrics} | {
        said.get(name, name.replace("_", " ")): name for name in columns
    }


def measures(question: Question) -> dict[str, str]:
    """The model may add a measure of its own only where the named ones are too few."""
    named, wanted = named_measures(question), max(1, len(bounds(question)) + ranks(question))
    if "without_dividends" in question.values("cue"):
        return {"price return": "price_return"} | {said: name for said, name in named.items() if "return" not in said}
    if len(named) < wanted and not question.says(f"{FELL} {ROSE} {BY_RETURN}"):
        for word, meanings in LOOSE.items():
            named |= meanings if question.says(f"{word} {word}s") else {}
    is_of_returns = question.says(BY_RETURN) or (not named and question.says(f"{FELL} {ROSE}"))
    is_from_a_peak = question.says(FROM_A_PEAK) or question.has("from the peak")
    if len(named) < wanted and is_of_returns and not (is_from_a_peak or "price_return" in named.values()):
        return named | {"return": "total_return"}
    if named and len(named) >= len(bounds(question)):
        return named
    if not named and question.says("price") and not question.says(f"{FELL} {ROSE}"):
        return {"price": "close"}
    if not named and question.has(r"trad\w+ the most|most (?:heavily |actively )?traded|most shares"):
        return {"volume": "avg_volume"}
    return {said: column for said, (column, needs) in UNNAMED.items() if question.has(needs)} | named


def is_same_screen(question: Question) -> bool:
    """Whether it asks anew, but of the last screen: "and in 2022, who?"."""
    says_what = named_measures(question) or has_direction(question) or bounds(question) or question.having("measure")
    is_bare = question.having("period") and not says_what and not question.having("company")
    is_bare = is_bare and question.says("who which many")
    return bool(question.earlier.screen and (is_bare or question.has("(?:that|same) group|^and how many")))


def has_direction(question: Question) -> bool:
    return ranks(question) or question.says(f"{BAD} {ROSE} rank ranking sort order more less better worse")


def is_plain_ranking(question: Question, measure: str) -> bool:
    """Whether known words say which way it runs and, unless a measure is named, that it is of returns."""
    of_returns = f"{BY_RETURN} {BAD} {ROSE} best top bottom better worse led won winner winners money did rewarded"
    return has_direction(question) and (measure != "return" or question.has(*of_returns.split()))


def ranks(question: Question) -> bool:
    return question.says(f"{MOST} {LEAST} worst") or bool(set(RANKINGS) & set(question.values("cue")))


def bounds(question: Question) -> list[Part]:
    """The numbers that something is compared with. Any other is how many to list."""
    numbers = [
        part
        for part in question.amounts
        if not part.means["number"].isdigit() or question.beside(part, -1).word in COMPARING
    ]
    moves = [part for part in question.parts if part.word in f"{FELL} {ROSE}".split() and _counts(question)]
    return numbers or question.having("bound") or [replace(part, means={"bound": "0"}) for part in moves[:1]]


def _counts(question: Question) -> bool:
    return question.says("many count number") and not question.says("most fewest least highest lowest")


def _tests(question: Question, bound: Part) -> list[str]:
    """Those that the words before it allow: "fell more than 30%" is below -30%, but a drawdown above 30%."""
    if "bound" in bound.means:
        is_loss = set(bound.word.split()) & {*FELL.split(), "negative", "red"}
        return [f" {'below' if is_loss else 'above'} {bound.means['bound']}"]
    value = bound.means["number"]
    before = [question.beside(bound, -step).word for step in range(1, 5)]
    sides = [side for word in before for side, words in SIDES.items() if word in words.split()]
    is_fall = value.endswith("%") and set(" ".join(before).split()) & set(BAD.split())
    if sides and is_fall and "max_drawdown" not in named_measures(question).values():
        return [f" {'below' if sides[0] == 'above' else 'above'} -{value}"]
    return [f" {side} {'-' * (before[0] == '-')}{value}" for side in sides[:1] or SIDES]


def _shapes(question: Question, measure: str) -> list[str]:
    """Those that the question's words allow: "lost the most" is the lowest return, but the highest drawdown."""
    if measure in ("best day", "worst day") and not question.has(*LEAST.split()):
        return ["highest" if measure == "best day" else "lowest"]
    averages = ["average"] * ("average" in question.values("cue"))
    is_least, is_bad = question.has(*LEAST.split()), question.says(BAD)
    if not (is_least or is_bad):
        return ["highest", *averages] if question.says(f"{MOST} rank ranking") else [*RANKINGS, *averages]
    if bounds(question) and question.says(MOST):
        return list(RANKINGS)
    is_lowest = is_least != (is_bad and measure not in ("drawdown", "volatility"))
    return ["lowest" if is_lowest else "highest"]
