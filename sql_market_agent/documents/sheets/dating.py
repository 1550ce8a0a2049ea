"""The day that a file's holdings are for, and which of its rows stand on that day."""

import re
from datetime import date

import pandas as pd

from sql_market_agent.documents.dates import DAY, read_date
from sql_market_agent.documents.sheets.choices import ask
from sql_market_agent.documents.sheets.sheet import Column, Sheet, Workbook, name_rows
from sql_market_agent.errors import InputError

_DATED = re.compile(
    r"\b(?:as of|as at|dated?|downloaded|exported|generated|created|valuation|period|stand|vom)\b", re.I
)
_DAY = re.compile(rf"(?<![\w.-])(?:{DAY.pattern})(?!\d)", DAY.flags)
_FEW_ROWS = 15


def stated_day(book: Workbook) -> date | None:
    """From a title or a footer such as "Positions as of 11/15/2020". A period gives its last day."""
    lines = [aside.text for aside in book.asides if aside.use == "note"]
    for sheet in book.sheets:  # Interactive Brokers has it in a small table of its own
        if len(sheet.lines) <= _FEW_ROWS and any(column.name == "field_name" for column in sheet.columns):
            lines += [" ".join(map(str, row)) for row in sheet.frame().itertuples(index=False)]
    for line in lines:
        if (cue := _DATED.search(line)) and (found := [*_DAY.finditer(line[: cue.end() + 60], cue.end())]):
            day_first, month_first = read_date(found[-1][0])
            if day_first and month_first and day_first != month_first and book.day_first is None:
                question = f'{book.name} is dated "{found[-1][0]}". Is that day first or month first?'
                raise InputError(ask(question, "day first", "month first"))
            if moment := (day_first or month_first) if book.day_first else (month_first or day_first):
                return moment.date()
    return None


def current_rows(book: Workbook, sheet: Sheet, today: date) -> tuple[pd.Index, date | None, list[str]]:
    """The rows to count, their day if a column gives it, and notes on the others."""
    rows, notes = sheet.lines, []
    if (level := sheet.column("level")) and (summary := level.values.str.lower() == "summary").any():
        rows = rows[summary]
        if not summary.all():
            notes.append(f"Left out as lots of positions already counted: {name_rows([*sheet.lines[~summary]])}.")
    if not (column := sheet.column("date")):
        return rows, None, notes
    days = column.settled().dt.normalize()[rows]
    if days.nunique() == 1:
        return rows, days.max().date(), notes
    if book.choices.several_dates == "purchases":
        later = days > pd.Timestamp(today)
        notes += [f"Left out as made after {today}: {name_rows([*rows[later]])}."] if later.any() else []
        return rows[~later], None, notes
    if not _are_snapshots(book, sheet, column, days):  # then each row has the day of its last quote
        return rows, days.max().date(), notes
    known = days[days <= pd.Timestamp(today)]
    if known.empty:
        raise InputError(f"{book.name} has no holdings by {today}: its first are for {days.min().date()}.")
    current = days == known.max()
    notes.append(f"Left out as holdings on other dates than {known.max().date()}: {name_rows([*rows[~current]])}.")
    return rows[current], known.max().date(), notes


def _are_snapshots(book: Workbook, sheet: Sheet, column: Column, days: "pd.Series[pd.Timestamp]") -> bool:
    """Whether each date lists the whole portfolio again. Regular purchases of the same funds look much the same."""
    if book.choices.several_dates == "snapshots":
        return True
    identity, quantity = sheet.column("symbol", "isin", "name"), sheet.column("quantity")
    names = identity.values[days.index] if identity else pd.Series("", days.index)
    recur = days.groupby(names).nunique().gt(1).mean() > 0.5
    if not recur and sheet.has("close", "value", "weight") and (days.max() - days.min()).days < 7:
        return False
    ends = days.dropna()
    are_month_ends = ((ends + pd.offsets.BDay()).dt.month != ends.dt.month).all()
    has_sales = quantity and quantity.kind == "number" and (quantity.values < 0).any()
    if recur and not has_sales and (are_month_ends or re.search("as_of|snapshot|report|valuation", column.name)):
        return True
    question = (
        f"{book.name} has rows for several dates. Are they purchases and sales to add up, "
        "or does each date list all that was held?"
    )
    raise InputError(ask(question, "purchases", "snapshots"))
