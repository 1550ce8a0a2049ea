"""What a company does, where its revenue comes from and what it warns of, from its annual report."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, dropwhile, takewhile

from sql_market_agent.documents.chunks import passage
from sql_market_agent.documents.comparing import Change, compare
from sql_market_agent.documents.document import Document
from sql_market_agent.documents.sections import Section
from sql_market_agent.documents.terms import sentences
from sql_market_agent.errors import NoDataError
from sql_market_agent.evidence import Figure, Result, escape
from sql_market_agent.evidence.markup import link, listing
from sql_market_agent.evidence.table import headed
from sql_market_agent.evidence.units import FRACTION
from sql_market_agent.evidence.writing import Writing
from sql_market_agent.finance.arithmetic import derive
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.filing_changes import changes
from sql_market_agent.tools.filing_figures import filing_figures
from sql_market_agent.tools.filing_source import Opened, open_other
from sql_market_agent.tools.filing_text import section_in

LONGEST_QUOTE = 420
MOST_PARTS = 12
MOST_RISKS = 5
MOST_CHANGES = 4
FEWEST_NEW_WORDS = 6
_DESCRIBES = re.compile(
    r"\b(?:is an?|is the|are an?|are the|is one of|designs?|develops?|operates?|provides?|manufactures?|makes?|sells?"
    r"|offers?|principal business)\b"
)
_HOUSEKEEPING = re.compile(
    r"(?i)fiscal year is|refers? to|forward-looking|web ?site|trademarks|incorporated (?:in|under)"
)


@dataclass(frozen=True)
class Part:
    name: str
    revenue: Figure
    share: Figure
    growth: Figure | None


@dataclass(frozen=True)
class Mix:
    result: Result
    parts: tuple[Part, ...]  # largest first, without subtotals


def description(opened: Opened) -> Result:
    document, section = section_in(opened, "business")
    for paragraph in [one for one in section.paragraphs if not one.is_heading and not one.is_table][:8]:
        said = list(takewhile(_is_substance, dropwhile(_HOUSEKEEPING.search, sentences(paragraph.text))))
        if said and _DESCRIBES.search(" ".join(said)):
            return Result(text=f"> “{escape(opening(said))}” ({_cited(document, paragraph.text, paragraph.page)})")
    raise NoDataError(f"{section} of {document.title} doesn't open with a description.")


def revenue_mix(context: Context, opened: Opened, kind: str) -> Mix:
    """`kind` is "product" or "segment"."""
    total = filing_figures(context, opened.main, ["revenue"], None, None).figures[0]
    found = filing_figures(context, opened.main, ["revenue", "revenue_growth"], None, f"{kind}s")
    cells = {(f.company, f.metric): f for table in found.tables for f in table.figures() if f.period == total.period}
    revenues = [figure for (_, metric), figure in cells.items() if metric == "revenue" and figure.value > 0]
    revenues = sorted(revenues, key=lambda figure: -figure.value)[:MOST_PARTS]
    overlap = sum(figure.value for figure in revenues) > total.value
    parts = [
        Part(
            str(figure.company).removeprefix(f"{total.company} "),
            figure,
            derive("part / total", {"part": figure, "total": total}, label=f"{figure.label}, share", unit=FRACTION),
            cells.get((figure.company, "revenue_growth")),
        )
        for figure in revenues
        if figure.value < total.value and not (overlap and _is_subtotal(figure, revenues))
    ]
    if len(parts) < 2:
        raise NoDataError(f"{opened.main.title} tags no split of revenue by {kind}.")
    rows = [(part.name, part.revenue, part.share, part.growth) for part in parts]
    table = headed(f"Revenue by {kind}, {total.period}", [kind.capitalize(), "Revenue", "Share", "Growth"], rows)
    whole = abs(sum(part.share.value for part in parts) - 1) < 0.01
    notes = () if whole else (f"The parts of revenue by {kind} overlap or leave some out, so they don't sum to 100%.",)
    return Mix(Result(text="", tables=(table,), notes=notes), tuple(parts))


def mix_sentence(mixes: Sequence[Mix]) -> Result:
    say = Writing()
    leaders = [f"{escape(mix.parts[0].name)} was {say(mix.parts[0].share)}" for mix in mixes]
    say.add(f"Of {mixes[0].parts[0].revenue.period} revenue, {listing(leaders)}." if mixes else None)
    return say.result()


def main_risks(opened: Opened) -> Result:
    document, section = section_in(opened, "risk factors")
    comparison = compare(section, section)
    if not comparison.by_heading:
        raise NoDataError(f"The risk factors of {document.title} have no headings that could be listed.")
    points = sorted((change.point for change in comparison.changes), key=lambda point: -len(point.text))
    say = Writing()
    say.add(f"The risks to which {link(document.title, document.url or '')} gives the most space, in its own words:")
    say.bullets(
        [f"{escape(opening([p.heading]))} ({_cited(document, p.heading, p.page)})" for p in points[:MOST_RISKS]]
    )
    return say.result()


def risk_changes(context: Context, opened: Opened) -> Result:
    later = section_in(opened, "risk factors")
    earlier = section_in(open_other(context, opened, "previous", None), "risk factors")
    counted, comparison, say = changes(later, earlier), compare(earlier[1], later[1]), Writing()
    added, dropped, reworded, unchanged = map(say, counted.figures)
    say.add(
        f"Against the report for {earlier[0].period_end}, {added} {'risks' if comparison.by_heading else 'paragraphs'}",
        f"were added, {dropped} dropped, {reworded} reworded and {unchanged} left as they were.",
    )
    shown = [*comparison.of("added")[:3], *comparison.of("dropped")[:2]]
    shown += [change for change in comparison.of("reworded") if _newest_sentence(change)][
        : MOST_CHANGES - len(shown[:3])
    ]
    say.bullets([_change(change, earlier if change.kind == "dropped" else later) for change in shown])
    return say.result(tables=tuple(table.model_copy(update={"detail": True}) for table in counted.tables))


def _change(change: Change, side: tuple[Document, Section]) -> str:
    words = _newest_sentence(change) or change.point.heading
    page = next((one.page for one in side[1].paragraphs if words[:80] in one.text), change.point.page)
    kind = "New wording" if change.earlier else change.kind.capitalize()
    return f"**{kind}:** “{escape(opening([words]))}” ({_cited(side[0], words, page)})"


def _newest_sentence(change: Change) -> str:
    """The sentence with the most words that the earlier risk never used."""
    known = set(re.findall(r"\w+", change.earlier.text.lower())) if change.earlier else set()
    scored = [(len(set(re.findall(r"\w+", new.lower())) - known), new) for new in change.new_sentences]
    fresh, sentence = max(scored, default=(0, ""))
    return sentence if fresh >= FEWEST_NEW_WORDS else ""


def _is_substance(sentence: str) -> bool:
    return not _HOUSEKEEPING.search(sentence)


def _is_subtotal(figure: Figure, every: Sequence[Figure]) -> bool:
    smaller = [other.value for other in every if other.value < figure.value]
    sums = (sum(some) for size in range(2, len(smaller) + 1) for some in combinations(smaller, size))
    return figure.value in sums


def opening(said: Sequence[str]) -> str:
    """As many whole sentences as fit."""
    text = said[0]
    for sentence in said[1:]:
        if len(text) + len(sentence) > LONGEST_QUOTE:
            break
        text += f" {sentence}"
    return text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE].rpartition(" ")[0] + " …"


def _cited(document: Document, words: str, page: int) -> str:
    return link(f"{document.form or document.title}, page {page}", passage(document, words, page, None).url or "")
