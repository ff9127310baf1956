"""Text arrives model by model and leaves item by item, so in between it waits on disk, as lines of JSON."""

import io
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from sitegen.analysis.arrays import Counts, Flags, Floats

_SAMPLE_BYTES = 32_000
# Gathering and compressing take time too, so however well a line compresses, it costs so many of its bytes
# in full, and at least this share of the rest.
_FULL_BYTES, _LEAST_SHARE = 300, 0.25


def weights(sizes: Counts, share: float = _LEAST_SHARE) -> Floats:
    """What lines of these sizes weigh when they compress to this share; by default, the least they can."""
    weighed: Floats = np.minimum(sizes, _FULL_BYTES) + share * np.maximum(sizes - _FULL_BYTES, 0)
    return weighed


@dataclass(frozen=True, eq=False)
class _Batch:
    items: Counts  # of its lines, rising
    bounds: Counts  # of its lines in the file
    kept: Flags


class Records:
    def __init__(self, path: Path) -> None:
        self._path, self._size = path, 0
        self._batches: list[_Batch] = []
        path.touch()

    def add(self, records: pl.DataFrame, kept: Flags) -> Floats:
        """`records` are sorted by their item, `i`. Gives about what each will weigh on the site, in bytes.

        Only those are read back whose item is `kept` at that time.
        """
        written = io.BytesIO()
        records[[column.name for column in records if column.count()]].write_ndjson(written)
        lines = written.getbuffer()
        ends = np.flatnonzero(np.frombuffer(lines, np.uint8) == ord("\n")) + 1
        with self._path.open("ab") as file:
            file.write(lines)
        self._batches.append(_Batch(records["i"].to_numpy(), np.append(0, ends) + self._size, kept))
        self._size += len(lines)
        sample, sizes = lines[:_SAMPLE_BYTES], np.diff(ends, prepend=0)
        return weights(sizes, np.clip(4 / 3 * len(zlib.compress(sample, 1)) / len(sample), _LEAST_SHARE, 1))

    def discard(self) -> None:
        self._path.unlink()

    def sizes(self, n_items: int) -> Counts:
        """The bytes of each item's lines."""
        sizes = np.zeros(n_items, dtype=np.int64)
        for batch in self._batches:
            np.add.at(sizes, batch.items, np.diff(batch.bounds) * batch.kept[batch.items])
        return sizes

    def lines(self, first: int, end: int) -> list[bytes]:
        """Those of a run of items. An item's lines stand together, where they compress best."""
        lines: list[bytes] = []
        items: list[Counts] = [np.empty(0, np.uint32)]
        kept = [np.empty(0, np.bool_)]
        with self._path.open("rb") as file:
            for batch in self._batches:
                low, high = batch.items.searchsorted(np.array([first, end], dtype=np.uint32))
                file.seek(batch.bounds[low])
                lines += file.read(batch.bounds[high] - batch.bounds[low]).split(b"\n")[:-1]
                items.append(batch.items[low:high])
                kept.append(batch.kept[items[-1]])
        order = np.argsort(np.concatenate(items), kind="stable")
        return [lines[at] for at in order[np.concatenate(kept)[order]].tolist()]
