"""The time horizons, as sentences and charts. No length outside the measured ones is printed."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

from sitegen.analysis.time_horizon import TimeHorizonFigures
from sitegen.analysis.time_horizon.measure import Crossing, Horizon, HorizonFit, LengthBin
from sitegen.render.charts.axes import date_axis, time_axis
from sitegen.render.charts.chart import Axis, Chart, Point, Series
from sitegen.render.sections.section import Listing, Section

_CURVE_POINTS = 48


@dataclass(frozen=True)
class Plan:
    """A chain of independent steps. calculator.js does the same sums in the page."""

    steps: int
    rate: float  # of one try at one step
    tries: int  # at each step
    target: float  # for the whole chain

    @property
    def once(self) -> float:
        return self.rate**self.steps

    @property
    def retried(self) -> float:
        return (1 - (1 - self.rate) ** self.tries) ** self.steps

    @property
    def needed_once(self) -> float:
        return float(self.target ** (1 / self.steps))

    @property
    def needed_retried(self) -> float:
        return float(1 - (1 - self.needed_once) ** (1 / self.tries))


def _furthest_first(fit: HorizonFit) -> tuple[float, ...]:
    """Those without a curve come last."""
    if fit.shape == "all_passed":
        return 0, -fit.longest, -2
    if not fit.p50:
        return (1,)
    side = {"above": -1, "within": 0, "below": 1}[fit.p50.side]
    return 0, -fit.p50.estimate.held, side, -fit.passes / fit.attempts


def _unsteadiness(horizon: Horizon) -> float:
    others, height = (horizon.without_longest, horizon.strong_penalty), math.log(horizon.estimate.held)
    return max(abs(math.log(other.held) - height) if other else math.inf for other in others)


class TimeHorizonSection(Section):
    found: TimeHorizonFigures
    has_page = True
    scripts = ("calculator.js",)
    plan = Plan(steps=500, rate=0.99, tries=3, target=0.5)
    most_curves = 24

    @property
    def title(self) -> str:
        return self.say("time.title")

    @property
    def shown(self) -> bool:
        return bool(self.found.task_lengths.items or self.found.task_lengths.not_positive)

    @cached_property
    def table(self) -> Listing[HorizonFit]:
        return self.listing(self.found.time_horizon_fits, _furthest_first)

    @cached_property
    def rivals(self) -> list[str]:
        """The models whose 50% interval reaches that of the first, or that mostly pass and have none."""
        (_, best), *others = self.table.contenders
        least = best.p50.span[0] if best.p50 else best.longest
        return [
            model
            for model, fit in others
            if (fit.p50.span[1] >= least if fit.p50 else 2 * fit.passes >= fit.attempts)
        ]

    @cached_property
    def most_fragile(self) -> tuple[str, Horizon] | None:
        measured = [(model, fit.p50) for model, fit in self.table.rows if fit.p50 and fit.measured]
        return max(measured, key=lambda row: _unsteadiness(row[1]), default=None)

    def length(self, crossing: Crossing | None, style: str = "short") -> str:
        if not crossing:
            return self.say("time.no_horizon")
        length = self.units.duration(crossing.held, style)
        return length if crossing.side == "within" else self.say(f"time.{crossing.side}", length=length)

    def interval(self, horizon: Horizon, style: str = "short") -> str:
        """Empty when all of it lies on one side of the measured lengths."""
        if not horizon.ends or horizon.ends[0].side == horizon.ends[1].side != "within":
            return ""
        low, high = (self.length(end, style) for end in horizon.ends)
        return self.say("time.interval", low=low, high=high)

    @cached_property
    def axis(self) -> Axis:
        ends = [end for _, fit in self.table.every for end in (fit.shortest, fit.longest)]
        return self._axis(ends, self.say("time.curves.axis"))

    def lengths_in(self, group: LengthBin) -> str:
        low, high = (self.units.duration(end) for end in (group.shortest, group.longest))
        return low if low == high else self.say("time.interval", low=low, high=high)

    def curve_chart(self, model: str, *, titled: bool = False) -> Chart:
        fit, percent, bins = self.found.time_horizon_fits[model], self.site.messages.percent, []
        for group in fit.bins:
            lengths = self.lengths_in(group)
            hover = self.say("time.curves.hover", n=group.items, lengths=lengths, rate=group.success)
            bins.append(Point(group.minutes, group.success, hover))
        series = []
        if fit.p50 and fit.p80:
            series.append(Series("line", [Point(*spot) for spot in fit.curve(_CURVE_POINTS)]))
            for rate, horizon in ((0.5, fit.p50), (0.8, fit.p80)):
                if horizon.measured:
                    drop = [Point(horizon.estimate.held, rate), Point(horizon.estimate.held, 0)]
                    series.insert(0, Series("line", drop, tone="faint", hollow=True))
        series.append(Series("points", bins, tone="grey"))
        ticks = [(rate, percent(rate)) for rate in (0, 0.5, 0.8, 1)]
        y = Axis(0, 1, ticks, self.say("term.pass_rate") if titled else "")
        description = self.say("time.curves.description", model=self.site.model_name(model))
        return Chart(description, self.axis, y, series, height=150, left_margin=40, right_margin=16)

    @cached_property
    def floor_chart(self) -> Chart | None:
        if not (floor := self.found.floor_and_ceiling):
            return None

        def place(model: str) -> Point:
            horizon, standing, score = self._p50(model), self.site.standing[model], floor.scores[model]
            figures = self.say("time.floor.hover", length=self.length(horizon.estimate), score=score)
            scores = (standing.score_low or 0, standing.score_high or score)
            return Point(horizon.estimate.held, score, figures, x_range=horizon.span, y_range=scores)

        points = list(self.points([floor.longest_horizon], floor.scores, place).values())
        x = self._axis([x for p in points for x in p.x_range or (p.x,)], self.say("time.floor.axis"))
        y = self.score_axis(max(y for p in points for y in p.y_range or (p.y,)))
        return Chart(self.say("time.floor.title"), x, y, [Series("points", points)], 320, right_margin=16)

    @cached_property
    def dated(self) -> Listing[HorizonFit]:
        """Newest first."""
        released = self.found.time_horizon_trend.released if self.found.time_horizon_trend else {}
        listing = self.listing({model: self.found.time_horizon_fits[model] for model in released})
        return replace(listing, every=sorted(listing.every, key=lambda row: released[row[0]], reverse=True))

    @cached_property
    def trend_chart(self) -> Chart | None:
        trend = self.found.time_horizon_trend
        if not (trend and trend.frontier):
            return None

        def place(model: str) -> Point:
            horizon, day = self._p50(model), trend.released[model]
            return self.on_day(day, horizon.estimate.held, self.length(horizon.estimate), horizon.span)

        points = self.points(reversed(trend.frontier), trend.released.keys() - set(trend.out_of_range), place)
        _, *series = self.best_and_others(points, trend.frontier, "section.records")  # the trend is its line
        if line := trend.doubling:
            ends = ((line.start, line.start_minutes), (line.end, line.end_minutes))
            fitted = [Point(day.toordinal(), minutes) for day, minutes in ends]
            series.insert(0, Series("line", fitted, self.say("time.trend.line"), "faint"))
        heights = [y for drawn in series for p in drawn.points for y in p.y_range or (p.y,)]
        x = date_axis(trend.released.values(), self.say("section.released"))
        y = self._axis(heights, self.say("time.trend.axis"))
        return Chart(self.say("time.trend.title"), x, y, series, 320, left_margin=60, right_margin=16)

    def _p50(self, model: str) -> Horizon:
        horizon = self.found.time_horizon_fits[model].p50
        assert horizon
        return horizon

    def _axis(self, minutes: list[float], title: str) -> Axis:
        return time_axis(minutes, lambda tick: self.units.duration(tick, "tick"), title)


SECTION = TimeHorizonSection
