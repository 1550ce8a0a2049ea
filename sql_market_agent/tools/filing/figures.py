"""The numbers that `filing` gives: metrics, segments and table rows, as one document reports them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from sql_market_agent.documents.document import Document
from sql_market_agent.documents.figures.report import Report, read_report
from sql_market_agent.errors import InputError, NoDataError
from sql_market_agent.evidence import Result, escape
from sql_market_agent.finance.catalogue import find_statement
from sql_market_agent.finance.fiscal_phrases import Periods
from sql_market_agent.finance.formulas import read_metric
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.filing.rows import row_figures
from sql_market_agent.tools.filing.segments import of_printed_segment, of_tagged_segment
from sql_market_agent.tools.financials.report import report
from sql_market_agent.tools.financials.request import MOST_METRICS, Request, find, read_request

WHOLE_COMPANY = ("total", "consolidated", "company", "none")
MOST_ROW_METRICS = 5
MOST_SEGMENT_CHARACTERS = 200


def filing_figures(
    context: Context, document: Document, metrics: Sequence[str] | None, period: str | None, segment: str | None
) -> Result:
    """A metric that the catalogue lacks is looked up as a table's row. With no period, it is the document's latest."""
    metrics, segment = list(metrics or ()), (segment or "").strip()[:MOST_SEGMENT_CHARACTERS]
    segment = "" if segment.lower() in WHOLE_COMPANY else segment
    unknown = _unknown(metrics)
    known = [words for words in metrics if words not in unknown]
    request = read_request(known or (["revenue"] if segment else None), period, context.market.today)
    source = read_report(document)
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
    return (of_tagged_segment if source.is_tagged else of_printed_segment)(source, request, segment)


def _of_company(source: Report, request: Request) -> Result:
    if not source.values:
        raise source.no_statements()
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
