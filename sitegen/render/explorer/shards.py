"""Cutting the items into a fixed number of runs, so that a page loads only the files of those it shows."""

import itertools
from collections.abc import Iterator

import numpy as np
import polars as pl

SHARDS = 128


class Shards:
    """The runs hold about equal numbers of bytes. `per_item` is what an item takes beside its records."""

    def __init__(self, records: pl.DataFrame, n_items: int, per_item: int = 0) -> None:
        self._json, self._item = records["json"].cast(pl.Binary), records["item"].to_numpy()
        sizes = np.bincount(self._item, self._json.bin.size().to_numpy() + 1, n_items) + per_item
        before = np.concatenate(([0], np.cumsum(sizes + 1)))
        count = min(SHARDS, n_items)
        steps = np.arange(count + 1)
        even = np.searchsorted(before, before[-1] * steps / count)
        starts = np.minimum(np.maximum.accumulate(even - steps), n_items - count) + steps  # none is empty
        self.starts: list[int] = starts.tolist()
        self.outline = {"starts": self.starts, "sizes": np.diff(before[starts]).astype(np.int64).tolist()}

    def __iter__(self) -> Iterator[tuple[slice, bytes]]:
        """Each run of items, with its records and commas between them."""
        bounds = itertools.pairwise(np.searchsorted(self._item, np.array(self.starts, np.uint32)).tolist())
        for items, (low, high) in zip(itertools.pairwise(self.starts), bounds, strict=True):
            yield slice(*items), b",".join(self._json[low:high].to_list())
