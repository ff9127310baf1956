"""One benchmark under one measure: its scores as published, and under the checks that a win must survive."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sitegen.analysis.arrays import Counts, Flags, Floats
from sitegen.analysis.outcomes import Grading, Outcomes
from sitegen.analysis.ranking.bootstrap import Draws
from sitegen.analysis.ranking.ranker import Race
from sitegen.analysis.ranking.ways import Way, in_order
from sitegen.analysis.ranking.weighing import Scope, Scores, Weighing
from sitegen.config.measure import Measure

# The sum of two errors bounds the error of their gap, and 97.5% of draws takes a gap of only two of those.
_FAR_ERRORS = 5
_SETTLED_ITEMS = 100


@dataclass(frozen=True, eq=False)
class Contest:
    measure: Measure
    ranked: Flags
    published: Scores
    flat: Scores
    gaps_failed: Scores

    @property
    def ways(self) -> tuple[Scores, Scores, Scores]:
        return self.published, self.flat, self.gaps_failed

    def race(self, draws: Draws) -> Race:
        ways = {scores: Way.of(scores, draws[scores.weighing]) for scores in self.ways}
        outcomes = self.published.weighing.outcomes
        return Race(
            measure=self.measure,
            ranked=self.ranked,
            published=ways[self.published],
            checks={"flat": ways[self.flat], "unfinished": ways[self.gaps_failed]},
            scale=(0, 1) if self.measure.lower_is_better else outcomes.scale[::-1],
        )

    def scores_if_gaps_fail(self) -> Floats:
        """Each model's with its own gaps alone counted as failures, so the weights are the published ones."""
        weighing, counted = self.published.weighing, self.gaps_failed.weighing.outcomes
        scores = self.published.score.copy()
        with_gaps = self.ranked & (weighing.outcomes.attempts != counted.attempts).any(axis=1)
        for model in np.flatnonzero(with_gaps).tolist():
            scores[model] = weighing.score_of(model, counted.shares(model))
        return scores


def set_contest(
    grading: Grading,
    ranked: Flags,
    score: Callable[[Weighing], Scores],
    scope: Scope | None = None,
    measure: Measure = Measure.SCORE,
) -> Contest:
    def weighted_if_possible(outcomes: Outcomes) -> Scores:
        if measure.weighted:
            weighted = score(Weighing(outcomes, False, scope))
            if not weighted.lacks_weights[ranked].any():
                return weighted
        return score(Weighing(outcomes, True, scope))

    published = weighted_if_possible(grading.published)
    return Contest(
        measure=measure,
        ranked=ranked & ~np.isnan(published.score),
        published=published,
        flat=score(Weighing(grading.published, True, scope)),
        gaps_failed=weighted_if_possible(grading.gaps_failed),
    )


def within_reach(scores: Scores, ranked: Flags) -> Counts:
    """The ranked models that could tie with the best. The rest are too far behind to need resampling."""
    order = in_order(scores.score, ranked)
    if not order:
        return np.flatnonzero(ranked)
    best = order[0]
    settled = (scores.effective_items >= _SETTLED_ITEMS) & (scores.error > 0)
    far = scores.score - scores.score[best] > _FAR_ERRORS * (scores.error + scores.error[best])
    return np.flatnonzero(ranked & ~(far & settled & settled[best]))
