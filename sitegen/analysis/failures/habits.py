"""How models fail: near misses on length, trap answers, and verdicts that flip between samples."""

import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import polars as pl

from sitegen.analysis.arrays import number, share
from sitegen.analysis.outcomes import Outcomes, count_cells
from sitegen.analysis.runs import each_model, finished_runs, totals_by_model
from sitegen.answers.summary import TextSummary
from sitegen.results.schema import MAIN, STABILITY
from sitegen.results.table import Results


@dataclass(frozen=True)
class NearMisses:
    """Among failed main attempts whose length was not the one asked for."""

    failures: int
    off_by_one: int
    off_by_one_share: float | None
    too_short: int
    too_short_share: float | None
    mean_error: float | None
    error_spread: float | None  # the standard deviation


@dataclass(frozen=True)
class Rate:
    count: int
    cases: int
    share: float | None


@dataclass(frozen=True)
class Flips(Rate):
    source: str  # "stability" or "main"


@dataclass(frozen=True)
class Habits:
    """Each table holds only the models for which it was measured."""

    near_misses: dict[str, NearMisses]
    near_miss_total: Rate  # off by one
    traps: dict[str, Rate]
    trap_total: Rate
    flips: dict[str, Flips]
    flip_total: Rate

    @property
    def measured(self) -> bool:
        return bool(self.near_misses or self.traps or self.flips)


def find_habits(results: Results, outcomes: Outcomes, summary: TextSummary) -> Habits:
    misses, flips, trapped = _near_misses(results), _flips(results, outcomes), pl.col("trapped")
    with_traps = summary.failed.lazy().filter(trapped.is_not_null(), phase=MAIN)
    counted = totals_by_model(results, with_traps, count=trapped.sum(), cases=pl.len())
    traps = {model: Rate(**counts, share=share(*counts.values())) for model, counts in counted.items()}
    by_one = [Rate(found.off_by_one, found.failures, found.off_by_one_share) for found in misses.values()]
    return Habits(misses, _total(by_one), traps, _total(traps.values()), flips, _total(flips.values()))


def _total(rates: Collection[Rate]) -> Rate:
    count, cases = sum(rate.count for rate in rates), sum(rate.cases for rate in rates)
    return Rate(count, cases, share(count, cases))


def _near_misses(results: Results) -> dict[str, NearMisses]:
    if not results.has("length_target", "length_actual"):
        return {}
    error = pl.col("length_actual") - pl.col("length_target")
    missed = finished_runs(results).filter(~pl.col("passed"), error != 0).select("model", error=error)
    found = {}
    for model, rows in each_model(results, missed.collect()):
        errors = rows["error"].to_numpy()
        n, by_one, short = len(errors), int((np.abs(errors) == 1).sum()), int((errors < 0).sum())
        spread = number(errors.std(ddof=1) if n > 1 else math.nan)
        found[model] = NearMisses(
            n, by_one, share(by_one, n), short, share(short, n), number(errors.mean()), spread
        )
    return found


def _flips(results: Results, outcomes: Outcomes) -> dict[str, Flips]:
    """From a model's stability samples if it has them, and else from its repeated main attempts."""
    sources = {"main": outcomes}
    if (results.verdicts["phase"] == STABILITY).any():
        sampled = (pl.col("phase") == STABILITY) & pl.col("finished")
        passed = sampled & pl.col("passed")
        sources["stability"] = Outcomes(count_cells(results, sampled), count_cells(results, passed))
    found = {}
    for source, counts in sources.items():
        repeated = (counts.attempts >= 2).sum(axis=1).tolist()
        flipped = ((counts.passes > 0) & (counts.passes < counts.attempts)).sum(axis=1).tolist()
        for model, count, cases in zip(results.models, flipped, repeated, strict=True):
            if cases:
                found[model] = Flips(count, cases, share(count, cases), source)
    return dict(sorted(found.items()))
