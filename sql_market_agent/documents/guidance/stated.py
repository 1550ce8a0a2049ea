"""What one sentence or one table cell says of a measure."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from sql_market_agent.documents.guidance.ranges import Range, ranges
from sql_market_agent.documents.guidance.words import (
    OF_A_PART,
    PERIOD,
    Basis,
    Measure,
    Mention,
    bases_in,
    mentions,
    only_joins,
)
from sql_market_agent.evidence.units import FRACTION, is_money

LEAST_MONEY = 10**5  # an amount under this was printed in some scale that is not stated
MOST_PER_SHARE = 10**4
_QUALIFIED = re.compile(
    r"(?i)\W*(?:per share\W*)?(?:(?:in|at|on an?) (?:constant|organic|currency)|excluding|ex-|organic"
    r"|lower|higher|from the|for (?:the |our |its )?[\w& ]+ (?:segment|division|business))"
)
_AN_EFFECT = re.compile(r"(?i)\b(?:impact|effect|benefit|headwind|tailwind|contribut|accreti|diluti[ov]|reduc|add\b)")
_ON_A_BASIS = re.compile(r"(?i)\W*(?:per (?:diluted )?share\W*)?on an? [\w -]+ basis")


@dataclass(frozen=True)
class Said:
    measure: Measure
    basis: Basis | None
    range: Range


def said_in(sentence: str) -> Iterator[Said]:
    """Each measure takes the first number after it, or two for "GAAP and non-GAAP … respectively"."""
    named, numbers = list(mentions(sentence)), list(ranges(sentence))
    for mention, following in zip(named, [*named[1:], None], strict=False):
        own = [one for one in numbers if mention.end <= one.start < (following.start if following else len(sentence))]
        if not own or not mention.is_whole or not only_joins(between := sentence[mention.end : own[0].start]):
            continue
        after = sentence[own[0].end :]
        is_of_a_part = OF_A_PART.search(before := sentence[: mention.start]) or _AN_EFFECT.search(before)
        if is_of_a_part or _is_a_change(mention, between) or _QUALIFIED.match(PERIOD.sub("", after)):
            continue
        suffix = _ON_A_BASIS.match(after)
        bases = mention.bases or bases_in(between) or bases_in(suffix[0] if suffix else "")
        if len(bases) == 2:
            yield from _respectively(mention, bases, own, sentence)
        elif fitted := fit(mention, own[0]):
            yield Said(mention.measure, bases[0] if bases else None, fitted)


def _is_a_change(mention: Mention, between: str) -> bool:
    """ "Raised from $1.00 to $1.10" and "to rise $0.10" give no level, though "to range from $1.00" does."""
    if re.search(r"(?i)\bfrom\W*$", between) and not re.search(r"(?i)\b(?:range|be) from", between):
        return True
    return mention.measure.name != "revenue_growth" and bool(
        re.search(r"(?i)\b(?:grow|increase|rise)\b(?! to)", between)
    )


def _respectively(mention: Mention, bases: tuple[Basis, ...], own: list[Range], sentence: str) -> Iterator[Said]:
    if len(own) > 1 and "respectively" in sentence and sentence[own[0].end : own[1].start].strip(" ,") == "and":
        for basis, one in zip(bases, own, strict=False):
            if fitted := fit(mention, replace(one, margin=one.margin or own[1].margin)):
                yield Said(mention.measure, basis, fitted)


def fit(mention: Mention, found: Range) -> Range | None:
    """The range with its ends in order and a loss negative, if it is the kind of number that the measure is."""
    ends = [end for end in (found.low, found.high) if end]
    size, unit = max(abs(end.value) for end in ends), found.low.unit
    fits = {
        "fraction": unit == FRACTION,
        "per_share": is_money(unit) and size < MOST_PER_SHARE,
        "money": is_money(unit) and size >= LEAST_MONEY,
    }
    if not fits[mention.measure.kind]:
        return None
    if mention.is_loss and all(end.value >= 0 for end in ends):
        ends = [replace(end, value=-end.value) for end in ends]
    low, *high = sorted(ends, key=lambda end: end.value)
    return replace(found, low=low, high=high[0] if high else None)
