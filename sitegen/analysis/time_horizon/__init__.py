"""How long a task, in a person's time, each model can do."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from sitegen.analysis.arrays import Floats
from sitegen.analysis.outcomes import Outcomes
from sitegen.analysis.ranking.leaderboard import Leaderboard
from sitegen.analysis.runs import steady_mean, tidy
from sitegen.analysis.time_horizon.measure import Horizon, HorizonFit, describe_fit
from sitegen.analysis.time_horizon.tasks import Tasks
from sitegen.analysis.time_horizon.trend import Trend, horizon_trend
from sitegen.analysis.time_horizon.uncertainty import RESAMPLES, resample_curves
from sitegen.results.table import Results

MAX_BINS = 10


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
class FloorAndCeiling:
    """Whether the models that reach furthest are also those that fail least on easy items."""

    scores: dict[str, float]  # of the ranked models whose 50% horizon was measured, best first
    lowest_score: str
    longest_horizon: str
    pairs: int
    reversed_pairs: int  # in which the model with the longer horizon has the worse score


@dataclass(frozen=True)
class TimeHorizonFigures:
    task_lengths: TaskLengths
    time_horizons: dict[str, TimeHorizon]
    time_horizon_fits: dict[str, HorizonFit]
    time_horizon_trend: Trend | None
    floor_and_ceiling: FloorAndCeiling | None


def analyse(results: Results, outcomes: Outcomes, board: Leaderboard) -> TimeHorizonFigures:
    minutes, not_positive = _item_lengths(results)
    family = results.items["family"].rank("dense").to_numpy().astype(np.int64) - 1
    by_model = {}
    for model, attempts, passes in zip(results.models, outcomes.attempts, outcomes.passes, strict=True):
        item = np.flatnonzero((attempts > 0) & (minutes > 0))
        if item.size:
            by_model[model] = Tasks(item, family[item], minutes[item], attempts[item], passes[item])

    timed = minutes[minutes > 0]
    falling = {model: tasks for model, tasks in by_model.items() if tasks.falls}
    resampled = resample_curves(falling, results.config.seed)
    bin_width = math.ceil(np.ptp(np.log2(timed)) / (MAX_BINS - 1)) or 1 if timed.size else 1
    fits = {model: describe_fit(tasks, bin_width, resampled.get(model)) for model, tasks in by_model.items()}
    scores = board.scores
    ranked = {model: fit for model, fit in fits.items() if model in scores}
    return TimeHorizonFigures(
        task_lengths=TaskLengths(
            items=timed.size,
            families=len(np.unique(family[minutes > 0])),
            distinct=len(np.unique(timed)),
            shortest=tidy(timed.min()) if timed.size else None,
            longest=tidy(timed.max()) if timed.size else None,
            without_length=len(minutes) - timed.size - not_positive,
            not_positive=not_positive,
            resamples=RESAMPLES if resampled else 0,
        ),
        time_horizons={m: TimeHorizon(*_minutes(fit.p50), *_minutes(fit.p80)) for m, fit in fits.items()},
        time_horizon_fits=fits,
        time_horizon_trend=horizon_trend(results, ranked, falling, resampled),
        floor_and_ceiling=floor_and_ceiling(ranked, scores),
    )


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


def _minutes(horizon: Horizon | None) -> tuple[float | None, ...]:
    if not (horizon and horizon.ends):
        return None, None, None
    return horizon.estimate.minutes, horizon.ends[0].minutes or 0.0, horizon.ends[1].minutes


def floor_and_ceiling(fits: Mapping[str, HorizonFit], scores: Mapping[str, float]) -> FloorAndCeiling | None:
    measured = {model: fit.measured for model, fit in fits.items() if fit.measured}
    models = sorted(measured.keys() & scores.keys(), key=lambda m: (scores[m], -measured[m], m))
    if len(models) < 2:
        return None
    floor, ceiling = (np.array([values[model] for model in models]) for values in (scores, measured))
    return FloorAndCeiling(
        scores={model: scores[model] for model in models},
        lowest_score=models[0],
        longest_horizon=max(models, key=measured.__getitem__),
        pairs=len(models) * (len(models) - 1) // 2,
        reversed_pairs=int(((floor[:, None] > floor) & (ceiling[:, None] > ceiling)).sum()),
    )
