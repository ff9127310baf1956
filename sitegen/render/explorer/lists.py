"""The lists of failures that the explorer filters: one of all models, and one for each."""

from typing import Any

import numpy as np
import polars as pl

from sitegen.analysis.arrays import Counts
from sitegen.analysis.report import Report
from sitegen.render.distinct_rows import number_rows
from sitegen.render.explorer.cells import Cells
from sitegen.render.explorer.scripts import packed
from sitegen.render.text_budget import equal_cap

MOST_LISTED = 100_000  # in the list of all models; a model's own list is always whole

_ORDER = {
    "tier": False,  # whether it falls
    "well_covered": True,
    "others_pass_rate": True,
    "others": True,
    "level": False,
    "turn": False,  # among equals the models take turns, each keeping its own order
    "model": False,
}


def overview(report: Report, cells: Cells) -> pl.DataFrame:
    """The failures of all models, merged.

    Past the cap it keeps the first of each combination of filters, and `more` counts the rest of them
    beside it, so that the count under any filters is still exact.
    """
    table, items = report.failures.table, report.failures.items
    level = items["level"].rank("dense").fill_null(items.height + 1)
    turn = np.arange(table.height) - np.array(report.failures.starts)[table["model"].to_numpy()]
    table = table.with_columns(level=level.gather(table["item"]), turn=turn)
    order = table.select(pl.arg_sort_by(list(_ORDER), descending=[*_ORDER.values()], nulls_last=True))[:, 0]
    more: Counts = np.zeros(table.height, dtype=np.uint32)
    if table.height > MOST_LISTED:
        leads = pl.Series(report.models).is_in(report.board.leaders)
        filters = table.select(
            *("level", "band", "status", "kind", "contested", "solo"),
            family=report.families.of_item[table["item"].to_numpy()],
            leads=leads.gather(table["model"]),
        )
        kept, more = _first_of_each(number_rows(filters)[0][order.to_numpy()])
        order = order.gather(kept)
    return cells.failures[order].with_columns(more=more)


def as_columns(rows: pl.DataFrame) -> dict[str, Any]:
    return {column.name: packed(column.to_numpy()) for column in rows}


def _first_of_each(group: Counts) -> tuple[Counts, Counts]:
    """The positions that are kept, and how many more each stands for."""
    sizes = np.bincount(group)
    most = max(int(equal_cap(sizes, MOST_LISTED)), 1)
    by_group = np.argsort(group.astype(np.min_scalar_type(group.max())), kind="stable")  # a radix sort
    place = np.empty(len(group), dtype=np.uint32)
    place[by_group] = np.arange(len(group)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    kept = np.flatnonzero(place < most)
    return kept, np.maximum(sizes - most, 0)[group[kept]] * (place[kept] == 0)
