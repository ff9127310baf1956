"""What counts: each model's share of passes at each item, x, and the weight p that the others give it."""

import itertools
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from sitegen.analysis.arrays import SAME_SCORE, Counts, Flags, Floats, model_bounds, on_grid, ratio
from sitegen.results.schema import MAIN
from sitegen.results.table import Results

# Leaves room for an exact sum over the most models that are allowed.
SHARE_BITS = 42

Models = int | slice | Counts


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Counts of main attempts, a row per model and a column per item."""

    attempts: Counts
    passes: Counts

    @property
    def scale(self) -> tuple[float, float]:
        """What an x of 0 and an x of 1 stand for."""
        return 0, 1

    @cached_property
    def finished(self) -> Flags:
        return self.attempts > 0

    @cached_property
    def finishers(self) -> Counts:
        """Per item, how many models finished it."""
        return self.finished.sum(axis=0)  # type: ignore[no-any-return]

    @cached_property
    def total_share(self) -> Floats:
        """Per item, the sum of x over all models."""
        total = np.zeros(self.attempts.shape[1])
        for model in range(len(self.attempts)):
            total += self.shares(model)
        return total

    @cached_property
    def pass_rates(self) -> Floats:
        """Per item, the mean of x over the models that finished it, and NaN where none did."""
        return np.round(ratio(self.total_share, self.finishers), 9)

    def shares(self, models: Models = slice(None), items: slice = slice(None)) -> Floats:
        """x, and 0 where the model finished no attempt."""
        passes, attempts = self.passes[models, items], self.attempts[models, items]
        if self._single_attempts:
            return passes.astype(np.float64)
        return on_grid(passes / np.maximum(attempts, 1), SHARE_BITS)

    def weights(self, shares: Floats, models: Models = slice(None), items: slice = slice(None)) -> Floats:
        """p for those same cells, and 0 where the model did not finish or no other model did."""
        weights: Floats = self.total_share[items] - shares
        weights /= np.maximum(self.finishers[items] - 1, 1)
        weights *= self.finished[models, items]
        return weights

    def others_pass_rate(self, model: int) -> Floats:
        """p at every item, finished or not, and NaN where no other model finished it."""
        return ratio(self.total_share - self.shares(model), self.finishers - self.finished[model])

    @cached_property
    def item_counts(self) -> tuple[Counts, Counts]:
        """By pair of models: the items on which the first has the higher x, and those that both finished."""
        n_models, n_items = self.attempts.shape
        ahead, shared = np.zeros((2, n_models, n_models), dtype=np.int64)
        step = max(1, 2**20 // n_models)
        for start in range(0, n_items, step):
            block = slice(start, start + step)
            shares, finished = self.shares(items=block), self.finished[:, block]
            ones = finished.astype(np.float32)
            shared += (ones @ ones.T).astype(np.int64)
            between = np.unique(shares[(shares > 0) & (shares < 1)])
            if len(between) > n_models:
                ahead += [np.count_nonzero((row > shares + SAME_SCORE) & finished, axis=1) for row in shares]
                continue
            # A matrix product for each value of x, which are few unless x is a mean score.
            for value in [1.0, *between]:
                at = shares == value
                columns = at.any(axis=0)
                below = (finished & (shares + SAME_SCORE < value))[:, columns].astype(np.float32)
                ahead += (at[:, columns].astype(np.float32) @ below.T).astype(np.int64)
        return ahead, shared

    def on(self, items: Flags) -> Self:
        """With only these columns."""
        return replace(self, attempts=self.attempts[:, items], passes=self.passes[:, items])

    @cached_property
    def _single_attempts(self) -> bool:
        return bool(self.attempts.max(initial=0) <= 1)


@dataclass(frozen=True, eq=False)
class Grading:
    """The outcomes under one verdict, as published and with gaps counted as failures.

    The two are the same object when there is no gap.
    """

    published: Outcomes
    gaps_failed: Outcomes


def count_cells(results: Results, rows: pl.Expr) -> Counts:
    """How many of the chosen rows each model has at each item."""
    verdicts = results.verdicts
    chosen = verdicts.select(rows.fill_null(False)).to_series().to_numpy()
    item, n_items = verdicts["item"].to_numpy(), results.items.height
    bounds = model_bounds(verdicts["model"].to_numpy(), len(results.models))
    cells = []
    for start, end in itertools.pairwise(bounds):
        counts = np.bincount(item[start:end][chosen[start:end]], minlength=n_items)
        cells.append(counts.astype(np.min_scalar_type(counts.max(initial=0))))
    return np.stack(cells)


def count_outcomes(results: Results, lenient: pl.Expr | None = None) -> tuple[Grading, Grading | None]:
    """The strict grading, and that of a `lenient` verdict. Unfinished attempts are the gaps."""
    main = pl.col("phase") == MAIN
    finished = count_cells(results, main & pl.col("finished"))
    started = count_cells(results, main)
    has_gaps = not np.array_equal(started, finished)

    def grading(verdict: pl.Expr) -> Grading:
        passes = count_cells(results, main & pl.col("finished") & verdict)
        published = Outcomes(finished, passes)
        return Grading(published, Outcomes(started, passes) if has_gaps else published)

    strict = grading(pl.col("passed"))
    if lenient is None:
        return strict, None
    forgiving = grading(lenient)
    # The same object is scored and resampled only once.
    same = np.array_equal(strict.published.passes, forgiving.published.passes)
    return strict, strict if same else forgiving
