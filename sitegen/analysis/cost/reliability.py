"""Whether a model does it every time: any of k attempts against all of them, and keeping the format."""

from dataclasses import dataclass
from statistics import median_low

import numpy as np
import polars as pl

from sitegen.analysis.arrays import Counts, Floats
from sitegen.analysis.outcomes import Outcomes
from sitegen.analysis.runs import finished_runs, tidy, totals_by_model
from sitegen.results.table import Results

KS = (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 16, 20, 32, 50, 64, 100)

# A few stray repeats say nothing: it takes this many repeated items, or half of a model's items.
ENOUGH_ITEMS = 10

# A model's curve goes as far as this share of its repeated items allows.
ITEMS_KEPT = 0.8


@dataclass(frozen=True)
class AtK:
    k: int
    any_passes: float  # pass@k
    all_pass: float  # pass^k


@dataclass(frozen=True)
class RetryCurve:
    items: int  # the same items at every k, or the curve would also show a change of items
    points: tuple[AtK, ...]


@dataclass(frozen=True)
class Retries:
    k: int  # the most attempts that at least half of these models can be compared at
    models: dict[str, RetryCurve]


@dataclass(frozen=True)
class FormatCompliance:
    attempts: int
    well_formed: int
    failures: int
    malformed_failures: int
    rate: float


def retries(results: Results, outcomes: Outcomes) -> Retries | None:
    repeats = (pl.col("item") == pl.col("item").shift()) & (pl.col("model") == pl.col("model").shift())
    if not finished_runs(results).select(repeats.any()).collect().item():
        return None
    models = {}
    for index, model in enumerate(results.models):
        attempts, passes = outcomes.attempts[index].astype(np.int64), outcomes.passes[index].astype(np.int64)
        repeated = np.sort(attempts[attempts > 1])[::-1]
        if repeated.size and repeated.size >= min(ENOUGH_ITEMS, np.count_nonzero(attempts) / 2):
            most = repeated[int(np.ceil(ITEMS_KEPT * repeated.size)) - 1]
            models[model] = _curve(attempts, passes, [k for k in KS if k <= most])
    if not models:
        return None
    return Retries(k=median_low(curve.points[-1].k for curve in models.values()), models=models)


def at_k(attempts: Counts, passes: Counts, k: int) -> RetryCurve | None:
    """The one point, for a model that has k attempts at enough of its items."""
    enough = np.count_nonzero(attempts >= k) >= max(1, ITEMS_KEPT * np.count_nonzero(attempts))
    return _curve(attempts, passes, [k]) if enough else None


def _curve(attempts: Counts, passes: Counts, ks: list[int]) -> RetryCurve:
    most = ks[-1]
    kept = attempts >= most
    base = int(attempts.max()) + 1
    records, items = np.unique(attempts[kept] * base + passes[kept], return_counts=True)
    attempts, passes = np.divmod(records, base)
    all_pass = np.average(_all_among(passes, attempts, most), axis=0, weights=items)
    all_fail = np.average(_all_among(attempts - passes, attempts, most), axis=0, weights=items)
    points = (AtK(k, tidy(1 - all_fail[k - 1]), tidy(all_pass[k - 1])) for k in ks)
    return RetryCurve(items=int(items.sum()), points=tuple(points))


def _all_among(some: Counts, attempts: Counts, most: int) -> Floats:
    """C(some, k) / C(attempts, k) for k = 1..most: the chance that k attempts all fall among `some`."""
    taken = np.arange(most)
    return np.cumprod(np.maximum(some[:, None] - taken, 0) / (attempts[:, None] - taken), axis=1)


def format_compliance(results: Results) -> dict[str, FormatCompliance] | None:
    if not results.has("format_ok"):
        return None
    well_formed, failed = pl.col("format_ok"), ~pl.col("passed")
    totals = totals_by_model(
        results,
        finished_runs(results).filter(well_formed.is_not_null()),
        attempts=pl.len(),
        well_formed=well_formed.sum(),
        failures=failed.sum(),
        malformed_failures=(failed & ~well_formed).sum(),
    )
    rates = {model: tidy(counts["well_formed"] / counts["attempts"]) for model, counts in totals.items()}
    return {model: FormatCompliance(**counts, rate=rates[model]) for model, counts in totals.items()} or None
