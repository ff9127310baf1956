"""Adding imported rows to a results folder: only the rows that it lacks, or in the place of earlier runs."""

import hashlib
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import cast

import polars as pl

from sitegen.config import CONFIG_NAME, Config, read_config
from sitegen.config.importing import ImportSettings
from sitegen.config.models import aliased
from sitegen.errors import SitegenError
from sitegen.importers import gather
from sitegen.importers.all_or_nothing import change_files
from sitegen.importers.files.file import name_text
from sitegen.importers.folders import files_that_count
from sitegen.importers.job import Mode
from sitegen.importers.model_table import with_model_table
from sitegen.importers.replacement import Replacement
from sitegen.importers.reruns import Reruns
from sitegen.importers.tables.names import candidates, meaning
from sitegen.importers.tables.pictures import names_in
from sitegen.results.benchmarks import Loaded, read_benchmarks
from sitegen.results.columns import as_text, row_hashes, with_small_columns
from sitegen.results.discover import parquet_source
from sitegen.results.metadata import FileFacts
from sitegen.results.pictures import FOLDER
from sitegen.results.remarks import said_once
from sitegen.results.schema import COLUMNS
from sitegen.results.source import Source
from sitegen.results.upgrade import comparable_cells
from sitegen.results.verdict_file import read_small_columns
from sitegen.results.write import write_results
from sitegen.support.notices import Notice
from sitegen.support.progress import Progress, silent

LARGEST_FILE = 95_000_000  # GitHub rejects a file over 100 MiB
_OTHER_MODES = (
    "To replace the earlier run, add --replace. To keep both, give this one another name, as in "
    "--model NAME. If it repeats failures to confirm them, add --phase rerun."
)


@dataclass(frozen=True)
class Stored:
    files: tuple[Path, ...]
    added_rows: int
    known_rows: int
    models: int
    items: int
    notices: tuple[Notice, ...]


def store(
    inputs: Sequence[Path], out: Path, config: Config, scratch: Path, progress: Progress, mode: Mode = "add"
) -> Stored:
    if out.exists() and not out.is_dir():
        raise SitegenError("is a file.", fix="Give --out a folder.", file=out)
    paths = files_that_count(out)[0] if out.exists() else []
    files = {path: parquet_source(path, out) for path in paths if path.suffix.lower() == ".parquet"}
    gathered = gather(inputs, config, scratch, progress, [*files.values()], mode)
    _refuse_simulated(out, [*files.values()], gathered.sources)
    # Errata and descriptions may be about results that are still to be imported.
    public = all(map(config.publishes_text, config.families)) and config.publish_text
    plain = replace(
        config, errata=(), models={}, families={}, publish_text=public, importing=ImportSettings()
    )
    kept = stored = gather([*files.values()], plain, scratch / "present", silent)
    notices, remains = list(gathered.notices), dict[Path, Source | None]()
    if mode == "replace":
        owners = aliased(with_model_table(config, [out])[0].models) | gathered.former_names
        replacement = Replacement(gathered.sources, stored.sources, owners, config.split_by)
        remains = replacement.remains(files, scratch)
        kept = gather([*filter(None, (files | remains).values())], plain, scratch / "kept", silent)
        notices += replacement.notices(paths, config.errata)
    before = [replace(source, origins=()) for source in kept.sources]
    said: list[tuple[str, Notice]] = []
    owners = aliased(config.models)
    reruns = cache(lambda benchmark: Reruns(before, plain.of_benchmark(benchmark), owners, out, said.append))
    fresh = _Additions(kept.sources, reruns if mode == "rerun" else None)
    with progress("Storing", len(gathered.sources), "file") as advance:
        for number, given in enumerate(gathered.sources):
            threshold = config.of_benchmark(given.benchmark).pass_threshold
            typed, remarks = _in_format(given, scratch / f"typed-{number}.parquet", threshold)
            said += [(given.name, notice) for notice in remarks]
            fresh.add(given, typed, scratch / f"store-{number}.parquet")
            advance(1)
    try:
        loaded = _read_together(before, [*fresh.files.values()], plain, scratch / "added", progress)
    except SitegenError as error:
        advice = (error.fix, _OTHER_MODES if files and mode == "add" else "", gathered.split_advice)
        cause = f"{error.cause} Nothing was stored."
        raise SitegenError(cause, fix=" ".join(filter(None, advice)), file=error.file) from error

    added = {out / f"{_title(source)}-{_ending(path)}": path for path, source in fresh.files.items()}
    # What remains of a file stays in its place: folders can give columns, and order can number attempts.
    rests = {path: cast(Path, rest.data) for path, rest in remains.items() if rest}
    renamed = {path.with_name(f"{path.stem[:80]}-{_ending(rest)}"): rest for path, rest in rests.items()}
    # Rows that are stored already get back a picture that the folder has lost.
    wanted = {name for source in (*before, *fresh.files.values()) for name in names_in(source)}
    lacking = sorted(wanted & gathered.pictures.keys() - kept.pictures.keys())
    pictures = {out / FOLDER / name: gathered.pictures[name] for name in lacking}
    unused = [out / FOLDER / name for name in stored.pictures.keys() - wanted - kept.pictures.keys()]
    change_files(out, added | renamed | pictures, [*remains, *unused])

    models = {model for results in loaded.benchmarks.values() for model in results.models}
    items = sum(len(results.items) for results in loaded.benchmarks.values())
    notices = [*dict.fromkeys([*notices, *said_once(said), *loaded.notices])]
    return Stored(tuple(added), fresh.added_rows, fresh.known_rows, len(models), items, tuple(notices))


def _read_together(
    old: list[Source], new: list[Source], config: Config, scratch: Path, progress: Progress
) -> Loaded:
    """As the next build will. The settings may describe benchmarks that are still to be imported."""
    sources = [*old, *gather(new, config, scratch, silent).sources]
    names = {source.benchmark for source in sources} - {""}
    config = replace(config, benchmarks={name: config.benchmark_facts(name) for name in names})
    return read_benchmarks(sources, config, progress)


class _Additions:
    """The rows that are not stored yet, in files that are ready to be."""

    def __init__(self, stored: Sequence[Source], reruns: Callable[[str], Reruns] | None) -> None:
        """`reruns` gives those of a benchmark, if the rows are to be reruns."""
        by_file = [
            pl.select(mark=marks, file=number, rows=len(marks), seed=pl.lit(source.facts().seed or ""))
            for number, source in enumerate(stored)
            if len(marks := _row_marks(source))
        ]
        self._stored = pl.concat(by_file or [pl.DataFrame(schema={"mark": pl.UInt64})])
        self._known, self._reruns = self._stored["mark"], reruns
        self.files: dict[Path, Source] = {}
        self.added_rows = self.known_rows = 0

    def add(self, given: Source, typed: Source, spare: Path) -> None:
        """`typed` is `given` in the results format."""
        marks, stored, rows = _row_marks(typed), self._stored, typed
        fresh = ~marks.is_in(self._known.implode())
        if len(stored) and "messages" in typed.scan().collect_schema():  # earlier releases did not read it
            without = _row_marks(typed, typed.facts().from_messages or ["messages"])
            fresh &= ~without.is_in(stored["mark"].implode())
        count, left_out = int(fresh.sum()), 0
        if self._reruns and len(stored) and _is_first_run(given, marks, fresh, stored):
            count = 0
        elif self._reruns:
            rerun, left_out = self._reruns(given.benchmark).of(given, typed, spare)
            rows, count = rerun or typed, rerun.scan().select(pl.len()).collect().item() if rerun else 0
        elif count:
            self._known.append(marks)
            if count < len(marks):
                table = typed.scan().filter(pl.row_index().is_in(fresh.arg_true().implode()))
                write_results(table, spare, typed.facts())
                rows = replace(typed, data=spare)
        self.added_rows += count
        self.known_rows += len(marks) - count - left_out
        for path in _small_enough(cast(Path, rows.data), rows.facts()) if count else ():
            self.files[path] = Source(given.name, path, benchmark=given.benchmark)


def _is_first_run(source: Source, marks: pl.Series, fresh: pl.Series, stored: pl.DataFrame) -> bool:
    """Its logs may lie among the reruns. Those match stored rows only if they failed, or by another seed."""
    passed, seed = read_small_columns(source)[0]["passed"], source.facts().seed or ""
    known = passed.any() and not (fresh & passed.is_not_null()).any()
    shared = stored.filter(pl.col("mark").is_in(marks.implode()), pl.col("seed").is_in(["", seed]))
    whole_files = shared.filter(pl.len().over("file") == pl.col("rows"))["rows"]
    return len(marks) in whole_files or (known and (len(whole_files) > 0 or seed in shared["seed"]))


def _refuse_simulated(out: Path, present: Sequence[Source], incoming: Sequence[Source]) -> None:
    if all(source.facts().simulated for source in incoming):
        return
    settings = out / CONFIG_NAME
    labelled = settings.is_file() and read_config(settings).simulated
    if labelled or any(source.facts().simulated for source in present):
        raise SitegenError(
            "holds simulated results, such as the sample, and real ones are never mixed with them.",
            fix=f"Delete the sample (the Parquet files and {CONFIG_NAME} in {out}) and import again, "
            "or choose another folder with --out.",
            file=out,
        )


def _in_format(source: Source, path: Path, threshold: float) -> tuple[Source, tuple[Notice, ...]]:
    """A threshold from the command line is not there at the next build, so its verdicts are stored."""
    with source.reading():
        if source.written_by_sitegen() and source.verdicts is None and not source.partitions:
            return source, ()
        table, notices = read_small_columns(source)
        if source.verdicts is not None and threshold == Config.pass_threshold:  # one may still be set
            table, source = table.drop("passed"), replace(source, choices=())
        write_results(with_small_columns(source.scan(), table), path, source.facts())
    return Source(source.name, path, benchmark=source.benchmark), notices


def _row_marks(source: Source, without: Sequence[str] = ()) -> pl.Series:
    """A hash of each row, whatever its file's types, and whichever release stored it."""
    with source.reading():
        scan = source.scan()
        schema = scan.collect_schema()
        # A column that one import mapped, another may have stored under its author's name.
        others = [name for name in schema if name not in COLUMNS and not meaning(name, ["messages"])]
        written = {
            ours: as_text(theirs, schema[theirs])
            for ours in COLUMNS
            if ours not in without
            for theirs in ([ours] if ours in schema else candidates(ours, others)[:1])
        }
        cells = comparable_cells(written, from_log=bool(source.facts().source))
        return row_hashes(scan, cells | {"benchmark": pl.lit(source.benchmark)})


def _small_enough(path: Path, facts: FileFacts) -> list[Path]:
    """The file, or parts of it. An item's rows stay together, since their order can number its attempts."""
    if (count := path.stat().st_size // LARGEST_FILE + 1) == 1:
        return [path]
    table = Source(path.name, path).scan()
    ids = table.select("item_id").unique(maintain_order=True).collect().to_series()
    if len(ids) == 1:
        return [path]
    parts, step = [], math.ceil(len(ids) / count)
    for start in range(0, len(ids), step):
        part = path.with_stem(f"{path.stem}-{start}")
        write_results(table.filter(pl.col("item_id").is_in(ids.slice(start, step).implode())), part, facts)
        parts += _small_enough(part, facts)
    return parts


def _title(source: Source) -> str:
    scan = source.scan()
    named = scan.select(
        pl.col(name).cast(pl.String) for name in ("model", "family") if name in scan.collect_schema()
    )
    parts = [column[0] for column in named.unique().collect() if column.n_unique() == 1 and column[0]]
    # The name of a harness's file can hold the model's arguments, and keys among them.
    parts.append(source.facts().source or name_text(Path(source.name).name).partition(".")[0])
    return "-".join(re.findall(r"[A-Za-z0-9]+", " ".join(parts))).lower()[:60] or "results"


def _ending(path: Path) -> str:
    """Of a file's name. It differs for different contents, so that no import overwrites another."""
    with path.open("rb") as file:
        return f"{hashlib.file_digest(file, 'sha256').hexdigest()[:12]}.parquet"
