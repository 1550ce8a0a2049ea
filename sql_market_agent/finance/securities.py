"""Securities among current assets that their tags don't show to be so, and the signs that some are still missing."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, combinations

from sql_market_agent.finance.catalogue import catalogue
from sql_market_agent.finance.fiscal import FiscalCalendar, FiscalPeriod
from sql_market_agent.finance.line_item import Version
from sql_market_agent.finance.value import Value

SECURITIES, TOTAL = "short_term_investments", "cash_and_investments"
PRINTED = "further_securities"
ROUNDING = 5e-5  # of current assets
MOST_LINES = 3  # with more to choose from, some would add up by chance
MATERIAL = 0.05  # of cash and investments, and of current assets
ALIKE = 0.1
SHORT = "Cash and investments are incomplete"
MAYBE_SHORT = "Cash and investments may be incomplete"


@dataclass(frozen=True)
class CurrentAssets:
    """One balance sheet's."""

    period: FiscalPeriod
    calendar: FiscalCalendar
    line: Callable[[str, FiscalPeriod], Value | None]  # an item as its usual tags give it
    tagged: Callable[[str, FiscalPeriod], Value | None]  # one tag's value

    @cached_property
    def further(self) -> list[Value]:
        """The securities to add to those under the usual tags."""
        for lines in _choices(self._fitting):
            if self._adds_up(lines):
                return list(lines)
        if printed := [value for value in self._fitting if _tag(value) == PRINTED]:
            return printed
        if self._number(SECURITIES) or self._total:
            return []
        current = [value for value in self._fitting if "Current" in _tag(value)]
        if current and _sum(current) <= self._rest:
            return current
        return [value for value in self._fitting if self._has_stood_for_them(_tag(value))][:1]

    @cached_property
    def doubt(self) -> str:
        """Why cash and investments can't be taken as whole, if they can't."""
        least, name = MATERIAL * self._counted, self.period.label
        if self.further or self._total or not self._counted:
            return ""
        whole, has_line = self._number("current_assets"), bool(self.line(SECURITIES, self.period))
        unexplained = self._rest - _sum(self._sundry)
        if whole and unexplained <= max(least, MATERIAL * whole):
            return ""
        earlier = None if has_line else self.calendar.earlier(self.period, 1)
        if earlier and self._held(earlier) > least:
            return f"{SHORT} for {name}: the short-term investments of a year earlier have no line that can be read."
        has_others = any(value.number > least for value in (self._fitting if whole else self._loose))
        if has_others and not whole and not has_line:
            return f"{SHORT} for {name}: the company holds securities, but doesn't say which are short-term."
        if whole and (has_others or (not has_line and _is_xbrl(self.line("current_assets", self.period)))):
            return (
                f"{MAYBE_SHORT} for {name}: some current assets are on lines that can't be read, and may be securities."
            )
        return ""

    def _held(self, period: FiscalPeriod) -> float:
        then = CurrentAssets(period, self.calendar, self.line, self.tagged)
        return then._number(SECURITIES) + _sum(then.further)

    def _number(self, name: str) -> float:
        return value.number if (value := self.line(name, self.period)) else 0

    @cached_property
    def _total(self) -> float:
        """As the company gives it."""
        return self._number(TOTAL)

    @cached_property
    def _counted(self) -> float:
        return self._total or self._number("cash") + self._number(SECURITIES)

    @cached_property
    def _rest(self) -> float:
        """What the usual lines leave of current assets."""
        # Of two tags for the other current assets, the smaller may be from a note that splits up the larger.
        others = (self.tagged(tag, self.period) for tag, _ in catalogue()["other_current_assets"].tags())
        other = max([self._number("other_current_assets"), *(value.number for value in others if value)])
        usual = self._counted + self._number("receivables") + self._number("inventory") + other
        return self._number("current_assets") - usual

    def _distinct(self, tags: Sequence[str], *counted: str) -> list[Value]:
        """One amount is often under two tags."""
        values = {value.number: value for tag in reversed(tags) if (value := self.tagged(tag, self.period))}
        known = set(map(self._number, counted)) if values else set()
        return [value for number, value in values.items() if number > 0 and number not in known]

    @cached_property
    def _sundry(self) -> list[Value]:
        return self._distinct(catalogue()["current_assets"].loose_tags, "receivables", "other_current_assets")

    @cached_property
    def _loose(self) -> list[Value]:
        metric = catalogue()[SECURITIES]
        usual = [f"us-gaap:{tag}" for tag in metric.us_gaap]
        return self._distinct([*usual, *metric.loose_tags, PRINTED], SECURITIES)

    @cached_property
    def _fitting(self) -> list[Value]:
        """Those that there is room for, unless current assets add up without any."""
        fitting = [value for value in self._loose if value.number <= self._rest * (1 + ROUNDING)]
        return [] if not fitting or self._adds_up(()) else fitting

    def _adds_up(self, lines: Sequence[Value]) -> bool:
        left, slack = self._rest - _sum(lines), ROUNDING * self._number("current_assets")
        return any(abs(left - _sum(others)) <= slack for others in [(), *_choices(self._sundry)])

    def _has_stood_for_them(self, tag: str) -> bool:
        """Whether it was about the same as short-term investments in every earlier year that has both."""
        years = (year for year in self.calendar.years if year.end < self.period.end)
        pairs = ((self.tagged(tag, year), self.line(SECURITIES, year)) for year in years)
        gaps = [abs(one.number / other.number - 1) for one, other in pairs if one and other and other.number]
        return bool(gaps) and max(gaps) < ALIKE


def _choices(values: Sequence[Value]) -> Iterator[tuple[Value, ...]]:
    return chain.from_iterable(combinations(values, count) for count in range(1, MOST_LINES + 1))


def _sum(values: Sequence[Value]) -> float:
    return sum(value.number for value in values)


def _tag(value: Value) -> str:
    return value.origin.reported.tag if isinstance(value.origin, Version) else ""


def _is_xbrl(value: Value | None) -> bool:
    """A printed statement has many lines that aren't read, and its securities are known by their caption."""
    return bool(value and _tag(value).startswith(("us-gaap:", "ifrs-full:")))
