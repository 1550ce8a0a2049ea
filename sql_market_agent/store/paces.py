"""Turns at a rate-limited service, shared by every process on the database."""

import time

import sqlalchemy as sa

from sql_market_agent.store.database import Database, metadata, upsert

paces = sa.Table(
    "paces", metadata, sa.Column("service", sa.Text, primary_key=True), sa.Column("free_at", sa.Double, nullable=False)
)

LONGEST_WAIT = 60  # a longer one comes from a clock that was set back


def reserve_turn(database: Database, service: str, gap: float) -> float:
    """Book the next turn, `gap` seconds after the last. Returns how long to wait for it."""
    with database.write(alone=f"pace {service}") as connection:
        now = time.time()
        if not database.is_sqlite:  # processes may be on machines whose clocks differ
            now = float(connection.execute(sa.select(sa.extract("epoch", sa.func.clock_timestamp()))).scalar_one())
        free_at = connection.scalar(sa.select(paces.c.free_at).where(paces.c.service == service)) or now
        wait = min(max(float(free_at) - now, 0), LONGEST_WAIT)
        upsert(connection, paces, [{"service": service, "free_at": now + wait + gap}])
    return wait
