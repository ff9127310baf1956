"""Millions of rows hold few combinations of figures, so each combination is worded once."""

from collections.abc import Callable

import numpy as np
import polars as pl

from sitegen.analysis.arrays import Counts
from sitegen.analysis.failures.candidates import Failure, Failures

# What the words for how the other models did depend on.
OF_OTHERS = (
    "others",
    pl.when("others_mixed").then("others_pass_rate"),
    pl.when(~pl.col("others_mixed")).then("others_passed"),
)


def number_rows(table: pl.DataFrame, start: int = 0) -> tuple[Counts, Counts]:
    """A number for each row, the same for equal rows, and where each number first stands."""
    hashes = table.hash_rows()
    firsts = hashes.arg_unique().sort()
    numbers = pl.int_range(start, start + len(firsts), dtype=pl.UInt32, eager=True)
    coded = hashes.replace_strict(hashes.gather(firsts), numbers) if len(firsts) else numbers
    return coded.to_numpy(), firsts.to_numpy()


def worded(
    failures: Failures, word: Callable[[Failure], str | None], *figures: str | pl.Expr
) -> tuple[pl.Series, Counts]:
    """The distinct phrases, which depend on the `figures` alone, and each failure's position among them."""
    codes, firsts = number_rows(failures.table.select(figures))
    phrases = pl.Series(map(word, failures.describe(failures.table[firsts])), dtype=pl.String)
    merged, firsts = number_rows(phrases.to_frame())
    return phrases[firsts], merged.astype(np.min_scalar_type(len(firsts)))[codes]
