"""Downloading from an address that a user or a model gave, which must never lead into a private network."""

from __future__ import annotations

import ipaddress
import socket
import time
from collections.abc import Callable
from urllib.parse import unquote

import httpx2

from sql_market_agent.errors import InputError, NoDataError, ServiceError
from sql_market_agent.evidence.events import Progress
from sql_market_agent.settings import Settings
from sql_market_agent.sources import sec
from sql_market_agent.sources.web import TIMEOUT, chunks, failed, refused, unreachable

MOST_BYTES = 100 * 2**20
MOST_REDIRECTS = 5
MOST_SECONDS = 120
BYTES_PER_REPORT = 2**20

_LOCAL_DOMAINS = (".localhost", ".local", ".localdomain", ".internal", ".intranet", ".lan", ".home", ".corp", ".arpa")
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


def is_sec(url: str) -> bool:
    address = _parsed(url)
    return address.scheme == "https" and address.port is None and f".{address.host}".endswith(".sec.gov")


def is_public(host: str) -> bool:
    """Whether an IP address, in any spelling, is on the internet. A name is judged only by its domain."""
    name = host.lower().rstrip(".")
    try:
        address = ipaddress.ip_address(name if ":" in name else socket.inet_aton(name))
    except (OSError, ValueError):
        return "." in name and ":" not in name and not name.endswith(_LOCAL_DOMAINS)
    if isinstance(address, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return address.is_global and not address.is_multicast and not address.is_reserved


def download_public(settings: Settings, url: str, report: Callable[[Progress], None]) -> bytes:
    """Each redirect is checked as the first address was, and one from the SEC must stay there."""
    address = _parsed(url)
    with httpx2.Client(timeout=TIMEOUT) as client:
        for _ in range(MOST_REDIRECTS + 1):
            service = sec.SERVICE if is_sec(str(address)) else address.host
            request = _request(client, settings, address)
            if is_sec(url) and service != sec.SERVICE:
                raise InputError(
                    f"That address leads away from the SEC, to {service}. Download the file and attach it."
                )
            try:
                response = client.send(request, stream=True)
                if not response.has_redirect_location:
                    return _content(response, service, url, report)
            except (httpx2.HTTPError, httpx2.InvalidURL) as error:
                raise failed(service, error) from error
            response.close()
            address = _parsed(response.headers["location"], within=address)
    raise ServiceError(f"{address.host} keeps redirecting. Download the file and attach it.")


def _parsed(url: str, within: httpx2.URL | None = None) -> httpx2.URL:
    try:
        address = within.join(url) if within else httpx2.URL(url)
        # A path that climbs would get out of its host's folder at a mirror.
        climbs = ".." in unquote(address.path).replace("\\", "/").split("/")
        if address.scheme in ("http", "https") and address.host and not address.userinfo and not climbs:
            return address
    except (httpx2.InvalidURL, ValueError):
        pass
    raise InputError("That is not a web address that can be opened. Give one that starts with https://, with no login.")


def _request(client: httpx2.Client, settings: Settings, address: httpx2.URL) -> httpx2.Request:
    url, host = str(address), address.raw_host.decode()
    if is_sec(url):
        return client.build_request("GET", settings.route(url), headers=sec.sec_headers(settings))
    numbers = _resolve(host) if is_public(host) else [host]
    if not all(map(is_public, numbers)):
        raise InputError(f"{address.host} is a private address, which is never opened. Attach the file instead.")
    if settings.route(url) != url:
        return client.build_request("GET", settings.route(url))
    if not numbers:
        raise unreachable(address.host)
    # Connect to the number that was checked, since a second look-up could give another.
    headers, extensions = {"Host": address.netloc.decode()}, {"sni_hostname": host}
    return client.build_request("GET", address.copy_with(host=numbers[0]), headers=headers, extensions=extensions)


def _resolve(host: str) -> list[str]:
    try:
        return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]
    except (socket.gaierror, UnicodeError):
        return []


def _content(response: httpx2.Response, service: str, url: str, report: Callable[[Progress], None]) -> bytes:
    if response.status_code == 404:
        raise NoDataError(f"{service} has nothing at {url}. Check the address.")
    if response.status_code in (401, 403) and service != sec.SERVICE:
        raise ServiceError(f"{service} won't let a program read that (HTTP {response.status_code}). Attach the file.")
    if not response.is_success:
        raise refused(service, response.status_code)
    too_large = InputError(f"The file at {url} is over {MOST_BYTES // 2**20} MB. Attach the part that you need.")
    if int(response.headers.get("content-length", 0)) > MOST_BYTES:
        raise too_large
    content, deadline, reported = bytearray(), time.monotonic() + MOST_SECONDS, 0
    for chunk in chunks(response, service):
        content += chunk
        if len(content) > MOST_BYTES:
            raise too_large
        if time.monotonic() > deadline:
            raise ServiceError(
                f"{service} took over {MOST_SECONDS} seconds to send the file. Download it and attach it."
            )
        if len(content) >= reported + BYTES_PER_REPORT:
            reported = len(content)
            report(Progress(f"Downloading: {reported // 2**20} MB so far"))
    return bytes(content)
