"""What a company does, where its revenue comes from and what it warns of, from its annual report."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, dropwhile, takewhile

from sql_market_agent.documents.chunks import passage
from sql_market_agent.documents.comparing import Change, compare
from sql_market_agent.documents.document import Document
from sql_market_agent.documents.sections import Section
from sql_market_agent.documents.terms import sentences, stems
from sql_market_agent.errors import AssistantError, NoDataError
from sql_market_agent.evidence import Figure, Result, escape
from sql_market_agent.evidence.markup import link, listing
from sql_market_agent.evidence.table import headed
from sql_market_agent.evidence.units import FRACTION
from sql_market_agent.evidence.writing import Writing
from sql_market_agent.finance.arithmetic import derive
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.filing_changes import changes
from sql_market_agent.tools.filing_figures import filing_figures
from sql_market_agent.tools.filing_source import Opened, open_other, open_source
from sql_market_agent.tools.filing_text import section_in

LONGEST_QUOTE = 420
MOST_PARTS = 12
MOST_OVERLAP = 1.3  # sales between segments explain some. More is several splits at once
MOST_RISKS = 5
MOST_CHANGES = 4
FEWEST_NEW_WORDS = 3
_DESCRIBES = (
    r"(?:is|are) (?:an?|the|one of|now|engaged)|designs?|develops?|operates?|provides?|manufactures?|makes?|sells?"
    r"|offers?|principal business"
)
_HOUSEKEEPING = re.compile(
    r"(?i)fiscal year (?:is|end)|refers? to|references to|forward-looking|web ?site|trademarks"
    r"|incorporated (?:in|under)"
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
    name = re.escape((document.company_name or "the").split()[0].rstrip(","))
    describes = re.compile(rf"(?i)(?:we|our|the company|(?:the )?{name})\b.{{0,120}}?\b(?:{_DESCRIBES})\b.*[^:]$")
    for paragraph in [one for one in section.paragraphs if not one.is_heading and not one.is_table][:8]:
        said = list(takewhile(_is_substance, dropwhile(_HOUSEKEEPING.search, sentences(paragraph.text))))
        if any(map(describes.match, said)):
            return Result(text=f"> “{escape(opening(said))}” ({_cited(document, paragraph.text, paragraph.page)})")
    raise NoDataError(f"{section} of {document.title} doesn't open with a description.")


def revenue_mix(context: Context, annual: Opened, kind: str) -> Mix:
    """`kind` is "product" or "segment". A quarterly report since the annual one is fresher, if it can be read."""
    with suppress(AssistantError):
        latest = open_source(context, f"CIK {annual.main.cik}", None, "latest")
        if latest.main.digest != annual.main.digest:
            return _mix(context, latest, kind, "year to date")
    return _mix(context, annual, kind, None)


def _mix(context: Context, opened: Opened, kind: str, period: str | None) -> Mix:
    total = filing_figures(context, opened.main, ["revenue"], period, None).figures[0]
    found = filing_figures(context, opened.main, ["revenue", "revenue_growth"], period, f"{kind}s")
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
    if len(parts) < 2 or sum(part.share.value for part in parts) > MOST_OVERLAP:
        raise NoDataError(f"{opened.main.title} tags no clear split of revenue by {kind}.")
    rows = [(part.name, part.revenue, part.share, part.growth) for part in parts]
    table = headed(f"Revenue by {kind}, {total.period}", [kind.capitalize(), "Revenue", "Share", "Growth"], rows)
    whole = abs(sum(part.share.value for part in parts) - 1) < 0.01
    notes = () if whole else (f"The parts of revenue by {kind} overlap or leave some out, so they don't sum to 100%.",)
    return Mix(Result(text="", tables=(table,), notes=notes), tuple(parts))


def mix_sentence(mixes: Sequence[Mix]) -> Result:
    say = Writing()
    leaders = [
        f"{escape(top.name)} ({say(top.share)} in {top.revenue.period})" for top in (mix.parts[0] for mix in mixes)
    ]
    say.add(f"Revenue is led by {listing(leaders)}." if mixes else None)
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
        f"Against the report for {earlier[0].period_end}, its {'risks' if comparison.by_heading else 'paragraphs'}",
        f"number {added} new, {reworded} reworded and {unchanged} unchanged, with {dropped} dropped.",
    )
    shown = [*comparison.of("added")[:3], *comparison.of("dropped")[:2]]
    known, quoted = _words(" ".join(one.text for one in earlier[1].paragraphs)), {}
    # Each quotation has the most words that neither last year's section nor an earlier quotation used.
    new = {sentence: change for change in comparison.of("reworded") for sentence in change.new_sentences}
    while new and len(shown[:3]) + len(quoted) < MOST_CHANGES:
        sentence = max(new, key=lambda one: len(_words(opening([one])) - known))
        if len(_words(sentence) - known) < FEWEST_NEW_WORDS:
            break
        quoted[sentence], known = new.pop(sentence), known | _words(sentence)
    points = [_change(one, one.point.heading, earlier if one.kind == "dropped" else later) for one in shown]
    say.bullets([*points, *(_change(change, sentence, later) for sentence, change in quoted.items())])
    return say.result(tables=tuple(table.model_copy(update={"detail": True}) for table in counted.tables))


def _change(change: Change, words: str, side: tuple[Document, Section]) -> str:
    page = next((one.page for one in side[1].paragraphs if words[:80] in one.text), change.point.page)
    kind = "New wording" if change.earlier else change.kind.capitalize()
    return f"**{kind}:** “{escape(opening([words]))}” ({_cited(side[0], words, page)})"


def _words(text: str) -> set[str]:
    return set(stems(text))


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
