"""Finding the tables among a sheet's rows. Each row goes into a table, or is set aside with its reason."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property

from sql_market_agent.documents.currencies import currency_code
from sql_market_agent.documents.dates import read_date
from sql_market_agent.documents.sheets.cells import Row
from sql_market_agent.documents.sheets.headings import count_roles, read_heading
from sql_market_agent.documents.sheets.sheet import MISSING, Aside, Use

MOST_PREAMBLE_ROWS = 15

_VALUE = re.compile(r"\t[^\w\t]*(?:[A-Z]{3} ?-?)?\d[^a-zA-Z\t]*(?:[A-Za-z]{1,3}|[eE][-+]?\d+)?\t")
_TOTAL = re.compile(
    r"(?:(?:grand|account|portfolio|positions|overall) |sub[- ]?)?totals?|sub[- ]?total .*"
    r"|(?-i:[Ss]um)|summe|gesamt|totaal|totale",
    re.IGNORECASE,
)
_TOTAL_OF = re.compile(r"totals?\b.*|.*\btotals?", re.IGNORECASE)
_EVENT = re.compile(r"[\d.,:/ ]+(?:dividend|(?:stock )?splits?|capital gains?)", re.IGNORECASE)
_UNIT = re.compile(r"[(\[].*[)\]]|%|#|units?|shares|text|number|date|[ymd]+[-/.][ymd]+[-/.][ymd]+", re.IGNORECASE)
_SCALED = re.compile(r"(?i)(?:[$€£] ?|[a-z]{3} )?(?:in )?(?:'?000s?|thousands|[mb]illions|mn?|bn)")
_LONE_TICKER = re.compile(r"(?!BONDS?|CASH|ETFS?|FUNDS?|OTHER)[A-Z]{1,5}(?:[-.][A-Z]{1,2})?")


@dataclass
class Block:
    """The rows under one heading, which may be repeated for each account. A table with no heading has `headings` []."""

    headings: Row
    heading_line: int
    symbols: Row = field(default_factory=list)  # a second heading, with each column's ticker
    units: Row = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    sections: list[str] = field(default_factory=list)  # the label that each row stands under
    shifted: list[int] = field(default_factory=list)  # lines that left out their description

    @cached_property
    def places(self) -> dict[str | None, int]:
        return {read_heading(heading).role: place for place, heading in reversed([*enumerate(self.headings)])}

    @cached_property
    def width(self) -> int:
        return max((place + 1 for place, heading in enumerate(self.headings) if heading), default=0)

    def cell(self, row: Row, role: str) -> str:
        place = self.places.get(role, len(row))
        return row[place] if place < len(row) and row[place].lower() not in MISSING else ""


def find_blocks(sheet: str, rows: list[Row]) -> tuple[list[Block], list[Aside]]:
    filled = [(line, row) for line, row in enumerate(rows, 1) if any(row)]
    blocks: dict[tuple[str, ...], Block] = {}
    asides: list[Aside] = []
    block, section, previous = None, "", 0
    is_list = all(_filled(row) == 1 for _, row in filled)
    for position, (line, row) in enumerate(filled):
        following = filled[position + 1][1] if position + 1 < len(filled) else []
        after_gap, previous = line > previous + 1, line
        use: Use | None
        if block and not block.rows and _extend_heading(block, row):
            use = "heading"
        elif (is_list and not block and _heads_a_list(row)) or _is_heading(row, following, block, after_gap):
            block, use = blocks.setdefault(tuple(filter(None, row)), Block(row, line)), "heading"
        else:
            use = None if is_list else _use(row, block)
        if use:
            asides.append(Aside(sheet, line, use, tuple(row)))
            section = asides[-1].text if use == "note" and _filled(row) == 1 else section
            continue
        block = block or blocks.setdefault((), Block([], line))
        _add(block, line, row, section)
    return _without_preamble(sheet, [*blocks.values()], asides)


def _heads_a_list(row: Row) -> bool:
    return bool(count_roles(row)) or not (_has_value(row) or _LONE_TICKER.fullmatch("".join(row)))


def _has_value(row: Row) -> bool:
    return bool(_VALUE.search("\t" + "\t".join(row) + "\t"))


def _is_heading(row: Row, following: Row, block: Block | None, after_gap: bool) -> bool:
    if row[1:2] == ["Header"] or (block and block.headings[1:2] == ["Header"]):  # Interactive Brokers marks each row
        return row[1:2] == ["Header"]
    if _has_value(row):
        return not block and _is_periods(row)
    names = set(row) - {""}
    if not block:
        is_over_an_index = len(row) > 1 and not row[0] and bool(row[-1])  # as pandas writes a series
        return len(names) > 1 or is_over_an_index
    if len(names) < 2:
        return False
    if not block.rows:  # a title or a row of group names, then the real heading
        return (count_roles(names), len(names)) > (count_roles(block.headings), len(set(block.headings) - {""}))
    return row == block.headings or _heads_another_table(names, following, block, after_gap)


def _heads_another_table(names: set[str], following: Row, block: Block, after_gap: bool) -> bool:
    if not after_gap and not _has_value(block.rows[-1]):  # a table of text goes on
        return False
    roles = count_roles(names)
    if roles >= 2 and roles * 4 >= len(names):
        return True
    is_wider = len(names) > max(len(block.headings), _filled(block.rows[-1]))
    is_named = not any(name.lower() in MISSING for name in names)
    heads_values = _has_value(following) and len(names) >= _filled(following) - 1
    return (after_gap or is_wider) and is_named and heads_values


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _is_periods(row: Row) -> bool:
    """Years or dates across the top, as in a statement."""
    periods = [cell for cell in row[1:] if cell]
    are_periods = all(re.fullmatch(r"(?:19|20)\d\d[AE]?|TTM", cell) or any(read_date(cell)) for cell in periods)
    return len(periods) > 1 and are_periods and not _has_value(row[:1])


def _extend_heading(block: Block, row: Row) -> bool:
    """Take in a row of units, or one of the further headings that yfinance writes."""
    corners = (block.headings[0].lower(), row[0].lower())
    if corners == ("price", "ticker"):
        block.symbols = row
    elif corners == ("ticker", "price"):
        block.symbols, block.headings = block.headings, row
    elif block.symbols and not any(row[1:]):
        block.headings = [row[0], *block.headings[1:]]
    elif all(map(_is_unit, row)):
        block.units = row
    else:
        return False
    return True


def _is_unit(cell: str) -> bool:
    return cell.lower() in MISSING or bool(currency_code(cell) or _UNIT.fullmatch(cell) or _SCALED.fullmatch(cell))


def _use(row: Row, block: Block | None) -> Use | None:
    """Why a row is not data, or None if it is."""
    cells = [*filter(None, row)]
    if len(cells) == 1:
        lone = cells[0]
        is_data = block and (_has_value(cells) or any(read_date(lone)) or _LONE_TICKER.fullmatch(lone))
        return None if is_data or (block and block.width == 2 and len(row) > 1 and len(lone) < 40) else "note"
    if not block or not block.headings:
        return None
    if _is_total(row, cells, block):
        return "total"
    if len(cells) == 2 and _EVENT.fullmatch(cells[1]):
        return "note"
    if len(row) != len(block.headings) and not _has_value(row) and " ".join(cells).count(" ") > 2 * len(cells) + 2:
        return "note"  # a sentence, split at its commas
    return "ragged" if any(row[len(block.headings) :]) else None


def _is_total(row: Row, cells: Row, block: Block) -> bool:
    """A company or a fund may be called Total, but then it has a price or a quantity."""
    words = "\t".join(cells).lower()
    if "tota" not in words and "sum" not in words and "gesamt" not in words:
        return False
    labels = [cell.rstrip(": ") for cell in cells if cell[0].isalpha() and cell.lower() not in MISSING]
    per_share = [role for role in ("close", "price") if role in block.places] or {"quantity"} & block.places.keys()
    if any(_TOTAL.fullmatch(label) for label in labels[:2]):
        return len(labels) == 1 or (not any(block.cell(row, role) for role in per_share) and len(labels) <= 4)
    is_unpriced = bool(per_share) and not any(block.cell(row, role) for role in (*per_share, "quantity"))
    return is_unpriced and len(labels) == 1 and bool(_TOTAL_OF.fullmatch(labels[0]))


def _add(block: Block, line: int, row: Row, section: str) -> None:
    """A row that has a number for its description and ends a cell early has left the description out."""
    if "name" in block.places and "quantity" in block.places and not any(row[block.width - 1 :]):
        place = block.places["name"]
        if block.places["quantity"] == place + 1 and re.fullmatch(r"[-$\d.,]+", block.cell(row, "name")):
            row = [*row[:place], "", *row[place : block.width - 1]]
            block.shifted.append(line)
    block.rows.append(row)
    block.lines.append(line)
    block.sections.append(section)


def _without_preamble(sheet: str, blocks: list[Block], asides: list[Aside]) -> tuple[list[Block], list[Aside]]:
    """Pairs such as "Account, 123" above a table look like a small table of their own."""
    kept = []
    for position, block in enumerate(blocks):
        is_slight = not block.headings or (_filled(block.headings) <= 2 and count_roles(block.headings) < 2)
        is_preamble = is_slight and len(block.rows) <= MOST_PREAMBLE_ROWS and position < len(blocks) - 1
        if block.rows and not is_preamble:
            kept.append(block)
        else:
            for line, row in zip(block.lines, block.rows, strict=True):
                asides.append(Aside(sheet, line, "note", tuple(row)))
    heads = {block.heading_line for block in blocks} - {block.heading_line for block in kept}
    asides = [replace(aside, use="note") if aside.line in heads else aside for aside in asides]
    return kept, sorted(asides, key=lambda aside: aside.line)
