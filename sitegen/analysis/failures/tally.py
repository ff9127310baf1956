"""The count of failures by status, by kind and by doubt."""

from dataclasses import dataclass

import polars as pl

from sitegen.analysis.arrays import share
from sitegen.analysis.failures.candidates import STATUSES, Failures
from sitegen.answers.kinds import KINDS


@dataclass(frozen=True)
class Tally:
    candidates: int = 0
    confirmed: int = 0
    not_reproduced: int = 0
    pending: int = 0
    wrong: int = 0  # the four kinds add up to the candidates, as the statuses do
    no_answer: int = 0
    empty: int = 0
    request_error: int = 0
    contested: int = 0  # of any kind
    intermittent: int = 0  # not reproduced, though a replay failed too
    replayed: int = 0
    published: int = 0
    solo: int = 0  # among the published
    suspect: int = 0  # among the published
    suspect_solo: int = 0
    sound_solo: int = 0  # solo, published, and in no doubt
    standing_solo: int = 0  # solo, published, and stands
    pending_solo: int = 0
    decided: int = 0
    not_reproduced_share: float | None = None  # of those decided


def tally_failures(table: pl.DataFrame) -> Tally:
    return _tally(table.select(**_counters()).row(0, named=True))


def tally_by_model(failures: Failures) -> dict[str, Tally]:
    counted = failures.table.group_by("model").agg(**_counters())
    found = {failures.models[counts.pop("model")]: _tally(counts) for counts in counted.to_dicts()}
    return {model: found.get(model, Tally()) for model in failures.models}


def _counters() -> dict[str, pl.Expr]:
    status, published = pl.col("status"), pl.col("published")
    return {
        "candidates": pl.len(),
        **{name: (status == name).sum() for name in STATUSES},
        **{name: (pl.col("kind") == name).sum() for name in KINDS},
        "contested": pl.col("contested").sum(),
        "intermittent": ((status == "not_reproduced") & (pl.col("replay_failures") > 0)).sum(),
        "replayed": (pl.col("replays") > 0).sum(),
        "published": published.sum(),
        "solo": (published & pl.col("solo")).sum(),
        "suspect": (published & pl.col("suspect")).sum(),
        "suspect_solo": (published & pl.col("suspect") & pl.col("solo")).sum(),
        "sound_solo": (published & (pl.col("doubts") == 0) & pl.col("solo")).sum(),
        "standing_solo": pl.col("red").sum(),
        "pending_solo": ((status == "pending") & pl.col("solo")).sum(),
    }


def _tally(counts: dict[str, int]) -> Tally:
    decided = counts["confirmed"] + counts["not_reproduced"]
    return Tally(**counts, decided=decided, not_reproduced_share=share(counts["not_reproduced"], decided))
