"""`check --against`: whether results can be accepted on top of a base."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
import polars as pl

from sitegen.analysis.changes.compare import Changes, compare_boards, only_in
from sitegen.analysis.changes.objections import Remark, Scrutiny
from sitegen.analysis.changes.own_change import adjusted
from sitegen.analysis.changes.runs import compare_benchmark
from sitegen.analysis.changes.submission import Submission, SubmittedRun
from sitegen.analysis.editions.stored import Board, EditionErratum
from sitegen.analysis.ranking.partial_scores import with_default_measure
from sitegen.analysis.report_json import plain
from sitegen.api.comparing import hiding_as, snapshot
from sitegen.api.sources import Opened, UnpublishedReport
from sitegen.config import Config, Erratum, FamilyFacts
from sitegen.config.rules import changed_rules, rules_of, settings_of
from sitegen.errors import SitegenError, did_you_mean, listed, quoted
from sitegen.output.read import PublishedReport
from sitegen.render.editions.record import errata_of
from sitegen.render.language.catalogue import Messages
from sitegen.results.fingerprints import CELL, fingerprints, text_hashes
from sitegen.results.private_ids import HASHED, question_ids, with_hashed_ids
from sitegen.results.redaction import ERROR_REMOVED, HIDDEN, REMOVED
from sitegen.results.schema import MAIN, TEXT_COLUMNS
from sitegen.results.table import Results
from sitegen.support.progress import Progress, labelled

_GRADING = ("pass_threshold", "metric", "lenient")  # what a file's metadata says of how it was graded


class SubmissionCheck:
    """`_was` and `_now` are the two sides' results, by benchmark. An empty base has none."""

    def __init__(
        self, base: Opened, given: Opened, errata: Sequence[Erratum], messages: Messages, progress: Progress
    ) -> None:
        self._before, self._after, self._progress = base.results(), given.results(), progress
        self._was, self._now = was, now = dict(self._before.benchmarks), dict(self._after.benchmarks)
        self._written_errata = msgspec.convert(plain(errata), tuple[EditionErratum, ...])
        self._known = sorted({model for results in was.values() for model in results.models})
        self._sites = {name: site for name, site in base.reports.items() if isinstance(site, PublishedReport)}
        self._rules = {name: self._base_rules(name) for name in now}
        self._changed_settings = set(self._compare_settings())
        for name in now:
            now[name] = _held_to(now[name], settings_of(self._rules[name]), was.get(name))
            if name in was:
                was[name] = hiding_as(was[name], now[name])
                self._changed_settings.update(_shared_columns_changed(was[name], now[name]))
        self._old = snapshot(base, replace(self._before, benchmarks=was), messages, progress) if was else None
        self._new = snapshot(given, replace(self._after, benchmarks=now), messages, progress)

    def decide(self, replaces: Collection[str], accept_changes: bool) -> Submission:
        for name in sorted(set(replaces).difference(self._known)):
            fix = f"{did_you_mean(name, self._known)}Its models are {listed(self._known, 12) or 'none'}."
            raise SitegenError(f"the base has no model {quoted(name)} to replace.", fix=fix)
        runs: list[SubmittedRun] = []
        parts = [self._scrutinise(name, replaces, runs) for name in sorted({*self._was, *self._now})]
        objections = [objection for part in parts for objection in part.objections]
        if settings := tuple(sorted(self._changed_settings)):
            objections.insert(0, Remark("settings", names=settings, waivable=True))
        changes = self._changes({was: now for part in parts for was, now in part.pairs.items()})
        touched = {model for part in parts for model in (*part.runs, *part.removed)}
        for name, change in changes.boards.items():
            ousted = {model for model, move in change.moves.items() if move.old.ranked > move.new.ranked}
            if ousted := ousted - touched:
                objections.append(Remark("unranked", name, names=tuple(sorted(ousted)), waivable=True))
        return Submission(
            changes=changes,
            runs=runs,
            removed=[(part.benchmark, model) for part in parts for model in part.removed],
            objections=[found for found in objections if not (accept_changes and found.waivable)],
            waived=[found for found in objections if accept_changes and found.waivable],
            unchecked=[*self._limits(), *(remark for part in parts for remark in part.unchecked)],
            currency=self._after.config.currency,
        )

    def _base_rules(self, name: str) -> dict[str, Any]:
        """A benchmark that a site lacks is held to the settings of one that it has."""
        if site := self._sites.get(name, next(iter(self._sites.values()), None)):
            return site.rules()
        old = self._was.get(name)
        return rules_of(with_default_measure(old).config if old else self._before.config.of_benchmark(name))

    def _compare_settings(self) -> Iterator[str]:
        before, after = self._before.config, self._after.config
        if not (self._was or before.file):  # the first submission brings the first settings
            return
        # A site does not say which column split it.
        if before.split_by != after.split_by and not (self._sites and before.split_by and after.split_by):
            yield "split_by"
        for name, results in self._now.items():
            old, rules = self._was.get(name), self._rules[name]
            if old or not self._sites:
                new = rules_of((with_default_measure(results) if old else results).config)
                yield from changed_rules(rules, new, self._known, set(results.items["family"].unique()))
                yield from _other_grading(old, results, settings_of(rules))
        # A site has only each benchmark's share of the weight.
        names = [name for name in self._now if name in self._sites or not self._sites]
        was, now = (np.array([side.benchmark_facts(n).weight for n in names]) for side in (before, after))
        if not np.allclose(was / was.sum(), now / now.sum(), rtol=1e-6):
            yield "benchmarks.*.weight"

    def _limits(self) -> Iterator[Remark]:
        files = self._before.config.file, self._after.config.file
        if self._sites:
            yield Remark("site" if all("import" in rules for rules in self._rules.values()) else "old_site")
        elif files[0] and files[1] and files[0].samefile(files[1]):
            yield Remark("same_settings")

    def _scrutinise(self, name: str, replaces: Collection[str], runs: list[SubmittedRun]) -> Scrutiny:
        """It adds the benchmark's submitted runs to `runs`."""
        old, new, site = self._was.get(name), self._now.get(name), self._sites.get(name)
        rows = [fingerprints(side) for side in (old, new) if side]
        before, after = rows[0] if old else rows[0].clear(), rows[-1] if new else rows[0].clear()
        scrutiny = Scrutiny(name, _with_published_text(before, site) if site else before, after)
        stood, stand = (errata_of(side.errata if side else ()) for side in (old, new))
        stood = site.errata if site else stood
        # One that is still written down lapses with the run that it was about.
        lapsed = [erratum for erratum in self._written_errata if erratum.model in replaces]
        amended = [*only_in(stood, [*stand, *lapsed]), *only_in(stand, stood)]
        scrutiny.sort_runs(replaces, amended)
        if new and scrutiny.runs:
            source = UnpublishedReport(new, labelled(self._progress, name), scrutiny.runs)
            scoring = self._old.reports[name] if self._old and old else source.report
            scored = scoring.items["item_id"].filter(scoring.board.scored)
            dropped = scored.is_in([erratum.item_id for erratum in stand if erratum.action == "drop"])
            scrutiny.examine(
                source.report, scored.filter(~dropped), settings_of(self._rules[name]).min_attempts
            )
            runs += _described(scrutiny, source, self._new.side(name).board)
        return scrutiny

    def _changes(self, pairs: dict[str, str]) -> Changes:
        if not (old := self._old):
            return Changes((), self._new.boards, {})
        new, shared = self._new, [name for name in self._now if name in self._was]
        compared = adjusted([compare_benchmark(old.side(name), new.side(name), pairs) for name in shared])
        return Changes(old.boards, new.boards, compare_boards(old.boards, new.boards, compared, pairs))


def _other_grading(old: Results | None, new: Results, settings: Config) -> Iterator[str]:
    """A file that was imported with other options says so itself."""
    for subject in _GRADING:
        before, after = (
            {c.value for c in side.choices if c.setting == subject} if side else set() for side in (old, new)
        )
        if subject == "pass_threshold" and not before:
            before = {f"{settings.pass_threshold:.15g}"}
        if before and after - before:
            yield subject


def _shared_columns_changed(old: Results, new: Results) -> Iterator[str]:
    """One run's labels apply to every model, and its lenient verdicts end the others' automatic ones."""
    items = old.items.join(new.items, on="item_id")
    yield from (name for name in ("family", "level") if items[name].ne_missing(items[f"{name}_right"]).any())
    if new.has_lenient > old.has_lenient:
        yield "passed_lenient"


def _held_to(results: Results, base: Config, old: Results | None) -> Results:
    """With the base's answer rules, and with all private that either side keeps so. No theme is read."""
    results, config = hiding_as(results, old) if old else results, results.config
    private = [name for name in old.items["family"].unique() if not base.publishes_text(name)] if old else []
    ids = old.items.filter(pl.col("family").is_in(private))["item_id"].to_list() if old else []
    moved = set(results.items.filter(pl.col("item_id").is_in(ids))["family"])
    families = {
        name: replace(
            config.families.get(name, FamilyFacts()),
            publish_text=config.publishes_text(name) and base.publishes_text(name) and name not in moved,
            suspect_rules_off=base.rules_off(name),  # type: ignore[arg-type]
        )
        for name in results.items["family"].unique()
    }
    config = replace(config, families=families, file=None, inputs=(), logo="", font="", base_url="")
    config = replace(config, repository="", contact="", publish_columns=())
    results = replace(results, config=config)
    found = question_ids(results.items, results.verdicts, results.text, config, results.stated_questions)
    return with_hashed_ids(results, [id_ for id_ in found if not HASHED.fullmatch(id_)])


def _with_published_text(rows: pl.DataFrame, site: PublishedReport) -> pl.DataFrame:
    """A site has the text of one attempt for each failure, but for what it removed."""
    with site.naming_damage():
        parts = ["prompt", "expected", "response", "answer"]
        text = pl.concat(site.failures(model).select("model", "item_id", *parts) for model in site.model_ids)
        marks = [REMOVED, ERROR_REMOVED, HIDDEN]
        text = text.with_columns(pl.when(~pl.col(part).str.contains_any(marks)).then(part) for part in parts)
        text = pl.concat([text, pl.DataFrame(schema=TEXT_COLUMNS)], how="diagonal")
        hashes = text_hashes([text])
    found = hashes.hstack(text["model", "item_id"]).with_columns(
        phase=pl.lit(MAIN, rows["phase"].dtype), first=True
    )
    rows = rows.drop(hashes.columns).with_columns(first=pl.struct(CELL).is_first_distinct())
    return rows.join(found, on=[*CELL, "first"], how="left").drop("first")


def _described(scrutiny: Scrutiny, source: UnpublishedReport, board: Board) -> Iterator[SubmittedRun]:
    section = source.report.sections.get("cost")
    spending = ((section and section.spending) or {}).get("cost")
    for row in board.rows:
        if state := scrutiny.runs.get(row.model):
            spent = spending and spending.models.get(row.model)
            yield SubmittedRun(
                board, row, state, spent and spent.total, spent and spent.per_attempt, source.card(row.model)
            )
