"""Telling benchmarks apart: by a column of a table, or by the task of a harness's log."""

import dataclasses
import re
import shlex
from collections.abc import Iterator

import polars as pl

from sitegen.errors import SitegenError, did_you_mean, listed, quoted
from sitegen.importers.job import TASK, Job
from sitegen.importers.tables.names import candidates, find, fold
from sitegen.results import cells
from sitegen.results.columns import PLACE, RawTable
from sitegen.results.source import Source
from sitegen.results.upgrade import task_in_id
from sitegen.results.write import copy_rows
from sitegen.support import limits

_USUAL_NAMES = ("benchmark", "benchmarkname", "dataset", "datasetname", "eval", "evalname", TASK, "taskname")
_PLAIN_NAME = re.compile(r"([\w-]+/)?[^\W\d][\w .+-]{0,39}")  # and so no path, address or instruction


def tables_by_benchmark(table: RawTable, job: Job) -> list[tuple[RawTable, Job]]:
    """A table is split before its columns are guessed and graded, so each part is read as it is alone."""
    if not job.split_by:
        _look_for_benchmarks(table, job)
    if not (column := job.split_by and find(job.split_by, table.columns)):
        return [(table, job)]
    parts = _parts(table, table.text(column), column).items()
    split = [(table.with_cells(table.placed.filter(rows)), job.for_benchmark(name)) for name, rows in parts]
    return split or [(table, job)]


def sources_by_benchmark(source: Source, job: Job) -> Iterator[Source]:
    """A file of one benchmark is read where it lies, and any other is copied in parts."""
    if source.benchmark:
        yield source
        return
    with source.reading():
        table = RawTable(source.name, source.scan())
        column, tasks = find(job.split_by or TASK, table.columns), _tasks(source)
        if not job.split_by:
            _look_for_benchmarks(table, job, tasks)
            yield source
            return
        names = table.text(column) if column else tasks if job.split_by == TASK else None
        if names is None:
            raise SitegenError(
                f"has no column {quoted(job.split_by)} to split by. It has {listed(table.columns, 20)}.",
                fix=f"{did_you_mean(job.split_by, table.columns)}Name another column, or {TASK} for a "
                f"harness's logs, or move the file into a folder named {job.split_by}=NAME.",
                file=source.name,
            )
        parts = _parts(table, names, job.split_by)
        for name, rows in parts.items():
            part = dataclasses.replace(source, benchmark=name)
            if len(parts) > 1:
                data = copy_rows(source, rows, job.scratch_path(".parquet"))
                part = dataclasses.replace(part, name=f"{source.name}, among the rows of {name}", data=data)
            yield part


def benchmark_names(source: Source, split_by: str) -> pl.Expr:
    """Each row's benchmark, also where the results could be split and are not. Null if nothing tells."""
    table = RawTable(source.name, source.scan())
    written = {name: name for name in table.columns} | (source.facts().columns or {})
    usual = (name for name in table.columns if fold(written[name]) in _USUAL_NAMES and name != "item_id")
    if column := (split_by and find(split_by, table.columns)) or next(usual, None):
        return table.text(column).str.strip_chars().str.normalize("NFC")
    return pl.lit(None, pl.String) if (tasks := _tasks(source)) is None else tasks


def split_advice(job: Job) -> str:
    for column, names in job.possible_benchmarks.items():
        if 1 < len(names) <= limits.MAX_BENCHMARKS:
            return (
                f"These results look like {len(names)} benchmarks: {listed(sorted(names), 3)}. "
                f"--split-by {shlex.quote(column)} gives each a report of its own, and an overview."
            )
    return ""


def only_benchmark(job: Job) -> str:
    """Where the results are not split, and all that they say of their benchmark is one name."""
    names = set[str]().union(*job.possible_benchmarks.values())
    name = names.pop() if len(names) == 1 else ""
    if not _PLAIN_NAME.fullmatch(name):
        return ""
    # A harness without tasks gives its own name, which suits SWE-bench and not promptfoo.
    is_harness = any(source.facts().source == name for source in job.sources[:1])
    return "" if is_harness and "bench" not in name.lower() else name


def _parts(table: RawTable, names: pl.Expr, column: str) -> dict[str, pl.Expr]:
    """Which rows each benchmark has."""
    # Beside the column of places, so that a constant is there once for each row, and never for no row.
    written = table.placed.select(PLACE, name=names).select(pl.col("name").unique()).collect().to_series()
    fix = "Split by the column that names the benchmark."
    limits.refuse_past(limits.MAX_BENCHMARKS, len(written), f"values of {quoted(column)}", fix)
    spellings: dict[str, list[str]] = {}
    for cell in written:
        if not (name := cells.label(cell)):
            empty = names.is_null() if cell is None else names == cell
            raise table.refuse(empty, f"column {quoted(column)} is empty", "Name each row's benchmark.")
        spellings.setdefault(name, []).append(cell)
    return {name: names.is_in(spellings[name]) for name in sorted(spellings)}


def _tasks(source: Source) -> pl.Expr | None:
    """Each row's task, in what was made from a log."""
    facts = source.facts()
    if not facts.source:
        return None
    has_family = "family" in source.scan().collect_schema()
    return pl.lit(facts.task) if facts.task else task_in_id(facts.source, has_family=has_family)


def _look_for_benchmarks(table: RawTable, job: Job, tasks: pl.Expr | None = None) -> None:
    asked = job.asked.get("item_id")
    ids = [find(asked, table.columns)] if asked else candidates("item_id", table.columns)[:1]
    usual = (name for name in table.columns if fold(name) in _USUAL_NAMES and name not in ids)
    columns = {name: table.text(name) for name in usual}
    for column, names in (columns if tasks is None else {TASK: tasks}).items():
        found = table.cells.select(names.drop_nulls().unique().head(limits.MAX_BENCHMARKS + 1)).collect()
        job.possible_benchmarks[column].update(found.to_series())
