"""The report's tables as frames, with the names that report.json uses."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from sitegen.analysis.arrays import Floats
from sitegen.analysis.board_columns import BoardColumn
from sitegen.analysis.failures.candidates import BANDS, Failure
from sitegen.analysis.failures.clusters import Breakdown
from sitegen.analysis.ranking.leaderboard import Leaderboard
from sitegen.analysis.report_json import plain

if TYPE_CHECKING:
    from sitegen.analysis.report import Report

MOST_PAIRED = 200  # models in pairs.csv, whose rows grow with the square

_FAILURE_COLUMNS = [field.name for field in dataclasses.fields(Failure) if not field.metadata.get("private")]


def tables(report: "Report") -> Iterator[tuple[str, pl.DataFrame]]:
    number = {model: at for at, model in enumerate(report.models)}
    order = [number[model] for model in report.board.order]
    yield "leaderboard", report.leaderboard_frame()
    if report.lenient_board:
        yield "lenient", board_table(report.lenient_board)
    yield "horizons", _frame(_card(report, model) for model in report.board.order)
    excess = np.full(report.families.counts.cases.shape, np.nan)
    if spots := report.blind_spots:
        excess = np.where(spots.items > 0, (spots.failed - spots.expected).round(6), np.nan)
    families = report.families
    yield "matrix", _cells(report, order, "family", families.names, families.counts, excess_failures=excess)
    if report.levels:
        yield "levels", _cells(report, order, "level", report.levels.levels, report.levels.counts)
    if measured := report.measured_levels:
        yield "measured_levels", _cells(report, order, "low", [low for low, _ in BANDS], measured.counts)
    if len(order) > 1:
        yield "pairs", _pairs(report, order[:MOST_PAIRED])
    yield "items", _items(report)


def _frame(rows: Iterable[dict[str, Any]]) -> pl.DataFrame:
    return pl.DataFrame(list(rows), infer_schema_length=None)


def board_table(board: Leaderboard, added: Sequence[BoardColumn] = ()) -> pl.DataFrame:
    leaders = set(board.leaders)
    table = _frame(plain(standing) | {"leader": standing.model in leaders} for standing in board.standings)
    return with_board_columns(table, added)


def with_board_columns(table: pl.DataFrame, added: Sequence[BoardColumn]) -> pl.DataFrame:
    taken = {*table.columns, "simulated"}  # a fact may be called "rank" too
    return table.with_columns(
        pl.Series(
            "fact:" * (column.name in taken) + column.name, list(map(column.values.get, table["model"]))
        )
        for column in added
    )


def failures_table(report: "Report") -> pl.DataFrame:
    table = report.failures.table
    evidence = ("stands", "solo", "others_pass_rate", "others", "replays", "replay_failures", "contested")
    figures = table.select(pl.col("status", "kind").cast(pl.String), *evidence)
    named = report.items[table["item"]].select("item_id", "family", "level")
    return pl.Series("model", report.models).gather(table["model"]).to_frame().hstack(named).hstack(figures)


def _card(report: "Report", model: str) -> dict[str, Any]:
    if card := report.cards.get(model):
        failure = card.failure
        return {**plain(failure), "kind": failure.kind, "stands": failure.stands, "absence": None}
    blank = dict.fromkeys([*_FAILURE_COLUMNS, "kind", "stands"])
    return blank | {"model": model, "absence": report.card_remarks[model]}


def _cells(
    report: "Report",
    order: Sequence[int],
    name: str,
    groups: Sequence[object],
    counts: Breakdown,
    **more: Floats,
) -> pl.DataFrame:
    place, group = np.nonzero(counts.cases[order])
    at = np.array(order)[place], group
    confirming = report.failures.basis == "confirmed"
    return pl.DataFrame(
        {
            "model": pl.Series(report.models).gather(at[0]),
            name: pl.Series(groups).gather(group),
            "items": counts.cases[at],
            "confirmed": counts.published[at] * confirming,
            "pending": (counts.pending if confirming else counts.published)[at],
            "solo": counts.solo[at],
            "replayed": counts.replayed[at],
            "failure_rate": np.round(counts.failed[at] / counts.cases[at], 12),
            "pass_rate": np.round(1 - counts.failed[at] / counts.cases[at], 12),
            **{column: values[at] for column, values in more.items()},
        },
        nan_to_null=True,
    )


def _pairs(report: "Report", order: Sequence[int]) -> pl.DataFrame:
    pairs, names = report.board.pairs, pl.Series(report.models)
    a, b = (np.array(order)[places] for places in np.triu_indices(len(order), 1))
    return pl.DataFrame(
        {
            "a": names.gather(a),
            "b": names.gather(b),
            "shared_items": pairs.shared[a, b],
            "a_better_items": pairs.ahead[a, b],
            "b_better_items": pairs.ahead[b, a],
            "a_lower_share": pairs.lower[a, b],
            "b_lower_share": pairs.lower[b, a],
        }
    )


def _items(report: "Report") -> pl.DataFrame:
    return report.failures.items.drop("item").with_columns(
        models=report.outcomes.finishers,
        pass_rate=pl.Series(report.outcomes.pass_rates, nan_to_null=True),
    )
