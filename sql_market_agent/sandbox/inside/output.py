"""What a cell printed, drew and gave as its value, cut to the limits."""

import io
import math
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from sql_market_agent.evidence.table import Plain, plain
from sql_market_agent.sandbox import limits
from sql_market_agent.sandbox.messages import LARGEST_EXACT, LONGEST_LINE, Drawing, Grid, Reply

DOTS_PER_INCH = 120


class Output(io.StringIO):
    cut = False

    def write(self, text: str) -> int:
        room = limits.MOST_TEXT - self.tell()
        self.cut |= len(text) > room
        super().write(text[:room])
        return len(text)

    def reply(self, value: object) -> Reply:
        figures = [plt.figure(number) for number in plt.get_fignums()]
        if isinstance(value, Figure) and value not in figures:
            figures.append(value)
        self.cut |= len(figures) > limits.MOST_PICTURES
        drawings = tuple(_drawing(figure) for figure in figures[: limits.MOST_PICTURES] if figure.axes)
        shown = None if value is None or _is_drawn(value) else self._shown(value)
        return Reply(printed=_encodable(self.getvalue()), value=shown, drawings=drawings, cut=self.cut)

    def _shown(self, value: object) -> Grid | float | str:
        if isinstance(value, pd.DataFrame | pd.Series):
            return self._grid(value)
        value = _unboxed(value)
        if (number := _number(value)) is not None:
            return number
        with np.printoptions(legacy="1.25"):  # 1.5, not np.float64(1.5)
            text = str(value)
        self.cut |= len(text) > limits.MOST_TEXT
        return _encodable(text[: limits.MOST_TEXT])

    def _grid(self, value: "pd.DataFrame | pd.Series[Any]") -> Grid:
        frame = value.head(limits.MOST_ROWS)
        if isinstance(frame, pd.Series):
            frame = frame.to_frame("value" if frame.name is None else frame.name)
        only_counts_rows = isinstance(value, pd.DataFrame) and isinstance(frame.index, pd.RangeIndex)
        if frame.index.name is not None or not only_counts_rows:
            frame = frame.reset_index(allow_duplicates=True)
        self.cut |= len(value) > limits.MOST_ROWS or frame.shape[1] > limits.MOST_COLUMNS
        frame = frame.iloc[:, : limits.MOST_COLUMNS]
        rows = frame.astype(object).itertuples(index=False, name=None)
        return Grid(columns=tuple(map(_heading, frame.columns)), rows=tuple(tuple(map(_cell, row)) for row in rows))


def line(text: str) -> str:
    return _encodable(" ".join(text[:LONGEST_LINE].split()))


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _unboxed(value: object) -> object:
    is_boxed = isinstance(value, np.generic | np.ndarray) and value.ndim == 0 and value.dtype.kind in "biuf"
    return np.asarray(value).item() if is_boxed else value


def _number(value: object) -> float | None:
    if isinstance(value, bool | np.timedelta64) or not isinstance(value, Real | Decimal):
        return None
    if isinstance(value, Integral) and abs(int(value)) > LARGEST_EXACT:
        return None
    return float(value) if math.isfinite(value) else None


def _cell(value: object) -> Plain:
    value = _unboxed(value)
    is_word = isinstance(value, bool) or (isinstance(value, int) and abs(value) > LARGEST_EXACT)
    return str(value) if is_word or str(value) in ("inf", "-inf") else plain(value)


def _heading(name: object) -> str:
    parts = name if isinstance(name, tuple) else (name,)
    return line(" ".join(str(plain(part)) for part in parts))


def _is_drawn(value: object) -> bool:
    """Plotting calls return what they drew, alone or among other things, and nobody wants that printed."""
    if isinstance(value, np.ndarray | pd.Series) and value.dtype == object:
        value = list(np.ravel(value)[:1])
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return any(isinstance(part, list | tuple | Artist) and _is_drawn(part) for part in value[:3])
    return isinstance(value, Artist)


def _drawing(figure: Figure) -> Drawing:
    if figure.get_layout_engine() is None:
        figure.set_layout_engine("tight")
    png = io.BytesIO()
    figure.set_dpi(min(DOTS_PER_INCH, limits.MOST_PIXELS / max(figure.get_size_inches())))
    canvas: Any = FigureCanvasAgg(figure)
    canvas.print_png(png, pil_kwargs={"compress_level": 3})  # `savefig` would draw it twice
    return Drawing(title=line(figure.get_suptitle() or figure.axes[0].get_title() or "Chart"), png=png.getvalue())
