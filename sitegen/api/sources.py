"""What `card` and `diff` read: a built site, or results. Both give the same answers."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from sitegen.analysis.failures.suspects import JUDGES
from sitegen.analysis.outcomes import count_outcomes
from sitegen.analysis.ranking.boards import BoardBuilder
from sitegen.analysis.report import Report, make_report
from sitegen.answers.summary import summarise_text
from sitegen.api.building import load
from sitegen.config import Config, ModelFacts
from sitegen.config.measure import Measure
from sitegen.config.options import Options, Settings, with_options
from sitegen.config.settings import BenchmarkFacts
from sitegen.errors import SitegenError, did_you_mean, listed, quoted
from sitegen.output.read import ModelEntry, PublishedReport, open_site
from sitegen.render.cards import Cards, read_cards
from sitegen.render.editions.record import errata_of
from sitegen.render.language.catalogue import Messages
from sitegen.render.models.card_json import card_json
from sitegen.render.models.failure_rows import FailureRows
from sitegen.render.report_part import ReportPart
from sitegen.render.theme import Theme
from sitegen.results.benchmarks import Loaded
from sitegen.results.public_text import PublicText
from sitegen.results.table import Results
from sitegen.support.progress import Progress, labelled


class UnpublishedReport:
    """Results, answering as their site would. No text is cut, and private text stays private."""

    def __init__(self, results: Results, progress: Progress, wanted: Collection[str] = ()) -> None:
        self._results, self._progress, self._wanted = results, progress, wanted
        self.errata, self.model_ids = errata_of(results.errata), results.models
        facts = {model: results.config.models.get(model, ModelFacts()) for model in results.models}
        self.models = [ModelEntry(model, known.name or model, known.vendor) for model, known in facts.items()]

    def about(self, models: Collection[str]) -> "UnpublishedReport":
        """One that can give the cards and failures of these models, and examines no more than that takes."""
        return UnpublishedReport(self._results, self._progress, models)

    @property
    def report(self) -> Report:
        return self._site.report

    @property
    def order(self) -> Sequence[str]:
        return self._site.report.board.order

    def card(self, model: str) -> dict[str, Any]:
        return card_json(self._site, self._cards, model)

    def failures(self, model: str) -> pl.DataFrame:
        return FailureRows(self._site).whole(self._site.number[model])

    def doubts(self, models: list[str]) -> pl.DataFrame:
        site = self.about(models)._site
        rows, number = FailureRows(site), site.number
        return pl.concat(
            rows.doubts(number[model]).select(pl.lit(model).alias("model"), pl.all()) for model in models
        )

    def naming_damage(self) -> AbstractContextManager[None]:
        return nullcontext()

    @cached_property
    def _site(self) -> ReportPart:
        results, progress = self._results, self._progress
        # The best models' answers decide which keys are suspect.
        judges = BoardBuilder(results, count_outcomes(results)[0]).best_first()[:JUDGES]
        examined = {*judges, *(at for at, model in enumerate(results.models) if model in self._wanted)}
        report = make_report(results, summarise_text(results, progress, examined), progress)
        theme = Theme(report.config)
        messages = Messages(report.config.language, theme.template_folders)
        return ReportPart(report, PublicText(results), theme, messages, progress)

    @cached_property
    def _cards(self) -> Cards:
        return read_cards(self._site)


AnyReport = PublishedReport | UnpublishedReport


@dataclass(frozen=True)
class Opened:
    reports: Mapping[str, AnyReport]  # by benchmark, which is "" for results that are not split
    results: Callable[[], Loaded]
    warnings: tuple[str, ...] = ()  # a site's were given when it was built


def open_source(
    given: object, config: Callable[[], Settings], progress: Progress, **options: Unpack[Options]
) -> Opened:
    """`config` is called only for results, since a site has its settings."""
    if isinstance(given, str | os.PathLike):
        if site := open_site(os.fspath(given)):
            return Opened(site, partial(_results_of, site, options.get("rank_by"), progress))
        if not Path(given).exists():
            fix = "Give a site's folder, its address starting with https://, or results."
            raise SitegenError("does not exist.", fix=fix, file=given)
    if isinstance(given, Loaded):
        loaded = given.with_choices(with_options(given.config, {"rank_by": options.get("rank_by")}))
    else:
        loaded = load(given, config=config(), progress=progress, **options)
    reports = {
        name: UnpublishedReport(results, labelled(progress, name))
        for name, results in loaded.benchmarks.items()
    }
    return Opened(reports, lambda: loaded, tuple(notice.text for notice in loaded.notices if notice.warning))


def _results_of(site: Mapping[str, PublishedReport], rank_by: str | None, progress: Progress) -> Loaded:
    """A site's figures are computed again from its verdicts, with its own settings."""
    weights = {name: BenchmarkFacts(weight=report.weight) for name, report in site.items()}
    benchmarks = {}
    for name, report in site.items():
        settings = report.settings().stating(rank_by=Measure(rank_by)) if rank_by else report.settings()
        results = load(report.verdicts(), config=settings, progress=progress).benchmarks[""]
        benchmarks[name] = replace(
            results, config=replace(results.config, benchmark=name, benchmarks=weights)
        )
    return Loaded(Config(benchmarks=weights, split_by="" if "" in site else "benchmark"), benchmarks)


def matching(wanted: str, models: Sequence[ModelEntry]) -> list[str]:
    """The models with that name; or else that vendor's; or else those with it in their name."""
    word = wanted.strip().casefold()

    def names(entry: ModelEntry) -> list[str]:
        return [entry.model.casefold(), entry.name.casefold()]

    def vendors(entry: ModelEntry) -> list[str]:
        return [entry.vendor.casefold(), entry.model.casefold().rpartition("/")[0]]

    for found in (
        [entry for entry in models if entry.model == wanted],
        [entry for entry in models if word in names(entry)],
        [entry for entry in models if word in vendors(entry)],
        [entry for entry in models if any(name.endswith(f"/{word}") for name in names(entry))],
        [entry for entry in models if any(word in name for name in names(entry))],
    ):
        if found and word:
            return [entry.model for entry in found]
    known = [
        name
        for entry in models
        for name in (entry.model, *entry.model.split("/"), entry.name, entry.vendor)
        if name
    ]
    raise SitegenError(
        f"no model or vendor matches {quoted(wanted)}.",
        fix=f"{did_you_mean(wanted, known)}The models are {listed((entry.model for entry in models), 12)}.",
    )
