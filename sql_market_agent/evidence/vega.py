"""Charts as Vega-Lite, which the app draws in the browser and exports draw as PNG."""

import json
import re
from collections.abc import Sequence
from typing import Any

from sql_market_agent.evidence.chart import Candles, Chart, Picture, Plot, Series
from sql_market_agent.evidence.units import CURRENCY_SIGNS, FRACTION, MULTIPLE, format_value, is_money

Spec = dict[str, Any]

# Each has enough contrast on white and on near-black, so a chart needs no redrawing when the theme changes.
COLOURS = "#3b82f6 #ea7c1c #14a38b #a565e8 #e0527a #84962a #20a4c9 #b08558 #7f8aa3 #c9a000".split()
RISE, FALL = "#14a38b", "#e5484d"
INK, GRID = "#7a8496", "#7a849633"
HEIGHT, PNG_WIDTH = 320, 720
MOST_DOTTED_POINTS = 30

_STYLE = {
    "view": {"stroke": None},
    "axis": {"labelColor": INK, "labelFontSize": 11, "gridColor": GRID, "domainColor": GRID, "ticks": False},
    "axisX": {"grid": False, "labelPadding": 8},
    "axisY": {"domain": False, "labelPadding": 8},
    "legend": {"orient": "top", "labelColor": INK, "labelFontSize": 12, "labelLimit": 260, "symbolStrokeWidth": 2.5},
    "title": {
        "anchor": "start",
        "color": INK,
        "fontSize": 16,
        "fontWeight": 600,
        "offset": 12,
        "limit": {"expr": "width"},
    },
}
# A plain wheel must still scroll the page.
_ZOOM = {
    "name": "zoom",
    "select": {"type": "interval", "encodings": ["x"], "zoom": "wheel![event.shiftKey]"},
    "bind": "scales",
}


def chart_spec(chart: Plot | Candles) -> Spec:
    """The chart on a clear background, with no width: whoever draws it sets one."""
    drawn = _candles(chart) if isinstance(chart, Candles) else _bars(chart) if chart.kind == "bar" else _lines(chart)
    return {"title": chart.title, "height": HEIGHT, "background": "transparent", "config": _STYLE, **drawn}


def chart_png(chart: Chart) -> bytes:
    if isinstance(chart, Picture):
        return chart.png
    import vl_convert

    page = {"width": PNG_WIDTH, "background": "white", "padding": 16}
    title = {"text": chart.title, "color": "#1c2433"}
    spec: Spec = chart_spec(chart) | page | {"title": title}
    if "layer" in spec:  # those that follow the pointer take most of the time, and show nothing
        spec["layer"] = [layer for layer in spec["layer"] if layer.get("name") not in ("rule", "targets")]
    return vl_convert.vegalite_to_png(spec, scale=2, allowed_base_urls=[])


def _lines(plot: Plot) -> Spec:
    """One row for each x, so that one tooltip shows every series. A series' name is never a field's name."""
    rows: dict[str, Spec] = {}
    for index, series in enumerate(plot.series):
        for x, y in zip(series.x, series.y, strict=True):
            rows.setdefault(x, {"x": x}).update({f"y{index}": y, f"text{index}": _printed(y, plot.unit)})
    layers = [_line(plot, index, series) for index, series in enumerate(plot.series)]
    shown = {f"text{index}": series.name for index, series in enumerate(plot.series) if not series.dots}
    return _along_x([*rows.values()], layers, shown)


def _line(plot: Plot, index: int, series: Series) -> Spec:
    line = {"type": "line", "strokeWidth": 1.8, "point": len(series.x) <= MOST_DOTTED_POINTS, "clip": True}
    dots = {"type": "circle", "size": 55, "opacity": 1, "clip": True}
    return {
        "transform": [{"filter": f"isValid(datum.text{index})"}],  # another series' day is no gap in this one
        "mark": dots if series.dots else line,
        "encoding": {
            "y": _values(f"y{index}", plot.unit) | {"scale": {"zero": False, "padding": 6, "nice": False}},
            "color": {"datum": series.name, "type": "nominal", **_colours(plot)},
        },
    }


def _candles(chart: Candles) -> Spec:
    parts = {"open": chart.open, "high": chart.high, "low": chart.low, "close": chart.close}
    rows: list[Spec] = [{"x": x} for x in chart.x]
    for name, values in parts.items():
        for row, value in zip(rows, values, strict=True):
            row.update({name: value, f"{name}_text": _printed(value, chart.unit)})
    colour = {"condition": {"test": "datum.close >= datum.open", "value": RISE}, "value": FALL}

    def reach(mark: Spec, bottom: str, top: str) -> Spec:
        y = _values(bottom, chart.unit) | {"scale": {"zero": False, "padding": 6, "nice": False}}
        return {"mark": mark | {"clip": True}, "encoding": {"y": y, "y2": {"field": top}, "color": colour}}

    body = {"type": "rule", "strokeWidth": {"expr": f"clamp(width * 0.5 / {len(rows) or 1}, 1, 14)"}}
    layers = [reach({"type": "rule"}, "low", "high"), reach(body, "open", "close")]
    return _along_x(rows, layers, {f"{name}_text": name.capitalize() for name in parts})


def _along_x(rows: list[Spec], layers: list[Spec], shown: dict[str, str]) -> Spec:
    """Layers over dates or categories, with a rule that follows the pointer and shows the fields in `shown`."""
    names = [row["x"] for row in rows]
    dated = all(re.fullmatch(r"\d{4}-\d\d-\d\d", name) for name in names)
    # In UTC, or a browser west of Greenwich would show each close a day early.
    days = {"type": "temporal", "scale": {"type": "utc", "padding": 8}, "axis": _day_axis()}
    x = {"field": "day", "title": None, **days} if dated else _categories(names)
    nearest = {"type": "point", "encodings": ["x"], "nearest": True, "on": "pointerover", "clear": "pointerout"}
    tooltip = {"x": "Date" if dated else "Period", **shown}
    # The targets never change, or each move of the pointer would draw all of them again.
    targets = {
        "name": "targets",
        "transform": [{"calculate": f"datum.{field} || '–'", "as": f"tip_{field}"} for field in tooltip],
        "params": [{"name": "pointer", "select": nearest}, *([_ZOOM] if dated else [])],
        "mark": {"type": "rule", "opacity": 0, "clip": True, "aria": False},
        "encoding": {
            "tooltip": [{"field": f"tip_{key}", "type": "nominal", "title": title} for key, title in tooltip.items()],
        },
    }
    at = f"pointer.{x['field']}"
    rule = {
        "name": "rule",
        "data": {"values": [{}]},
        "mark": {"type": "rule", "color": INK, "opacity": 0.6, "clip": True},
        "encoding": {"x": {"value": {"expr": f"{at} ? scale('x', {at}[0]) + bandwidth('x') / 2 : -1"}}},
    }
    transform = [{"calculate": "toDate(datum.x)", "as": "day"}] if dated else []
    return {"data": {"values": rows}, "transform": transform, "encoding": {"x": x}, "layer": [*layers, rule, targets]}


def _bars(plot: Plot) -> Spec:
    rows = [
        {"x": x, "y": y, "series": series.name, "text": _printed(y, plot.unit)}
        for series in plot.series
        for x, y in zip(series.x, series.y, strict=True)
    ]
    names = list(dict.fromkeys(x for series in plot.series for x in series.x))
    upright = _are_periods(names)  # other names are read in full, which a narrow page allows only beside a bar
    along, across = ("x", "y") if upright else ("y", "x")
    margin = 1 if upright and len(names) <= 3 else 0.3
    titles = {"x": "For", "series": "Series", "text": "Value"}
    encoding = {
        along: _categories(names) | {"scale": {"paddingInner": 0.4, "paddingOuter": margin}},
        across: _values("y", plot.unit),
        f"{along}Offset": {"field": "series", "sort": [series.name for series in plot.series]},
        "color": {"field": "series", "type": "nominal", **_colours(plot)},
        "tooltip": [{"field": field, "type": "nominal", "title": title} for field, title in titles.items()],
    }
    height = HEIGHT if upright else (90 if len(plot.series) == 1 else 120) + 13 * (len(rows) + len(names))
    return {
        "data": {"values": rows},
        "mark": {"type": "bar", "cornerRadius": 2},
        "encoding": encoding,
        "height": height,
    }


def _categories(names: Sequence[str]) -> Spec:
    """An axis in the order given. Only periods may lose labels when it is crowded: a reader can infer those."""
    axis = {"labelAngle": 0, "labelOverlap": _are_periods(names), "labelSeparation": 6, "labelLimit": 160}
    return {"field": "x", "type": "ordinal", "title": None, "sort": list(names), "axis": axis}


def _are_periods(names: Sequence[str]) -> bool:
    return all(re.search(r"\d{4}|^TTM$", name) for name in names)


def _day_axis() -> Spec:
    label = "utcFormat(datum.value, utcdate(datum.value) > 1 ? '%b %-d' : utcmonth(datum.value) ? '%b' : '%Y')"
    ticks = {"expr": "clamp(floor(width / 90), 3, 8)"}
    return {"labelExpr": f"utchours(datum.value) ? '' : {label}", "tickCount": ticks, "labelFlush": False}


def _values(field: str, unit: str) -> Spec:
    axis = {"format": ",f", "labelExpr": _label(unit), "tickCount": 5, "grid": True}
    return {"field": field, "type": "quantitative", "title": None, "axis": axis}


def _label(unit: str) -> str:
    """An axis label as a Vega expression: 25%, 12x, -$1.5B."""
    if unit == FRACTION:
        return "format(datum.value, ',~%')"
    size = "abs(datum.value)"
    small = "replace(datum.label, regexp('^[-−]'), '')"  # Vega gives every tick the same decimals
    if is_money(unit):
        small += " + (test('[.][0-9]$', datum.label) ? '0' : '')"
    number = f"({size} >= 1e6 ? replace(format({size}, '~s'), 'G', 'B') : {small})"
    before = CURRENCY_SIGNS.get(unit, f"{unit} ") if is_money(unit) else ""
    return f"(datum.value < 0 ? '−' : '') + {json.dumps(before)} + {number}" + (" + 'x'" if unit == MULTIPLE else "")


def _colours(plot: Plot) -> Spec:
    names = [series.name for series in plot.series]
    legend = {"title": None, "columns": {"expr": "max(2, floor(width / 130))"}} if len(names) > 1 else None
    return {"scale": {"domain": names, "range": COLOURS}, "legend": legend}


def _printed(value: float | None, unit: str) -> str:
    return "n/a" if value is None else format_value(round(value, 2) if abs(value) >= 50 else value, unit)
