"""The companies that the manual names, with made-up prices, statements, filings and estimates."""

import re
from datetime import date

import numpy as np
import pandas as pd

from sql_market_agent.tools.sync import STARTER
from tests import printed
from tests.dockets import form4, serve_estimates, trade
from tests.edgar import FOUNDER, HACKERS, PAGE_BREAK, SUPPLIERS, Edgar, risk_factors
from tests.everything import STORY
from tests.reports import MILLION, SHARES, Filer
from tests.test_inline_xbrl import REVENUE, SEGMENT, row
from tests.test_research import release
from tests.test_trends import Google
from tests.world import Stock

LAST_FILED = date(2026, 3, 2)
NAMES = {
    "AAPL": "Apple Inc.",
    "MSFT": "Microsoft Corp",
    "NVDA": "Nvidia Corp",
    "TSLA": "Tesla, Inc.",
    "NKE": "Nike, Inc.",
    "NFLX": "Netflix Inc",
    "MRNA": "Moderna, Inc.",
    "AMD": "Advanced Micro Devices Inc",
    "KDP": "Keurig Dr Pepper Inc.",
}
NAMES |= {symbol: f"{symbol} Corp" for symbol in STARTER if symbol not in (*NAMES, "SPY")}
NO_FILERS = {"SPY": {"kind": "ETF"}, "QQQ": {"kind": "ETF"}, "^GSPC": {"kind": "INDEX"}, "OCDO.L": {"currency": "GBp"}}
MONTHLY = ("CPIAUCNS", "UNRATE")
EXPORT_LICENCES = ("We need export licences to sell abroad.", "A refusal would break our supply chain for a year.")


def serve_namesakes(world):
    """Prices and series run to the real today, since most examples give no as-of date."""
    world.today, world.stocks = date.today(), {}
    days = pd.bdate_range("2019-01-02", world.today)
    profile = {"sector": "Technology", "industry": "Hinges", "longBusinessSummary": "It makes hinges."}
    for cik, (symbol, name) in enumerate(NAMES.items(), 2001):
        world.stocks[symbol] = Stock(name, closes(cik, days), cik=cik, profile=profile)
        world.serve(rf"companyfacts/CIK{cik:010}", lambda _, stock=world.stocks[symbol]: statements(stock))
        file_reports(Edgar(world, cik, name, symbol), name)
    for seed, (symbol, particulars) in enumerate(NO_FILERS.items()):
        world.stocks[symbol] = Stock(f"{symbol} Ltd", closes(seed, days), profile=profile, **particulars)
    members = (f"{one},{NAMES[one]},Industrials,Hinges,{world.stocks[one].cik}" for one in ("AAPL", "MSFT", "NVDA"))
    world.serve(r"constituents\.csv", "\n".join(["Symbol,Security,GICS Sector,GICS Sub-Industry,CIK", *members]))
    world.serve("fredgraph", lambda request: series(request.query["id"], days))
    world.serve("tavily", {"results": [STORY]})
    serve_estimates(world, symbol="AAPL")
    Google(world)


def closes(seed, days):
    return pd.Series(100 * np.cumprod(1 + np.random.default_rng(seed).normal(0, 0.005, len(days))), days).round(2)


def series(id, days):
    days = pd.date_range(days[0], days[-1], freq="MS") if id in MONTHLY else days
    return "\n".join([f"observation_date,{id}", *(f"{day:%F},{4 + day.month / 100}" for day in days)])


def statements(stock):
    filer = Filer(stock.cik, stock.name, last=(2025, 4))
    for year in range(2021, 2026):
        filer.add("dei:EntityPublicFloat", stock.closes.asof(f"{year}-06-30") * SHARES, (year, 2), (year, 4))
    for report, income in ((2017, 90), (2018, 80)):  # a restatement
        filer.add("NetIncomeLoss", income * MILLION, (2017, 1, 4), (report, 4))
    return filer.body()


def file_reports(edgar, name):
    guidance = ("#Outlook", "Our guidance for the fourth quarter of 2025 is revenue of $620 million to $650 million.")
    for year in (2023, 2024, 2025):
        edgar.file("10-K", f"{year}-12-31", annual_report(name, year), days=50)
    for quarter, ended, end in (
        ("Second", "June 30, 2025", "2025-06-30"),
        ("Third", "September 30, 2025", "2025-09-30"),
        ("Fourth", "December 31, 2025", "2025-12-31"),
    ):
        exhibit = ("EX-99.1", release(f"{quarter} Quarter 2025", ended, 640, 540, *guidance))
        edgar.file("8-K", end, "<p>See the exhibit.</p>", days=25, items="2.02", exhibits=[exhibit])
    for end in ("2025-03-31", "2025-06-30", "2025-09-30"):
        edgar.file("10-Q", end, "<p>A quarterly report.</p>", days=30)
    for end in ("2024-05-01", "2026-02-02"):
        edgar.file("4", end, form4(edgar.cik, end, trade("S", 1000, 100)), days=1)


def annual_report(name, year):
    """A 10-K with its Items, its printed statements, and its segments in inline XBRL."""
    risks = (SUPPLIERS, EXPORT_LICENCES, FOUNDER if year % 2 else HACKERS)
    segments = {"DataCenter": ("Data Center", "3,100"), "Services": ("Services", "2,200")}
    tagged = [
        row("", "2023"),
        *(row(caption, printed.fact(REVENUE, amount, member)) for member, (caption, amount) in segments.items()),
        row("Revenue", printed.fact(REVENUE, "5,300")),
        row("Net income", printed.fact("NetIncomeLoss", "700")),
        row("Operating cash flow", printed.fact("NetCashProvidedByUsedInOperatingActivities", "840")),
        row("Purchases of equipment", printed.fact("PaymentsToAcquirePropertyPlantAndEquipment", "300")),
    ]
    pages = (
        "<p><b>Item 1. Business</b></p><p>We make hinges, and at year end we had 8,400 employees.</p>",
        f"<p><b>Item 1A. Risk Factors</b></p>{risk_factors(risks)}",
        f"<p><b>Item 3. Legal Proceedings</b></p><p>We face {'two suits' if year % 4 == 1 else 'one suit'}.</p>",
        "<p><b>Item 8. Financial Statements</b></p>",
        re.sub("</?(html|body)>", "", printed.as_html(printed.ANNUAL_REPORT[1:5]).decode()),
        f"<table>{''.join(tagged)}</table>",
    )
    contexts = (printed.context(one, "2023-01-01", "2023-12-31", **{SEGMENT: f"q:{one}Member"}) for one in segments)
    report = printed.as_inline_xbrl(PAGE_BREAK.join(pages), *contexts).decode().replace("Quillon Works, Inc.", name)
    return re.sub(r"\b202[23]\b", lambda found: str(int(found[0]) - 2023 + year), report)
