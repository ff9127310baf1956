"""A chart as a Plotly figure. Colours are names of tones, which the page's script looks up in its styles."""

import html
import math
from collections.abc import Callable
from typing import Any

from sitegen.render.charts.chart import Axis, Chart, Series
from sitegen.render.charts.layout import Label

_TOP, _BOTTOM = 24, 28


def plotly_figure(chart: Chart, labels: list[Label], url: Callable[[str], str]) -> dict[str, Any]:
    margins = {"l": chart.left_margin, "r": chart.right_margin, "t": _TOP, "b": _BOTTOM}
    return {
        "data": [_trace(series, url) for series in chart.series],
        "layout": {
            "height": chart.height + _TOP + _BOTTOM,
            "margin": margins | {"autoexpand": False},
            "xaxis": _axis(chart.x) | {"showgrid": False, "showline": True},
            "yaxis": _axis(chart.y, end=100.7) | {"showline": False},  # or the top grid line is left out
            "annotations": [_annotation(label, chart) for label in labels],
            "barmode": "overlay",
            "hovermode": "closest",
            "showlegend": False,
        },
    }


def _inert(text: str) -> str:
    """Plotly reads some tags in labels."""
    return html.escape(text, quote=False)


def _axis(axis: Axis, end: float = 100) -> dict[str, Any]:
    return {
        "type": "log" if axis.log else "linear",
        "range": [_in_axis_units(axis, 0), _in_axis_units(axis, end)],
        "tickvals": [value for value, _ in axis.ticks],
        "ticktext": [_inert(label) for _, label in axis.ticks],
        "tickangle": 0,
        "ticklabelstandoff": 5,
        "ticklabeloverflow": "allow",
        "zeroline": False,
    }


def _in_axis_units(axis: Axis, position: float) -> float:
    low, high = (math.log10(end) if axis.log else end for end in (axis.low, axis.high))
    return round(low + (high - low) * position / 100, 9)


def _trace(series: Series, url: Callable[[str], str]) -> dict[str, Any]:
    points = series.points
    trace: dict[str, Any] = {
        "meta": {"tone": series.tone, "hollow": series.hollow},
        "name": _inert(series.name),
        "x": [round(point.x, 9) for point in points],
        "y": [round(point.y, 9) for point in points],
        "hovertext": [_inert(point.hover) for point in points],
        "hoverinfo": "text" if any(point.hover for point in points) else "skip",
        "customdata": [point.href and url(point.href) for point in points],
    }
    if series.kind == "bars":
        trace |= {"type": "bar", "width": series.width, "base": [point.base for point in points]}
    else:
        mode = "markers" if series.kind == "points" else "lines+markers" if series.dots else "lines"
        trace |= {"type": "scatter", "mode": mode, "cliponaxis": False}
    for name in ("x", "y"):
        spans = [(getattr(point, name), getattr(point, f"{name}_range")) for point in points]
        if any(span for _, span in spans):
            trace[f"error_{name}"] = {
                "symmetric": False,
                "array": [round(span[1] - value, 9) if span else 0 for value, span in spans],
                "arrayminus": [round(value - span[0], 9) if span else 0 for value, span in spans],
                "width": 0,
                "thickness": 1.5,
            }
    return trace


def _annotation(label: Label, chart: Chart) -> dict[str, Any]:
    anchor = {"above": "center", "centre": "center", "left": "right"}.get(label.side, "left")
    return {
        "text": _inert(label.text),
        "name": "crowded" if label.crowded else label.side,
        "series": label.series,
        "x": 1 if label.side == "margin" else _in_axis_units(chart.x, label.x),
        "xref": "paper" if label.side == "margin" else "x",
        "y": _in_axis_units(chart.y, label.y),
        "xanchor": anchor,
        "yanchor": "bottom" if label.side == "above" else "middle",
        "xshift": {"center": 0, "right": -6, "left": 6}[anchor],
        "showarrow": False,
    }
