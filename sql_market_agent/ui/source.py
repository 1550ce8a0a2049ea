"""The source view: a number's formula and inputs, down to the filing, the rows or the code."""

from collections.abc import Iterable, Mapping
from html import escape

import streamlit as st

from sql_market_agent.evidence import Code, Column, Fact, Figure, Formula, Passage, Quote, Rows, Source, Stated, Table
from sql_market_agent.evidence.html import figure_html, link_html, passage_html, table_html
from sql_market_agent.evidence.provenance import counted, describe, operand, span, spell
from sql_market_agent.ui.markup import literal, show_html, with_whole_dates
from sql_market_agent.ui.session import Session

_drawer = st.dialog("Source", width=580, position="right")


def open_figure(session: Session, figure: Figure) -> None:
    _figure_view(session, [figure])


@_drawer
def open_table(session: Session, title: str, source: Source) -> None:
    st.markdown(f"**{literal(title)}**")
    _show_source(session, source, None)


@_drawer
def open_passage(session: Session, passage: Passage) -> None:
    _show_passage(session, passage)


@_drawer
def _figure_view(session: Session, trail: list[Figure]) -> None:
    """`trail` runs from the number that was clicked to the input now shown."""
    figure = trail[-1]
    with st.container():
        if len(trail) > 1:
            back = literal(trail[-2].label)
            st.button(back, on_click=_go_back, args=(trail,), type="tertiary", icon=":material/arrow_back:")
    value = (
        f'<p class="value">{escape(str(figure))} <small title="Unrounded">{round(figure.value, 8):,.15g}</small></p>'
    )
    show_html(f"<div>{escape(figure.label)}</div>{value}", "source-view-figure")
    if opened := _show_source(session, figure.source, figure.value):
        trail.append(opened)
        st.rerun(scope="fragment")


def _go_back(trail: list[Figure]) -> None:
    trail.pop()


def _show_source(session: Session, source: Source, value: float | None) -> Figure | None:
    """Gives the input that was just clicked, if one was."""
    match source:
        case Formula():
            clicked = show_html(_formula_html(source), "source-view-formula")
            return next((part for part in source.inputs.values() if part.id == clicked), None)
        case Fact():
            _show_fact(source)
            if value is not None and (source.accession or source.document):
                from sql_market_agent.ui.excerpt import show_fact_in_place  # it brings the readers of documents

                show_fact_in_place(session, source, value)
        case Rows():
            _show_rows(session, source)
        case Code():
            st.caption(
                "The output of this code, which " + ("you wrote." if source.by == "user" else "the model wrote.")
            )
            st.code(source.code, source.language, wrap_lines=True)
            if source.inputs:
                clicked = show_html(_inputs_html(source.inputs), "source-view-typed")
                return next((part for part in source.inputs if part.id == clicked), None)
        case Quote():
            _show_passage(session, source.passage)
        case Stated():
            st.text(describe(source))
    return None


def _formula_html(formula: Formula) -> str:
    # A formula holds only names, numbers and signs, but it is escaped like anything else.
    safe = formula.model_copy(update={"expression": escape(formula.expression)})
    worked = spell(safe, lambda _, part: figure_html(part, operand(part)))
    inputs = _inputs_html(formula.inputs.values())
    return f'<p class="worked"><small>{escape(describe(formula))}</small>{worked}</p>{inputs}'


def _inputs_html(inputs: Iterable[Figure]) -> str:
    return "".join(
        f'<div class="input"><span>{escape(part.label)}</span>{figure_html(part)}'
        f"<small>{with_whole_dates(escape(describe(part.source)))}</small></div>"
        for part in inputs
    )


def _show_fact(fact: Fact) -> None:
    facts = {
        "Source": " ".join(filter(None, (fact.provider, fact.form))),
        "Tag": fact.tag,
        "Period": span(fact.start, fact.end),
        "Filed": fact.filed,
        "Accession": fact.accession,
        "Page": fact.page,
        "Row": fact.row,
        "Column": fact.column,
        "In units of": f"{fact.scale:,.15g}" if fact.scale not in (None, 1) else None,
    }
    _show_facts(facts, fact.url)


def _show_passage(session: Session, passage: Passage) -> None:
    show_html(passage_html(passage, unfolded=not passage.document), "source-view-passage")
    if passage.document:
        from sql_market_agent.ui.excerpt import show_passage_in_place

        show_passage_in_place(session, passage)


def _show_rows(session: Session, rows: Rows) -> None:
    read = f"{counted(rows.count, 'row')} from {rows.provider}"
    _show_facts({"Method": rows.method, "Data": read, "Period": span(rows.start, rows.end)}, rows.url)
    if rows.rows:
        table = Table(title="", columns=tuple(Column(name=name) for name in rows.columns), rows=rows.rows)
        show_html(table_html(table), "source-view-rows")
        if len(rows.rows) < rows.count:
            st.caption(f"{len(rows.rows)} of the {rows.count:,} rows are shown.")
    if rows.query:
        st.code(rows.query, "sql", wrap_lines=True)
        if st.button("Run this in the chat", icon=":material/table:"):
            session.ask(f"/sql {rows.query}")
            st.rerun()


def _show_facts(facts: Mapping[str, object], url: str | None) -> None:
    lines = "".join(f"<dt>{name}</dt><dd>{escape(str(value))}</dd>" for name, value in facts.items() if value)
    link = f"<dt>Link</dt><dd class='link'>{link_html(url, url)}</dd>" if url else ""
    show_html(f"<dl>{lines}{link}</dl>", "source-view-facts")
