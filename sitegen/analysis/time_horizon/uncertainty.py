"""95% intervals for what is read off the curves.

A resample draws families, then items within them, then attempts. That counts the noise of a lower stage
again at each stage above it: an item's pass rate already carries the luck of its attempts. The plain 2.5th
and 97.5th percentiles would therefore cover the truth up to 99.9% of the time, and with few families too
seldom. So the percentiles are moved by the ratio of the spread that the estimate has to the spread that
the resamples have, both worked out from each item's influence on the estimate.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from sitegen.analysis.arrays import Counts, Floats
from sitegen.analysis.logistic import PENALTY, fit_curves, sigmoid, solve_curvature
from sitegen.analysis.runs import t_quantile
from sitegen.analysis.time_horizon.tasks import Tasks

RESAMPLES = 1000

# Past this many pairs of a model and an item, resampling takes too long and the influences alone are used.
MAX_RESAMPLED_PAIRS = 30_000

# The outermost percentile that this many resamples can place, in standard deviations.
FURTHEST = 2.576

BLOCK_CELLS = 100_000


@dataclass(frozen=True, eq=False)
class Influence:
    """How each item moves an estimate, to first order."""

    family: Counts
    shift: Floats  # by how much its results moved the estimate
    luck: Floats  # the variance of that, from drawing its attempts again
    leverage: Floats  # the variance that one attempt at it would add, by the curve


def influence_on_crossing(tasks: Tasks, log_minutes: float) -> Influence:
    height, slope = tasks.curve[0]
    chance = sigmoid(height + slope * tasks.x)
    spread = tasks.weight * chance * (1 - chance)
    pull = solve_curvature(tasks.x, spread[None], PENALTY, 1.0, log_minutes - tasks.centre)[0]
    lever = tasks.weight * (pull[0] + pull[1] * tasks.x) / -slope
    return Influence(
        family=tasks.family,
        shift=lever * (tasks.rate - chance),
        luck=lever**2 * tasks.rate * (1 - tasks.rate) / tasks.attempts,
        leverage=lever**2 * chance * (1 - chance),
    )


def interval(estimate: float, influence: Influence, resampled: Floats | None) -> tuple[float, float]:
    """Either end may be infinite. A resample that is NaN counts against both ends."""
    by_family = np.bincount(influence.family, influence.shift)
    sizes = np.bincount(influence.family)
    margin = _margin(influence.shift, influence.leverage, fitted=2)
    if np.count_nonzero(sizes) > 1:
        margin = max(margin, _margin(by_family, np.bincount(influence.family, influence.leverage), fitted=1))
    within = influence.shift - (by_family / np.maximum(sizes, 1))[influence.family]
    spread = math.sqrt((by_family**2).sum() + (within**2).sum() + influence.luck.sum())
    deviations = min(margin / spread, FURTHEST) if spread > 0 else FURTHEST
    if resampled is None:
        return estimate - deviations * spread, estimate + deviations * spread

    tail = NormalDist().cdf(-deviations)
    outside = int(tail * len(resampled))
    low = np.sort(np.where(np.isnan(resampled), -np.inf, resampled))[outside]
    high = np.sort(np.where(np.isnan(resampled), np.inf, resampled))[-1 - outside]
    return min(float(low), estimate), max(float(high), estimate)


def _margin(shifts: np.ndarray, leverage: np.ndarray, fitted: int) -> float:
    """Student's margin, with as many units as really bear on the estimate (Satterthwaite's count)."""
    units = float(leverage.sum() ** 2 / max((leverage**2).sum(), 1e-300))
    freedom = max(units - fitted, 1.0)
    return t_quantile(freedom) * math.sqrt((shifts**2).sum() * (freedom + fitted) / freedom)


def resample_curves(by_model: Mapping[str, Tasks], seed: int) -> dict[str, Floats]:
    """Each model's curve in each resample; NaN where none of its items was drawn. Empty past the limit.

    All models share the draws of families and items, so that a trend across them is resampled as a whole.
    """
    if not 0 < sum(len(tasks.item) for tasks in by_model.values()) <= MAX_RESAMPLED_PAIRS:
        return {}
    items, first = np.unique(np.concatenate([tasks.item for tasks in by_model.values()]), return_index=True)
    family = np.concatenate([tasks.family for tasks in by_model.values()])[first]
    random = np.random.default_rng(seed)
    blocks: dict[str, list[Floats]] = {model: [] for model in by_model}
    for drawn in _draw_items(family, random):
        for model, tasks in by_model.items():
            blocks[model].append(_refit(tasks, drawn[:, np.searchsorted(items, tasks.item)], random))
    return {model: np.concatenate(curves) for model, curves in blocks.items()}


def _draw_items(family: Counts, random: np.random.Generator) -> Iterator[Counts]:
    """How often each item is drawn, a row per resample, in blocks that fit the processor's cache."""
    members = np.argsort(family, kind="stable")
    _, starts, sizes = np.unique(family[members], return_index=True, return_counts=True)
    block = max(BLOCK_CELLS // len(family), 1)
    for done in range(0, RESAMPLES, block):
        rows = min(block, RESAMPLES - done)
        families = random.integers(len(sizes), size=rows * len(sizes))
        slots = np.repeat(families, sizes[families])
        row = np.repeat(np.arange(len(families)) // len(sizes), sizes[families])
        item = members[starts[slots] + random.integers(sizes[slots])]
        yield np.bincount(row * len(family) + item, minlength=rows * len(family)).reshape(rows, -1)


def _refit(tasks: Tasks, drawn: Counts, random: np.random.Generator) -> Floats:
    passes = drawn * tasks.rate
    mixed = (tasks.passes > 0) & (tasks.passes < tasks.attempts)
    attempts = tasks.attempts[mixed]
    passes[:, mixed] = random.binomial(drawn[:, mixed] * attempts, tasks.rate[mixed]) / attempts
    total = np.einsum("ri,i->r", drawn, tasks.weight)
    scale = tasks.weight / np.where(total > 0, total, 1)[:, None]
    curves = fit_curves(tasks.x, drawn * scale, passes * scale, start=tasks.curve[0])
    curves[total == 0] = np.nan, -1
    return curves
