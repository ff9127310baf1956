"""A leaderboard as the pages and downloads read it."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from sitegen.analysis.arrays import PRIVATE, Counts, Flags, Floats
from sitegen.config.measure import Measure

CLEAR_SHARE, CLEAR_ITEMS = 0.975, 6


@dataclass(frozen=True, eq=False)
class Pairs:
    """Every model against every other, in the order of the models' names; [a, b] is about a against b."""

    lower: Floats  # share of draws in which a scores lower
    ahead: Counts  # items on which a has the higher x
    shared: Counts  # items that both finished

    @cached_property
    def beats(self) -> Flags:
        return (self.lower >= CLEAR_SHARE) & (self.ahead >= CLEAR_ITEMS)

    def rank_range(self, model: int, rank: int, ranked: Flags) -> tuple[int, int]:
        """From behind those that clearly beat it, to ahead of those that it clearly beats."""
        beaten, beating = int(self.beats[ranked, model].sum()), int(self.beats[model, ranked].sum())
        return min(rank, 1 + beaten), max(rank, int(ranked.sum()) - beating)


@dataclass(frozen=True)
class Estimate:
    """A figure in its measure's own units, with its 95% interval."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    interval: str | None = None  # "bootstrap" or "wilson"

    def named(self, measure: Measure) -> dict[str, float | None]:
        return {f"{measure}": self.value, f"{measure}_low": self.low, f"{measure}_high": self.high}


@dataclass(frozen=True)
class Standing:
    """`score` is always the weighted score. Ranks, win rate and `result` follow the board's measure."""

    model: str
    ranked: bool = False
    coverage: float | None = None
    score: float | None = None
    score_low: float | None = None
    score_high: float | None = None
    win_rate: float | None = None
    pass_rate: float | None = None
    items: int = 0
    rank: int | None = None  # leaders share 1, and equal scores share a rank
    rank_low: int | None = None
    rank_high: int | None = None
    interval: str | None = None  # of the score
    unranked_reason: str | None = None  # as in Entrants, or "no_weights"
    pass_rate_low: float | None = None
    pass_rate_high: float | None = None
    mean_score: float | None = None  # only where the report is ranked by it
    mean_score_low: float | None = None
    mean_score_high: float | None = None
    gaps: int = 0  # scored items that it did not finish
    # Only where counting its gaps as failures would put more models ahead of it.
    place_if_gaps_fail: int | None = None
    result_if_gaps_fail: float | None = None
    pass_rate_if_gaps_fail: float | None = None
    result: Estimate = field(default=Estimate(), metadata=PRIVATE)


@dataclass(frozen=True)
class Contender:
    """A leader other than the best-scoring model, and why it could not be ruled out."""

    model: str
    reason: str  # "chance", "few_items", "flat" or "unfinished"
    behind_share: float  # of the draws, those in which the best-scoring model scores lower
    behind_items: int
    equal: bool = field(metadata=PRIVATE)  # it has the best score too, which needs no other reason


@dataclass(frozen=True, eq=False)
class Leaderboard:
    measure: Measure
    standings: tuple[Standing, ...]  # the ranked models best first, then the others
    leaders: tuple[str, ...]  # best first
    contenders: tuple[Contender, ...]
    obstacle: str | None  # why there are no leaders: "no_model", "one_model" or "no_shared_items"
    pairs: Pairs
    flat_weights: bool = False  # the weighted score had to do without weights
    scored: Flags = field(default_factory=lambda: np.ones(0, np.bool_))  # the items that the figures are of
    common_items: int = 0

    @property
    def scored_items(self) -> int:
        return int(self.scored.sum())

    @property
    def ranked(self) -> tuple[Standing, ...]:
        return tuple(standing for standing in self.standings if standing.ranked)

    @property
    def weighted(self) -> bool:
        """Its results count some items more than others."""
        return self.measure.weighted and not self.flat_weights

    @property
    def results(self) -> dict[str, Estimate]:
        return {standing.model: standing.result for standing in self.standings}

    @property
    def scores(self) -> dict[str, float]:
        """The weighted scores of the ranked models, whatever the measure."""
        return {standing.model: standing.score for standing in self.ranked if standing.score is not None}

    @property
    def merits(self) -> dict[str, float]:
        """The ranked models' results, signed so that higher is better."""
        return {standing.model: self.measure.sign * (standing.result.value or 0) for standing in self.ranked}

    @property
    def order(self) -> tuple[str, ...]:
        return tuple(standing.model for standing in self.standings)
