"""An owner's saved screens: the criteria as JSON, never the results."""

import sqlalchemy as sa

from sql_market_agent.store.database import Database, metadata, upsert

screens = sa.Table(
    "screens",
    metadata,
    sa.Column("owner", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("criteria", sa.Text, nullable=False),
)


def load_screens(database: Database, owner: str) -> dict[str, str]:
    with database.read() as connection:
        rows = connection.execute(screens.select().filter_by(owner=owner).order_by(screens.c.name))
        return {row.name: row.criteria for row in rows}


def save_screen(database: Database, owner: str, name: str, criteria: str) -> None:
    with database.write() as connection:
        upsert(connection, screens, [{"owner": owner, "name": name, "criteria": criteria}])


def delete_screen(database: Database, owner: str, name: str) -> None:
    with database.write() as connection:
        connection.execute(screens.delete().filter_by(owner=owner, name=name))
