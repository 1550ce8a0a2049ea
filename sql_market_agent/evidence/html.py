"""Answers as HTML, for the app and for notebooks. Whatever a user, a model or a page wrote stays text."""

import base64
import re
import secrets
from collections.abc import Callable
from html import escape
from importlib.resources import files

from markdown_it import MarkdownIt
from markdown_it.common.utils import unescapeAll

from sql_market_agent.evidence.answer import Answer
from sql_market_agent.evidence.cells import is_numeric, printed_rows
from sql_market_agent.evidence.chart import Chart
from sql_market_agent.evidence.figure import Figure, Passage
from sql_market_agent.evidence.layout import parts
from sql_market_agent.evidence.markup import MARK, UNSUPPORTED, is_web
from sql_market_agent.evidence.provenance import cite, describe, footnote, footnote_numbers, footnoted_figures, summary
from sql_market_agent.evidence.table import Cell, Column, Table
from sql_market_agent.evidence.vega import chart_png

STYLE = files(__package__).joinpath("html.css").read_text(encoding="utf-8")
UNVERIFIED = "Unverified: nothing that the tools found supports this number."
MOST_NOTEBOOK_ROWS = 60
COMPANY = "company:"  # what a symbol opens in the app begins with this

_OUTSIDE = 'target="_blank" rel="noopener noreferrer"'
_HELD = f"x{secrets.token_hex(8)}"


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        return is_web(url)


# A Markdown image loads with no click, so its address could carry data away.
_CHECKED = _Markdown("js-default").disable(["image", "strikethrough"])
_UNCHECKED = _Markdown("js-default").disable(["image", "strikethrough", "link", "autolink", "reference"])


def text_html(answer: Answer, page: str = "") -> str:
    """An answer's text. `page` sets its anchors apart from those of other answers on the same page."""

    def number(mark: re.Match[str]) -> str:
        written = unescapeAll(mark["written"] or "")
        if mark["id"] == UNSUPPORTED:
            return f'<span class="unverified" title="{UNVERIFIED}">{escape(written)} <small>unverified</small></span>'
        return figure_html(answer.cited[mark["id"]], written, page)

    return _render(_CHECKED, answer.marked, number)


def draft_html(text: str) -> str:
    """Text that is still being written. No number looks checked, and no link can be followed."""
    whole_marks = re.sub(r"\{(\{[^{}]*\}?)?$", "", text)
    return f'<div class="draft">{_render(_UNCHECKED, whole_marks, lambda mark: escape(mark["written"] or "…"))}</div>'


def figure_html(figure: Figure, written: str = "", page: str = "") -> str:
    """A number that names itself on hover, and links to its source."""
    title = escape(f"{figure.label}\n{describe(figure.source)}")
    shown = escape(written or str(figure))
    return f'<a class="figure" href="#{page}{figure.id}" data-opens="{figure.id}" title="{title}">{shown}</a>'


def link_html(title: str, url: str | None) -> str:
    return f'<a href="{escape(url)}" {_OUTSIDE}>{escape(title)}</a>' if url and is_web(url) else escape(title)


def readings_html(answer: Answer) -> str:
    return "".join(f'<p class="reading">{escape(reading)}</p>' for reading in answer.readings)


def table_html(table: Table, page: str = "") -> str:
    """Each cell carries its plain value, by which the app sorts."""
    kinds = ["number" if is_numeric(table, index) else "words" for index in range(len(table.columns))]
    head = "".join(
        f'<th class="{kind}">{escape(col.name)}</th>' for col, kind in zip(table.columns, kinds, strict=True)
    )
    body = "".join(
        f"<tr>{''.join(_cell(*parts, page) for parts in zip(row, printed, kinds, table.columns, strict=True))}</tr>"
        for row, printed in zip(table.rows, printed_rows(table), strict=True)
    )
    return f'<div class="rows"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>'


def passage_html(passage: Passage, opens: str = "", *, unfolded: bool = False) -> str:
    """A passage that shows its first lines, and unfolds. `opens` is the id by which the app shows its page."""
    page = f' · <a href="#" data-opens="{opens}">Show the page</a>' if opens and passage.document else ""
    state = " open" if unfolded else ""
    quoted = f"<details{state}><summary><blockquote>{escape(passage.text)}</blockquote></summary></details>"
    return f'<div class="passage"><cite>{link_html(cite(passage), passage.url)}</cite>{page}{quoted}</div>'


def notebook_html(answer: Answer) -> str:
    """A whole answer that needs no script: charts are pictures, and numbers link to footnotes."""
    page = f"{secrets.token_hex(4)}-"
    numbers = footnote_numbers(answer)
    notes = "".join(
        f'<li id="{page}{figure.id}">{_render(_CHECKED, footnote(figure, numbers), lambda mark: "")}</li>'
        for figure in footnoted_figures(answer)
    )
    pieces = [readings_html(answer)]
    for part in parts(answer):
        pieces += [text_html(part.words, page), *map(_picture, part.charts)]
        pieces += [_notebook_table(table, page) for table in part.tables]
    pieces += [
        *map(passage_html, answer.passages),
        f'<ol class="footnotes">{notes}</ol>' if notes else "",
        f'<p class="reading">{escape(summary(answer))}</p>',
    ]
    # The last two classes keep MathJax from reading "$5 to $6" as a formula.
    return f'<style>{STYLE}</style><div class="evidence tex2jax_ignore mathjax_ignore">{"".join(pieces)}</div>'


def _render(markdown: MarkdownIt, text: str, number: Callable[[re.Match[str]], str]) -> str:
    """Marks wait out the parse as words that no text can forge, since the bar in one would split a table's cell."""
    numbers = []

    def hold(mark: re.Match[str]) -> str:
        numbers.append(number(mark))
        return f"{_HELD}{len(numbers) - 1}x"

    def restore(found: re.Match[str]) -> str:
        if found[1]:
            return numbers[int(found[1])]
        return re.sub(rf"{_HELD}\d+x", "", found[0]).replace("<a href=", f"<a {_OUTSIDE} href=")

    return re.sub(rf"<[^>]*>|{_HELD}(\d+)x", restore, markdown.render(MARK.sub(hold, text)))


def _cell(cell: Cell, printed: str, kind: str, column: Column, page: str) -> str:
    if isinstance(cell, Figure):
        return f'<td class="{kind}" data-value="{cell.value}">{figure_html(cell, printed, page)}</td>'
    if isinstance(cell, int | float):
        return f'<td class="{kind}" data-value="{cell}">{escape(printed)}</td>'
    if cell and column.opens == "company" and not page:
        return f'<td class="{kind}"><a href="#" data-opens="{COMPANY}{escape(cell)}">{escape(cell)}</a></td>'
    if cell and column.opens == "address":
        return f'<td class="{kind}">{link_html("Open ↗", cell)}</td>'
    return f'<td class="{kind}{" missing" if cell is None else ""}">{link_html(printed, cell)}</td>'


def _picture(chart: Chart) -> str:
    return (
        f'<img alt="{escape(chart.title)}" src="data:image/png;base64,{base64.b64encode(chart_png(chart)).decode()}">'
    )


def _notebook_table(table: Table, page: str) -> str:
    first = table.model_copy(update={"rows": table.rows[:MOST_NOTEBOOK_ROWS]})
    cut = f" (the first {len(first.rows)} of {len(table.rows):,} rows)" if first.rows != table.rows else ""
    title = f"<summary>{escape(table.title)}{cut}</summary>"
    return f"<details{'' if table.detail else ' open'}>{title}{table_html(first, page)}</details>"
