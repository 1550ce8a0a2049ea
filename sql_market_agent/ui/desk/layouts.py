"""The ways that a page lays out an answer's text, charts and tables."""

from html import escape

from sql_market_agent.evidence import Answer, Figure
from sql_market_agent.evidence.html import figure_html
from sql_market_agent.ui.answer import show_charts, show_text
from sql_market_agent.ui.markup import show_html
from sql_market_agent.ui.session import Session
from sql_market_agent.ui.source import open_figure
from sql_market_agent.ui.tables import show_tables


def show_chart_first(session: Session, answer: Answer, key: str) -> None:
    show_text(session, answer, key)
    show_charts(answer.charts)
    show_tables(session, answer.tables, f"table-{key}")


def show_tiles(session: Session, answer: Answer, key: str) -> None:
    """The figures of a table of one company, each under its row's name."""
    rows = [row for table in answer.tables for row in table.rows]
    tiles = [(str(row[0]), cell) for row in rows for cell in row if isinstance(cell, Figure)]
    html = "".join(f"<div><small>{escape(name)}</small>{figure_html(figure)}</div>" for name, figure in tiles)
    if tiles and (clicked := show_html(f'<div class="tiles">{html}</div>', f"tiles-{key}")):
        open_figure(session, next(figure for _, figure in tiles if figure.id == clicked))
    show_text(session, answer, key)


def show_tiles_alone(session: Session, answer: Answer, key: str) -> None:
    """For a text that would only repeat them. Its reading, with their period, and its caveats stay."""
    notes = "\n\n".join(note for result in answer.results for note in result.notes)
    show_tiles(session, answer.model_copy(update={"marked": notes}) if answer.tables else answer, key)


def show_table_first(session: Session, answer: Answer, key: str) -> None:
    show_text(session, answer, key)
    show_tables(session, answer.tables, f"table-{key}")
    show_charts(answer.charts)
