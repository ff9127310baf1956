"""A chart as data. It is drawn twice: as HTML that needs no script, and by Plotly once that has loaded."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

# Greys, from strong to faint. "solo" is the red that means "only this model failed", and nothing else.
Tone = Literal["ink", "grey", "faint", "solo"]

_MOST_CATEGORIES = 16  # that have a tick


@dataclass(frozen=True)
class Axis:
    """Values are plain numbers: for dates, use ordinals and label the ticks."""

    low: float
    high: float
    ticks: Sequence[tuple[float, str]]
    title: str = ""
    log: bool = False

    def position(self, value: float) -> float:
        """From 0 at `low` to 100 at `high`."""
        scale = math.log10 if self.log else float
        return round(100 * (scale(value) - scale(self.low)) / (scale(self.high) - scale(self.low)), 2)


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    hover: str = ""
    label: str = ""  # printed by the mark; on the last point of a line, in the right margin if there is one
    href: str = ""  # from the site's root
    y_range: tuple[float, float] | None = None
    x_range: tuple[float, float] | None = None
    base: float = 0  # where a stacked bar starts; `y` is its height


@dataclass(frozen=True)
class Series:
    kind: Literal["bars", "line", "points"]
    points: Sequence[Point]
    name: str = ""  # named series are in the legend
    tone: Tone = "ink"
    hollow: bool = False  # outlined bars and points, or a dashed line
    dots: bool = False  # on a line
    width: float = 0.8  # of bars, in units of x


@dataclass(frozen=True)
class Chart:
    description: str  # what a screen reader says; the numbers belong in a table beside the chart
    x: Axis
    y: Axis
    series: Sequence[Series]
    height: int = 280  # of the plot, in pixels
    left_margin: int = 48
    right_margin: int = 12  # over 60, it holds the labels of line ends


def axis_from_zero(
    largest: float, label: Callable[[float], str], title: str = "", *, whole: bool = False
) -> Axis:
    """About four round steps. `whole` keeps them to whole numbers."""
    rough = max(largest, 1 if whole else 0.004) / 4
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough * 0.8)
    step = max(step, 1) if whole else step
    count = max(math.ceil(largest / step - 1e-9), 1)
    values = [round(step * n, 12) for n in range(count + 1)]
    return Axis(0, values[-1], [(value, label(value)) for value in values], title)


def category_axis(labels: Iterable[str], title: str = "") -> Axis:
    """Categories stand at 0, 1, 2…"""
    every = list(labels)
    room = max(2, min(_MOST_CATEGORIES, 34 // max(map(len, every))))
    return Axis(-0.5, len(every) - 0.5, list(enumerate(every))[:: math.ceil(len(every) / room)], title)


def short_names(names: Sequence[str], most: int = 22) -> dict[str, str]:
    """Names for a chart, as far as they stay distinct; the table beside it has the whole."""

    def cut(name: str, kept_at_end: int) -> str:
        name = re.sub(r"^(?:[\w.-]+/)+(?=.)", "", name)  # its vendor
        start, end = name[: most - 1 - kept_at_end], name[len(name) - kept_at_end :]
        return name if len(name) <= most else f"{start}…{end}"

    if max(map(len, names), default=0) > most:
        for kept_at_end in (0, 6, 12):
            short = {name: cut(name, kept_at_end) for name in names}
            if len(set(short.values())) == len(short):
                return short
    return {name: name if len(name) <= most else f"{name[:10]}…{name[11 - most :]}" for name in names}
