"""The count of failures by status, by kind and by doubt."""

from dataclasses import dataclass, field, fields
from typing import Any

import polars as pl

from sitegen.analysis.arrays import share
from sitegen.analysis.failures.candidates import Failures

_STATUS, _KIND = pl.col("status"), pl.col("kind")


def _count(*conditions: str | pl.Expr) -> Any:
    """A field that counts the rows of `Failures.table` which meet them all."""
    return field(default=0, metadata={"count": pl.all_horizontal(conditions).sum()})


@dataclass(frozen=True)
class Tally:
    """The statuses add up to the candidates, and so do the four kinds."""

    candidates: int = _count(_STATUS.is_not_null())
    confirmed: int = _count(_STATUS == "confirmed")
    not_reproduced: int = _count(_STATUS == "not_reproduced")
    pending: int = _count(_STATUS == "pending")
    wrong: int = _count(_KIND == "wrong")
    no_answer: int = _count(_KIND == "no_answer")
    empty: int = _count(_KIND == "empty")
    request_error: int = _count(_KIND == "request_error")
    contested: int = _count("contested")
    intermittent: int = _count(_STATUS == "not_reproduced", pl.col("replay_failures") > 0)
    replayed: int = _count(pl.col("replays") > 0)
    published: int = _count("published")
    solo: int = _count("published", "solo")
    suspect: int = _count("published", "suspect")
    suspect_solo: int = _count("published", "suspect", "solo")
    sound_solo: int = _count("published", "solo", pl.col("doubts") == 0)
    standing_solo: int = _count("red")
    pending_solo: int = _count(_STATUS == "pending", "solo")
    decided: int = _count(_STATUS != "pending")
    not_reproduced_share: float | None = None  # of those decided


_COUNTS = {column.name: column.metadata["count"] for column in fields(Tally) if column.metadata}


def tally_failures(table: pl.DataFrame) -> Tally:
    return _tally(table.select(**_COUNTS).row(0, named=True))


def tally_by_model(failures: Failures) -> dict[str, Tally]:
    counted = failures.table.group_by("model").agg(**_COUNTS)
    found = {failures.models[counts.pop("model")]: _tally(counts) for counts in counted.to_dicts()}
    return {model: found.get(model, Tally()) for model in failures.models}


def _tally(counts: dict[str, int]) -> Tally:
    return Tally(**counts, not_reproduced_share=share(counts["not_reproduced"], counts["decided"]))
