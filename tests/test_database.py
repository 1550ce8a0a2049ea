import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from sql_market_agent import Assistant
from sql_market_agent.store.database import all_tables, close_databases, metadata


def test_migrations_build_the_tables_that_the_code_uses(assistant, database):
    assert all_tables()
    with assistant.market().database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_database_from_a_newer_release_is_left_alone(assistant, database):
    with assistant.market().database.write() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    close_databases()
    assert "newer sql-market-agent" in Assistant().ask("/date").error


def test_a_file_that_is_not_a_database_is_named_and_kept(tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "home/market.db").write_text("not a database, but someone's notes")
    assert "not a database" in Assistant().ask("/date").error
    assert (tmp_path / "home/market.db").read_text() == "not a database, but someone's notes"
