"""Keys that list several accepted answers: `Paris | City of Light`, or `["Paris", "City of Light"]`."""

import polars as pl

from sitegen.answers.equivalence.batch import shortlist
from sitegen.answers.equivalence.canonical import answer_key
from sitegen.results.schema import BETWEEN_ACCEPTED

_MOST = 50
_SHORT_ANSWER = 200
_QUOTED = r""""[^"\\\n]*"|'[^'\\\n]*'"""


def with_each_entry(attempts: pl.DataFrame, *, in_brackets: bool) -> pl.DataFrame:
    """A row for each entry of the keys that have some, with the entry as its `expected`."""
    key = pl.col("expected")
    listing = attempts.filter(key.str.starts_with("[") | key.str.contains(BETWEEN_ACCEPTED, literal=True))
    quoted = key.str.extract_all(_QUOTED).list.eval(pl.element().str.slice(1).str.head(-1))
    entries = (
        pl.when(pl.lit(in_brackets), key.str.contains(rf"^\[\s*(?:(?:{_QUOTED})[,\s]*)+\]$"))
        .then(quoted)
        .when(key.str.contains(BETWEEN_ACCEPTED, literal=True), ~key.str.contains("\n"))
        .then(key.str.split(BETWEEN_ACCEPTED))
    )
    return listing.with_columns(expected=entries.list.head(_MOST)).explode("expected").drop_nulls("expected")


def against_each_entry(readings: pl.DataFrame, *, in_brackets: bool) -> pl.DataFrame:
    """A shortlist for keys that list accepted answers."""
    allowed = readings.filter(~pl.col("off").str.contains("accepted"))
    return shortlist(with_each_entry(allowed, in_brackets=in_brackets).with_columns(form=pl.lit("accepted")))


def giving_one_entry(passes: pl.DataFrame) -> pl.Series:
    """The families where a pass gave one entry of its key, so that their keys list accepted answers."""
    given = pl.coalesce("answer", "response")
    short = passes.filter(given.str.len_bytes() <= _SHORT_ANSWER, given != pl.col("expected"))
    entries = with_each_entry(short, in_brackets=True)
    return entries.filter(answer_key(given) == answer_key(pl.col("expected")))["family"]
