"""The numbers that `filing` gives: metrics, segments and table rows, as one document reports them."""

from collections.abc import Sequence
from dataclasses import replace

from sql_market_agent.documents.document import Document
from sql_market_agent.documents.figures.lookup import Found, agreed, rows_named, segment_values
from sql_market_agent.documents.figures.report import Report
from sql_market_agent.documents.figures.segments import Segment, breakdown_kinds, find_segments
from sql_market_agent.documents.figures.tables import table_figures
from sql_market_agent.errors import InputError, NoDataError
from sql_market_agent.evidence import Figure, Result, escape
from sql_market_agent.evidence.markup import listing
from sql_market_agent.finance.catalogue import find_statement
from sql_market_agent.finance.fiscal import SLACK, FiscalPeriod
from sql_market_agent.finance.fiscal_phrases import Periods
from sql_market_agent.finance.formulas import read_metric
from sql_market_agent.finance.statements import Statements
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.statements import Request, read_request, report
from sql_market_agent.tools.statements.request import MOST_METRICS, find

__all__ = ["NoStatementsError", "filing_figures", "table_figures"]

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
    if len(metrics) > MOST_METRICS:
        raise InputError(f"That is over {MOST_METRICS} metrics. Ask for a whole statement, or for fewer.")
    unknown = _unknown(metrics)
    known = [words for words in metrics if words not in unknown]
    request = read_request(known or (["revenue"] if segment else None), period, context.market.today)
    source = Report(document)
    if request.statements and not period and source.is_quarterly:
        request = replace(request, periods=Periods("quarter" if request.statements != ("cash_flow",) else "ytd"))
    results: list[Result] = []
    failures: list[InputError | NoDataError] = []
    for words in [None] * bool(known or not unknown) + list(unknown)[:MOST_ROW_METRICS]:
        try:
            if words is None:
                results.append(_of_segment(source, request, segment) if segment else _of_company(source, request))
            else:
                results.append(_of_row(source, words, segment, request.periods, unknown[words]))
        except (InputError, NoDataError) as failure:
            failures.append(failure)
    if not results:
        raise type(failures[0])(" ".join(map(str, failures)))
    return _joined(results, [escape(str(failure)) for failure in failures])


def _unknown(metrics: list[str]) -> dict[str, InputError]:
    """Those that are no metric, formula or statement, with the reason."""
    unknown = {}
    for words in metrics:
        try:
            if words.strip() and not find_statement(words):
                read_metric(words)
        except InputError as error:
            unknown[words] = error
    return unknown


def _joined(results: list[Result], notes: list[str]) -> Result:
    return results[0].model_copy(
        update={
            "text": " ".join(result.text for result in results),
            "notes": (*(note for result in results for note in result.notes), *notes),
            "figures": tuple(figure for result in results for figure in result.figures),
        }
    )


def _of_company(source: Report, request: Request) -> Result:
    if not source.values and not source.doubts:
        raise NoStatementsError(
            f"{source.document.title} holds no financial statements that I can find. They may be in an exhibit: "
            "open that, or search this document with a query."
        )
    statements = source.statements(source.values, trailing=bool(request.periods))
    try:
        result = report([statements], request)
    except NoDataError as error:
        raise NoDataError(" ".join([*_doubts(source), str(error) if source.values else ""]).strip()) from None
    incomplete = request.statements or find(statements, request).missing
    return result.model_copy(update={"notes": (*result.notes, *map(escape, _doubts(source) if incomplete else ()))})


def _doubts(source: Report) -> list[str]:
    return list(dict.fromkeys(doubt.reason for doubt in source.doubts))


def _of_segment(source: Report, request: Request, words: str) -> Result:
    if not source.is_tagged:
        return _of_printed_segment(source, request, words)
    named = find_segments(source.segments, words)
    for kind in [] if named else breakdown_kinds(words):
        if parts := _reporting(source, request, [one for one in source.segments if one.kinds == (kind,)]):
            return report([statements for _, statements in parts], request)
    parts = _reporting(source, request, named)
    # One name on two axes, as a segment and as a product, is the segment.
    if len({one.label for one, _ in parts if one.kinds == parts[0][0].kinds}) > 1:
        raise InputError(f'"{words}" could be {_choices([one for one, _ in parts], "or")}. Which do you mean?')
    if named:
        return report([parts[0][1] if parts else _statements(source, request, named[0])], request)
    held = [one for one, _ in _reporting(source, request, source.segments)]
    choices = f"It has {_choices(held, 'and')}." if held else "Search it with a query."
    raise NoDataError(f'{source.document.title} tags no {request.subject} for "{words}". {choices}')


def _of_printed_segment(source: Report, request: Request, words: str) -> Result:
    values = [] if breakdown_kinds(words) else segment_values(source.document, words)
    if not source.values and not values:
        return _of_company(source, request)
    if not values:
        raise NoDataError(
            f'{source.document.title} has no XBRL, and its tables give no one clear figure for "{words}". '
            'Search it with a query such as "revenue by segment", which returns the tables.'
        )
    return report([source.statements(values, words, bool(request.periods))], request)


def _statements(source: Report, request: Request, segment: Segment) -> Statements:
    return source.statements(source.tagged.reported(segment.facts), segment.label, bool(request.periods))


def _reporting(source: Report, request: Request, segments: list[Segment]) -> list[tuple[Segment, Statements]]:
    """Those that have something of what is asked."""
    parts = [(segment, _statements(source, request, segment)) for segment in segments]
    return [(segment, statements) for segment, statements in parts if find(statements, request).values]


def _choices(segments: list[Segment], conjunction: str) -> str:
    labels = list(dict.fromkeys(segment.label for segment in segments))
    return listing(labels[:MOST_NAMED] + ["others"] * (len(labels) > MOST_NAMED), conjunction)


def _of_row(source: Report, words: str, segment: str, periods: Periods | None, unknown: InputError) -> Result:
    cells = rows_named(source.document, words, segment)
    if not cells:
        raise InputError(f'No table in {source.document.title} has a clear row "{words[:60]}". {unknown}')
    figures = []
    for label, found in _by_period(source, cells, periods).items():
        if not (cell := agreed(found)):
            pages = listing(map(str, list(dict.fromkeys(cell.source.page for cell in found))[:MOST_NAMED]))
            raise NoDataError(
                f'Several rows are captioned "{words}", with different values for {label} (page {pages}). '
                "Name the segment, or search for it with a query to see the tables."
            )
        figures.append(_figure(source, cell, f"{segment} {words}".strip() if segment else cell.caption, label))
    stated = listing(f"{figure.mark} for {figure.period}" for figure in figures)
    return Result(
        text=f"{escape(source.name)}: {escape(str(figures[0].metric))} was {stated}, as the document gives it.",
        reading=" · ".join(
            [source.name, f'the row "{figures[0].metric}"', listing(str(one.period) for one in figures)]
        ),
        figures=tuple(figures),
    )


def _by_period(source: Report, cells: list[Found], periods: Periods | None) -> dict[str, list[Found]]:
    """Newest first. With no period asked for, it is the latest year, or the latest quarter if that ends no year."""
    calendar = source.statements(source.values).calendar
    if periods:
        found = {period.label: [c for c in cells if _covers(c, period)] for period in periods.select(calendar)[::-1]}
        if not any(found.values()):
            raise NoDataError(f'The row "{cells[0].caption}" has no column for {listing(found, "or")}.')
        return {label: cells for label, cells in found.items() if cells}
    known = [*calendar.years[-1:], *calendar.quarters[-1:], *filter(None, map(calendar.to_date, calendar.ends[-1:]))]
    for period in sorted(known, key=lambda period: period.end, reverse=True):
        if covering := [cell for cell in cells if _covers(cell, period)]:
            return {period.label: covering}
    dates = max((cell.dates for cell in cells), key=lambda dates: (dates.end, dates.start or dates.end))
    label = f"{dates.start} to {dates.end}" if dates.start else str(dates.end)
    return {label: [cell for cell in cells if cell.dates == dates]}


def _covers(cell: Found, period: FiscalPeriod) -> bool:
    return max(abs(cell.dates.end - period.end), abs((cell.dates.start or period.start) - period.start)) <= SLACK


def _figure(source: Report, cell: Found, name: str, period: str) -> Figure:
    company = source.document.company or source.name
    return Figure(
        label=f"{company} {name}, {period}",
        value=cell.value,
        unit=cell.unit,
        source=cell.source,
        company=company,
        company_name=source.name,
        metric=name,
        period=period,
        end=cell.dates.end,
    )
