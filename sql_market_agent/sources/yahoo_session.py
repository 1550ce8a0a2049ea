"""yfinance, set up to use the mirror and to fail aloud. Import this late: yfinance takes a third of a second."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import yfinance
from curl_cffi import requests
from yfinance.data import YfData
from yfinance.exceptions import YFException, YFRateLimitError, YFTickerMissingError

from sql_market_agent.settings import Settings
from sql_market_agent.sources.web import TIMEOUT, refused, too_slow, unreachable, unreadable
from sql_market_agent.sources.yahoo import PROVIDER, unknown


class _Session(requests.Session[requests.Response]):
    settings: Settings

    def request(self, method: Any, url: str, *args: Any, **kwargs: Any) -> requests.Response:
        kwargs["timeout"] = TIMEOUT  # for the whole reply, so it ends a trickle too
        response = super().request(method, self.settings.route(url), *args, **kwargs)
        # yfinance would cache the error page, and report it as a delisted symbol.
        if response.status_code >= 500 and "/finance/" in url:
            raise refused(PROVIDER, response.status_code)
        return response


_session = _Session(impersonate="chrome")
yfinance.config.debug.hide_exceptions = False
for cache in (yfinance.cache.get_tz_cache(), yfinance.cache.get_cookie_cache()):
    cache.initialise()  # left to the first requests, their threads race to create it and some find it locked
for talkative in ("yfinance", "bs4.dammit"):  # failures are raised instead
    logging.getLogger(talkative).setLevel(logging.CRITICAL)


@contextmanager
def yahoo(settings: Settings, subject: str) -> Iterator[Any]:
    """The yfinance module, with its failures about `subject` turned into ours."""
    _session.settings = settings
    YfData(session=_session)
    YfData.cache_get.cache_clear()  # it has no expiry, and holds failures too
    try:
        yield yfinance
    except YFRateLimitError as error:
        raise refused(PROVIDER, 429) from error
    except YFTickerMissingError as error:
        raise unknown(subject) from error
    except requests.exceptions.Timeout as error:
        raise too_slow(PROVIDER) from error
    except requests.exceptions.IncompleteRead as error:
        raise unreadable(PROVIDER) from error
    except requests.exceptions.HTTPError as error:
        status = getattr(error.response, "status_code", 500)
        raise unknown(subject) if status == 404 else refused(PROVIDER, status) from error
    except (YFException, ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise unreadable(PROVIDER) from error
    except requests.exceptions.RequestException as error:
        raise unreachable(PROVIDER) from error
