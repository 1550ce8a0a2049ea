"""What one sentence or one table cell says of a measure."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from sql_market_agent.documents.guidance.ranges import CHANGING, FALLING, Range, ranges
from sql_market_agent.documents.guidance.words import (
    MEASURES,
    PERIOD,
    Basis,
    Measure,
    Mention,
    bases_in,
    is_of_a_part,
    mentions,
    only_joins,
)
from sql_market_agent.evidence.units import FRACTION, is_money

LEAST_MONEY = 10**5  # an amount under this was printed in some scale that is not stated
MOST_PER_SHARE = 10**4
_PER_SHARE = r"per (?:diluted |common )*share"
_EXCLUDING_ITEMS = r"excluding [\w ,-]*(?:special|one-time|non-recurring|restructuring|amortization)"
# After a number, these make it something other than the company's own total. A period has been replaced by §.
_QUALIFIED = re.compile(
    rf"""(?ix)\W*?(?:{_PER_SHARE.replace(" ", "[ ]")}\W*?)?
    (?:on\ an?\ (?:constant|organic|currency|sequential|pro\ forma) | excluding | ex- | organic | sequential
      | lower | higher | quarter[\ -]over | q/q | or\ (?:more|less|better|greater) | \+(?!\ ?/)
      | (?:per|each)\ (?:quarter|month)
      | (?:in|for|at|from)\ (?:the\ |our\ |its\ |a\ )?(?!(?:the|our|its|a|line|midpoint|range|between)\b)[a-z])"""
)
_AN_EFFECT = re.compile(
    r"(?i)\b(?:impact|effect|benefit|headwind|tailwind|contribut|accreti|diluti[ov]|reduc|add\b"
    r"|(?:low|high|bottom|top|upper|lower)[ -]end)"
)
_BASIS_AFTER = re.compile(rf"(?i)\W*(?:{_PER_SHARE}\W*)?(?:on an? [\w -]+? basis|(?P<items>{_EXCLUDING_ITEMS}))")
_PERIOD_AFTER = re.compile(rf"(?i)\W*(?:{_PER_SHARE}\W*)?(?:for|in) (?:the )?")
_REVISED = re.compile(r"(?i)\b(?:(?<!range )(?<!ranging )(?<!be )from|by)\b")
_TO_A_RANGE = re.compile(r"(?i),? to (?:an? (?:new )?range of|between) ")


@dataclass(frozen=True)
class Said:
    measure: Measure
    basis: Basis | None
    range: Range


def said_in(sentence: str) -> Iterator[Said]:
    """Each measure takes the first number after it, and a later one that names its own basis or period."""
    named, numbers = list(mentions(sentence)), list(ranges(sentence))
    for mention, following in zip(named, [*named[1:], None], strict=False):
        own = [one for one in numbers if mention.end <= one.start < (following.start if following else len(sentence))]
        before = sentence[: mention.start]
        if own and mention.is_whole and not is_of_a_part(before) and not _AN_EFFECT.search(before):
            yield from _said_of(mention, own, sentence)


def period_after(text: str) -> str:
    """The period in "… for fiscal 2025", if `text` starts so."""
    joined = _PERIOD_AFTER.match(text)
    named = PERIOD.match(text, joined.end()) if joined else None
    return named[0] if named else ""


def _said_of(mention: Mention, own: list[Range], sentence: str) -> Iterator[Said]:
    lead = sentence[mention.end : own[0].start]
    if not only_joins(lead):
        return
    if _REVISED.search(lead) and not CHANGING.search(lead):
        # "From $1.00 to $1.10" may be one range or an old number and a new, but "from … to a range of" is plain.
        is_plain = own[1:] and _TO_A_RANGE.fullmatch(sentence, own[0].end, own[1].start)
        own = own[1:2] if is_plain else []
    bases = mention.bases or bases_in(lead)
    if len(bases) == 2:
        yield from _respectively(mention, bases, own, sentence)
        return
    for one in [*own[:1], *_alternatives(own, sentence)]:
        after = sentence[one.end :]
        basis = _basis_after(after, mention)
        is_per_share = mention.measure.name == "net_income" and re.match(rf"(?i) {_PER_SHARE}", after)
        measured = replace(mention, measure=MEASURES["eps_diluted"]) if is_per_share else mention
        if basis or not _QUALIFIED.match(PERIOD.sub("§", after)):
            yield from fit(measured, basis or next(iter(bases), None), lead, one)


def _alternatives(own: list[Range], sentence: str) -> Iterator[Range]:
    """The second in "$1 on a GAAP basis and $2 on an adjusted basis", and in "$9 million, or $1 per share"."""
    for first, second in pairwise(own[:2]):
        gap, after = sentence[first.end : second.start], sentence[second.end :]
        is_parallel = (period_after(gap) and period_after(after)) or (bases_in(gap) and _BASIS_AFTER.match(after))
        is_per_share = gap == ", or " and re.match(rf"(?i) {_PER_SHARE}", after) and first.low.value >= LEAST_MONEY
        if is_per_share or (is_parallel and gap.endswith(" and ") and only_joins(gap)):
            yield second


def _basis_after(after: str, mention: Mention) -> Basis | None:
    if not (found := _BASIS_AFTER.match(after)) or mention.measure.name.startswith("revenue"):
        return None
    return "adjusted" if found["items"] else next(iter(bases_in(found[0])), None)


def _respectively(mention: Mention, bases: tuple[Basis, ...], own: list[Range], sentence: str) -> Iterator[Said]:
    if len(own) > 1 and "respectively" in sentence and sentence[own[0].end : own[1].start].strip(" ,") == "and":
        lead = sentence[mention.end : own[0].start]
        for basis, one in zip(bases, own, strict=False):
            yield from fit(mention, basis, lead, replace(one, margin=one.margin or own[1].margin))


def fit(mention: Mention, basis: Basis | None, lead: str, found: Range) -> Iterator[Said]:
    """The range, signed and in order, if it is the kind of number that the measure is. `lead` comes before it."""
    measure = mention.measure
    if CHANGING.search(lead) or CHANGING.search(found.turn):
        if not measure.name.startswith("revenue"):
            return
        measure = MEASURES["revenue_growth"]
    ends = [end for end in (found.low, found.high) if end]
    size, unit = max(abs(end.value) for end in ends), found.low.unit
    fits = {
        "fraction": unit == FRACTION,
        "per_share": is_money(unit) and size < MOST_PER_SHARE,
        "money": is_money(unit) and size >= LEAST_MONEY,
    }
    if not fits[measure.kind]:
        return
    is_falling = bool(mention.is_loss or FALLING.search(lead)) and all(end.value >= 0 for end in ends)
    falls = (is_falling, bool(FALLING.search(found.turn)) if found.turn else is_falling)
    signed = [replace(end, value=-abs(end.value)) if fall else end for end, fall in zip(ends, falls, strict=False)]
    low, *high = sorted(signed, key=lambda end: end.value)
    yield Said(measure, basis, replace(found, low=low, high=high[0] if high else None))
