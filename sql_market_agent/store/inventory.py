"""What market data the database holds, and how each fetch last went."""

from dataclasses import dataclass
from datetime import date

import sqlalchemy as sa

from sql_market_agent.store.companies import StoredCompany, stored_companies
from sql_market_agent.store.database import Database
from sql_market_agent.store.downloads import downloads
from sql_market_agent.store.facts import Reporter, reporters, summaries
from sql_market_agent.store.fetches import Fetch, all_fetches


@dataclass(frozen=True)
class Inventory:
    priced: list[StoredCompany]
    statements: dict[Reporter, date | None]  # with the end of the latest period
    documents: int  # of the SEC's, with its lists of filings
    fetches: dict[str, Fetch]


def take_inventory(database: Database) -> Inventory:
    priced = [company for company in stored_companies(database).values() if company.last_date]
    latest = sa.select(sa.func.max(summaries.c.period_end)).where(summaries.c.reporter == reporters.c.id)
    with database.read() as connection:
        reported = connection.execute(sa.select(reporters, latest.scalar_subquery()).order_by(reporters.c.symbol))
        statements = {Reporter(*row[:-1]): row[-1] for row in reported}
        documents = connection.scalar(sa.select(sa.func.count()).where(downloads.c.thread.is_(None))) or 0
    return Inventory(priced, statements, documents, {fetch.name: fetch for fetch in all_fetches(database)})
