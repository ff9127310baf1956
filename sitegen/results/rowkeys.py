"""Row keys number the rows of all sources in turn, so a key leads back to a file and a row in it."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate

import numpy as np
import numpy.typing as npt
import polars as pl

from sitegen.errors import SitegenError, places
from sitegen.results.source import Source


class RowKeys:
    def __init__(self, sources: Sequence[Source], heights: Sequence[int]) -> None:
        self.sources = tuple(sources)
        self.starts = tuple(accumulate(heights, initial=0))

    def _source_number(self, key: int) -> int:
        return bisect_right(self.starts, key) - 1

    def source(self, key: int) -> Source:
        return self.sources[self._source_number(key)]

    def file(self, key: int) -> str:
        return self.source(key).name

    def place(self, key: int) -> str:
        return f"{self.file(key)} (row {key - self.starts[self._source_number(key)] + 1})"

    def error(self, keys: Iterable[int], cause: str, fix: str) -> SitegenError:
        """An error for the file of the first key, with the first of its bad rows."""
        ordered = sorted(map(int, keys))
        number = self._source_number(ordered[0])
        rows = [key - self.starts[number] + 1 for key in ordered if key < self.starts[number + 1]]
        return SitegenError(
            f"{cause} in {places('row', rows, len(rows))}.", fix=fix, file=self.file(ordered[0])
        )


def positions_by_key(rows: pl.Series) -> npt.NDArray[np.uint32]:
    """Indexed with one of these keys, it gives where that stands among them: quicker than a join."""
    keys = rows.to_numpy()
    positions = np.zeros(int(keys.max(initial=0)) + 1, dtype=np.uint32)
    positions[keys] = np.arange(len(keys), dtype=np.uint32)
    return positions
