"""What the optional sections share: the runs that count, and sums that ignore their order."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl

from sitegen.analysis.arrays import Z95, model_bounds
from sitegen.results.schema import MAIN
from sitegen.results.table import Results

# Small numbers are added as whole multiples of 1 / this, since a sum of floats depends on its order.
FIXED_POINT = 10**10


def main_runs(results: Results) -> pl.LazyFrame:
    """Reruns are taken on failures only, so they would bias every rate."""
    return results.verdicts.lazy().filter(pl.col("phase") == MAIN)


def finished_runs(results: Results) -> pl.LazyFrame:
    return main_runs(results).filter("finished")


def each_model(results: Results, table: pl.DataFrame) -> Iterator[tuple[str, pl.DataFrame]]:
    """The rows of each model that has any, from a table in order of model."""
    edges = model_bounds(table["model"].to_numpy(), len(results.models))
    for model, start, end in zip(results.models, edges[:-1], edges[1:], strict=True):
        if end > start:
            yield model, table.slice(start, end - start)


def totals_by_model(results: Results, runs: pl.LazyFrame, /, **totals: pl.Expr) -> dict[str, dict[str, Any]]:
    rows = runs.group_by("model").agg(**totals).sort("model").collect().to_dicts()
    return {results.models[row.pop("model")]: row for row in rows}


def steady_mean(values: pl.Expr) -> pl.Expr:
    """A mean to ten decimal places that is the same in any order of the rows."""
    total = (values.cast(pl.Float64) * FIXED_POINT).round().cast(pl.Int64).sum()
    return pl.when(values.count() > 0).then(total / values.count() / FIXED_POINT)


def tidy(value: float | np.floating[Any]) -> float:
    """Nine significant figures: the last bits of a logarithm differ between machines."""
    return float(f"{value:.9g}") + 0.0


def t_quantile(freedom: float) -> float:
    """Student's 97.5th percentile by the Cornish–Fisher series; within 1% from two degrees of freedom."""
    z = Z95
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return sum(term / max(freedom, 1.0) ** power for power, term in enumerate(terms))


def pareto_frontier(points: Mapping[str, tuple[float, float]]) -> tuple[str, ...]:
    """The points that no other matches in both values and undercuts in one."""
    frontier: list[str] = []
    for model in sorted(points, key=lambda model: (points[model], model)):
        last = points[frontier[-1]] if frontier else points[model]
        if points[model][1] < last[1] or points[model] == last:
            frontier.append(model)
    return tuple(frontier)
