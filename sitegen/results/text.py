"""The text of the results, read from its files only for the rows that are asked for."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
import polars as pl

from sitegen.results.columns import as_long_text, as_text, holds_bytes
from sitegen.results.rowkeys import RowKeys
from sitegen.results.schema import COLUMNS, TEXT_COLUMNS
from sitegen.results.source import Source
from sitegen.support.threads import ahead

Keys = pl.Series | Sequence[int] | npt.NDArray[np.integer]

# One read covers at most so many rows and about so many stored bytes, which bounds the text in memory.
_SPAN_ROWS, _SPAN_BYTES = 131_072, 16_000_000
_LONG_GAP = 16_384  # rows that take longer to decode than another read does to start
_BATCH_BYTES = 8_000_000  # as decoded
_ROW_BYTES = 128  # what later steps hold for each row, however short its text


def detached(text: pl.DataFrame) -> pl.DataFrame:
    """A copy, since a few strings otherwise hold on to every page that was decoded with them."""
    return text.with_columns(pl.col(pl.String) + "")


def is_filled(text: pl.Expr) -> pl.Expr:
    return (text.str.strip_chars_start() != "").fill_null(False)


class UsualText(NamedTuple):
    """A text that the rows of an item repeat or leave out, so that it is decoded once."""

    by_item: pl.Series  # with a null after the last item
    position: npt.NDArray[np.uint32]  # by row; that null for a row whose own text is to be read


class TextStore:
    """`columns` are the text columns that some file has; `extra_columns` are those unknown to the format.

    It never changes. `load` gives it the `usual` prompts and keys, and the size of each row's response.
    """

    def __init__(
        self,
        keys: RowKeys,
        usual: Mapping[str, UsualText] | None = None,
        response_bytes: np.ndarray | None = None,
    ) -> None:
        self.keys, self._usual = keys, usual or {}
        self.height = keys.starts[-1]  # the row keys, dropped rows' too
        self.response_bytes = np.zeros(self.height, np.uint32) if response_bytes is None else response_bytes
        stored: dict[str, set[pl.DataType]] = {}
        for schema in keys.schemas:
            for name, kind in schema.items():
                if kind != pl.Null:
                    stored.setdefault(name, set()).add(kind)
        self.columns = tuple(name for name in TEXT_COLUMNS if name in stored)
        carried = (name for name, kinds in stored.items() if not any(map(holds_bytes, kinds)))
        self.extra_columns = tuple(sorted(filter(_is_extra, carried)))
        self.uncarried_columns = sorted(stored.keys() - COLUMNS.keys() - set(self.extra_columns))
        self._types = TEXT_COLUMNS | {name: _common_type(stored[name]) for name in self.extra_columns}
        self._nulls = {name: pl.Series([None], dtype=kind) for name, kind in self._types.items()}

    def as_stored(self) -> "TextStore":
        """Without the usual texts, which fill blanks and leave out the placeholder of a key."""
        return TextStore(self.keys)

    def source_of(self, row: int) -> Source:
        return self.keys.source(row)

    @property
    def pictures(self) -> Mapping[str, Path]:
        """Where each lies, by its name. The sources were gathered together, so any has them all."""
        return self.keys.sources[0].pictures

    def read(self, rows: Keys, columns: Sequence[str]) -> pl.DataFrame:
        """A frame with `row` and the columns, in the order of `rows`. A column that a file lacks is null."""
        wanted = pl.Series("row", np.asarray(rows, dtype=np.uint32))
        empty = pl.DataFrame(schema={"row": pl.UInt32, **{name: self._types[name] for name in columns}})
        found = pl.concat([empty, *map(detached, self.batches(rows, columns))], rechunk=True)
        return found if found["row"].equals(wanted) else found[found["row"].search_sorted(wanted)]

    def digests(self, rows: pl.Series, columns: Sequence[str]) -> pl.DataFrame:
        """A hash of each cell, in the order of `rows`. A space ends each name, which may be one of ours."""
        empty = pl.DataFrame(schema={"row": pl.UInt32, **dict.fromkeys(columns, pl.UInt64)})
        batches = (batch.select("row", pl.exclude("row").hash()) for batch in self.batches(rows, columns))
        found = pl.concat([empty, *batches], rechunk=True)
        return found[found["row"].search_sorted(rows)].drop("row").rename(lambda name: f"{name} ")

    def batches(
        self, rows: Keys, columns: Sequence[str], size: int = _BATCH_BYTES
    ) -> Generator[pl.DataFrame, None, None]:
        """The same, a bounded piece at a time, in the order of the keys, without repeats and not detached."""
        with closing(ahead(lambda task: self._read_span(*task, columns), self._spans(rows))) as spans:
            yield from _merged(spans, size)

    def _spans(self, rows: Keys) -> Iterator[tuple[int, npt.NDArray[np.uint32]]]:
        """Each a file's number, and positions in that file."""
        wanted = np.zeros(self.height, dtype=np.bool_)
        wanted[np.asarray(rows, dtype=np.uint32)] = True
        for number, (start, end) in enumerate(pairwise(self.keys.starts)):
            if not len(local := np.flatnonzero(wanted[start:end]).astype(np.uint32)):
                continue
            most = self._span_rows(number)
            # All that lies between the rows of a span is decoded with them.
            apart = (np.diff(local // most) > 0) | (np.diff(local) > _LONG_GAP)
            for span in np.split(local, np.flatnonzero(apart) + 1):
                yield number, span

    def _span_rows(self, number: int) -> int:
        data, (start, end) = self.keys.sources[number].data, self.keys.starts[number : number + 2]
        with self.keys.sources[number].reading():
            stored = data.stat().st_size if isinstance(data, Path) else 1
        return max(1, min(_SPAN_ROWS, _SPAN_BYTES * (end - start) // stored))

    def _read_span(self, number: int, span: npt.NDArray[np.uint32], columns: Sequence[str]) -> pl.DataFrame:
        found = {"row": pl.Series(rows := span + np.uint32(self.keys.starts[number]))}
        in_part: dict[str, tuple[pl.Series, pl.Series]] = {}  # the texts, and which rows they cover
        for name in self._usual.keys() & columns:
            texts, position = self._usual[name]
            at = position[rows]
            if (covered := at < len(texts) - 1).all():
                found[name] = texts[at]
            else:
                in_part[name] = texts[at], pl.Series(covered)
        schema = self.keys.schemas[number]
        if stored := [name for name in columns if name not in found and schema.get(name, pl.Null) != pl.Null]:
            found |= self._read_stored(number, span, stored).to_dict()
        for name, (texts, known) in in_part.items():
            found[name] = texts.zip_with(known, found[name]) if name in found else texts
        for name in (name for name in columns if name not in found):
            found[name] = self._nulls[name].new_from_index(0, len(span))
        return pl.DataFrame({name: found[name] for name in ("row", *columns)})

    def _read_stored(self, number: int, span: npt.NDArray[np.uint32], columns: list[str]) -> pl.DataFrame:
        source, schema = self.keys.sources[number], self.keys.schemas[number]
        first, length = int(span[0]), int(span[-1] - span[0]) + 1
        with source.reading():
            # A span is small enough that streaming it only adds work.
            table = source.scan().slice(first, length).select(columns).collect(engine="in-memory")
            if len(span) < length:
                table = table[span - np.uint32(first)]
            return table.select_seq(self._typed(name, schema[name]) for name in columns)

    def _typed(self, name: str, stored: pl.DataType) -> pl.Expr:
        if name in TEXT_COLUMNS:
            return as_long_text(name, stored, name)
        return pl.col(name) if stored == self._types[name] else as_text(name, stored)


def _merged(batches: Iterator[pl.DataFrame], least_bytes: int) -> Iterator[pl.DataFrame]:
    """Many small files would each pay the fixed cost of every later step."""
    held: list[pl.DataFrame] = []
    size = 0.0
    for batch in batches:
        held.append(batch)
        decoded_rows = batch["row"][-1] - batch["row"][0] + 1
        size += max(batch.estimated_size() / batch.height, _ROW_BYTES) * decoded_rows
        if size >= least_bytes:
            yield pl.concat(held, rechunk=True)
            held, size = [], 0
    if held:
        yield pl.concat(held, rechunk=True)


def _is_extra(name: str) -> bool:
    # Polars reads "*" and "^…$" as selectors, and `row` is the key.
    return name not in COLUMNS and name not in ("row", "*", "") and not (name[0] == "^" and name[-1] == "$")


def _common_type(kinds: set[pl.DataType]) -> pl.DataType:
    kind = next(iter(kinds))
    return kind if len(kinds) == 1 and (kind.is_numeric() or kind == pl.Boolean) else pl.String()
