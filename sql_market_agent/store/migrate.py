"""Bringing a database's tables up to date. A revision's id is the number that starts its file name."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import sqlalchemy as sa

from sql_market_agent.errors import InputError

if TYPE_CHECKING:
    from sql_market_agent.store.database import Database

MIGRATIONS = Path(__file__).parent / "migrations"


def migrate(database: Database) -> None:
    head = max(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
    with database.read() as connection:
        known = sa.inspect(connection).has_table("alembic_version")
        stored = connection.scalar(sa.text("SELECT version_num FROM alembic_version")) if known else None
    if stored == head:
        return
    if stored and stored > head:
        raise InputError("This database was written by a newer sql-market-agent. Upgrade to open it.")

    from alembic import command  # slow to import, and rarely needed
    from alembic.config import Config

    with database.write(alone="migrate") as connection:  # another process may be starting too
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")
