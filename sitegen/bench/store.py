"""The answers to one bank in one folder: a Parquet file per model, and a journal while a model runs."""

import hashlib
import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import polars as pl
from filelock import FileLock, Timeout

from sitegen.bench import settings
from sitegen.bench.bank import Bank
from sitegen.bench.folder import check_bank, check_not_called_simulated, file_for, files_by_model
from sitegen.bench.rows import BENCH_COLUMNS, REPLY_COLUMNS, Replies, Reply, Slot, file_facts, graded_rows
from sitegen.errors import SitegenError, quoted
from sitegen.results.discover import parquet_source
from sitegen.results.schema import BENCH_FOLDER
from sitegen.results.write import write_results

_SECONDS_BETWEEN_SYNCS = 1


class _Busy(SitegenError):
    """Another process holds a model."""


class Store:
    """Several models may run into one folder at once, each in a process of its own."""

    def __init__(self, folder: Path, bank: Bank) -> None:
        self.folder, self.bank = folder, bank
        self._work = folder / BENCH_FOLDER
        self._files = files_by_model(folder, bank)
        check_not_called_simulated(folder)
        journals = sorted(self._work.glob("*.jsonl"))
        self._journalled = {slot.model for journal in journals for slot, _ in self._entries(journal)}

    @property
    def models(self) -> list[str]:
        return sorted(self._files.keys() | self._journalled)

    def work_file(self, model: str, suffix: str) -> Path:
        return self._work / (hashlib.sha256(model.encode()).hexdigest()[:16] + suffix)

    def replies(self, model: str) -> Replies:
        table = self._table(model)
        of_reply = [name for name in REPLY_COLUMNS if name in table.columns]
        slots, rows = table.select(Slot._fields).iter_rows(), table.select(of_reply).iter_rows(named=True)
        replies = {Slot(*slot): Reply(**row) for slot, row in zip(slots, rows, strict=True)}
        for slot, reply in self._entries(self.work_file(model, ".jsonl")):
            if reply.answered or slot not in replies or not replies[slot].answered:
                replies[slot] = reply
        return replies

    def recover(self) -> Iterator[str]:
        """Save what killed runs left in their journals, and give their models."""
        for model in sorted(self._journalled):
            with suppress(_Busy), self._holding(model):
                self._save_journal(model)
                yield model

    @contextmanager
    def adding(self, model: str) -> Iterator[Callable[[Slot, Reply], None]]:
        """Gives a function that stores a reply. However the block ends, they all reach the model's file."""
        synced = time.monotonic()

        def append(slot: Slot, reply: Reply) -> None:
            """Each line reaches the system at once, which outlasts a kill. Syncing is for a power cut."""
            nonlocal synced
            entry = {"bank": self.bank.identity, "slot": slot._asdict(), "reply": vars(reply)}
            journal.write(json.dumps(entry).encode() + b"\n")
            journal.flush()
            if time.monotonic() - synced > _SECONDS_BETWEEN_SYNCS:
                os.fsync(journal.fileno())
                synced = time.monotonic()

        with self._holding(model):
            self._save_journal(model)
            try:
                with self.work_file(model, ".jsonl").open("xb") as journal:
                    yield append
            finally:
                self._save_journal(model)

    def regrade(self, model: str) -> tuple[int, int]:
        """Grade the stored outputs again. Return how many rows there are, and how many verdicts changed."""
        with self._holding(model):
            before, after = self._table(model), self._save(model)
        compared = [name for name in (*Slot._fields, "passed", "passed_lenient") if name in before.columns]
        return after.height, len(set(after[compared].rows()) - set(before[compared].rows()))

    def _entries(self, journal: Path) -> Iterator[tuple[Slot, Reply]]:
        try:
            # What follows the last line break was being written when the run was killed.
            *lines, _ = journal.read_bytes().split(b"\n")
        except FileNotFoundError:
            return
        for number, line in enumerate(lines, 1):
            try:
                entry = json.loads(line)
                check_bank(journal, entry["bank"], self.bank)
                yield Slot(**entry["slot"]), Reply(**entry["reply"])
            except (ValueError, TypeError, KeyError) as error:
                fix = "Delete that line: the other answers are kept, and its request is made again."
                raise SitegenError(f"line {number} is damaged.", fix=fix, file=journal) from error

    def _table(self, model: str) -> pl.DataFrame:
        if model not in self._files:
            return graded_rows(self.bank, [])
        source = parquet_source(self._files[model], self.folder)
        with source.reading():
            return source.scan().collect()

    @contextmanager
    def _holding(self, model: str) -> Iterator[None]:
        self._work.mkdir(parents=True, exist_ok=True)
        (self._work / ".gitignore").write_text("*\n", encoding="utf-8")
        try:
            with FileLock(self.work_file(model, ".lock"), timeout=0):
                self._files = files_by_model(self.folder, self.bank)
                yield
        except Timeout as error:
            cause = f"another command is at work on {quoted(model)}."
            raise _Busy(cause, fix="Wait for it to end.", file=self.folder) from error

    def _save_journal(self, model: str) -> None:
        journal = self.work_file(model, ".jsonl")
        if any(self._entries(journal)):
            self._save(model)
        journal.unlink(missing_ok=True)

    def _save(self, model: str) -> pl.DataFrame:
        # One at a time, or two new models with like names could choose the same file.
        with FileLock(self._work / "save.lock"):
            self._files = files_by_model(self.folder, self.bank)
            replies = self.replies(model)
            table = graded_rows(self.bank, replies.items())
            # Columns that the author added are kept.
            added = self._table(model).drop(set(BENCH_COLUMNS) - set(Slot._fields), strict=False)
            if added.width > len(Slot._fields):
                table = table.join(added, on=Slot._fields, how="left", maintain_order="left")
            file = self._files.get(model) or file_for(model, self.folder, self.folder.iterdir())
            write_results(table, file, file_facts(self.bank, model, settings.published(replies)))
            self._files[model] = file
        return table
