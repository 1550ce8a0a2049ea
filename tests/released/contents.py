"""What a user would miss if an upgrade lost it, in a form that doesn't depend on the tables."""

import json
from datetime import date

from sql_market_agent.sources.company_facts import filing_source
from sql_market_agent.store.facts import load_facts
from sql_market_agent.store.macro import load_series
from sql_market_agent.store.preferences import load_preferences
from sql_market_agent.store.prices import load_prices
from sql_market_agent.store.screens import load_screens
from sql_market_agent.store.watchlists import load_watchlists
from sql_market_agent.tools.desk.screen import Criteria


def contents(assistant):
    database, owner = assistant.market().database, assistant.owner
    facts = load_facts(database, "CIK 1001", None, lambda *filing: filing_source(1001, *filing))
    screens = {name: Criteria.model_validate_json(saved) for name, saved in load_screens(database, owner).items()}
    found = {
        "threads": {heading.title: _thread(assistant.thread(heading.id)) for heading in assistant.threads()},
        "watchlists": {name: saved.symbols for name, saved in load_watchlists(database, owner).items()},
        "screens": {name: [(one.measure, one.number) for one in screen.filters] for name, screen in screens.items()},
        "preferences": load_preferences(database, owner),
        "closes before a split": load_prices(database, "BOLT", date(2024, 5, 31))["close"].tolist(),
        "adjusted closes": load_prices(database, "ACME")["adj_close"].tolist(),
        "statements": sorted((fact.tag, str(fact.start), str(fact.end), fact.value) for fact in facts),
        "yields": [row.value for row in load_series(database, "treasury_10y")],
    }
    assert all(found.values()), [name for name, held in found.items() if not held]
    return json.loads(json.dumps(found))


def _thread(thread):
    return {
        "files": {upload.name: thread.content(upload).decode() for upload in thread.uploads()},
        "answers": [
            {
                "question": answer.question,
                "marked": answer.marked,
                "error": answer.error,
                "figures": [(figure.id, figure.value, figure.source.kind) for figure in answer.figures],
                "tables": [table.values() for table in answer.tables],
                "charts": [chart.title for chart in answer.charts],
                "passages": [passage.text for passage in answer.passages],
            }
            for answer in thread.answers()
        ],
    }
