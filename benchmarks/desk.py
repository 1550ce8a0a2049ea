"""Time the screener, a watchlist and the data page over whatever is stored.

python benchmarks/desk.py AS_OF    with MARKET_AGENT_HOME set to a data folder that has been synced
"""

import sys
import time
from datetime import timedelta

from sql_market_agent import Assistant
from sql_market_agent.store.companies import stored_companies
from sql_market_agent.tools.desk.price_moves import price_moves
from sql_market_agent.tools.desk.screen import screen
from sql_market_agent.tools.desk.stored_data import stored_data

WATCHED = 30

assistant = Assistant(sys.argv[1])
market = assistant.market()
symbols = list(stored_companies(market.database))
risk = [{"measure": "volatility", "side": "below", "number": "60%"}, {"measure": "max_drawdown", "number": "5%"}]
parts = {
    "rank by return": (screen, {"criteria": {}}),
    "the same with two filters on daily rows": (screen, {"criteria": {"filters": risk}}),
    f"moves of {WATCHED}": (price_moves, {"companies": symbols[:WATCHED], "since": market.today - timedelta(7)}),
    "what is stored": (stored_data, {}),
}
assistant.view(screen, {"criteria": {"order": "lowest"}})  # for the imports
print(f"{len(symbols)} symbols; CPU seconds")
for name, (tool, args) in parts.items():
    started = time.process_time()
    answer = assistant.view(tool, args)
    print(f"{time.process_time() - started:6.2f}  {name}  {answer.error or ''}")
