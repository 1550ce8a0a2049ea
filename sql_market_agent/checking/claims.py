"""The numbers in a sentence that claim something, each with the sign, scale and unit that its words give it."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

from sql_market_agent.checking.labels import without_labels
from sql_market_agent.evidence.markup import MARK
from sql_market_agent.evidence.units import DAYS, FRACTION, MULTIPLE, NUMBER, POINTS, SHARES
from sql_market_agent.finance.amounts import AMOUNT, SCALES, SPELLED, Amount, read_amount, read_spelled

MOST_HEDGED = 0.05  # how far "about" or "over" may stretch a round number

Hedge = Literal["about", "over", "under"]

_HEDGES: dict[Hedge, str] = {
    "about": r"about|around|roughly|approximately|approx\.?|nearly|almost|some|close to|near|circa|[~≈]",
    "over": r"over|above|more than|at least|exceed(?:s|ed|ing)?|topp(?:ed|ing)|north of|in excess of|>",
    "under": r"under|below|less than|shy of|short of|at most|<",
}
DOWN = r"f[ae]ll(?:s|en|ing)?|down|drop(?:s|ped|ping)?|declin\w+|decreas\w+|shr[aiu]nk\w*|slid\w*|slip\w*|s[au]nk"
DOWN += r"|contract(?:ed|ion)|dip(?:s|ped)?|plung\w+|tumbl\w+|slump\w*|narrowed|reduc\w+|lower|shed|retreated|eased"
DOWN += r"|plummet\w*|crater\w*|crash\w*|collaps\w+|wiped out|erased|downside"
UP = r"r[io]s(?:e[sn]?|ing)|(?<!made )(?<!makes )(?<!make )up|gr[eo]w(?:s|n|ing|th)?|increas\w+|gain\w*|climb\w*"
UP += r"|jump\w*|surg\w+|soar\w*|expan[ds]\w+|advanc\w+|rall(?:y|ied)|higher"
_LOSS = r"(?:loss(?:es)?|deficit)(?: per (?:\w+ )?share)?(?: (?:for|in)(?: the| fiscal| Q\d)* (?:year|quarter|\w*\d))?"
_LOSS += r"(?: (?:widened|narrowed|grew|rose|fell|came|amounted) (?:to|from|in at)| totall?ed| reached| stood at)?"
_LOSS += r"|deepened to|los(?:t|e|es|ing)|negative(?: \w+){0,3}? of|negative|minus"
_FILLER = rf"(?: (?:by|of|was|is|were|an?|just|only|another|as much as|\w+ly|{'|'.join(_HEDGES.values())}))*:? ?[~≈]?$"
_WORD_BEFORE = re.compile(rf"\b(?:(?P<down>{DOWN})|(?P<up>{UP})|(?P<loss>{_LOSS})){_FILLER}", re.I)
_WORD_AFTER = re.compile(
    r" (?:(?:net|operating|total|annual|price|revenue|sales|year.over.year|yoy) )?"
    r"(?:(?P<down>decline|drop|decrease|fall|lower|less(?= than|[.,]|$)|fewer|smaller|below|behind|reduction)"
    r"|(?P<up>increase|rise|gain|higher|jump|growth)|(?P<loss>loss|deficit|in the red))\b",
    re.I,
)
_HEDGE = re.compile(
    "(?<![a-z])(?:" + "|".join(f"(?P<{name}>{words})" for name, words in _HEDGES.items()) + ") ?$", re.I
)
_EITHER_SIGN = re.compile(
    r"drawdown|outflow|tax benefit|\bused\b|\bburn|\bspent\b|\bpaid\b|\blag|peak.to.trough|underperform|trail(?:s|ed)",
    re.I,
)
_NET_CASH = re.compile(r"\bnet cash(?: [a-z]+){0,4}:? \0|\0 (?:of|in) net cash", re.I)
_UNIT_AFTER = {SHARES: r" shares\b", MULTIPLE: r" times\b", DAYS: r" days\b", POINTS: r" (?:points?|pts?)\b"}
_RELATIVE = re.compile(
    rf"\b(?:{UP}|{DOWN}|chang\w+)\b|(?:\(|\bby )\0|\0 (?:of|on|over|from|vs|versus|yoy|y/y|year|a year)\b", re.I
)
_SAME_LOSS = re.compile(
    r"(?: (?:in|for) (?:\w+ ){0,2}?\w*\d)?,? (?:or|to|from|(?:up|down) from|versus|vs\.?|compared (?:with|to)) | \("
)
_SAME_FALL = re.compile(r",? (?:and |(?:(?:\w+ )?than|against|versus|vs\.?|compared (?:with|to)) (?:[\w&' ]+['’]s )?)?")
_SAME_RATIO = re.compile(
    r" of \w+(?: \w+){0,4},? (?:against|versus|vs\.?|compared (?:with|to)|(?:up |down )?from) (?:[\w ]+['’]s )?"
)
_OF_A_DOLLAR = re.compile(r" (?:of|on|for|from|out of|per) (?:each |every |the |a )?(?:\w+ )?(?:dollar|pound)\b")
_MINUS = re.compile(r"(?<![\w%)}-])[-−–‑]$")
_NUMBER = re.compile(rf"{MARK.pattern}|(?x:{AMOUNT.pattern})|(?P<spelled>{SPELLED.pattern})")
_SCALED = re.compile(rf"\d ?(?:{'|'.join(SCALES)})\b", re.I)


@dataclass(frozen=True)
class Claim:
    start: int
    end: int
    amount: Amount | None  # its size, if it was typed
    cited: str | None = None  # the figure's id, if it was not
    sign: Literal["plain", "negative", "loss", "up", "down", "either"] = "plain"
    hedge: Hedge | None = None
    is_change: bool = False  # "rose 5%" or "5 points", not "rose to 5%"
    is_net_cash: bool = False  # which is net debt with its sign turned
    is_relative: bool = False  # a change or a ratio, which may be named by what it is of: "5% of sales"

    def reach(self) -> tuple[float, float]:
        """The least and the greatest size of which this is a fair statement."""
        assert self.amount
        size, slack = float(self.amount.value), self.amount.slack
        step = 2 * replace(self.amount, value=self.amount.value.normalize()).slack  # of its last digit that isn't 0
        stretch = max(2 * slack, min(step, size * MOST_HEDGED))
        if self.hedge == "about":
            slack = max(slack, min(step / 2, size * MOST_HEDGED))
        against = slack if step <= 2 * slack else 0  # "over 97.3" may be a division; "over 100" is a bound
        below, above = {"over": (against, stretch), "under": (stretch, against)}.get(self.hedge or "", (slack, slack))
        return size - below, size + above


def find_claims(text: str) -> list[Claim]:
    """In one sentence or cell, in order."""
    text = re.sub(r"[*_`]", " ", text) if re.search(r"[*_`]", text) else text
    claims = [_claim(found, text) for found in _NUMBER.finditer(without_labels(text))]
    is_sum = " = " in text and not re.search("[×÷/]", text)
    for index in reversed(range(len(claims) - 1)):
        first, second = claims[index : index + 2]
        joint = text[first.end : second.start]
        between = joint == " and " and text[: first.start].lower().endswith("between ")
        if first.sign == "loss" and second.sign == "plain" and _SAME_LOSS.fullmatch(joint):
            claims[index + 1] = second = replace(second, sign="either")
        if first.sign in ("down", "loss") and second.sign == "plain" and _SAME_FALL.fullmatch(joint):
            claims[index + 1] = second = replace(second, sign="either")
        if first.is_relative and _SAME_RATIO.fullmatch(joint):
            claims[index + 1] = second = replace(second, is_relative=True)
        if between or joint == " to " or (is_sum and re.fullmatch(" [-−+=] ", joint)):
            claims[index : index + 2] = _as_range(first, second, is_dash=False)
        elif re.fullmatch(r" ?[-–] ?", joint):
            claims[index : index + 2] = _as_range(first, second, is_dash=True)
    return claims


def scaled(claim: Claim, power: int, unit: str) -> Claim:
    """The claim with a scale and a unit from elsewhere, such as a table's header, where it has none of its own."""
    amount = claim.amount
    if not amount or amount.unit in (FRACTION, MULTIPLE) or (unit in (FRACTION, MULTIPLE) and amount.unit != NUMBER):
        return claim
    value = amount.value if _SCALED.search(amount.written) else amount.value.scaleb(power)
    return replace(claim, amount=Amount(value, unit if amount.unit == NUMBER else amount.unit, amount.written))


def _claim(found: re.Match[str], text: str) -> Claim:
    start, end = found.span()
    before, after = text[max(0, start - 70) : start], re.sub(" +", " ", text[end : end + 40])
    amount = None if found["id"] else read_spelled(found[0]) if found["spelled"] else read_amount(found)
    if amount and amount.unit == NUMBER:
        amount = replace(amount, unit=next((u for u, words in _UNIT_AFTER.items() if re.match(words, after)), NUMBER))
    if amount and amount.unit == NUMBER and re.match(r"x\b", after):
        amount, end = replace(amount, unit=MULTIPLE), end + 1
    if amount and found["minor"] and _OF_A_DOLLAR.match(after):
        amount = replace(amount, unit=FRACTION)
    minus = _MINUS.search(before)
    if amount and (minus or before.endswith((" +", "(+"))):
        start -= 1
    before = re.sub(" +", " ", before[: minus.start()] if minus else before.removesuffix("+"))
    word, hedge = _WORD_BEFORE.search(before) or _WORD_AFTER.match(after), _HEDGE.search(before)
    said = word.lastgroup if word else "either" if _EITHER_SIGN.search(before + after) else "plain"
    is_change = said in ("up", "down") or bool(found["points"] or found["whole_points"])
    return Claim(
        start,
        end,
        amount,
        cited=found["id"],
        sign="negative" if minus else said,  # type: ignore[arg-type]
        hedge=hedge and hedge.lastgroup,  # type: ignore[arg-type]
        is_change=is_change,
        is_net_cash=bool(_NET_CASH.search(f"{before}\0{after}")),
        is_relative=is_change or text[start] == "+" or bool(_RELATIVE.search(f"{before}\0{after}")),
    )


def _as_range(first: Claim, second: Claim, is_dash: bool) -> list[Claim]:
    """ "$380–390 billion": the first takes the scale of the second, and the second the currency of the first."""
    if not (first.amount and second.amount):
        return [first, second]
    digits = re.search(r"[\d,.]*\d", second.amount.written)
    if digits and (bare := Decimal(digits[0].replace(",", ""))):
        power = (second.amount.value / bare).adjusted()
        if Decimal("0.05") < first.amount.value / bare < 20:
            first = scaled(first, power, second.amount.unit)
    if first.amount and first.amount.unit not in (FRACTION, MULTIPLE):
        second = scaled(second, 0, first.amount.unit)
    if is_dash and second.sign != "negative":
        second = replace(second, sign="plain" if first.sign == "negative" else first.sign, hedge=first.hedge)
    return [first, second]
