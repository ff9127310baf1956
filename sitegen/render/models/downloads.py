"""A model's failures as files. The Parquet file has every row; the other two share what room it leaves."""

from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
import polars as pl

from sitegen import routes
from sitegen.analysis.arrays import Counts
from sitegen.render.language.catalogue import Messages
from sitegen.render.models.failure_rows import NOTE
from sitegen.render.spreadsheet import MOST_ROWS, write_csv
from sitegen.render.text_budget import DownloadRoom, fitting
from sitegen.results.messages import as_json, question, turns_of
from sitegen.results.public_text import bytes_of

PARQUET, CSV, REGRESSION = routes.FAILURES_PARQUET, "failures.csv", "regression.jsonl"

_REPLAYED = [
    *("model", "item_id", "family", "level", "prompt", "expected", "reason"),
    *("evidence", "suspect", "doubt", "simulated", "text_omitted", "messages"),
]
# They are valid in JSON, but some readers end a line at them.
_SEPARATORS = {"\x85": r"\u0085", "\u2028": r"\u2028", "\u2029": r"\u2029"}
_ROW_BYTES = 250  # about what a row takes besides its text
_FREE_ROWS = 1000  # this many are never cut for anything but their text

_Writer = Callable[[pl.DataFrame, BinaryIO], None]


class Download(NamedTuple):
    name: str
    path: Path
    size: int
    rows: int
    cut: str  # what the budget left out, as a sentence


def write_downloads(
    rows: pl.DataFrame, allotted: DownloadRoom, messages: Messages, stem: Path
) -> list[Download]:
    """The files wait at paths that start with `stem`."""

    def written(name: str, write: _Writer, table: pl.DataFrame, cut: str) -> Download:
        with (path := stem.with_suffix(Path(name).suffix)).open("wb") as file:
            write(table, file)
        return Download(name, path, path.stat().st_size, table.height, cut)

    def cut_file(name: str, write: _Writer, table: pl.DataFrame, of: int) -> Download:
        """The first row says what was cut, since a line of another shape would break the file's readers."""
        cut = messages.text("model.cut.rows", n=table.height, of=of) if table.height < of else ""
        if cut and table.height:
            table = table.with_columns(pl.when(pl.int_range(pl.len()) == 0).then(pl.lit(cut)).alias(NOTE))
        return written(name, write, table, cut)

    lost = int((rows["text_omitted"] == "budget").sum())
    parquet = written(PARQUET, _write_parquet, rows, messages.text("model.cut.text", n=lost) if lost else "")
    sizes = np.pad(allotted.sizes, (0, rows.height - len(allotted.sizes)))
    room = allotted.total - min(parquet.size, int(sizes.sum()))
    confirmed = rows[_REPLAYED].filter(rows["status"] == "confirmed")
    regression = cut_file(REGRESSION, _write_lines, _replayed(confirmed, room / 2), confirmed.height)
    count = min(_rows_within(sizes, max(room - regression.size, 0)), MOST_ROWS)
    return [parquet, cut_file(CSV, write_csv, rows.head(count), rows.height), regression]


def _replayed(confirmed: pl.DataFrame, room: float) -> pl.DataFrame:
    """Those that fit with all their text, and with the `input` that opens a conversation."""
    if confirmed.is_empty():
        return confirmed
    whole = confirmed.filter(confirmed["text_omitted"].ne_missing("budget"))
    sizes = np.sum([bytes_of(whole[part]) for part in ("prompt", "expected", "reason", "messages")], axis=0)
    whole = whole.head(_rows_within(sizes, room))
    given = pl.Series([as_json(question(turns_of(cell))) for cell in whole["messages"]], dtype=pl.String)
    return whole.with_columns(input=given).head(_rows_within(sizes[: whole.height] + bytes_of(given), room))


def _rows_within(sizes: Counts, room: float) -> int:
    return max(fitting(sizes + _ROW_BYTES, room), min(fitting(sizes, room), _FREE_ROWS))


def _write_parquet(rows: pl.DataFrame, file: BinaryIO) -> None:
    rows.write_parquet(file, compression_level=1, statistics=False, row_group_size=65_536)


def _write_lines(rows: pl.DataFrame, file: BinaryIO) -> None:
    if rows.is_empty():
        return
    lines = rows.drop("input", "messages").to_struct().struct.json_encode()
    if rows["messages"].count():  # they are JSON already
        given, whole = (rows[name].fill_null("null") for name in ("input", "messages"))
        lines = lines.str.strip_suffix("}") + ',"input":' + given + ',"messages":' + whole + "}"
    file.write(b"\n".join([*lines.str.replace_many(_SEPARATORS).cast(pl.Binary), b""]))
