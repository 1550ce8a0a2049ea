"""Which of the companies, metrics and periods in a sentence each of its numbers is said to be of."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

from sql_market_agent.checking.claims import Claim
from sql_market_agent.checking.cues import Cues, cues_in
from sql_market_agent.checking.mention import PORTFOLIO, Kind, Mention, Subject, subject_of
from sql_market_agent.checking.metric_words import PRICE_METRICS
from sql_market_agent.checking.periods import QUARTERS, fixed
from sql_market_agent.checking.relative import Relative, is_base, relative_periods
from sql_market_agent.checking.vocabulary import Vocabulary

# "$5B of sales", "a 25% net margin", "$5B for Acme", "$5B (FY2023)". It may run on through other names.
_LEADS_ON = re.compile(
    r"(?:['’]s|[ *_()]|\b(?:in|of|for|at|on|during|as(?= of| at)|by|the|its|was|is|ended|ending|end|year|fiscal"
    r"|calendar|total|annual|same(?: period)?|so far|stock|gain|loss|rise|fall|drop|increase|decrease|decline"
    r"|surge|jump|plunge|slump|rally|earned|reported|generated"
    r"|it (?:\w+ed|spent|made|had|paid)|per share|a share|worth|days|shares|times|trailing)\b)*",
    re.I,
)
_JOINED = re.compile(r"(?:['’]s)?[ *_]*(?:[,/&(–-]|,? ?\b(?:and|or|to|through|vs\.?|versus)\b)?[ *_]*", re.I)
_COMPARING = r"from|vs\.?|versus|than|against|compared (?:with|to)|above|below|over|under|ahead of|behind|unlike|since"
_COMPARING += r"|beat|beating|trailed|(?:out|under)perform(?:ed|ing)|outpac(?:ed|ing)|lagg(?:ed|ing)"
_ASIDE = re.compile(
    rf"(?:\b(?:{_COMPARING}|like|with|after|before|less|minus|plus|excluding|including|net of|despite|due to|driven by"
    r"|relative to|times|twice|exceeded|(?:share|percentage|percent) of)"
    r"|, an?|\b(?:as|because|amid|when)(?: [a-z]+)?|, which (?:is|are)|defined as)"
    r"(?: (?:the|its|their|that of|in|\w+er|\w+ing))* [*_]*$",
    re.I,
)
_COMPARED = re.compile(rf"\b(?:{_COMPARING})\b(?:(?! to |, ).)*$", re.I)
_EARLIER = re.compile(
    r"\b(?:earlier|before|ago|prior|previous(?:ly)?|preceding|later|then|last year|now|today|latest)\b", re.I
)
_ANOTHER = re.compile(r"\b(?:the (?:others?|former|latter|index|market|benchmark)|rivals?|competitors?)\b", re.I)
_NEW_CLAUSE = re.compile(
    r";|, and\b|\b(?:but|while|whereas|though|although|leaving|and (?:it|they|the company))\b", re.I
)
# Words that can stand between two numbers without changing what is measured.
_CARRIES_ON = re.compile(
    r"(?:[\W\d_]|\b(?:and|or|to|from|in|of|for|at|the|an?|s|up|down|vs|versus|against|compared|with|then|was|were|is"
    r"|while|whereas|but|it|its|than|about|roughly|year|earlier|ago|rising|falling|before|by)\b)*",
    re.I,
)
_OPERATOR = re.compile(r" (?:[-−+×÷/]|minus|less|plus|divided by) (?=[^a-z]|$)")
_FROM_PART = re.compile(r"(?: (?:came|from|in|the|rest|of))+ ")
_RESTATED = re.compile(r"\**,? or \**")
_PER_SHARE = re.compile(r"\** (?:per|a) share")
_BEATS = re.compile(r" (?:than|out\w+|beats?|leads|led|trail(?:s|ed)|lag(?:s|ged)) $")
_VERSUS = re.compile(r" (?:vs\.?|versus|against) ")
_TOUCHES = re.compile(r"(?:['’]s?)?[ *_:(]*(?:(?:of|at|about|(?:up|down)(?: from| to)?) )*[*_]*")
_PERIODS = ("time", "quarter")
_NOW = frozenset({Relative("now").name})

Names = frozenset[str] | None


class Sentence:
    def __init__(self, text: str, claims: Sequence[Claim], vocabulary: Vocabulary) -> None:
        self.text, self.claims, mentions = text, claims, vocabulary.mentions(text)
        self.mentions = [m for m in mentions if not any(c.start <= m.start < c.end for c in claims)]
        self.trailing = [self._trailing(index) for index in range(len(claims))]
        self._unnamed = _blanked(text, [(mention.start, mention.end) for mention in self.mentions])
        self.bare = _blanked(self._unnamed, [(claim.start, claim.end) for claim in claims])  # no names or numbers
        bases = [(start, end) for start, end, _ in relative_periods(text) if is_base(text, start, end)]
        self._without_bases = _blanked(text, bases)

    def subjects(self, setting: Subject) -> list[Subject]:
        """One for each claim. `setting` is what a heading, or a cell's row and column, names."""
        found: list[Subject] = [{} for _ in self.claims]
        named = {*setting, *(mention.kind for mention in self.mentions)}
        for kind in filter(named.__contains__, get_args(Kind)):  # periods last, since they depend on the rest
            for subject, names in zip(found, self._names(kind, setting.get(kind), found), strict=True):
                if names:
                    subject[kind] = names
        for subject, claim in zip(found, self.claims, strict=True):
            is_per_share = _PER_SHARE.match(self.text, claim.end) or self.text.endswith(", or ", 0, claim.start)
            if "net_income" in subject.get("metric", ()) and is_per_share:
                subject["metric"] |= {"eps_diluted", "eps_basic"}
            elif _PER_SHARE.match(self.text, claim.end) and self.text.endswith(", or ", 0, claim.start):
                subject.pop("metric", None)  # that of the whole
            if parts := [m for m in self.mentions if m.kind == "part" and m.start < claim.start]:
                subject.setdefault("part", _names(parts))
        return found

    def cues(self) -> list[Cues]:
        """One for each claim."""
        found: list[Cues] = []
        for index, claim in enumerate(self.claims):
            until = self.claims[index + 1].start if index + 1 < len(self.claims) else len(self.text)
            lead, tail = self._words_before(index), self._unnamed[claim.end : until]
            cues = cues_in(self.text, lead, tail, self._is_compared(index, "time"))
            if self._is_score(index):
                cues = replace(cues, same_company=False)
            if found and found[-1].is_compared and cues.is_listed:
                cues = replace(cues, is_compared=True)
            found.append(Cues() if self._is_operand(claim) or lead.endswith("= ") else cues)
        return found

    def topic(self) -> Subject:
        """What the sentence turns the text to: not the 2021 of "it has grown since 2021"."""
        is_open = not self.claims  # "Compare that with Bolt."
        told = [mention for mention in self.mentions if is_open or not self._is_bracketed(mention.start)]
        named = subject_of(m for m in told if (is_open and m.kind == "company") or not self._is_aside(m))
        if re.search(r"\bportfolio\b", self.text, re.I):
            named["company"] = named.get("company", frozenset()) | {PORTFOLIO}
        named["time"] = fixed(named.get("time", ()))
        return {kind: names for kind, names in named.items() if names and names != QUARTERS}

    def _names(self, kind: Kind, setting: Names, so_far: Sequence[Subject]) -> list[Names]:
        mentions = [mention for mention in self.mentions if mention.kind == kind]
        if len(mentions) > 1 and ("respectively" in self.text or self._is_face_off(mentions)):
            paired = len(mentions) == len(self.claims)
            return [mention.names for mention in mentions] if paired else [_names(mentions)] * len(self.claims)
        free = [mention for mention in mentions if not any(mention in after for after in self.trailing)]
        main = [mention for mention in free if not self._is_aside(mention)]
        found: list[Names] = []
        carried = setting if kind != "metric" or not self._has_other_words(0) else None
        is_shared = kind == "company" or (len(self.claims) == 1 and kind != "metric")
        is_shared = is_shared and not (kind == "company" and main and self._is_bracketed(main[0].start))
        if len(main) == 1 and is_shared and not _NEW_CLAUSE.search(self.text, self.claims[0].end, main[0].start):
            carried = main[0].names
        for index, claim in enumerate(self.claims):
            before, is_apart = self._leading(index, free), self._is_apart(index, kind, so_far)
            is_own = bool(before) and self._touches(before[-1], claim)
            # What is named for a number in brackets, or for one that is compared with, ends with that number.
            passed_on = self._leading(index, [m for m in free if not self._is_bracketed(m.start)])
            if passed_on and not (is_apart and is_own):
                carried = _names(passed_on)
            elif kind == "metric" and index and not self._is_bracketed(claim.start) and self._has_other_words(index):
                carried = None
            if kind == "metric" and index and carried and self._is_compared(index, "company"):
                carried = carried.union(*filter(None, found))  # "sales of $9B and profit of $2B, against $8B and $1B"
            if named := self._beside(index, kind, before if is_own or not is_apart else []):
                found.append(_names(named))
            elif self._goes_on(index, kind):
                found.append(found[-1])
            else:
                found.append(None if is_apart or self._is_open(index, kind, main) else carried)
            carried = None if carried == _NOW else carried  # "now" dates only the number beside it
        return found

    def _beside(self, index: int, kind: Kind, before: list[Mention]) -> list[Mention]:
        """In "net income was 25% of revenue", either metric will do."""
        after = [mention for mention in self.trailing[index] if mention.kind == kind]
        return [*after, *before] if kind == "metric" else after or before

    def _is_apart(self, index: int, kind: Kind, so_far: Sequence[Subject]) -> bool:
        """Whether the number stands outside what the sentence is mainly about."""
        if kind == "metric":
            return self._is_operand(self.claims[index])
        if kind == "company" and index and (_ANOTHER.search(self._words_before(index)) or self._is_score(index)):
            return True
        if kind in _PERIODS and self._is_earlier(index):
            return True
        is_same_period = kind in _PERIODS and index > 0 and _is_of_another(*so_far[index - 1 : index + 1])
        return self._is_compared(index, kind) and not is_same_period

    def _is_score(self, index: int) -> bool:
        """ "Acme leads, 38% to 29%"."""
        if not index or self._words_before(index) != " to " or self.claims[index - 1].is_change:
            return False
        return not re.search(r"\b(?:from|to)\b[^,]*$", self._words_before(index - 1))

    def _is_open(self, index: int, kind: Kind, main: Sequence[Mention]) -> bool:
        """Whether words that aren't understood may name something else: "the $5B that Acme made back in FY2022"."""
        claim = self.claims[index]
        if kind == "metric":
            return self._is_bracketed(claim.start) and self._has_other_words(index)
        later = (self.text[claim.end : mention.start] for mention in main if mention.start > claim.end)
        return kind == "time" and 0 < index == len(self.claims) - 1 and any(not re.search("[,;]", gap) for gap in later)

    def _goes_on(self, index: int, kind: Kind) -> bool:
        """Whether a number shares the last one's: "$9B, or $7 a share", or the metric in "(5% against 3%)"."""
        if not index:
            return False
        last, claim = self.claims[index - 1 : index + 1]
        if kind != "metric":
            return bool(_RESTATED.fullmatch(self.text, last.end, claim.start))
        in_same_brackets = self._is_bracketed(last.start) and ")" not in self.text[last.end : claim.start]
        return in_same_brackets and not self._has_other_words(index) and not self._is_operand(claim)

    def _is_face_off(self, mentions: Sequence[Mention]) -> bool:
        """ "Acme earns more than Bolt: $9B versus $5B"."""
        if len(mentions) != 2 or len(self.claims) != 2 or mentions[0].kind != "company":
            return False
        first, second = self.claims
        is_introduced = re.fullmatch(r"(?: (?:in|on) +)? ?[:(,] ?", self._unnamed[mentions[1].end : first.start])
        joint = self.text[first.end : second.start]
        is_scored = _VERSUS.fullmatch(joint) or joint == " to "
        return bool(is_introduced and is_scored and _BEATS.search(self.text, 0, mentions[1].start))

    def _trailing(self, index: int) -> list[Mention]:
        """The names that follow a number and belong to it."""
        place, found = self.claims[index].end, list[Mention]()
        following = self.claims[index + 1] if index + 1 < len(self.claims) else None
        is_opening = self.text[: self.claims[index].start] == "At "  # "At $5B, FY2023 revenue was a record"
        for mention in self.mentions:
            if mention.start < place:
                continue
            gap = self.text[place : mention.start]
            in_list = found and mention.kind == found[-1].kind == "time" and gap in ("–", "-", " to ", " through ")
            in_brackets = gap == ", " and (self._is_bracketed(mention.start) or is_opening)
            is_origin = mention.kind == "part" and _FROM_PART.fullmatch(gap)
            if following and mention.start > following.start:
                break
            if not (_LEADS_ON.fullmatch(gap) or in_list or in_brackets or is_origin):
                break
            found.append(mention)
            place = mention.end
        # In "$5B (Acme: $4B)" and "$5B on revenue of $9B", the name belongs to the next number.
        while (
            found
            and following
            and re.fullmatch(r"(?:['’]s?|:| of| was| were)? [*_]*", self.text[place : following.start])
        ):
            found.pop()
            place = found[-1].end if found else place
            following = Claim(self._next_start(place), place, None)
        return found

    def _next_start(self, place: int) -> int:
        return next((mention.start for mention in self.mentions if mention.start > place), place)

    def _leading(self, index: int, free: Sequence[Mention]) -> list[Mention]:
        """The last name since the number before, with any joined to it: "Acme and Bolt", "2021–2024"."""
        claim, since = self.claims[index], self.claims[index - 1].end if index else 0
        between = [mention for mention in free if since <= mention.start < claim.start]
        if between and between[-1].kind == "metric":
            between = [m for m in between if not _NEW_CLAUSE.search(self.text, m.end, claim.start)]
        if between and not self._touches(between[-1], claim):
            between = [mention for mention in between if not self._is_aside(mention)]
        if index + 1 < len(self.claims) and _VERSUS.fullmatch(self.text, claim.end, self.claims[index + 1].start):
            return between
        group = between[-1:]
        for mention in reversed(between[:-1]):
            joint = self.text[mention.end : group[0].start]
            is_joined = _JOINED.fullmatch(joint) or (
                mention.kind == "metric" and re.fullmatch(r" (?:in|of) (?:\w+ )?", joint)
            )
            if not is_joined or (joint == ", " and len(group) == 1):
                break
            group.insert(0, mention)
        return group

    def _touches(self, mention: Mention, claim: Claim) -> bool:
        """Whether only other names stand between: "Bolt's FY2023 revenue of $5B"."""
        return bool(_TOUCHES.fullmatch(re.sub(" +", " ", self._unnamed[mention.end : claim.start])))

    def _is_aside(self, mention: Mention) -> bool:
        before = self._unnamed[max(0, mention.start - 40) : mention.start]
        bracketed = mention.kind == "metric" and self._is_bracketed(mention.start)
        return bracketed or bool(_ASIDE.search(re.sub(r"(?:['’]s)? +", " ", before)))

    def _is_bracketed(self, place: int) -> bool:
        return self.text.count("(", 0, place) > self.text.count(")", 0, place)

    def _is_operand(self, claim: Claim) -> bool:
        """A term of a sum that is written out is not what the sum gives."""
        return bool(_OPERATOR.match(self.text, claim.end) or _OPERATOR.fullmatch(self.text[: claim.start][-3:]))

    def _is_compared(self, index: int, kind: Kind) -> bool:
        """Whether the number is one that the sentence compares with, which may be of another period or company."""
        claim, comparing = self.claims[index], _COMPARED.search(self._words_before(index))
        if (
            not comparing
            or (index + 1 < len(self.claims) and self._is_score(index + 1))
            or (claim.hedge and not index)
            or (kind in ("company", "part") and comparing[0].startswith("from"))
        ):
            return False
        return len(comparing[0].split()) <= 4 and not re.search(r"\b(?:was|were|had|is)\b", comparing[0])

    def _is_earlier(self, index: int) -> bool:
        """Whether its clause has a word such as "earlier" or "now", which puts it in another period."""
        claim = self.claims[index]
        until = self.claims[index + 1].start if index + 1 < len(self.claims) else len(self.text)
        after = (self._without_bases if claim.is_change else self.text)[claim.end : until]
        return bool(_EARLIER.search(self._words_before(index).rpartition(",")[2] + after.partition(",")[0]))

    def _has_other_words(self, index: int) -> bool:
        return not _CARRIES_ON.fullmatch(self._words_before(index))

    def _words_before(self, index: int) -> str:
        """Those since the last number, without the names."""
        return self._unnamed[self.claims[index - 1].end if index else 0 : self.claims[index].start]


def _is_of_another(first: Subject, second: Subject) -> bool:
    """Whether a comparison is across companies or lines of a statement, and so within one period."""
    differs = {kind for kind in first.keys() & second.keys() if not first[kind] & second[kind]}
    return "company" in differs or ("metric" in differs and not second["metric"] & {"price", *PRICE_METRICS})


def _blanked(text: str, spans: Sequence[tuple[int, int]]) -> str:
    for start, end in spans:
        text = text[:start] + " " * (end - start) + text[end:]
    return text


def _names(mentions: Sequence[Mention]) -> frozenset[str]:
    return frozenset().union(*(mention.names for mention in mentions))
