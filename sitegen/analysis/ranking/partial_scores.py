"""Verdicts that a threshold made of scores, and whether the scores themselves rank the models otherwise."""

from dataclasses import dataclass, replace
from itertools import pairwise

import polars as pl

from sitegen.analysis.ranking.leaderboard import Leaderboard
from sitegen.analysis.runs import finished_runs, totals_by_model
from sitegen.config.measure import Measure
from sitegen.results.metadata import THRESHOLD
from sitegen.results.table import Results


@dataclass(frozen=True)
class PartialScores:
    thresholds: tuple[str, ...]  # several, if the sources were graded differently
    other_order: dict[str, float]  # the ranked models' mean scores, best first; empty if the board agrees
    other_leader: bool  # the best mean score is not a leader's


def with_default_measure(results: Results) -> Results:
    """Partial scores rank by their mean, unless the author chose a measure or the score that passes."""
    config = results.config
    chosen = config.stated & {"rank_by", "pass_threshold"}
    if chosen or _thresholds(results) != ["1"]:
        return results
    return replace(results, config=replace(config, rank_by=Measure.MEAN_SCORE))


def _thresholds(results: Results) -> list[str]:
    """Those with which sitegen made verdicts of scores that are not all 0 or 1."""
    used = {choice.value for choice in results.choices if choice.setting == THRESHOLD}
    return sorted(used, key=float) if results.has("score") else []


def find_partial_scores(results: Results, board: Leaderboard) -> PartialScores | None:
    if not (thresholds := _thresholds(results)):
        return None
    scored = finished_runs(results).filter(pl.lit(pl.Series(board.scored)).gather("item")).drop_nulls("score")
    by_item = scored.group_by("model", "item").agg(pl.mean("score"))  # so that each item counts once
    means = totals_by_model(results, by_item, mean=pl.mean("score").round(9))
    ranks = {standing.model: standing.rank or 0 for standing in board.ranked if standing.model in means}
    by_mean = sorted(ranks, key=lambda model: (-means[model]["mean"], ranks[model]))
    # Scores on several scales have no mean worth ranking by.
    comparable = len(thresholds) == 1 and board.measure.of_verdicts
    if not comparable or all(ranks[first] <= ranks[second] for first, second in pairwise(by_mean)):
        return PartialScores(tuple(thresholds), {}, other_leader=False)
    other_order = {model: means[model]["mean"] for model in by_mean}
    return PartialScores(tuple(thresholds), other_order, other_leader=by_mean[0] not in board.leaders)
