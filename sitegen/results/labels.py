"""Turning the labels of the combined table into positions, and checking what they say."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import numpy.typing as npt
import polars as pl

from sitegen.errors import SitegenError, listed, quoted
from sitegen.results.cells import keyword
from sitegen.results.rowkeys import RowKeys
from sitegen.results.schema import NO_FAMILY
from sitegen.support.notices import Notice

# The family of an item that has none, when other items do.
UNNAMED_FAMILY = "(none)"


def number_names(column: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The sorted names of a categorical column, and each row's position among them."""
    names = column.unique()
    names = names.gather(names.cast(pl.String).arg_sort())
    codes = names.to_physical().to_numpy()
    position = np.zeros(int(codes.max()) + 1, dtype=np.uint32)
    position[codes] = np.arange(len(codes))
    return names.cast(pl.String), pl.Series(position).gather(column.to_physical())


def describe_items(table: pl.DataFrame, ids: pl.Series, keys: RowKeys) -> pl.DataFrame:
    """A row per item, with the one family and level that its rows give it."""
    item = table["item"].to_numpy()
    family, level = (_one_per_item(table[name], item, ids, keys) for name in ("family", "level"))
    family = family.cast(pl.String).fill_null(UNNAMED_FAMILY if family.count() else NO_FAMILY)
    items = pl.DataFrame({"item_id": ids, "family": family, "level": level.cast(pl.Int64)})
    return items.with_row_index("item")


def _one_per_item(
    column: pl.Series, item: npt.NDArray[np.uint32], ids: pl.Series, keys: RowKeys
) -> pl.Series:
    stated = column.is_not_null().arg_true().to_numpy()
    first = np.full(len(ids), -1, dtype=np.int64)
    first[(item[stated] if column.has_nulls() else item)[::-1]] = stated[::-1]
    values = column.gather(pl.Series(first).replace(-1, None))
    differs = (values.to_physical().gather(item) != column.to_physical()).arg_true()
    if len(differs):
        row = differs[0]
        other = int(first[item[row]])
        raise SitegenError(
            f"item {quoted(ids[int(item[row])])} has {column.name} {quoted(column[other])} "
            f"in {keys.place(other)} and {column.name} {quoted(column[row])} in {keys.place(row)}.",
            fix="Spell them alike."
            if keyword(column[row]).strip(".") == keyword(column[other]).strip(".")
            else "An id must mean one question. If ids restart in each family, have them prefixed with it: "
            "pass --prefix-ids, or set prefix_ids = true under [import] in sitegen.toml. "
            f"Otherwise correct the rows, or leave the column out with --column {column.name}=.",
        )
    return values


def near_twins(names: pl.Series, what: str) -> Sequence[Notice]:
    folded = names.str.strip_chars().str.normalize("NFKC").str.to_lowercase()
    twinned = folded.is_duplicated()
    groups = defaultdict(list)
    for key, name in zip(folded.filter(twinned), names.filter(twinned), strict=True):
        groups[key].append(name)
    if not groups:
        return []
    examples = "; ".join(listed(group) for group in list(groups.values())[:3])
    text = f"Some {what} differ only in letter case, width or outer spaces, and were kept apart: {examples}."
    return [Notice(f"{text} If they are the same, spell them alike.", warning=True)]
