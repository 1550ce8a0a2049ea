from collections.abc import Callable
from functools import partial
from typing import Annotated

from sql_market_agent.documents.figures.report import NoStatementsError
from sql_market_agent.errors import InputError, NoDataError
from sql_market_agent.evidence import Result, escape
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.definition import Names, define
from sql_market_agent.tools.filing.figures import filing_figures
from sql_market_agent.tools.filing.listing import filing_list
from sql_market_agent.tools.filing.source import Opened, is_company, open_other, open_source
from sql_market_agent.tools.filing.words import read_words


@define(
    "/filing AAPL FY2023 how many employees",
    "/filing AAPL FY2024 risk factors changes",
    "/filing NVDA FY2025 revenue by segment",
    "/filing MSFT 8-K list",
    reuse="private",  # whether an address may be opened depends on the thread
    read_words=read_words,
)
def filing(
    context: Context,
    source: Annotated[str | None, "company, URL or attached file's name; omit for the newest file"] = None,
    form: Annotated[str | None, "10-K (default), 10-Q, 8-K, earnings release, proxy, …"] = None,
    period: Annotated[str | None, "FY2023, Q2 FY2024; default latest"] = None,
    metrics: Annotated[Names | None, "line items, ratios, formulas or table rows"] = None,
    segment: Annotated[str | None, "a segment, product or region"] = None,
    query: Annotated[str | None, "what to search the text for"] = None,
    section: Annotated[str | None, "risk factors, MD&A, Item 3, …"] = None,
    compare: Annotated[str | None, '"previous", or a period or file, to see what changed in the section'] = None,
    list: Annotated[bool, "list the company's filings"] = False,
) -> Result:
    """Read an SEC filing or an attached document: search its text, get its own figures, or compare two years."""
    source, form, period, query, section, compare = map(_given, (source, form, period, query, section, compare))
    if list:
        if not source or not is_company(context, source):
            raise InputError("Name the company whose filings to list. Try /filing MSFT list.")
        return filing_list(context.market, source, form, period)
    opened = open_source(context, source, form, period)
    if (metrics or segment) and not (query or compare):
        return _noted(_figures(context, opened, metrics, segment), opened)
    # These load numpy, which a figure doesn't need.
    from sql_market_agent.tools.filing.changes import changes
    from sql_market_agent.tools.filing.text import outline, searched, section_in, section_opening

    if compare:
        other, section = open_other(context, opened, compare, form), section or "risk factors"
        result = _noted(changes(section_in(opened, section), section_in(other, section)), other)
    elif query:
        words = partial(searched, context.market, opened, query, section)
        figures = partial(_figures, context, opened, metrics, segment)
        # In "deferred tax assets", the segment was only a guess at what the query means.
        is_guess = bool(segment and query.removeprefix("the ").startswith(segment))
        result = _figures_and_words(figures, words, is_guess) if metrics or segment else words()
    else:
        result = section_opening(opened, section) if section else outline(opened)
    return _noted(result, opened)


def _given(words: str | None) -> str | None:
    return (words or "").strip() or None


def _noted(result: Result, opened: Opened) -> Result:
    notes = tuple(filter(None, dict.fromkeys([*result.notes, *opened.notes, escape(opened.unread)])))
    return result.model_copy(update={"notes": notes, "partial": result.partial or bool(opened.unread)})


def _figures_and_words(read: Callable[[], Result], search: Callable[[], Result], is_guess: bool) -> Result:
    """With both metrics and a query, either is an answer if the other fails."""
    try:
        figures = read()
    except (InputError, NoDataError) as error:
        return search() if is_guess else _with_note(search(), error)
    try:
        words = search()
    except NoDataError as error:
        return _with_note(figures, error)
    both = {"text": f"{figures.text}\n\n{words.text}", "notes": figures.notes + words.notes}
    return figures.model_copy(update=both | {"passages": words.passages, "partial": words.partial})


def _with_note(result: Result, error: Exception) -> Result:
    return result.model_copy(update={"notes": (*result.notes, escape(str(error)))})


def _figures(context: Context, opened: Opened, metrics: Names | None, segment: str | None) -> Result:
    """From the first of the filing's documents that has them."""
    failures: list[InputError | NoDataError] = []
    for document in opened.documents:
        try:
            return filing_figures(context, document, metrics, opened.period, segment)
        except (InputError, NoDataError) as failure:
            failures.append(failure)
    if opened.unread:
        raise NoDataError(opened.unread)
    raise next((failure for failure in reversed(failures) if not isinstance(failure, NoStatementsError)), failures[0])
