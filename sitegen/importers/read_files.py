"""Reading every file but Parquet in our columns."""

import dataclasses
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl

from sitegen.errors import SitegenError, quoted
from sitegen.importers.benchmarks import tables_by_benchmark
from sitegen.importers.files.file import File
from sitegen.importers.folders import add_parquet
from sitegen.importers.harnesses import HARNESSES, Reader
from sitegen.importers.harnesses.collect import read_runs
from sitegen.importers.harnesses.grading import keep_runs
from sitegen.importers.harnesses.reading import GivenFiles
from sitegen.importers.harnesses.user_readers import PROTOCOL, user_readers
from sitegen.importers.job import Job
from sitegen.importers.recognise import (
    DATA_SUFFIXES,
    look_into,
    reader_of,
    seems_graded,
    shows_results,
    tables_in,
)
from sitegen.importers.tables.layout import Layout
from sitegen.importers.tables.mapping import lay_out
from sitegen.importers.tables.raw import NotResults
from sitegen.results.columns import PLACE, RawTable
from sitegen.results.discover import parquet_source
from sitegen.support.progress import Progress

_BY_NAME = "Give it by name to read it."
_TO_SEE = "Give it alone to see what it holds, and how to read it."


def read_foreign(
    files: Sequence[File], aside: Sequence[File], parquet: Sequence[File], job: Job, progress: Progress
) -> "Survey":
    """What is put `aside` is shown only to users' readers. `parquet` has been read."""
    try:
        "a".encode(job.settings.encoding or "utf-8")
    except (LookupError, ValueError) as error:
        cause = f"the encoding {quoted(job.settings.encoding)} is unknown."
        raise SitegenError(cause, fix="Use a name such as cp1252, gb18030 or shift_jis.") from error
    survey, texts = Survey(list(parquet), job), [file for file in files if not file.is_parquet]
    with GivenFiles({file.path: file for file in (*files, *aside)}, survey.outline, survey.sheet).in_use():
        rest = [file for file in files if not survey.offer(file)]
        for file in aside:
            survey.offer(file)
        for file in (file for file in rest if file.is_parquet and survey.may_be_table(file)):
            add_parquet(file, job, progress)
            survey.parquet.append(file)
        with progress("Importing", sum(file.size for file in texts), "B") as advance:
            for file in texts:
                file.advance = advance
            survey.read_tables([file for file in rest if not file.is_parquet and survey.may_be_table(file)])
            readers = (*survey.user_readers, *HARNESSES)
            runs = [run for reader in readers for run in read_runs(reader, survey.logs[reader], job)]
    if runs:
        with progress("Converting", sum(run.rows for run in runs), "row") as advance:
            keep_runs(runs, job, advance)
        survey.fruitful |= survey.with_logs  # where an input's runs were all skipped, a notice says why
    return survey


class Survey:
    """Sorts files into logs and tables, reads the tables, and accounts for what is neither."""

    def __init__(self, parquet: list[File], job: Job) -> None:
        self.parquet, self.job = parquet, job
        self.logs: dict[Reader, list[File]] = defaultdict(list)
        self.user_readers = user_readers(job.settings.reader)
        self.fruitful: set[Path] = set()  # the inputs that gave results
        self.with_logs: set[Path] = set()
        self._look_into, self._open = cache(look_into), cache(self._tables_in)
        # Some columns, mapped by hand, make a plain table of a harness's sheet.
        mapped = job.settings.columns.items()
        self._readers = [reader for reader in HARNESSES if mapped <= getattr(reader, "COLUMNS", mapped)]
        self._skipped: list[tuple[File, SitegenError]] = []

    def outline(self, file: File) -> dict[str, Any]:
        return self._look_into(file)[0] or {}

    def sheet(self, file: File) -> pl.LazyFrame | None:
        """Whatever is wrong with a table is said when it is read as one."""
        with suppress(SitegenError):
            if not (file.is_parquet or self._look_into(file)[1]) and len(tables := self._open(file)) == 1:
                return tables[0].cells.drop(PLACE, strict=False)
        return None

    def offer(self, file: File) -> bool:
        """Whether a user's reader takes it. The first that recognises it does."""
        if reader := next((reader for reader in self.user_readers if reader.recognise(file.path)), None):
            self.logs[reader].append(file)
            self.with_logs.add(file.root)
        return bool(reader)

    def may_be_table(self, file: File) -> bool:
        """Not if it is a harness's, or cannot be read."""
        start, fault = self._look_into(file)
        try:
            reader = None if self.job.settings.rows and start is not None else reader_of(file, self._readers)
        except SitegenError as error:
            reader, fault = None, error
        if reader:
            if not (fault or file.is_parquet):
                self._name_encoding(file)
            self.logs[reader].append(file)
            self.with_logs.add(file.root)
        elif fault:  # among logs, a damaged file may well be one
            self._skip(file, fault, excused=any(other.root == file.root for other in self.parquet))
            file.count(file.size)
        return not reader and (file.is_parquet or not fault)

    def read_tables(self, files: Sequence[File]) -> None:
        """Among Parquet or logs, a file has to show that it holds results; elsewhere its suffix is enough."""
        self.fruitful = {file.root for file in self.parquet}
        crowded, stored = self.fruitful | self.with_logs, {(file.root, file.stem) for file in self.parquet}
        for file in files:
            layouts = self._layouts(file, crowded=file.root in crowded)
            sheets = len({layout.table.name for layout in layouts})
            for layout in layouts:
                if (file.root, file.stem) in stored:
                    layout.note(f"skipped for the Parquet file of the same name. {_BY_NAME}")
                elif file.root in crowded and "model" not in layout.shared:
                    layout.warn(f"skipped, as it has no model column and lies among results. {_BY_NAME}")
                else:
                    self._name_encoding(file)
                    if sheets > 1:
                        self.job.note(file, f"{sheets} sheets are read as results. --sheet chooses one.")
                    self.job.layouts.append(layout)
                    self.fruitful.add(file.root)
            file.count(file.size)

    def _layouts(self, file: File, *, crowded: bool) -> list[Layout]:
        """One for each benchmark in each of its tables."""
        try:
            tables = [_with_folder_columns(table, file) for table in self._open(file)]
            split = [tables_by_benchmark(table, self.job) for table in tables]
        except SitegenError as error:
            self._skip(file, error, excused=crowded)
            return []
        layouts = []
        for table, parts in zip(tables, split, strict=True):
            try:
                if not table.cells.select(pl.len()).collect().item():
                    cause = "has a header but no rows."
                    raise NotResults(cause, fix="Export it again.", file=table.name, near=True)
                layouts += [lay_out(part, [file.path], job) for part, job in parts]
            except NotResults as error:
                self._skipped.append((file, error))
        return layouts

    def _skip(self, file: File, error: SitegenError, *, excused: bool) -> None:
        stray = isinstance(error, NotResults) or file.suffix not in DATA_SUFFIXES
        if not stray and (not excused or shows_results(file, self.job)):
            raise error
        self._skipped.append((file, error))

    def _tables_in(self, file: File) -> list[RawTable]:
        tables, others = tables_in(file, self._look_into(file)[0], self.job)
        self._skipped += [(file, error) for error in others]
        return tables

    def _name_encoding(self, file: File) -> None:
        """A detector can miss on a few words. It is surest of GB18030, which the manual promises to read."""
        if not (file.zipped or self.job.settings.encoding or file.encoding.startswith("utf")):
            said = f"was read as {file.encoding.upper()} text. --encoding NAME chooses another encoding."
            self.job.note(file, said, warning=file.encoding != "gb18030")

    def account(self, roots: set[Path]) -> None:
        """Every input has to give results, and no file that could have is passed over in silence."""
        if barren := roots - self.fruitful:
            raise self._nothing_in(min(barren))
        for file, error in self._skipped:
            is_data = file.suffix in DATA_SUFFIXES
            fix = _TO_SEE if "--column" in error.fix else error.fix  # which may not be enough
            if getattr(error, "near", is_data) or (is_data and seems_graded(file)):
                self.job.warn(error.file, f"skipped: {error.cause} {fix}")
            elif is_data:
                self.job.note(error.file, f"skipped, as sitegen does not know it as results. {_TO_SEE}")

    def _nothing_in(self, root: Path) -> SitegenError:
        skipped = [(file, error) for file, error in self._skipped if file.root == root]
        near = [error for _, error in skipped if getattr(error, "near", False)]
        of_data = [error for file, error in skipped if file.given_by_name or file.suffix in DATA_SUFFIXES]
        reasons = [notice.text for notice in self.job.notices() if notice.warning]
        cause = "\n".join(["holds no results that sitegen can read.", *reasons])
        fix = f"Give the folder with the per-item files. For another format, write a reader: see {PROTOCOL}."
        return [*near, *of_data, SitegenError(cause, fix=fix, file=root)][0]


def _with_folder_columns(table: RawTable, file: File) -> RawTable:
    """`model=x/` folders supply their column, as they do for Parquet."""
    supplied = parquet_source(file.path, file.root).partitions
    absent = [pl.lit(value).alias(name) for name, value in supplied.items() if name not in table.columns]
    return dataclasses.replace(table, cells=table.cells.with_columns(absent))
