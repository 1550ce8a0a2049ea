"""A filing's Items, by their headings where it has them, and otherwise by the pages that its index gives."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from sql_market_agent.documents.appended import STARTS, owners
from sql_market_agent.documents.document import Body
from sql_market_agent.documents.items import Mention, mentions, topic_of, topics
from sql_market_agent.documents.layout import Paragraph, paragraphs, printed_pages

LONGEST_POINTER = 1500  # characters in an Item that only says where its content is


@dataclass(frozen=True)
class Section:
    number: str | None  # None for a part of a document that is not an Item
    title: str
    paragraphs: tuple[Paragraph, ...]

    def __str__(self) -> str:
        return f"Item {self.number}. {self.title}" if self.number else self.title

    @property
    def size(self) -> int:
        return sum(len(paragraph.text) for paragraph in self.paragraphs)

    @property
    def is_pointer(self) -> bool:
        return self.size < LONGEST_POINTER


@lru_cache(maxsize=4)
def sections(body: Body) -> list[Section]:
    """In the order that they start. Those from an index may overlap."""
    found, text = mentions(body), paragraphs(body)
    headings = _headings(found, body)
    listed = [mention for mention in found if mention.is_listed and mention.pages()]
    # A cross-reference index gives all of each Item's pages, and a table of contents only the first.
    is_index = sum(any(len(span) > 1 for span in mention.pages()) for mention in listed) > 2
    indexed = []
    for mention, pages in _only_listed(listed, headings, body):
        if is_index:
            indexed.append(Section(mention.number, mention.title, _trimmed(mention.title, pages, text)))
        elif opening := _trimmed(mention.title, {min(pages)}, text):
            headings.append(replace(mention, block=opening[0].block))
    every = [*_with_appended(_headed(sorted(headings, key=lambda mention: mention.block), text)), *indexed]
    return sorted((section for section in every if section.paragraphs), key=lambda section: section.paragraphs[0].block)


@lru_cache(maxsize=8)
def is_report(body: Body) -> bool:
    """Whether it has the Items of an annual or quarterly report. An 8-K's are numbered like 2.02."""
    return sum("." not in str(section.number) for section in sections(body)) > 2


def section_names(body: Body) -> dict[int, str]:
    """The Item of each paragraph, by its block. Where several share it, the shortest."""
    longest_first = sorted(sections(body), key=lambda section: -section.size)
    return {paragraph.block: str(section) for section in longest_first for paragraph in section.paragraphs}


def find_section(body: Body, words: str) -> Section | None:
    """By number ("1A", "Item 7"), by topic ("risks", "MD&A"), or by any heading's words."""
    asked = " ".join(words.lower().replace("’", "'").split()).removeprefix("the ").removesuffix(" section")
    item = re.fullmatch(r"(?:part (i+)\W*)?(?:item ?)?(\d\.\d\d|\d{1,2}[a-k]?)\b\W*(.*)", asked)
    if item and not item[3]:
        numbered = [section for section in sections(body) if section.number == item[2].upper()]
        return numbered[-1 if item[1] == "ii" else 0] if numbered else None
    asked = item[3] if item else asked
    meant = [topic for topic in topics() if asked in (topic.name.lower(), *topic.aliases) or topic == topic_of(asked)]
    names = {topic.name for topic in meant}
    if titled := [section for section in sections(body) if section.title in names or section.title.lower() == asked]:
        return max(titled, key=lambda section: section.size)
    return _under_heading(body, [re.compile(re.escape(asked), re.IGNORECASE), *(topic.title for topic in meant)])


def _headings(found: Sequence[Mention], body: Body) -> list[Mention]:
    """One for each Item: the first that is in bold, or failing that the first."""
    unlisted = [mention for mention in found if not mention.is_listed]
    known = {mention.number for mention in unlisted if mention.is_known}
    best: dict[tuple[str, str], Mention] = {}
    for mention in sorted(unlisted, key=lambda mention: not body.blocks[mention.block].heading):
        if mention.is_known or mention.number not in known:
            best.setdefault(mention.key, mention)
    return list(best.values())


def _only_listed(listed: Sequence[Mention], headings: Sequence[Mention], body: Body) -> list[tuple[Mention, set[int]]]:
    """The Items that have no heading, each with the places of the pages that its entry gives."""
    headed = {heading.key for heading in headings}
    missing = {mention.key: mention for mention in listed if mention.is_known and mention.key not in headed}
    printed = printed_pages(body) if missing else {}
    return [
        (mention, pages)
        for mention in missing.values()
        if (pages := {printed[number] for span in mention.pages() for number in span if number in printed})
    ]


def _headed(headings: Sequence[Mention], every: Sequence[Paragraph]) -> list[Section]:
    blocks = [paragraph.block for paragraph in every]
    starts = [max(bisect_right(blocks, heading.block) - 1, 0) for heading in headings]
    return [
        Section(heading.number, heading.title, tuple(every[start : max(end, start + 1)]))
        for heading, start, end in zip(headings, starts, [*starts[1:], len(every)], strict=False)
    ]


def _with_appended(headed: list[Section]) -> list[Section]:
    """Give back to Items 7 and 8 what is printed after the exhibit list, and end the last Item at the signatures."""
    elsewhere = {one.title: at for at, one in enumerate(headed) if one.title in STARTS and one.is_pointer}
    exhibits = next((at for at, section in enumerate(headed) if section.title == "Exhibits"), len(headed) - 1)
    held = [list(section.paragraphs) if at < exhibits else [] for at, section in enumerate(headed)]
    for at, section in list(enumerate(headed))[exhibits:]:
        places = elsewhere | {section.title: at}
        for paragraph, owner in zip(
            section.paragraphs, owners(section.title, section.paragraphs, elsewhere), strict=False
        ):
            if owner is not None:
                held[places[owner]].append(paragraph)
    return [replace(section, paragraphs=tuple(own)) for section, own in zip(headed, held, strict=True)]


def _trimmed(title: str, pages: set[int], every: Iterable[Paragraph]) -> tuple[Paragraph, ...]:
    """The paragraphs on some pages, less those above the topic's own heading or from another topic's on."""
    held = [paragraph for paragraph in every if paragraph.page in pages]
    heads = [(at, topic.name) for at, one in enumerate(held) if one.heading and (topic := topic_of(one.heading))]
    start = next((at for at, name in heads if name == title and held[at].page == min(pages)), 0)
    others = (at for at, name in heads if name != title and at > start and held[at].page == max(pages))
    return tuple(held[start : next(others, len(held))])


def _under_heading(body: Body, titles: Sequence[re.Pattern[str]]) -> Section | None:
    """The longest stretch from a heading with such a title to the next of its kind, within one Item."""
    every, items = paragraphs(body), section_names(body)
    found = []
    for at, paragraph in enumerate(every):
        words = re.sub(r"^(?:[A-Z]\.|(?i:note) \d+\W|\d+\.)\W*", "", paragraph.text)
        if paragraph.is_heading and len(words) < 120 and any(title.match(words) for title in titles):
            end = at + 1
            while end < len(every) and items.get(every[end].block) == items.get(paragraph.block):
                if every[end].is_heading and _closes(paragraph.text, every[end].text):
                    break
                end += 1
            found.append(Section(None, words, tuple(every[at:end])))
    return max(found, key=lambda section: section.size, default=None)


def _closes(heading: str, later: str) -> bool:
    """Whether a later heading is of the same rank, as far as its wording shows."""
    for numbering in (r"[A-Z]\.\s", r"(?i)note \d+", r"\d+\.\s"):
        if re.match(numbering, heading):
            return bool(re.match(numbering, later)) and later[:8] != heading[:8]
    if "risk" in heading.lower() and (re.search(r"(?i)\brisks?\b", later) or later.endswith(".")):
        return False
    return later.isupper() or not heading.isupper()
