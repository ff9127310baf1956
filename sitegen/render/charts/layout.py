"""Where a chart's marks and labels go, in percent of the plot, so that it fits any width."""

from itertools import pairwise
from typing import NamedTuple

from sitegen.render.charts.chart import Chart, Point, Series
from sitegen.render.text_formats import columns

_LABEL_HEIGHT = 16
# The plot's width is unknown, so labels are kept apart for that of a phone.
_NARROW_PLOT = 270
_CHARACTER_WIDTH = 6.5
_CLEAR_OF_DOT = 14  # any nearer, and a label would seem to name another model's dot

Stroke = tuple[tuple[float, float], tuple[float, float]]


class Label(NamedTuple):
    text: str
    x: float
    y: float
    side: str  # "above" a bar; "left", "right" or "centre" by a dot; or "margin"
    series: int
    crowded: bool = False  # it would cover another on a narrow screen


class ChartMark(NamedTuple):
    kind: str
    point: Point
    series: Series
    x: float
    y: float
    width: float = 0
    height: float = 0


class ChartLayout(NamedTuple):
    marks: list[ChartMark]
    lines: list[tuple[Series, str]]  # with the points of an SVG polyline
    labels: list[Label]


def lay_out(chart: Chart) -> ChartLayout:
    marks, lines, strokes = [], [], list[Stroke]()
    for series in chart.series:
        spots = [(chart.x.position(point.x), chart.y.position(point.y)) for point in series.points]
        if series.kind == "line":
            lines.append((series, " ".join(f"{x},{100 - y:.2f}" for x, y in spots)))
            strokes += pairwise(spots)
        for point, (x, y) in zip(series.points, spots, strict=True):
            if point.y_range:
                low, high = (_clamp(chart.y.position(end)) for end in point.y_range)
                marks.append(ChartMark("y-range", point, series, x, low, 0, round(high - low, 2)))
                strokes.append(((x, low), (x, high)))
            if point.x_range:
                low, high = (_clamp(chart.x.position(end)) for end in point.x_range)
                marks.append(ChartMark("x-range", point, series, low, y, round(high - low, 2)))
                strokes.append(((low, y), (high, y)))
            if series.kind == "bars" and point.y:
                left, right = (chart.x.position(point.x + side * series.width / 2) for side in (-1, 1))
                base = chart.y.position(point.base)
                marks.append(ChartMark("bar", point, series, left, base, round(right - left, 2), y))
            elif series.kind == "points" or series.dots:
                marks.append(ChartMark("dot", point, series, x, y))
    beside, margin = [], []
    for at, series in enumerate(chart.series):
        for point in (point for point in series.points if point.label):
            x, y = chart.x.position(point.x), chart.y.position(point.y + point.base)
            label = Label(point.label, x, y, "above", at)
            if series.kind == "line" and point is series.points[-1] and chart.right_margin > 60:
                margin.append(label._replace(x=100, side="margin"))
            else:
                beside.append([label] if series.kind == "bars" else _spots(label, strokes, chart.height))
    dots = [(mark.x, mark.y) for mark in marks if mark.kind == "dot" and mark.series.kind == "points"]
    return ChartLayout(marks, lines, [*_untangle(beside, dots, chart), *_spread(margin, chart.height)])


def _spread(labels: list[Label], height: int) -> list[Label]:
    """Push apart labels that share a margin, keeping their order."""
    labels = sorted(labels, key=lambda label: label.y)
    gap = 100 * _LABEL_HEIGHT / height
    heights = [label.y for label in labels]
    for at in range(1, len(heights)):
        heights[at] = max(heights[at], heights[at - 1] + gap)
    for at in reversed(range(len(heights))):
        heights[at] = min(heights[at], heights[at + 1] - gap if at + 1 < len(heights) else 100)
    return [label._replace(y=round(y, 2)) for label, y in zip(labels, heights, strict=True)]


def _spots(label: Label, strokes: list[Stroke], height: int) -> list[Label]:
    """Where the label of a dot may stand. Those that the fewest lines run through come first."""
    sides = ("left", "right") if label.x > 55 else ("right", "left")
    places = [(side, pixels) for pixels in (0, 9, -9) for side in sides] + [("centre", 14), ("centre", -14)]
    places += [(side, pixels) for pixels in (14, -14) for side in sides]
    half = 100 * (_LABEL_HEIGHT / 2 - 2) / height
    spots = [label._replace(side=side, y=round(label.y + 100 * up / height, 2)) for side, up in places]

    def crossings(spot: Label) -> int:
        left, right = _span(spot, 2 * _NARROW_PLOT)
        return sum(_crosses(line, left + 0.1, right - 0.1, spot.y - half, spot.y + half) for line in strokes)

    return sorted((spot for spot in spots if min(label.y, half) <= spot.y <= 100), key=crossings)


def _crosses(stroke: Stroke, left: float, right: float, bottom: float, top: float) -> bool:
    (x0, y0), (x1, y1) = sorted(stroke)
    if x1 < left or x0 > right:
        return False
    if x1 > x0:
        y0, y1 = (y0 + (y1 - y0) * (x - x0) / (x1 - x0) for x in (max(left, x0), min(right, x1)))
    return min(y0, y1) < top and max(y0, y1) > bottom


def _untangle(choices: list[list[Label]], dots: list[tuple[float, float]], chart: Chart) -> list[Label]:
    """Earlier labels win. One that finds no free spot on a desk is left to the hover and the table."""
    placed: list[Label] = []
    line = 100 * (_LABEL_HEIGHT - 3) / chart.height

    def is_free(label: Label, width: int) -> bool:
        left, right = _span(label, width)
        if label.side != "above" and (left < 0 or right > 100 + 100 * chart.right_margin / width):
            return False
        near = (other for other in placed if abs(other.y - label.y) < line - 0.02)
        spans = [_span(other, width) for other in near if width > _NARROW_PLOT or not other.crowded]
        radius = 100 * _CLEAR_OF_DOT / width
        spans += [
            (x - radius, x + radius)
            for x, y in dots
            if abs(y - label.y) < 0.75 * line and abs(x - label.x) > 0.01
        ]
        return not any(left < end and start < right for start, end in spans)

    for spots in choices:
        on_a_desk = [spot for spot in spots if is_free(spot, 2 * _NARROW_PLOT)]
        anywhere = [spot for spot in on_a_desk if is_free(spot, _NARROW_PLOT)]
        placed += anywhere[:1] or [spot._replace(crowded=True) for spot in on_a_desk[:1]]
    return placed


def _span(label: Label, plot_width: int) -> tuple[float, float]:
    width = 100 * (columns(label.text) * _CHARACTER_WIDTH + (0 if label.side == "above" else 8)) / plot_width
    start = label.x - width * {"above": 0.5, "centre": 0.5, "left": 1, "right": 0}[label.side]
    return start, start + width


def _clamp(position: float) -> float:
    return min(max(position, 0), 100)
