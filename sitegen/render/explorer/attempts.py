"""Each attempt's place among its model's attempts at the item, and its verdict."""

from typing import Any

import numpy as np
import polars as pl

from sitegen.analysis.arrays import Flags
from sitegen.analysis.report import Report
from sitegen.render.distinct_rows import number_rows
from sitegen.render.explorer.scripts import packed_columns
from sitegen.results.schema import MAIN, PHASES

LONGEST_REASON = 80


class Attempts:
    """A model's lone main attempt is described by its cell, so only the others are listed.

    One attempt of each model stands for it in lists: the first main one that failed, else that passed, else
    the first. It is said to be `shown`.
    """

    def __init__(self, report: Report) -> None:
        self._verdicts = verdicts = report.verdicts
        model, item = verdicts["model"].to_numpy(), verdicts["item"].to_numpy()
        repeats = (model[1:] == model[:-1]) & (item[1:] == item[:-1])
        unscored = (verdicts["phase"] != MAIN).to_numpy()
        self._at = np.flatnonzero(np.append(repeats, False) | np.append(False, repeats) | unscored)
        cell, finished = ("model", "item"), pl.col("finished")
        unfitness = 3 * (pl.col("phase") != MAIN) + pl.when(finished).then("passed").otherwise(2)
        reason = pl.col("finish_reason").cast(pl.String)
        self._listed = (
            verdicts.select(*cell, "phase", "finished", "passed", "passed_lenient", "finish_reason")[self._at]
            .with_columns(place=_place_in_run(*cell), number=_place_in_run(*cell, "phase") + 1)
            .select(
                *(*cell, "place", "phase", "number"),
                shown=pl.col("place") == unfitness.arg_min().over(cell),
                passed=pl.when(finished).then("passed"),
                forgiven=finished & ~pl.col("passed") & pl.col("passed_lenient"),
                reason=pl.when(~finished, ~reason.is_in(report.inputs.normal_stops)).then(
                    reason.str.head(LONGEST_REASON)
                ),
            )
        )
        described = self._listed.drop(*cell, "place")
        codes, firsts = number_rows(described)
        self.kinds = [kind | {"phase": PHASES[kind["phase"]]} for kind in described[firsts].to_dicts()]
        self._by_item = self._listed.select(*cell, kind=codes).sort("item", maintain_order=True)
        self._items = self._by_item["item"].to_numpy()

    def at_items(self, wanted: Flags) -> pl.DataFrame:
        """Every attempt at these, in the order of `row`. Its `place` is null where it is the only one."""
        at = np.flatnonzero(wanted[self._verdicts["item"].to_numpy()])
        listed = self._listed.select("place", "shown", at=self._at)
        return (
            self._verdicts.select("row", "item", "model", "finished", "passed")[at]
            .with_columns(at=at)
            .join(listed, on="at", how="left")
            .select(
                *("row", "item", pl.col("model").cast(pl.Int32), "place", pl.col("shown").fill_null(True)),
                failed=pl.col("finished") & ~pl.col("passed"),
            )
            .sort("row")
        )

    def columns(self, first: int, end: int) -> dict[str, Any]:
        """The listed attempts at a run of items: each one's item, model and position in `kinds`."""
        low, high = self._items.searchsorted(np.array([first, end], dtype=np.uint32)).tolist()
        return packed_columns(self._by_item[low:high])


def _place_in_run(*keys: str) -> pl.Expr:
    """From 0, within each run of rows that have the same keys."""
    at = pl.int_range(pl.len(), dtype=pl.UInt32)
    opens = pl.any_horizontal(pl.col(key).ne_missing(pl.col(key).shift()) for key in keys)
    return at - pl.when(opens).then(at).forward_fill()
