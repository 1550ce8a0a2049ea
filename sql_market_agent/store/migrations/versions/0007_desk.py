"""Watchlists, saved screens, and the words by which a thread is found."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "watchlists",
        sa.Column("owner", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("symbols", sa.Text, nullable=False),
        *(sa.Column(name, sa.Date) for name in ("visited", "visited_before")),
    )
    op.create_table(
        "screens",
        sa.Column("owner", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("criteria", sa.Text, nullable=False),
    )
    op.add_column("threads", sa.Column("words", sa.Text, nullable=False, server_default=""))
    connection, add = op.get_bind(), sa.text("UPDATE threads SET words = words || :said WHERE id = :thread")
    for thread, body in connection.execute(sa.text("SELECT thread, body FROM answers ORDER BY id")).all():
        answer = json.loads(body)
        said = f"{answer['question']} {answer['marked']} ".replace("\0", "")
        connection.execute(add, {"said": said, "thread": thread})
