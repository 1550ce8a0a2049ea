"""The catalogue's items from the printed statements, for a document that has no XBRL."""

import re
from dataclasses import dataclass, field
from decimal import Decimal

from sql_market_agent.documents.citing import cite
from sql_market_agent.documents.currencies import document_currency
from sql_market_agent.documents.document import Document
from sql_market_agent.documents.figures.captions import Captions, Rule
from sql_market_agent.documents.figures.columns import Calendar
from sql_market_agent.documents.figures.grid import Row
from sql_market_agent.documents.figures.locating import statement_pages
from sql_market_agent.documents.figures.notes import payables_in_note
from sql_market_agent.documents.figures.printed import Printed, is_in_minor_units, printed_statements
from sql_market_agent.documents.figures.scales import PARAGRAPH, read_scales
from sql_market_agent.evidence.units import SHARES
from sql_market_agent.finance.catalogue import STATEMENT_NAMES, catalogue
from sql_market_agent.finance.reported import Reported

_NEGATIVE = re.compile(r"(?i)\b(?:loss|used (?:in|for|by)|deficit|decrease)\b")
_POSITIVE = re.compile(
    r"(?i)income(?! tax)|profit|earnings|provided|generated|\bfrom (?!\w* ?operations)|increase|equity"
)

Values = dict[str, tuple[Row, Decimal]]  # one column's, by item, as printed but for the sign


@dataclass
class Reading:
    values: list[Reported] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # why values were left out
    statements: list[Printed] = field(default_factory=list)


def read_statements(document: Document) -> Reading:
    calendar, reading = Calendar(document), Reading()
    located = statement_pages(document)
    if located and (absent := [names[0] for kind, names in STATEMENT_NAMES.items() if kind not in located]):
        reading.doubts.append(f"No {' or '.join(absent)} was found in {document.title}.")
    for kind, pages in located.items():
        found = printed_statements(document, kind, pages, calendar)
        reading.statements += found
        if not found:
            reason = f"The columns of the {STATEMENT_NAMES[kind][0]} on page {pages[0]} can't be read with certainty."
            reading.doubts.append(reason)
    named = [statement.currency for statement in reading.statements if statement.currency]
    currency = named[0] if named else document_currency(document)
    for statement in reading.statements:
        _read(document, statement, statement.currency or currency, reading)
    return reading


def _read(document: Document, statement: Printed, currency: str | None, reading: Reading) -> None:
    name = f"{STATEMENT_NAMES[statement.kind][0]} on page {statement.rows[0].page}"
    if not currency or not (scale := _money_scale(document, statement, reading.statements)):
        reading.doubts.append(f"The {name} doesn't state its scale and currency clearly.")
        return
    if not statement.totals.found:
        reading.doubts.append(f"The {name} doesn't add up as it was read.")
        return
    items = Captions(statement.kind, statement.rows, statement.measures, statement.totals).items()
    from_note = None if "payables" in items else payables_in_note(document, statement)
    units = {"money": currency, "per_share": f"{currency}/shares", "shares": SHARES}
    for column, dates in enumerate(statement.dates):
        values = _column(statement, items, column)
        if from_note and (cell := from_note.cells[column]):
            values["payables"] = from_note, abs(cell.value)
        if unsure := _unsure(statement, items, values, column):
            reading.doubts.append(f"In the {name}, the rows for {dates.end} don't add up as they were read.")
        for item, (row, value) in values.items():
            if item not in unsure and (times := _scale(statement, item, values, scale)):
                source = cite(document, page=row.page, row=row.caption, column=statement.headings[column], scale=times)
                amount, unit = float(value * Decimal(repr(times))), units[catalogue()[item].unit]
                reading.values.append(Reported(item, dates.start, dates.end, amount, unit, source, dates.fiscal_year))


def _column(statement: Printed, items: dict[str, tuple[int, Rule]], column: int) -> Values:
    values = {}
    for item, (at, rule) in items.items():
        row = statement.rows[at]
        if (cell := row.cells[column]) and (sign := _sign(statement, at, rule)):
            values[item] = row, abs(cell.value) if rule.sign == "size" else sign * cell.value + 0
    return values


def _sign(statement: Printed, at: int, rule: Rule) -> int | None:
    if rule.sign in ("printed", "size"):
        return _printed_sign(statement.rows[at])
    path = statement.totals.path(at)
    # The last total decides, since a cost adds to "total costs" and is taken from profit.
    profits = [total for total in path if not re.match(r"(?i)total(?!.*activities)", statement.rows[total].caption)]
    if not profits:
        return None
    effect = path[profits[-1]] * _printed_sign(statement.rows[profits[-1]])
    return -effect if rule.sign == "cost" else effect


def _printed_sign(row: Row) -> int:
    """ "Net loss 120" is -120."""
    words = f"{row.section} {row.caption}" if re.match(r"(?i)basic|diluted", row.caption) else row.caption
    unsigned = all(cell.value >= 0 for cell in row.cells if cell)
    return -1 if unsigned and _NEGATIVE.search(words) and not _POSITIVE.search(words) else 1


def _unsure(statement: Printed, items: dict[str, tuple[int, Rule]], values: Values, column: int) -> set[str]:
    sides = [values[item][1] for item in ("total_assets", "liabilities_and_equity") if item in values]
    unsure = {item for item, (at, _) in items.items() if statement.totals.in_doubt(at, column)}
    if sides and max(sides) - min(sides) > 1:
        unsure |= {"total_assets", "liabilities_and_equity"}
    return unsure


def _money_scale(document: Document, statement: Printed, others: list[Printed]) -> int | None:
    """A statement that gives no scale is in whole units, unless something near it suggests otherwise."""
    if statement.scales.money:
        return statement.scales.money
    page = document.pages[statement.rows[0].page - 1]
    if scale := read_scales(line for line in page.lines if len(line) < PARAGRAPH).money:
        return scale
    scaled = [other for other in others if other.scales.money]
    if not scaled:
        return 1
    return next((other.scales.money for other in scaled if _amounts(other) & _amounts(statement)), None)


def _amounts(statement: Printed) -> set[Decimal]:
    return {cell.value for row in statement.rows for cell in row.cells if cell and abs(cell.value) >= 100}


def _scale(statement: Printed, item: str, values: Values, money: int) -> float | None:
    """Headings are loose about share counts, so theirs is the scale at which EPS × shares is near net income."""
    (row, value), unit = values[item], catalogue()[item].unit
    if unit != "shares":
        return money if unit == "money" else _per_share_scale(row)
    income, eps = values.get("net_income"), values.get("eps_diluted") or values.get("eps_basic")
    if not (income and eps and income[1] and eps[1] and value):
        return read_scales([row.section, row.caption]).money or statement.scales.shares or money
    implied = float(income[1] * money / eps[1] / value) / _per_share_scale(eps[0])
    return next((scale for scale in (1, 10**3, 10**6) if scale / 3 < implied < scale * 3), None)


def _per_share_scale(row: Row) -> float:
    return 0.01 if is_in_minor_units(row) else 1
