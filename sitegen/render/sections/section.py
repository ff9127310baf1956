"""What the optional sections share: an address, a title, and lists of models that stay short."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from itertools import pairwise
from typing import Any, Generic, TypeVar

from sitegen import routes
from sitegen.render.board import MOST_MODELS
from sitegen.render.charts.chart import Axis, Point, Series, axis_from_zero, short_names
from sitegen.render.language.units import Units
from sitegen.render.report_part import ReportPart

MOST_POINTS = 100
_MOST_RANGES = 20  # more intervals than this would hide the points of a chart
_MOST_LABELS = 16
_CLOUD, _LABELS_IN_A_CLOUD = 30, 6  # among more dots than this, it is hard to tell whose a label is
_LONGEST_LABEL = 32

Figures = TypeVar("Figures")


@dataclass(frozen=True)
class Listing(Generic[Figures]):
    """The models that have some figure: the ranked ones first."""

    every: list[tuple[str, Figures]]
    contenders: list[tuple[str, Figures]]  # those that a finding may compare: the ranked, if any is
    missing: int

    @property
    def rows(self) -> list[tuple[str, Figures]]:
        return self.every[:MOST_MODELS]

    @property
    def cut(self) -> int:
        return max(len(self.every) - MOST_MODELS, 0)

    @cached_property
    def totals(self) -> Counter[str]:
        """Each count, over all the models."""
        totals: Counter[str] = Counter()
        for _, figures in self.every:
            totals.update({name: count for name, count in vars(figures).items() if isinstance(count, int)})
        return totals

    def sharing(self, figure: str, value: float) -> list[str]:
        return [model for model, figures in self.contenders if getattr(figures, figure) == value]


class Section:
    found: Any  # its figures
    has_page = False  # made from templates/<name>.html
    scripts: tuple[str, ...] = ()  # of that page

    def __init__(self, site: ReportPart, name: str) -> None:
        self.site, self.name, self.say = site, name, site.messages.text
        self.found = site.report.sections[name]
        self.id = name.replace("_", "-")
        self.path = routes.section_page(self.id)
        self.units = Units(site.messages, site.config.currency)

    @property
    def title(self) -> str:
        return self.say(f"{self.name}.title")

    @property
    def shown(self) -> bool:
        return True

    def listing(
        self, by_model: Mapping[str, Figures] | None, key: Callable[[Figures], Any] = lambda _: 0
    ) -> Listing[Figures]:
        """In order of `key`, and where that is equal, of the leaderboard."""
        standing = self.site.standing
        every = [(model, by_model[model]) for model in standing if by_model and model in by_model]
        every.sort(key=lambda row: (not standing[row[0]].ranked, key(row[1])))
        ranked = [row for row in every if standing[row[0]].ranked]
        return Listing(every, ranked or every, len(standing) - len(every))

    def points(
        self, notable: Iterable[str], every: Collection[str], place: Callable[[str], Point]
    ) -> dict[str, Point]:
        """The notable models, then the others by rank. `place` gives a model's figures as its hover."""
        others = (model for model in self.site.standing if model in every)
        models = list(dict.fromkeys([*notable, *others]))[:MOST_POINTS]
        labels, points = self._labels(models), {}
        for model in models:
            point = place(model)
            hover = self.say("section.hover", model=self.site.model_name(model), figures=point.hover)
            ranges: dict[str, Any] = {"x_range": None, "y_range": None} if len(models) > _MOST_RANGES else {}
            label, href = labels.get(model, ""), routes.model_file(model)
            points[model] = replace(point, hover=hover, label=label, href=href, **ranges)
        return points

    def on_day(self, day: date, y: float, figure: str, y_range: tuple[float, float] | None = None) -> Point:
        hover = self.say("section.dated", figure=figure, date=str(day))
        return Point(day.toordinal(), y, hover, y_range=y_range)

    def best_and_others(
        self, points: Mapping[str, Point], best: Collection[str], legend: str
    ) -> list[Series]:
        """The best models as solid dots on a staircase, and the others as hollow ones."""
        solid = [point for model, point in points.items() if model in best]
        hollow = [point for model, point in points.items() if model not in best]
        series = [
            Series("line", _staircase(solid[::-1]), tone="faint"),
            Series("points", solid, self.say(legend)),
            Series("points", hollow, self.say("section.others"), "grey", hollow=True),
        ]
        return [drawn for drawn in series if drawn.points]

    def score_axis(self, largest: float) -> Axis:
        step = axis_from_zero(largest, str).ticks[1][0]
        decimals, title = max(0, -math.floor(math.log10(step))), self.say("section.score_axis")
        return axis_from_zero(largest, lambda value: self.site.messages.number(value, decimals), title)

    def _labels(self, models: Sequence[str]) -> dict[str, str]:
        """Short names for the first of a chart's models. The hover and the table have the whole."""
        named = models[: _MOST_LABELS if len(models) <= _CLOUD else _LABELS_IN_A_CLOUD]
        names = short_names([self.site.model_name(model) for model in named], _LONGEST_LABEL)
        short = {model: names[self.site.model_name(model)] for model in named}
        used = list(short.values())
        return {model: label for model, label in short.items() if used.count(label) == 1}


def _staircase(points: Sequence[Point]) -> list[Point]:
    """Each level holds until the next point: nothing is known of the ground between two models."""
    steps = [Point(point.x, point.y) for point in points[:1]]
    for before, after in pairwise(points):
        steps += [Point(after.x, before.y), Point(after.x, after.y)]
    return steps
