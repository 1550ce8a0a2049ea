import gzip
import json
from pathlib import Path

import pytest

from sql_market_agent.exports import export
from sql_market_agent.store.backup import restore
from tests.released.contents import contents

FOLDER = Path(__file__).parent / "released"


@pytest.mark.parametrize("release", sorted(file.name.removesuffix(".db.gz") for file in FOLDER.glob("*.db.gz")))
def test_the_database_of_a_release_opens_whole(assistant, database, world, tmp_path, release):
    file = tmp_path / "home/market.db"
    file.parent.mkdir()
    file.write_bytes(gzip.decompress((FOLDER / f"{release}.db.gz").read_bytes()))
    if database == "postgres":
        restore(assistant.market().database, file)
    world.fail(500)

    assert contents(assistant) == json.loads(gzip.decompress((FOLDER / f"{release}.json.gz").read_bytes()))
    threads = {heading.title: assistant.thread(heading.id) for heading in assistant.threads()}
    assert all(export(thread.answers(), "md") for thread in threads.values())
    prices, holdings = threads["/prices ACME BOLT 2024"], threads["/portfolio"]
    half = assistant.ask("/calculator r2 / 2", thread=prices.id)
    assert half.figures[0].value == pytest.approx(prices.answers()[0].figures[0].value)
    assert assistant.ask("/sql SELECT max(quantity) FROM holdings", thread=holdings.id).figures[0].value == 10
