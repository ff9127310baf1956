"""The only way from the results' text to a file of the site: what is private comes back null, and the rest
is redacted. A new kind of text is published by adding it to `columns`, and is then measured with the rest.
"""

import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path

import numpy as np
import numpy.typing as npt
import polars as pl

from sitegen.errors import did_you_mean, listed
from sitegen.results.error_text import ENDED_IN_ERROR, ENDED_IN_GRADER
from sitegen.results.redaction import redacted, without_errors
from sitegen.results.secrets import SECRET_NAME
from sitegen.results.table import Results
from sitegen.results.text import Keys
from sitegen.support.kept import Kept
from sitegen.support.notices import Notice

Sizes = npt.NDArray[np.uint32]

_FIGURE = r"(?i)^(?:-?\d{1,9}(?:[.,]\d+)?(?:e[+-]?\d+)?|true|false)$"
_SAMPLE = 200  # rows


class PublicText:
    """`items` says whose text is public. `kept` holds what a preview's next build need not make again."""

    def __init__(self, results: Results, kept_in: Path | None = None) -> None:
        self._store, self.kept = results.text, Kept(kept_in)
        self.items = results.public_items.to_numpy()
        self.columns = self._store.columns if self.items.any() else ()
        stored = self._store.extra_columns if self.items.any() else ()
        self.listed_columns = tuple(dict.fromkeys(n for n in results.config.publish_columns if n in stored))
        self._figures = set(_figure_columns(results) if stored else ()) - set(self.listed_columns)
        self.extra_columns = tuple(sorted({*self.listed_columns, *self._figures}))
        self._errors = _ended_in_errors(results.verdicts)
        rows = results.verdicts["row"].to_numpy()
        self._is_public = np.zeros(int(rows.max()) + 1, dtype=np.bool_)
        self._is_public[rows] = self.items[results.verdicts["item"].to_numpy()]

    def read(self, rows: Keys, columns: Sequence[str]) -> pl.DataFrame:
        """A frame with `row` and the columns, in the order of `rows`. A preview keeps it, so ask for few."""
        keys = np.asarray(rows, dtype=np.uint32)

        def read() -> pl.DataFrame:
            found = self._published(self._store.read(np.unique(self._public(keys)), _with_key(columns)))
            in_order = pl.DataFrame({"row": keys}).join(found, on="row", how="left", maintain_order="left")
            return in_order[["row", *columns]]

        return self.kept.recall((keys.tobytes(), *columns), read)

    def batches(self, rows: Keys, columns: Sequence[str]) -> Generator[pl.DataFrame, None, None]:
        """A bounded piece at a time, in the order of the keys. Private rows are left out."""
        with closing(self._store.batches(self._public(rows), _with_key(columns))) as batches:
            yield from (self._published(batch)[["row", *columns]] for batch in batches)

    def picture(self, name: str) -> bytes | None:
        """As the author gave it. None if it is private, or unusable, which `load` has warned of."""
        file = self._store.pictures.get(name) if name in self._public_pictures else None
        return file.read_bytes() if file and file.is_file() else None

    @cached_property
    def _public_pictures(self) -> set[str]:
        batches = self._store.batches(np.flatnonzero(self._is_public), ["image"])
        return {name for batch in batches for name in batch["image"].explode().unique()}

    def sizes(self) -> dict[str, Sizes]:
        """By column and row key, the bytes of each text as it is stored; 0 where it is private."""
        rows, names = np.flatnonzero(self._is_public), (*self.columns, *self.listed_columns)
        sizes = {name: np.zeros(len(self._is_public), dtype=np.uint32) for name in names}
        if "response" in sizes:  # the bulk of the text, which was measured as it was loaded
            sizes["response"][rows] = self._store.response_bytes[rows]
        if unmeasured := [name for name in names if name != "response"]:
            for batch in self._store.batches(rows, unmeasured):
                for name in unmeasured:
                    sizes[name][batch["row"].to_numpy()] = bytes_of(batch[name])
        return sizes

    def _published(self, text: pl.DataFrame) -> pl.DataFrame:
        for parts, rows in self._errors.items():
            if len(rows) and len(at := text["row"].is_in(rows.implode()).arg_true()):
                text = without_errors(text, at, parts)
        figures = (pl.col(name) for name in self._figures if text.schema.get(name) == pl.String)
        return redacted(text.with_columns(pl.when(cell.str.contains(_FIGURE)).then(cell) for cell in figures))

    def _public(self, rows: Keys) -> npt.NDArray[np.uint32]:
        keys = np.asarray(rows, dtype=np.uint32)
        return keys[self._is_public[keys]]


def bytes_of(texts: pl.Series) -> Sizes:
    joined = texts.list.join("") if isinstance(texts.dtype, pl.List) else texts.cast(pl.String)
    return joined.str.len_bytes().fill_null(0).to_numpy()


def _with_key(columns: Sequence[str]) -> list[str]:
    return list(dict.fromkeys([*columns, "expected"]))


def _ended_in_errors(verdicts: pl.DataFrame) -> dict[tuple[str, ...], pl.Series]:
    """By the parts that may hold an error's text, however it is worded, the rows that ended in one."""
    reason = pl.col("finish_reason").cast(pl.String)
    unfinished = verdicts.select("row", "finish_reason").filter(~verdicts["finished"])
    errors = unfinished.filter(reason.str.contains(ENDED_IN_ERROR))
    of_requests = errors.filter(~reason.str.contains(ENDED_IN_GRADER))
    return {("reason",): errors["row"], ("response", "answer"): of_requests["row"]}


def column_notices(results: Results) -> Iterator[Notice]:
    stored, wanted = results.text.extra_columns, results.config.publish_columns
    published = {*wanted, *_figure_columns(results), results.config.split_by}
    if withheld := [name for name in stored if name not in published]:
        yield Notice(f"Not published, unless publish_columns lists them: {listed(withheld, 8)}.")
    absent = [name for name in wanted if name not in stored and not results.has(name)]
    if absent and not results.config.benchmark:  # another benchmark may have them
        said = f"publish_columns lists {listed(absent)}, which the results do not have."
        yield Notice(f"{said} {did_you_mean(absent[0], stored)}".strip(), warning=True)


def _figure_columns(results: Results) -> list[str]:
    """Any text in an unknown column may be a secret, so only numbers and switches are published unlisted."""
    names = [n for n in results.text.extra_columns if not SECRET_NAME.search(re.sub(r"\W", "_", n).lower())]
    # A CSV file has them as text, so its first rows have to tell.
    sample = results.text.read(results.verdicts["row"][:_SAMPLE], names).drop("row") if names else ()
    return [column.name for column in sample if column.dtype != pl.String or _holds_figures(column)]


def _holds_figures(column: pl.Series) -> bool:
    filled = column.filter(column != "")
    return len(filled) > 0 and filled.str.contains(_FIGURE).all()
