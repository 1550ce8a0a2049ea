"""The numbers that `filing` gives: metrics, segments and table rows, as one document reports them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from sql_market_agent.documents.document import Document
from sql_market_agent.documents.figures.lookup import segment_values
from sql_market_agent.documents.figures.report import Report
from sql_market_agent.documents.figures.segments import Segment, breakdown_kinds, breakdowns, find_segments
from sql_market_agent.documents.figures.tables import table_figures
from sql_market_agent.errors import InputError, NoDataError
from sql_market_agent.evidence import Result, escape
from sql_market_agent.evidence.markup import listing
from sql_market_agent.finance.catalogue import find_statement
from sql_market_agent.finance.fiscal_phrases import Periods
from sql_market_agent.finance.formulas import read_metric
from sql_market_agent.finance.statements import Statements
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.filing.rows import row_figures
from sql_market_agent.tools.financials.report import report
from sql_market_agent.tools.financials.request import MOST_METRICS, Request, find, read_request

__all__ = ["NoStatementsError", "filing_figures", "table_figures"]

WHOLE_COMPANY = ("total", "consolidated", "company", "none")
MOST_NAMED = 12
MOST_ROW_METRICS = 5
MOST_SEGMENT_CHARACTERS = 200


class NoStatementsError(NoDataError):
    """The document holds no financial statements. They may be in an exhibit."""


def filing_figures(
    context: Context, document: Document, metrics: Sequence[str] | None, period: str | None, segment: str | None
) -> Result:
    """A metric that the catalogue lacks is looked up as a table's row. With no period, it is the document's latest."""
    metrics, segment = list(metrics or ()), (segment or "").strip()[:MOST_SEGMENT_CHARACTERS]
    segment = "" if segment.lower() in WHOLE_COMPANY else segment
    unknown = _unknown(metrics)
    known = [words for words in metrics if words not in unknown]
    request = read_request(known or (["revenue"] if segment else None), period, context.market.today)
    source = Report(document)
    if request.statements and not period and source.is_quarterly:
        request = replace(request, periods=Periods("ytd" if request.statements == ("cash_flow",) else "quarter"))
    asks = [partial(row_figures, source, words, segment, request.periods, unknown[words]) for words in unknown]
    if known or not unknown:
        asks.insert(0, partial(_of_catalogue, source, request, segment))
    results: list[Result] = []
    failures: list[InputError | NoDataError] = []
    for ask in asks:
        try:
            results.append(ask())
        except (InputError, NoDataError) as failure:
            failures.append(failure)
    if not results:
        raise type(failures[0])(" ".join(map(str, failures)))
    return _joined(results, [escape(str(failure)) for failure in failures])


def _unknown(metrics: list[str]) -> dict[str, InputError]:
    """Those that are no metric, formula or statement, with the reason."""
    unknown = {}
    for words in metrics[: MOST_METRICS + 1]:
        try:
            if words.strip() and not find_statement(words):
                read_metric(words)
        except InputError as error:
            unknown[words] = error
    if len(unknown) > MOST_ROW_METRICS:
        raise InputError(f"Over {MOST_ROW_METRICS} of those are not in the catalogue. Ask for fewer at a time.")
    return unknown


def _joined(results: list[Result], notes: list[str]) -> Result:
    return results[0].model_copy(
        update={
            "text": " ".join(result.text for result in results),
            "notes": (*(note for result in results for note in result.notes), *notes),
            "figures": tuple(figure for result in results for figure in result.figures),
        }
    )


def _of_catalogue(source: Report, request: Request, segment: str) -> Result:
    if not segment:
        return _of_company(source, request)
    return (_of_tagged_segment if source.is_tagged else _of_printed_segment)(source, request, segment)


def _of_company(source: Report, request: Request) -> Result:
    if not source.values:
        cause = " ".join(source.doubts) or f"{source.document.title} holds no financial statements that I can find."
        raise NoStatementsError(f"{cause} They may be in an exhibit: open that, or search this document with a query.")
    statements = source.statements(source.values, trailing=bool(request.periods))
    try:
        result = report([statements], request)
    except NoDataError as error:
        # A ratio or a measure that can't be worked out may still be printed, as in an earnings release.
        if len(request.metrics) == 1 and not request.metrics[0].tags():
            with suppress(NoDataError):
                return row_figures(source, request.metrics[0].label, "", request.periods, error)
        advice = "" if source.is_tagged else "Only its primary statements were read: search the rest with a query."
        raise NoDataError(" ".join([*source.doubts, str(error), advice]).strip()) from None
    incomplete = request.statements or find(statements, request).missing
    return result.model_copy(update={"notes": (*result.notes, *map(escape, source.doubts if incomplete else ()))})


def _of_tagged_segment(source: Report, request: Request, words: str) -> Result:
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


def _of_printed_segment(source: Report, request: Request, words: str) -> Result:
    values = [] if breakdown_kinds(words) else segment_values(source.document, words)
    if not source.values and not values:
        return _of_company(source, request)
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
