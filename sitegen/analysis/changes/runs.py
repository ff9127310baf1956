"""Two runs of the same benchmarks, compared as a gate needs: gaps count, and every failure is followed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from sitegen.analysis.changes.compare import BoardChange, Changes, compare_boards
from sitegen.analysis.changes.failures import changed_failures
from sitegen.analysis.changes.own_change import Side, adjusted, change_with_gaps, compare_sides
from sitegen.analysis.editions.stored import Board, Comparison
from sitegen.analysis.report import Report
from sitegen.errors import SitegenError, did_you_mean, listed, quoted
from sitegen.results.private_ids import hashed


@dataclass(frozen=True, eq=False)
class Snapshot:
    """One of the two runs. The mappings are by benchmark."""

    boards: tuple[Board, ...]  # the root's first
    reports: Mapping[str, Report]
    prompts: Mapping[str, pl.Series]  # a hash for each item that has just one
    # Given a benchmark and models, the model, item_id and `doubt` of their failures. It reads responses.
    doubts: Callable[[str, list[str]], pl.DataFrame]

    @property
    def models(self) -> list[str]:
        return sorted(row.model for row in self.boards[0].rows)

    def side(self, benchmark: str) -> Side:
        board = next(board for board in self.boards if board.benchmark == benchmark)
        report = self.reports[benchmark]
        return Side(board, report.models, report.items["item_id"], report.measured)


@dataclass(frozen=True, eq=False)
class BenchmarkChange:
    board: BoardChange
    old: Report
    new: Report
    failures: pl.DataFrame  # as `changed_failures` gives them, and with the `doubt` about each new one
    changed_prompts: int

    def count(self, kind: str) -> int:
        return int((self.failures["kind"] == kind).sum())


@dataclass(frozen=True)
class RunChanges(Changes):
    benchmarks: dict[str, BenchmarkChange]
    unrelated: tuple[str, ...] = ()  # benchmarks of both, with no model or no item in common
    untested: tuple[str, ...] = ()  # those that a compared model ran before, and has no items of now


def compare_runs(old: Snapshot, new: Snapshot, pairs: Mapping[str, str]) -> RunChanges:
    """A benchmark is ranked by one measure in both. `pairs` gives the new name of an old model."""
    _check_pairs(pairs, old.models, new.models)
    shared = [name for name in new.reports if name in old.reports]
    if not shared:
        cause = f"the old has {listed(old.reports)}, and the new has {listed(new.reports)}."
        raise SitegenError(f"no benchmark is in both: {cause}")
    compared = [compare_benchmark(old.side(name), new.side(name), pairs) for name in shared]
    related = [
        comparison
        for comparison in compared
        if comparison.models and comparison.added_items < new.reports[comparison.benchmark].counts.items
    ]
    if not related:
        raise _nothing_in_common(compared[0], old.side(shared[0]).models, new.side(shared[0]).models)
    # All the tests are adjusted together, or twenty benchmarks would raise twenty times the false alarms.
    boards = compare_boards(old.boards, new.boards, adjusted(related), pairs)
    benchmarks = {
        name: _follow(old, new, change) for name, change in boards.items() if not change.new.overall
    }
    tested = {name: {move.old.model for move in boards[name].moves.values()} for name in benchmarks}
    anywhere = set().union(*tested.values())
    untested = (
        name for name, report in old.reports.items() if anywhere & {*report.models} - tested.get(name, set())
    )
    unrelated = tuple(name for name in shared if name not in benchmarks)
    before, after = (tuple(b for b in run.boards if b.benchmark not in unrelated) for run in (old, new))
    return RunChanges(before, after, boards, benchmarks, unrelated, tuple(untested))


def compare_benchmark(old: Side, new: Side, pairs: Mapping[str, str]) -> Comparison:
    """An item that the errata of either side drop was not left out by a run. Its hash may stand for it."""
    dropped = [
        erratum.item_id for erratum in (*old.board.errata, *new.board.errata) if erratum.action == "drop"
    ]
    return compare_sides(old, new, change_with_gaps, pairs, [*dropped, *map(hashed, dropped)])


def _follow(old: Snapshot, new: Snapshot, change: BoardChange) -> BenchmarkChange:
    name = change.new.benchmark
    before, after = (run.reports[name].items.with_columns(prompt=run.prompts[name]) for run in (old, new))
    reworded = before.join(after, on="item_id").filter(pl.col("prompt") != pl.col("prompt_right")).height
    former_names = {model: move.old.model for model, move in change.moves.items()}
    failures = changed_failures(old.reports[name], new.reports[name], former_names)
    doubts = pl.DataFrame(schema=dict.fromkeys(("model", "item_id", "doubt"), pl.String))
    if models := failures.filter(kind="new")["model"].unique(maintain_order=True).to_list():
        doubts = new.doubts(name, models).drop_nulls()
        # A hash stands for an id where the other run is private.
        hashes = pl.Series("item_id", map(hashed, doubts["item_id"]), pl.String)
        doubts = pl.concat([doubts, doubts.with_columns(hashes)])
    doubts = doubts.unique().with_columns(kind=pl.lit("new"))
    failures = failures.join(doubts, on=["model", "item_id", "kind"], how="left", maintain_order="left")
    return BenchmarkChange(change, old.reports[name], new.reports[name], failures, reworded)


def _check_pairs(pairs: Mapping[str, str], old: list[str], new: list[str]) -> None:
    for side, names, known in (("old", pairs, old), ("new", pairs.values(), new)):
        for name in names:
            if name not in known:
                fix = f"{did_you_mean(name, known)}Its models are {listed(known, 12)}."
                raise SitegenError(f"the {side} side has no model {quoted(name)} to pair.", fix=fix)
    if len(set(pairs.values())) < len(pairs):
        raise SitegenError("a new model is paired with several old ones.", fix="Pair it with one.")


def _nothing_in_common(comparison: Comparison, old: Sequence[str], new: Sequence[str]) -> SitegenError:
    if comparison.models:
        return SitegenError("no item id is in both.", fix="Compare two runs of the same benchmark.")
    return SitegenError(
        f"no model is in both: the old has {listed(old, 3)}, and the new has {listed(new, 3)}.",
        fix=f"Say which to compare, as in --pair {quoted(f'{old[0]}={new[0]}', 400)}.",
    )
