"""A way of counting, resampled: on one benchmark, or as the mean of several."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sitegen.analysis.arrays import SAME_SCORE, Counts, Flags, Floats
from sitegen.analysis.ranking.leaderboard import CLEAR_ITEMS, CLEAR_SHARE, Pairs
from sitegen.analysis.ranking.weighing import Scores, Weighing


@dataclass(frozen=True, eq=False)
class Way:
    """Whatever the measure, scores run from 0, the best, to 1. Arrays have an entry per model."""

    score: Floats
    drawn: Floats  # a row per draw
    effective_items: Floats
    thin: Flags
    benchmarks: tuple[tuple[Weighing, Counts], ...]  # each with the models' rows in it

    @classmethod
    def of(cls, scores: Scores, drawn: Floats) -> "Way":
        rows = np.arange(len(scores.score))
        return cls(scores.score, drawn, scores.effective_items, scores.thin, ((scores.weighing, rows),))

    @classmethod
    def mean(cls, ways: Sequence["Way"], weights: Floats) -> "Way":
        """They have the same models, and the weights add up to 1."""
        weighted = list(zip(weights, ways, strict=True))
        return cls(
            score=np.sum([weight * way.score for weight, way in weighted], axis=0).round(12),
            drawn=np.sum([weight * way.drawn for weight, way in weighted], axis=0),
            effective_items=1 / np.sum([weight**2 / way.effective_items for weight, way in weighted], axis=0),
            thin=np.logical_and.reduce([way.thin for way in ways]),
            benchmarks=tuple(benchmark for way in ways for benchmark in way.benchmarks),
        )

    def among(self, models: Counts) -> "Way":
        figures = self.score[models], self.drawn[:, models], self.effective_items[models], self.thin[models]
        return Way(*figures, tuple((weighing, rows[models]) for weighing, rows in self.benchmarks))

    def unbeaten(self, ranked: Flags) -> list[int]:
        """The ranked models that no best-scoring one clearly beats, best first."""
        order, left = in_order(self.score, ranked), ranked.copy()
        # Every model with the best score has its say, or their names would decide who else leads.
        for best in (model for model in order if self.score[model] <= self.score[order[0]] + SAME_SCORE):
            behind = np.mean(self.drawn > self.drawn[:, [best]] + SAME_SCORE, axis=0) >= CLEAR_SHARE
            if behind[left].any():
                ahead = sum(weighing.items_ahead(rows[best])[rows] for weighing, rows in self.benchmarks)
                left &= ~(behind & (ahead >= CLEAR_ITEMS))
        return [model for model in order if left[model]]

    def meets(self, model: int) -> Flags:
        """Whether each model shares an item with this one, on every benchmark."""
        met = np.ones(len(self.score), dtype=np.bool_)
        for weighing, rows in self.benchmarks:
            met &= np.any(weighing.outcomes.finished & weighing.finished(rows[model]), axis=1)[rows]
        return met

    def pairs(self) -> Pairs:
        tables = [
            np.array(weighing.outcomes.item_counts)[:, rows[:, None], rows]
            for weighing, rows in self.benchmarks
        ]
        ahead, shared = np.sum(tables, axis=0)
        return Pairs(_shares_lower(self.drawn), ahead, shared)


def in_order(scores: Floats, among: Flags) -> list[int]:
    """Best first. Models are numbered by name, so names settle equal scores."""
    return [model for model in np.argsort(scores, kind="stable").tolist() if among[model]]


def _shares_lower(draws: Floats) -> Floats:
    """By each draw's ranks, since small integers compare ten times faster than scores."""
    order = np.argsort(draws, axis=1)
    ordered = np.take_along_axis(draws, order, axis=1)
    ranks = np.empty(draws.shape, dtype=np.int16)
    np.put_along_axis(ranks, order, np.cumsum(np.diff(ordered, prepend=0) > SAME_SCORE, axis=1), axis=1)
    # Without a score in a draw, a model is neither lower nor higher than another.
    as_first, as_rival = (np.where(np.isnan(draws), np.int16(out), ranks).T.copy() for out in (2**15 - 1, -1))
    counts = [np.bitwise_count(np.packbits(as_rival > first, axis=1)).sum(axis=1) for first in as_first]
    return np.divide(counts, len(draws))
