"""The lines that name an Item, sorted into headings and entries in a table of contents."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple

from sql_market_agent.documents.document import Block, Body

LONGEST_HEADING = 220
CROWDED = 200  # characters between two entries of a table of contents
LONGEST_ENTRY = 3000  # with the lines that it lists below itself

_ITEM = re.compile(
    r"\s*(?:part\s+[iv]+\W*)?i ?tems?\s*(?P<number>\d\.\d\d|\d{1,2}(?!\d)(?:\.?[a-k]\b(?!’|'))?)"
    r"(?:\W*(?:and|&|,)\s*\d{1,2}[a-c]?\b)*(?:\(t\))?[\s.:|—–-]*(?P<title>.*)",
    re.IGNORECASE,
)
_SPAN = r"\d{1,3}(?:\s?[-–]\s?\d{1,3})?"
_PAGES = re.compile(rf"(?<![^\s.])(?<!June )(?<!March )(?<!ber )({_SPAN}(?:, ?{_SPAN})*)(?:,? ?\([a-z]\))?$")
_CROSS_REFERENCE = re.compile(
    r"^[^“\"]*[”\"](?!\w)|\b(?:of|in) (?:this|our|the) (?:\d+ )?(?:form|annual|report)|\b(?:above|below|section)\b"
)
_LEADS_ON = re.compile(r"(?:\b(?:and|in|of|see|to|under|with|the)|[,“])\s*$")


@dataclass(frozen=True)
class Topic:
    name: str
    title: re.Pattern[str]
    aliases: tuple[str, ...]


@dataclass(frozen=True)
class Mention:
    number: str  # "1A", "2.02"
    title: str  # the topic's name, if it is one that we know
    is_known: bool
    block: int
    lines: tuple[str, ...]  # its own, and those below it on its page up to the next mention
    size: int  # the characters between it and the next
    is_listed: bool = False  # in a table of contents or a cross-reference index

    @property
    def key(self) -> tuple[str, str]:
        """A 10-Q has two of most numbers, which differ in their titles."""
        return self.number, self.title if self.is_known else ""

    def pages(self) -> list[range]:
        """The printed page numbers that a listed Item gives."""
        ends = (found[1] for line in self._entries() if (found := _PAGES.search(line[-80:])))
        spans = (span for end in ends for span in re.findall(r"(\d+)(?:\s?[-–]\s?(\d+))?", end))
        return [range(int(first), int(last or first) + 1) for first, last in spans]

    def _entries(self) -> list[str]:
        """A number alone at the foot of the page is the page's own."""
        lines = [line.strip() for line in self.lines]
        return lines[:-1] if len(lines) > 2 and lines[-1].isdigit() else lines


class _Line(NamedTuple):
    block: int
    text: str


@cache
def topics() -> tuple[Topic, ...]:
    table = tomllib.loads((files(__package__) / "topics.toml").read_text("utf-8"))
    return tuple(
        Topic(name, re.compile(row["title"].replace(" ", r"\s*"), re.IGNORECASE), tuple(row.get("aliases", ())))
        for name, row in table.items()
    )


def topic_of(title: str) -> Topic | None:
    """PDFs put stray spaces inside words, so spaces are ignored."""
    squeezed = "".join(title[:120].split()).lstrip("[(")
    return next((topic for topic in topics() if topic.title.match(squeezed)), None)


def mentions(body: Body) -> list[Mention]:
    """Every line that starts by naming an Item, other than in the middle of a sentence."""
    lines = list(_lines(body))
    items = {
        at: item
        for at, line in enumerate(lines)
        if (item := _ITEM.match(line.text)) and _stands_alone(body.blocks[line.block], item, lines[at - 1].text)
    }
    found = [_mention(items[at], body, lines[at:end]) for at, end in pairwise([*items, len(lines)])]
    is_8k = 2 * sum("." in mention.number for mention in found) > len(found)
    return list(_with_contents_marked([mention for mention in found if ("." in mention.number) == is_8k], body))


def _lines(body: Body) -> Iterator[_Line]:
    """Some PDFs give each word of a heading as a line."""
    for are_words, run in groupby(enumerate(body.blocks), lambda pair: pair[1].is_line and " " not in pair[1].text):
        if not are_words:
            yield from (_Line(place, line) for place, block in run for line in block.text.split("\n"))
            continue
        places, words = zip(*((place, block.text) for place, block in run), strict=True)
        starts = [at for at, word in enumerate(words) if at == 0 or word.lower() == "item"]
        for start, end in pairwise([*starts, len(words)]):
            yield _Line(places[start], " ".join(words[start:end]))


def _stands_alone(block: Block, item: re.Match[str], line_above: str) -> bool:
    title = item["title"]
    if _ITEM.fullmatch(block.heading) and (block.heading.isupper() or not block.is_line):
        return True
    if block.is_line and block.heading != block.text and _LEADS_ON.search(line_above):
        return False
    if re.match(r"[,;)“\"]|[a-z]", title) or _CROSS_REFERENCE.search(title[:LONGEST_HEADING]):
        return False
    return len(title) <= LONGEST_HEADING or bool(re.match(r"[^.]{3,120}\. ", title) and topic_of(title))


def _mention(item: re.Match[str], body: Body, lines: Sequence[_Line]) -> Mention:
    """`lines` run from its own to the next mention."""
    place, block = lines[0].block, body.blocks[lines[0].block]
    on_page = [line.text for line in lines if body.blocks[line.block].page == block.page]
    below = tuple(takewhile(lambda text: not text.lower().startswith("signature"), on_page))
    title = item["title"] or "".join(below[1:2])
    topic = topic_of(title)
    has_page_number = bool(_PAGES.search(title.strip()[-80:])) or title.endswith("N/A")
    in_table_of_items = len(block.rows) > 2 and sum(bool(_ITEM.match(row)) for row in block.text.split("\n")) > 2
    return Mention(
        number=re.sub(r"\.(?=[A-K])", "", item["number"].upper()),
        title=topic.name if topic else _PAGES.sub("", title).split(". ")[0].strip(" .")[:LONGEST_HEADING],
        is_known=bool(topic),
        block=place,
        lines=tuple(line.text for line in lines if line.block == place) if in_table_of_items else below,
        size=sum(len(line.text) for line in lines[1:]),
        is_listed=has_page_number or (in_table_of_items and len(block.text) < CROWDED * len(block.rows)),
    )


def _with_contents_marked(found: list[Mention], body: Body) -> Iterator[Mention]:
    """An entry may lack a page number. It shows by the entry that follows it, or by a crowd of Items that recur."""
    listed = [mention.is_listed for mention in found]
    for at in reversed(range(len(found) - 1)):
        one, following = found[at], found[at + 1]
        same_page = body.blocks[one.block].page == body.blocks[following.block].page
        listed[at] |= listed[at + 1] and same_page and one.size < LONGEST_ENTRY
    last = {mention.key: at for at, mention in enumerate(found) if not listed[at]}
    recurs = [last.get(mention.key, at) > at for at, mention in enumerate(found)]
    for at in range(len(found) - 2):
        if all(recurs[at : at + 3]) and all(mention.size < CROWDED for mention in found[at : at + 2]):
            listed[at : at + 3] = [True] * 3
    return (replace(mention, is_listed=is_listed) for mention, is_listed in zip(found, listed, strict=True))
