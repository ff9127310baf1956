"""How fast the best 50% horizon has grown over release dates."""

import datetime
import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from sitegen.analysis.arrays import Floats
from sitegen.analysis.runs import tidy
from sitegen.analysis.time_horizon.measure import HorizonFit
from sitegen.analysis.time_horizon.tasks import Tasks
from sitegen.analysis.time_horizon.uncertainty import Influence, influence_on_crossing, interval
from sitegen.analysis.trends import record_setters, release_dates
from sitegen.results.table import Results

# Growth slower than a doubling in a century is called none.
SLOWEST_DOUBLING_DAYS = 36_525


@dataclass(frozen=True)
class Doubling:
    """A line through log horizon. `days_high` is None when the data allow no growth at all."""

    days: float
    days_low: float
    days_high: float | None
    start: datetime.date
    start_minutes: float
    end: datetime.date
    end_minutes: float


@dataclass(frozen=True)
class Trend:
    released: dict[str, datetime.date]
    frontier: tuple[str, ...]  # the best at their release, oldest first
    out_of_range: tuple[str, ...]  # dated models whose horizon was not measured, and so is not on the line
    doubling: Doubling | None


def horizon_trend(
    results: Results, fits: Mapping[str, HorizonFit], tasks: Mapping[str, Tasks], curves: Mapping[str, Floats]
) -> Trend | None:
    """`fits` are the ranked models', and `curves` the resampled ones."""
    if not (released := release_dates(results.config, fits)):
        return None
    heights = {}
    for model, fit in fits.items():
        # A model beyond the longest task has no place on the line, yet later ones below it set no record.
        if fit.shape == "all_passed" or (fit.p50 and fit.p50.side == "above"):
            heights[model] = fit.longest
        elif fit.measured:
            heights[model] = fit.measured
    frontier = {model: released[model] for model in record_setters(heights, released) if fits[model].measured}
    out_of_range = tuple(model for model in released if not fits[model].measured)
    doubling = _doubling(frontier, tasks, curves, results.items.height) if len(frontier) > 1 else None
    return Trend(released, tuple(frontier), out_of_range, doubling)


def _doubling(
    frontier: dict[str, datetime.date],
    by_model: Mapping[str, Tasks],
    curves: Mapping[str, Floats],
    items: int,
) -> Doubling | None:
    days = np.array([day.toordinal() for day in frontier.values()], dtype=np.float64)
    days -= days.mean()
    # The least-squares slope is this weighted sum of the heights.
    share = days / (days**2).sum()
    tasks = [by_model[model] for model in frontier]
    heights = np.array([record.log_crossings(record.curve, 0.5)[0] for record in tasks])
    slope = float((share * heights).sum())
    if slope * SLOWEST_DOUBLING_DAYS < 1:
        return None

    family = np.full(items, -1)
    shift, luck, leverage = np.zeros((3, items))
    for record, height, part in zip(tasks, heights, share, strict=True):
        influence = influence_on_crossing(record, height)
        family[record.item] = record.family
        shift[record.item] += part * influence.shift
        luck[record.item] += part**2 * influence.luck
        leverage[record.item] += part**2 * influence.leverage
    used = family >= 0
    resampled: Floats | None = None
    if curves:
        drawn = [by_model[m].log_crossings(curves[m], 0.5) for m in frontier]
        with np.errstate(invalid="ignore"):
            resampled = (share[:, None] * np.array(drawn)).sum(axis=0)
    low, high = interval(slope, Influence(family[used], shift[used], luck[used], leverage[used]), resampled)

    start, end = np.minimum(heights.mean() + slope * days[[0, -1]], 1000)
    return Doubling(
        days=tidy(1 / slope),
        days_low=tidy(1 / high) if math.isfinite(high) else 0.0,
        days_high=tidy(1 / low) if low * SLOWEST_DOUBLING_DAYS >= 1 else None,
        start=min(frontier.values()),
        start_minutes=tidy(2**start),
        end=max(frontier.values()),
        end_minutes=tidy(2**end),
    )
