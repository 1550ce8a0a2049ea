"""Units, and how a value in each is printed.

Values are in whole units: 99584000000, not 99,584 (millions), and 0.25, not 25 (percent).
Money has its ISO code as its unit; every other unit is lower case.
"""

FRACTION = "fraction"  # printed as a percentage
MULTIPLE = "multiple"  # printed as 12.34x
NUMBER = "number"  # no unit, or none known
COUNT = "count"
SHARES = "shares"
DAYS = "days"
YEAR = "year"  # a calendar or fiscal year, printed with no comma
POINTS = "points"  # an index's level

COEFFICIENTS = ("beta", "correlation")  # metrics with no unit, quoted to two decimals
CURRENCY_SIGNS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹", "KRW": "₩"}


def is_money(unit: str) -> bool:
    return len(unit) == 3 and unit.isupper()


def price_unit(kind: str | None, currency: str | None) -> str:
    """The unit of a security's price. An exchange rate is a plain number, which keeps its four decimals."""
    return {"INDEX": POINTS, "CURRENCY": NUMBER}.get(kind or "", currency or NUMBER)


def format_value(value: float, unit: str, in_millions: bool = False) -> str:
    """`in_millions` gives a large amount in whole millions, whatever its size, to match those beside it."""
    size = abs(value)
    if is_money(unit):
        text = CURRENCY_SIGNS.get(unit, f"{unit} ") + _amount(size, in_millions)
    elif unit == FRACTION:
        text = _decimals(size * 100) + "%"
    elif unit == MULTIPLE:
        text = _decimals(size) + "x"
    elif unit == SHARES:
        text = _amount(size, in_millions) if size >= 1e6 else f"{size:,.0f}"
    elif unit == DAYS:
        text = f"{size:,.1f} days"
    elif unit == YEAR:
        text = f"{size:.0f}"
    elif unit == POINTS:
        text = _decimals(size)
    else:
        text = _number(size)
    return f"-{text}" if value < 0 else text


def _amount(size: float, in_millions: bool) -> str:
    """Large amounts in millions, as statements print them."""
    if size >= 1e12 and not in_millions:
        return f"{size / 1e9:,.1f}B"
    if size >= (1e7 if in_millions else 1e9):
        return f"{size / 1e6:,.0f}M"
    if size >= 1e6:
        return f"{size / 1e6:,.1f}M"
    return f"{size:,.0f}" if size >= 1000 and size == round(size) else _decimals(size)


def _decimals(size: float) -> str:
    """Two decimals, or three significant digits where two decimals would hide the value."""
    return f"{size:.3g}" if 0 < size < 0.1 and size != round(size, 2) else f"{size:,.2f}"


def _number(size: float) -> str:
    if size >= 1e15 or 0 < size < 0.01:  # a float holds 15 digits
        return f"{size:.{15 if size > 1 else 4}g}"
    return f"{size:,.{2 if size >= 1000 else 4}f}".rstrip("0").rstrip(".")
