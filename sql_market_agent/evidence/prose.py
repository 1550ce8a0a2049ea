"""Numbers as a report's sentences give them: $408.6B, 6.0%, 41.2x. Its tables and sources keep every digit."""

from sql_market_agent.evidence import Figure, Stated
from sql_market_agent.evidence.markup import written_mark
from sql_market_agent.evidence.units import CURRENCY_SIGNS, FRACTION, MULTIPLE, format_value, is_money
from sql_market_agent.evidence.writing import Writing


class Prose(Writing):
    def __call__(self, figure: Figure) -> str:
        return self._as(figure, figure.value)

    def change(self, figure: Figure) -> str:
        return f"{'down' if figure.value < 0 else 'up'} {self.size(figure)}"

    def size(self, figure: Figure) -> str:
        """Without its sign, for words that give the direction: "a loss of $1.40B"."""
        return self._as(figure, abs(figure.value))

    def _as(self, figure: Figure, value: float) -> str:
        mark, written = super().__call__(figure), _rounded(value, figure.unit, isinstance(figure.source, Stated))
        return mark if written == str(figure) else written_mark(figure.id, written)


def _rounded(value: float, unit: str, is_stated: bool) -> str:
    """A rate that someone chose is given as they chose it."""
    size, sign = abs(value), "-" if value < 0 else ""
    if is_money(unit) and size >= 1e9:
        scaled, scale = (size / 1e12, "T") if size >= 1e12 else (size / 1e9, "B")
        return f"{sign}{CURRENCY_SIGNS.get(unit, f'{unit} ')}{scaled:,.{2 if scaled < 10 else 1}f}{scale}"
    if unit == FRACTION and size >= 0.0001:
        is_fine = size < 0.001 or (is_stated and size != round(size, 3))
        return f"{value:,.{2 if is_fine else 1}%}"
    return f"{value:,.1f}x" if unit == MULTIPLE and size >= 5 else format_value(value, unit)
