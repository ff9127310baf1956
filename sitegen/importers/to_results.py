"""Where rows become results. Those of every log, table and Parquet file get their verdicts here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from sitegen.importers.benchmarks import sources_by_benchmark
from sitegen.importers.files.file import File, name_text
from sitegen.importers.job import Job
from sitegen.importers.tables.names import find
from sitegen.results.columns import RawTable, with_small_columns
from sitegen.results.error_text import GRADER_CRASH
from sitegen.results.grading import Metric, grade, unused_threshold
from sitegen.results.metadata import Choice, FileFacts
from sitegen.results.schema import CACHED, COLUMNS, GRADER_ERROR
from sitegen.results.source import Source
from sitegen.results.write import write_results


@dataclass(frozen=True)
class Rows:
    table: pl.LazyFrame  # in our columns and types
    name: str
    origins: Sequence[Path]
    facts: FileFacts
    # For `passed` and `passed_lenient`, the column of scores that decides where they are empty.
    metrics: Mapping[str, tuple[str, Metric]] = field(default_factory=dict)


def keep(rows: Rows, job: Job) -> None:
    """Write the rows to a scratch file, with their verdicts and as the import's options ask."""
    verdicts, choices = _verdicts(rows, job)
    table, facts = with_small_columns(rows.table, verdicts) if rows.metrics else rows.table, rows.facts
    facts = facts.choosing(*choices)
    # The report takes a higher score for a better one.
    table = table.drop(column for column, metric in rows.metrics.values() if metric.falling)
    if facts.source:
        table = _tidied_log(table, rows)
        if job.settings.compute:
            job.warn(facts.source, "--compute applies to tables, and not to a harness's logs.")
    if crashes := count_crashes(table):
        said = f"{crashes:,} of the failures give a grader's error as their reason, and are unfinished."
        job.warn(rows.name, f"{said} Grade those again.")
        table, facts = _without_crashes(table), facts.choosing(Choice("crashes", "reason", guessed=True))
    benchmark = "" if facts.source else job.benchmark  # a log's ids may tell of several
    if benchmark and not find(job.split_by, table.collect_schema()):  # its column was read as one of ours
        table = table.with_columns(pl.lit(benchmark).alias(job.split_by))
    if model := job.settings.model:
        job.renamed_models.update(table.select("model").unique().collect()["model"])
        table = table.with_columns(model=pl.lit(model))
        settings = next(iter(facts.run_settings.values()), None)
        facts = replace(facts, run_settings={model: settings} if settings else {}, competitors=None)
    source = Source(rows.name, pl.DataFrame(), origins=tuple(rows.origins), benchmark=benchmark)
    job.sources += sources_by_benchmark(rewritten(source, table, facts, job), job)


def keep_in_place(source: Source, job: Job) -> None:
    """A file in our columns is not copied. If it has only scores, its verdicts stay in memory."""
    table = source.scan()
    metrics = {} if "passed" in table.collect_schema() else {"passed": ("score", Metric("score"))}
    rows = Rows(table, source.name, source.origins, source.facts(), metrics)
    verdicts, choices = _verdicts(rows, job, stored=source.written_by_sitegen())
    job.sources.append(replace(source, verdicts=verdicts.get_column("passed", default=None), choices=choices))


def rewritten(source: Source, table: pl.LazyFrame, facts: FileFacts, job: Job) -> Source:
    """`source` with `table` for its data, with the items' columns and prefixed ids if the settings ask."""
    if job.items and not has_items(facts):
        table, notices = job.items.joined(table)
        job.pass_on(source.name, notices)
        facts = facts.choosing(Choice("items", name_text(job.items.path.name)))
    path = job.scratch_path(".parquet")
    write_results(_prefixed(table, source.origins) if job.settings.prefix_ids else table, path, facts)
    return replace(source, data=path, partitions={})


def has_items(facts: FileFacts) -> bool:
    return any(choice.setting == "items" for choice in facts.choices)


def _verdicts(rows: Rows, job: Job, *, stored: bool = False) -> tuple[pl.DataFrame, tuple[Choice, ...]]:
    table, about = RawTable(rows.name, rows.table), rows.facts.task or rows.name
    verdicts, choices = dict[str, pl.Series](), tuple[Choice, ...]()
    if "passed" not in rows.metrics:
        job.pass_on(about, unused_threshold(job.threshold, rows.facts, stored=stored))
    for verdict, (column, metric) in rows.metrics.items():
        graded = grade(table.typed(column, "score"), metric, job.threshold, rows.name, stored=stored)
        job.pass_on(about, graded.notices)
        choices += graded.choices
        verdicts[verdict] = graded.verdicts
        if verdict in table.columns:
            verdicts[verdict] = table.typed(verdict, verdict).fill_null(graded.verdicts)
    return pl.DataFrame(verdicts), choices


def _tidied_log(table: pl.LazyFrame, rows: Rows) -> pl.LazyFrame:
    """A reader fills in a row before its verdict is known, and leaves many columns empty."""
    names = table.collect_schema()
    # A score that gave no verdict is a sentinel, and the reason beside it a grader's error.
    if "passed" in rows.metrics and "score" in names:
        sentinel = pl.col("passed").is_null() & pl.col("score").is_not_null()
        table = table.with_columns(pl.when(~sentinel).then(name) for name in {"score", "reason"} & {*names})
    if "failure_mode" in names:
        table = table.with_columns(failure_mode=pl.when(~pl.col("passed")).then("failure_mode"))
    filled = table.select(pl.all().count()).collect().row(0, named=True)
    return table.select(name for name in (*COLUMNS, CACHED) if filled.get(name) or name == "passed")


_TELLS_OF_CRASH = pl.col("reason").cast(pl.String).str.contains(GRADER_CRASH)


def count_crashes(table: pl.LazyFrame) -> int:
    """A grader that catches its own error often gives a fail, with the error for its reason."""
    schema = table.collect_schema()
    if schema.get("reason") not in (pl.String, pl.Categorical):
        return 0
    failed = ~pl.col("passed") if schema.get("passed") == pl.Boolean else True  # it is not typed yet
    return int(table.select((failed & _TELLS_OF_CRASH).sum()).collect().item())


def _without_crashes(table: pl.LazyFrame) -> pl.LazyFrame:
    names = table.collect_schema()
    crashed = (~pl.col("passed") & _TELLS_OF_CRASH).fill_null(False)
    stop = "finish_reason" if "finish_reason" in names else None
    grades = [name for name in ("passed", "passed_lenient", "score", "reason") if name in names]
    ending = pl.when(crashed).then(pl.lit(GRADER_ERROR)).otherwise(stop)
    return table.with_columns(*(pl.when(~crashed).then(name) for name in grades), finish_reason=ending)


def _prefixed(table: pl.LazyFrame, origins: Sequence[Path]) -> pl.LazyFrame:
    """Ids that have their prefix keep it, so the setting can stay on for results that were stored with it."""
    if "family" not in table.collect_schema():
        if not origins:
            return table
        table = table.with_columns(family=pl.lit(File(origins[0], origins[0]).stem))
    item, prefix = pl.col("item_id"), pl.col("family") + "/"
    done = prefix.is_null() | item.str.starts_with(prefix)
    return table.with_columns(item_id=pl.when(done).then(item).otherwise(prefix + item))
