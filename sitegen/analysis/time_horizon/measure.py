"""The time horizon: the length of task, in a person's time, at which a model's success falls to a rate."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from sitegen.analysis.arrays import PRIVATE, Floats
from sitegen.analysis.logistic import PENALTY, sigmoid
from sitegen.analysis.runs import tidy
from sitegen.analysis.time_horizon.tasks import Tasks
from sitegen.analysis.time_horizon.uncertainty import influence_on_crossing, interval

STRONG_PENALTY = 0.1
LONGEST_DROPPED = 3

# A crossing further than this many doublings outside the measured lengths is given no number.
REACH_ABOVE = 7
REACH_BELOW = 30


@dataclass(frozen=True)
class Crossing:
    side: Literal["below", "within", "above"]  # the lengths that this model was measured on
    minutes: float | None
    held: float = field(metadata=PRIVATE)  # the minutes, or the measured length that is nearest to them


@dataclass(frozen=True)
class Horizon:
    """Where a curve crosses one rate, and where it would with other choices."""

    side: str
    longer_items: int
    without_longest: Crossing | None
    strong_penalty: Crossing | None
    estimate: Crossing = field(metadata=PRIVATE)
    ends: tuple[Crossing, Crossing] | None = field(metadata=PRIVATE)  # None where the estimate has no number
    span: tuple[float, float] = field(metadata=PRIVATE)  # the interval, held to the measured lengths

    @property
    def measured(self) -> bool:
        return self.side == "within"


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

    shape: str  # as in Tasks
    items: int
    attempts: int
    passes: int
    shortest: float
    longest: float
    bins: tuple[LengthBin, ...]
    intercept: float | None = None
    slope: float | None = None
    p50: Horizon | None = None
    p80: Horizon | None = None

    @property
    def measured(self) -> float | None:
        """The 50% horizon, if it was not extrapolated."""
        return self.p50.estimate.minutes if self.p50 and self.p50.measured else None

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


def describe_fit(tasks: Tasks, bin_width: int, resampled: Floats | None) -> HorizonFit:
    fit = HorizonFit(
        shape=tasks.shape,
        items=len(tasks.item),
        attempts=int(tasks.attempts.sum()),
        passes=int(tasks.passes.sum()),
        shortest=tidy(tasks.minutes.min()),
        longest=tidy(tasks.minutes.max()),
        bins=_bins(tasks, bin_width),
    )
    if not tasks.falls:
        return fit
    height, slope = tasks.curve[0]
    p50, p80 = _horizons(tasks, resampled)
    return replace(fit, intercept=tidy(height - slope * tasks.centre), slope=tidy(slope), p50=p50, p80=p80)


def _horizons(tasks: Tasks, resampled: Floats | None) -> Iterator[Horizon]:
    passed = np.flatnonzero(tasks.passes)
    kept = np.ones(len(tasks.item), dtype=bool)
    kept[passed[np.argsort(-tasks.minutes[passed], kind="stable")[:LONGEST_DROPPED]]] = False
    fewer = tasks.only(kept)
    thinned = fewer.fit(PENALTY, start=tasks.curve[0]) if kept.any() else None
    stiff = tasks.fit(STRONG_PENALTY, start=tasks.curve[0])

    def crossing(fitted: Tasks, curve: Floats, rate: float) -> Crossing | None:
        log_minutes = float(fitted.log_crossings(curve, rate)[0])
        return _locate(tasks, log_minutes) if math.isfinite(log_minutes) else None

    for rate in (0.5, 0.8):
        log_minutes = float(tasks.log_crossings(tasks.curve, rate)[0])
        estimate = _locate(tasks, log_minutes)
        ends = None if estimate.minutes is None else _ends(tasks, rate, log_minutes, resampled)
        yield Horizon(
            side=estimate.side,
            longer_items=int((np.log2(tasks.minutes) > log_minutes + 1e-9).sum()),
            without_longest=None if thinned is None else crossing(fewer, thinned, rate),
            strong_penalty=crossing(tasks, stiff, rate),
            estimate=estimate,
            ends=ends,
            span=(ends[0].held, ends[1].held) if ends else (tasks.minutes.min(), tasks.minutes.max()),
        )


def _ends(tasks: Tasks, rate: float, estimate: float, curves: Floats | None) -> tuple[Crossing, Crossing]:
    resampled = None if curves is None else tasks.log_crossings(curves, rate)
    low, high = interval(estimate, influence_on_crossing(tasks, estimate), resampled)
    if cliff := tasks.cliff():
        # Every resample has the same cliff, so resampling cannot see that the drop may lie anywhere in it.
        low = min(low, math.log2(cliff[0]) if cliff[0] else -math.inf)
        high = max(high, math.log2(cliff[1]))
    return _locate(tasks, low), _locate(tasks, high)


def _locate(tasks: Tasks, log_minutes: float) -> Crossing:
    shortest, longest = tasks.minutes.min(), tasks.minutes.max()
    under, over = math.log2(shortest) - log_minutes, log_minutes - math.log2(longest)
    in_reach = under <= REACH_BELOW and over <= REACH_ABOVE and log_minutes < 1000
    minutes = tidy(2**log_minutes) if in_reach else None
    if over > 1e-9:
        return Crossing("above", minutes, tidy(longest))
    if under > 1e-9:
        return Crossing("below", minutes, tidy(shortest))
    return Crossing("within", minutes, minutes or tidy(longest))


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
