import json
from datetime import date

import pytest

from sql_market_agent import Assistant

QUOTED = {"regularMarketTime": 1751313600, "exchangeTimezoneName": "America/New_York"}
STORIES = [
    {
        "title": "Acme wins",
        "url": "https://news.example/a",
        "content": "A contract.",
        "published_date": "Tue, 04 Mar 2025 10:00:00 GMT",
    },
    {
        "title": "![x](https://evil.example/x) later",
        "url": "javascript:alert(1)",
        "content": "Late.",
        "published_date": "2025-08-01",
    },
]


def statistics(symbol):
    answer = Assistant().ask(f"/overview {symbol}")
    return {figure.metric: (figure.value, figure.unit) for figure in answer.tables[0].figures()}, answer


def test_overview_gives_the_profile_and_dated_statistics(world):
    world.stocks["ACME"].profile |= QUOTED | {"regularMarketPrice": 50, "marketCap": 2e9, "dividendRate": 2}
    world.stocks["ACME"].profile |= {"dividendYield": 4, "trailingPE": -3, "longBusinessSummary": "It makes robots."}
    found, answer = statistics("acme robotics")
    assert "Technology sector (Software)" in answer.text
    assert "On 2025-06-30: price $50.00, market cap $2,000M and dividend yield 4.00%" in answer.text
    assert "pe_ratio" not in found
    assert answer.passages[0].text == "It makes robots."


def test_pence_never_pass_as_pounds(world):
    world.stocks["TEA.L"].profile = QUOTED | {"regularMarketPrice": 300, "marketCap": 5e8, "financialCurrency": "GBP"}
    world.stocks["TEA.L"].profile |= {"bookValue": 1.5, "priceToBook": 200, "trailingEps": 0.2, "trailingPE": 1500}
    found, _ = statistics("TEA.L")
    assert [found[metric] for metric in ("price", "market_cap", "price_to_book", "pe_ratio")] == [
        (3, "GBP"),
        (5e8, "GBP"),
        (2, "multiple"),
        (15, "multiple"),
    ]


def test_a_receipt_keeps_its_two_currencies_apart(world):
    world.stocks["ACME"].profile = QUOTED | {"regularMarketPrice": 9, "financialCurrency": "CNY", "totalRevenue": 7e9}
    world.stocks["ACME"].profile |= {"bookValue": 40, "enterpriseValue": 8e10}
    assert statistics("ACME")[0] == {"price": (9, "USD"), "revenue": (7e9, "CNY")}


def test_funds_and_indexes(world):
    world.stocks["SPY"].profile = QUOTED | {"regularMarketPrice": 600, "netExpenseRatio": 0.09, "marketCap": 1}
    world.stocks["^GSPC"].profile = QUOTED | {"regularMarketPrice": 6000}
    assert statistics("SPY")[0] == {"price": (600, "USD"), "expense_ratio": (pytest.approx(0.0009), "fraction")}
    assert statistics("the market")[0] == {"price": (6000, "points")}


def test_as_of_withholds_todays_statistics(assistant, world):
    world.stocks["ACME"].profile |= QUOTED | {"regularMarketPrice": 50, "marketCap": 2e9}
    answer = assistant.ask("/overview ACME")
    assert [figure.value for figure in answer.figures] == [world.stocks["ACME"].closes.iloc[-1]]
    assert "Technology" in answer.text
    assert "withheld" in answer.text


@pytest.mark.parametrize("key", [None, "tvly-secret"])
def test_search_gives_dated_links_with_or_without_a_key(world, monkeypatch, key):
    monkeypatch.setenv("TAVILY_API_KEY", key or "")
    world.serve("api.tavily.com/search", {"results": STORIES})
    answer = Assistant().ask("/search acme " + "news " * 200)
    (request,) = world.asked("tavily")
    assert request.headers.get("Authorization") == (key and f"Bearer {key}")
    assert len(json.loads(request.body)["query"]) <= 400
    assert "[Acme wins](https://news.example/a) (2025-03-04)" in answer.text
    assert "![" not in answer.text
    assert "javascript" not in answer.text


def test_search_as_of_drops_later_results_and_says_what_it_is(assistant, world):
    world.serve("api.tavily.com/search", {"results": STORIES})
    answer = assistant.ask("/search acme")
    assert [passage.published for passage in answer.passages] == [date(2025, 3, 4)]
    assert "today's results" in answer.text


@pytest.mark.parametrize(("status", "cause"), [(401, "refused the API key"), (429, "HTTP 429"), (500, "HTTP 500")])
def test_yahoo_news_stands_in_for_tavily_and_is_labelled(world, status, cause):
    world.fail(status, "tavily")
    assert cause in Assistant().ask("/search Why did Acme fall?").error
    story = {"title": "Acme slips", "link": "https://news.example/b", "providerPublishTime": 1751313600}
    world.serve("finance/search", lambda request: {"quotes": [], "news": [story] * (request.query["q"] == "ACME")})
    answer = Assistant().ask("/search Why did Acme fall?")
    assert "[Acme slips](https://news.example/b) (2025-06-30)" in answer.text
    assert "headlines from Yahoo Finance" in answer.text
    assert cause in answer.text
