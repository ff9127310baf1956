"""A way of scoring: which outcomes, whether items are weighted, and over which items."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sitegen.analysis.arrays import FEW_CASES, SAME_SCORE, Counts, Flags, Floats, ratio
from sitegen.analysis.outcomes import Models, Outcomes


@dataclass(frozen=True, eq=False)
class Scope:
    """How much each item counts, from 0 to 1."""

    weights: Floats | Flags

    @cached_property
    def items(self) -> Flags:
        return self.weights > 0


@dataclass(frozen=True)
class Weighing:
    outcomes: Outcomes
    flat: bool = False  # every weight is 1
    scope: Scope | None = None

    def terms(self, models: Models = slice(None), items: slice = slice(None)) -> tuple[Floats, Floats]:
        """Each cell's weighted failure and its weight. A score is the ratio of their sums."""
        shares = self.outcomes.shares(models, items)
        if self.flat:
            weights = self.outcomes.finished[models, items].astype(np.float64)
        else:
            weights = self.outcomes.weights(shares, models, items)
        if self.scope:
            weights *= self.scope.weights[items]
        np.subtract(1, shares, out=shares)
        shares *= weights
        return shares, weights

    def score_of(self, model: int, shares: Floats) -> float:
        """The model's score with these for its x, on every item and with the same weights."""
        weights = np.ones(len(shares)) if self.flat else np.nan_to_num(self.outcomes.others_pass_rate(model))
        return round(float(ratio(weights @ (1 - shares), weights.sum())), 12)

    def items_ahead(self, model: int) -> Counts:
        """On how many items the model has a higher x than each model."""
        outcomes = self.outcomes
        shares = outcomes.shares(model) * self.finished(model) - SAME_SCORE
        rivals = enumerate(outcomes.finished)
        return np.array([np.count_nonzero((shares > outcomes.shares(at)) & done) for at, done in rivals])

    def finished(self, model: int) -> Flags:
        finished: Flags = self.outcomes.finished[model]
        return finished & self.scope.items if self.scope else finished


@dataclass(frozen=True, eq=False)
class Scores:
    """A weighing's figures on the items as they are, an entry per model."""

    weighing: Weighing
    score: Floats  # NaN where the weights sum to zero
    items: Counts
    weighted_items: Counts
    effective_items: Floats
    error: Floats  # the score's standard error
    thin: Flags  # too few failures or too few passes for percentiles to be trusted

    @cached_property
    def lacks_weights(self) -> Flags:
        return (self.weighted_items < FEW_CASES) & (2 * self.weighted_items < self.items)


def score_models(weighing: Weighing) -> Scores:
    rows = []
    for model in range(len(weighing.outcomes.attempts)):
        failures, weights = weighing.terms(model)
        weight = weights.sum()
        counted = (weighing.finished(model), weights > 0, failures > 0, failures < weights)
        failure = failures.sum()
        residuals = failures - weights * (failure / weight if weight else 0)
        squares = (np.square(part, out=part).sum() for part in (weights, residuals))
        rows.append((failure, weight, *squares, *map(np.count_nonzero, counted)))
    sums, counts = np.split(np.array(rows).T, 2)
    failure, weight, squared_weights, squared_residuals = sums
    items, weighted, with_failure, with_pass = counts.astype(np.int64)
    return Scores(
        weighing=weighing,
        score=np.round(ratio(failure, weight), 12),
        items=items,
        weighted_items=weighted,
        effective_items=ratio(weight**2, squared_weights),
        error=ratio(np.sqrt(squared_residuals), weight),
        thin=(with_failure < FEW_CASES) | (with_pass < FEW_CASES),
    )
