"""What a company does and where its revenue comes from, in its own reports."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, dropwhile, takewhile

from sql_market_agent.documents.citing import passage
from sql_market_agent.documents.document import Document
from sql_market_agent.documents.terms import sentences, shortened
from sql_market_agent.errors import AssistantError, NoDataError
from sql_market_agent.evidence import Figure, Result, escape
from sql_market_agent.evidence.markup import link
from sql_market_agent.evidence.prose import Prose
from sql_market_agent.evidence.table import headed
from sql_market_agent.evidence.units import FRACTION
from sql_market_agent.finance.arithmetic import derive
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.filing.figures import filing_figures
from sql_market_agent.tools.filing.source import Opened, open_source
from sql_market_agent.tools.filing.text import section_in

LONGEST_QUOTE = 420
MOST_PARTS = 12
MOST_OVERLAP = 1.3  # sales between segments explain some. More is several splits at once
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
    kind: str
    result: Result
    parts: tuple[Part, ...]  # largest first, without subtotals


def description(opened: Opened) -> Result:
    document, section = section_in(opened, "business")
    name = re.escape((document.company_name or "the").split()[0].rstrip(","))
    describes = re.compile(rf"(?i)(?:we|our|the company|(?:the )?{name})\b.{{0,120}}?\b(?:{_DESCRIBES})\b.*[^:]$")
    for paragraph in [one for one in section.paragraphs if not one.is_heading and not one.is_table][:8]:
        said = list(takewhile(_is_substance, dropwhile(_HOUSEKEEPING.search, sentences(paragraph.text))))
        if any(map(describes.match, said)):
            return Result(text=f"> “{escape(opening(said))}” ({cited(document, paragraph.text, paragraph.page)})")
    raise NoDataError(f"{section} of {document.title} doesn't open with a description.")


def revenue_mix(context: Context, annual: Opened, kind: str) -> Mix:
    """`kind` is "product" or "segment". A quarterly report since the annual one is fresher, if it can be read."""
    try:
        latest = open_source(context, f"CIK {annual.main.cik}", None, "latest")
        return _mix(context, latest, kind, None if latest.main.digest == annual.main.digest else "year to date")
    except AssistantError:
        mix = _mix(context, annual, kind, None)
    note = "The split of revenue is the annual report's, since it could not be read in a later quarterly one."
    return replace(mix, result=mix.result.model_copy(update={"notes": (*mix.result.notes, note)}))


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
    return Mix(kind, Result(text="", tables=(table,), notes=notes), tuple(parts))


def mix_sentence(mixes: Sequence[Mix]) -> Result:
    say, said = Prose(), []
    for mix in mixes:
        top = mix.parts[0]
        said.append(
            f"The largest {mix.kind} is {escape(top.name)}, with {say(top.share)} of revenue in {top.revenue.period}."
        )
    say.add(*said)
    return say.result()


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
    return shortened(text, LONGEST_QUOTE)


def cited(document: Document, words: str, page: int) -> str:
    return link(f"{document.form or document.title}, page {page}", passage(document, words, page, None).url or "")
