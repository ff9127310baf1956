"""The benchmarks of a build, most often one. Each is read as it would be alone."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import polars as pl

from sitegen.config import CONFIG_NAME, Config, Erratum, localise
from sitegen.errors import SitegenError, did_you_mean, listed, quoted
from sitegen.results import labels, remarks
from sitegen.results.columns import RawTable
from sitegen.results.errata import file_of, numbered, outdated_errata, unmatched
from sitegen.results.private_ids import with_stored_ids
from sitegen.results.provenance import merge_file_facts
from sitegen.results.read import read_results
from sitegen.results.redaction import refuse_keys_in_names
from sitegen.results.source import Source
from sitegen.results.table import Results
from sitegen.support.notices import Notice
from sitegen.support.progress import Progress, labelled


@dataclass(frozen=True, eq=False)
class Loaded:
    """What `load` returns."""

    config: Config  # the site's; each benchmark's results carry their own
    benchmarks: dict[str, Results]  # sorted by name, which is "" for results that are not split
    notices: tuple[Notice, ...] = ()  # the benchmarks' too

    def with_choices(self, config: Config) -> "Loaded":
        """With the language and the measure of these settings. A benchmark that sets its measure keeps it."""
        benchmarks = {}
        for name, results in self.benchmarks.items():
            chosen = config.of_benchmark(name)
            kept = replace(
                results.config, rank_by=chosen.rank_by, stated=chosen.stated, language=config.language
            )
            benchmarks[name] = replace(results, config=kept)
        return replace(self, config=config, benchmarks=benchmarks)


def read_benchmarks(sources: Sequence[Source], config: Config, progress: Progress) -> Loaded:
    """Where the settings split the results, each source names its benchmark."""
    if not config.split_by:
        unused = tuple(_unused_benchmark_settings(config))
        results = read_results(sources, config, progress)
        return Loaded(results.config, {"": results}, (*unused, *results.notices))
    if not sources:
        raise SitegenError("there are no rows in the results.", fix="Give results with at least one attempt.")
    names = sorted({source.benchmark for source in sources})
    parts = {name: [source for source in sources if source.benchmark == name] for name in names}
    refuse_keys_in_names(names)
    stated = merge_file_facts(sources, [replace(source.facts(), bank="") for source in sources])
    config = replace(config, simulated=config.simulated or stated.simulated)
    titles = {name: localise(config.benchmark_facts(name).name, config.language) for name in names}
    remarks.refuse_same_names("benchmark", titles)
    described = {name: facts.publish_text for name, facts in config.benchmarks.items()}
    notices = list(remarks.unmatched("benchmarks", described, names))
    notices += labels.near_twins(pl.Series(names), "benchmarks")
    errata, benchmarks = _with_benchmarks(config.errata, parts), {}
    for gone in sorted({erratum.benchmark or "" for erratum in errata}.difference(names)):
        notices += outdated_errata(errata, (), gone)
    for name in names:
        with naming_benchmark(name):
            # It is given every erratum, so that an error names one by its number in the file.
            results = read_results(
                parts[name], replace(config.of_benchmark(name), errata=errata), labelled(progress, name)
            )
        applied = tuple(entry.erratum for entry in results.errata)
        benchmarks[name] = replace(results, config=replace(results.config, errata=applied))

    models = pl.Series(sorted({model for results in benchmarks.values() for model in results.models}))
    families = pl.concat(results.items["family"] for results in benchmarks.values()).unique().sort()
    across = [*labels.near_twins(models, "model names"), *labels.near_twins(families, "families")]
    said = [(name, notice) for name in names for notice in benchmarks[name].notices]
    notices += [notice for notice in across if all(notice != other for _, other in said)]
    notices += remarks.unmatched_settings(config, models.to_list(), families.to_list())
    notices += remarks.said_once(said)
    return Loaded(replace(config, errata=()), benchmarks, tuple(notices))


@contextmanager
def naming_benchmark(name: str) -> Iterator[None]:
    try:
        yield
    except SitegenError as error:
        cause = f"{error.cause} This is in the benchmark {quoted(name)}." if name else error.cause
        raise SitegenError(cause, fix=error.fix, file=error.file) from error


def _unused_benchmark_settings(config: Config) -> Iterator[Notice]:
    """For results that are not split, where these settings could not take effect."""
    fix = "Set split_by, or pass --split-by COLUMN."
    if private := [name for name, facts in config.benchmarks.items() if facts.publish_text is False]:
        cause = f"publish_text = false is set for the benchmark {quoted(private[0])}"
        raise SitegenError(f"{cause}, but the results are not split.", fix=fix, file=CONFIG_NAME)
    for number, erratum in numbered(config.errata):
        if erratum.benchmark is not None:
            cause = f"errata[{number}] names a benchmark, but the results are not split."
            raise SitegenError(cause, fix=fix, file=file_of(erratum))
    if config.benchmarks and not config.privacy_file:
        yield Notice(f"{CONFIG_NAME} describes benchmarks, but the results are not split. {fix}", True)


def _with_benchmarks(errata: Sequence[Erratum], parts: Mapping[str, Sequence[Source]]) -> tuple[Erratum, ...]:
    """An erratum that names no benchmark is for the one that has its item."""
    unnamed = [erratum for erratum in errata if erratum.benchmark is None]
    having = defaultdict(list)
    for name, sources in parts.items() if unnamed else ():
        ids = pl.concat(map(_item_ids, sources)).unique()
        stored = pl.Series([erratum.item_id for erratum in with_stored_ids(unnamed, ids)]).is_in(
            ids.implode()
        )
        for item_id in {erratum.item_id for erratum, found in zip(unnamed, stored, strict=True) if found}:
            having[item_id].append(name)
    named = []
    for number, erratum in numbered(errata):
        homes = having[erratum.item_id] if erratum.benchmark is None else [erratum.benchmark]
        if len(homes) > 1:
            cause = f"errata[{number}] is about {quoted(erratum.item_id)}, an id that {listed(homes)} share."
            raise SitegenError(cause, fix='Add benchmark = "…" to it.', file=file_of(erratum))
        if not erratum.answers and not (homes and homes[0] in parts):
            absent = f"benchmark {quoted(homes[0])}" if homes else f"item {quoted(erratum.item_id)}"
            raise unmatched(erratum, number, f"there is no {absent}", did_you_mean("".join(homes), parts))
        named.append(replace(erratum, benchmark=homes[0] if homes else ""))
    return tuple(named)


def _item_ids(source: Source) -> pl.Series:
    with source.reading():
        return RawTable(source.name, source.scan()).typed("item_id", "item_id").cast(pl.String).unique()
