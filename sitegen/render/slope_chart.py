"""The chart of strict against lenient grading."""

from sitegen.analysis.ranking.leaderboard import Estimate
from sitegen.analysis.ranking.leniency import Leniency
from sitegen.render.charts.chart import Axis, Chart, Point, Series, short_names
from sitegen.render.report_part import ReportPart

_MOST_SLOPES = 8  # more labels would stray from their lines


def slope_chart(site: ReportPart, leniency: Leniency) -> Chart | None:
    say, measure = site.messages.text, site.measures[leniency.measure]
    scored = [
        (shift, shift.strict.value, shift.lenient.value)
        for shift in leniency.shifts
        if shift.ranked and shift.strict.value is not None and shift.lenient.value is not None
    ][:_MOST_SLOPES]
    if not scored:
        return None
    labels = short_names([site.model_name(shift.model) for shift, *_ in scored], 30)
    series = []
    for shift, strict, lenient in scored:
        name = site.model_name(shift.model)
        hover = say(
            "grading.hover", model=name, strict=measure.figure(strict), lenient=measure.figure(lenient)
        )
        points = [Point(0, strict, hover), Point(1, lenient, hover, labels[name])]
        series.append(
            Series("line", points, tone="ink" if shift.model in leniency.moved else "grey", dots=True)
        )
    series.sort(key=lambda line: line.tone == "ink")  # on top
    y = measure.axis(Estimate(value) for _, *both in scored for value in both)
    return Chart(
        say("grading.chart", measure=measure.noun),
        Axis(-0.2, 1.02, [(0, say("term.strict")), (1, say("term.lenient"))]),
        y,
        series,
        height=240,
        right_margin=min(190, max(64, 14 + 7 * max(len(line.points[-1].label) for line in series))),
    )
