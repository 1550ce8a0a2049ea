"""Plain HTTP for the services that need no library of their own, and the words for their failures."""

from __future__ import annotations

import csv
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from functools import cache
from typing import TYPE_CHECKING

from tenacity import retry, retry_if_result, stop_after_attempt, wait_exponential

from sql_market_agent.errors import NoDataError, ServiceError
from sql_market_agent.settings import Settings

if TYPE_CHECKING:
    import httpx2

TIMEOUT = 20
SLOWEST_BYTES_A_SECOND = 10_000


def unreachable(service: str) -> ServiceError:
    return ServiceError(f"{service} can't be reached. Check your network connection, then ask again.")


def unreadable(service: str) -> ServiceError:
    return ServiceError(f"{service} sent a reply that can't be read. Try again in a few minutes.")


@contextmanager
def reading(service: str) -> Iterator[None]:
    """Around code that takes a reply's shape on trust."""
    try:
        yield
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, csv.Error):
        raise unreadable(service) from None


def too_slow(service: str) -> ServiceError:
    return ServiceError(f"{service} is taking too long to reply. Try again in a few minutes.")


def refused(service: str, status: int) -> ServiceError:
    if status == 429:
        return ServiceError(f"{service} is limiting our requests (HTTP 429). Wait a few minutes, then ask again.")
    return ServiceError(f"{service} failed (HTTP {status}). Try again in a few minutes.")


def download(settings: Settings, service: str, url: str, headers: Mapping[str, str] | None = None) -> bytes:
    """The body at an address that our own code chose. A 404 is `NoDataError`."""
    import httpx2

    try:
        with closing(_get(settings.route(url), headers)) as response:
            if response.status_code == 404:
                raise NoDataError(f"{service} has nothing at {url}.")
            if not response.is_success:
                raise refused(service, response.status_code)
            return b"".join(chunks(response, service))
    except httpx2.HTTPError as error:
        raise failed(service, error) from error


def chunks(response: httpx2.Response, service: str) -> Iterator[bytes]:
    """A body as it comes. httpx2 times only each read, so a trickle would hold it for ever."""
    started = time.monotonic()
    for chunk in response.iter_bytes():
        if time.monotonic() - started > TIMEOUT + response.num_bytes_downloaded / SLOWEST_BYTES_A_SECOND:
            raise too_slow(service)
        yield chunk


def failed(service: str, error: Exception) -> ServiceError:
    import httpx2

    if isinstance(error, httpx2.ReadTimeout):
        return too_slow(service)
    if isinstance(error, httpx2.RemoteProtocolError | httpx2.DecodingError):
        return unreadable(service)
    return unreachable(service)


# A 429 is not retried: at the SEC, each further request extends the block.
@retry(
    retry=retry_if_result(lambda response: response.is_server_error),
    stop=stop_after_attempt(2),
    wait=wait_exponential(0.3),
    retry_error_callback=lambda state: state.outcome and state.outcome.result(),
)
def _get(url: str, headers: Mapping[str, str] | None) -> httpx2.Response:
    response = _client().send(_client().build_request("GET", url, headers=headers, timeout=TIMEOUT), stream=True)
    if response.is_server_error:  # it may be tried again, and its body is of no use
        response.close()
    return response


@cache
def _client() -> httpx2.Client:
    import httpx2

    return httpx2.Client(follow_redirects=True)
