"""A company's statements, from any source: reported values in, figures for any metric and fiscal period out.

statements = Statements(reported, "Acme Inc.", "ACME")
[period] = parse_periods("FY2023", today).select(statements.calendar)
statements.figure(read_metric("capex / revenue"), period)
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from copy import copy
from dataclasses import replace
from datetime import date
from functools import cache, cached_property

from sql_market_agent.errors import NoDataError
from sql_market_agent.evidence import Figure
from sql_market_agent.evidence.units import is_money
from sql_market_agent.finance.arithmetic import derive
from sql_market_agent.finance.catalogue import Metric, catalogue
from sql_market_agent.finance.evaluation import Evaluation, earlier_basis
from sql_market_agent.finance.fiscal import DAY, YEAR_DAYS, FiscalCalendar, FiscalPeriod, Span
from sql_market_agent.finance.line_item import LineItem, Version
from sql_market_agent.finance.reported import Reported
from sql_market_agent.finance.splits import Split, report_key, splits_in_reports, with_traded_splits
from sql_market_agent.finance.value import Value

# Nearly every report has these, and only for its real periods.
CALENDAR_ITEMS = ("revenue", "net_income", "consolidated_net_income", "operating_income", "operating_cash_flow")
Quote = Callable[[str, FiscalPeriod], Figure]  # gives "price" or "market_cap"
TradedSplits = Callable[[], Mapping[date, float]]


def _no_quote(name: str, period: FiscalPeriod) -> Figure:
    raise NoDataError("it needs a share price, which statements don't have. Ask financials for it")


class Statements:
    def __init__(
        self, reported: Iterable[Reported], name: str, symbol: str | None = None, *, year_end: date | None = None
    ) -> None:
        """`year_end` is any fiscal year end, for a source that shows only quarters."""
        self.name, self.symbol, self.first_reported = name, symbol, False
        self.quote: Quote = _no_quote
        self._traded_splits: TradedSplits = dict
        self._reported_splits = cache(self._find_splits)
        self._items: dict[tuple[str, tuple[Split, ...]], LineItem] = {}
        facts = list(reported)
        self.last_filed = max((fact.source.filed or date.min for fact in facts), default=date.min)
        self.currency = _main_currency(facts, self.last_filed)
        self.by_tag: dict[str, list[Reported]] = defaultdict(list)
        for fact in facts:
            if fact.unit in (self.currency, f"{self.currency}/shares", "shares") or fact.tag.startswith("dei:"):
                self.by_tag[fact.tag].append(fact)
        self.is_bank = False  # its own tags are read as any company's
        self.is_bank = self._looks_like_a_bank()
        self.calendar = self._calendar(year_end)

    def for_question(self, first_reported: bool, traded_splits: TradedSplits) -> "Statements":
        """A copy that shares what has been worked out. `traded_splits` is asked only when a per-share value is."""
        own = copy(self)
        own.first_reported, own._traded_splits = first_reported, traded_splits
        return own

    def with_values(self, more: Iterable[Reported]) -> "Statements":
        own = (fact for facts in self.by_tag.values() for fact in facts)
        return Statements([*own, *more], self.name, self.symbol).for_question(self.first_reported, self._traded_splits)

    @property
    def company(self) -> str:
        return self.symbol or self.name

    def figure(self, metric: Metric, period: FiscalPeriod) -> Figure:
        """Raises NoDataError with the reason, as a clause: "capex is not reported for FY2016"."""
        return self.as_figure(self.value(metric, period))

    def value(self, metric: Metric, period: FiscalPeriod, until: date = date.max) -> Value:
        """From the latest reports filed by `until`, or from earlier ones if only they are all on one basis."""
        value = latest = Evaluation(self, until).value(metric, period)
        with suppress(NoDataError):
            while restated := self._restated_within(value):
                value = Evaluation(self, min(restated) - DAY).value(metric, period)
            return value if value.number == latest.number else replace(value, note=earlier_basis(metric, period))
        note = f"{metric.label} for {period.label} spans a restatement: no report gives all its periods on one basis."
        return replace(latest, note=note)

    def as_figure(self, value: Value) -> Figure:
        metric, period, origin = value.metric, value.period, value.origin
        if isinstance(origin, Figure):
            return origin
        # A balance has no trailing twelve months: it is named for the quarter that ends them.
        named = f"Q{period.quarter} FY{period.year}" if period.kind == "ttm" and value.is_at_a_day else period.label
        end = next((part.origin.end for part in value.lineage() if isinstance(part.origin, Figure)), period.end)
        priced = f" on {end}" if metric.kind == "market" and metric.unit != "money" else ""
        fields = {
            "label": f"{self.company} {metric.label}{priced}, {named}",
            "unit": self.unit(value),
            "company": self.company,
            "company_name": self.name,
            "metric": metric.name,
            "period": named,
            "end": end,
        }
        if isinstance(origin, str):
            return derive(origin, {name: self.as_figure(part) for name, part in value.inputs.items()}, **fields)
        fact = origin.reported
        dated = {"tag": fact.tag if ":" in fact.tag else None, "start": fact.start, "end": fact.end}
        source = fact.source if fact.source.end else fact.source.model_copy(update=dated)
        figure = Figure(value=fact.value * origin.sign + 0.0, source=source, **fields)
        if origin.split == 1:
            return figure
        filed = figure.model_copy(update={"label": f"{figure.label}, before later splits"})
        return derive(
            f"as_filed {'*' if metric.unit == 'shares' else '/'} {origin.split:.12g}", {"as_filed": filed}, **fields
        )

    def unit(self, value: Value) -> str:
        if isinstance(value.origin, Figure):
            return value.origin.unit
        return self.currency if value.metric.unit in ("money", "per_share") else value.metric.unit

    def item(self, metric: Metric) -> LineItem:
        splits = self.splits if metric.unit in ("per_share", "shares") else []
        if (key := (metric.name, tuple(splits))) not in self._items:
            tagged = self._tagged(metric.name)
            if (metric.kind, metric.unit) == ("average", "shares"):
                tagged = self._fitting_eps(tagged)
            self._items[key] = LineItem(metric, tagged, self.calendar, splits)
        return self._items[key]

    def tag_item(self, metric: Metric, tag: str) -> LineItem:
        """One tag's values alone, read as that metric's."""
        if (key := (f"tag {tag}", ())) not in self._items:
            self._items[key] = LineItem(metric, [(0, 1, fact) for fact in self.by_tag[tag]], self.calendar, [])
        return self._items[key]

    def _fitting_eps(self, tagged: list[tuple[int, int, Reported]]) -> list[tuple[int, int, Reported]]:
        """Without share counts that were tagged in thousands or millions, as the same report's income and EPS show."""
        eps, income = (
            {report_key(fact): fact.value for fact in self._facts(name)} for name in ("eps_diluted", "net_income")
        )

        def is_slip(fact: Reported) -> bool:
            earned = abs(eps.get(report_key(fact), 0) * fact.value)
            return bool(earned) and abs(income.get(report_key(fact), 0)) > 500 * earned

        return [entry for entry in tagged if not is_slip(entry[2])]

    @cached_property
    def splits(self) -> list[Split]:
        if self.last_filed == date.min:  # with no filing dates, all values are on one basis
            return []
        return with_traded_splits(self._reported_splits(), self._traded_splits(), self.last_filed)

    def _find_splits(self) -> list[Split]:
        return splits_in_reports(*map(self._facts, ("eps_basic", "eps_diluted", "shares_basic", "net_income")))

    def _restated_within(self, value: Value) -> list[date]:
        """The days on which an item was restated between the reports that `value` compares it across."""
        filed = defaultdict(set)
        parts = [value]
        while parts:
            part = parts.pop()
            terms = part.inputs.values() if part.is_sum_of_periods else [part]
            if days := [term.origin.filed for term in terms if isinstance(term.origin, Version)]:
                filed[part.metric.name].add(max(days))
            else:
                parts += part.inputs.values()
        restated = []
        for name, filings in filed.items():
            if len(filings) > 1 and not self.first_reported:
                restatements = self.item(catalogue()[name]).restatements()
                restated += [day for day in restatements if min(filings) < day <= max(filings)]
        return restated

    def _tagged(self, name: str) -> list[tuple[int, int, Reported]]:
        """An item's values, each with the rank and sign of its tag."""
        metric = catalogue()[name]
        tags = [*metric.tags(self.is_bank), (name, 1)]
        parts = [
            {(fact.start, fact.end, fact.source.filed): fact for fact in self._facts(part)} for part in metric.parts
        ]
        lone = [fact for part in parts for key, fact in part.items() if sum(key in other for other in parts) == 1]
        tagged = [(rank, sign, fact) for rank, (tag, sign) in enumerate(tags) for fact in self.by_tag.get(tag, ())]
        return tagged + [(len(tags), 1, fact) for fact in lone]

    def _facts(self, *names: str) -> list[Reported]:
        return [fact for name in names for _, _, fact in self._tagged(name)]

    def _looks_like_a_bank(self) -> bool:
        """It takes deposits or reports a bank's income lines, and has no current assets."""

        def newest(facts: list[Reported]) -> date:
            return max((fact.end for fact in facts), default=date.min)

        marks = self._facts("deposits", "noninterest_income", "noninterest_expense")
        return bool(marks) and newest(marks + self._facts("loans")) > newest(self._facts("current_assets"))

    def _calendar(self, year_end: date | None) -> FiscalCalendar:
        facts = self._facts(*CALENDAR_ITEMS) or [fact for facts in self.by_tag.values() for fact in facts]
        spans: Counter[Span] = Counter()
        trailing = []
        for fact in facts:
            if fact.start:
                span = (fact.start - DAY, fact.end)
                # Twelve months in a quarterly report are trailing ones.
                if (fact.end - span[0]).days in YEAR_DAYS and (fact.source.form or "").startswith("10-Q"):
                    trailing.append(span)
                else:
                    spans[span] += 1
        names = {fact.end: fact.fiscal_year for fact in facts if fact.fiscal_year}
        return FiscalCalendar(spans, names, year_end, trailing)


def _main_currency(facts: list[Reported], last_filed: date) -> str:
    """That of most of the newest report. Others are convenience translations, or from before a change of currency."""
    newest = Counter(fact.unit for fact in facts if fact.source.filed == last_filed)
    for units in (newest, Counter(fact.unit[:3] for fact in facts)):
        if currency := next((unit for unit, _ in units.most_common() if is_money(unit)), None):
            return currency
    return "number"
