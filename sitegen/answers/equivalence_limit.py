"""The rules of form are slow enough to need a limit. Past it, each model's easiest failures come first."""

from functools import cached_property

import numpy as np
import polars as pl

from sitegen.answers.equivalence.batch import CASE
from sitegen.results.schema import MAIN
from sitegen.results.table import Results
from sitegen.support import limits


class LimitedShortlist:
    def __init__(self, results: Results, failed: pl.DataFrame) -> None:
        self._results, self._failed = results, failed
        self._parts: list[pl.DataFrame] = []
        self.unjudged = failed["row"].clear()

    def add(self, cases: pl.DataFrame) -> None:
        self._parts.append(cases)
        if sum(map(len, self._parts)) > 2 * limits.MAX_JUDGED_ANSWERS:
            self._parts = [self.cases()]

    def cases(self) -> pl.DataFrame:
        cases = pl.concat(self._parts).explode("row").group_by(CASE).agg("row")
        most = limits.MAX_JUDGED_ANSWERS
        if cases.height <= most:
            return cases
        rows = cases.select("row").with_row_index("case").explode("row")
        depth = self._depths[self._depths["row"].search_sorted(rows["row"])]["depth"]
        cases = cases.sort(rows.with_columns(depth).group_by("case").min().sort("case")["depth"], *CASE)
        self.unjudged = pl.concat([self.unjudged, cases["row"][most:].explode()]).unique()
        return cases.head(most)

    @cached_property
    def _depths(self) -> pl.DataFrame:
        """By `row`, each failed attempt's place among its model's, with the items failed least first."""
        failed, n_items, verdicts = self._failed, self._results.items.height, self._results.verdicts
        failures = np.bincount(failed["item"].filter(failed["phase"] == MAIN), minlength=n_items)
        attempts = np.bincount(verdicts["item"].filter(verdicts["phase"] == MAIN), minlength=n_items)
        hardness = pl.Series((failures + 1) / (attempts + 2), dtype=pl.Float32).gather(failed["item"])
        depth = pl.col("hardness").rank("ordinal").over("model")
        return failed.with_columns(hardness=hardness).select("row", depth=depth).sort("row")
