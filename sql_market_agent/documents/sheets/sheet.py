"""A file's tables once they are read."""

from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from sql_market_agent.documents.sheets.choices import Choices, ask
from sql_market_agent.errors import InputError
from sql_market_agent.evidence.markup import listing

Use = Literal["heading", "note", "total", "ragged"]

MISSING = {"", "-", "--", "---", "–", "—", ".", "n/a", "na", "n.a.", "nan", "null", "none", "#n/a", "not available"}
MOST_LISTED = 5


@dataclass(frozen=True)
class Aside:
    """A row that is in no table."""

    sheet: str
    line: int
    use: Use
    cells: tuple[str, ...]

    @property
    def text(self) -> str:
        return ", ".join(cell for cell in self.cells if cell.lower() not in MISSING)


@dataclass(frozen=True, eq=False)
class Column:
    """Its series are indexed by the row's number in the file."""

    name: str  # in SQL and Python
    heading: str
    place: int  # in the file's rows
    kind: Literal["text", "number", "date"]
    values: "pd.Series[Any]"
    role: str | None = None
    rank: int = 0
    unit: str | None = None
    scale: float = 1  # that the heading states. The values are as printed
    currencies: "pd.Series[str] | None" = None  # written in the cells
    symbol: str | None = None  # written in the heading
    read_as: str = ""  # "day first", "decimal comma"
    question: str | None = None  # while it is open, the column stays text
    unread: tuple[tuple[int, str], ...] = ()  # cells that are not of its kind, which are left empty

    def settled(self) -> "pd.Series[Any]":
        if self.question:
            raise InputError(self.question)
        return self.values

    def in_whole_units(self) -> "pd.Series[float]":
        return self.settled() * self.scale

    def caveats(self) -> list[str]:
        if not self.unread:
            return []
        (line, cell), more = self.unread[0], len(self.unread) - 1
        others = f", as are {more:,} more of its cells" if more else ""
        return [f'"{cell[:40]}" in row {line} of column {self.heading} is not a {self.kind} and is left empty{others}.']


@dataclass(frozen=True, eq=False)
class Sheet:
    """One table."""

    title: str  # of its worksheet, or ""
    columns: tuple[Column, ...]
    shifted: tuple[int, ...] = ()

    @property
    def lines(self) -> pd.Index:
        return self.columns[0].values.index

    def has(self, *roles: str) -> bool:
        return any(column.role in roles for column in self.columns)

    def column(self, *roles: str) -> Column | None:
        """The column of the first of these roles that there is. Two that could equally be meant are asked about."""
        for role in roles:
            claims = [column for column in self.columns if column.role == role and column.values.notna().any()]
            if not claims:
                continue
            best, *others = sorted(claims, key=lambda column: column.rank)
            rivals = [other for other in others if (other.rank, other.unit) == (best.rank, best.unit)]
            if rival := next((other for other in rivals if not other.values.equals(best.values)), None):
                answers = (f"{role} is {column.name}" for column in (best, rival))
                raise InputError(ask(f"Two columns are headed {best.heading}. Which is the {role}?", *answers))
            return best
        return None

    def which(self, role: str, meaning: str) -> InputError:
        """The question to ask when no column has a role that is needed."""
        names = listing((column.name for column in self.columns[:12]), "or")
        return InputError(ask(f"Which column holds {meaning}: {names}?", f"{role} is COLUMN"))

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame({column.name: column.values for column in self.columns})


@dataclass(frozen=True, eq=False)
class Workbook:
    name: str
    sheets: tuple[Sheet, ...]
    asides: tuple[Aside, ...]
    rows: int  # in the file, blank ones too
    choices: Choices
    day_first: bool | None  # as the user said, or the file's dates prove

    def caveats(self, sheet: Sheet) -> list[str]:
        """What a reader must know of the rows that a table lacks or had mended."""
        notes = []
        if ragged := [aside.line for aside in self.asides if aside.use == "ragged" and aside.sheet == sheet.title]:
            notes.append(f"Left out for having more cells than headings: {name_rows(ragged)}. Quote any commas there.")
        if sheet.shifted:
            notes.append(
                f"With no description, the cells of {name_rows([*sheet.shifted])} were moved one to the right."
            )
        return notes


def name_rows(lines: list[int]) -> str:
    """ "row 4", or "rows 4, 9 and 12"."""
    more = [f"{len(lines) - MOST_LISTED:,} more"] if len(lines) > MOST_LISTED else []
    return f"row{'s' * (len(lines) > 1)} {listing([*map(str, lines[:MOST_LISTED]), *more])}"
