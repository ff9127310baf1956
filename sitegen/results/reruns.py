"""Deciding, for models whose files have no `phase`, whether repeats are reruns or main attempts."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import numpy.typing as npt
import polars as pl

from sitegen.errors import SitegenError, quoted
from sitegen.results.rowkeys import RowKeys
from sitegen.results.schema import RERUN


def infer_reruns(
    table: pl.DataFrame,
    undecided: npt.NDArray[np.bool_],
    setting: str,
    items: pl.DataFrame,
    models: Sequence[str],
    keys: RowKeys,
) -> tuple[pl.DataFrame, tuple[str, ...]]:
    """The sorted table with its reruns marked, and the models for which that was done."""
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
