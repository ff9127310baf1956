"""The failure that opens the report."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from sitegen.analysis.failures.candidates import Failure, Failures
from sitegen.analysis.failures.suspects import SuspectKey
from sitegen.analysis.ranking.leaderboard import Leaderboard
from sitegen.results.messages import turns_of
from sitegen.results.table import Results

# About one phone screen.
_READABLE_PROMPT_BYTES = 700
_QUICK_PROMPT_BYTES = 250
_SHORT_KEY_BYTES = 12  # a number, an option or a word, which a reader can type
_MOST_TRIES = 50  # to find an item that a reader can answer
_NUMBERED_PICTURE = re.compile(r"<image[ _]?(\d+)>")


def choose_puzzle(
    failures: Failures, results: Results, board: Leaderboard, keys: Sequence[SuspectKey], on_cards: list[int]
) -> Failure | None:
    """The most striking fair one: quick to read, easy for the others, and made by a strong model."""
    place = {model: number for number, model in enumerate(board.order)}
    by_model = pl.Series([place[model] for model in failures.models])
    rates = {standing.model: standing.pass_rate or 0 for standing in board.standings}
    # Nobody is struck by the failure of a model that passes next to nothing.
    least = max(rates.values()) / 4
    capable = pl.Series([rates[model] >= least for model in failures.models])
    families = failures.items["family"]
    size = pl.Series(np.where(results.public_items, results.questions["prompt_bytes"], 0))
    item, p = pl.col("item"), pl.col("others_pass_rate").fill_null(0)
    prompt_bytes = pl.lit(size).gather(item)
    preferences = (
        pl.col("stands"),
        ~pl.col("contested"),
        ~pl.col("close_call"),
        pl.col("status") == "confirmed",
        # What made one key doubtful may touch the rest of its family.
        ~pl.lit(families.is_in([key.family for key in keys])).gather(item),
        pl.col("well_covered") & (p >= 0.5),
        prompt_bytes <= _READABLE_PROMPT_BYTES,
        pl.lit(capable).gather(pl.col("model")),
        pl.lit(results.questions["key_bytes"].is_between(1, _SHORT_KEY_BYTES)).gather(item),
        # Where another model failed too, the prompt may be open to two readings.
        pl.col("solo"),
        p >= 0.9,
        pl.col("upheld"),  # or a review would keep finding new puzzles to ask about
        prompt_bytes <= _QUICK_PROMPT_BYTES,
        -pl.lit(by_model).gather(pl.col("model")),
        ~item.is_in(on_cards),  # a card below would give the answer away
    )
    has_text = pl.col("kind").is_in(["wrong", "no_answer"]) & (prompt_bytes > 0)
    has_media = pl.lit(results.questions["has_media"]).gather(item)
    eligible = failures.may_be_shown & has_text & ~has_media & pl.col("lacks").is_null()
    left = failures.table.select(eligible).to_series().to_numpy(writable=True)
    ranks = [failures.table.select(preference).to_series().to_numpy() for preference in preferences]
    items = failures.table["item"].to_numpy()
    for _ in range(_MOST_TRIES):
        best = left.copy()
        if not best.any():
            break
        for values in ranks:
            best &= values == values[best].max()
        at = np.flatnonzero(best)[:1]
        if _can_be_answered(results, failures.table["row"].gather(at)):
            return next(iter(failures.describe(failures.table[at])))
        left &= items != items[at]
    return None


def _can_be_answered(results: Results, row: pl.Series) -> bool:
    """Not so of what took a model tools or several turns, or names more pictures than it has."""
    _, prompt, pictures, messages = results.text.read(row, ["prompt", "image", "messages"]).row(0)
    turns = turns_of(messages)
    if any(turn.calls for turn in turns) or sum(turn.by_model for turn in turns) > 1:
        return False
    return len(set(_NUMBERED_PICTURE.findall(prompt or ""))) <= len(pictures or ())
