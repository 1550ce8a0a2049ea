"""What a model is shown of a step: enough to word an answer, with each figure's id and the result's handle."""

from collections.abc import Mapping

from sql_market_agent.checking.gathering import SHOWN_ROWS
from sql_market_agent.evidence import Cell, Figure, Result, Step, Table
from sql_market_agent.evidence.markup import MARK
from sql_market_agent.evidence.provenance import cite

MOST_PASSAGES = 6
PASSAGE_CHARACTERS = 1500


def digest(step: Step) -> str:
    if not step.result:
        return f"Error: {step.error}"
    result = step.result
    figures = result.citable()
    lines = [f"Result {step.handle}. {result.reading}", _with_values(result.text, figures)]
    lines += [f"Note, which the user will see: {_with_values(note, figures)}" for note in result.notes]
    lines += [f"Chart shown: {chart.title}" for chart in result.charts]
    return "\n".join([*lines, *tables_and_passages(step.handle, result)])


def tables_and_passages(handle: str, result: Result) -> list[str]:
    lines = [_table(table, f"{handle}_{n}" if n > 1 else handle, result) for n, table in enumerate(result.tables, 1)]
    for passage in result.passages[:MOST_PASSAGES]:
        words = f"{cite(passage)} {passage.url or ''}\n{passage.text[:PASSAGE_CHARACTERS]}"
        lines.append(f"<passage>{words.replace('<', '‹')}</passage>")
    return lines


def _with_values(text: str, figures: Mapping[str, Figure]) -> str:
    return MARK.sub(lambda mark: _cell(figures[mark["id"]]) if mark["id"] in figures else mark[0], text)


def _table(table: Table, name: str, result: Result) -> str:
    head = f"Table {name}, {len(table.rows)} rows: {table.title}\n" + "|".join(column.name for column in table.columns)
    rows = () if table.detail else table.rows[:SHOWN_ROWS]
    if rows and all(_is_stated(cell, result) for row in rows for cell in row):
        return f"{head}\n(as stated above)"
    return "\n".join([head, *("|".join(map(_cell, row)) for row in rows)])


def _is_stated(cell: Cell, result: Result) -> bool:
    if isinstance(cell, Figure):
        return cell.id in result.text
    if isinstance(cell, int | float):
        return any(figure.value == cell and figure.id in result.text for figure in result.figures)
    return cell is None or cell.casefold() in result.text.casefold()


def _cell(cell: Cell) -> str:
    if isinstance(cell, Figure):
        return f"{cell.mark}={cell}"
    return "" if cell is None else f"{cell:.10g}" if isinstance(cell, float) else str(cell)[:300]
