"""Reported values in every version, and the summary of them that SQL sees."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from datetime import date
from functools import cache
from typing import Any

import sqlalchemy as sa

from sql_market_agent.evidence import Fact
from sql_market_agent.evidence.units import YEAR
from sql_market_agent.finance.catalogue import catalogue
from sql_market_agent.finance.reported import Reported
from sql_market_agent.finance.summary import AMOUNTS, RATIOS, Summary
from sql_market_agent.store.companies import companies, listings
from sql_market_agent.store.database import Database, insert_many, metadata, upsert
from sql_market_agent.store.view import REPORTED, View

reporters = sa.Table(
    "reporters",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("cik", sa.Integer),
    sa.Column("symbol", sa.Text),
    *(sa.Column(name, sa.Text, nullable=False) for name in ("name", "provider")),
    sa.Column("year_end", sa.Date),
)
facts = sa.Table(
    "facts",
    metadata,
    sa.Column("reporter", sa.Text, nullable=False, index=True),
    sa.Column("tag", sa.Text, nullable=False),
    sa.Column("start", sa.Date),
    sa.Column("end", sa.Date, nullable=False),
    sa.Column("value", sa.Double, nullable=False),
    sa.Column("unit", sa.Text, nullable=False),
    sa.Column("fiscal_year", sa.Integer),
    *(sa.Column(name, sa.Text) for name in ("accession", "form")),
    sa.Column("filed", sa.Date),
)
summaries = sa.Table(
    "summaries",
    metadata,
    sa.Column("reporter", sa.Text, nullable=False, index=True),
    sa.Column("fiscal_year", sa.Integer),
    *(sa.Column(name, sa.Date, nullable=False) for name in ("period_end", "since", "until")),
    sa.Column("currency", sa.Text),
    *(sa.Column(name, sa.Double) for name in (*AMOUNTS, *RATIOS)),
)

_REPORTER = reporters.select().where(reporters.c.id == sa.bindparam("id"))


@dataclass(frozen=True)
class Reporter:
    """A company whose statements are stored."""

    id: str  # "CIK 320193", or the symbol if they are Yahoo's
    cik: int | None
    symbol: str | None
    name: str
    provider: str
    year_end: date | None = None


def save_facts(
    database: Database, reporter: Reporter, reported: Sequence[Reported], summary: Iterable[Summary], currency: str
) -> None:
    """Replace what is stored of a company."""
    text = cache(lambda day: day and day.isoformat())
    fact_rows = [
        (reporter.id, tag, text(start), text(end), value, unit, year, source.accession, source.form, text(source.filed))
        for tag, start, end, value, unit, source, year in reported
    ]
    summary_rows = [
        (reporter.id, year, text(end), text(since), text(until), currency, *values)
        for year, end, since, until, values in summary
        if any(value is not None for value in values)
    ]
    with database.write() as connection:
        upsert(connection, reporters, [asdict(reporter)])
        for table, rows in ((facts, fact_rows), (summaries, summary_rows)):
            connection.execute(table.delete().where(table.c.reporter == reporter.id))
            insert_many(connection, table, rows)


def load_reporter(database: Database, id: str) -> Reporter:
    with database.read() as connection:
        return Reporter(*connection.execute(_REPORTER, {"id": id}).one())


def load_facts(
    database: Database, id: str, as_of: date | None, source: Callable[[str, str, date], Fact]
) -> list[Reported]:
    """Those filed by `as_of`, and those with no filing date. `source` takes an accession, a form and a filing date."""
    query = sa.select(*list(facts.c)[1:]).where(facts.c.reporter == id)
    if as_of:
        query = query.where(sa.or_(facts.c.filed <= as_of, facts.c.filed.is_(None)))
    shared, same = cache(source), cache(lambda value: value)  # one object for each tag and day halves the memory
    with database.read() as connection:
        return [
            Reported(same(tag), same(start), same(end), value, same(unit), shared(accession, form, filed), year)
            for tag, start, end, value, unit, year, accession, form, filed in connection.execute(query).all()
        ]


def visible_reporters(
    database: Database, as_of: date | None, yearly: bool = False
) -> list[tuple[str | None, str, str]]:
    """The symbol, name and currency of each company that SQL sees statements of; if `yearly`, of a whole year."""
    seen = (FINANCIALS.select(as_of) if yearly else _summary(as_of)).subquery()
    with database.read() as connection:
        rows = connection.execute(sa.select(*seen.c["symbol", "name", "currency"]).distinct())
        return [(symbol, name, currency) for symbol, name, currency in rows]


def _summary(as_of: date | None, *period: sa.ColumnElement[Any]) -> sa.Select[*tuple[Any, ...]]:
    # A filer's statements stand beside the prices of whichever of its share classes are stored.
    priced = (
        sa.select(listings.c.cik, listings.c.symbol)
        .join(companies, companies.c.symbol == listings.c.symbol)
        .where(listings.c.source == "SEC")
        .subquery("priced")
    )
    filed = reporters.alias("filed")
    from_the_sec = sa.select(filed.c.symbol).where(filed.c.cik.is_not(None), filed.c.symbol.is_not(None))
    known = [summaries.c.until == date.max, sa.or_(reporters.c.cik.is_not(None), reporters.c.id.not_in(from_the_sec))]
    if as_of:  # Yahoo's statements have no filing dates, so they can't be rewound
        known = [summaries.c.since <= as_of, summaries.c.until > as_of, reporters.c.cik.is_not(None)]
    return (
        sa.select(sa.func.coalesce(priced.c.symbol, reporters.c.symbol).label("symbol"), reporters.c.name, *period)
        .add_columns(*summaries.c["period_end", "currency", *AMOUNTS, *RATIOS], reporters.c.provider)
        .select_from(
            summaries.join(reporters, reporters.c.id == summaries.c.reporter).outerjoin(
                priced, priced.c.cik == reporters.c.cik
            )
        )
        .where(*known)
    )


_UNITS = dict.fromkeys(AMOUNTS, REPORTED) | {name: catalogue()[name].unit for name in RATIOS}
FINANCIALS = View(
    "financials",
    "One row for each company whose statements are loaded and each fiscal_year, as the company names it. Amounts are "
    "in whole units of currency; capex, buybacks and dividends_paid are positive. Margins, growth and returns are "
    "fractions. A value that is not reported is NULL.",
    lambda as_of: _summary(as_of, summaries.c.fiscal_year).where(summaries.c.fiscal_year.is_not(None)),
    _UNITS | {"fiscal_year": YEAR},
)
FINANCIALS_TTM = View(
    "financials_ttm",
    "As financials, with one row for each company: its latest twelve months, to period_end. Use it when no fiscal "
    "year is named.",
    lambda as_of: _summary(as_of).where(summaries.c.fiscal_year.is_(None)),
    _UNITS,
)
