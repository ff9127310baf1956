"""Failures by declared level, for one model or for all, and by measured level."""

from collections.abc import Sequence
from typing import NamedTuple

from sitegen import routes
from sitegen.analysis.failures.candidates import BANDS
from sitegen.analysis.failures.clusters import Cell, Levels
from sitegen.render.charts.chart import Chart, Point, Series, axis_from_zero, category_axis
from sitegen.render.report_part import ReportPart

MOST_LEVELS = 100

_MOST_LABELLED_RATES = 8
_MOST_LABELLED_PENDING = 4
_HEIGHT = 170


class LevelRow(NamedTuple):
    level: int
    items: int  # for one model, those that it finished
    cell: Cell
    rated: Cell  # gives the failure rate: the same models at every level, where that is possible


class Bar(NamedTuple):
    tick: str
    name: str
    cell: Cell
    filters: dict[str, object]  # with a status, they make the explorer list what the bar counts


class Histogram(NamedTuple):
    title: str
    total: Cell
    bars: list[Bar]
    chart: Chart | None


def level_rows(levels: Levels, model: int | None = None) -> list[LevelRow]:
    def row(at: int, level: int) -> LevelRow:
        cell = levels.counts.cell(model, at)
        if model is not None:
            return LevelRow(level, cell.cases, cell, cell)
        rated = levels.counts.cell(list(levels.compared) or None, at)
        return LevelRow(level, int(levels.counts.items[at]), cell, rated)

    return [row(at, level) for at, level in enumerate(levels.levels[:MOST_LEVELS])]


def level_charts(site: ReportPart, rows: Sequence[LevelRow], model: str | None = None) -> list[Chart]:
    """The counts and the rates, without a chart that would be empty."""
    say = site.messages.text
    bars = [
        Bar(str(level), say("term.level_n", level=level), cell, {"model": model, "level": level})
        for level, _, cell, _ in rows
    ]
    counts = _histogram(site, bars, "count_title", say("term.level"))
    return [chart for chart in (counts, _rates(site, rows, model)) if chart]


def measured_histograms(site: ReportPart) -> list[Histogram]:
    """That of all the models, then the leaders' unless all or none lead. Neither if nothing is counted."""
    say, measured = site.messages.text, site.report.measured_levels
    if not measured or not measured.counts.published.any():
        return []

    def histogram(whose: str, models: list[int] | None, **filters: object) -> Histogram:
        bars = []
        for band in range(len(BANDS)):
            tick, cell = say(f"levels.band.{band}"), measured.counts.cell(models, band)
            bars.append(Bar(tick, say("levels.band_name", share=tick), cell, filters | {"band": band}))
        n = len(models or site.report.models)
        title = say(f"levels.{whose}.{site.report.failures.basis}", n=n)
        chart = _histogram(site, bars, whose, say("levels.band_title"), n)
        return Histogram(title, measured.counts.cell(models), bars, chart)

    if 0 < len(measured.leaders) < len(site.report.models):
        return [histogram("of_all", None), histogram("of_leaders", measured.leaders, leaders=1)]
    return [histogram("of_all", None)]


def _histogram(
    site: ReportPart, bars: Sequence[Bar], title_key: str, x_title: str, n_models: int = 0
) -> Chart | None:
    say, basis = site.messages.text, site.report.failures.basis
    largest = max((max(bar.cell.published, bar.cell.pending) for bar in bars), default=0)
    if not largest:
        return None
    beside = any(bar.cell.pending for bar in bars)
    title = say(f"levels.{title_key}.{'both' if beside else basis}", n=n_models)
    width, shift = (0.42, 0.22) if beside else (0.8, 0)
    others, red, pending = [], [], []
    for at, (_, name, cell, filters) in enumerate(bars):
        hover = say(f"levels.hover.{basis}", name=name, n=cell.published, solo=cell.red)
        top = "" if cell.unsettled else site.phrases.counted(cell)
        href = routes.failures(**filters, status=site.phrases.listed_status(cell))
        red.append(Point(at - shift, cell.red, hover, href=href))
        others.append(Point(at - shift, cell.published - cell.red, hover, top, href, base=cell.red))
        hover = say("levels.hover.pending", name=name, n=cell.pending)
        labelled = cell.pending and len(bars) <= _MOST_LABELLED_PENDING
        top = site.messages.number(cell.pending) if labelled else ""
        waiting = routes.failures(**filters, status="pending")
        pending.append(Point(at + shift, cell.pending, hover, top, waiting))
    series = [Series("bars", others, say(f"levels.legend.{basis}"), "grey", width=width)]
    if any(point.y for point in red):
        series.append(Series("bars", red, say(f"levels.legend.red.{basis}"), "solo", width=width))
    if beside:
        series.append(Series("bars", pending, say("term.pending_legend"), "grey", hollow=True, width=width))
    y = axis_from_zero(largest, site.messages.number, title, whole=True)
    return Chart(title, category_axis((bar.tick for bar in bars), x_title), y, series, height=_HEIGHT)


def _rates(site: ReportPart, rows: Sequence[LevelRow], model: str | None) -> Chart | None:
    if not any(row.rated.failure_rate for row in rows):
        return None
    say, levels = site.messages.text, site.report.levels
    compared = levels.compared if levels and model is None else ()
    title = say("levels.rate_title_of", n=len(compared)) if compared else say("levels.rate_title")
    measured = [at for at, row in enumerate(rows) if row.rated.cases]
    # The finding quotes the first and the last.
    labelled = measured if len(rows) <= _MOST_LABELLED_RATES else (measured[0], measured[-1])
    points = [
        Point(
            at,
            rated.failure_rate,
            say("levels.hover.rate", level=level, rate=rated.failure_rate, n=rated.cases),
            site.messages.percent(rated.failure_rate) if at in labelled else "",
            routes.failures(model=model, level=level),
        )
        for at, (level, _, _, rated) in enumerate(rows)
        if rated.failure_rate is not None
    ]
    y = axis_from_zero(max(0.04, *(point.y for point in points)), site.messages.percent, title)
    x = category_axis((str(row.level) for row in rows), say("term.level"))
    return Chart(title, x, y, [Series("bars", points, tone="faint")], height=_HEIGHT)
