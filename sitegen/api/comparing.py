"""`diff`: what changed between two sets of results, or two built sites."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Unpack

from msgspec import structs

from sitegen.analysis.changes.runs import RunChanges, Snapshot, compare_runs
from sitegen.analysis.ranking.partial_scores import with_default_measure
from sitegen.analysis.report import make_report
from sitegen.analysis.suite import make_suite
from sitegen.answers.summary import summarise_text
from sitegen.api.sources import Opened, open_source
from sitegen.config.options import Options, Settings
from sitegen.errors import SitegenError
from sitegen.render.changes.diff_json import diff_json
from sitegen.render.changes.diff_text import DiffText
from sitegen.render.editions.record import recorded
from sitegen.render.language.catalogue import Messages
from sitegen.render.text_formats import Markdown, Terminal
from sitegen.render.theme import Theme
from sitegen.results.benchmarks import Loaded
from sitegen.results.private_ids import HASHED, hashed, with_hashed_ids
from sitegen.results.table import Results
from sitegen.support.progress import Progress, labelled, silent


@dataclass(frozen=True, repr=False)
class Diff:
    """What `diff` found. `str` gives it as the command prints it."""

    changes: RunChanges
    messages: Messages
    warnings: list[str]  # from reading the results

    @property
    def benchmarks(self) -> dict[str, "Diff"]:
        """Those on both sides, each by itself."""
        found = {}
        for name, change in self.changes.benchmarks.items():
            board = change.board
            alone = RunChanges((board.old,), (board.new,), {name: board}, {name: change})
            found[name] = replace(self, changes=alone)
        return found

    @property
    def worse(self) -> list[str]:
        """The models that are worse beyond chance, on any benchmark."""
        return self._moved_by("worse")

    @property
    def better(self) -> list[str]:
        return self._moved_by("better")

    def to_dict(self) -> dict[str, Any]:
        return diff_json(self.changes)

    def to_markdown(self) -> str:
        return DiffText(Markdown(), self.messages).of(self.changes)

    def __repr__(self) -> str:
        return DiffText(Terminal(), self.messages).of(self.changes)

    def _moved_by(self, cause: str) -> list[str]:
        boards = self.changes.boards.values()
        return list(dict.fromkeys(row.model for board in boards for row in board.moved_by(cause)))


def diff(
    old: object,
    new: object,
    *,
    pairs: Mapping[str, str] | None = None,
    config: Settings = None,
    progress: Progress = silent,
    **options: Unpack[Options],
) -> Diff:
    """Each side is results, as for `load` or from it, or a site's folder or address.

    `pairs` gives, for a model of the old side, the differently named one of the new side to compare it with.
    """
    before, after = (open_source(side, lambda: config, progress, **options) for side in (old, new))
    return compare(before, after, pairs or {}, progress)


def compare(old: Opened, new: Opened, pairs: Mapping[str, str], progress: Progress) -> Diff:
    if ("" in old.reports) != ("" in new.reports):
        raise SitegenError(
            "one side has several benchmarks, and the other is a single report.",
            fix="Split both with --split-by, or give one benchmark's folder, as in site/benchmarks/NAME.",
        )
    before, after = old.results(), new.results()
    was, now = dict(before.benchmarks), dict(after.benchmarks)
    for name in was.keys() & now.keys():
        ranked_alike = was[name].config.stating(rank_by=with_default_measure(now[name]).config.rank_by)
        was[name] = hiding_as(replace(was[name], config=ranked_alike), now[name])
        now[name] = hiding_as(now[name], was[name])
    messages = Messages(after.config.language, Theme(replace(after.config, logo="")).template_folders)
    changes = compare_runs(
        snapshot(old, replace(before, benchmarks=was), messages, progress),
        snapshot(new, replace(after, benchmarks=now), messages, progress),
        pairs,
    )
    return Diff(changes, messages, [*old.warnings, *new.warnings])


def hiding_as(results: Results, other: Results) -> Results:
    """With a hash for each id that the other has as one, so that the items match and stay private."""
    ours, theirs = (
        [*side.items["item_id"], *(applied.erratum.item_id for applied in side.errata)]
        for side in (results, other)
    )
    hashes = set(filter(HASHED.fullmatch, theirs))
    return with_hashed_ids(results, [id_ for id_ in ours if hashes and hashed(id_) in hashes])


def snapshot(source: Opened, loaded: Loaded, messages: Messages, progress: Progress) -> Snapshot:
    # No response is read, since neither a board nor the status of a failure depends on one.
    reports = {}
    for name, results in loaded.benchmarks.items():
        # Older results may lack what a column of today's board needs.
        bare = replace(results, config=replace(results.config, board_columns=()))
        reports[name] = make_report(bare, summarise_text(results, models=()), labelled(progress, name))
    prompts = {name: results.questions["prompt"] for name, results in loaded.benchmarks.items()}
    # A site's verdicts already have its errata applied, so the results made from them list none.
    boards = tuple(
        board if board.overall else structs.replace(board, errata=source.reports[board.benchmark].errata)
        for board in recorded(make_suite(loaded.config, reports, progress), [messages])
    )
    return Snapshot(boards, reports, prompts, lambda name, models: source.reports[name].doubts(models))
