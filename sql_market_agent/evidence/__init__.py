"""What answers are made of: figures with their sources, tables, charts and passages."""

from sql_market_agent.evidence.answer import Answer, Step, Usage
from sql_market_agent.evidence.chart import Candles, Chart, Picture, Plot, Series
from sql_market_agent.evidence.figure import Code, Fact, Figure, Formula, Passage, Quote, Rows, Source, Stated
from sql_market_agent.evidence.markup import escape
from sql_market_agent.evidence.result import Result
from sql_market_agent.evidence.table import Cell, Column, Table

__all__ = [
    "Answer",
    "Candles",
    "Cell",
    "Chart",
    "Code",
    "Column",
    "Fact",
    "Figure",
    "Formula",
    "Passage",
    "Picture",
    "Plot",
    "Quote",
    "Result",
    "Rows",
    "Series",
    "Source",
    "Stated",
    "Step",
    "Table",
    "Usage",
    "escape",
]
