"""The catalogue's metrics for a segment, a product or a region, or for each of them."""

import re

from sql_market_agent.documents.figures.lookup import segment_values
from sql_market_agent.documents.figures.report import Report
from sql_market_agent.documents.figures.segments import Segment, breakdown_kinds, breakdowns, find_segments
from sql_market_agent.errors import InputError, NoDataError
from sql_market_agent.evidence import Result, escape
from sql_market_agent.evidence.markup import listing
from sql_market_agent.finance.statements import Statements
from sql_market_agent.tools.financials.report import report
from sql_market_agent.tools.financials.request import Request, find

MOST_NAMED = 12


def of_tagged_segment(source: Report, request: Request, words: str) -> Result:
    named = find_segments(source.segments, words)
    for way in breakdowns(source.segments, words):
        if len(parts := _reporting(source, request, way)) > 1:
            return _breakdown([statements for _, statements in parts], request)
    parts = _reporting(source, request, named)
    if named and not parts and len(named[0].names) > 1:  # it is tagged only within other parts, and not alike in each
        parts = _reporting(source, request, source.segments)
        fitting = find_segments([one for one, _ in parts], words)
        parts = [part for part in parts if part[0] in fitting]
    # One name on two axes, as a segment and as a product, is the segment.
    if len({one.label for one, _ in parts if one.kinds == parts[0][0].kinds}) > 1:
        raise InputError(f'"{words}" could be {_choices([one for one, _ in parts], "or")}. Which do you mean?')
    if named:
        return report([parts[0][1] if parts else _statements(source, request, named[0])], request)
    held = [one for one, _ in _reporting(source, request, source.segments)]
    choices = f"It has {_choices(held, 'and')}." if held else "Search it with a query."
    raise NoDataError(f'{source.document.title} tags no {request.subject} for "{words}". {choices}')


def _breakdown(parts: list[Statements], request: Request) -> Result:
    result = report(parts, request)
    prefixes = "|".join(re.escape(f"{escape(part.company)}: ") for part in parts)
    bare = [re.sub(f"^(?:{prefixes})", "", note) for note in result.notes]
    notes = [note if bare.count(note) == len(parts) else whole for note, whole in zip(bare, result.notes, strict=True)]
    caution = "These are the parts that the filing tags. Some may be subtotals, so they need not add up to the whole."
    return result.model_copy(update={"notes": (*dict.fromkeys(notes), caution)})


def of_printed_segment(source: Report, request: Request, words: str) -> Result:
    values = [] if breakdown_kinds(words) else segment_values(source.document, words)
    if not source.values and not values:
        raise source.no_statements()
    unclear = NoDataError(
        f'{source.document.title} has no XBRL, and its tables give no one clear {request.subject} for "{words}". '
        'Search it with a query such as "revenue by segment", which returns the tables.'
    )
    try:
        return report([source.statements(values, words, bool(request.periods))], request)
    except NoDataError:
        raise unclear from None


def _statements(source: Report, request: Request, segment: Segment) -> Statements:
    return source.statements(source.tagged.reported(segment.facts), segment.label, bool(request.periods))


def _reporting(source: Report, request: Request, segments: list[Segment]) -> list[tuple[Segment, Statements]]:
    """Those that have something of what is asked."""
    parts = [(segment, _statements(source, request, segment)) for segment in segments]
    return [(segment, statements) for segment, statements in parts if find(statements, request).values]


def _choices(segments: list[Segment], conjunction: str) -> str:
    labels = list(dict.fromkeys(segment.label for segment in segments))
    return listing(labels[:MOST_NAMED] + ["others"] * (len(labels) > MOST_NAMED), conjunction)
