"""Which row of a statement is which item of the catalogue, by the rules in wordings/."""

import re
import tomllib
from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from typing import Any, Literal

from sql_market_agent.documents.figures.grid import Row
from sql_market_agent.documents.figures.totals import Totals
from sql_market_agent.finance.catalogue import Statement, catalogue

MOST_CHARACTERS = 400  # of a caption

Measure = Literal["money", "per_share", "shares"]


@dataclass(frozen=True)
class Rule:
    item: str
    captions: list[str]
    # "printed" keeps the sign; "size" drops it; "cost" and "income" take it from the way the row goes into its total.
    sign: Literal["printed", "size", "cost", "income"] = "printed"
    pick: Literal["only", "first", "last"] = "only"  # among rows that match alike and differ in value
    within: str = ""  # the row goes into this item, if the statement has it
    outside: str = ""  # it doesn't go into this one
    of_one_business: bool = False  # the row may be in one business's part of the statement
    needs: str = ""  # the statement has this item
    lacks: str = ""  # it doesn't have this one
    has_part: str = ""  # this item goes into the row
    not_caption: str = ""
    not_section: str = ""
    unless: str = ""  # no other row has such a caption
    unless_below: str = ""  # no later row has
    unless_part: str = ""  # no row that goes into it has


def plain_caption(caption: str) -> str:
    """ "Net (loss) income (Note 3)" is "net income"."""
    text = caption[:MOST_CHARACTERS].lower().replace("&", " and ")
    while (shorter := re.sub(r"\([^()]*\)|\[\d.*?\]", " ", text)) != text:
        text = shorter
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"['’]|\W+notes? \d.*|\(.*", "", text)))
    return re.sub(r"(?<=[a-z]{4})\d$", "", words)  # a footnote's number


class Captions:
    """A statement's rows, to be looked up by item."""

    def __init__(self, kind: Statement, rows: list[Row], measures: list[Measure | None], totals: Totals) -> None:
        self._rules = _rules(kind)
        self._rows, self._measures, self._totals = rows, measures, totals
        self._captions = [re.sub(r"(?: \d\d?[a-h]?)+$", "", plain_caption(row.caption)) for row in rows]  # less notes
        self._sections = [plain_caption(row.section) for row in rows]
        self._found: dict[str, tuple[int, Rule] | None] = {}

    def items(self) -> dict[str, tuple[int, Rule]]:
        """Each item's row, with the rule that found it."""
        return {item: found for item in self._rules if (found := self._find(item))}

    @cached_property
    def _partial(self) -> set[int]:
        """The rows of one business, in a statement that totals each business under its name on both sides."""
        names = Counter(self._captions[one.total] for one in self._totals.found if len(one.parts) > 1)
        repeated = {name for name, count in names.items() if count > 1 and re.fullmatch(r"total (?!.*current).+", name)}
        return {part for one in self._totals.found if self._captions[one.total] in repeated for part in one.parts}

    def _find(self, item: str) -> tuple[int, Rule] | None:
        if item not in self._found:
            self._found[item] = next(filter(None, map(self._apply, self._rules[item])), None)
        return self._found[item]

    def _apply(self, rule: Rule) -> tuple[int, Rule] | None:
        if (rule.needs and not self._find(rule.needs)) or (rule.lacks and self._find(rule.lacks)):
            return None
        unit = catalogue()[rule.item].unit
        passed = set() if rule.of_one_business else self._partial
        places = [at for at, measure in enumerate(self._measures) if measure == unit and at not in passed]
        for pattern in map(re.compile, rule.captions):
            matching = [at for at in places if self._matches(pattern, at) and self._fits(rule, at)]
            whole = [at for at in matching if not set(matching) & set(self._totals.path(at))]
            if not whole:
                continue
            if rule.pick == "only" and len({self._rows[at].cells for at in whole}) > 1:
                return None
            return (matching[0] if rule.pick == "first" else whole[-1]), rule
        return None

    def _matches(self, pattern: re.Pattern[str], at: int) -> bool:
        caption, section = self._captions[at], self._sections[at]
        if pattern.fullmatch(caption) or (" > " in pattern.pattern and pattern.fullmatch(f"{section} > {caption}")):
            return True
        # A caption in capitals that wraps looks like a section's title and a row.
        row = self._rows[at]
        return row.opens_section and row.caption.isupper() and bool(pattern.fullmatch(f"{section} {caption}"))

    def _fits(self, rule: Rule, at: int) -> bool:
        path = self._totals.path(at)
        within, outside = (self._find(item) if item else None for item in (rule.within, rule.outside))
        summed = within and any(one.total == within[0] for one in self._totals.found)
        if (within and summed and within[0] not in path) or (outside and outside[0] in path):
            return False
        if rule.has_part and not ((part := self._find(rule.has_part)) and at in self._totals.path(part[0])):
            return False
        if rule.not_caption and re.fullmatch(rule.not_caption, self._captions[at]):
            return False
        if rule.not_section and re.search(rule.not_section, self._sections[at]):
            return False
        return not any(self._rules_out(rule, at, other) for other in range(len(self._rows)) if other != at)

    def _rules_out(self, rule: Rule, at: int, other: int) -> bool:
        caption = self._captions[other]
        if rule.unless_part and re.fullmatch(rule.unless_part, caption):
            return at in self._totals.path(other)
        return any(re.fullmatch(words, caption) for words in (rule.unless, other > at and rule.unless_below) if words)


@cache
def _rules(kind: Statement) -> dict[str, list[Rule]]:
    words = _table("words")

    def filled(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(filled, value))
        return value.format_map(words) if isinstance(value, str) else value

    return {
        item: [Rule(item, **{name: filled(value) for name, value in fields.items()}) for fields in rules]
        for item, rules in _table(kind).items()
    }


def _table(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "wordings" / f"{name}.toml").read_text("utf-8"))
