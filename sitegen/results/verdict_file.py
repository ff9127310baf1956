"""Reading the small columns of one source, in the format's types."""

from collections.abc import Mapping

import polars as pl

from sitegen.errors import SitegenError, did_you_mean, listed, places
from sitegen.results import coerce
from sitegen.results.schema import MEASURE_COLUMNS, VERDICT_COLUMNS
from sitegen.results.source import Source

SMALL_COLUMNS = VERDICT_COLUMNS | MEASURE_COLUMNS
LABEL_COLUMNS = tuple(name for name, kind in SMALL_COLUMNS.items() if kind == pl.String)

_BAD = "unreadable:"


def read_verdict_file(
    source: Source, stored: pl.Schema, labels: Mapping[str, pl.Categorical], pass_threshold: float
) -> pl.DataFrame:
    """Text labels come back as codes of `labels`, which all files share."""
    _require_columns(source, stored)
    values, checks = [], []
    for name in SMALL_COLUMNS:
        if name not in stored or stored[name] == pl.Null:
            continue
        if name in LABEL_COLUMNS:
            values.append(coerce.as_text(name, stored[name]).cast(labels[name]))
            continue
        values.append(value := _typed(name, stored[name]).alias(name))
        if stored[name] != pl.Boolean or SMALL_COLUMNS[name] != pl.Boolean:
            checks.append((coerce.is_filled(name, stored[name]) & value.is_null()).alias(_BAD + name))
    with source.reading():
        table = source.scan().select(*values, *checks).collect()
    for flag in table.select(pl.selectors.starts_with(_BAD)):
        if flag.any():
            raise _unreadable(source, flag.name.removeprefix(_BAD), stored, flag)
    table = table.drop(pl.selectors.starts_with(_BAD))
    if "passed" not in stored and "score" in table.columns:
        table = table.with_columns(passed=pl.col("score") >= pass_threshold)
    return table


def _typed(name: str, stored: pl.DataType) -> pl.Expr:
    if SMALL_COLUMNS[name] == pl.Boolean:
        return coerce.as_boolean(name, stored)
    if SMALL_COLUMNS[name] == pl.Float64:
        return coerce.as_number(name, stored)
    number = coerce.as_integer(name, stored)
    return number.cast(pl.Int32, strict=False) if name in ("attempt", "level") else number


def _require_columns(source: Source, stored: pl.Schema) -> None:
    for name in ("model", "item_id", "passed"):
        if name not in stored and not (name == "passed" and "score" in stored):
            raise SitegenError(
                f"has no column {name!r}. Its columns are {listed(stored, 20)}.",
                fix=f"{did_you_mean(name, stored)}Results need model, item_id, and passed or score. "
                f"Rename the column, or map it with --column {name}=NAME.",
                file=source.name,
            )


def _unreadable(source: Source, name: str, stored: pl.Schema, bad: pl.Series) -> SitegenError:
    rows = bad.arg_true()
    with source.reading():
        cells = (
            source.scan().select(coerce.as_text(name, stored[name])).collect().to_series().gather(rows[:100])
        )
    if SMALL_COLUMNS[name] == pl.Boolean:
        fix = "Use true or false (or 1 or 0), and an empty cell for no verdict."
        fix += " Partial credit goes in a column named score." if name == "passed" else ""
    elif SMALL_COLUMNS[name] == pl.Float64:
        fix = "Use a finite number such as 0.5, or an empty cell."
    else:
        example = "3 or L3" if name == "level" else "3"
        fix = f"Use a whole number such as {example}, under 2 billion, or an empty cell."
    where = places("row", [row + 1 for row in rows[:5]], len(rows))
    cause = f"column {name!r} holds {listed(cells.unique(maintain_order=True)[:3])} in {where}."
    return SitegenError(cause, fix=fix, file=source.name)
