"""A table on its way into our columns: which of its own is which, and what was decided about it."""

from collections.abc import Container, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from sitegen.errors import SitegenError
from sitegen.importers.job import Job
from sitegen.importers.tables.names import fold
from sitegen.results.columns import RawTable, with_small_columns
from sitegen.results.metadata import Choice, Subject
from sitegen.results.source import Source


@dataclass(eq=False)
class Layout:
    table: RawTable
    job: Job  # of the table's benchmark
    origins: Sequence[Path]
    file: Source | None = None  # the Parquet file or the frame, for as long as `table` is just that
    shared: dict[str, str] = field(default_factory=dict)  # ours -> theirs
    by_model: dict[str, dict[str, str]] = field(default_factory=dict)  # the same, in a wide table
    choices: list[Choice] = field(default_factory=list)

    @property
    def unused(self) -> list[str]:
        used = {name for columns in (self.shared, *self.by_model.values()) for name in columns.values()}
        return [name for name in self.table.columns if name not in used]

    @property
    def has_verdicts(self) -> bool:
        return all("passed" in columns for columns in self.by_model.values() or [self.shared])

    def unused_named(self, folded: Container[str]) -> list[str]:
        return [name for name in self.unused if fold(name) in folded]

    def text(self, ours: str) -> pl.Expr:
        """Empty, where the table has no such column."""
        return (self.table.text(self.shared[ours]) if ours in self.shared else pl.lit("")).alias(ours)

    def column(self, cells: pl.Expr) -> pl.Series:
        return self.table.cells.select(cells).collect().to_series()

    def is_asked(self, ours: str) -> bool:
        return ours in self.job.asked

    def reading(self) -> AbstractContextManager[None]:
        return self.file.reading() if self.file else nullcontext()

    def rewrite(self, rows: pl.LazyFrame) -> None:
        self.table, self.file = self.table.with_cells(rows), None

    def replace(self, ours: str, column: pl.Series | pl.Expr) -> None:
        """The author's column may serve as another of ours too, as a question does for the id."""
        theirs, rows = self.shared[ours], self.table.cells
        self.shared[ours] = name = f"sitegen.{ours}"
        if isinstance(column, pl.Series):
            rows = with_small_columns(rows, column.to_frame(name))
        else:
            rows = rows.with_columns(column.alias(name))
        self.rewrite(rows if theirs in self.shared.values() else rows.drop(theirs))

    def note(self, text: str, *, warning: bool = False) -> None:
        self.job.note(self.table.name, text, warning=warning)

    def warn(self, text: str) -> None:
        self.note(text, warning=True)

    def guess(self, subject: Subject, value: str, warning: str) -> None:
        self.choices.append(Choice(subject, value, guessed=True))
        self.warn(warning)

    def refusal(self, cause: str, fix: str) -> SitegenError:
        return SitegenError(cause, fix=fix, file=self.table.name)
