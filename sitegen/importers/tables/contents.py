"""What a column holds, to judge whether it can mean what its name suggests."""

from collections.abc import Callable
from typing import Any

import polars as pl

from sitegen.results import cells
from sitegen.results.columns import RawTable
from sitegen.results.number_spelling import loosely

_LONGEST_FAMILY = 80
_MOST_MARKS = 5  # different cells, in a column of verdicts that was kept by hand


def groups_items(names: pl.Series) -> bool:
    """Whether most items share their name with another, as they do a family and not a subject line."""
    return 2 * names.is_duplicated().sum() >= len(names) and (names.str.len_chars() <= _LONGEST_FAMILY).all()


def counts(table: RawTable, name: str) -> dict[str, int]:
    """How often each value stands in a column. Long text is cut: it is no verdict or number either way."""
    filled = table.cells.select(cell=table.text(name).str.slice(0, 60)).drop_nulls()
    return dict(filled.group_by("cell").len().collect().iter_rows())


def readable_share(counted: dict[str, int], read: Callable[[Any], Any]) -> float | None:
    """Of the cells that are not blank; None if all are."""
    good = bad = 0
    for cell, count in counted.items():
        try:
            good += count * (read(loosely(cell)) is not None)
        except ValueError:
            bad += count
    return good / (good + bad) if good + bad else None


def holds_verdicts(table: RawTable, name: str | None) -> bool:
    return bool(name and readable_share(counts(table, name), cells.verdict) == 1)


def partly_verdicts(counted: dict[str, int]) -> bool:
    """A few different marks, of which some are verdicts and some unknown, such as ✓ and x."""
    if len(counted) > _MOST_MARKS:
        return False
    words = {cell: count for cell, count in counted.items() if not readable_share({cell: 1}, cells.number)}
    return 0 < (readable_share(words, cells.verdict) or 0) < 1
