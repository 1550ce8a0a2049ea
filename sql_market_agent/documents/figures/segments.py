"""The segments, products and regions that a filing tags, and their everyday names."""

import re
from collections import defaultdict
from dataclasses import dataclass

from sql_market_agent.documents.figures.captions import plain_caption
from sql_market_agent.documents.figures.inline import Tagged
from sql_market_agent.documents.figures.tagged import TaggedValues
from sql_market_agent.finance.catalogue import catalogue, find_metric

# The axes that cut a business up, in the order in which a name is looked for.
AXES = {
    "segment": r"BusinessSegments|OperatingSegments|:SegmentsAxis",
    "product": r"Product",
    "region": r"Geograph|Region",
    "part": r"Subsegments|SalesChannel|ReportingUnit|Customer|Platform|Brand|Market|Division|ConsolidationItems",
}
_WHOLE_SEGMENT = re.compile(r":(?:Operating|Reportable)(?:Segments?|GeographicalComponents|LegalEntities)Member$")
_RECONCILING = re.compile(r"Eliminat|Reconcil|Intersegment")
_FILLER = {"the", "and", "of", "in", "segment", "division", "business", "region", "member", "total", "group", "net"}
_NARROWING = {"non", "excluding", "outside", "other", "rest"}
_COUNTRIES = {"US": ("United States", "USA"), "GB": ("United Kingdom", "UK", "Britain"), "KR": ("South Korea", "Korea")}
_KINDS = {
    "segment": r"(?:business |operating |reportable )?(?:segment|division|unit)s?",
    "product": r"(?:product|categor(?:y|ie))s?(?: lines?| categor(?:y|ies)| and services)?",
    "region": r"(?:geographic(?:al)? )?(?:region|geograph(?:y|ie)|countr(?:y|ie)|area|geographic)s?",
}

Member = tuple[str, str]  # its axis, and its own name


@dataclass(frozen=True)
class Segment:
    kinds: tuple[str, ...]  # of its members. It has several when it is one product in one region, say
    names: tuple[tuple[str, ...], ...]  # each member's, the best first
    facts: list[Tagged]

    @property
    def is_operating_segment(self) -> bool:
        """As the company reports it, whichever axis it is tagged on."""
        return "segment" in self.kinds or any(map(_is_marked, self.facts))

    @property
    def label(self) -> str:
        return " · ".join(names[0] for names in self.names)


def read_segments(values: TaggedValues) -> list[Segment]:
    """The widest first."""
    groups: dict[tuple[Member, ...], list[Tagged]] = defaultdict(list)
    for fact in values.facts:
        members = [member for member in fact.context.members if not _WHOLE_SEGMENT.search(member[1])]
        if members and all(_kind(axis) and not _RECONCILING.search(name) for axis, name in members):
            groups[tuple(sorted(members, key=_order))].append(fact)
    captions = _own_captions(values, groups)
    ordered = sorted(groups, key=lambda members: (len(members), _order(members[0])))
    return [
        Segment(
            kinds=tuple(str(_kind(axis)) for axis, _ in members),
            names=tuple(_names(member[1], captions[member]) for member in members),
            facts=_as_segment_reports(groups[members]),
        )
        for members in ordered
    ]


def breakdown_kinds(words: str) -> list[str]:
    """The kinds that "all", "by region" or "each product" ask for, the likeliest first."""
    text = re.sub(r"\b(?:all|by|each|every|per|the|breakdown|split)\b|\*", " ", words.lower()).strip()
    if not text or re.fullmatch(_KINDS["segment"], text):
        return list(_KINDS)
    return [kind for kind, pattern in _KINDS.items() if re.fullmatch(pattern, text)]


def breakdowns(segments: list[Segment], words: str) -> list[list[Segment]]:
    """Each way of cutting the company up that those words may mean, the likeliest first."""
    ways: list[list[Segment]] = []
    for kind in breakdown_kinds(words):
        fitting = [one for one in segments if (one.is_operating_segment if kind == "segment" else kind in one.kinds)]
        for kinds in dict.fromkeys(one.kinds for one in fitting):
            ways.append([one for one in fitting if one.kinds == kinds])
    return ways


def find_segments(segments: list[Segment], words: str) -> list[Segment]:
    """Those that fit the name best: the same words or initials, or else some of its words."""
    asked = name_words(words)
    same = [one for one in segments if any(is_same_name(words, name) for names in one.names for name in names)]
    exact = [one for one in same if len(one.names) == 1]
    found = exact or same or [one for one in segments if asked and _has_words(one, set(asked))]
    return [one for one in found if len(one.names) == len(found[0].names)]


def name_words(name: str) -> list[str]:
    words = plain_caption(name.replace(".", "")).split()
    return [word.removesuffix("s") if len(word) > 3 else word for word in words if word not in _FILLER] or words


def is_same_name(words: str, name: str) -> bool:
    asked, known = "".join(name_words(words)), name_words(name)
    every = plain_caption(name).split()
    initials = {"".join(word[0] for word in some) for some in (known, every, [w for w in every if w != "and"])}
    return asked == "".join(known) or (len(asked) > 2 and asked in initials)


def _has_words(segment: Segment, asked: set[str]) -> bool:
    known = {word for names in segment.names for name in names for word in name_words(name)}
    return asked <= known and not (set(name_words(segment.label)) & _NARROWING) - asked


def _kind(axis: str) -> str | None:
    return next((kind for kind, pattern in AXES.items() if re.search(pattern, axis)), None)


def _order(member: Member) -> int:
    return list(AXES).index(str(_kind(member[0])))


def _is_marked(fact: Tagged) -> bool:
    return any(_WHOLE_SEGMENT.search(name) for _, name in fact.context.members)


def _as_segment_reports(facts: list[Tagged]) -> list[Tagged]:
    """A segment's revenue may be tagged with and without sales to other segments. Its own total comes first."""
    marked = list(filter(_is_marked, facts))
    covered = {(fact.tag, *fact.context[:2]) for fact in marked}
    return marked + [fact for fact in facts if (fact.tag, *fact.context[:2]) not in covered]


def _own_captions(values: TaggedValues, groups: dict[tuple[Member, ...], list[Tagged]]) -> dict[Member, list[str]]:
    """The row captions and column headings that revenue has for one member and for no other."""
    revenue = {tag for tag, _ in catalogue()["revenue"].tags()}
    holders: dict[tuple[str, str], set[Member]] = defaultdict(set)
    for (member, *others), facts in groups.items():
        for fact in () if others else (fact for fact in facts if fact.tag in revenue):
            for words in values.printed_names(fact):
                name = re.sub(r"^Total |(?: ?[(\[]\w[)\]]|[®™:*])+$", "", words)
                holders[name, member[0]].add(member)  # a segment and a product may share a name
    captions = defaultdict(list)
    for (name, _), held in sorted(holders.items()):
        if len(held) == 1 and not find_metric(name) and not re.search(r"(?i)^total$|\d{4}|ended|revenues?$", name):
            captions[held.pop()].append(name)
    return captions


def _names(member: str, captions: list[str]) -> tuple[str, ...]:
    """A filing holds no labels, so they come from the member's tag and from how its cells are captioned."""
    taxonomy, _, tag = member.rpartition(":")
    if taxonomy == "country":
        import pytz

        return *_COUNTRIES.get(tag, (pytz.country_names.get(tag, tag),)), tag, *captions
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z])", " ", re.sub(r"(?:Segment)?Member$", "", tag))
    alike = [name for name in captions if is_same_name(name, spaced) or name[:4].lower() == spaced[:4].lower()]
    return tuple(dict.fromkeys([*sorted(alike, key=len), spaced or tag, *captions]))
