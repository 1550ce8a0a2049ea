"""One world in which every service has something to say."""

import pandas as pd

from tests.edgar import Edgar, annual_report
from tests.reports import Filer
from tests.test_trends import Google

STORY = {"title": "Acme wins a contract", "url": "https://news.example/acme", "content": "Orders for its arms rose."}
YIELDS = "observation_date,DGS10\n" + "".join(f"{day:%F},4.37\n" for day in pd.bdate_range("2023-12-01", "2025-06-27"))


def serve_everything(world):
    Filer(1001, "ACME ROBOTICS INC").serve(world)
    Edgar(world).file("10-K", "2024-12-31", annual_report())
    Google(world)
    world.serve("fredgraph", YIELDS)
    world.serve("tavily", {"results": [STORY]})
