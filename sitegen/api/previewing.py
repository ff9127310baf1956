"""Building the same results again and again, as `serve` does."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from sitegen.analysis.report import Report
from sitegen.analysis.suite import Suite
from sitegen.api.building import Analysed, Built, analysed, load, publish
from sitegen.config import Config, FamilyFacts, ModelFacts
from sitegen.config.settings import BenchmarkFacts
from sitegen.importers.model_table import with_model_table
from sitegen.results.metadata import FileFacts
from sitegen.results.provenance import with_file_facts
from sitegen.results.remarks import unmatched_settings
from sitegen.support.progress import Progress
from sitegen.support.signals import uninterrupted

Facts = TypeVar("Facts", ModelFacts, FamilyFacts, BenchmarkFacts)

# The settings that decide no figure, and nothing that is taken from the results' text.
_WORDING = (
    *("title", "author", "date", "language", "introduction", "limitations", "lenient_rule"),
    *("base_url", "repository", "contact", "font", "logo", "links", "currency"),
)


class Preview:
    """It reads the results only when they have changed, or a setting has that is more than wording."""

    def __init__(self, inputs: list[Path], folder: Path, progress: Progress) -> None:
        self._inputs, self._kept_in, self._progress = inputs, folder / "kept", progress
        self._last: tuple[Analysed, Config, object] | None = None
        self.site = folder / "site"
        self.pictures: list[Path] = []  # of the last results, which may lie beside the inputs

    def build(self, settings: Config, files: object) -> Built:
        """`files` is any value that differs when the results' files do."""
        settings = replace(settings, inputs=tuple(self._inputs))
        return publish(lambda: self._analysed(settings, files), settings, self.site, self._progress)

    def _analysed(self, settings: Config, files: object) -> Analysed:
        # Settings are compared as the results will have them.
        settings, described = with_model_table(settings, self._inputs)
        state = files, _times(self.pictures)
        if self._last and self._last[2] == state and _only_reworded(self._last[0], self._last[1], settings):
            found, before, _ = self._last
            return replace(found, suite=_reworded(found.suite, before, settings), notices=tuple(described))
        with uninterrupted():  # an interrupt inside the clean-up of what is freed would be lost
            self._last = None
        results = load(self._inputs, config=settings, progress=self._progress)
        self.pictures = list(next(iter(results.benchmarks.values())).text.pictures.values())
        state = files, _times(self.pictures)
        self._last = analysed(results, self._progress, self._kept_in), settings, state
        return self._last[0]


def _times(files: list[Path]) -> list[int]:
    return [file.stat().st_mtime_ns for file in files if file.exists()]


def _only_reworded(found: Analysed, before: Config, now: Config) -> bool:
    reports = found.suite.reports.values()
    names = found.suite.models, sorted({name for report in reports for name in report.families.names})
    return (
        _without_wording(before) == _without_wording(now)
        and before.benchmarks.keys() == now.benchmarks.keys()
        and _overriding(before) <= _overriding(now)
        and list(unmatched_settings(before, *names)) == list(unmatched_settings(now, *names))
    )


def _without_wording(config: Config) -> Config:
    def rest(table: Mapping[str, Facts], blank: Facts, *worded: str) -> dict[str, Facts]:
        bare = {
            name: replace(facts, **{key: getattr(blank, key) for key in worded})
            for name, facts in table.items()
        }
        return {name: facts for name, facts in bare.items() if facts != blank}

    in_columns = any(facts.board_columns for facts in config.benchmarks.values()) or config.board_columns
    return replace(
        config,
        **{key: getattr(Config(), key) for key in _WORDING},
        stated=config.stated.difference(_WORDING, ("models", "families", "benchmarks")),
        models=rest(config.models, ModelFacts(), *(() if in_columns else ("name", "vendor", "note"))),
        families=rest(config.families, FamilyFacts(), "name", "description"),
        benchmarks=rest(config.benchmarks, BenchmarkFacts(), "description"),
    )


def _overriding(config: Config) -> set[tuple[str, str]]:
    """The settings that hide wording which the files may state. Without one, that must be read again."""
    wording = (
        (name, key, facts) for name, facts in config.families.items() for key in ("name", "description")
    )
    stated = {(name, key) for name, key, facts in wording if getattr(facts, key)}
    return stated | ({("", "lenient_rule")} if config.lenient_rule else set())


def _reworded(suite: Suite, before: Config, now: Config) -> Suite:
    def config(old: Config) -> Config:
        stated = FileFacts(lenient_rule=old.lenient_rule, families=old.families)
        new = with_file_facts(now.of_benchmark(old.benchmark), stated)
        return replace(
            old, **{key: getattr(new, key) for key in (*_WORDING, "models", "families", "benchmarks")}
        )

    def reworded(report: Report) -> Report:
        report = copy(report)  # unlike `replace`, it keeps the figures that were worked out on demand
        vars(report)["config"] = config(report.config)
        return report

    if before == now:
        return suite
    return replace(
        suite,
        config=config(suite.config),
        reports={name: reworded(report) for name, report in suite.reports.items()},
    )
