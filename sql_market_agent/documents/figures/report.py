"""One document's numbers as statements, from its inline XBRL where it has any and from its tables otherwise."""

import re
from collections import Counter
from datetime import date, timedelta
from functools import cached_property, lru_cache

from dateutil.relativedelta import relativedelta

from sql_market_agent.documents.document import Document
from sql_market_agent.documents.figures.classes import of_traded_class
from sql_market_agent.documents.figures.dates import read_heading
from sql_market_agent.documents.figures.inline import Inline, read_inline
from sql_market_agent.documents.figures.segments import Segment, read_segments
from sql_market_agent.documents.figures.statements import read_statements
from sql_market_agent.documents.figures.tagged import TaggedValues
from sql_market_agent.errors import NoDataError
from sql_market_agent.finance.catalogue import catalogue, known_tags
from sql_market_agent.finance.fiscal import YEAR_DAYS
from sql_market_agent.finance.names import written_name
from sql_market_agent.finance.reported import Reported
from sql_market_agent.finance.securities import SECURITIES
from sql_market_agent.finance.statements import Statements

MAIN_ITEMS = ("net_income", "consolidated_net_income", "total_assets", "operating_cash_flow")
# Whole items that no formula adds to a tagged one, so that nothing can be counted twice.
BY_CAPTION = (
    "revenue cost_of_revenue research_and_development sga operating_income pretax_income receivables inventory ppe "
    "payables short_term_investments depreciation_and_amortization stock_compensation capex acquisitions buybacks "
    "dividends_paid"
).split()
SIGN_CHECKED = ("operating_cash_flow", "investing_cash_flow", "financing_cash_flow", "operating_income", "net_income")
FRONT = 4000  # characters

_COMPANY = re.compile(
    r"^(?i:.*(?:sheets?|income|operations|flows) )? *((?:[A-Z0-9&][\w&.,'’-]* ){1,6}?"
    r"(?i:inc|incorporated|corp|corporation|company|co|plc|ltd|limited|international)\b(?i:,? inc)?\.?)"
    r"(?i: and (?:consolidated )?subsidiar.*)? *$",
    re.MULTILINE,
)


class NoStatementsError(NoDataError):
    """The document holds no financial statements. They may be in an exhibit."""


class Report:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.tagged = TaggedValues(document, read_inline(document.tree))
        reading = read_statements(document)
        tagged = self.tagged.whole_company()
        main = {tag for item in MAIN_ITEMS for tag, _ in catalogue()[item].tags()}
        self.is_tagged = any(value.tag in main for value in tagged)
        self.values = reading.values
        if self.is_tagged:
            self.values = [*_signed_as_printed(tagged, reading.values), *_untagged(reading.values, self.tagged.inline)]
            self.values += self.class_values(document.company)
        self.doubts = [] if self.is_tagged else list(dict.fromkeys(reading.doubts))
        self._statement_pages = [statement.rows[0].page for statement in reading.statements]
        self._front = document.front(pages=2)

    def class_values(self, symbol: str | None) -> list[Reported]:
        """A company with nothing that dilutes gives one EPS, which it tags as basic."""
        values = self.tagged.reported(of_traded_class(self.tagged.inline, symbol))
        if any("Diluted" in value.tag for value in values):
            return values
        return values + [value._replace(tag="eps_diluted") for value in values if value.unit.endswith("/shares")]

    @cached_property
    def name(self) -> str:
        """A document that doesn't give it in its data names the company over its statements."""
        pages = [self.document.pages[page - 1] for page in self._statement_pages] + list(self.document.pages[:1])
        printed = (match[1] for page in pages if (match := _COMPANY.search(page.text[:FRONT])))
        own = self.document.company_name or self.tagged.inline.company_name or next(printed, None)
        return written_name(own) if own else self.document.title

    @cached_property
    def segments(self) -> list[Segment]:
        return read_segments(self.tagged)

    @property
    def is_quarterly(self) -> bool:
        form = self.document.form or self.tagged.inline.form
        return form.startswith("10-Q") if form else bool(re.search(r"(?i)form 10-q", self._front[:1000]))

    def no_statements(self) -> NoStatementsError:
        cause = " ".join(self.doubts) or f"{self.document.title} holds no financial statements that I can find."
        return NoStatementsError(f"{cause} They may be in an exhibit: open that, or search this document with a query.")

    def statements(self, values: list[Reported], part: str = "", trailing: bool = True) -> Statements:
        """For the company or a `part` of it. A quarterly report's `trailing` twelve months can be left out."""
        if self.is_quarterly:
            values = [_in_quarterly_report(value) for value in values if trailing or not _is_year(value)]
        names = self._fiscal_years
        values = [value._replace(fiscal_year=value.fiscal_year or names.get(value.end)) for value in values]
        symbol = self.document.company
        if part:
            return Statements(values, f"{symbol or self.name} {part}", year_end=self._year_end)
        return Statements(values, self.name, symbol, year_end=self._year_end)

    @cached_property
    def _latest(self) -> date:
        return max((value.end for value in self.values if value.start), default=date.min)

    @cached_property
    def _year_end(self) -> date | None:
        """For a first quarter, or a release with no year to date. A 10-Q's other balance sheet is the year end's."""
        quarter = read_heading(self._front[:600]).quarter
        if quarter and not self.is_quarterly and self._latest > date.min:
            return self._latest - relativedelta(months=3 * quarter)
        assets = {"total_assets", *(tag for tag, _ in catalogue()["total_assets"].tags())}
        days = [value.end for value in self.values if value.tag in assets]
        return min((day for day in days if 0 < (self._latest - day).days < YEAR_DAYS[0]), default=None)

    @cached_property
    def _fiscal_years(self) -> dict[date, int]:
        """A year that ends in the winter may be named for the year before. If so, the text compares it with the one
        before that, more often than it speaks of the next."""
        if named := {value.end: value.fiscal_year for value in self.values if value.fiscal_year}:
            return named
        if self._latest == date.min:
            return {}
        year = Statements(self.values, "", year_end=self._year_end).calendar.to_date(self._latest)
        if not year or (year.start + timedelta(days=350)).month > 3:
            return {}
        text = self.document.text.lower()
        mentions = Counter(map(int, re.findall(r"(?:fiscal(?:\syear)?|quarter(?:\sof)?|fy)\s?(\d{4})", text)))
        is_earlier = (mentions[year.year - 2], mentions[year.year - 1]) > (mentions[year.year], 0)
        return {self._latest: year.year - is_earlier}


@lru_cache(maxsize=4)
def read_report(document: Document) -> Report:
    return Report(document)


def _signed_as_printed(tagged: list[Reported], printed: list[Reported]) -> list[Reported]:
    """Filers now and then tag a negative total as positive. The printed one has been seen to add up."""
    negative = {
        (tag, value.start, value.end, -value.value)
        for value in printed
        if value.tag in SIGN_CHECKED and value.value < 0
        for tag, _ in catalogue()[value.tag].tags()
    }
    return [value._replace(value=-value.value) if value[:4] in negative else value for value in tagged]


def _untagged(printed: list[Reported], inline: Inline) -> list[Reported]:
    """The items that a company tags in its own way, which only their captions can tell."""
    facts = [fact for fact in inline.facts if not fact.context.members]
    tags = {fact.tag for fact in facts}
    missing = {name for name in BY_CAPTION if not any(tag in tags for tag, _ in catalogue()[name].tags())}
    unknown = {(fact.context.end, abs(fact.value)) for fact in facts if fact.tag not in known_tags()}
    # A conglomerate tags its securities for the business that holds them.
    held = {(fact.context.end, fact.value) for fact in inline.facts if fact.tag not in known_tags()}
    return [
        value
        for value in printed
        if value.tag in missing and (value.end, abs(value.value)) in (held if value.tag == SECURITIES else unknown)
    ]


def _is_year(value: Reported) -> bool:
    return bool(value.start and (value.end - value.start).days in YEAR_DAYS)


def _in_quarterly_report(value: Reported) -> Reported:
    """The form tells trailing twelve months from a fiscal year."""
    return value if value.source.form else value._replace(source=value.source.model_copy(update={"form": "10-Q"}))
