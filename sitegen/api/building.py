"""From results to a site: `load`, `analyse` and `build`."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Unpack

from sitegen.advice import summarise
from sitegen.analysis.report import Report, make_report
from sitegen.analysis.suite import Suite, make_suite
from sitegen.answers.summary import summarise_text
from sitegen.config import Config
from sitegen.config.options import Options, Settings, settings_from, with_options
from sitegen.errors import SitegenError
from sitegen.importers import Gathered, gather
from sitegen.importers.model_table import with_model_table
from sitegen.output.editions import editions_folder, read_editions
from sitegen.results.benchmarks import Loaded, naming_benchmark, read_benchmarks
from sitegen.results.public_text import PublicText
from sitegen.results.remarks import unsaved_answers
from sitegen.support import limits
from sitegen.support.notices import Notice
from sitegen.support.progress import Progress, labelled, silent
from sitegen.support.signals import uninterrupted

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Built:
    """What `build` did."""

    out: Path
    suite: Suite
    notices: tuple[Notice, ...]
    sizes: dict[str, int] = field(repr=False)  # bytes, by path in the site

    @property
    def report(self) -> Report | Suite:
        return self.suite.root

    @property
    def warnings(self) -> list[str]:
        return [notice.text for notice in self.notices if notice.warning]


@dataclass(frozen=True, eq=False)
class Analysed:
    """What a site is made from."""

    suite: Suite
    texts: dict[str, PublicText]  # by benchmark
    notices: tuple[Notice, ...]


def load(
    *inputs: object, config: Settings = None, progress: Progress = silent, **options: Unpack[Options]
) -> Loaded:
    """Read and check results: folders, files, or polars, pandas or Arrow tables."""
    given = _as_inputs(inputs)
    paths = _paths(given)
    settings, described = with_model_table(_settings(given, config, options), paths)
    scratch = Path(tempfile.mkdtemp(prefix="sitegen-"))
    try:
        gathered = gather(given, settings, scratch, progress)
        results = _read(gathered, settings, progress)
    except BaseException:
        _remove(scratch)
        raise
    # Converted logs are read again whenever their text is asked for.
    weakref.finalize(gathered, _remove, scratch)
    for benchmark in results.benchmarks.values():
        weakref.finalize(
            benchmark.text, id, gathered
        )  # which holds on to it for as long as any of them is in use
    unsaved = unsaved_answers(paths)
    return replace(results, notices=(*described, *gathered.notices, *unsaved, *results.notices))


def _read(gathered: Gathered, settings: Config, progress: Progress) -> Loaded:
    if settings.publish_text:  # the name may come from an unknown column
        settings = replace(settings, found_benchmark=gathered.only_benchmark)
    try:
        loaded = read_benchmarks(gathered.sources, settings, progress)
    except SitegenError as error:  # ids that repeat between benchmarks, most likely
        fix = f"{error.fix} {gathered.split_advice}".strip()
        raise SitegenError(error.cause, fix=fix, file=error.file) from error
    return replace(loaded, notices=(*map(Notice, filter(None, [gathered.split_advice])), *loaded.notices))


def analyse(results: Loaded, *, progress: Progress = silent) -> Report | Suite:
    """Every figure of the report. `to_dict()` gives them as in report.json, or in suite.json."""
    return analyse_each(results, progress).root


def analyse_each(loaded: Loaded, progress: Progress) -> Suite:
    reports = {}
    for name, results in loaded.benchmarks.items():
        with naming_benchmark(name):
            named = labelled(progress, name)
            reports[name] = make_report(results, summarise_text(results, named), named)
    return make_suite(loaded.config, reports, progress)


def build(
    *inputs: object,
    out: PathLike = "site",
    config: Settings = None,
    language: str | None = None,
    strict: bool = False,
    progress: Progress = silent,
    **options: Unpack[Options],
) -> Built:
    """Write the site to `out`, or leave `out` as it was. With `strict`, a warning is an error."""
    given = _as_inputs(inputs)
    loaded = given[0] if len(given) == 1 and isinstance(given[0], Loaded) else None
    if loaded and (config is not None or options.keys() - {"rank_by"}):
        raise SitegenError(
            "these results were loaded with their settings.",
            fix="Give config and the import options to load.",
        )
    settings = with_options(loaded.config, options) if loaded else _settings(given, config, options)
    settings = replace(settings, language=language or settings.language)

    def read() -> Analysed:
        results = loaded.with_choices(settings) if loaded else load(given, config=settings, progress=progress)
        return analysed(results, progress)

    return publish(read, settings, Path(out), progress, strict)


def analysed(results: Loaded, progress: Progress, kept_in: Path | None = None) -> Analysed:
    """`kept_in` is a folder for the files that a later build may take over."""
    suite = analyse_each(results, progress)
    texts = {
        name: PublicText(benchmark, kept_in and kept_in / str(at))
        for at, (name, benchmark) in enumerate(results.benchmarks.items())
    }
    return Analysed(suite, texts, (*results.notices, *summarise(suite, results)))


def publish(
    read: Callable[[], Analysed],
    settings: Config,
    out: Path,
    progress: Progress,
    strict: bool = False,
) -> Built:
    """`read` is called only once the templates and the destination are known to be sound."""
    from sitegen.output.write import check_destination, publishing
    from sitegen.render.language.catalogue import Messages
    from sitegen.render.pages import site_files
    from sitegen.render.theme import Theme

    theme = Theme(settings)
    messages = Messages(settings.language, theme.template_folders)
    check_destination(out)
    editions = read_editions(editions_folder(settings.inputs)) if settings.inputs else []
    found = read()
    suite, notices, words = found.suite, [*found.notices, *messages.notices], None
    if editions:
        from sitegen.api.editions import among_editions

        words = among_editions(suite, editions, messages, notices.append)
    _refuse_warnings(notices, strict)
    files_in = partial(site_files, suite, found.texts, theme, messages, progress, words)
    with publishing(out) as draft, closing(files_in(draft.scratch, notices.append)) as files:
        sizes = draft.write(files)
        notices.extend([*theme.notices(), *limits.hosting_warnings(sizes)])
        _refuse_warnings(notices, strict)
    return Built(out, suite, tuple(notices), sizes)


def _remove(scratch: Path) -> None:
    with uninterrupted():
        shutil.rmtree(scratch, ignore_errors=True)


def _refuse_warnings(notices: Sequence[Notice], strict: bool) -> None:
    if strict and (warnings := [f"  {notice.text}" for notice in notices if notice.warning]):
        raise SitegenError(
            "\n".join(["the build is strict and has warnings, so the site was left as it was:", *warnings]),
            fix="Settle them, or build without --strict.",
        )


def _as_inputs(inputs: tuple[object, ...]) -> list[object]:
    flat = [source for given in inputs for source in (given if isinstance(given, list | tuple) else [given])]
    return [Path(source) if isinstance(source, str | os.PathLike) else source for source in flat] or [
        Path("results")
    ]


def _paths(inputs: list[object]) -> list[Path]:
    return [source for source in inputs if isinstance(source, Path)]


def _settings(inputs: list[object], given: Settings, options: Options) -> Config:
    paths = _paths(inputs)
    return replace(settings_from(given, paths, options), inputs=tuple(paths))
