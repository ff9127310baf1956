"""The one ranker: intervals, win rates, ranks and leaders, for any measure and any number of benchmarks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sitegen.analysis.arrays import SAME_SCORE, Flags, Floats, number, wilson
from sitegen.analysis.ranking.leaderboard import (
    CLEAR_SHARE,
    Contender,
    Estimate,
    Leaderboard,
    Pairs,
    Standing,
)
from sitegen.analysis.ranking.ways import Way, in_order
from sitegen.config.measure import Measure


@dataclass(frozen=True, eq=False)
class Race:
    measure: Measure
    ranked: Flags
    published: Way
    checks: Mapping[str, Way]  # that a win has to survive, by the reason that a rival then leads too
    scale: tuple[float, float]  # the figures that scores of 0 and 1 stand for

    def figure(self, score: float) -> float | None:
        best, worst = self.scale
        return number(best + (worst - best) * score)

    @cached_property
    def order(self) -> list[int]:
        return in_order(self.published.score, self.ranked)

    @cached_property
    def obstacle(self) -> str | None:
        """Why no leader can be named, if none can."""
        if len(self.order) < 2:
            return "one_model" if self.order else "no_model"
        return None if self.published.meets(self.order[0])[self.order].all() else "no_shared_items"

    @cached_property
    def survivors(self) -> dict[Way, list[int]]:
        ways = dict.fromkeys((self.published, *self.checks.values()))
        return {way: way.unbeaten(self.ranked) for way in ways}

    @cached_property
    def leaders(self) -> list[int]:
        surviving = set() if self.obstacle else set().union(*self.survivors.values())
        return [model for model in self.order if model in surviving]

    @cached_property
    def estimates(self) -> list[Estimate]:
        way, estimates = self.published, []
        for model, drawn in enumerate(np.sort(way.drawn, axis=0).T):
            if np.isnan(score := way.score[model]):
                estimates.append(Estimate())
                continue
            if thin := way.thin[model]:
                ends = wilson(score, way.effective_items[model])
            else:
                last = np.count_nonzero(~np.isnan(drawn)) - 1
                ends = tuple(np.interp((0.025 * last, 0.975 * last), np.arange(len(drawn)), drawn))
            low, high = map(self.figure, ends if self.measure.lower_is_better else reversed(ends))
            estimates.append(Estimate(self.figure(score), low, high, "wilson" if thin else "bootstrap"))
        return estimates


def rank(models: Sequence[str], race: Race, scores_if_gaps_fail: Floats) -> Leaderboard:
    """Its rows have what any board has. A report adds its other measures, and why a model is not ranked."""
    way, ranked, leaders = race.published, race.ranked, race.leaders
    pairs = way.pairs()
    wins = _win_rates(way.drawn, ranked) if leaders else np.full(len(models), np.nan)
    ranks = _ranks(way.score, race.order, leaders) if leaders else {}

    def standing(model: int) -> Standing:
        place = ranks.get(model)
        rank_low, rank_high = pairs.rank_range(model, place, ranked) if place else (None, None)
        lower_place = _place_with(scores_if_gaps_fail[model], model, race)
        return Standing(
            model=models[model],
            ranked=bool(ranked[model]),
            win_rate=number(wins[model]),
            rank=place,
            rank_low=rank_low,
            rank_high=rank_high,
            place_if_gaps_fail=lower_place,
            result_if_gaps_fail=lower_place and race.figure(scores_if_gaps_fail[model]),
            result=race.estimates[model],
        )

    return Leaderboard(
        measure=race.measure,
        standings=tuple(map(standing, [*race.order, *in_order(way.score, ~ranked)])),
        leaders=tuple(models[model] for model in leaders),
        contenders=tuple(_contender(models[model], model, race, pairs) for model in leaders[1:]),
        obstacle=race.obstacle,
        pairs=pairs,
    )


def _win_rates(drawn: Floats, ranked: Flags) -> Floats:
    scores = np.where(ranked & ~np.isnan(drawn), drawn, np.inf)
    scores = scores[np.isfinite(scores).any(axis=1)]
    lowest = scores <= scores.min(axis=1, keepdims=True) + SAME_SCORE
    return np.where(ranked, (lowest / lowest.sum(axis=1, keepdims=True)).mean(axis=0), np.nan)


def _ranks(score: Floats, order: Sequence[int], leaders: Sequence[int]) -> dict[int, int]:
    ranks = dict.fromkeys(leaders, 1)
    others = [model for model in order if model not in ranks]
    for at, model in enumerate(others):
        equal = at and score[model] - score[others[at - 1]] <= SAME_SCORE
        ranks[model] = ranks[others[at - 1]] if equal else len(ranks) + 1
    return ranks


def _place_with(score: float, model: int, race: Race) -> int | None:
    """Its place with this score among the others as they are published, if that is further down."""
    published = race.published.score
    rivals = np.delete(published, model)[np.delete(race.ranked, model)]
    ahead, then_ahead = (int((rivals < value - SAME_SCORE).sum()) for value in (published[model], score))
    return then_ahead + 1 if race.ranked[model] and then_ahead > ahead else None


def _contender(name: str, model: int, race: Race, pairs: Pairs) -> Contender:
    best, score = race.leaders[0], race.published.score
    if pairs.beats[best, model]:
        reason = next(reason for reason, way in race.checks.items() if model in race.survivors[way])
    else:
        reason = "chance" if pairs.lower[best, model] < CLEAR_SHARE else "few_items"
    return Contender(
        model=name,
        reason=reason,
        behind_share=float(pairs.lower[best, model]),
        behind_items=int(pairs.ahead[best, model]),
        equal=bool(score[model] - score[best] <= SAME_SCORE),
    )
