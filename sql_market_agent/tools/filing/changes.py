"""The answer to "what changed in this section since last year"."""

from sql_market_agent.documents.citing import passage
from sql_market_agent.documents.comparing import Change, Comparison, Kind, compare
from sql_market_agent.documents.document import Document
from sql_market_agent.documents.sections import Section
from sql_market_agent.documents.terms import shortened
from sql_market_agent.errors import InputError
from sql_market_agent.evidence import Column, Figure, Passage, Result, Rows, Table, escape
from sql_market_agent.evidence.units import COUNT

KINDS: tuple[Kind, ...] = ("added", "dropped", "reworded", "unchanged")
CHANGED = KINDS[:3]
MOST_LISTED = 5
MOST_PASSAGES = 12
MOST_ROWS = 200
LONGEST_HEADING = 300
LONGEST_TEXT = 1500

Side = tuple[Document, Section]


def changes(later: Side, earlier: Side) -> Result:
    if later[0].digest == earlier[0].digest:
        raise InputError(f"Both are {later[0].title}. Name another period or file to compare it with.")
    if later[0].filed and earlier[0].filed and later[0].filed < earlier[0].filed:
        later, earlier = earlier, later
    comparison = compare(earlier[1], later[1])
    points = "risk factors" if comparison.by_heading else "paragraphs"
    counts = [_count(comparison, kind, points, later, earlier[0]) for kind in KINDS]
    stated = ", ".join(f"{figure.mark} {kind}" for figure, kind in zip(counts, KINDS, strict=True))
    opening = f"{later[1]} in {later[0].title}, against {earlier[0].title}. Of its {points}"
    shown = [change for kind in CHANGED for change in comparison.of(kind)]
    leading = [change for kind in CHANGED for change in comparison.of(kind)[: MOST_PASSAGES // len(CHANGED)]]
    return Result(
        text="\n\n".join(filter(None, [f"{escape(opening)}: {stated}.", *(_listed(comparison, k) for k in CHANGED)])),
        reading=f"{later[0].title} · {later[1]} · compared with {earlier[0].title}",
        figures=tuple(counts),
        tables=(_table(shown, str(later[1])),) if shown else (),
        passages=tuple(_passage(change, earlier if change.kind == "dropped" else later) for change in leading),
    )


def _count(comparison: Comparison, kind: Kind, points: str, later: Side, earlier: Document) -> Figure:
    document, section = later
    found = comparison.of(kind)
    source = Rows(
        provider=document.provider,
        method=f"{points} of {section}, paired by their wording with those of {earlier.title}",
        count=len(found),
        columns=("Starts", "Page"),
        rows=tuple(
            (shortened(change.point.heading, LONGEST_HEADING), str(change.point.page)) for change in found[:MOST_ROWS]
        ),
        url=document.url,
    )
    label = f"{document.title}, {points} {kind} since {earlier.title}"
    return Figure(label=label, value=len(found), unit=COUNT, source=source, company=document.company)


def _listed(comparison: Comparison, kind: Kind) -> str:
    found = comparison.of(kind)
    lines = [f"- {escape(shortened(change.point.heading, LONGEST_HEADING))}" for change in found[:MOST_LISTED]]
    title = kind.capitalize() + (", the largest changes" if len(found) > MOST_LISTED else "")
    return "\n".join([f"**{title}**", *lines]) if found else ""


def _table(shown: list[Change], section: str) -> Table:
    rows = (
        (
            change.kind,
            shortened(change.point.heading, LONGEST_HEADING),
            change.point.page,
            shortened(" ".join(change.new_sentences), LONGEST_TEXT),
            shortened(" ".join(change.old_sentences), LONGEST_TEXT),
        )
        for change in shown[:MOST_ROWS]
    )
    columns = tuple(Column(name=name) for name in ("Change", "Starts", "Page", "Now says", "Used to say"))
    part = f" (the first {MOST_ROWS})" if len(shown) > MOST_ROWS else ""
    return Table(title=f"Changes in {section}{part}", columns=columns, rows=tuple(rows))


def _passage(change: Change, side: Side) -> Passage:
    new_words = " … ".join(dict.fromkeys([change.point.heading, *change.new_sentences]))
    text = new_words if change.earlier else change.point.text
    return passage(side[0], shortened(text, LONGEST_TEXT), change.point.page, f"{side[1]} ({change.kind})")
