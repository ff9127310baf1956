"""Tasks that are graded by test suites, and how their runs ended."""

from dataclasses import dataclass

import polars as pl

from sitegen.analysis.arrays import share
from sitegen.analysis.long_tasks.endings import EarlyStops, FailureModes, early_stops, failure_modes
from sitegen.analysis.long_tasks.suites import Patches, Suites, measure_suites, patches
from sitegen.analysis.outcomes import Outcomes, count_cells
from sitegen.analysis.ranking.leaderboard import Leaderboard
from sitegen.analysis.ranking.weighing import Scope, Weighing
from sitegen.results.table import Results


@dataclass(frozen=True)
class Contamination:
    """The items keep their published weights, so only the choice of items differs between the scores."""

    items: int
    contaminated_items: int
    score: float | None
    clean_score: float | None
    clean_pass_rate: float | None
    contaminated_pass_rate: float | None


def measure_contamination(
    results: Results, outcomes: Outcomes, board: Leaderboard
) -> dict[str, Contamination] | None:
    if not results.has("contaminated"):
        return None
    stated = count_cells(results, pl.col("contaminated").is_not_null())
    flagged = count_cells(results, pl.col("contaminated")) > 0
    weighing = Weighing(outcomes, board.flat_weights, Scope(board.scored))
    found = {}
    for index, model in enumerate(results.models):
        finished = weighing.finished(index)
        if not (stated[index].any() and finished.any()):
            continue
        seen, clean = finished & flagged[index], finished & ~flagged[index]
        failures, weights = weighing.terms(index)
        rates = outcomes.shares(index)
        found[model] = Contamination(
            items=int(finished.sum()),
            contaminated_items=int(seen.sum()),
            score=share(failures.sum(), weights.sum()),
            clean_score=share(failures[clean].sum(), weights[clean].sum()),
            clean_pass_rate=share(rates[clean].sum(), int(clean.sum())),
            contaminated_pass_rate=share(rates[seen].sum(), int(seen.sum())),
        )
    return found or None


@dataclass(frozen=True)
class LongTaskFigures:
    test_suites: Suites | None
    patches: dict[str, Patches] | None
    early_stops: dict[str, EarlyStops] | None
    failure_modes: FailureModes | None
    contamination: dict[str, Contamination] | None


def analyse(results: Results, outcomes: Outcomes, board: Leaderboard) -> LongTaskFigures:
    return LongTaskFigures(
        test_suites=measure_suites(results, board.scores),
        patches=patches(results),
        early_stops=early_stops(results),
        failure_modes=failure_modes(results),
        contamination=measure_contamination(results, outcomes, board),
    )
