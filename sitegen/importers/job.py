"""What the readers of one import share: the settings, the notices, and the sources made so far."""

import copy
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import polars as pl

from sitegen.config import Config
from sitegen.errors import SitegenError, did_you_mean, listed, quoted
from sitegen.importers.tables.names import asked_columns
from sitegen.results.metadata import FileFacts
from sitegen.results.pictures import Pictures
from sitegen.results.remarks import said_once
from sitegen.results.schema import COLUMNS
from sitegen.results.source import Source
from sitegen.support.notices import Notice

if TYPE_CHECKING:
    from sitegen.importers.tables.layout import Layout

Mode = Literal["add", "rerun", "replace"]  # what new rows are to the stored ones
TASK = "task"  # what splits a harness's logs


class Job:
    def __init__(
        self, config: Config, scratch: Path, stored: Sequence[Source] = (), mode: Mode = "add"
    ) -> None:
        """`stored` are the results that the rows are to join."""
        self.reruns, self.replacing = mode == "rerun", mode == "replace"
        self.former_names: dict[str, str] = {}  # a stored name, and what that run may now be called
        self.settings = config.importing
        self.asked = asked_columns(self.settings)
        self.threshold = config.pass_threshold
        self.split_by, self.benchmark = config.split_by, ""
        self.possible_benchmarks: dict[str, set[str]] = defaultdict(set)  # by column, where nothing is split
        self.sources: list[Source] = []
        self.layouts: list[Layout] = []  # tables wait for each other, since one may show what another means
        self.renamed_models: set[str] = set()  # by --model
        self.read_by_rows: set[str] = set()  # the tables that --rows found
        self.config = config
        self.pictures = Pictures(config.file, self.scratch_path)
        self._stored = [(source.facts(), source) for source in stored]
        if self.replacing:  # new trials are not numbered on from those that go
            self._stored = [(replace(facts, trials=None), source) for facts, source in self._stored]
        self._scratch, self._numbers = scratch, count()
        self._notices: dict[tuple[str, Notice], None] = {}
        self._offered: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        self._matched: set[tuple[str, str]] = set()
        self.items = None
        if self.settings.items:
            from sitegen.importers.tables.items import ItemTable  # Parquet alone does without

            self.items = ItemTable(Path(self.settings.items), self)

    def for_benchmark(self, name: str) -> "Job":
        """The same import, for rows of one benchmark, which may have a threshold of its own."""
        job = copy.copy(self)
        job.benchmark, job.threshold = name, self.config.of_benchmark(name).pass_threshold
        return job

    def with_settings(self, **changes: Any) -> "Job":
        job = copy.copy(self)
        job.settings = replace(self.settings, **changes)
        job.asked = asked_columns(job.settings)
        return job

    @property
    def has_private_text(self) -> bool:
        parts = (part for table in (self.config.families, self.config.benchmarks) for part in table.values())
        return not self.config.publish_text or any(part.publish_text is False for part in parts)

    def scratch_path(self, suffix: str = "") -> Path:
        self._scratch.mkdir(parents=True, exist_ok=True)
        return self._scratch / f"import-{next(self._numbers)}{suffix}"

    def note(self, about: object, text: str, *, warning: bool = False) -> None:
        self._notices[str(about), Notice(text, warning)] = None

    def warn(self, about: object, text: str) -> None:
        self.note(about, text, warning=True)

    def pass_on(self, about: object, notices: Iterable[Notice]) -> None:
        self._notices |= {(str(about), notice): None for notice in notices}

    def forget(self, about: object) -> None:
        """What was said of a file is beside the point once it is skipped."""
        for said in [said for said in self._notices if said[0] == str(about)]:
            del self._notices[said]

    def stored(self, harness: str) -> list[tuple[FileFacts, Source]]:
        return [(facts, source) for facts, source in self._stored if facts.source == harness]

    def stored_models(self) -> set[str]:
        """Those of harnesses, without the settings that tell their runs apart."""
        return {model for facts, _ in self._stored for model in facts.competitors or ()}

    def stored_rows(self, harness: str, *columns: str) -> pl.LazyFrame:
        """The ids and these columns of what is stored from a harness."""
        schema = {name: COLUMNS[name] for name in ("item_id", *columns)}
        scans = (source.scan() for _, source in self.stored(harness))
        return pl.concat([pl.LazyFrame(schema=schema), *scans], how="diagonal_relaxed").select(*schema)

    def has_stored_task(self, harness: str, prefixes: Iterable[str]) -> bool:
        starts = [pl.col("item_id").str.starts_with(prefix) for prefix in set(prefixes)]
        return bool(
            starts and self.stored_rows(harness).select(pl.any_horizontal(starts).any()).collect().item()
        )

    def notices(self) -> tuple[Notice, ...]:
        return tuple(said_once([*self._notices, *self.pictures.notices()]))

    def looked_for(self, flag: str, wanted: str, among: Iterable[str], *, found: bool) -> None:
        """An option need not fit every file of a mixed folder, but one that fits none is a mistake."""
        if found:
            self._matched.add((flag, wanted))
        elif (flag, wanted) not in self._matched:
            self._offered[flag, wanted].update(dict.fromkeys(among))

    def refuse_unmatched_options(self) -> None:
        for (flag, wanted), names in self._offered.items():
            if (flag, wanted) not in self._matched:
                there = f"There are {listed(names, 30)}." if names else "These files have none to choose."
                raise SitegenError(
                    f"{flag} asks for {quoted(wanted)}, which none of these files has.",
                    fix=did_you_mean(wanted, names) + there,
                )

    def refuse_several_models(self) -> None:
        if len(self.renamed_models) > 1:
            raise SitegenError(
                f"--model gives one name, but these files hold {listed(sorted(self.renamed_models))}.",
                fix="Import one model's files at a time, or give names under [models] in sitegen.toml.",
            )
