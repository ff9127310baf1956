"""Parquet files and tables in memory. Those in our columns pass through untouched."""

import sys
from typing import Any

import polars as pl

from sitegen.errors import SitegenError
from sitegen.importers import values
from sitegen.importers.benchmarks import tables_by_benchmark
from sitegen.importers.job import Job
from sitegen.importers.tables.names import asked_columns, find
from sitegen.importers.tables.tallies import find_tally
from sitegen.results.columns import RawTable, with_small_columns
from sitegen.results.source import Source


def add_frame(source: Source, job: Job) -> None:
    with source.reading():
        scan = source.scan()
        names = scan.collect_schema().names()
        usable = {"model", "item_id"} <= set(names) and {"passed", "score"} & set(names)
        if not usable or _remapped(source, names, job) or _counts_passes(source, job):
            _convert(source, job)
        elif job.settings.prefix_ids and "family" in names:
            table = RawTable(source.name, scan)
            typed = pl.DataFrame([table.typed(name, name) for name in ("model", "item_id", "family")])
            job.sources.append(job.written(source, with_small_columns(scan, typed), source.facts()))
        else:
            job.sources.append(source)


def _remapped(source: Source, names: list[str], job: Job) -> bool:
    asked = {ours: theirs for ours, (_, theirs) in asked_columns(job.settings).items()}
    if any(ours in names for ours, theirs in asked.items() if not theirs):
        return True
    moved = any(find(theirs, names) not in (None, ours) for ours, theirs in asked.items() if theirs)
    if (moved or job.settings.model) and source.written_by_sitegen():
        # Settings stay in sitegen.toml after an import, and must not be applied a second time.
        job.note(source.name, "stored by sitegen, so the options for importing are not applied again.")
        return False
    return moved or bool(job.settings.model)


def _counts_passes(source: Source, job: Job) -> bool:
    table = RawTable(source.name, source.scan())
    counted = table.cells.collect_schema().get("passed", pl.Boolean()) != pl.Boolean
    return counted and not source.written_by_sitegen() and find_tally(table, job) is not None


def _convert(source: Source, job: Job) -> None:
    # Parquet in our columns does without these modules.
    from sitegen.importers.tables.answer_column import settle_answers
    from sitegen.importers.tables.convert import convert_table
    from sitegen.importers.tables.layout import lay_out

    parts = tables_by_benchmark(RawTable(source.name, source.scan()), job)
    layouts = [(lay_out(table, own), own) for table, own in parts]
    settle_answers(layouts)
    for layout, own in layouts:
        convert_table(layout, source.origins, source.facts(), own)


def in_memory(given: Any, name: str) -> Source:
    """A polars, pandas or Arrow table. Neither of the last two libraries is imported for it."""
    pandas = sys.modules.get("pandas")
    if isinstance(given, pl.DataFrame | pl.LazyFrame):
        table = given.lazy().collect()
    elif pandas and isinstance(given, pandas.DataFrame):
        table = _from_pandas(given, name)
    elif hasattr(given, "__arrow_c_stream__"):
        table = pl.DataFrame(given)
    else:
        raise SitegenError(
            f"results cannot be read from a value of type {type(given).__name__}.",
            fix="Give a path, or a polars, pandas or Arrow table.",
        )
    return Source(name, table)


def _from_pandas(frame: Any, name: str) -> pl.DataFrame:
    index = [level for level in frame.index.names if level is not None and level not in frame.columns]
    frame = frame.reset_index(level=index) if index else frame
    titles = [str(title) for title in frame.columns]
    if len(set(titles)) < len(titles):
        raise SitegenError("has two columns of one name.", fix="Rename or remove one.", file=name)
    return pl.DataFrame(
        [_series(title, column) for title, (_, column) in zip(titles, frame.items(), strict=True)]
    )


def _series(title: str, column: Any) -> pl.Series:
    if column.dtype != object:
        return pl.Series(title, column)
    # Such a column may hold 1 beside "1", and a library would refuse it or keep only one kind.
    cells = zip(column.tolist(), column.isna().tolist(), strict=True)
    plain = (None if absent else cell.tolist() if hasattr(cell, "tolist") else cell for cell, absent in cells)
    return pl.Series(title, [values.text(cell) for cell in plain], pl.String)
