"""Columns that the author computes with SQL expressions. An expression has no query, so it reads no file."""

import shlex

import polars as pl

from sitegen.errors import did_you_mean, listed, quoted
from sitegen.importers.files.file import File
from sitegen.importers.tables.attempts import holds_lists
from sitegen.importers.tables.layout import Layout
from sitegen.importers.tables.names import GRADES, candidates, find
from sitegen.importers.tables.raw import NotResults
from sitegen.results.columns import PLACE, RawTable, with_small_columns
from sitegen.results.metadata import Choice

_SYNTAX = (
    "Columns are text, so write CAST(x AS DOUBLE) for a number. Put 'text' in single quotes, "
    "and a column's name in double quotes if it is not one word."
)


def columns_in(expression: str) -> list[str]:
    try:
        return pl.sql_expr(expression).meta.root_names()
    except pl.exceptions.PolarsError:  # said when it is computed, with the table's columns
        return []


def add_computed(layout: Layout) -> None:
    """Each takes the place of the table's column of its name. All see the columns as they were."""
    table, job = layout.table, layout.job
    if not (wanted := job.settings.compute):
        return
    seen: dict[str, pl.Expr | pl.Series] = {name: table.text(name) for name in table.columns}
    for path in layout.origins[:1]:
        seen |= {name: pl.lit(value) for name, value in File(path, path).places.items() if name not in seen}
    results: dict[str, pl.Series] = {}
    for ours in sorted(wanted, key=lambda ours: ours != "item_id"):  # the items' columns need the ids
        absent = [name for name in columns_in(wanted[ours]) if name not in seen]
        if job.items and absent and ours != "item_id" and (ids := _ids(layout, results)) is not None:
            seen |= {name: job.items.cells(name, ids) for name in absent if name in job.items.theirs}
        results[ours] = _computed(layout, ours, seen)
        layout.choices.append(Choice("computed", f"{ours} = {wanted[ours]}"))
        if ours in GRADES:
            _doubt_grades(layout, ours, results[ours])
    layout.rewrite(with_small_columns(table.cells, pl.DataFrame(results)))


def _computed(layout: Layout, ours: str, seen: dict[str, pl.Expr | pl.Series]) -> pl.Series:
    table, items, text = layout.table, layout.job.items, layout.job.settings.compute[ours]
    option = f"--compute {quoted(f'{ours}={text}', 200)}"
    names = dict.fromkeys([*seen, *(items.theirs.columns if items else ())])
    there = f"The columns are {listed(names, 40)}."
    if absent := [name for name in columns_in(text) if name not in seen]:
        cause = f"has no column {quoted(absent[0])} for {option}. {there}"
        raise NotResults(cause, fix=did_you_mean(absent[0], names) + _SYNTAX, file=table.name, near=True)
    try:
        read = table.placed.select(PLACE, **{name: seen[name] for name in columns_in(text)}).collect()
        return read.with_columns(pl.sql_expr(text).alias(PLACE))[PLACE]
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        why = str(error).partition("\n")[0][:300].rstrip(".")
        raise layout.refusal(f"{option} fails: {why}. {there}", _SYNTAX) from error


def _ids(layout: Layout, computed: dict[str, pl.Series]) -> pl.Series | None:
    table = layout.table
    if "item_id" in computed:
        return RawTable(table.name, pl.LazyFrame(computed)).typed("item_id", "item_id")
    asked = find(layout.job.asked.get("item_id", ""), table.columns)
    columns = [asked] if asked else candidates("item_id", table.columns)
    return table.typed(columns[0], "item_id") if columns else None


def _doubt_grades(layout: Layout, ours: str, grades: pl.Series) -> None:
    text = layout.job.settings.compute[ours]
    if nulls := grades.null_count():
        otherwise = shlex.quote(f"{ours}=COALESCE({text}, {'false' if ours == 'passed' else 0})")
        layout.warn(
            f"--compute gives no value for {ours} in {nulls:,} of the {len(grades):,} rows, "
            f"which then cost the model nothing. If they are failures, pass --compute {otherwise}."
        )
    read = [name for name in columns_in(text) if name in layout.table.columns]
    lists = [name for name in read if holds_lists(layout.table, name)]
    if lists and grades.dtype != pl.String:
        layout.warn(f"--compute sees each list in {listed(lists)} as one text, and not as attempts.")
