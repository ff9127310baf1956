"""Putting attempts in order: numbering them, settling rows in one place, and telling reruns apart."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np
import numpy.typing as npt
import polars as pl

from sitegen.errors import SitegenError, listed, quoted
from sitegen.results.rowkeys import RowKeys
from sitegen.results.schema import PHASES, RERUN, TEXT_COLUMNS
from sitegen.results.text import TextStore
from sitegen.support.notices import Notice

_UNNUMBERED = -(2**31)
_MAY_BE_UNSTORED = ("messages", "image")  # a copy of a row that lacks them is still a copy


class Conflict(SitegenError):
    def __init__(self, rows: tuple[int, int], cause: str, *, two_files: bool) -> None:
        fix = (
            "Keep the newer run with `sitegen import --replace`, or give each run its own number in the "
            "attempt column. Runs with other settings need other model names."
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


def infer_reruns(
    table: pl.DataFrame,
    undecided: npt.NDArray[np.bool_],
    setting: str,
    items: pl.DataFrame,
    models: Sequence[str],
    keys: RowKeys,
) -> tuple[pl.DataFrame, tuple[str, ...]]:
    """The sorted table with its reruns marked, and their models. Only the `undecided` have no phases."""
    model, item = table["model"].to_numpy(), table["item"].to_numpy()
    continues = np.concatenate(([False], (item[1:] == item[:-1]) & (model[1:] == model[:-1])))
    if setting == "main" or not undecided.any() or not continues.any():
        return table, ()
    finished = table["finished"].to_numpy()
    finished_before = np.cumsum(finished, dtype=np.int32) - finished
    # A retry of an unfinished attempt is not a repeat: repeats follow the first finished one.
    repeat = finished_before > np.maximum.accumulate(np.where(continues, 0, finished_before))
    firsts = table.select("row", "model", "item", "passed", repeated=np.append(repeat[1:], False))
    firsts = firsts.filter(finished & ~repeat & undecided[model])
    passed, repeated = pl.col("passed"), pl.col("repeated")
    counts = firsts.group_by("model", level=items["level"].gather(firsts["item"])).agg(
        pl.col("row").min(),
        passes=passed.sum(),
        failures=(~passed).sum(),
        repeated_passes=(passed & repeated).sum(),
        repeated_failures=(~passed & repeated).sum(),
    )
    is_rerun = np.zeros(len(models), dtype=np.bool_)
    for (number,), levels in sorted(counts.partition_by("model", as_dict=True).items()):
        is_rerun[number] = _are_reruns(levels, setting, models[number], keys)
    phase = np.where(repeat & is_rerun[model], np.uint8(RERUN), table["phase"].to_numpy())
    return table.with_columns(phase=phase), tuple(compress(models, is_rerun))


def _are_reruns(levels: pl.DataFrame, setting: str, model: str, keys: RowKeys) -> bool:
    total = levels.sum().row(0, named=True)
    if setting == "rerun":
        return bool(total["repeated_passes"] or total["repeated_failures"])
    if not total["repeated_passes"]:
        return bool(total["repeated_failures"] and total["passes"])
    for level in levels.sort("level", nulls_last=True).iter_rows(named=True):
        if level["repeated_failures"] * level["passes"] > 2 * level["repeated_passes"] * level["failures"]:
            where = "" if level["level"] is None else f" at level {level['level']}"
            raise SitegenError(
                f"model {quoted(model)} repeats {level['repeated_failures']} of its {level['failures']} "
                f"failures{where} but {level['repeated_passes']} of its {level['passes']} passes, so it is "
                "unclear whether the repeats are reruns or main attempts, and the score depends on that.",
                fix='Add a phase column, or set repeats = "main" or "rerun" in sitegen.toml.',
                file=keys.source(level["row"]).name,
            )
    return False
