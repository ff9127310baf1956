"""The only way from the results' text to a file of the site: what is private comes back null, and the rest
is redacted.
"""

from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
import polars as pl

from sitegen.results.redaction import redacted
from sitegen.results.table import Results
from sitegen.results.text import Keys
from sitegen.support.kept import Kept


class PublicText:
    def __init__(self, results: Results, kept_in: Path | None = None) -> None:
        self._store, self.kept = results.text, Kept(kept_in)
        self.items = results.public_items.to_numpy()
        self.columns = self._store.columns if self.items.any() else ()
        self.extra_columns = self._store.extra_columns if self.items.any() else ()
        self.least_bytes, self.least_response_bytes = (
            self._store.least_bytes,
            self._store.least_response_bytes,
        )
        self._rows = None
        if not self.items.all():
            rows = results.verdicts["row"].to_numpy()
            self._rows = np.zeros(int(rows.max()) + 1, dtype=np.bool_)
            self._rows[rows] = self.items[results.verdicts["item"].to_numpy()]

    def read(self, rows: Keys, columns: Sequence[str]) -> pl.DataFrame:
        """A frame with `row` and the columns, in the order of `rows`. It is kept, so ask for few."""
        keys = np.asarray(rows, dtype=np.uint32)
        return self.kept.recall((keys.tobytes(), *columns), lambda: self._read(keys, columns))

    def _read(self, rows: Keys, columns: Sequence[str]) -> pl.DataFrame:
        if self._rows is None:
            return redacted(self._store.read(rows, columns))
        wanted = pl.DataFrame({"row": np.asarray(rows, dtype=np.uint32)})
        found = self._store.read(np.unique(self._public(rows)), columns)
        return wanted.join(redacted(found), on="row", how="left", maintain_order="left")

    def batches(self, rows: Keys, columns: Sequence[str]) -> Generator[pl.DataFrame, None, None]:
        """A bounded piece at a time, in the order of the keys. Private rows are left out."""
        with closing(self._store.batches(self._public(rows), columns)) as batches:
            yield from map(redacted, batches)

    def _public(self, rows: Keys) -> np.ndarray:
        keys = np.asarray(rows, dtype=np.uint32)
        return keys if self._rows is None else keys[self._rows[keys]]
