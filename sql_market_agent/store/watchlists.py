"""An owner's lists of symbols, and the days on which each was last looked at."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import sqlalchemy as sa

from sql_market_agent.errors import InputError
from sql_market_agent.store.database import Database, metadata, upsert

MOST_SYMBOLS = 500

watchlists = sa.Table(
    "watchlists",
    metadata,
    sa.Column("owner", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("symbols", sa.Text, nullable=False),  # separated by spaces
    *(sa.Column(name, sa.Date) for name in ("visited", "visited_before")),
)


@dataclass(frozen=True)
class Watchlist:
    name: str
    symbols: tuple[str, ...]
    visits: tuple[date, ...]  # the last two days that it was opened on, newest first

    def last_visit(self, today: date) -> date | None:
        """Today's own visits don't count, or a reload would wipe out what changed."""
        return next((day for day in self.visits if day < today), None)


def load_watchlists(database: Database, owner: str) -> dict[str, Watchlist]:
    with database.read() as connection:
        rows = connection.execute(watchlists.select().filter_by(owner=owner).order_by(watchlists.c.name))
        return {
            name: Watchlist(name, tuple(symbols.split()), tuple(filter(None, visits)))
            for _, name, symbols, *visits in rows
        }


def save_watchlist(database: Database, owner: str, name: str, symbols: Sequence[str], was: str | None = None) -> None:
    """Make a list, or change the one that `was` names."""
    if not name.strip():
        raise InputError("Give the list a name.")
    if not 0 < len(symbols) <= MOST_SYMBOLS:
        raise InputError(f"A watchlist holds from 1 to {MOST_SYMBOLS} companies.")
    if name != was and name in load_watchlists(database, owner):
        raise InputError(f'You already have a list called "{name}". Choose another name.')
    with database.write() as connection:
        if was:
            connection.execute(watchlists.update().filter_by(owner=owner, name=was).values(name=name))
        upsert(connection, watchlists, [{"owner": owner, "name": name, "symbols": " ".join(symbols)}])


def record_visit(database: Database, owner: str, name: str, day: date) -> None:
    is_new = sa.or_(watchlists.c.visited.is_(None), watchlists.c.visited < day)
    update = watchlists.update().filter_by(owner=owner, name=name).where(is_new)
    with database.write() as connection:
        connection.execute(update.values(visited=day, visited_before=watchlists.c.visited))


def delete_watchlist(database: Database, owner: str, name: str) -> None:
    with database.write() as connection:
        connection.execute(watchlists.delete().filter_by(owner=owner, name=name))
