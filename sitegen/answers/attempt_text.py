"""What the readers of text share: one pass over it, since decoding is costly, and the rules that are off."""

from collections.abc import Iterator

import polars as pl

from sitegen.config.suspect_rules import SuspectRule
from sitegen.results.messages import USES_TOOLS
from sitegen.results.rowkeys import positions_by_key
from sitegen.results.table import Results
from sitegen.support.progress import Advance

_COLUMNS = ("prompt", "expected", "trap_answer", "response", "answer", "reason", "highlight", "messages")
_BATCH_BYTES = 64_000_000  # large, since polars compiles the many patterns anew for each batch

PASSED = pl.col("finished") & pl.col("passed")
FAILED = pl.col("finished") & ~pl.col("passed")
HIGHLIGHTED = (pl.col("highlight").list.len() > 0).fill_null(False)


def with_text(results: Results, attempts: pl.DataFrame, advance: Advance) -> Iterator[pl.DataFrame]:
    """These verdicts with their text, `family` and `acted` (with tools), in batches, in the order of `row`.

    A batch holds on to all that was decoded with it, so text that is kept of one should be `detached`.
    """
    verdicts = attempts.select(pl.col("^(row|model|item|phase|finished|passed|format_ok|failure_mode)$"))
    position, family = positions_by_key(verdicts["row"]), results.items["family"].rank("dense")
    for text in results.text.batches(verdicts["row"], _COLUMNS, _BATCH_BYTES):
        batch = verdicts[position[text["row"].to_numpy()]].hstack(text.drop("row"))
        acted = batch["messages"].str.contains(USES_TOOLS).fill_null(False)
        yield batch.with_columns(family.gather(batch["item"]), acted=acted)
        advance(text.height)


def rules_off(results: Results) -> pl.Series:
    """For each item, the rules that `suspect_rules_off` names, between spaces."""
    family = results.items["family"]
    return family.replace_strict({name: " ".join(results.config.rules_off(name)) for name in family.unique()})


def items_under(rule: SuspectRule, results: Results) -> pl.Series:
    return ~rules_off(results).str.contains(rule, literal=True)
