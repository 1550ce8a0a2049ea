"""The user's answers about how an attached file is to be read."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("uploads", sa.Column("read_as", sa.Text, nullable=False, server_default=""))
