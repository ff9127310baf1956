"""The time horizon: the length of task, in a person's time, at which a model's success falls to a rate."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from sitegen.analysis.arrays import Floats
from sitegen.analysis.logistic import FLAT, PENALTY, sigmoid
from sitegen.analysis.outcomes import Outcomes
from sitegen.analysis.runs import steady_mean, tidy
from sitegen.analysis.time_horizon.tasks import Tasks
from sitegen.analysis.time_horizon.uncertainty import (
    RESAMPLES,
    influence_on_crossing,
    interval,
    resample_curves,
)
from sitegen.results.table import Results

STRONG_PENALTY = 0.1
LONGEST_DROPPED = 3
MAX_BINS = 10

# A crossing further than this many doublings outside the measured lengths is given no number.
REACH_ABOVE = 7
REACH_BELOW = 30

Shape = Literal["falls", "cliff", "all_passed", "all_failed", "one_length", "does_not_fall"]
Side = Literal["below", "within", "above"]


@dataclass(frozen=True)
class TaskLengths:
    items: int
    families: int
    distinct: int
    shortest: float | None
    longest: float | None
    without_length: int
    not_positive: int  # items with a length of zero or less, which has no logarithm
    resamples: int  # zero when the intervals come from the influences alone


@dataclass(frozen=True)
class TimeHorizon:
    """In minutes. An interval that is open below starts at 0, and one that is open above ends in None."""

    p50: float | None = None
    p50_low: float | None = None
    p50_high: float | None = None
    p80: float | None = None
    p80_low: float | None = None
    p80_high: float | None = None


@dataclass(frozen=True)
class Crossing:
    side: Side  # of the lengths that this model was measured on
    minutes: float | None


@dataclass(frozen=True)
class Fragility:
    side: Side
    longer_items: int
    without_longest: Crossing | None
    strong_penalty: Crossing | None


@dataclass(frozen=True)
class LengthBin:
    shortest: float
    longest: float
    minutes: float
    items: int
    success: float


@dataclass(frozen=True)
class HorizonFit:
    """The curve is σ(intercept + slope·log₂ minutes)."""

    shape: Shape
    items: int
    attempts: int
    passes: int
    shortest: float
    longest: float
    bins: tuple[LengthBin, ...]
    intercept: float | None = None
    slope: float | None = None
    p50: Fragility | None = None
    p80: Fragility | None = None

    def curve(self, points: int) -> list[tuple[float, float]]:
        """Minutes and the chance of a pass, over the measured lengths."""
        if self.intercept is None or self.slope is None:
            return []
        log_minutes = np.linspace(math.log2(self.shortest), math.log2(self.longest), points)
        if self.slope * np.ptp(log_minutes) < -points / 2:  # a cliff would fall between two points
            near = (np.linspace(-6, 6, 13) - self.intercept) / self.slope
            log_minutes = np.union1d(log_minutes, near.clip(log_minutes[0], log_minutes[-1]))
        chances = sigmoid(self.intercept + self.slope * log_minutes)
        return [(float(f"{2**x:.5g}"), round(float(y), 4)) for x, y in zip(log_minutes, chances, strict=True)]


@dataclass(frozen=True, eq=False)
class Horizons:
    lengths: TaskLengths
    horizons: dict[str, TimeHorizon]
    fits: dict[str, HorizonFit]
    tasks: dict[str, Tasks]
    resampled: dict[str, Floats]

    def within_range(self) -> dict[str, float]:
        """The 50% horizons that were measured, not extrapolated."""
        return {
            model: minutes
            for model, fit in self.fits.items()
            if fit.p50 and fit.p50.side == "within" and (minutes := self.horizons[model].p50)
        }


def measure_horizons(results: Results, outcomes: Outcomes) -> Horizons:
    minutes, not_positive = _item_lengths(results)
    family = results.items["family"].rank("dense").to_numpy().astype(np.int64) - 1
    by_model = {}
    for model, attempts, passes in zip(results.models, outcomes.attempts, outcomes.passes, strict=True):
        item = np.flatnonzero((attempts > 0) & (minutes > 0))
        if item.size:
            by_model[model] = Tasks(item, family[item], minutes[item], attempts[item], passes[item])

    timed = minutes[minutes > 0]
    shapes = {model: _shape(tasks) for model, tasks in by_model.items()}
    falling = {model: tasks for model, tasks in by_model.items() if shapes[model] in ("falls", "cliff")}
    resampled = resample_curves(falling, results.config.seed)
    bin_width = math.ceil(np.ptp(np.log2(timed)) / (MAX_BINS - 1)) or 1 if timed.size else 1
    horizons, fits = {}, {}
    for model, tasks in by_model.items():
        fits[model] = _describe(tasks, shapes[model], bin_width)
        horizons[model] = TimeHorizon()
        if model in falling:
            curves = resampled.get(model)
            horizons[model] = TimeHorizon(*_horizon(tasks, 0.5, curves), *_horizon(tasks, 0.8, curves))
    lengths = TaskLengths(
        items=timed.size,
        families=len(np.unique(family[minutes > 0])),
        distinct=len(np.unique(timed)),
        shortest=tidy(timed.min()) if timed.size else None,
        longest=tidy(timed.max()) if timed.size else None,
        without_length=len(minutes) - timed.size - not_positive,
        not_positive=not_positive,
        resamples=RESAMPLES if resampled else 0,
    )
    return Horizons(lengths, horizons, fits, falling, resampled)


def _item_lengths(results: Results) -> tuple[Floats, int]:
    """Each item's geometric mean, 0 where it has none, and how many items were given an impossible length."""
    given = pl.col("human_minutes")
    by_item = (
        results.verdicts.lazy()
        .filter(given.is_finite())
        .group_by("item")
        .agg(least=given.min(), most=given.max(), log=steady_mean(pl.when(given > 0).then(given.log(2))))
        .collect()
    )
    usable = by_item.filter(pl.col("least") > 0).select(
        "item", minutes=pl.when(pl.col("least") == pl.col("most")).then("least").otherwise(2 ** pl.col("log"))
    )
    minutes = np.zeros(results.items.height)
    minutes[usable["item"].to_numpy()] = usable["minutes"].round_sig_figs(9).to_numpy()
    return minutes, by_item.height - usable.height


def _shape(tasks: Tasks) -> Shape:
    if (tasks.passes == tasks.attempts).all():
        return "all_passed"
    if not tasks.passes.any():
        return "all_failed"
    if tasks.minutes.min() == tasks.minutes.max():
        return "one_length"
    if tasks.curve[0, 1] >= -FLAT:
        return "does_not_fall"
    return "cliff" if tasks.cliff() else "falls"


def _horizon(tasks: Tasks, rate: float, curves: Floats | None) -> tuple[float | None, ...]:
    estimate = float(tasks.log_crossings(tasks.curve, rate)[0])
    minutes = _locate(tasks, estimate).minutes
    if minutes is None:
        return None, None, None
    resampled = None if curves is None else tasks.log_crossings(curves, rate)
    low, high = interval(estimate, influence_on_crossing(tasks, estimate), resampled)
    if cliff := tasks.cliff():
        # Every resample has the same cliff, so resampling cannot see that the drop may lie anywhere in it.
        low = min(low, math.log2(cliff[0]) if cliff[0] else -math.inf)
        high = max(high, math.log2(cliff[1]))
    return minutes, _locate(tasks, low).minutes or 0.0, _locate(tasks, high).minutes


def _locate(tasks: Tasks, log_minutes: float) -> Crossing:
    under = math.log2(tasks.minutes.min()) - log_minutes
    over = log_minutes - math.log2(tasks.minutes.max())
    side: Side = "below" if under > 1e-9 else "above" if over > 1e-9 else "within"
    in_reach = under <= REACH_BELOW and over <= REACH_ABOVE and log_minutes < 1000
    return Crossing(side, tidy(2**log_minutes) if in_reach else None)


def _describe(tasks: Tasks, shape: Shape, bin_width: int) -> HorizonFit:
    falls = shape in ("falls", "cliff")
    p50, p80 = _fragility(tasks) if falls else (None, None)
    return HorizonFit(
        shape=shape,
        items=len(tasks.item),
        attempts=int(tasks.attempts.sum()),
        passes=int(tasks.passes.sum()),
        shortest=tidy(tasks.minutes.min()),
        longest=tidy(tasks.minutes.max()),
        bins=_bins(tasks, bin_width),
        intercept=tidy(tasks.curve[0, 0] - tasks.curve[0, 1] * tasks.centre) if falls else None,
        slope=tidy(tasks.curve[0, 1]) if falls else None,
        p50=p50,
        p80=p80,
    )


def _fragility(tasks: Tasks) -> list[Fragility]:
    passed = np.flatnonzero(tasks.passes)
    kept = np.ones(len(tasks.item), dtype=bool)
    kept[passed[np.argsort(-tasks.minutes[passed], kind="stable")[:LONGEST_DROPPED]]] = False
    fewer = tasks.only(kept)
    thinned = fewer.fit(PENALTY, start=tasks.curve[0]) if kept.any() else None
    stiff = tasks.fit(STRONG_PENALTY, start=tasks.curve[0])

    def crossing(fitted: Tasks, curve: Floats, rate: float) -> Crossing | None:
        log_minutes = float(fitted.log_crossings(curve, rate)[0])
        return _locate(tasks, log_minutes) if math.isfinite(log_minutes) else None

    found = []
    for rate in (0.5, 0.8):
        estimate = float(tasks.log_crossings(tasks.curve, rate)[0])
        found.append(
            Fragility(
                side=_locate(tasks, estimate).side,
                longer_items=int((np.log2(tasks.minutes) > estimate + 1e-9).sum()),
                without_longest=None if thinned is None else crossing(fewer, thinned, rate),
                strong_penalty=crossing(tasks, stiff, rate),
            )
        )
    return found


def _bins(tasks: Tasks, width: int) -> tuple[LengthBin, ...]:
    """Success by length, weighted as in the fit, so that a good curve runs through the bins."""
    log_minutes = np.log2(tasks.minutes)
    place = np.floor(log_minutes / width).astype(np.int64)
    bins = []
    for index in np.flatnonzero(np.bincount(place - place.min())) + place.min():
        inside = np.flatnonzero(place == index)
        weight, minutes = tasks.weight[inside], tasks.minutes[inside]
        bins.append(
            LengthBin(
                shortest=tidy(minutes.min()),
                longest=tidy(minutes.max()),
                minutes=tidy(2 ** np.average(log_minutes[inside], weights=weight)),
                items=len(inside),
                success=tidy(np.average(tasks.rate[inside], weights=weight)),
            )
        )
    return tuple(bins)
