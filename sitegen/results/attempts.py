"""Putting attempts in order: numbering them, and settling rows that claim the same place."""

from collections.abc import Iterator

import numpy as np
import numpy.typing as npt
import polars as pl

from sitegen.errors import SitegenError, listed, quoted
from sitegen.results.schema import PHASES, TEXT_COLUMNS
from sitegen.results.text import TextStore
from sitegen.support.notices import Notice

_UNNUMBERED = -(2**31)
_MAY_BE_UNSTORED = ("messages", "image")  # a copy of a row that lacks them is still a copy


class Conflict(SitegenError):
    def __init__(self, rows: tuple[int, int], cause: str, *, two_files: bool) -> None:
        fix = (
            "Remove the outdated rows, or give each run its own number in the attempt column. "
            "Runs with other settings need other model names."
        )
        if two_files:
            fix += (
                " If each file is a model of its own, give --compute model=file."
                " A folder named like attempt=2, model=NAME or benchmark=NAME gives its files that column; "
                "the last goes with --split-by benchmark. "
                "If ids restart, add a family column and --prefix-ids."
            )
        super().__init__(cause, fix=fix)
        self.rows = rows


def settle_attempts(
    table: pl.DataFrame, text: TextStore, models: pl.Series, ids: pl.Series
) -> tuple[pl.DataFrame, int, list[Notice]]:
    """The sorted table with one row in each place, and how many of those left out were copies."""
    table, repeated = _numbered(table, len(ids), text.keys.starts)
    if not repeated.any():
        return table, 0, []
    # A finished row takes the place of unfinished ones. Files have no order in time, so none is assumed.
    place, finished = np.cumsum(~repeated), table["finished"].to_numpy()
    kept = finished | (np.bincount(place, finished)[place] == 0)
    table, repeated = table.filter(kept), np.diff(place[kept], prepend=0) == 0
    later = np.flatnonzero(repeated)
    notices = list(_compare(table[later], table[later - 1], text, models, ids)) if len(later) else []
    if retried := (~kept).sum():
        notices.append(Notice(f"Unfinished rows whose retry took their place: {retried:,}."))
    return table.filter(~repeated), len(later), notices


def _places(table: pl.DataFrame, n_items: int) -> npt.NDArray[np.int64]:
    """Model, item, phase and attempt in one sortable number. The limit on cells keeps it in range."""
    places: npt.NDArray[np.int64] = table["model"].to_numpy().astype(np.int64)
    places *= n_items
    places += table["item"].to_numpy()
    places <<= 2
    places += table["phase"].to_numpy()
    places <<= 32
    places += table["attempt"].fill_null(_UNNUMBERED).to_numpy()
    return places


def _sorted(table: pl.DataFrame, n_items: int) -> tuple[pl.DataFrame, np.ndarray]:
    """The table in order, and whether each row has the place of the one before it."""
    places = _places(table, n_items)
    if (places[1:] < places[:-1]).any():
        table = table[np.argsort(places, kind="stable").astype(np.uint32)]
        places.sort()
    return table, np.concatenate(([False], places[1:] == places[:-1]))


def _numbered(table: pl.DataFrame, n_items: int, starts: list[int]) -> tuple[pl.DataFrame, np.ndarray]:
    """The same, with each file's unnumbered repeats numbered in file order."""
    table, repeated = _sorted(table, n_items)
    if not table["attempt"].has_nulls():
        return table, repeated
    if not repeated.any() and table["attempt"].null_count() == table.height:
        return table.with_columns(attempt=pl.lit(0, pl.Int32)), repeated
    file = np.searchsorted(starts, table["row"].to_numpy(), side="right")
    continues = repeated & np.concatenate(([False], file[1:] == file[:-1]))
    position = np.arange(table.height, dtype=np.int32)
    number = position - np.maximum.accumulate(np.where(continues, 0, position))
    numbered = table.with_columns(pl.col("attempt").fill_null(pl.Series(number, dtype=pl.Int32)))
    return _sorted(numbered, n_items)


def _compare(
    copies: pl.DataFrame, originals: pl.DataFrame, text: TextStore, models: pl.Series, ids: pl.Series
) -> Iterator[Notice]:
    """Identical rows in one place count once, as do unfinished ones. Any others are an error."""
    keys, ours, theirs = text.keys, copies.drop("row"), originals.drop("row")
    if columns := [*text.columns, *text.extra_columns]:
        digests = text.digests(pl.concat([copies["row"], originals["row"]]), columns)
        ours, theirs = ours.hstack(digests[: len(copies)]), theirs.hstack(digests[len(copies) :])
    differs = pl.DataFrame([ours[name].ne_missing(theirs[name]) for name in ours.columns])
    for name in filter(text.columns.__contains__, _MAY_BE_UNSTORED):
        absent = pl.Series([None], dtype=TEXT_COLUMNS[name]).hash()[0]
        differs = differs.with_columns(
            pl.col(f"{name} ") & (ours[f"{name} "] != absent) & (theirs[f"{name} "] != absent)
        )
    unequal = differs.select(pl.any_horizontal(pl.all())).to_series()
    conflicts = (unequal & copies["finished"]).arg_true()
    if len(conflicts):
        at = conflicts[0]
        row = copies.row(at, named=True)
        names = [name.strip() for name in differs.columns if differs[name][at]]
        if "passed" in names:  # the lenient verdict follows it, even where no file has one
            names = [name for name in names if name != "passed_lenient"]
        raise Conflict(
            (originals["row"][at], row["row"]),
            f"{keys.place(originals['row'][at])} and {keys.place(row['row'])} conflict: both are model "
            f"{quoted(models[row['model']])}, item {quoted(ids[row['item']])}, {PHASES[row['phase']]} "
            f"attempt {row['attempt']}, but they differ in {listed(names)}. "
            f"Conflicting rows in all: {len(conflicts):,}.",
            two_files=keys.source(originals["row"][at]).name != keys.source(row["row"]).name,
        )
    if len(same := (~unequal).arg_true()):
        first, second = keys.place(originals["row"][same[0]]), keys.place(copies["row"][same[0]])
        said = f"Duplicate rows, identical to another and counted once: {len(same):,}."
        yield Notice(f"{said} First: {second} repeats {first}. Was a file copied?", warning=True)
