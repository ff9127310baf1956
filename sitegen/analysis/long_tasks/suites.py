"""Long tasks graded by test suites: how much of each suite passed, and what a patch fixed and broke."""

import datetime
import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import polars as pl

from sitegen.analysis.runs import each_model, finished_runs, steady_mean, t_quantile, tidy, totals_by_model
from sitegen.analysis.trends import record_setters, release_dates
from sitegen.results.table import Results

MAX_GRID_ITEMS = 200
MAX_GRID_MODELS = 20


@dataclass(frozen=True)
class HiddenGap:
    """Over the runs that faced both kinds of test. The interval needs two items."""

    runs: int
    visible: float
    hidden: float
    gap: float
    gap_low: float | None
    gap_high: float | None
    visible_only: int  # runs that passed every visible test and under 90% of the hidden ones


@dataclass(frozen=True)
class SuiteRecord:
    """A rate is a mean over items of a mean over runs, so that each item counts the same."""

    items: int
    runs: int
    tests_passed: float
    solved: float
    nearly_solved: float  # at least 99% of the tests, so the solved runs too
    items_solved: int  # in at least one run
    hidden_gap: HiddenGap | None


@dataclass(frozen=True)
class GridCell:
    runs: int
    solved: int
    best: float
    mean: float


@dataclass(frozen=True)
class GridRow:
    item_id: str
    cells: dict[str, GridCell]


@dataclass(frozen=True)
class SolvedOverTime:
    released: dict[str, datetime.date]
    records: tuple[str, ...]  # solved the most at their release, oldest first
    budgets: dict[str, float]  # each model's median, where it is given
    budgets_differ: bool


@dataclass(frozen=True)
class Suites:
    items: int
    unsolved_items: int
    models: dict[str, SuiteRecord]
    grid_models: tuple[str, ...]  # those that solved the most, the ranked ones first
    grid: tuple[GridRow, ...]  # easiest first; an even sample from easiest to hardest when there are many
    progress: SolvedOverTime | None


@dataclass(frozen=True)
class Patches:
    """Runs by outcome. The last three count only runs that also give their target tests."""

    runs: int
    broke: int
    with_targets: int
    fixed: int
    fixed_and_broke: int


def _share(results: Results, *kinds: str) -> pl.Expr:
    """Of a run's tests of these kinds, those that passed. Null when it has none, or a count is unknown."""
    passed, total = [], []
    for kind in kinds:
        if results.has(f"tests_{kind}", f"tests_{kind}_passed"):
            size, good = pl.col(f"tests_{kind}").cast(pl.Float64), pl.col(f"tests_{kind}_passed")
            absent = size.fill_null(0) <= 0
            passed.append(pl.when(absent).then(0).when(good.is_between(0, size)).then(good))
            total.append(pl.when(absent).then(0).otherwise(size))
    nothing = pl.col("model") * 0.0
    good, size = sum(passed, nothing), sum(total, nothing)
    return pl.when(size > 0).then(good / size)


def measure_suites(results: Results, ranked: Collection[str]) -> Suites | None:
    if not (results.has("tests_visible_passed") or results.has("tests_hidden_passed")):
        return None
    share, visible, hidden = pl.col("share"), pl.col("visible"), pl.col("hidden")
    # Tests that passed before the change are left out of the share, or doing nothing would score well.
    weakest, both = pl.min_horizontal(share, "kept"), (visible + hidden).is_not_null()
    runs = finished_runs(results).select(
        "model",
        "item",
        share=_share(results, "visible", "hidden"),
        **{kind: _share(results, kind) for kind in ("visible", "hidden", "kept")},
    )
    cells = (
        runs.drop_nulls("share")
        .group_by("model", "item")
        .agg(
            runs=pl.len(),
            solved=(weakest == 1).sum(),
            nearly=(weakest >= 0.99 - 1e-12).sum(),
            best=share.max(),
            mean=steady_mean(share),
            paired=both.sum(),
            visible=steady_mean(pl.when(both).then(visible)),
            hidden=steady_mean(pl.when(both).then(hidden)),
            visible_only=((visible == 1) & (hidden < 0.9 - 1e-12)).sum(),
        )
        .sort("model", "item")
        .collect()
    )
    if cells.is_empty():
        return None
    models = {model: _record(rows) for model, rows in each_model(results, cells)}
    items = cells.group_by("item").agg(solved=pl.col("solved").sum(), mean=steady_mean(pl.col("mean")))
    easiest = items.sort("mean", "item", descending=[True, False])["item"]
    best_first = sorted(models, key=lambda m: (m not in ranked, -models[m].solved, -models[m].tests_passed))
    return Suites(
        items=items.height,
        unsolved_items=int((items["solved"] == 0).sum()),
        models=models,
        grid_models=tuple(best_first[:MAX_GRID_MODELS]),
        grid=_grid(results, cells, easiest, best_first[:MAX_GRID_MODELS]),
        progress=_progress(results, {model: models[model].solved for model in models if model in ranked}),
    )


def _record(cells: pl.DataFrame) -> SuiteRecord:
    runs, solved = cells["runs"].to_numpy(), cells["solved"].to_numpy()
    return SuiteRecord(
        items=cells.height,
        runs=int(runs.sum()),
        tests_passed=tidy(cells["mean"].to_numpy().mean()),
        solved=tidy((solved / runs).mean()),
        nearly_solved=tidy((cells["nearly"].to_numpy() / runs).mean()),
        items_solved=int(np.count_nonzero(solved)),
        hidden_gap=_hidden_gap(cells.filter(cells["paired"] > 0)),
    )


def _hidden_gap(cells: pl.DataFrame) -> HiddenGap | None:
    if cells.is_empty():
        return None
    visible, hidden = cells["visible"].to_numpy(), cells["hidden"].to_numpy()
    gaps = visible - hidden
    gap, low, high = float(gaps.mean()), None, None
    if gaps.size > 1:
        margin = t_quantile(gaps.size - 1) * gaps.std(ddof=1) / math.sqrt(gaps.size)
        low, high = tidy(max(gap - margin, -1)), tidy(min(gap + margin, 1))
    return HiddenGap(
        runs=int(cells["paired"].sum()),
        visible=tidy(visible.mean()),
        hidden=tidy(hidden.mean()),
        gap=tidy(gap),
        gap_low=low,
        gap_high=high,
        visible_only=int(cells["visible_only"].sum()),
    )


def _grid(
    results: Results, cells: pl.DataFrame, easiest: pl.Series, models: list[str]
) -> tuple[GridRow, ...]:
    rows = min(len(easiest), MAX_GRID_ITEMS)
    shown = easiest.gather(np.linspace(0, len(easiest) - 1, rows).round().astype(np.int64)).to_list()
    grid = {item: GridRow(results.items["item_id"][item], {}) for item in shown}
    columns = [results.models.index(model) for model in models]
    cells = cells.filter(pl.col("item").is_in(shown), pl.col("model").is_in(columns))
    for cell in cells.iter_rows(named=True):
        figures = GridCell(cell["runs"], cell["solved"], tidy(cell["best"]), tidy(cell["mean"]))
        grid[cell["item"]].cells[results.models[cell["model"]]] = figures
    return tuple(grid.values())


def _progress(results: Results, solved: dict[str, float]) -> SolvedOverTime | None:
    if not (released := release_dates(results.config, solved)):
        return None
    budgets = {}
    if results.has("token_budget"):
        budget = pl.col("token_budget")
        given = finished_runs(results).filter(budget.is_finite(), budget > 0)
        medians = totals_by_model(results, given, median=budget.median())
        budgets = {model: tidy(budget["median"]) for model, budget in medians.items() if model in released}
    return SolvedOverTime(released, record_setters(solved, released), budgets, len(set(budgets.values())) > 1)


def patches(results: Results) -> dict[str, Patches] | None:
    if not results.has("tests_kept", "tests_kept_passed"):
        return None
    fixed, broke = pl.col("fixed"), pl.col("broke")
    runs = finished_runs(results).select(
        "model", fixed=_share(results, "visible", "hidden") == 1, broke=_share(results, "kept") < 1
    )
    totals = totals_by_model(
        results,
        runs.drop_nulls("broke"),
        runs=pl.len(),
        broke=broke.sum(),
        with_targets=fixed.count(),
        fixed=fixed.sum(),
        fixed_and_broke=(fixed & broke).sum(),
    )
    return {model: Patches(**counts) for model, counts in totals.items()} or None
