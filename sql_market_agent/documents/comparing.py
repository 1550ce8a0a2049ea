"""What was added, dropped and reworded in a section between two filings."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from sql_market_agent.documents.layout import LONGEST_TITLE, Paragraph
from sql_market_agent.documents.sections import Section
from sql_market_agent.documents.terms import letters, sentences, stems, words
from sql_market_agent.errors import InputError

FEWEST_HEADED = 3  # points with a sentence for a heading, for a section to be compared by those
FEWEST_HEADING_WORDS = 6
LEAST_LIKENESS = 0.45  # for one point to be a rewording of another
LEAST_HEADING_LIKENESS = 0.75
MOST_POINTS = 2000

Kind = Literal["added", "dropped", "reworded", "unchanged"]


@dataclass(frozen=True)
class Point:
    """A risk factor with its heading, or a paragraph with its first sentence as one."""

    heading: str
    text: str
    page: int


@dataclass(frozen=True)
class Change:
    kind: Kind
    point: Point  # the later one, unless it was dropped
    earlier: Point | None = None  # what a reworded one was

    @property
    def new_sentences(self) -> list[str]:
        return _only_in(self.point, self.earlier) if self.earlier else []

    @property
    def old_sentences(self) -> list[str]:
        return _only_in(self.earlier, self.point) if self.earlier else []

    @property
    def extent(self) -> int:
        """How many words came or went."""
        now, before = Counter(words(self.point.text)), Counter(words(self.earlier.text if self.earlier else ""))
        return (now - before).total() + (before - now).total()


@dataclass(frozen=True)
class Comparison:
    changes: tuple[Change, ...]
    by_heading: bool  # otherwise by paragraph

    def of(self, kind: Kind) -> list[Change]:
        """The largest first."""
        return sorted((change for change in self.changes if change.kind == kind), key=lambda change: -change.extent)


def compare(earlier: Section, later: Section) -> Comparison:
    texts = [list(_whole_paragraphs(section.paragraphs)) for section in (earlier, later)]
    headed = [list(_headed_points(text)) for text in texts]
    by_heading = "risk" in later.title.lower() and all(len(points) >= FEWEST_HEADED for points in headed)
    before, after = headed if by_heading else [_paragraph_points(text) for text in texts]
    if max(len(before), len(after)) > MOST_POINTS:
        raise InputError(f"That section has over {MOST_POINTS:,} paragraphs. Compare a part of it, by its heading.")
    pairs = _pairs(before, after)
    changes = [_change(point, before[pairs[at]] if at in pairs else None) for at, point in enumerate(after)]
    changes += [Change("dropped", point) for at, point in enumerate(before) if at not in pairs.values()]
    return Comparison(tuple(changes), by_heading)


def _change(point: Point, earlier: Point | None) -> Change:
    if not earlier:
        return Change("added", point)
    if letters(point.text) == letters(earlier.text):
        return Change("unchanged", point)
    return Change("reworded", point, earlier)


def _whole_paragraphs(paragraphs: Sequence[Paragraph]) -> Iterator[Paragraph]:
    """Join up what a page break cut, since breaks fall elsewhere each year."""
    held = paragraphs[0]
    for paragraph in paragraphs[1:]:
        is_cut = len(held.text) > LONGEST_TITLE and not re.search(r"[.:;?!][)”\"]*$", held.text)
        goes_on = (is_cut and held.is_heading == paragraph.is_heading) or paragraph.text[0].islower()
        if goes_on and not held.is_table and not paragraph.is_table:
            text = f"{held.text} {paragraph.text}"
            held = replace(held, text=text, heading=text if held.is_heading and paragraph.heading else held.heading)
        else:
            yield held
            held = paragraph
    yield held


def _headed_points(paragraphs: Sequence[Paragraph]) -> Iterator[Point]:
    """A risk factor's heading is a sentence in bold or italics. A group's heading is not one, and is left out."""
    point: Point | None = None
    for paragraph, following in zip(paragraphs, [*paragraphs[1:], None], strict=True):
        heading = paragraph.heading
        is_sentence = len(heading.split()) >= FEWEST_HEADING_WORDS or (heading.endswith(".") and " " in heading)
        is_above_heading = paragraph.is_heading and (not following or following.heading)
        heads_group = (is_above_heading or heading.lower().startswith("risks ")) and not heading.endswith(".")
        if is_sentence and not heads_group:
            if point:
                yield point
            point = Point(heading, paragraph.text, paragraph.page)
        elif point and not paragraph.is_heading:
            point = replace(point, text=f"{point.text}\n{paragraph.text}")
    if point:
        yield point


def _paragraph_points(paragraphs: Sequence[Paragraph]) -> list[Point]:
    prose = (one for one in paragraphs if not one.is_table and (not one.is_heading or one.text.endswith(".")))
    return [Point(sentences(one.text)[0], one.text, one.page) for one in prose]


def _pairs(before: Sequence[Point], after: Sequence[Point]) -> dict[int, int]:
    """Each later point's earlier self, by their places. The most alike are paired first."""
    if not before or not after:
        return {}
    texts = _likeness([point.text for point in after], [point.text for point in before])
    headings = _likeness([point.heading for point in after], [point.heading for point in before])
    candidates = np.argwhere((texts >= LEAST_LIKENESS) | (headings >= LEAST_HEADING_LIKENESS)).tolist()
    pairs: dict[int, int] = {}
    taken = set()
    for later, earlier in sorted(candidates, key=lambda pair: -texts[*pair] - headings[*pair] / 2):
        if later not in pairs and earlier not in taken:
            pairs[later] = earlier
            taken.add(earlier)
    return pairs


def _likeness(these: Sequence[str], those: Sequence[str]) -> NDArray[np.float32]:
    """The cosine of each pair's word counts, with rare words counting more."""
    counts = [Counter(stems(text)) for text in (*these, *those)]
    columns = {word: at for at, word in enumerate({word for count in counts for word in count})}
    vectors = np.zeros((len(counts), len(columns)), np.float32)
    for row, count in enumerate(counts):
        vectors[row, [columns[word] for word in count]] = np.log1p(list(count.values()))
    vectors *= np.log1p(len(counts) / np.count_nonzero(vectors, axis=0))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    return vectors[: len(these)] @ vectors[len(these) :].T


def _only_in(point: Point, other: Point) -> list[str]:
    known = letters(other.text)
    said = (sentence for line in point.text.split("\n") for sentence in sentences(line))
    return [sentence for sentence in said if letters(sentence) not in known]
