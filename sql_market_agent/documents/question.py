"""What a question is after: the terms to look for, and the statements that it needs."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Any

from sql_market_agent.documents.terms import sentences, stemmed, words
from sql_market_agent.finance.catalogue import STATEMENT_NAMES, Metric, Statement, catalogue, find_metric

LONGEST_NAME = 7  # words in a metric's name
ASIDE = 0.4  # the weight of a sentence that stands beside a question, such as how to round
PHRASE = 0.6
SYNONYM = 0.5

_STATEMENT_TITLES: dict[Statement, str] = {
    "income": r"statements? of (?:\w+ )?(?:income|operations|earnings)|earnings statement",
    "balance": r"financial position",
    "cash_flow": r"statements? of cash ?flows?|cash ?flows? statement",
}


@dataclass(frozen=True)
class Question:
    gist: str  # without its asides
    keywords: tuple[str, ...]  # the words of the gist that say what is sought
    terms: dict[str, float]  # stemmed, with their weights
    exact: tuple[str, ...]  # stemmed phrases that were in quotation marks
    statements: tuple[Statement, ...]
    statements_first: bool  # they are the answer, and not just its background


def read_question(text: str, company: str = "") -> Question:
    """The company's name is left out: in its own filing it marks nothing."""
    text = re.sub(r"(?i)\bFY ?(?:20)?(\d\d)(?!\d)", r"20\1 ", text)
    text = re.sub(r"(?i)(?<=\d)(?=q[1-4]\b)|['’]s\b", " ", text)
    parts = sentences(text)
    asked = [part for part in parts if part.rstrip().endswith("?")] or parts
    gist, ignored = " ".join(asked), {*_vocabulary()["framing"].split(), *words(company)}
    terms: dict[str, float] = {}
    for part in parts:
        for term, weight in _terms(part, ignored):
            terms[term] = max(terms.get(term, 0), weight * (1 if part in asked else ASIDE))
    named = _named_statements(text)
    behind = [kind for metric in (*_metrics(text), *_judged(text)) for kind in _statements_behind(metric)]
    return Question(
        gist=gist,
        keywords=tuple(word for word in words(gist) if word.isalpha() and word not in ignored),
        terms=terms or {stemmed(word): 1.0 for word in words(text)},
        exact=tuple(stemmed(phrase) for phrase in re.findall(r'["“]([^"“”]*\w[^"“”]*)["”]', text)),
        statements=tuple(dict.fromkeys([*named, *behind])),
        statements_first=bool(named) or _asks_for_a_number(text, gist, ignored),
    )


def _asks_for_a_number(text: str, gist: str, ignored: set[str]) -> bool:
    """A ratio, or a bare line item, and not its cause or its breakdown."""
    if set(words(gist)) & set(_vocabulary()["beyond_statements"].split()):
        return False
    bare = " ".join(word for word in words(text) if word not in ignored and not word.isdigit())
    return any(metric.kind == "ratio" for metric in _metrics(text)) or bool(_judged(text) or find_metric(bare))


def _statements_behind(metric: Metric) -> list[Statement]:
    """A line item's own statement, or those of the items in a ratio's formula."""
    if metric.statement:
        return [metric.statement]
    names = re.findall(r"[a-z_]+", metric.formulas[0]) if metric.formulas else []
    inputs = [catalogue()[name] for name in names if name in catalogue() and name != metric.name]
    return [kind for part in inputs for kind in _statements_behind(part)]


def _terms(sentence: str, ignored: set[str]) -> Iterator[tuple[str, float]]:
    said = words(sentence)
    yield from ((stemmed(word), 1.0) for word in said if word not in ignored)
    yield from ((stemmed(" ".join(pair)), PHRASE) for pair in pairwise(said) if not ignored.intersection(pair))
    whole = stemmed(sentence)
    for group in _vocabulary()["synonyms"]:
        if any(stemmed(phrase) in whole for phrase in group):
            yield from ((stemmed(phrase), SYNONYM) for phrase in group)
    for metric in _metrics(sentence):
        yield from ((stemmed(name), SYNONYM) for name in (metric.label, *metric.aliases))


def _metrics(text: str) -> Iterator[Metric]:
    """The longest names first, so "free cash flow" is not also "cash"."""
    said = words(re.sub("|".join(_STATEMENT_TITLES.values()), " ", text.lower()))
    while said:
        sizes = range(min(len(said), LONGEST_NAME), 0, -1)
        size, metric = next(((n, found) for n in sizes if (found := find_metric(" ".join(said[:n])))), (1, None))
        if metric and metric.kind != "market":
            yield metric
        said = said[size:]


def _judged(text: str) -> list[Metric]:
    whole = f" {' '.join(words(text))} "
    judgments: dict[str, list[str]] = _vocabulary()["judgments"]
    return [catalogue()[name] for phrase, names in judgments.items() if f" {phrase} " in whole for name in names]


def _named_statements(text: str) -> list[Statement]:
    """ "Balance" and "cash flow" name a statement only where a metric is expected."""
    lower = text.lower().replace("off-balance", "").replace("off balance", "")
    return [
        kind
        for kind, names in STATEMENT_NAMES.items()
        if re.search(_STATEMENT_TITLES[kind], lower)
        or any(name in lower for name in names if name not in ("balance", "cash flow"))
    ]


@cache
def _vocabulary() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "vocabulary.toml").read_text("utf-8"))
