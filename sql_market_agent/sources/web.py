"""Plain HTTP for the services that need no library of their own, and the words for their failures."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING

from tenacity import retry, retry_if_result, stop_after_attempt, wait_exponential

from sql_market_agent.errors import NoDataError, ServiceError
from sql_market_agent.settings import Settings

if TYPE_CHECKING:
    import httpx

TIMEOUT = 20


def unreachable(service: str) -> ServiceError:
    return ServiceError(f"{service} can't be reached. Check your network connection, then ask again.")


def unreadable(service: str) -> ServiceError:
    return ServiceError(f"{service} sent a reply that can't be read. Try again in a few minutes.")


def refused(service: str, status: int) -> ServiceError:
    if status == 429:
        return ServiceError(f"{service} is limiting our requests (HTTP 429). Wait a few minutes, then ask again.")
    return ServiceError(f"{service} failed (HTTP {status}). Try again in a few minutes.")


def download(settings: Settings, service: str, url: str, headers: Mapping[str, str] | None = None) -> bytes:
    """The body at an address that our own code chose. A 404 is `NoDataError`."""
    import httpx

    try:
        response = _get(settings.route(url), headers)
    except httpx.HTTPError as error:
        raise unreachable(service) from error
    if response.status_code == 404:
        raise NoDataError(f"{service} has nothing at {url}.")
    if not response.is_success:
        raise refused(service, response.status_code)
    return response.content


# A 429 is not retried: at the SEC, each further request extends the block.
@retry(
    retry=retry_if_result(lambda response: response.is_server_error),
    stop=stop_after_attempt(2),
    wait=wait_exponential(0.3),
    retry_error_callback=lambda state: state.outcome and state.outcome.result(),
)
def _get(url: str, headers: Mapping[str, str] | None) -> httpx.Response:
    return _client().get(url, headers=headers)


@cache
def _client() -> httpx.Client:
    import httpx

    return httpx.Client(timeout=TIMEOUT, follow_redirects=True)
