"""What the words around a number suggest of the company, metric and period that its sentence doesn't name."""

import re
from dataclasses import dataclass

from sql_market_agent.checking.claims import DOWN, UP
from sql_market_agent.checking.movements import MOVED

# Words that can't name a measure. Any other may be one that we don't know: "the top line", "spent".
_PLAIN = re.compile(
    rf"(?:[\W\d_]|\b(?:{UP}|{DOWN}|{MOVED}|\w+ly|\w+(?:ed|ing)(?= +(?:to|at|from|back|up|down)\b)|reach\w*|hits?"
    r"|and|or|but|to|from|in|of|for|at|on|by|as|the|an?|s|vs|versus|against|compared|with|than|then|while|whereas"
    r"|it|its|they|their|that|this|those|these|which|is|are|was|were|ha[sd]|have|been|came|stands?|stood|sits?"
    r"|about|around|just|only|still|now|more|less|even|again|back|also|another|before|after|since|though|however"
    r"|above|below|over|ahead|behind|each|every|same|years?|quarters?|fiscal|figures?|equivalent|comparable"
    r"|remains?|peak|high|low|record|company|contrast|comparison|meanwhile)\b)*",
    re.I,
)
_SET_BESIDE = re.compile(
    r"\b(?:vs|versus|against|compared (?:with|to)|from|then|above|below|ahead of|behind)\b|['’]s(?=[ *_~]*$)", re.I
)
_LISTED = re.compile(r"(?:[ *_)]|\b(?:in|for|at)\b)*(?:,|,? and|,? then|→)[ *_]*")
_TRAILING = re.compile(
    r"\b(?:[TL]TM|(?:twelve|12)[ -]months?|(?:trailing|last|past) (?:four|4) quarters|trailing(?= +(?:of|was|is)\b))\b",
    re.I,
)
_A_MOVE = re.compile(rf" (?:{UP}|{DOWN})\b")
_CLAUSE_END = re.compile(r"[,;:()—]|\b(?:and|but|while|whereas|as|after|before|even|though|versus|vs|against)\b")
_OTHER_COMPANY = re.compile(
    r"\b(?:former|latter|other|rival|peer|competitor|runner|next|second|third|index|market|benchmark|both|all|they"
    r"|each|\w+est|best|worst|lead\w+|laggard|winner|loser|maker|giant)s?\b",
    re.I,
)
_EXTREME = re.compile(
    r"\b(?:peak\w*|records?|highs?|lows?|trough\w*|bottom(?:ed|ing)|topp\w+|(?!lat|inter|inv)\w{2,}est|best|worst)\b",
    re.I,
)
_ANY_PERIOD = re.compile(
    r"\b(?:rang\w+|between|hover\w+|var(?:y|ie[sd])|fluctuat\w+|typically|consistently|historically|once|never|used to"
    r"|as (?:high|low|much|little) as|at one point|earlier|before that|previously|start\w*|began|initial\w*"
    r"|pandemic|covid|crisis|boom|recession|downturn)\b",
    re.I,
)
_PAST = re.compile(r"\b(?:was|were|had|[a-z]{3,}ed|fell|rose|grew|came|made|spent|paid|lost|stood|slid)\b", re.I)
_MOVES_ON = re.compile(
    r"\b(?:is|are|ha(?:s|ve)|since|then|later|now|eventually|ultimately|finally|subsequently|afterwards?|end"
    r"|rebound\w*|recover\w*|bounc\w+)\b",
    re.I,
)
_SPAN = re.compile(r"\b(?:ha(?:s|ve)|since|years|quarters|period|decade|stretch|span)\b", re.I)


@dataclass(frozen=True)
class Cues:
    """The defaults suggest nothing."""

    is_compared: bool = False  # "against $5B", "from $5B"
    is_listed: bool = False  # only a comma or "and" stands between it and the number before
    same_company: bool = False  # no word stands for another, as "its rival" does
    same_metric: bool = False  # no word could name another
    same_period: bool = False  # none puts it at some other time, as "once" and "ranged" do
    is_extreme: bool = False  # "peaked at", "a low of"
    is_past: bool = False  # it tells of the period in hand, and doesn't move on to the present
    is_long_run: bool = False  # it may look back to the first period
    is_trailing: bool | None = None  # it is of the last twelve months; None, if only other parts of the sentence are


def cues_in(sentence: str, lead: str, tail: str, is_compared: bool) -> Cues:
    """`lead` and `tail` are the words between the number and those beside it, with the names blanked out."""
    own = _CLAUSE_END.split(tail, maxsplit=1)[0]
    is_trailing = bool(_TRAILING.search(own) or _TRAILING.search(_CLAUSE_END.split(lead)[-1]))
    is_listed, same_period = bool(_LISTED.fullmatch(lead)), not _ANY_PERIOD.search(sentence)
    is_plain = _PLAIN.fullmatch(_SET_BESIDE.split(lead)[-1]) and _PLAIN.fullmatch(own) and not _A_MOVE.match(own)
    return Cues(
        is_compared,
        is_listed=is_listed,
        same_company=not _OTHER_COMPANY.search(f"{lead} {own}"),
        same_metric=bool(is_plain) and (same_period or not is_listed),  # the ends of a range may be a low and a high
        same_period=same_period,
        is_extreme=bool(_EXTREME.search(f"{lead} {tail}")),
        is_past=not _MOVES_ON.search(sentence) and bool(_PAST.search(sentence) or not re.search("[a-z]", lead)),
        is_long_run=bool(_SPAN.search(sentence)),
        is_trailing=is_trailing or (None if _TRAILING.search(sentence) else False),
    )
