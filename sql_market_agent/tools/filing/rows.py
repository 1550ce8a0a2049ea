"""A measure that is not in the catalogue, from the row of a filing's table that is captioned with it."""

from sql_market_agent.documents.figures.lookup import Found, agreed, rows_named, whole
from sql_market_agent.documents.figures.report import Report
from sql_market_agent.errors import AssistantError, NoDataError
from sql_market_agent.evidence import Figure, Result, escape
from sql_market_agent.evidence.markup import listing
from sql_market_agent.finance.fiscal import SLACK, FiscalPeriod
from sql_market_agent.finance.fiscal_phrases import Periods

MOST_PAGES_NAMED = 8


def row_figures(source: Report, words: str, segment: str, periods: Periods | None, otherwise: AssistantError) -> Result:
    """`otherwise` says why the catalogue couldn't give it."""
    if not (cells := rows_named(source.document, words[:200], segment)):
        raise type(otherwise)(f'No table in {source.document.title} has a clear row "{words[:60]}". {otherwise}')
    chosen = {label: _one_value(found, label) for label, found in _by_period(source, cells, periods).items()}
    name = f"{segment} {words}".strip()
    figures = [_figure(source, cell, name, label) for label, cell in chosen.items()]
    stated = listing(f"{figure.mark} for {figure.period}" for figure in figures)
    first = next(iter(chosen.values()))
    under = "".join(f', under "{title}"' for title in first.titles[:1])
    place = f'That is the row "{first.caption}" on page {first.source.page}{under}.'
    return Result(
        text=f"{escape(source.name)} gives {escape(name)} of {stated}. {escape(place)}",
        reading=" · ".join([source.name, f'the row "{first.caption}"', listing(chosen)]),
        figures=tuple(figures),
    )


def _one_value(cells: list[Found], period: str) -> Found:
    if cell := agreed(cells) or whole(cells):
        return cell
    pages = listing(list(dict.fromkeys(str(cell.source.page) for cell in cells))[:MOST_PAGES_NAMED])
    raise NoDataError(
        f'Several rows are captioned "{cells[0].caption}", with different values for {period} (page {pages}). '
        "Name the segment, or search for it with a query to see the tables."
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
