"""Time the first answer about a 100,000-row upload, and refusals past the limits. It needs no network.

    python benchmarks/uploads.py

Each answer is in a new thread, so it includes storing and reading the file. Libraries are loaded beforehand.
"""

import io
import os
import tempfile
import time
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import xlsxwriter

from sql_market_agent import Assistant
from sql_market_agent.settings import read_settings

ROWS = 100_000
SYMBOLS = "AAPL AMD BAC BBY CVX GE HD JNJ JPM KO LLY MRK MSFT PEP PFE PG RRC UNH WMT XOM".split()


def price_rows() -> list[list[object]]:
    days = pd.bdate_range(end="2022-12-28", periods=ROWS // len(SYMBOLS)).date
    closes = 100 * np.cumprod(1 + np.random.default_rng(0).normal(0, 0.01, (len(SYMBOLS), len(days))), axis=1)
    return [
        [day, symbol, close * 0.99, close * 1.01, close * 0.98, close, int(close * 12_345)]
        for symbol, series in zip(SYMBOLS, closes.round(2).tolist(), strict=True)
        for day, close in zip(days, series, strict=True)
    ]


def prices_csv() -> bytes:
    lines = [
        f'{day:%m/%d/%Y},{symbol},"${o:,.2f}","${h:,.2f}","${low:,.2f}","${c:,.2f}","{volume:,}"'
        for day, symbol, o, h, low, c, volume in price_rows()
    ]
    return "\n".join(["Date,Symbol,Open,High,Low,Close,Volume", *lines]).encode()


def prices_xlsx() -> bytes:
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["Date", "Symbol", "Open", "High", "Low", "Close", "Volume"], *price_rows()]):
            sheet.write_row(number, 0, row)
    return out.getvalue()


def holdings_csv() -> bytes:
    lines = [f'Account {n % 500},{SYMBOLS[n % len(SYMBOLS)]},{n % 97 + 1},"${n * 1.37:,.2f}"' for n in range(ROWS)]
    return "\n".join(["Account,Symbol,Quantity,Cost Basis", *lines]).encode()


def zip_bomb() -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", b" " * 300 * 2**20)
    return out.getvalue()


def main() -> None:
    prices, excel = prices_csv(), prices_xlsx()
    cases = [
        ("/table", "big.csv", prices),
        ("/prices big.csv KO 2021", "big.csv", prices),
        ("/sql SELECT symbol, avg(close) FROM big GROUP BY symbol", "big.csv", prices),
        ("/python big.close.mean()", "big.csv", prices),
        ("/portfolio", "holdings.csv", holdings_csv()),
        ("/table", "big.xlsx", excel),
        ("/table", "too_long.csv", b"a,b\n" + b"1,2\n" * 600_000),
        ("/table", "bomb.xlsx", zip_bomb()),
    ]
    with tempfile.TemporaryDirectory() as home:
        assistant = Assistant(settings=read_settings(home=Path(home), sample=True))
        for warming in ("/portfolio KO PEP", "/python 1", "/sql SELECT 1", "/table"):
            assistant.ask(warming, files=[("small.csv", b"a,b\n1,2")])
        print(f"{os.cpu_count()} cores. Seconds on the clock, and of this process's CPU:")
        for command, name, content in cases:
            clock, cpu = time.perf_counter(), time.process_time()
            answer = assistant.ask(command, files=[(name, content)])
            took = f"{time.perf_counter() - clock:5.2f} {time.process_time() - cpu:5.2f}"
            print(
                took, f"{name} ({len(content) / 2**20:.1f} MB)", command, f"-> {answer.error}" if answer.error else ""
            )


if __name__ == "__main__":
    main()
