"""Row keys number the rows of all sources in turn, so a key leads back to a file and a row in it."""

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np
import numpy.typing as npt
import polars as pl

from sitegen.results.schema import COLUMNS
from sitegen.results.source import Source


class RowKeys:
    """From the files' footers alone."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources, self.starts, self.schemas = sources, [0], list[pl.Schema]()
        for source in sources:
            with source.reading():
                schema = (scan := source.scan()).collect_schema()
                self.starts.append(self.starts[-1] + scan.select(pl.len()).collect().item())
            if schema.get("image") != COLUMNS["image"]:  # no list of names, but a container's or the like
                schema.pop("image", None)
            self.schemas.append(schema)

    def source(self, key: int) -> Source:
        return self.sources[bisect_right(self.starts, key) - 1]

    def place(self, key: int) -> str:
        return f"{self.source(key).name} (row {key - self.starts[bisect_right(self.starts, key) - 1] + 1})"


def positions_by_key(rows: pl.Series) -> npt.NDArray[np.uint32]:
    """Indexed with one of these keys, it gives where that stands among them: quicker than a join."""
    keys = rows.to_numpy()
    positions = np.zeros(int(keys.max(initial=0)) + 1, dtype=np.uint32)
    positions[keys] = np.arange(len(keys), dtype=np.uint32)
    return positions
