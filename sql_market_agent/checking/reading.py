"""Every number in a Markdown text, with what its sentence, its heading, or its row and column say that it is."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from operator import or_

from sql_market_agent.checking.claims import Claim, find_claims, scaled
from sql_market_agent.checking.mention import Subject
from sql_market_agent.checking.statement import Scene, Statement, statements_in
from sql_market_agent.checking.subjects import Sentence
from sql_market_agent.checking.vocabulary import Vocabulary
from sql_market_agent.evidence.units import FRACTION, MULTIPLE, NUMBER
from sql_market_agent.finance.amounts import AMOUNT, CURRENCIES, SCALES, read_amount

PROGRAM = re.compile(r"(?ims)^```(?:sql|python|py)\n.*?^```$")

_SENTENCE_END = re.compile(
    r"(?<!\bvs)(?<!Inc)(?<!Corp)(?<!\bCo)(?<!U\.S)(?<!\bNo)(?<!^\d)[.!?][*_\"”)]* +(?=[A-Z*\"“\[])"
)
# The work on a sentence grows faster than its length, so an endless one is read in pieces.
_PIECE = re.compile(r".{1,700}(?:$|[,;] )|.{1,700} (?=[A-Z])|.{1,700} |.+")
_RULE = re.compile(r"[ |:]*-[ |:-]*")
_CELL = re.compile(r"(?:\\\||\{\{.*?\}\}|[^|])+")
_HEADING = re.compile(r" *(?:#+ .*|(?:\d+\. |[-*+] )?(?:\*\*[^*]+\*\*:?|.*:\**)) *")
_PRONOUN = re.compile(r"(?:Its?|Their|The (?:company|stock|shares|business|firm))\b(?! (?:\w+ )?(?:rival|competitor))")
_TITLE = re.compile(r" *(?:(?P<level>#+) .*|\*\*[^*]+\*\*:?) *")
_IN_BRACKETS = re.compile(r"[ *]*([$€£]?\([^()]+\)(?:%| ?[A-Za-z]{1,8})?)[ *]*")
_RANK = re.compile(r"[ *]*(?:#|no\.?|rank|page)[ *]*", re.I)
_RELATIVE = re.compile(r"change|chg|yoy|y/y|over.year|Δ|% of|share of|\bvs\b", re.I)
_UNSCALED = re.compile(r"per.share|\beps\b|\bprice\b|\bclose\b|margin|\bratio|p/e", re.I)
_CURRENCY = re.compile(rf"(?<![A-Za-z])(?:{'|'.join(map(re.escape, sorted(CURRENCIES, key=len, reverse=True)))})")
_SCALE = re.compile(
    r"(?:\b(?P<word>thousand|million|billion|trillion|bn|mn|mm)s?\b"
    r"|(?:[$€£¥(,_]|\b(?:usd|eur|gbp|jpy)) ?(?P<letter>[kmbt])\b(?!/)"
    r"|(?P<zeros>['’$( ]000s?\b))",
    re.I,
)


def statements(text: str, vocabulary: Vocabulary) -> Iterator[Statement]:
    text = PROGRAM.sub(lambda program: re.sub(r".", " ", program[0]), text)
    lines = list(re.finditer(r"(?m)^.*$", text))
    header: list[str] = []
    heading = caption = ""
    story = _Story(vocabulary)
    for line, following in zip(lines, [*(line[0] for line in lines[1:]), ""], strict=True):
        if "|" in line[0] and "|" in following and _RULE.fullmatch(following):
            header = [cell[0] for cell in _cells(line)]
            if claims := find_claims(line[0]):
                yield from statements_in(Sentence(line[0], claims, vocabulary), line.start(), {}, Scene())
        elif header and "|" in line[0]:
            yield from _row(_cells(line), header, caption, vocabulary, _setting(heading, vocabulary), story.scene)
        elif line[0].strip():
            is_heading = _HEADING.fullmatch(line[0])
            in_list = re.match(r" *(?:[-*+]|\d+[.)]) ", line[0])
            if is_heading or not (in_list or heading.startswith("#")):
                heading = ""
            yield from story.read(line, _setting(heading, vocabulary), bool(in_list))
            header, caption, heading = [], line[0], line[0] if is_heading else heading


class _Story:
    """Prose, line by line, with what it has been speaking of."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.scene, self._vocabulary = Scene(), vocabulary
        self._outline: dict[int, Subject] = {}  # what the heading in force at each level names

    def read(self, line: re.Match[str], setting: Subject, in_list: bool) -> Iterator[Statement]:
        if not in_list:
            self.scene = replace(self.scene, paragraph=line.start())
        if title := _TITLE.fullmatch(line[0]):
            level = len(title["level"] or "#" * 7)
            self._outline = {above: names for above, names in self._outline.items() if above < level}
            self._outline[level] = Sentence(line[0], [], self._vocabulary).topic()
            self.scene = replace(self.scene, heading=reduce(or_, self._outline.values()), since={})
        for start, text in sentences(line[0]):
            claims = find_claims(text)
            sentence = Sentence(text, claims, self._vocabulary)
            named = sentence.topic()
            company = self.scene.since.get("company") if _PRONOUN.match(text) else None
            if claims:
                told: Subject = setting | {"company": company} if company else setting
                yield from statements_in(sentence, line.start() + start, told, self.scene)
            opening = self.scene.opening if "company" in self.scene.opening else named
            self.scene = replace(self.scene, since={} if claims else self.scene.since | named, opening=opening)


def header_scale(header: str) -> tuple[int, str]:
    """The power of ten and the unit that a header gives the numbers under it: "Revenue ($M)" gives 6 and USD."""
    header = AMOUNT.sub(lambda amount: amount[0] if amount["digits"] == "000" else "", header)
    if re.search(r"%|percent|\bpct\b|_pct\b|\bpp\b", header, re.I):
        return -2, FRACTION
    if re.search(r"\bbps\b", header):
        return -4, FRACTION
    if re.search(r"\([x×]\)", header):
        return 0, MULTIPLE
    scale, currency = _SCALE.search(header), _CURRENCY.search(header)
    power = SCALES[(scale["word"] or scale["letter"] or "k").lower()] if scale else 0
    return power, CURRENCIES[currency[0]] if currency else NUMBER


def sentences(line: str) -> Iterator[tuple[int, str]]:
    start = 0
    for end in [*(found.end() for found in _SENTENCE_END.finditer(line)), len(line)]:
        yield from ((piece.start(), piece[0]) for piece in _PIECE.finditer(line, start, end))
        start = end


def _row(
    cells: Sequence[re.Match[str]],
    header: Sequence[str],
    caption: str,
    vocabulary: Vocabulary,
    setting: Subject,
    scene: Scene,
) -> Iterator[Statement]:
    found = [find_claims(cell[0]) for cell in cells]
    labels = [cell[0] for cell, claims in zip(cells, found, strict=True) if not claims and len(cell[0].split()) < 9]
    row = Subject()
    for label in reversed(labels):
        row |= vocabulary.subject(label)
    row = setting | vocabulary.subject(header[0]) | row if labels else setting
    for cell, claims, title in zip(cells, found, [*header, *[""] * len(cells)], strict=False):
        if not claims and cell is not cells[0] and header_scale(title)[1] != NUMBER:
            claims = _year_as_amount(cell[0])
        if not claims or _RANK.fullmatch(title):
            continue
        scale = _scale([title, *labels[:2], header[0], caption])
        is_relative = bool(_RELATIVE.search(" ".join([title, *labels[:2]])))
        claims = [scaled(claim, *scale) for claim in _with_brackets(cell[0], claims)]
        claims = [replace(claim, is_relative=True) if is_relative else claim for claim in claims]
        column = vocabulary.subject(title)
        if "metric" in row and "metric" in column:  # "Revenue" by "Growth"
            column["metric"] |= row["metric"]
        stated = statements_in(Sentence(cell[0], claims, vocabulary), cell.start(), row | column, scene)
        # A row or a column that names no company or metric may name a period in other words: "Start", "Peak".
        is_plain = all({"company", "metric"} & vocabulary.subject(name).keys() for name in (title, *labels[:1]))
        for statement in stated:
            cues = replace(statement.cues, same_metric=False, same_company=False, is_past=True)
            cues = replace(cues, same_period=bool(labels) and is_plain and len(claims) == 1)
            yield replace(statement, sentence=cells[0].start(), cues=cues)


def _scale(headers: Sequence[str]) -> tuple[int, str]:
    """That of the nearest header with one. A table's "$M" doesn't reach a row of earnings per share."""
    is_unscaled = any(map(_UNSCALED.search, headers[:-1]))
    for header in headers:
        power, unit = header_scale(header)
        if (power, unit) != (0, NUMBER):
            return (
                (0, NUMBER)
                if power > 0 and is_unscaled and not _UNSCALED.search(header.partition("except")[0])
                else (power, unit)
            )
    return 0, NUMBER


def _year_as_amount(cell: str) -> list[Claim]:
    """Under "Revenue ($M)", 2023 is no year."""
    return [Claim(*found.span(), read_amount(found)) for found in AMOUNT.finditer(cell) if found[0] == cell.strip()]


def _with_brackets(cell: str, claims: list[Claim]) -> list[Claim]:
    """A number alone in brackets is negative, and may have its currency and scale outside them: $(5.2)M."""
    bracketed = _IN_BRACKETS.fullmatch(cell)
    if bracketed and (amount := AMOUNT.fullmatch(re.sub(r"[()]", "", bracketed[1]).strip())):
        return [Claim(*bracketed.span(1), read_amount(amount), sign="negative")]
    return claims


def _cells(line: re.Match[str]) -> list[re.Match[str]]:
    start, end = line.start() + len(line[0]) - len(line[0].lstrip()), line.start() + len(line[0].rstrip())
    return list(_CELL.finditer(line.string, start, end))


def _setting(heading: str, vocabulary: Vocabulary) -> Subject:
    """What a heading names, of each kind that it names just once."""
    mentions = vocabulary.mentions(heading)
    kinds = [kind for kind, _ in {(mention.kind, mention.names) for mention in mentions}]
    return {mention.kind: mention.names for mention in mentions if kinds.count(mention.kind) == 1}
