"""Parquet files and tables in memory."""

import sys
from typing import Any

import polars as pl

from sitegen.errors import SitegenError
from sitegen.importers.benchmarks import sources_by_benchmark
from sitegen.importers.job import Job
from sitegen.importers.tables.mapping import lay_out
from sitegen.importers.tables.names import find
from sitegen.importers.tables.pictures import find_stored_pictures
from sitegen.importers.to_results import has_items, keep_in_place, rewritten
from sitegen.results import cells
from sitegen.results.columns import RawTable
from sitegen.results.schema import COLUMNS
from sitegen.results.source import Source
from sitegen.results.upgrade import OTHER_MESSAGES


def add_frame(source: Source, job: Job) -> None:
    with source.reading():
        stored = source.written_by_sitegen()
        # One of our columns may be there under another name, and then the table is split once it is mapped.
        unmapped = job.split_by in COLUMNS and job.split_by not in source.scan().collect_schema()
        for part in [source] if unmapped and not stored else sources_by_benchmark(source, job):
            part_job = job.for_benchmark(part.benchmark) if part.benchmark else job
            if stored:
                _add_stored(part, part_job)
            else:
                job.layouts.append(lay_out(RawTable(part.name, part.scan()), part.origins, part_job, part))


def _add_stored(source: Source, job: Job) -> None:
    """Its columns were mapped when it was stored, and the settings that did it are still there."""
    names, facts = source.scan().collect_schema().names(), source.facts()
    moved = any(find(theirs, names) not in (None, ours) for ours, theirs in job.asked.items() if theirs)
    joined = job.items and has_items(facts)
    if moved or joined or job.settings.model or job.settings.compute:
        job.note(source.name, "stored by sitegen, so the options for importing are not applied again.")
    left_out = [ours for ours, theirs in job.asked.items() if ours in names and not theirs]
    left_out += [] if "image" in left_out or find_stored_pictures(source, job.pictures) else ["image"]
    unread = "messages" in {*names} - {*left_out} and not (facts.source or facts.from_messages)
    if unread or left_out or (job.items and not joined) or (job.settings.prefix_ids and "family" in names):
        table = source.scan().drop(left_out).rename({"messages": OTHER_MESSAGES} if unread else {})
        source = rewritten(source, table, facts, job)
    keep_in_place(source, job)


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
    if len(set(map(str, frame.columns))) < len(frame.columns):
        raise SitegenError("has two columns of one name.", fix="Rename or remove one.", file=name)
    return pl.DataFrame([_series(str(title), column) for title, column in frame.items()])


def _series(title: str, column: Any) -> pl.Series:
    if column.dtype != object:
        return pl.Series(title, column)
    # Such a column may hold 1 beside "1", and a library would refuse it or keep only one kind.
    pairs = zip(column.tolist(), column.isna().tolist(), strict=True)
    plain = (None if absent else cell.tolist() if hasattr(cell, "tolist") else cell for cell, absent in pairs)
    return pl.Series(title, [cells.text(cell) for cell in plain], pl.String)
