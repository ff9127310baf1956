"""Data as scripts, which a browser loads from disk as well. assets/shards.js reads them."""

import base64
import hashlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import deflate
import numpy as np
import numpy.typing as npt
import polars as pl

from sitegen import routes
from sitegen.analysis.arrays import Counts
from sitegen.render.markup import compact_json
from sitegen.support.site_file import SiteFile
from sitegen.support.threads import ahead

MOST_SHARDS = 128
# Before compression. A page of rows may load a short shard for each row, and an item loads one of each.
_USUAL_BYTES = {"short": 128_000, "long": 512_000}
_LEVEL = 3  # level 1 takes a fifth less time, and a seventh more room


def packed(values: npt.ArrayLike) -> dict[str, Any]:
    """Whole numbers from 0, each in as few bytes as the largest needs."""
    numbers = np.asarray(values)
    width = np.min_scalar_type(int(numbers.max(initial=0))).itemsize
    return {"width": width, "packed": base64.b64encode(numbers.astype(f"<u{width}").tobytes()).decode()}


def packed_columns(rows: pl.DataFrame) -> dict[str, Any]:
    return {column.name: packed(column.to_numpy()) for column in rows}


def to_json(value: Any) -> bytes:
    return compact_json(value).encode().replace(b"<", rb"\u003c")


def version_of(parts: Iterable[bytes]) -> str:
    """Files refer to each other by position, so a cached one must not be read with a later build's."""
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()[:10]


def script(path: str, version: str, content: bytes) -> SiteFile:
    return SiteFile(f"{path}.js", _script_bytes(path, version, content))


def _script_bytes(path: str, version: str, content: bytes) -> bytes:
    return b'sitegen.arrive("%b","%b",%b)\n' % (path.encode(), version.encode(), content)


def write_shards(
    tier: str, records: pl.DataFrame, heading: Callable[[int, int], object], item_bytes: Counts, folder: Path
) -> tuple[dict[str, Path], dict[str, Any]]:
    """A shard is the `heading` of a run of items, which takes `item_bytes` for each, and then their records.

    The runs are about equal in bytes, and larger than usual only where they would be too many.
    Returns the files by their paths in the site, and what a script needs in order to choose and load them.
    """
    items = records["item"].to_numpy()
    order = np.argsort(items, kind="stable")  # an item's lines stand together, where they compress best
    # Gathering from several chunks would copy all the text.
    items, lines = items[order], records["line"].cast(pl.Binary).rechunk().gather(order)
    sizes = item_bytes + np.bincount(items, lines.bin.size().to_numpy() + 1, len(item_bytes)).astype(int)
    before = np.append(0, np.cumsum(sizes + 1))
    count = min(-(-before[-1] // _USUAL_BYTES[tier]), MOST_SHARDS)
    starts = np.unique(np.searchsorted(before, before[-1] * np.arange(count + 1) // count)).tolist()
    bounds = dict(zip(starts, np.searchsorted(items, starts).tolist(), strict=True))

    def write(number: int) -> tuple[str, Path, str]:
        first, end = starts[number : number + 2]
        content = b"\n".join([to_json(heading(first, end)), *lines[bounds[first] : bounds[end]].to_list()])
        deflated = bytes(deflate.zlib_compress(content, _LEVEL))
        path, place = f"{routes.FAILURES_DATA}{tier}-{number}", folder / f"{tier}-{number}"
        version = version_of([deflated])
        place.write_bytes(_script_bytes(path, version, b'"%b"' % base64.b64encode(deflated)))
        return f"{path}.js", place, version

    written = list(ahead(write, range(len(starts) - 1)))
    places, versions = {path: place for path, place, _ in written}, [version for _, _, version in written]
    return places, {
        "starts": starts,
        "versions": versions,
        "sizes": np.diff(before[starts]).tolist(),
        "downloads": [place.stat().st_size for place in places.values()],
    }
