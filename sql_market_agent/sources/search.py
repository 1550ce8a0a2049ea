"""Web search through Tavily, and Yahoo's news."""

import time
from datetime import UTC, date, datetime

from dateutil import parser

from sql_market_agent.errors import ServiceError
from sql_market_agent.evidence import Passage
from sql_market_agent.settings import Settings
from sql_market_agent.sources import yahoo
from sql_market_agent.sources.web import TIMEOUT, refused, too_slow, unreachable, unreadable
from sql_market_agent.waiting import wait_for

SERVICE = "Tavily"
MOST_CHARACTERS = 400  # Tavily's limit, which its client doesn't enforce
RESULTS = 6


def search_web(settings: Settings, query: str, until: date | None = None) -> list[Passage]:
    """Tavily's client times only each read, so it would wait for ever on a trickle."""
    deadline = time.monotonic() + 2 * TIMEOUT

    def check() -> None:
        if time.monotonic() > deadline:
            raise too_slow(SERVICE)

    return wait_for(lambda: _search(settings, query, until), check)


def _search(settings: Settings, query: str, until: date | None) -> list[Passage]:
    """With no key, Tavily answers at a lower rate. Its news topic is the one that dates its results."""
    import requests
    from tavily import TavilyClient, errors

    key = settings.tavily_api_key
    try:
        with TavilyClient(
            key and key.get_secret_value(), api_base_url=settings.route("https://api.tavily.com")
        ) as client:
            options = {"max_results": RESULTS, "timeout": TIMEOUT, "end_date": until and until.isoformat()}
            results = (
                client.search(query, topic="news", **options)["results"] or client.search(query, **options)["results"]
            )
        return [
            Passage(text=hit["content"], title=hit["title"], url=hit["url"], published=_day(hit.get("published_date")))
            for hit in results
        ]
    except errors.InvalidAPIKeyError:
        raise ServiceError("Tavily refused the API key. Check TAVILY_API_KEY, or leave it unset.") from None
    except errors.UsageLimitExceededError:
        raise refused(SERVICE, 429) from None
    except errors.ForbiddenError:
        raise ServiceError("Tavily refused the search. Check your plan's limits.") from None
    except errors.BadRequestError:
        raise refused(SERVICE, 400) from None
    except requests.HTTPError as error:
        raise refused(SERVICE, getattr(error.response, "status_code", 500)) from None
    except (LookupError, TypeError, ValueError, requests.exceptions.ChunkedEncodingError):
        raise unreadable(SERVICE) from None
    except errors.TimeoutError:
        raise too_slow(SERVICE) from None
    except requests.RequestException:
        raise unreachable(SERVICE) from None


def yahoo_news(settings: Settings, words: str) -> list[Passage]:
    """Headlines for a symbol or a few words."""
    with yahoo.connect(settings, words) as yfinance:
        found = yfinance.Search(
            words, max_results=1, news_count=RESULTS, lists_count=0, include_cb=False, timeout=TIMEOUT
        )
        return [
            Passage(
                text=story["title"],
                title=story["title"],
                section=story.get("publisher"),
                url=story["link"],
                published=datetime.fromtimestamp(story["providerPublishTime"], UTC).date(),
            )
            for story in found.news
        ]


def _day(written: str | None) -> date | None:
    try:
        return parser.parse(written).date() if written else None
    except (ValueError, OverflowError):
        return None
