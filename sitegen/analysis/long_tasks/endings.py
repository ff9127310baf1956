"""How failed runs ended: long before the budget did, or in one of the modes that the results label."""

from collections import Counter
from dataclasses import dataclass

import polars as pl

from sitegen.analysis.outcomes import count_cells
from sitegen.analysis.runs import each_model, finished_runs, totals_by_model
from sitegen.results.table import Results

MAX_MODES = 12
LONG_TASK_COLUMNS = ("tests_visible", "tests_hidden", "tests_kept", "human_minutes")


@dataclass(frozen=True)
class EarlyStops:
    """Among the finished runs that give both their tokens and their budget."""

    runs: int
    failures: int
    gave_up: int  # failed with over 90% of the budget left
    solved_elsewhere: int  # of those, on an item that the model passed in another run
    early_passes: int  # passed with as much left; where that is common, an early stop says little


@dataclass(frozen=True)
class ModeCounts:
    failures: int
    modes: dict[str, int]
    other: int
    unlabelled: int


@dataclass(frozen=True)
class FailureModes:
    modes: dict[str, int]  # the commonest, over all models, most first
    labelled: int
    models: dict[str, ModeCounts]


def early_stops(results: Results) -> dict[str, EarlyStops] | None:
    if not results.has("tokens", "token_budget"):
        return None
    tokens, budget = pl.col("tokens"), pl.col("token_budget")
    # No run ends without a token, so a zero stands for a count that was not taken.
    budgeted = tokens.is_finite() & (tokens > 0) & budget.is_finite() & (budget > 0)
    early, passed = tokens * 10 < budget, pl.col("passed")
    solved = pl.Series(count_cells(results, pl.col("finished") & passed).ravel() > 0)
    cell = pl.col("model").cast(pl.Int64) * results.items.height + pl.col("item")
    totals = totals_by_model(
        results,
        finished_runs(results).filter(budgeted).with_columns(solved=pl.lit(solved).gather(cell)),
        runs=pl.len(),
        failures=(~passed).sum(),
        gave_up=(early & ~passed).sum(),
        solved_elsewhere=(early & ~passed & pl.col("solved")).sum(),
        early_passes=(early & passed).sum(),
    )
    passes = sum(tally["runs"] - tally["failures"] for tally in totals.values())
    # Short questions under a generous cap end early whether right or wrong, and that is not giving up.
    short_questions = 2 * sum(tally["early_passes"] for tally in totals.values()) >= passes
    if not totals or (short_questions and not any(results.has(column) for column in LONG_TASK_COLUMNS)):
        return None
    return {model: EarlyStops(**counts) for model, counts in totals.items()}


def failure_modes(results: Results) -> FailureModes | None:
    if not results.has("failure_mode"):
        return None
    failures = finished_runs(results).filter(~pl.col("passed"))
    counted = failures.group_by("model", pl.col("failure_mode").cast(pl.String)).len().sort("model").collect()
    overall = counted.drop_nulls().group_by("failure_mode").agg(pl.col("len").sum())
    if overall.is_empty():
        return None
    modes = dict(overall.sort("len", "failure_mode", descending=[True, False]).head(MAX_MODES).rows())
    models = {}
    for model, rows in each_model(results, counted):
        counts = Counter(dict(rows.drop("model").rows()))
        total, unlabelled, named = counts.total(), counts[None], {mode: counts[mode] for mode in modes}
        if total > unlabelled:
            models[model] = ModeCounts(total, named, total - unlabelled - sum(named.values()), unlabelled)
    return FailureModes(modes=modes, labelled=int(overall["len"].sum()), models=models)
