"""The result against release date and against price."""

from collections.abc import Sequence
from dataclasses import replace

from sitegen.analysis.trends import Trends
from sitegen.render.charts.axes import date_axis, log_axis
from sitegen.render.charts.chart import Axis, Chart, Point, axis_from_zero
from sitegen.render.sections.section import Section


class TrendsSection(Section):
    found: Trends

    @property
    def title(self) -> str:
        kind = "price" if not self.found.by_release else "both" if self.found.by_price else "release"
        return self.say(f"trends.title.{kind}")

    def result(self, model: str) -> str:
        return self.site.measure.figure(self.site.standing[model].result.value)

    def price(self, model: str) -> str:
        assert self.found.by_price
        return self.units.amount("cost", self.found.by_price.prices.get(model))

    def release_chart(self) -> Chart:
        assert self.found.by_release
        released = self.found.by_release.released
        points = {model: self.on_day(day, 0, self.result(model)) for model, day in released.items()}
        x = date_axis(released.values(), self.say("section.released"))
        return self._chart(x, points, self.found.by_release.best, "section.records")

    def price_chart(self) -> Chart:
        assert self.found.by_price
        prices, title = self.found.by_price.prices, self.say("trends.price")
        hovers = {m: self.say("trends.priced", figure=self.result(m), price=self.price(m)) for m in prices}
        points = {model: Point(price, 0, hovers[model]) for model, price in prices.items()}

        def label(tick: float) -> str:
            return self.units.amount("cost", tick, "tick")

        if all(prices.values()):
            x = log_axis(prices.values(), label, self.say("trends.log", title=title))
        else:  # a logarithmic scale has no place for a free model
            x = axis_from_zero(max(prices.values()), label, title)
        return self._chart(x, points, self.found.by_price.best, "trends.best_for_price")

    def _chart(self, x: Axis, placed: dict[str, Point], best: Sequence[str], legend: str) -> Chart:
        """Each point is raised to its model's result."""
        results = {model: self.site.standing[model].result for model in placed}

        def raised(model: str) -> Point:
            result = results[model]
            return replace(placed[model], y=result.value or 0, y_range=(result.low or 0, result.high or 0))

        points = self.points(reversed(best), placed, raised)
        y = self.site.measure.axis(results[model] for model in points)
        series = self.best_and_others(points, best, legend)
        return Chart(self.say("trends.chart", y=y.title, x=x.title), x, y, series, 240, 52, 16)


SECTION = TrendsSection
