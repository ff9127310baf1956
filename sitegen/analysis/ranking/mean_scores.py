"""The `score` column as outcomes, so that a mean score is ranked by the same rules as a pass rate."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from sitegen.analysis.arrays import Flags, Floats, on_grid
from sitegen.analysis.outcomes import SHARE_BITS, Grading, Models, Outcomes
from sitegen.errors import SitegenError, counted, listed
from sitegen.results.schema import MAIN
from sitegen.results.table import Results

_FIX = "Give every finished attempt a score, or rank by score or pass_rate."


@dataclass(frozen=True, eq=False)
class MeanScores(Outcomes):
    """x is the mean score of a model's attempts at an item, from 0 at `lowest` to 1 at `highest`."""

    sums: Floats
    lowest: float
    highest: float

    @property
    def scale(self) -> tuple[float, float]:
        return self.lowest, self.highest

    def shares(self, models: Models = slice(None), items: slice = slice(None)) -> Floats:
        return on_grid(self.sums[models, items] / np.maximum(self.attempts[models, items], 1), SHARE_BITS)

    def on(self, items: Flags) -> Self:
        return replace(super().on(items), sums=self.sums[:, items])


def mean_scores(results: Results, strict: Grading) -> Grading:
    """An unfinished attempt that counts as a failure gets the lowest score."""
    if not results.has("score"):
        raise SitegenError("rank_by is mean_score, but the results have no score column.", fix=_FIX)
    rows = results.verdicts.filter("finished", phase=MAIN)
    if "rank_by" not in results.config.stated:  # nobody was asked for scores, so some rows may lack one
        rows = rows.with_columns(pl.col("score").fill_null(pl.col("passed").cast(pl.Float64)))
    rows = rows.select("model", "item", "score")
    if (unscored := rows.filter(~pl.col("score").is_finite().fill_null(False))).height:
        models = listed(results.models[model] for model in unscored["model"].unique().sort())
        lacking = f"{counted(unscored.height, 'finished attempt')} of {models}"
        raise SitegenError(f"rank_by is mean_score, but there is no score for {lacking}.", fix=_FIX)
    model, item, score = (column.to_numpy() for column in rows)
    lowest, highest = float(score.min(initial=0)), float(score.max(initial=1))
    sums = np.zeros(strict.published.attempts.shape)
    np.add.at(sums, (model, item), on_grid((score - lowest) / (highest - lowest), SHARE_BITS))
    scored = {
        outcomes: MeanScores(outcomes.attempts, outcomes.passes, sums, lowest, highest)
        for outcomes in (strict.published, strict.gaps_failed)
    }
    return Grading(scored[strict.published], scored[strict.gaps_failed])
