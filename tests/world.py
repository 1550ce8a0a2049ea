"""The outside services on loopback, with made-up companies. `https://HOST/PATH` is served at `URL/HOST/PATH`."""

import json
import re
import threading
from collections.abc import Generator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from datetime import date
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import numpy as np
import pandas as pd

TODAY = date(2025, 6, 30)
NEW_YORK = "America/New_York"


@dataclass
class Request:
    url: str  # HOST/PATH
    query: dict
    headers: dict
    body: bytes


@dataclass
class Stock:
    """Closes and dividends as traded, by day. Yahoo's adjustments are made when it is served."""

    name: str
    closes: pd.Series
    dividends: dict = field(default_factory=dict)
    splits: dict = field(default_factory=dict)
    currency: str = "USD"
    kind: str = "EQUITY"
    cik: int | None = None
    profile: dict = field(default_factory=dict)
    volume: float = 1e6

    def shown_on(self, today):
        close = self.closes[: str(today)]
        split = pd.Series(self.splits, dtype=float).rename(pd.Timestamp).reindex(close.index)
        dividend = pd.Series(self.dividends, dtype=float).rename(pd.Timestamp).reindex(close.index).fillna(0)
        later = split.fillna(1)[::-1].cumprod()[::-1].shift(-1).fillna(1)
        close, dividend = close / later, dividend / later
        kept = (1 - dividend.shift(-1).fillna(0) / close)[::-1].cumprod()[::-1]
        columns = {"close": close, "adj_close": close * kept, "volume": self.volume * later, "dividend": dividend}
        return pd.DataFrame({**columns, "split": split.fillna(0)})


def walk(seed, start="2019-01-02", first=100.0, splits=None):
    """Seeded closes for every weekday up to TODAY, falling by each split's ratio on its day."""
    days = pd.bdate_range(start, TODAY)
    closes = pd.Series(first * np.cumprod(1 + np.random.default_rng(seed).normal(0.0005, 0.015, len(days))), days)
    for day, ratio in (splits or {}).items():
        closes[day:] /= ratio
    return closes.round(2)


def stocks():
    quarterly = {str(day.date()): 0.5 for day in pd.date_range("2019-02-01", TODAY, freq="BQS-FEB")}
    split = {"2024-06-10": 4}
    technology, energy = {"sector": "Technology", "industry": "Software"}, {"sector": "Energy", "industry": "Oil & Gas"}
    return {
        "ACME": Stock("Acme Robotics Inc.", walk(1), quarterly, cik=1001, profile=technology),
        "BOLT": Stock("Bolt Motors Corp", walk(2, first=400, splits=split), splits=split, cik=1002, profile=technology),
        "CRUD": Stock("Crude Brothers Co", walk(3), quarterly, cik=1003, profile=energy),
        "DUO-B": Stock("Duo Holdings Inc", walk(4), cik=1004, profile=energy),
        "NEWC": Stock("Newcomer Labs, Inc.", walk(5, start="2024-03-15"), cik=1005, profile=technology),
        "TEA.L": Stock("Teapot plc", walk(6, first=350), currency="GBp"),
        "SPY": Stock("SPDR S&P 500 ETF Trust", walk(7), kind="ETF"),
        "^GSPC": Stock("S&P 500", walk(8, first=3000), kind="INDEX"),
    }


class Server(ThreadingHTTPServer):
    request_queue_size = 128


class World:
    def __init__(self):
        self.today = TODAY
        self.is_trading = False  # whether today's session is still open
        self.stocks = stocks()
        self.requests = []
        self._routes = []
        self.serve(r"yahoo\.com/v1/test/getcrumb", "crumb")
        self.serve(r"yahoo\.com/v8/finance/chart/", self.chart)
        self.serve(r"yahoo\.com/v10/finance/quoteSummary/", self._summary)
        self.serve(r"yahoo\.com/v7/finance/quote", {"quoteResponse": {"result": []}})
        self.serve(r"yahoo\.com/ws/fundamentals-timeseries/", {"timeseries": {"result": []}})
        self.serve(r"yahoo\.com/v1/finance/search", self._search)
        self.serve(r"sec\.gov/files/company_tickers\.json", self._filers)
        self.serve(r"constituents\.csv", self._members)
        self._server = Server(("127.0.0.1", 0), _handler(self))
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def serve(self, pattern, reply, status=200):
        """Answer matching URLs from now on, ahead of earlier routes. Returns a function that takes the route away.

        `reply` is a body (text, bytes, JSON or a generator of bytes), or a function of the Request that gives a body,
        (status, body) or (status, body, headers).
        """
        route = (pattern, reply, status)
        self._routes.insert(0, route)
        return lambda: self._routes.remove(route)

    def fail(self, status, pattern=""):
        return self.serve(pattern, "<html>failed</html>", status)

    def asked(self, pattern):
        return [request for request in self.requests if re.search(pattern, request.url)]

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, request):
        self.requests.append(request)
        reply, status = next(((r, s) for p, r, s in self._routes if re.search(p, request.url)), ("Not Found", 404))
        reply = reply(request) if callable(reply) else reply
        return (*reply, {})[:3] if isinstance(reply, tuple) else (status, reply, {})

    def chart(self, request):
        symbol = request.url.rsplit("/", 1)[1]
        if symbol not in self.stocks:
            return 404, {"chart": {"result": None, "error": {"code": "Not Found", "description": "No data found"}}}
        stock = self.stocks[symbol]
        bars = stock.shown_on(self.today)
        bars.index = (bars.index + pd.Timedelta("09:30:00")).tz_localize(NEW_YORK).as_unit("s").astype("int64")
        bell = int(bars.index[-1])
        bars = bars[bars.index >= int(request.query.get("period1", bell))]
        hours = {
            "timezone": "EST",
            "start": bell,
            "end": 2**32 if self.is_trading else bell + 23400,
            "gmtoffset": -18000,
        }
        meta = {
            "symbol": symbol,
            "longName": stock.name,
            "currency": stock.currency,
            "instrumentType": stock.kind,
            "fullExchangeName": "NYSE",
            "exchangeTimezoneName": NEW_YORK,
            "validRanges": ["1d", "max"],
            "currentTradingPeriod": dict.fromkeys(("pre", "regular", "post"), hours),
        }
        quote = {name: (bars["close"] * factor).tolist() for name, factor in _OHLC.items()}
        events = {
            "dividends": {day: {"date": day, "amount": cash} for day, cash in bars["dividend"].items() if cash},
            "splits": {day: {"date": day, "numerator": n, "denominator": 1} for day, n in bars["split"].items() if n},
        }
        result = {
            "meta": meta,
            "timestamp": bars.index.tolist(),
            "events": {kind: found for kind, found in events.items() if found},
            "indicators": {
                "quote": [{**quote, "volume": bars["volume"].tolist()}],
                "adjclose": [{"adjclose": bars["adj_close"].tolist()}],
            },
        }
        return {"chart": {"result": [result], "error": None}}

    def _summary(self, request):
        stock = self.stocks.get(request.url.rsplit("/", 1)[1])
        if not stock:
            return 404, {"quoteSummary": {"result": None, "error": {"code": "Not Found"}}}
        known = {"quoteType": stock.kind, "longName": stock.name, "currency": stock.currency}
        return {"quoteSummary": {"result": [{"quoteType": known, "assetProfile": stock.profile}]}}

    def _search(self, request):
        found = [(s, stock) for s, stock in self.stocks.items() if request.query["q"].lower() in stock.name.lower()]
        return {"quotes": [{"symbol": symbol, "longname": stock.name} for symbol, stock in found], "news": []}

    def _filers(self, _):
        filers = [{"cik_str": s.cik, "ticker": symbol, "title": s.name} for symbol, s in self.stocks.items() if s.cik]
        return dict(enumerate(filers))

    def _members(self, _):
        rows = [f'{symbol.replace("-", ".")},"{s.name}",{s.cik}' for symbol, s in self.stocks.items() if s.cik]
        return "\n".join(["Symbol,Security,CIK", *rows[:4]])


_OHLC = {"open": 0.995, "high": 1.01, "low": 0.99, "close": 1}


def _handler(world):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            address = urlsplit(self.path)
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            request = Request(unquote(address.path)[1:], dict(parse_qsl(address.query)), dict(self.headers), sent)
            status, body, headers = world.answer(request)
            if isinstance(body, Generator):
                with closing(body):
                    self._send(status, body, headers)
                return
            body = body if isinstance(body, str | bytes) else json.dumps(body)
            body = body.encode() if isinstance(body, str) else body
            kind = "application/json" if body[:1] in b"{[" else "text/html"
            self._send(status, [body], {"Content-Type": kind, "Content-Length": len(body), **headers})

        def _send(self, status, pieces, headers):
            with suppress(ConnectionError):  # the client has given up
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.writelines(pieces)

        def do_POST(self):
            self.do_GET()

        def log_message(self, *_):
            pass

    return Handler
