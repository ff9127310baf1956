"""A benchmark's strict and lenient boards, and what other defensible choices would do to its ranking."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np

from sitegen.analysis.arrays import PRIVATE, Counts, Flags, Floats, number
from sitegen.analysis.outcomes import Grading
from sitegen.analysis.ranking.bootstrap import Draws, resample_groups, resample_items
from sitegen.analysis.ranking.contest import Contest, set_contest, within_reach
from sitegen.analysis.ranking.entrants import find_entrants
from sitegen.analysis.ranking.leaderboard import Leaderboard, Standing
from sitegen.analysis.ranking.mean_scores import mean_scores
from sitegen.analysis.ranking.ranker import Race, rank
from sitegen.analysis.ranking.ways import Way, in_order
from sitegen.analysis.ranking.weighing import Scope, Weighing, score_models
from sitegen.config.measure import Measure
from sitegen.results.table import Results
from sitegen.support.progress import Progress

# With fewer families than this, resampling them gives intervals that are too narrow.
MIN_FAMILIES_TO_RESAMPLE = 20

Contests = dict[Measure, Contest]


@dataclass(frozen=True)
class Alternative:
    """A way of counting: published, lenient, unfinished, flat, equal_families, shared, no_suspect_keys or
    families.
    """

    choice: str
    items: int
    order: tuple[str, ...]
    leaders: tuple[str, ...]
    same_order: bool
    same_leaders: bool
    repeats_published: bool  # on these results it changes nothing that is scored
    overturns: bool = field(metadata=PRIVATE)  # the published best is clearly beaten

    @property
    def changes_verdict(self) -> bool:
        if self.choice == "equal_families":  # small families make it noisy, so a wider tie says nothing
            return self.overturns
        # The published leaders already include those with equal weights and with gaps as failures.
        return not self.same_leaders and self.choice not in ("flat", "unfinished")


@dataclass(frozen=True, eq=False)
class Boards:
    strict: dict[Measure, Leaderboard]
    lenient: Leaderboard | None
    choices: tuple[Alternative, ...]
    race: Race  # the published one


class BoardBuilder:
    """Scores are known at once, so that suspect keys can be found before anything is resampled."""

    def __init__(self, results: Results, strict: Grading) -> None:
        self._models, self._config, self._measure = results.models, results.config, results.config.rank_by
        self._entrants = find_entrants(strict, results.config)
        self._score, self._on_scored_items = cache(score_models), cache(self._entrants.on_scored_items)
        self.measured = strict if self._measure.of_verdicts else mean_scores(results, strict)
        self.contests = self._contests_of_verdicts(strict)
        self.contests[self._measure] = self._contest(self.measured, self._measure)

    def best_first(self) -> list[int]:
        """By the weighted score, so that `rank_by` changes nothing that is said about failures."""
        contest = self.contests[Measure.SCORE]
        return in_order(contest.published.score, contest.ranked)

    def build(
        self, lenient: Grading | None, suspect_keys: Flags, family: Counts, progress: Progress
    ) -> Boards:
        measure, scored = self._measure, self._entrants.scored
        family = np.unique(family[scored], return_inverse=True)[1]
        forgiving = self._contests_of_verdicts(lenient) if lenient else {}
        others = {"lenient": forgiving[measure]} if measure in forgiving else {}
        others |= dict(self._on_other_items(suspect_keys[scored], family))
        wanted = self._to_resample([*self.contests.values(), *forgiving.values()], others.values())
        draws = resample_items(wanted, self._config.resamples, self._config.seed, progress)
        races = {measure: contest.race(draws) for measure, contest in self.contests.items()}
        lenient_races = {measure: contest.race(draws) for measure, contest in forgiving.items()}
        # A lenient verdict changes no score, so a mean score gives way to the pass rate.
        lenient_measure = measure if measure.of_verdicts else Measure.PASS_RATE
        return Boards(
            strict={measure: self._board(measure, self.contests, races) for measure in races},
            lenient=self._board(lenient_measure, forgiving, lenient_races) if lenient else None,
            choices=() if races[measure].obstacle else self._choices(races[measure], others, draws, family),
            race=races[measure],
        )

    def _contests_of_verdicts(self, grading: Grading) -> Contests:
        return {measure: self._contest(grading, measure) for measure in Measure if measure.of_verdicts}

    def _contest(self, grading: Grading, measure: Measure, weights: Flags | Floats | None = None) -> Contest:
        scope = None if weights is None or (weights == 1).all() else Scope(weights)
        return set_contest(self._on_scored_items(grading), self._entrants.ranked, self._score, scope, measure)

    def _on_other_items(self, suspect_keys: Flags, family: Counts) -> Iterator[tuple[str, Contest]]:
        strict, sizes = self.contests[self._measure], np.bincount(family)
        if strict.ranked.sum() < 2:
            return
        if sizes.min() < sizes.max():
            yield "equal_families", self._contest(self.measured, self._measure, sizes.min() / sizes[family])
        shared = np.logical_and.reduce(strict.published.weighing.outcomes.finished[strict.ranked])
        yield "shared", self._contest(self.measured, self._measure, shared)
        if suspect_keys.any():
            yield "no_suspect_keys", self._contest(self.measured, self._measure, ~suspect_keys)

    def _to_resample(self, boards: list[Contest], others: Iterable[Contest]) -> dict[Weighing, Counts]:
        """A board shows every model's interval. The other ways of scoring only have to find who leads."""
        everyone = np.arange(len(self._models))
        wanted: dict[Weighing, Counts] = {contest.published.weighing: everyone for contest in boards}
        for contest in (*boards, *others):
            for scores in contest.ways:
                near = within_reach(scores, contest.ranked)
                wanted[scores.weighing] = np.union1d(wanted.get(scores.weighing, near), near)
        return wanted

    def _board(self, measure: Measure, contests: Contests, races: dict[Measure, Race]) -> Leaderboard:
        """The board of one measure. Its rows give the figures of the others too."""
        entrants, place = self._entrants, {model: at for at, model in enumerate(self._models)}
        board = rank(self._models, races[measure], contests[measure].scores_if_gaps_fail())
        failing_with_gaps = contests[Measure.PASS_RATE].scores_if_gaps_fail()

        def whole(standing: Standing) -> Standing:
            model = place[standing.model]
            figures: dict[str, Any] = {}
            for race in races.values():
                figures |= race.estimates[model].named(race.measure)
            return replace(
                standing,
                **figures,
                interval=races[Measure.SCORE].estimates[model].interval,
                coverage=number(entrants.coverage[model]),
                items=int(entrants.scored.sum()) - int(entrants.gaps[model]),
                gaps=int(entrants.gaps[model]),
                unranked_reason=None if standing.ranked else entrants.unranked_reasons[model] or "no_weights",
                pass_rate_if_gaps_fail=standing.place_if_gaps_fail and number(1 - failing_with_gaps[model]),
            )

        flat = contests[Measure.SCORE].published.weighing.flat
        return replace(
            board,
            standings=tuple(map(whole, board.standings)),
            flat_weights=flat,
            scored=entrants.scored,
            common_items=entrants.common_items,
        )

    def _choices(
        self, published: Race, others: dict[str, Contest], draws: Draws, family: Counts
    ) -> tuple[Alternative, ...]:
        def alone(way: Way) -> Race:
            return published if way is published.published else replace(published, published=way, checks={})

        strict = self.contests[self._measure]
        races = {
            name: published if contest.published is strict.published else contest.race(draws)
            for name, contest in others.items()
        }
        first = {"published": published} | ({"lenient": races.pop("lenient")} if "lenient" in races else {})
        races = first | {name: alone(published.checks[name]) for name in ("unfinished", "flat")} | races
        if family.max() + 1 >= MIN_FAMILIES_TO_RESAMPLE:
            weighings = {scores.weighing for scores in strict.ways}
            races["families"] = strict.race(
                resample_groups(weighings, family, self._config.resamples, self._config.seed)
            )

        def alternative(name: str, race: Race) -> Alternative:
            scope = race.published.benchmarks[0][0].scope
            return Alternative(
                choice=name,
                items=int(np.count_nonzero(scope.items)) if scope else len(family),
                order=tuple(self._models[model] for model in race.order),
                leaders=tuple(self._models[model] for model in race.leaders),
                same_order=race.order == published.order,
                same_leaders=set(race.leaders) == set(published.leaders),
                repeats_published=race is published and name != "published",
                overturns=bool(race.leaders) and published.order[0] not in race.leaders,
            )

        return tuple(alternative(name, race) for name, race in races.items())
