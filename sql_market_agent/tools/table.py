import re
from collections import Counter
from typing import Annotated, Any

from sql_market_agent.documents.sheets.kinds import kind_of
from sql_market_agent.documents.sheets.sheet import Column as SheetColumn
from sql_market_agent.documents.sheets.sheet import Workbook
from sql_market_agent.evidence import Column, Figure, Result, Rows, Table, escape
from sql_market_agent.evidence.markup import listing
from sql_market_agent.evidence.table import headed, plain_rows
from sql_market_agent.evidence.units import COUNT, FRACTION
from sql_market_agent.market.uploads import NamedTable, is_document, named_tables, open_workbook
from sql_market_agent.tools.attached import ReadAs, file_in_words
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.definition import define

FIRST_ROWS = 10
MOST_TABLES_SHOWN = 8
MOST_ASIDES = 200

KINDS = {
    "holdings": ("holdings", "/portfolio analyses it. "),
    "transactions": ("transactions", ""),
    "prices": ("prices", "/prices with the file's name analyses it. "),
    "other": ("data", ""),
}
USES = {"heading": "heading", "note": "note", "total": "total", "ragged": "overlong row"}
OF_A_DOCUMENT = (
    "is a document. Ask for a figure in it, what it says about a topic, or a section such as its risk factors, "
    "or use /filing."
)


def _read_words(context: Context, words: str) -> dict[str, Any]:
    file, rest = file_in_words(context, words)
    if not file and re.fullmatch(r"\S+\.[a-zA-Z]{3,4}", rest):
        return {"file": rest}
    return {"file": file, "read_as": rest or None}


@define("/table", "/table day first", "/table close is Last", reuse="never", read_words=_read_words)
def table(
    context: Context, file: Annotated[str | None, "attached; the newest by default"] = None, read_as: ReadAs = None
) -> Result:
    """Show how an attached CSV or Excel file was read, with its table and column names for sql and python."""
    upload = context.upload(file)
    if is_document(context.thread, upload):
        return Result(text=f"{escape(upload.name)} {OF_A_DOCUMENT}", reading=upload.name)
    book = open_workbook(context.thread, upload, read_as)
    tables = [named for named in named_tables(context.thread) if named.book.name == book.name]
    shown = tables[:MOST_TABLES_SHOWN]
    counts = [_count(book, f"Rows of {named.name}", len(named.sheet.lines)) for named in shown]
    lines = [_sentence(named, count) for named, count in zip(shown, counts, strict=True)]
    if tables[MOST_TABLES_SHOWN:]:
        lines.append(f"Its other tables are {listing(f'`{named.name}`' for named in tables[MOST_TABLES_SHOWN:])}.")
    others, other_counts = _other_rows(book)
    columns = [column for sheet in book.sheets for column in sheet.columns]
    notes = [
        *[column.question for column in columns if column.question][:1],
        *(note for sheet in book.sheets for note in book.caveats(sheet)),
        *(note for column in columns for note in column.caveats()),
    ]
    ways = dict.fromkeys(column.read_as for column in columns if column.read_as)
    return Result(
        text="\n\n".join([*lines, *others]),
        reading=" · ".join([book.name, *ways]),
        notes=tuple(map(escape, dict.fromkeys(notes))),
        figures=(*counts, *other_counts),
        tables=(*(part for named in shown for part in (_columns(named), _first_rows(named))), *_asides(book)),
    )


def _count(book: Workbook, label: str, rows: int) -> Figure:
    source = Rows(provider=book.name, method="a count of the file's rows", count=rows)
    return Figure(label=f"{label} in {book.name}", value=rows, unit=COUNT, source=source)


def _sentence(named: NamedTable, count: Figure) -> str:
    sheet = named.sheet
    kind, next_step = KINDS[kind_of(sheet)]
    where = escape(named.book.name + (f", sheet {sheet.title}," if sheet.title else ""))
    dates = next((column.values for column in sheet.columns if column.kind == "date" and column.role), None)
    ends = dict.fromkeys(f"{day:%Y-%m-%d}" for day in (() if dates is None else (dates.min(), dates.max())))
    span = f", dated {' to '.join(ends)}" if ends else ""
    rows = f"{count.mark} row{'s' * (count.value != 1)}"
    return f"{where} has {rows} of {kind}{span}. {next_step}In /sql and /python it is `{named.name}`."


def _other_rows(book: Workbook) -> tuple[list[str], list[Figure]]:
    uses = Counter(USES[aside.use] for aside in book.asides)
    uses["blank row"] = book.rows - len(book.asides) - sum(len(sheet.lines) for sheet in book.sheets)
    counts = {use: _count(book, f"Rows set aside ({use})", rows) for use, rows in uses.items() if rows}
    parts = [f"{count.mark} {use}{'s' * (count.value != 1)}" for use, count in counts.items()]
    return [f"Set aside: {listing(parts)}."] if parts else [], [*counts.values()]


def _columns(named: NamedTable) -> Table:
    rows = tuple(
        (column.heading, column.name, _read_as(column), (column.role or "").replace("_", " "))
        for column in named.sheet.columns
    )
    return headed(f"Columns of {named.name}", ["Heading", "Name", "Read as", "Taken for"], rows)


def _read_as(column: SheetColumn) -> str:
    if column.question:
        return "text, until the question is answered"
    unit = "percentages as fractions" if column.unit == FRACTION else column.unit
    details = [unit, column.read_as, "several currencies" if column.currencies is not None else ""]
    return ", ".join(filter(None, [column.kind, *(details if column.kind != "text" else [])]))


def _first_rows(named: NamedTable) -> Table:
    sheet = named.sheet
    rows = plain_rows(sheet.frame().head(FIRST_ROWS))
    return Table(
        title=f"{'First rows' if len(sheet.lines) > FIRST_ROWS else 'Rows'} of {named.name}",
        columns=tuple(Column(name=column.name, unit=column.unit) for column in sheet.columns),
        rows=rows,
        source=Rows(provider=named.book.name, method="the file's first rows, as read", count=len(rows)),
    )


def _asides(book: Workbook) -> list[Table]:
    asides = [aside for aside in book.asides if aside.use != "heading"]
    rows = tuple((f"{one.sheet} {one.line}".strip(), USES[one.use], one.text[:200]) for one in asides[:MOST_ASIDES])
    title = "Rows set aside" if len(asides) <= MOST_ASIDES else f"The first {MOST_ASIDES} rows set aside"
    return [headed(title, ["Row", "As", "Text"], rows)] if rows else []
