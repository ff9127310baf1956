"""Is the benchmark any good? Which items tell models apart, and how small a gap it can see."""

import math
from dataclasses import dataclass, field

import numpy as np

from sitegen.analysis.arrays import PRIVATE, SAME_SCORE, Z95, Floats, number, ratio, share
from sitegen.analysis.outcomes import Outcomes
from sitegen.analysis.ranking.boards import Boards
from sitegen.analysis.ranking.leaderboard import Leaderboard
from sitegen.results.table import Results

# A true gap of this many standard errors is called clear four times in five.
_DETECTABLE = Z95 + 0.8416212335729143
_USELESS_GAP = 0.8
_SATURATED = 0.9
_INVERTED_GAP = 0.5
_MOST_INVERTED_LISTED = 50


@dataclass(frozen=True)
class InvertedItem:
    item_id: str
    family: str
    strong_pass_rate: float | None
    weak_pass_rate: float | None


@dataclass(frozen=True)
class Health:
    compared_items: int  # finished by two models or more; the next three divide them
    all_pass: int
    none_pass: int
    telling: int
    telling_share: float | None
    alike: int  # of the rest, those with the same share of passes for every model
    lone_items: int
    top_model: str | None  # the ranked model with the highest pass rate
    top_pass_rate: float | None
    top_items_left: int  # on which it failed at least once
    saturated: bool
    gap_between: tuple[str, ...]  # the two best-scoring models
    gap: float | None
    detectable_gap: float | None
    more_items_needed: int | None  # to detect the present gap, where it is a tie by chance
    inverted_count: int
    inverted: tuple[InvertedItem, ...]
    too_few_items: bool = field(metadata=PRIVATE)

    @property
    def split(self) -> dict[str, tuple[int, float | None]]:
        """The compared items by kind, each as a count and a share."""
        counts = {kind: getattr(self, kind) for kind in ("telling", "all_pass", "none_pass", "alike")}
        return {kind: (count, share(count, self.compared_items)) for kind, count in counts.items()}


def check_health(results: Results, outcomes: Outcomes, boards: Boards) -> Health:
    board = boards.strict[results.config.rank_by]
    position = {model: at for at, model in enumerate(results.models)}
    order = [position[standing.model] for standing in board.ranked]
    lowest, highest = _share_range(outcomes)
    compared = outcomes.finishers >= 2
    all_pass, none_pass, telling = (
        int(np.count_nonzero(compared & items)) for items in (lowest == 1, highest == 0, lowest < highest)
    )
    top = max(board.ranked, key=lambda standing: standing.pass_rate or 0, default=None)
    left = outcomes.passes[position[top.model]] < outcomes.attempts[position[top.model]] if top else ()
    span = abs(boards.race.scale[1] - boards.race.scale[0])
    gap, detectable = _gaps(board, boards.race.published.drawn[:, order[:2]], span)
    tied = any(c.reason == "chance" and c.model == board.ranked[1].model for c in board.contenders)
    needed = _more_items(board.scored_items, gap, detectable) if tied and gap and detectable else None
    inverted_count, inverted = _inverted(results, outcomes, order)
    return Health(
        compared_items=int(compared.sum()),
        all_pass=all_pass,
        none_pass=none_pass,
        telling=telling,
        telling_share=share(telling, int(compared.sum())),
        alike=int(compared.sum()) - all_pass - none_pass - telling,
        lone_items=int(np.count_nonzero(~compared)),
        top_model=top.model if top else None,
        top_pass_rate=top.pass_rate if top else None,
        top_items_left=int(np.count_nonzero(left)),
        saturated=top is not None and (top.pass_rate or 0) >= _SATURATED,
        gap_between=() if gap is None else board.order[:2],
        gap=gap,
        detectable_gap=detectable,
        more_items_needed=needed,
        inverted_count=inverted_count,
        inverted=inverted,
        too_few_items=(detectable or 0) >= _USELESS_GAP * span,
    )


def _share_range(outcomes: Outcomes) -> tuple[Floats, Floats]:
    lowest, highest = np.ones(len(outcomes.finishers)), np.zeros(len(outcomes.finishers))
    for model, finished in enumerate(outcomes.finished):
        shares = outcomes.shares(model)
        np.minimum(lowest, shares, out=lowest, where=finished)
        np.maximum(highest, shares, out=highest)
    return lowest, highest


def _gaps(board: Leaderboard, best_two: Floats, span: float) -> tuple[float | None, float | None]:
    if board.obstacle:
        return None, None
    differences = best_two[:, 1] - best_two[:, 0]
    error = float(np.nanstd(differences)) if np.isfinite(differences).any() else 0.0
    gap = abs((board.ranked[1].result.value or 0) - (board.ranked[0].result.value or 0))
    return number(gap), number(span * min(_DETECTABLE * error, 1)) if error > SAME_SCORE else None


def _more_items(items: int, gap: float, detectable: float) -> int | None:
    """The error shrinks with the square root of the items. Two figures are all that this deserves."""
    more = items * ((detectable / gap) ** 2 - 1)
    return math.ceil(float(f"{more:.2g}")) if more > 0 and gap > SAME_SCORE else None


def _inverted(results: Results, outcomes: Outcomes, order: list[int]) -> tuple[int, tuple[InvertedItem, ...]]:
    """Items that the weaker half of the ranked models passes far more often than the stronger half."""
    half = len(order) // 2
    if half < 2:
        return 0, ()

    def pass_rate(models: list[int]) -> Floats:
        finishers = outcomes.finished[models].sum(axis=0)
        return ratio(sum(outcomes.shares(model) for model in models), np.where(finishers >= 2, finishers, 0))

    strong, weak = pass_rate(order[:half]), pass_rate(order[-half:])
    lead = np.round(weak - strong, 9)
    items = np.flatnonzero(lead > _INVERTED_GAP)
    shown = items[np.argsort(-lead[items], kind="stable")][:_MOST_INVERTED_LISTED]
    return len(items), tuple(
        InvertedItem(item_id, family, number(strong[item]), number(weak[item]))
        for item, item_id, family in results.items[shown].select("item", "item_id", "family").iter_rows()
    )
