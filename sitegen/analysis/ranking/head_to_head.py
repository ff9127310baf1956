"""What may be said of any two models, in agreement with the leaderboard."""

from collections.abc import Sequence

import numpy as np

from sitegen.analysis.arrays import SAME_SCORE, Counts
from sitegen.analysis.ranking.leaderboard import CLEAR_SHARE, Leaderboard

# The first that holds is the verdict.
VERDICTS = (
    "no_shared",  # they finished no item in common
    "no_score",  # one has no score
    "unranked",  # one is not ranked, so the scores are not of the same items
    "equal",
    "leader",  # the better one is clear on this score, but the other is among the leaders all the same
    "clear",
    "chance",
    "few_items",
)


def judge_pairs(models: Sequence[str], board: Leaderboard) -> Counts:
    """A square table of positions in VERDICTS, in the order of `models`, and the same either way round."""
    places = {standing.model: at for at, standing in enumerate(board.standings)}
    place = np.array([places[model] for model in models])
    standings = [board.standings[at] for at in place]
    score = np.array([standing.result.value for standing in standings], dtype=np.float64)
    ranked = np.array([standing.ranked for standing in standings])
    leader = np.isin(place, [places[model] for model in board.leaders])
    pairs, gap = board.pairs, np.abs(score[:, None] - score)
    tests = [
        pairs.shared == 0,
        np.isnan(gap),
        ~(ranked[:, None] & ranked),
        gap <= SAME_SCORE,
        pairs.beats & leader,
        pairs.beats,
        pairs.lower < CLEAR_SHARE,
    ]
    verdict = np.select(tests, range(len(tests)), len(tests)).astype(np.uint8)
    return np.where(place[:, None] < place, verdict, verdict.T)
