"""Turning the author's inputs into sources in the results format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sitegen.config import Config
from sitegen.errors import SitegenError
from sitegen.importers.benchmarks import only_benchmark, split_advice
from sitegen.importers.folders import read_paths
from sitegen.importers.job import Job, Mode
from sitegen.importers.tables.convert import convert_tables
from sitegen.importers.tables.frames import add_frame, in_memory
from sitegen.results.source import Source
from sitegen.support.notices import Notice
from sitegen.support.progress import Progress


@dataclass(frozen=True)
class Gathered:
    sources: tuple[Source, ...]
    notices: tuple[Notice, ...]
    split_advice: str  # where they are not split, but look like several benchmarks
    only_benchmark: str
    pictures: Mapping[str, Path]  # where each lies, by its name
    former_names: dict[str, str]


def gather(
    inputs: Sequence[object],
    config: Config,
    scratch: Path,
    progress: Progress,
    stored: Sequence[Source] = (),
    mode: Mode = "add",
) -> Gathered:
    """An input is a Path, a Source or a table. Converted files go in `scratch`, which outlives them."""
    job = Job(config, scratch, stored, mode)
    try:
        return _gather(inputs, job, progress)
    except SitegenError as error:
        from sitegen.importers.teaching import taught  # a folder of Parquet does without

        def trial(paths: Sequence[Path], settings: Config) -> Sequence[Source]:
            return _gather(paths, Job(settings, job.scratch_path()), progress).sources

        paths = [given for given in inputs if isinstance(given, Path)]
        raise taught(error, paths, job, trial) from error.__cause__


def _gather(inputs: Sequence[object], job: Job, progress: Progress) -> Gathered:
    read_paths([given for given in inputs if isinstance(given, Path)], job, progress)
    tables = [given for given in inputs if not isinstance(given, Path)]
    for number, table in enumerate(tables, 1):
        name = f"table {number}" if len(tables) > 1 else "the table"
        add_frame(table if isinstance(table, Source) else in_memory(table, name), job)
    job.refuse_unmatched_options()
    convert_tables(job.layouts)
    if job.items:
        job.items.refuse_if_unmatched()
    job.refuse_several_models()
    sources = tuple(replace(source, pictures=job.pictures.files) for source in job.sources)
    return Gathered(
        sources, job.notices(), split_advice(job), only_benchmark(job), job.pictures.files, job.former_names
    )
