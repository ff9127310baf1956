"""The list of all models' failures, which the explorer filters."""

import numpy as np
import polars as pl

from sitegen.analysis.report import Report
from sitegen.render.distinct_rows import number_rows
from sitegen.render.explorer.cells import Cells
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
    if table.height <= MOST_LISTED:
        return cells.failures[order].with_columns(more=0)
    filters = table.select(
        *("level", "band", "status", "kind", "contested", "solo"),
        family=report.families.of_item[table["item"].to_numpy()],
        leads=pl.Series(report.models).is_in(report.board.leaders).gather(table["model"]),
    )
    group = number_rows(filters)[0][order.to_numpy()]
    sizes = np.bincount(group)
    most = max(int(equal_cap(sizes, MOST_LISTED)), 1)
    place = pl.DataFrame({"group": group}).select(pl.int_range(pl.len()).over("group"))[:, 0].to_numpy()
    kept = np.flatnonzero(place < most)
    more = np.maximum(sizes - most, 0)[group[kept]] * (place[kept] == 0)
    return cells.failures[order[kept]].with_columns(more=more)
