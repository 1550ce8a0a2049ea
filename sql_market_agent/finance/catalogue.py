"""Every line item and ratio that we know, read from the files in metrics/. Adding one touches no code."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, Literal

Statement = Literal["income", "balance", "cash_flow"]

FILES = ("income", "assets", "claims", "cash_flow", "profitability", "ratios", "multiples")
STATEMENT_NAMES: dict[Statement, tuple[str, ...]] = {
    "income": ("income statement", "p&l", "profit and loss", "statement of operations", "statement of income"),
    "balance": ("balance sheet", "balance", "statement of financial position"),
    "cash_flow": ("cash flow statement", "cash flow", "statement of cash flows"),
}


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    # A flow adds up over time, and a balance stands on a day. An average (EPS, weighted shares) does neither.
    kind: Literal["flow", "balance", "average", "ratio", "market"]
    unit: Literal["money", "per_share", "shares", "fraction", "multiple", "days", "number"]
    statement: Statement | None = None
    aliases: tuple[str, ...] = ()
    # Tags, best first. One that starts with "-" has the opposite sign.
    us_gaap: tuple[str, ...] = ()
    ifrs: tuple[str, ...] = ()
    yahoo: tuple[str, ...] = ()
    bank_tags: tuple[str, ...] = ()  # in place of us_gaap, for a bank
    loose_tags: tuple[str, ...] = ()  # with their taxonomy: they may be part of it, as securities.py works out
    parts: tuple[str, ...] = ()  # items that it is the sum of. In a report with only one of them, that one is it
    repeats: tuple[str, ...] = ()  # formulas for what filers also give its tag to. A value equal to one is passed over
    formulas: tuple[str, ...] = ()  # tried in order when nothing is tagged: see formulas.py
    most_of: str = ""  # an item that it must be most of, and not exceed, or else its terms miss a line or repeat one
    is_total: bool = False  # a tag with under half the value of another is taken to be only a part
    in_statement: bool = True  # printed when the whole statement is asked for
    for_banks: bool = True
    only_banks: bool = False
    caution: str = ""  # said whenever it is used

    def tags(self, bank: bool = False) -> list[tuple[str, int]]:
        """Each tag with its sign, best first: ("us-gaap:Revenues", 1)."""
        lists = {"us-gaap": (bank and self.bank_tags) or self.us_gaap, "ifrs-full": self.ifrs, "yahoo": self.yahoo}
        return [
            (f"{taxonomy}:{tag.lstrip('-')}", -1 if tag.startswith("-") else 1)
            for taxonomy, tags in lists.items()
            for tag in tags
        ]


@cache
def catalogue() -> dict[str, Metric]:
    """By name, in the order of the statements. A file's top-level keys are defaults for its metrics."""
    metrics = {}
    for file in FILES:
        table = tomllib.loads((files(__package__) / "metrics" / f"{file}.toml").read_text("utf-8"))
        defaults = {key: value for key, value in table.items() if not isinstance(value, dict)}
        for name, row in table.items():
            if name not in defaults:
                fields: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in row.items()}
                metrics[name] = Metric(name=name, **defaults | fields)
    return metrics


@cache
def known_tags() -> frozenset[str]:
    return frozenset(tag for metric in catalogue().values() for bank in (False, True) for tag, _ in metric.tags(bank))


@cache
def read_tags() -> frozenset[str]:
    return known_tags().union(*(metric.loose_tags for metric in catalogue().values()))


def find_metric(words: str) -> Metric | None:
    """The metric with that name, label, alias or main tag, whatever the case, spacing, punctuation or plural."""
    key = metric_key(words)
    return _by_key().get(key) or _by_key().get(key.removesuffix("ratio"))


def find_statement(words: str) -> Statement | None:
    return _statements_by_key().get(metric_key(words))


def metric_key(words: str) -> str:
    parts = re.findall(r"[^\W_]+|[+*^%]|\s-\s|^\W*-", re.sub("['’]", "", words.lower()))
    return "".join(part.removesuffix("s") if len(part) > 3 else part for part in parts if part not in ("the", "and"))


@cache
def _statements_by_key() -> dict[str, Statement]:
    return {metric_key(words): statement for statement, names in STATEMENT_NAMES.items() for words in names}


@cache
def _by_key() -> dict[str, Metric]:
    return {metric_key(tag): metric for metric in catalogue().values() for tag in metric.us_gaap[:1]} | {
        metric_key(words): metric
        for metric in catalogue().values()
        for words in (metric.name, metric.label, *metric.aliases)
    }
