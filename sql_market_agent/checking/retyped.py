"""The figure that a model retyped into a tool's arguments, perhaps rounded, in millions, or as 1 + a rate."""

from collections.abc import Iterator
from decimal import Decimal

from sql_market_agent.checking.gathering import ROWS_IN
from sql_market_agent.checking.held import Held
from sql_market_agent.checking.literals import MOST_TERMS
from sql_market_agent.checking.support import DISTINCTIVE_DIGITS, Support
from sql_market_agent.evidence import Figure
from sql_market_agent.evidence.units import COUNT, FRACTION, NUMBER
from sql_market_agent.finance.amounts import Amount
from sql_market_agent.finance.arithmetic import derive

_SCALINGS = {0: "{}", -2: "{} * 100", 3: "{} / 1000", 6: "{} / 1000000", 9: "{} / 1000000000", 12: "{} / 1000000000000"}


def retyped(amount: Amount, support: Support) -> Figure | None:
    """A figure of exactly that value: the real one, or a formula that takes the real one to it."""
    places = -int(amount.value.as_tuple().exponent)
    is_distinctive = len(amount.value.normalize().as_tuple().digits) >= DISTINCTIVE_DIGITS
    is_distinctive |= amount.unit != NUMBER and len(amount.value.as_tuple().digits) >= 2
    rounded = None
    for held, expression in _candidates(amount, support):
        figure, inputs = held.figure, {"given": held.figure}
        fields = {"label": f"{figure.label}, as typed", "unit": amount.unit}
        if (figure.value < 0) != (amount.value < 0) and "1 " not in expression:
            expression = f"-({expression})"  # the model writes the minus sign as an operator
        exact = derive(expression, inputs, **fields)
        if exact.value == float(amount.value):
            if expression == "given":
                return figure
            if is_distinctive or figure.source.kind == "stated":
                return exact
        if is_distinctive and not rounded:
            close = derive(f"round({expression}, {places})", inputs, **fields)
            rounded = close if close.value == float(amount.value) else None
    return rounded


def _candidates(amount: Amount, support: Support) -> Iterator[tuple[Held, str]]:
    size = abs(amount.value)
    if not Decimal("1e-30") < size < Decimal("1e30"):
        return
    slack = min(amount.slack, float(size) / 20)
    for power, scaling in _SCALINGS.items():
        for held in _near(support, float(size), slack, power):
            unit = held.figure.unit
            fits = amount.unit in (unit, NUMBER) or (unit == NUMBER and amount.unit != FRACTION)
            if fits and (
                not power or (unit != COUNT and (power < 0) == (unit == FRACTION) and amount.unit != FRACTION)
            ):
                yield held, scaling.format("given")
    # A cell of a filing's table, which is in millions, typed in whole units.
    for power in (3, 6, 9):
        near = _near(support, float(size), slack, -power)
        yield from ((held, f"given * {10**power}") for held in near if power in held.powers and held.is_loose)
    if amount.unit == NUMBER and size < 3:
        for held in _near(support, float(abs(size - 1)), slack, 0):
            if held.figure.unit == FRACTION:
                yield held, "1 + given" if (size > 1) == (held.figure.value > 0) else "1 - given"


def _near(support: Support, size: float, slack: float, power: int) -> Iterator[Held]:
    near = support.sized((size - slack) * 10.0**power, (size + slack) * 10.0**power)
    return (held for held in near if not held.is_hidden and not _is_few_rows(held.figure))


def _is_few_rows(figure: Figure) -> bool:
    """That some table has 4 rows is no source for multiplying by 4."""
    return figure.label.startswith(ROWS_IN) and figure.value <= MOST_TERMS
