"""What a row of holdings is: cash, a bond, an option, or a security that may have a price."""

import re

from sql_market_agent.documents.currencies import currency_code, named_currency
from sql_market_agent.finance.holdings import Kind

_TICKER = re.compile(r"[A-Z]{1,6}(?:[-./ ][A-Z]{1,3}){0,2}|[A-Z0-9&-]{1,12}\.[A-Z]{1,3}|\d{4,6}|[A-Z][A-Z0-9]{1,4}")
ISIN = re.compile(r"[A-Z]{2}[A-Z0-9]{9}\d")
_US_LISTING = re.compile(r"^(?:NASDAQ|NYSE|NYSEARCA|AMEX|BATS):|^\$| US(?: EQUITY)?$|\.US$|:(?:XNAS|XNYS|ARCX)$|\*+$")
_SHARE_CLASS = re.compile(r"^(BRK|BF)([AB])$")  # as Fidelity writes them
_OPTION_SYMBOL = re.compile(r"-?[A-Z.]{1,6} *\d{6}[CP][\d.]+|[A-Z.]{1,6} \S*\d\S* \$?[\d.]+ (?:[CP]|CALL|PUT)")
_OPTION_NAME = re.compile(r"^(?:CALL|PUT)\b.*\d|\d (?:CALL|PUT)$")
_MONEY_FUND = re.compile(r"[A-Z]{3}XX|F?CASH|CORE")
_CASH = re.compile(
    r"\b(?:CASH|MONEY MARKET|DEPOSIT|SWEEP|PENDING ACTIVITY|CORE ACCOUNT|BARGELD|LIQUIDITÄT|LIQUIDITÉS)\b"
)
_BOND = re.compile(r"\b(?:BONDS?|FIXED INCOME|TREAS\w*|T-?BILLS?|GILTS?|CDS?|NOTES?|CPN|DUE|ANLEIHEN?)\b|\d ?%")
_COUPON = re.compile(r"\d ?%|\b(?:CPN|DUE)\b")
_COINS = ("BTC", "ETH", "XRP")  # which are also the tickers of funds
_ALSO_COMPANIES = ("NOK", "SAR")  # currencies' codes that are the tickers of Nokia and Saratoga
_FUND = re.compile(r"\b(?:ETFS?|FUNDS?|UCITS)\b")


def classify(symbol: str, isin: str, name: str, category: str, priced_at_one: bool) -> tuple[Kind, str | None]:
    """Its kind, and the ticker, ISIN or name by which to look for its price.

    A ticker beats a category, since a bond fund is filed under fixed income. CASH and USD are tickers too, but not
    at a price of 1, or with none.
    """
    ticker, words, category = _US_LISTING.sub("", symbol.upper()), name.upper(), category.upper()
    ticker = _SHARE_CLASS.sub(r"\1-\2", ticker)
    is_ticker = bool(_TICKER.fullmatch(ticker))
    if re.search(r"\bOPT(?:IONS?)?\b", category) or _OPTION_SYMBOL.fullmatch(ticker) or _OPTION_NAME.search(words):
        return "option", None
    if _is_cash(ticker, name, category, priced_at_one):
        return "cash", None
    if re.search(r"\b(?:FUT|FUTURES?|WARRANTS?|CFDS?|FOREX)\b", category):
        return "other", None
    is_fund = _FUND.search(f"{ticker} {words} {category}")
    if is_ticker and ("CRYPTO" in category or ticker in _COINS) and "-" not in ticker and not is_fund:
        return "security", f"{ticker}-USD"
    if _COUPON.search(words) and _BOND.search(category) and not is_fund:  # listed under its issuer's ticker
        return "bond", None
    if is_ticker:
        return "security", symbol if symbol.istitle() and len(symbol) > 3 else ticker  # Apple is a name
    if _BOND.search(f"{ticker} {words} {category}") and not is_fund:
        return "bond", None
    if code := next((code for code in (ticker, isin.upper()) if ISIN.fullmatch(code)), None):
        return "security", code
    words_only = symbol if not re.search(r"\d", symbol) else ""
    return ("security", words_only or name) if words_only or (name and not symbol) else ("other", None)


def _is_cash(ticker: str, name: str, category: str, priced_at_one: bool) -> bool:
    is_called_cash = bool(_CASH.search(name.upper()))
    if ticker in _ALSO_COMPANIES:
        return is_called_cash or bool(_CASH.search(category)) or named_currency(name.lower()) == ticker
    if _MONEY_FUND.fullmatch(ticker) or (len(ticker) == 3 and currency_code(ticker)) or ticker.startswith("CASH-"):
        return priced_at_one or is_called_cash
    return priced_at_one and not _TICKER.fullmatch(ticker) and bool(_CASH.search(f"{ticker} {name.upper()} {category}"))
